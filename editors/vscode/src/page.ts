/** The explanation and the other pages, rendered beside the editor and kept current. */
import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { jump, renamed } from "./files";
import type { Focus } from "./focus";
import type { PageKind } from "./protocol";
import type { Server } from "./server";

const VIEW_TYPE = "whichrules.page";

/** What a page is about. VS Code stores it with the panel, so that the page comes back after a reload. */
interface Topic {
  file: string;
  kind: PageKind;
}

const SCRIPT = `
const editor = acquireVsCodeApi();
const folds = () => [...document.querySelectorAll("details")];
const nameOf = (fold) => fold.querySelector("summary").textContent;
let shown;
addEventListener("message", ({ data: { topic, html } }) => {
  const isSameTopic = JSON.stringify(topic) === JSON.stringify(editor.getState());
  // Drawing the same again would take the keyboard's place in the page away.
  if (isSameTopic && html === shown) return;
  const opened = folds().filter((fold) => isSameTopic && fold.open).map(nameOf);
  document.querySelector("main").innerHTML = shown = html;
  for (const fold of folds()) fold.open = opened.includes(nameOf(fold));
  if (!isSameTopic) scrollTo(0, 0);
  editor.setState(topic);
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) {
    event.preventDefault();
    event.stopImmediatePropagation();
    editor.postMessage({ link: link.getAttribute("href"), comparedWith: link.dataset.compare });
  }
}, true);
editor.postMessage({});`;

const TITLES: Record<PageKind, string> = {
  explain: "Rules for",
  governed: "Files of",
  audit: "Audit of",
  diff: "Rule changes in",
  drift: "Drift in",
  usage: "Usage in",
  recorded: "Recorded for",
};
/** Whether a page reads the user's transcripts, which happens only when the user asks for it. */
const readsTranscripts = (kind: PageKind): boolean => kind === "usage" || kind === "recorded";
const isAboutFile = (kind: PageKind): boolean => ["explain", "governed", "recorded"].includes(kind);

/** The webview panel that shows one page at a time. */
export class Page {
  private panel: vscode.WebviewPanel | undefined;
  private subject: { file: vscode.Uri; kind: PageKind; column: vscode.ViewColumn | undefined } | undefined;
  private isAsking = false;
  private isOutdated = false;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {}

  /** Has VS Code hand back the panel that was open before a reload. */
  register(): vscode.Disposable {
    return vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel, topic: Topic | undefined) => {
        if (topic === undefined || this.panel !== undefined || readsTranscripts(topic.kind)) {
          panel.dispose();
        } else {
          this.subject = { file: vscode.Uri.parse(topic.file), kind: topic.kind, column: undefined };
          this.panel = this.setUp(panel);
        }
        return Promise.resolve();
      },
    });
  }

  async show(file: vscode.Uri, kind: PageKind): Promise<void> {
    this.subject = { file, kind, column: vscode.window.activeTextEditor?.viewColumn ?? this.subject?.column };
    this.panel ??= this.createPanel();
    this.panel.reveal(undefined, true);
    await this.update();
  }

  async followChange(): Promise<void> {
    if (this.subject && !readsTranscripts(this.subject.kind)) {
      await this.update();
    }
  }

  async followRename(event: vscode.FileRenameEvent): Promise<void> {
    const file = this.subject && renamed(this.subject.file, event);
    if (this.subject && file) {
      this.subject = { ...this.subject, file };
      await this.update();
    }
  }

  /** Redraws the page. A project page is slow, so all changes during a request cause just one further request. */
  async update(): Promise<void> {
    this.isOutdated = true;
    while (this.isOutdated && !this.isAsking) {
      [this.isOutdated, this.isAsking] = [false, true];
      await this.draw().finally(() => (this.isAsking = false));
    }
  }

  private async draw(): Promise<void> {
    const subject = this.subject;
    if (subject === undefined || this.panel === undefined) {
      return;
    }
    this.panel.title = `${TITLES[subject.kind]} ${path.basename(subject.file.fsPath)}`;
    if (!this.panel.visible) {
      return;
    }
    const html = await this.server.page(subject.file, subject.kind);
    if (subject === this.subject) {
      const noPage =
        subject.kind === "governed" ? "No agent reads this file as a rule document." : "This file is not in a project.";
      const absence = this.server.isRunning
        ? noPage
        : "<strong>The whichrules server is not running</strong>, so the rules are not known.";
      const topic: Topic = { file: subject.file.toString(), kind: subject.kind };
      await this.panel.webview.postMessage({ topic, html: html ?? `<p>${absence}</p>` });
    }
  }

  private createPanel(): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    return this.setUp(vscode.window.createWebviewPanel(VIEW_TYPE, "whichrules", place, { enableFindWidget: true }));
  }

  private setUp(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    panel.webview.options = { enableScripts: true, localResourceRoots: [] };
    const nonce = randomUUID();
    // The server escapes all text from the project, and sends the style sheet as part of the page.
    const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'`;
    panel.webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}"></head>
      <body><main></main><script nonce="${nonce}">${SCRIPT}</script></body></html>`;
    // A message without a link says that the page has loaded, as it does each time it is shown again.
    panel.webview.onDidReceiveMessage(({ link, comparedWith }: { link?: string; comparedWith?: string }) =>
      link === undefined ? this.update() : this.follow(link, comparedWith),
    );
    panel.onDidChangeViewState(
      () => panel.active && this.subject && isAboutFile(this.subject.kind) && this.focus.set(this.subject.file),
    );
    panel.onDidDispose(() => (this.panel = this.subject = undefined));
    return panel;
  }

  private async follow(link: string, comparedWith: string | undefined): Promise<void> {
    if (link === "whichrules:unify") {
      return vscode.commands.executeCommand("whichrules.unifyRules");
    }
    const fileOf = (uri: string) => vscode.Uri.parse(uri).with({ fragment: "" });
    const wanted = this.subject?.column ?? vscode.ViewColumn.One;
    // With no file open, the page has that column itself, and the file would cover it.
    const viewColumn = wanted === this.panel?.viewColumn ? vscode.ViewColumn.Beside : wanted;
    if (comparedWith === undefined) {
      await jump(fileOf(link), Number(vscode.Uri.parse(link).fragment.slice(1)), { viewColumn });
    } else {
      await vscode.commands.executeCommand("vscode.diff", fileOf(link), fileOf(comparedWith), undefined, {
        viewColumn,
      });
    }
  }
}
