/** The text that an agent reads, as a read-only document in which every line leads to its source. */
import path from "node:path";
import * as vscode from "vscode";
import { renamed, tabsOf } from "./files";
import type { Focus } from "./focus";
import type { AgentText } from "./results";
import type { Server } from "./server";

const SCHEME = "whichrules-text";
const LABEL = "==> ";

interface Line {
  text: string;
  source?: vscode.Location;
  /** The length of the path in this line, if the line is a label. */
  pathLength?: number;
  /** Whether the extension added this line, so the agent does not receive it. */
  isOurs: boolean;
}

/** The provider of the read-only documents that show an agent's text. */
export class Texts implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  private readonly lines = new Map<string, Line[]>();
  private readonly ourLines = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("textCodeBlock.background"),
    fontStyle: "italic",
  });
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {
    const selector = { scheme: SCHEME };
    this.listeners = vscode.Disposable.from(
      this.ourLines,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changes.event,
        provideTextDocumentContent: (page) => this.content(page),
      }),
      vscode.languages.registerDocumentLinkProvider(selector, { provideDocumentLinks: ({ uri }) => this.links(uri) }),
      vscode.languages.registerDefinitionProvider(selector, {
        provideDefinition: ({ uri }, { line }) => this.lines.get(uri.toString())?.[line]?.source,
      }),
      server.onDidChange(() => {
        openPages().forEach((page) => {
          this.changes.fire(page);
        });
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        return editor?.document.uri.scheme === SCHEME && focus.set(subjectOf(editor.document.uri).file);
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.decorate();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === SCHEME) {
          this.decorate();
        }
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.lines.delete(uri.toString())),
      vscode.workspace.onDidRenameFiles((event) => this.followRename(event)),
    );
  }

  /** Opens an agent's text for a file. Without `agent`, uses the chosen agent or asks the user to pick one. */
  async show(file?: vscode.Uri, agent?: string): Promise<void> {
    const subject = file ?? (await this.focus.require())?.file;
    const id = subject && (agent ?? (await this.pickAgent(subject)));
    if (subject && id) {
      await this.open(subject, id, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: agent !== undefined });
    }
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async pickAgent(file: vscode.Uri): Promise<string | undefined> {
    const agents = (await this.server.outline(file))?.agents.filter((agent) => agent.documents.length > 0) ?? [];
    if (agents.length === 0) {
      void vscode.window.showInformationMessage("No agent is given any text for this file.");
    }
    const choices = agents.map(({ id, name, size }) => ({ id, label: name, description: size }));
    return (
      choices.length > 1 ? await vscode.window.showQuickPick(choices, { placeHolder: "Whose text?" }) : choices[0]
    )?.id;
  }

  private async open(file: vscode.Uri, agent: string, options: vscode.TextDocumentShowOptions): Promise<void> {
    const name = `/${agent} reads for ${path.basename(file.fsPath)}.md`;
    const query = JSON.stringify([file.toString(), agent]);
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path: name, query }), options);
  }

  private async content(page: vscode.Uri): Promise<string> {
    const { file, agent } = subjectOf(page);
    const text = await this.server.text(file, agent);
    const lines = text ? linesOf(text) : [{ text: "The whichrules server is not running.", isOurs: true }];
    this.lines.set(page.toString(), lines);
    return lines.map((line) => line.text).join("\n");
  }

  private links(page: vscode.Uri): vscode.DocumentLink[] {
    return (this.lines.get(page.toString()) ?? []).flatMap(({ source, pathLength }, line) => {
      if (source === undefined || pathLength === undefined) {
        return [];
      }
      const target = source.uri.with({ fragment: `L${String(source.range.start.line + 1)}` });
      return [new vscode.DocumentLink(new vscode.Range(line, LABEL.length, line, LABEL.length + pathLength), target)];
    });
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const lines = this.lines.get(editor.document.uri.toString()) ?? [];
      const ours = lines.flatMap(({ isOurs }, line) => (isOurs ? [new vscode.Range(line, 0, line, 0)] : []));
      editor.setDecorations(this.ourLines, ours);
    }
  }

  private async followRename(event: vscode.FileRenameEvent): Promise<void> {
    for (const page of openPages()) {
      const { file, agent } = subjectOf(page);
      const moved = renamed(file, event);
      const [tab] = tabsOf(page);
      if (moved !== undefined && tab !== undefined) {
        await this.open(moved, agent, { viewColumn: tab.group.viewColumn, preserveFocus: true });
        await vscode.window.tabGroups.close(tabsOf(page), true);
      }
    }
  }
}

const openPages = (): vscode.Uri[] =>
  vscode.workspace.textDocuments.map(({ uri }) => uri).filter(({ scheme }) => scheme === SCHEME);

function subjectOf(page: vscode.Uri): { file: vscode.Uri; agent: string } {
  const [file, agent] = JSON.parse(page.query) as [string, string];
  return { file: vscode.Uri.parse(file), agent };
}

function linesOf({ path: file, agent, size, parts }: AgentText): Line[] {
  const oneLine = (text: string): string => text.replace(/[\r\n]/g, " ");
  const ours = (text: string): Line => ({ text: oneLine(text), isOurs: true });
  const lines = [
    ours(`${agent.name} is given ${parts.length > 0 ? size : "no text"} for ${file}.`),
    ours("Go to Definition on any line opens its source."),
  ];
  parts.forEach((part, number) => {
    const at = (offset: number) =>
      part.uri === null
        ? undefined
        : new vscode.Location(vscode.Uri.parse(part.uri), new vscode.Position(part.line - 1 + offset, 0));
    lines.push({ text: "", isOurs: false });
    if (parts[number - 1]?.path !== part.path) {
      lines.push({ ...ours(`${LABEL}${part.path} · ${part.detail}`), source: at(0), pathLength: part.path.length });
    }
    if (part.text === null) {
      lines.push(ours("It is too large to show, or not text."));
    }
    part.text?.split(/\r\n|\r|\n/).forEach((text, offset) => lines.push({ text, source: at(offset), isOurs: false }));
    if (part.isCut) {
      lines.push(ours(`${agent.name} stops reading here.`));
    }
  });
  return lines;
}
