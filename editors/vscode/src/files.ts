/** Helpers that open files and follow them through renames. */
import * as vscode from "vscode";

/** Opens a file at a 1-based line. */
export async function jump(
  file: vscode.Uri,
  line: number,
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  const start = new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.commands.executeCommand("vscode.open", file, { selection: new vscode.Range(start, start), ...options });
}

/** Returns the new location of `file`, if it or a folder above it was renamed. */
export function renamed(file: vscode.Uri, { files }: vscode.FileRenameEvent): vscode.Uri | undefined {
  const move = files.find(({ oldUri }) => `${file.path}/`.startsWith(`${oldUri.path}/`));
  return move?.newUri.with({ path: move.newUri.path + file.path.slice(move.oldUri.path.length) });
}

export function tabsOf(file: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputText && isSame(input.uri, file));
}

export const isSame = (one: vscode.Uri | undefined, other: vscode.Uri | undefined): boolean =>
  one?.toString() === other?.toString();
