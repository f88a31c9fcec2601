/** The two status-bar items, and the list of documents that the first opens. */
import * as vscode from "vscode";
import { jump } from "./files";
import type { Focus } from "./focus";
import type { Place } from "./protocol";
import type { Server } from "./server";

/** Escapes `$(name)`, which a label would draw as an icon. */
const plain = (text: string): string => text.replaceAll("$(", "\\$(");

export class Status implements vscode.Disposable {
  private readonly rules = vscode.window.createStatusBarItem("whichrules", vscode.StatusBarAlignment.Right, 0.2);
  private readonly agent = vscode.window.createStatusBarItem("agent", vscode.StatusBarAlignment.Right, 0.1);

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {
    this.rules.name = "whichrules";
    this.agent.name = "whichrules agent";
    this.agent.command = "whichrules.chooseAgent";
    this.agent.tooltip = "The agent that whichrules answers for. Click to choose.";
    focus.onDidChange(() => {
      this.showRules();
      this.showAgent();
    });
  }

  async pickDocument(): Promise<void> {
    const summary = (await this.focus.require())?.summary;
    if (summary === undefined) {
      return;
    }
    const choices: (vscode.QuickPickItem & { place: Place })[] = [
      ...summary.documents.map((place) => ({
        place,
        label: plain(place.path),
        description: plain(`${place.detail} · ${place.tools}`),
      })),
      ...summary.problems.map((place) => ({
        place,
        label: `$(warning) ${plain(place.path)}`,
        description: plain(place.detail),
      })),
    ];
    const forAgent = summary.agent ? ` for ${summary.agent.name}` : "";
    if (choices.length === 0) {
      void vscode.window.showInformationMessage(`No rule document applies to this file${forAgent}.`);
      return;
    }
    const choice = await vscode.window.showQuickPick(choices, {
      placeHolder: `Rules for ${summary.path}`,
      matchOnDescription: true,
    });
    if (choice?.place.uri) {
      await jump(vscode.Uri.parse(choice.place.uri), choice.place.line);
    }
  }

  dispose(): void {
    this.rules.dispose();
    this.agent.dispose();
  }

  private showRules(): void {
    const { rules } = this;
    const summary = this.focus.summary;
    if (this.server.hasFailed) {
      rules.text = "$(error) whichrules is not running";
      rules.tooltip = "No rule is being checked. Click to restart the server.";
      rules.command = "whichrules.restart";
      rules.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    } else if (summary?.status) {
      const hasProblems = summary.problems.length > 0;
      rules.text = `${hasProblems ? "$(warning)" : "$(law)"} ${summary.status}`;
      rules.tooltip = `Agent rules for this file: ${summary.status}. Click to go to one.`;
      rules.command = "whichrules.goToDocument";
      rules.backgroundColor = hasProblems ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    } else {
      rules.hide();
      return;
    }
    rules.show();
  }

  /** Updates the agent item. A chosen agent is always shown, because it may be why no rules are. */
  private showAgent(): void {
    const summary = this.focus.summary;
    this.agent.text = `$(hubot) ${summary?.agent?.name ?? "All agents"}`;
    if (summary?.agent || summary?.status) {
      this.agent.show();
    } else {
      this.agent.hide();
    }
  }
}
