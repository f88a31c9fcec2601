/** The editor's part of `split`, `sync` and renames: asking for a scope, and saving what they edit. */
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

/** Agents read the disk, so a plan whose files are half saved would lose or double a rule. */
export async function save(edited: unknown): Promise<void> {
  const uris = new Set((Array.isArray(edited) ? edited : []).map((uri) => vscode.Uri.parse(String(uri)).toString()));
  for (const document of vscode.workspace.textDocuments.filter(({ uri }) => uris.has(uri.toString()))) {
    await document.save();
  }
}

/** Saves the documents that follow a rename, unless they had edits of the user's. */
export class Renames {
  private edited: string[] = [];

  note(edit: vscode.WorkspaceEdit | null | undefined): void {
    const isDirty = (uri: string) =>
      vscode.workspace.textDocuments.some((document) => document.isDirty && document.uri.toString() === uri);
    this.edited = (edit?.entries() ?? []).map(([uri]) => uri.toString()).filter((uri) => !isDirty(uri));
  }

  async finish({ files }: vscode.FileRenameEvent): Promise<void> {
    const moved = (uri: string) => {
      const move = files.find(({ oldUri }) => `${uri}/`.startsWith(`${oldUri.toString()}/`));
      return move ? move.newUri.toString() + uri.slice(move.oldUri.toString().length) : uri;
    };
    await save(this.edited.splice(0).map(moved));
  }
}
