/** The editor's part of `split` and `sync`. The server writes the files, and VS Code reloads them by itself. */
import * as vscode from "vscode";

/** Asks the user for a scope, and returns the split command's arguments with it, or `undefined` if they cancel. */
export async function withScope([uri, heading, proposed]: unknown[]): Promise<unknown[] | undefined> {
  const scope = await vscode.window.showInputBox({
    title: "Move this section to a scoped rule",
    prompt: "For which files? Globs from the project's root, with spaces between them.",
    placeHolder: "src/db/** **/*.sql",
    value: Array.isArray(proposed) ? proposed.map((glob) => String(glob).replaceAll(" ", "\\ ")).join(" ") : "",
    validateInput: (typed) => (typed.trim() === "" ? "Give at least one glob." : undefined),
  });
  const globs = scope?.trim().split(/(?<!\\)\s+/);
  return globs && [uri, heading, globs.map((glob) => glob.replaceAll("\\ ", " "))];
}

/** Asks the server to undo the last split or sync in a project. */
export function undoLastPlan(root: string): Thenable<unknown> {
  return vscode.commands.executeCommand("whichrules.undo", root);
}
