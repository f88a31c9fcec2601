/** Starts, restarts and talks to the server. */
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  HoverRequest,
  LanguageClient,
  State,
  type Middleware,
  type StaticFeature,
} from "vscode-languageclient/node";
import { findProgram } from "./program";
import { forwardLog, sendLogLevel } from "./log";
import { changedNotification, pageRequest, summaryRequest, type PageKind, type Summary } from "./protocol";

const RESTARTS = 3;
const FORGIVEN_AFTER_MS = 3 * 60_000;

/** The library raises several notifications for one failure. These go to the log, and we say one thing. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

const followChanges: StaticFeature = {
  fillClientCapabilities: (capabilities) => (capabilities.experimental = { whichrulesChanged: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server {
  readonly log = vscode.window.createOutputChannel("whichrules", { log: true });
  private readonly changes = new vscode.EventEmitter<void>();
  /** Any earlier answer may be out of date. */
  readonly onDidChange = this.changes.event;
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();
  private hasComplained = false;

  constructor(
    private readonly extensionPath: string,
    private readonly executeCommand: Middleware["executeCommand"],
  ) {
    this.log.onDidChangeLogLevel(() => {
      sendLogLevel(this.client, this.log);
    });
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(async () => {
      await this.stop();
      this.hasComplained = false;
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

  summary(file: vscode.Uri): Promise<Summary | null> {
    return this.ask(file, (client, uri) => client.sendRequest(summaryRequest, { textDocument: { uri } }));
  }

  page(file: vscode.Uri, kind: PageKind): Promise<string | null> {
    return this.ask(file, (client, uri) => client.sendRequest(pageRequest, { textDocument: { uri }, kind }));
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
    request: (client: LanguageClient, uri: string) => Promise<T | null>,
  ): Promise<T | null> {
    if (!this.client?.isRunning() || file.scheme !== "file") {
      return null;
    }
    return request(this.client, this.client.code2ProtocolConverter.asUri(file)).catch((error: unknown) => {
      this.log.debug(String(error));
      return null;
    });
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
    const client = new QuietClient(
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
          executeCommand: this.executeCommand,
          // The extension registers its own hover provider, which sorts lower.
          provideHover: () => null,
          // The lens explains. The action would only put a light bulb on line 1 of every file.
          provideCodeActions: async (document, range, context, token, next) =>
            (await next(document, range, context, token))?.filter(
              (action) =>
                action instanceof vscode.CodeAction && action.kind?.value === vscode.CodeActionKind.QuickFix.value,
            ),
        },
      },
    );
    client.registerFeature(followChanges);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) {
        sendLogLevel(client, this.log);
      }
    });
    client.onNotification(changedNotification, () => {
      this.changes.fire();
    });
    return client;
  }

  private complain(problem: string): void {
    this.log.error(problem);
    if (this.hasComplained) {
      return;
    }
    this.hasComplained = true;
    const actions: Record<string, [string, ...string[]]> = {
      "Open Setting": ["workbench.action.openSettings", "whichrules.path"],
      "Show Log": ["whichrules.showLog"],
      Restart: ["whichrules.restart"],
    };
    const remedy = "Set whichrules.path to a working program, or clear it and install the extension for this platform.";
    void vscode.window.showErrorMessage(`${problem} ${remedy}`, ...Object.keys(actions)).then((choice) => {
      const action = actions[choice ?? ""];
      return action && vscode.commands.executeCommand(...action);
    });
  }
}
