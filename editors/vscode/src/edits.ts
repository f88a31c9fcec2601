/** The editor's part of `split` and `sync`. The server writes the files, and VS Code loads them again by itself. */
import * as vscode from "vscode";

/** The server's arguments with the scope that the user wants, unless they cancel. */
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

/** Has the server take back the last split or sync in a project. */
export function undoLastPlan(root: string): Thenable<unknown> {
  return vscode.commands.executeCommand("whichrules.undo", root);
}
