/** Starts, restarts and talks to the server. */
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  HoverRequest,
  LanguageClient,
  ShowMessageRequest,
  State,
  type MessageActionItem,
  type Middleware,
  type ShowMessageRequestParams,
  type StaticFeature,
} from "vscode-languageclient/node";
import { findProgram } from "./program";
import { forwardLog, sendLogLevel } from "./log";
import * as protocol from "./protocol";
import type { AgentText, Outline, Summary } from "./results";

const RESTARTS = 3;
const FORGIVEN_AFTER_MS = 3 * 60_000;

/** A client that only logs errors. The library would raise several notifications for one failure, and we show one. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

const ownCapabilities: StaticFeature = {
  fillClientCapabilities: (capabilities) =>
    (capabilities.experimental = { whichrulesChanged: true, whichrulesWrites: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

/** Makes each folder completion leave the cursor after the folder, and open the list of its subfolders. */
function withNextLevel<T extends vscode.CompletionItem[] | vscode.CompletionList | null | undefined>(found: T): T {
  const items: vscode.CompletionItem[] = Array.isArray(found) ? found : (found?.items ?? []);
  for (const item of items.filter(({ kind }) => kind === vscode.CompletionItemKind.Folder)) {
    const text = typeof item.insertText === "string" ? item.insertText : "";
    const end = text.lastIndexOf("/") + 1;
    item.insertText = new vscode.SnippetString()
      .appendText(text.slice(0, end))
      .appendTabstop(0)
      .appendText(text.slice(end));
    item.command = { title: "Next level", command: "editor.action.triggerSuggest" };
  }
  return found;
}

/** Asks the server's question in a modal dialog. The operation waits for the answer, so it must not be overlooked. */
async function askInDialog({ message, actions = [] }: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  // The dialog has a Cancel button of its own.
  const choices = actions.filter(({ title }) => title !== "Cancel");
  const [, first = message, detail] = /^(.*?[.?]) (.*)$/s.exec(message) ?? [];
  return (await vscode.window.showWarningMessage(first, { modal: true, detail }, ...choices)) ?? null;
}

/** The connection to the server. Requests return `null` while the server is not running. */
export class Server {
  readonly log = vscode.window.createOutputChannel("whichrules", { log: true });
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when any earlier answer may be out of date. */
  readonly onDidChange = this.changes.event;
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();
  private agent: string | null = null;
  /** Whether the server could not start, or kept crashing. */
  hasFailed = false;

