/** Dims the part of a document that an agent does not read. */
import * as vscode from "vscode";
import type { Server } from "./server";

export function dimCuts(server: Server): vscode.Disposable {
  const dimmed = vscode.window.createTextEditorDecorationType({
    opacity: "0.5",
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  const dim = async (editor: vscode.TextEditor): Promise<void> => {
    const cuts = (await server.summary(editor.document.uri))?.cuts ?? [];
    const decorations = cuts.map(({ agent, range: { start, end } }) => ({
      range: new vscode.Range(start.line, start.character, end.line, end.character),
      hoverMessage: `${agent} does not read this far.`,
    }));
    editor.setDecorations(dimmed, decorations);
  };
  const dimAll = () => Promise.all(vscode.window.visibleTextEditors.map(dim));
  return vscode.Disposable.from(
    dimmed,
    server.onDidChange(dimAll),
    vscode.window.onDidChangeVisibleTextEditors(dimAll),
  );
}
