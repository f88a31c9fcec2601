import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { createProject, repository } from "../project.mjs";

test("the hover, the code action and a diagnostic work with the documented configuration", () => {
  // Eglot in Emacs 30 shows no diagnostics for a path with a letter outside ASCII.
  const { root, home, write, git } = createProject("elowen", "my cafe [id]");
  write("src/api/notes.txt", "Notes.\n");
  write(".elowen/rules/db.md", "---\nglobs: [db]\n---\n");
  git("init");
  const files = ["editors/emacs/whichrules.el", "tests/editors/emacs.el"];
  const loads = files.flatMap((file) => ["--load", path.join(repository, file)]);
  const env = { HOME: home, LANG: "C.UTF-8", PATH: `${path.dirname(process.env.WHICHRULES)}:/usr/bin:/bin` };
  const output = execFileSync(process.env.EMACS, ["-Q", "--batch", ...loads], { cwd: root, env, encoding: "utf8" });
  assert.match(output, /hover: [^]*Agent rules for this file/);
  assert.match(output, /page: # Rules for `notes.txt`/);
  assert.match(output, /diagnostic: .*globs/);
});
