/** Finds the server program. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const suffix = process.platform === "win32" ? ".exe" : "";

/** Returns the path of the server program. Throws an error with the cause if it is missing or does not run. */
export async function findProgram(extensionPath: string): Promise<string> {
  const setting = vscode.workspace.getConfiguration("whichrules");
  const chosen = vscode.workspace.isTrusted
    ? setting.get<string>("path")
    : setting.inspect<string>("path")?.globalValue;
  const bundled = path.join(extensionPath, "server", `whichrules${suffix}`);
  const program = (chosen ? candidates(chosen) : [bundled, ...candidates("whichrules")]).find((file) =>
    existsSync(file),
  );
  if (program === undefined) {
    throw new Error(chosen ? `"${chosen}" was not found` : "none is bundled, and none is on PATH");
  }
  const version = await promisify(execFile)(program, ["--version"], { timeout: 20_000 }).catch(() => undefined);
  if (!version?.stdout.startsWith("whichrules ")) {
    throw new Error(`"${program}" does not run as whichrules`);
  }
  return program;
}

/** Returns the paths that a name may refer to. All are absolute, so no program is picked up from a working folder. */
function candidates(name: string): string[] {
  if (!/[\\/]/.test(name)) {
    const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
    return folders.map((folder) => path.join(folder, name.endsWith(suffix) ? name : name + suffix));
  }
  const expanded = name.replace(/^(~|\$\{userHome\})(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(expanded)) {
    return [expanded];
  }
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.map((folder) => path.join(folder.uri.fsPath, expanded));
}
