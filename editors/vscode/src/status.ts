/** The status-bar item, and the list of documents that it opens. */
import * as vscode from "vscode";
import { jump } from "./jump";
import type { Place, Summary } from "./protocol";
import type { Server } from "./server";

const counted = (count: number, noun: string): string => `${String(count)} ${noun}${count === 1 ? "" : "s"}`;

/** `$(name)` in a label would be drawn as an icon. */
const plain = (text: string): string => text.replaceAll("$(", "\\$(");

export class Status {
  readonly item = vscode.window.createStatusBarItem("whichrules", vscode.StatusBarAlignment.Right);
  private updates = 0;

  constructor(private readonly server: Server) {
    this.item.name = "whichrules";
    this.item.command = "whichrules.goToDocument";
  }

  async update(): Promise<void> {
    const update = ++this.updates;
    const summary = await this.activeSummary();
    if (update !== this.updates) {
      return;
    }
    const [documents, problems] = [summary?.documents.length ?? 0, summary?.problems.length ?? 0];
    if (documents + problems === 0) {
      this.item.hide();
      return;
    }
    const refused = problems > 0 ? `, ${String(problems)} refused` : "";
    this.item.text = `${problems > 0 ? "$(warning)" : "$(law)"} ${counted(documents, "rule")}${refused}`;
    this.item.tooltip = `${counted(documents, "rule document")} for this file${refused}. Click to go to one.`;
    this.item.backgroundColor = problems > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }

  async pickDocument(): Promise<void> {
    const summary = await this.activeSummary();
    const choices: (vscode.QuickPickItem & { place: Place })[] = [
      ...(summary?.documents ?? []).map((place) => ({
        place,
        label: plain(place.path),
        description: plain(`${place.detail} · ${place.tools}`),
      })),
      ...(summary?.problems ?? []).map((place) => ({
        place,
        label: `$(warning) ${plain(place.path)}`,
        description: plain(`refused: ${place.detail}`),
      })),
    ];
    if (summary === null || choices.length === 0) {
      void vscode.window.showInformationMessage("No rule document governs the active file.");
      return;
    }
    const choice = await vscode.window.showQuickPick(choices, {
      placeHolder: `Rules for ${summary.path}`,
      matchOnDescription: true,
    });
    if (choice !== undefined) {
      await jump(vscode.Uri.parse(choice.place.uri), choice.place.line);
    }
  }

  private async activeSummary(): Promise<Summary | null> {
    const file = vscode.window.activeTextEditor?.document.uri;
    return file === undefined ? null : this.server.summary(file);
  }
}
