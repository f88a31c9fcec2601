/** The side view: what each agent loads for the file in focus, and what it leaves out. */
import path from "node:path";
import * as vscode from "vscode";
import { isSame, jump } from "./files";
import type { Focus } from "./focus";
import type { Place } from "./protocol";
import type {
  CatalogItem,
  OutlineHeading,
  LeftOutDocument,
  Outline,
  OutlineAgent,
  OutlineDocument,
  OutlineMention,
  ProblemPlace,
  RulePlace,
} from "./results";
import type { Server } from "./server";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const WARNING = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));

const TYPING_PAUSE_MS = 400;

/** A tree item as plain data, with the rows below it. */
type Row = Pick<vscode.TreeItem, keyof vscode.TreeItem> & { children?: Row[] };

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView<Row>("whichrules.rules", { treeDataProvider: this });
  /** The file that the view describes. */
  file: vscode.Uri | undefined;
  /** The documents opened from the view. Following the focus to one would remove the row that was clicked. */
  private readonly visited = new Set<string>();
  private rows: Row[] = [];
  private shown = "";
  private updates = 0;
  private afterTyping: NodeJS.Timeout | undefined;
  private readonly edits = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    // An edit can change which names the file uses.
    if (isSame(document.uri, this.file)) {
      clearTimeout(this.afterTyping);
      this.afterTyping = setTimeout(() => void this.update(), TYPING_PAUSE_MS);
    }
  });

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {
    focus.onDidChange(() => this.update());
    this.view.onDidChangeVisibility(() => this.update());
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    return row === undefined ? this.rows : (row.children ?? []);
  }

  async visit(uri: string, line: number): Promise<void> {
    const document = vscode.Uri.parse(uri);
    this.visited.add(document.toString());
    await jump(document, line, { preserveFocus: true });
  }

  dispose(): void {
    clearTimeout(this.afterTyping);
    this.edits.dispose();
    this.view.dispose();
  }

  private async update(): Promise<void> {
    const { file, summary } = this.focus;
    // No file is in focus for a moment, while one preview tab replaces another.
    const isBetweenVisits = !file && this.visited.size > 0 && vscode.window.tabGroups.activeTabGroup.tabs.length > 0;
    if (!isSame(file, this.file) && !this.visited.has(String(file)) && !isBetweenVisits) {
      this.visited.clear();
      this.file = file;
    }
    // The view stays hidden in a project without rules.
    if (summary?.agents.some((agent) => agent.isInUse) || summary?.agent) {
      await vscode.commands.executeCommand("setContext", "whichrules.hasRules", true);
    }
    if (!this.view.visible) {
      return;
    }
    const [update, subject] = [++this.updates, this.file];
    const outline = subject === undefined ? null : await this.server.outline(subject);
    if (update !== this.updates) {
      return;
    }
    this.view.description = outline === null ? undefined : path.posix.basename(outline.path);
    this.view.message = this.notice(outline);
    const shown = JSON.stringify([subject?.toString(), outline]);
    if (shown !== this.shown) {
      this.shown = shown;
      this.rows = subject && outline ? topRows(subject, outline) : [];
      this.changes.fire(undefined);
    }
  }

  private notice(outline: Outline | null): string | undefined {
    if (!this.server.isRunning) {
      return "The whichrules server is not running, so the rules are not known.";
    }
    if (outline === null) {
      return "Open a file to see the rules that apply to it.";
    }
    return outline.agents.length === 0 ? "No agent has rules for this file." : undefined;
  }
}

const withoutBackticks = (text: string): string => text.replaceAll("`", "");

function topRows(file: vscode.Uri, { problems, mentions, agents }: Outline): Row[] {
  return [
    ...(problems.length > 0 ? [problemsRow(file, problems)] : []),
    ...(mentions.length > 0 ? [mentionsRow(file, mentions)] : []),
    ...agents.map((agent, number) => agentRow(file, agent, number)),
  ];
}

function problemsRow(file: vscode.Uri, problems: ProblemPlace[]): Row {
  const problemRow = (problem: ProblemPlace): Row => ({
    ...placeRow(problem),
    description: withoutBackticks(problem.detail),
    tooltip: `${problem.path}\n${problem.detail}`,
  });
  return {
    id: "problems",
    label: "Problems",
    description: String(problems.length),
    tooltip: "Click for the explanation, with what to do",
    iconPath: WARNING,
    collapsibleState: problems.length > 3 ? Collapsed : Expanded,
    command: { title: "Explain", command: "whichrules.explainFile", arguments: [file] },
    children: problems.map(problemRow),
  };
}

function mentionsRow(file: vscode.Uri, mentions: OutlineMention[]): Row {
  const nameRow = ([name, same]: [string, OutlineMention[]]): Row => ({
    id: `mention ${name}`,
    label: name,
    description: withoutBackticks(same[0]?.rule.detail ?? ""),
    tooltip: same.map(({ rule }) => rule.detail).join("\n\n"),
    iconPath: new vscode.ThemeIcon("symbol-variable"),
    collapsibleState: Collapsed,
    command: visit(file.toString(), same[0]?.line ?? 1),
    children: same.map(({ rule }) => ruleRow(rule)),
  });
  const byName = new Map<string, OutlineMention[]>();
  for (const mention of mentions) {
    byName.set(mention.name, [...(byName.get(mention.name) ?? []), mention]);
  }
  return {
    id: "mentions",
    label: "Rules about names in this file",
    description: String(byName.size),
    iconPath: new vscode.ThemeIcon("law"),
    collapsibleState: Expanded,
    children: [...byName].map(nameRow),
  };
}

