import * as vscode from "vscode";
import { Page } from "./page";
import type { PageKind } from "./protocol";
import { Server } from "./server";
import { Status } from "./status";

/** The server's commands that would open a Markdown file. We render their pages instead. */
const PAGES: Record<string, PageKind> = { "whichrules.explain": "explain", "whichrules.governed": "governed" };

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server: Server = new Server(context.extensionPath, (command, args: unknown[], next): unknown => {
    const kind = PAGES[command];
    return kind === undefined ? next(command, args) : page.show(vscode.Uri.parse(String(args[0])), kind);
  });
  const page = new Page(server, context.extensionUri);
  const status = new Status(server);
  const explainFile = () => {
    const file = vscode.window.activeTextEditor?.document.uri;
    return file?.scheme === "file"
      ? page.show(file, "explain")
      : vscode.window.showInformationMessage("Open a saved file first.");
  };
  context.subscriptions.push(
    server.log,
    status.item,
    server.onDidChange(() => Promise.all([status.update(), page.update()])),
    vscode.window.onDidChangeActiveTextEditor(() => status.update()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("whichrules.path") && server.restart(),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    // The vaguest selector sorts our hover below the language's own.
    vscode.languages.registerHoverProvider("*", { provideHover: (...args) => server.hover(...args) }),
    vscode.commands.registerCommand("whichrules.explainFile", explainFile),
    vscode.commands.registerCommand("whichrules.goToDocument", () => status.pickDocument()),
    vscode.commands.registerCommand("whichrules.restart", () => server.restart()),
    vscode.commands.registerCommand("whichrules.showLog", () => {
      server.log.show();
    }),
  );
  running = server;
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
