/** The extension's entry point, which starts the server and registers the commands and views. */
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient";
import { AGENT_KEY, chooseAgent } from "./agent";
import { dimCuts } from "./cuts";
import { undoLastPlan, withScope } from "./edits";
import { Focus } from "./focus";
import { Page } from "./page";
import type { PageKind, ReportKind } from "./protocol";
import { Server } from "./server";
import { Status } from "./status";
import { Texts } from "./text";
import { Tree } from "./tree";

/** The server's commands that would open a Markdown file. We render their pages instead. */
const PAGES: Record<string, PageKind> = {
  "whichrules.explain": "explain",
  "whichrules.governed": "governed",
  "whichrules.audit": "audit",
  "whichrules.diff": "diff",
  "whichrules.drift": "drift",
  "whichrules.usage": "usage",
  "whichrules.recorded": "recorded",
};

let running: Server | undefined;

/** Returns a command's argument if it is a file URI. A menu may pass other arguments of its own. */
const asFile = (given: unknown): vscode.Uri | undefined =>
  given instanceof vscode.Uri && given.scheme === "file" ? given : undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const executeCommand: Middleware["executeCommand"] = (command, args: unknown[], next): unknown => {
    if (command === "whichrules.compare") {
      const [file, duplicate] = args.map((uri) => vscode.Uri.parse(String(uri)));
      return vscode.commands.executeCommand("vscode.diff", duplicate, file);
    }
    if (command === "whichrules.split") {
      return withScope(args).then((scoped): unknown => scoped && next(command, scoped));
    }
    const kind = PAGES[command];
    return kind === undefined ? next(command, args) : page.show(vscode.Uri.parse(String(args[0])), kind);
  };
  const server: Server = new Server(context.extensionPath, { executeCommand });
  server.chooseAgent(context.workspaceState.get<string>(AGENT_KEY) ?? null);
  const focus = new Focus(server);
  const page = new Page(server, focus);
  const status = new Status(server, focus);
  const tree = new Tree(server, focus);
  const texts = new Texts(server, focus);
  const showPage = (kind: PageKind) => async (given: unknown) => {
    const file = asFile(given) ?? (await focus.require())?.file;
    return file && page.show(file, kind);
  };
  const showReport = (kind: ReportKind) => async () => {
    const root = (await focus.requireProject())?.root;
    return root && page.show(vscode.Uri.parse(root), kind);
  };
  const { registerCommand } = vscode.commands;
  context.subscriptions.push(
    server.log,
    focus,
    status,
    tree,
    texts,
    page.register(),
    dimCuts(server),
    server.onDidChange(() => page.followChange()),
    vscode.workspace.onDidRenameFiles((event) => page.followRename(event)),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("whichrules.path") && server.restart(),
    ),
    // An event without content changes reports a new dirty state, as after an undo.
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length === 0) {
        server.sayIfUnedited(document);
      }
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    // The least specific selector sorts our hover below the language's own.
    vscode.languages.registerHoverProvider("*", { provideHover: (...args) => server.hover(...args) }),
    registerCommand("whichrules.explainFile", showPage("explain")),
    registerCommand("whichrules.listGoverned", showPage("governed")),
    registerCommand("whichrules.showAudit", showReport("audit")),
    registerCommand("whichrules.showDiff", showReport("diff")),
    registerCommand("whichrules.showDrift", showReport("drift")),
    registerCommand("whichrules.showUsage", showReport("usage")),
    registerCommand("whichrules.showRecorded", showPage("recorded")),
    registerCommand("whichrules.unifyRules", async () => {
      const root = (await focus.requireProject())?.root;
      return root && vscode.commands.executeCommand("whichrules.unify", root);
    }),
    registerCommand("whichrules.undoLastPlan", async () => {
      const root = (await focus.requireProject())?.root;
      return root && undoLastPlan(root);
    }),
    registerCommand("whichrules.goToDocument", () => status.pickDocument()),
    registerCommand("whichrules.chooseAgent", () => chooseAgent(server, focus, context.workspaceState)),
    registerCommand("whichrules.readText", (file: unknown, agent: unknown) =>
      texts.show(asFile(file), typeof agent === "string" ? agent : undefined),
    ),
    registerCommand("whichrules.view.explain", () => showPage("explain")(tree.file)),
    registerCommand("whichrules.view.read", () => texts.show(tree.file)),
    registerCommand("whichrules.visit", (uri: string, line: number) => tree.visit(uri, line)),
    registerCommand("whichrules.restart", () => server.restart()),
    registerCommand("whichrules.showLog", () => {
      server.log.show();
    }),
  );
  running = server;
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
