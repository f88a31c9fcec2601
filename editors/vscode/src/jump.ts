import * as vscode from "vscode";

/** Opens a file at a line that counts from 1. */
export async function jump(file: vscode.Uri, line: number, viewColumn?: vscode.ViewColumn): Promise<void> {
  const start = new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.commands.executeCommand("vscode.open", file, { selection: new vscode.Range(start, start), viewColumn });
}