  constructor(
    private readonly extensionPath: string,
    private readonly middleware: Pick<Middleware, "executeCommand">,
  ) {
    this.log.onDidChangeLogLevel(() => {
      sendLogLevel(this.client, this.log);
    });
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(async () => {
      await this.stop();
      this.hasFailed = false;
      try {
        this.client = this.createClient(await findProgram(this.extensionPath));
        await this.client.start();
      } catch (error) {
        this.complain(`whichrules cannot start its server: ${error instanceof Error ? error.message : String(error)}.`);
      }
      this.changes.fire();
    });
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  /** Tells the user that the server is down, so that a missing answer is not mistaken for a file without rules. */
  sayNotRunning(): void {
    this.offerRemedies("The whichrules server is not running, so the rules for this file are not known.");
  }

  chooseAgent(agent: string | null): void {
    this.agent = agent;
    this.tell((client) => client.sendNotification(protocol.chooseAgentNotification, { agent }));
  }

  /** Reports a document without unsaved edits. The server cannot tell a deleted file from one that was never saved. */
  sayIfUnedited(document: vscode.TextDocument): void {
    if (!document.isDirty && document.uri.scheme === "file") {
      this.tell((client) => {
        const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
        return client.sendNotification(protocol.uneditedNotification, { textDocument });
      });
    }
  }

  summary(file: vscode.Uri): Promise<Summary | null> {
    return this.ask(file, (client, about) => client.sendRequest(protocol.summaryRequest, about));
  }

  outline(file: vscode.Uri): Promise<Outline | null> {
    return this.ask(file, (client, about) => client.sendRequest(protocol.outlineRequest, about));
  }

  text(file: vscode.Uri, agent: string): Promise<AgentText | null> {
    return this.ask(file, (client, about) => client.sendRequest(protocol.textRequest, { ...about, agent }));
  }

  page(file: vscode.Uri, kind: protocol.PageKind): Promise<string | null> {
    return this.ask(file, (client, about) =>
      client.sendRequest(protocol.pageRequest, { ...about, kind, format: "html" }),
    );
  }

  hover(
    document: vscode.TextDocument,
    position: vscode.Position,
    token: vscode.CancellationToken,
  ): Promise<vscode.Hover | null> {
    return this.ask(document.uri, async (client) => {
      const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
      return client.protocol2CodeConverter.asHover(await client.sendRequest(HoverRequest.type, params, token)) ?? null;
    });
  }

  private async ask<T>(
    file: vscode.Uri,
    request: (client: LanguageClient, about: protocol.AboutFile) => Promise<T | null>,
  ): Promise<T | null> {
    if (!this.client?.isRunning() || file.scheme !== "file") {
      return null;
    }
    const textDocument = { uri: this.client.code2ProtocolConverter.asUri(file) };
    return request(this.client, { textDocument }).catch((error: unknown) => {
      this.log.debug(String(error));
      return null;
    });
  }

  private tell(notify: (client: LanguageClient) => Promise<void>): void {
    if (this.client?.isRunning()) {
      notify(this.client).catch((error: unknown) => {
        this.log.debug(String(error));
      });
    }
  }

  private createClient(command: string): LanguageClient {
    let crashes: number[] = [];
    const closed = () => {
      crashes = [...crashes.filter((time) => Date.now() - time < FORGIVEN_AFTER_MS), Date.now()];
      if (crashes.length > RESTARTS) {
        this.complain("The whichrules server keeps crashing.");
        this.changes.fire();
      }
      return { action: crashes.length > RESTARTS ? CloseAction.DoNotRestart : CloseAction.Restart, handled: true };
    };
    const client: LanguageClient = new QuietClient(
      "whichrules",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        stdioOptions: { stdout: forwardLog, stderr: forwardLog },
        initializationOptions: () => vscode.workspace.getConfiguration("whichrules"),
        initializationFailedHandler: () => false,
        errorHandler: { error: () => ({ action: ErrorAction.Continue, handled: true }), closed },
        middleware: {
          ...this.middleware,
          didOpen: async (document, next) => {
            await next(document);
            this.sayIfUnedited(document);
          },
          provideCompletionItem: async (document, position, context, token, next) =>
            withNextLevel(await next(document, position, context, token)),
          // The extension registers its own hover provider, which sorts lower.
          provideHover: () => null,
          // The lens already opens the explanation. The action would only put a light bulb on line 1 of every file.
          provideCodeActions: async (document, range, context, token, next) =>
            (await next(document, range, context, token))?.filter(
              (action) => action instanceof vscode.CodeAction && action.kind !== undefined,
            ),
        },
      },
    );
    client.registerFeature(ownCapabilities);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) {
        this.hasFailed = false;
        // The library registers its own handler while it starts, and this one replaces it.
        client.onRequest(ShowMessageRequest.type, askInDialog);
        sendLogLevel(client, this.log);
        this.chooseAgent(this.agent);
      }
      this.changes.fire();
    });
    client.onNotification(protocol.changedNotification, () => {
      this.changes.fire();
    });
    return client;
  }

  private complain(problem: string): void {
    this.log.error(problem);
    if (this.hasFailed) {
      return;
    }
    this.hasFailed = true;
    this.offerRemedies(
      `${problem} Set whichrules.path to a working program, or clear it and install the extension for this platform.`,
    );
  }

  private offerRemedies(message: string): void {
    // In a remote window, the setting is one of the remote machine's, and the user settings do not list it.
    const openSettings = `workbench.action.open${vscode.env.remoteName === undefined ? "Global" : "Remote"}Settings`;
    const actions: Record<string, [string, ...unknown[]]> = {
      "Open Setting": [openSettings, { query: "whichrules.path" }],
      "Show Log": ["whichrules.showLog"],
      Restart: ["whichrules.restart"],
    };
    void vscode.window.showErrorMessage(message, ...Object.keys(actions)).then((choice) => {
      const action = actions[choice ?? ""];
      return action && vscode.commands.executeCommand(...action);
    });
  }
}
