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

/** Agents read the disk, so a plan whose files are half saved would lose or double a rule. So would half an undo. */
export class Saver {
  /** For each document whose last edit was a plan's: the step that takes that edit back, or makes it again. */
  private readonly nextSteps = new Map<string, vscode.TextDocumentChangeReason>();

  async save(edited: unknown): Promise<void> {
    const uris = new Set((Array.isArray(edited) ? edited : []).map((uri) => vscode.Uri.parse(String(uri)).toString()));
    // The user may have declined an edit.
    const documents = vscode.workspace.textDocuments.filter(({ uri, isDirty }) => isDirty && uris.has(uri.toString()));
    // Before any save, so that what a formatter or the user changes meanwhile is not taken for the plan's edit.
    for (const { uri } of documents) {
      this.nextSteps.set(uri.toString(), vscode.TextDocumentChangeReason.Undo);
    }
    for (const document of documents) {
      await document.save();
    }
  }

  async followUndo({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): Promise<void> {
    const { Undo, Redo } = vscode.TextDocumentChangeReason;
    const uri = document.uri.toString();
    if (contentChanges.length === 0) {
      return;
    }
    if (reason === undefined || reason !== this.nextSteps.get(uri)) {
      this.nextSteps.delete(uri);
      return;
    }
    this.nextSteps.set(uri, reason === Undo ? Redo : Undo);
    // A file that the plan created is emptied, and then deleted. Saving could bring it back.
    if (document.getText() !== "") {
      await document.save();
    }
  }
}

/** Saves the documents that follow a rename, unless they had edits of the user's. */
export class Renames {
  private edited: string[] = [];

  constructor(private readonly saver: Saver) {}

  async note(edit: vscode.WorkspaceEdit | null | undefined): Promise<void> {
    const isDirty = (uri: string) =>
      vscode.workspace.textDocuments.some((document) => document.isDirty && document.uri.toString() === uri);
    this.edited = (edit?.entries() ?? []).map(([uri]) => uri.toString()).filter((uri) => !isDirty(uri));
    // VS Code cannot undo an edit to a lone document that it has closed, and keeps one that we open for three minutes.
    await Promise.allSettled(this.edited.map((uri) => vscode.workspace.openTextDocument(vscode.Uri.parse(uri))));
  }

  async finish({ files }: vscode.FileRenameEvent): Promise<void> {
    const moved = (uri: string) => {
      const move = files.find(({ oldUri }) => `${uri}/`.startsWith(`${oldUri.toString()}/`));
      return move ? move.newUri.toString() + uri.slice(move.oldUri.toString().length) : uri;
    };
    await this.saver.save(this.edited.splice(0).map(moved));
  }
}
