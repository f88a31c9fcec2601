import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createProject, eventually, repository } from "../project.mjs";

test("the hover, a diagnostic and the code action work with the documented configuration", async (t) => {
  const { scratch, root, home, write } = createProject();
  write(
    path.join(home, ".config/helix/languages.toml"),
    readFileSync(path.join(repository, "editors/helix/languages.toml")),
  );
  write(".elowen/rules/db.md", "---\nglobs: [db]\n---\n");
  const PATH = `${path.dirname(process.env.WHICHRULES)}:${process.env.HELIX}/bin:/usr/bin:/bin`;
  const options = { cwd: root, env: { HOME: home, LANG: "C.UTF-8", PATH }, encoding: "utf8" };
  const tmux = (...args) => execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", `${scratch}/tmux`, ...args], options);
  const sees = (pattern) => eventually(() => assert.match(tmux("capture-pane", "-p"), pattern), 2);
  // The keys are sent again until the server is up.
  const after = (keys, pattern) => eventually(() => (tmux("send-keys", "C-c", "g", "g", ...keys), sees(pattern)));

  tmux("new-session", "-d", "-x", "160", "-y", "40", "hx", "src/api/users.ts");
  t.after(() => tmux("kill-server"));
  await eventually(() => sees(/interface User/));
  await after(["Space", "k"], /Agent rules for this file/);
  tmux("send-keys", "C-c");
  await after(["Space", "D"], /unknown-key/);
  await after(["Space", "a"], /Explain context/);
  tmux("send-keys", "Enter");
  await eventually(() => sees(/# Rules for `users.ts`/));
});
