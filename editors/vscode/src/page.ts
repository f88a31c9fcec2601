/** The explanation and the other pages, rendered beside the editor and kept current. */
import { randomUUID } from "node:crypto";
import path from "node:path";
import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import { jump, renamed } from "./files";
import type { Focus } from "./focus";
import type { PageKind } from "./protocol";
import type { Server } from "./server";

const markdown = new MarkdownIt({ html: false, linkify: false }).disable("image");
markdown.validateLink = (url) => url.startsWith("file:");
// A long path breaks between its folders.
markdown.renderer.rules.code_inline = (tokens, at) =>
  `<code>${markdown.utils.escapeHtml(tokens[at]?.content ?? "").replaceAll("/", "/<wbr>")}</code>`;

const SCRIPT = `
const editor = acquireVsCodeApi();
let shown;
addEventListener("message", ({ data }) => {
  // Drawing the same again would take the keyboard's place in the page away.
  if (data === shown) return;
  document.querySelector("main").innerHTML = shown = data;
  for (const cell of document.querySelectorAll("td")) {
    cell.dataset.column = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
    cell.classList.toggle("none", cell.textContent === "–");
  }
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) {
    event.preventDefault();
    event.stopImmediatePropagation();
    editor.postMessage({ link: link.getAttribute("href") });
  }
}, true);
editor.postMessage({});`;

const TITLES: Record<PageKind, string> = {
  explain: "Rules for",
  governed: "Files of",
  audit: "Audit of",
  diff: "Rule changes in",
  drift: "Drift in",
};
const isAboutFile = (kind: PageKind): boolean => kind === "explain" || kind === "governed";

/** The webview panel that shows one page at a time. */
export class Page {
  private panel: vscode.WebviewPanel | undefined;
  private subject: { file: vscode.Uri; kind: PageKind; column: vscode.ViewColumn | undefined } | undefined;
  private isAsking = false;
  private isOutdated = false;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
    private readonly extensionUri: vscode.Uri,
  ) {}

  async show(file: vscode.Uri, kind: PageKind): Promise<void> {
    this.subject = { file, kind, column: vscode.window.activeTextEditor?.viewColumn ?? this.subject?.column };
    this.panel ??= this.createPanel();
    this.panel.reveal(undefined, true);
    await this.update();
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
    const text = await this.server.page(subject.file, subject.kind);
    if (subject === this.subject) {
      const noPage =
        subject.kind === "governed" ? "No agent takes this file for a rule document." : "This is in no project.";
      const absence = this.server.isRunning
        ? noPage
        : "**The whichrules server is not running**, so the rules are not known.";
      await this.panel.webview.postMessage(markdown.render(text ?? absence));
    }
  }

  private createPanel(): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [this.extensionUri] };
    const panel = vscode.window.createWebviewPanel("whichrules.page", "whichrules", place, options);
    const nonce = randomUUID();
    const style = panel.webview.asWebviewUri(vscode.Uri.joinPath(this.extensionUri, "page.css")).toString();
    const policy = `default-src 'none'; style-src ${panel.webview.cspSource}; script-src 'nonce-${nonce}'`;
    panel.webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}"><link rel="stylesheet" href="${style}"></head>
      <body><main></main><script nonce="${nonce}">${SCRIPT}</script></body></html>`;
    // A message without a link says that the page has loaded, as it does each time it is shown again.
    panel.webview.onDidReceiveMessage(({ link }: { link?: string }) =>
      link === undefined ? this.update() : this.follow(link),
    );
    panel.onDidChangeViewState(
      () => panel.active && this.subject && isAboutFile(this.subject.kind) && this.focus.set(this.subject.file),
    );
    panel.onDidDispose(() => (this.panel = this.subject = undefined));
    return panel;
  }

  private async follow(link: string): Promise<void> {
    const target = vscode.Uri.parse(link);
    const wanted = this.subject?.column ?? vscode.ViewColumn.One;
    // With no file open, the page has that column itself, and the file would cover it.
    const viewColumn = wanted === this.panel?.viewColumn ? vscode.ViewColumn.Beside : wanted;
    await jump(target.with({ fragment: "" }), Number(target.fragment.slice(1)), { viewColumn });
  }
}
