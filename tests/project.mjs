import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

export const repository = path.resolve(import.meta.dirname, "..");

const scratches = [];
process.on("exit", () =>
  scratches.forEach((scratch) => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })),
);

/** A fixture under an awkward path, with a scratch home beside it. */
export function createProject(fixture = "elowen", name = "my café [id]") {
  const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "wr-")));
  const [root, home] = [path.join(scratch, name), path.join(scratch, "home")];
  cpSync(path.join(repository, "fixtures", fixture), root, { recursive: true });
  mkdirSync(home);
  scratches.push(scratch);
  const write = (file, text) => {
    mkdirSync(path.dirname(path.resolve(root, file)), { recursive: true });
    writeFileSync(path.resolve(root, file), text);
  };
  const git = (...args) => {
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...author, ...args], {
      cwd: root,
      env: { HOME: home, PATH: process.env.PATH },
      stdio: "pipe",
      encoding: "utf8",
    });
  };
  /** Leaves the branch `main` checked out, beside a branch `without` that lacks `file`. */
  const branchWithout = (file) => {
    git("init", "--initial-branch=main");
    git("add", ".");
    git("commit", "--message=All");
    git("checkout", "-b", "without");
    git("rm", file);
    git("commit", "--message=Less");
    git("checkout", "main");
  };
  return { scratch, root, home, write, git, branchWithout };
}

/** Repeats `attempt` until it stops throwing. */
export async function eventually(attempt, seconds = Number(process.env.PATIENCE_MS ?? 60_000) / 1000) {
  for (const deadline = Date.now() + seconds * 1000; ; await setTimeout(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