function ruleRow(rule: RulePlace): Row {
  return {
    label: withoutBackticks(rule.detail),
    tooltip: `${rule.detail}\n${rule.path}:${String(rule.line)}`,
    command: visit(rule.uri, rule.line),
  };
}

function agentRow(file: vscode.Uri, agent: OutlineAgent, number: number): Row {
  const children = agent.documents.map((document, at) => documentRow(`${agent.id}/${String(at)}`, document));
  if (agent.blockingRules.length > 0) {
    children.unshift({
      id: `${agent.id} blocking`,
      label: "Blocking rules",
      description: String(agent.blockingRules.length),
      iconPath: new vscode.ThemeIcon("law"),
      collapsibleState: Expanded,
      children: agent.blockingRules.map(ruleRow),
    });
  }
  if (agent.catalog.items.length > 0) {
    children.push(catalogRow(file, agent));
  }
  const faults = agent.leftOut.filter((out) => out.isFault).length;
  if (agent.leftOut.length > 0) {
    children.push({
      id: `${agent.id} left out`,
      label: agent.valid ? "Not loaded for this file" : "Errors",
      description: String(agent.leftOut.length),
      tooltip: "Click for the explanation",
      iconPath: faults > 0 ? WARNING : new vscode.ThemeIcon("circle-slash"),
      collapsibleState: Collapsed,
      command: { title: "Explain", command: "whichrules.explainFile", arguments: [file] },
      children: agent.leftOut.map(leftOutRow),
    });
  }
  const count = agent.documents.length;
  const total = count === 0 ? "nothing" : `${String(count)} document${count === 1 ? "" : "s"} · ${agent.size}`;
  const missed = agent.missedCount > 0 ? `misses ${String(agent.missedCount)} · ` : "";
  const state = agent.isInUse ? missed : "not set up · ";
  const expansion = number < 2 && agent.isInUse ? Expanded : Collapsed;
  return {
    id: agent.id,
    label: agent.name,
    description: state + (agent.valid ? total : "loads nothing, because of an error"),
    tooltip: `Click to read what ${agent.name} reads`,
    iconPath: agent.valid ? new vscode.ThemeIcon("hubot") : WARNING,
    collapsibleState: children.length > 0 ? expansion : None,
    command: { title: "Read", command: "whichrules.readText", arguments: [file, agent.id] },
    children,
  };
}

function catalogRow(file: vscode.Uri, { id, catalog }: OutlineAgent): Row {
  const itemRow = (item: CatalogItem): Row => ({
    label: item.name,
    description: `${item.kind ?? "file"} · ${withoutBackticks(item.detail)}`,
    tooltip: `${item.path}\n${item.detail}`,
    iconPath: item.isFault ? WARNING : new vscode.ThemeIcon(item.isListed ? "tools" : "circle-slash"),
    command: visit(item.uri, item.line),
  });
  return {
    id: `${id} catalog`,
    label: "Skills and sub-agents",
    description: catalog.summary,
    tooltip: "Click for the explanation",
    iconPath: catalog.items.some((item) => item.isFault) ? WARNING : new vscode.ThemeIcon("tools"),
    collapsibleState: Collapsed,
    command: { title: "Explain", command: "whichrules.explainFile", arguments: [file] },
    children: catalog.items.map(itemRow),
  };
}

function documentRow(key: string, document: OutlineDocument): Row {
  const children = headingRows(document.uri, document.headings);
  const moment = document.when === "always" ? "pinned" : "target";
  return {
    ...placeRow(document),
    ...(document.isPersonal && { label: document.path }),
    id: `${key} ${document.path}`,
    description: `${document.isPersonal ? "only yours · " : ""}${document.size} · ${withoutBackticks(document.detail)}`,
    tooltip: `${document.path}\n${document.when} · ${document.detail}\n${document.size}`,
    iconPath: document.isCut ? WARNING : new vscode.ThemeIcon(document.isPersonal ? "account" : moment),
    collapsibleState: children.length > 0 ? Collapsed : None,
    children,
  };
}

function leftOutRow(out: LeftOutDocument): Row {
  return {
    ...placeRow(out),
    description: withoutBackticks(out.detail),
    tooltip: `${out.path}\n${out.detail}`,
    iconPath: out.isFault ? WARNING : undefined,
  };
}

/** Returns a document's row. A name such as `AGENTS.md` is shown with its folder, and any other name alone. */
function placeRow(place: Place): Row {
  const name = path.posix.basename(place.path);
  const label = /^\p{Lu}{2}/u.test(name) ? place.path.split("/").slice(-2).join("/") : name;
  return { label, command: visit(place.uri, place.line) };
}

function headingRows(uri: string | null, headings: OutlineHeading[]): Row[] {
  const top: Row[] = [];
  const open: { level: number; row: Row }[] = [];
  for (const { text, level, line, isCut } of headings) {
    const row: Row = { label: text, description: isCut ? "not read" : undefined, command: visit(uri, line) };
    while ((open.at(-1)?.level ?? 0) >= level) {
      open.pop();
    }
    const parent = open.at(-1)?.row;
    if (parent === undefined) {
      top.push(row);
    } else {
      (parent.children ??= []).push(row);
      parent.collapsibleState = open.length === 1 ? Expanded : Collapsed;
    }
    open.push({ level, row });
  }
  return top;
}

const visit = (uri: string | null, line: number): vscode.Command | undefined =>
  uri === null ? undefined : { title: "Open", command: "whichrules.visit", arguments: [uri, line] };
