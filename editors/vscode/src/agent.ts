/** The agent picker. The choice is kept in the editor's own storage for the workspace. */
import * as vscode from "vscode";
import type { Focus } from "./focus";
import type { SummaryAgent } from "./results";
import type { Server } from "./server";

export const AGENT_KEY = "agent";

export async function chooseAgent(server: Server, focus: Focus, storage: vscode.Memento): Promise<void> {
  const summary = await focus.requireProject();
  if (summary === undefined) {
    return;
  }
  const item = (agent: SummaryAgent | null): vscode.QuickPickItem & { id?: string | null } => ({
    id: agent?.id ?? null,
    label: agent?.name ?? "All agents",
    description: agent?.id === summary.agent?.id ? "current" : undefined,
  });
  const group = (label: string, isInUse: boolean) => [
    { label, kind: vscode.QuickPickItemKind.Separator, id: undefined },
    ...summary.agents.filter((agent) => agent.isInUse === isInUse).map(item),
  ];
  const choice = await vscode.window.showQuickPick(
    [item(null), ...group("in use here", true), ...group("others", false)],
    {
      placeHolder: "Show the rules of which agent? Problems are still reported for all.",
    },
  );
  if (choice?.id !== undefined) {
    await storage.update(AGENT_KEY, choice.id ?? undefined);
    server.chooseAgent(choice.id);
  }
}
