import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

export const repository = path.resolve(import.meta.dirname, "..");

/** The Elowen fixture under an awkward path, with a scratch home beside it. */
export function createProject(name = "my café [id]") {
  const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "wr-")));
  const [root, home] = [path.join(scratch, name), path.join(scratch, "home")];
  cpSync(path.join(repository, "fixtures/elowen"), root, { recursive: true });
  mkdirSync(home);
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const write = (file, text) => {
    mkdirSync(path.dirname(path.resolve(root, file)), { recursive: true });
    writeFileSync(path.resolve(root, file), text);
  };
  return { scratch, root, home, write };
}

/** Repeats `attempt` until it stops throwing. */
export async function eventually(attempt, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; ; await setTimeout(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
