/** Tracks the file that the user is working on, even while they look at one of our pages, a panel or the side view. */
import * as vscode from "vscode";
import { isSame, renamed, tabsOf } from "./files";
import type { Summary } from "./results";
import type { Server } from "./server";

/** How long the previous file's summary may stay on show. */
const STALE_SUMMARY_MS = 300;

/** The file in focus and its summary. */
export class Focus implements vscode.Disposable {
  file: vscode.Uri | undefined;
  /** The server's most recent summary of the file. */
  summary: Summary | null = null;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly listeners: vscode.Disposable;
  private updates = 0;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      server.onDidChange(() => this.update()),
      vscode.window.onDidChangeActiveTextEditor(() => this.followEditor()),
      vscode.window.tabGroups.onDidChangeTabs(() => this.followEditor()),
      vscode.workspace.onDidRenameFiles((event) => this.file && this.set(renamed(this.file, event) ?? this.file)),
    );
    void this.followEditor();
  }

  async set(file: vscode.Uri | undefined): Promise<void> {
    if (!isSame(file, this.file)) {
      this.file = file;
      // A quick answer replaces the last file's summary without a flicker. A slow one must not leave it showing.
      const last = this.summary;
      const timer = setTimeout(() => {
        if (this.summary === last) {
          this.summary = null;
          this.changes.fire();
        }
      }, STALE_SUMMARY_MS);
      await this.update();
      clearTimeout(timer);
    }
  }

  /** Returns the file in focus and its summary, for a command. If there is none, tells the user why. */
  async require(): Promise<{ file: vscode.Uri; summary: Summary } | undefined> {
    const file = this.file;
    const summary = file && (await this.server.summary(file));
    if (file && summary) {
      return { file, summary };
    }
    if (this.server.isRunning) {
      void vscode.window.showInformationMessage("Open a saved file first.");
    } else {
      this.server.sayNotRunning();
    }
    return undefined;
  }

  /**
   * Returns a summary for a command about the project, which needs no open file.
   *
   * The project is that of the file in focus, if the file is in the workspace. Otherwise it is the workspace's folder,
   * and the user is asked if there are several.
   */
  async requireProject(): Promise<Summary | undefined> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (folders.length === 0 || (this.file && vscode.workspace.getWorkspaceFolder(this.file))) {
      return (await this.require())?.summary;
    }
    const folder =
      folders.length > 1 ? await vscode.window.showWorkspaceFolderPick({ placeHolder: "Which project?" }) : folders[0];
    return folder && ((await this.server.summary(folder.uri)) ?? (await this.require())?.summary);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async followEditor(): Promise<void> {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const isNoText = input instanceof vscode.TabInputNotebook || input instanceof vscode.TabInputCustom;
    const active = isNoText ? input.uri : vscode.window.activeTextEditor?.document.uri;
    if (active?.scheme === "file") {
      await this.set(active);
    } else if (active?.scheme === "untitled" || !this.isStillShown()) {
      await this.set(undefined);
    }
  }

  private isStillShown(): boolean {
    const isOnAPage = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
    const isOnAText = vscode.window.activeTextEditor?.document.uri.scheme === "whichrules-text";
    return this.file !== undefined && (isOnAPage || isOnAText || tabsOf(this.file).length > 0);
  }

  private async update(): Promise<void> {
    const update = ++this.updates;
    const summary = this.file === undefined ? null : await this.server.summary(this.file);
    if (update === this.updates) {
      this.summary = summary;
      this.changes.fire();
    }
  }
}
