// Zed draws its own text, so this reads what Zed and the server say to each other.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createProject, eventually, repository } from "../project.mjs";

const { ZED, ZED_EXTENSION, WHICHRULES, SCREENSHOTS } = process.env;

test("the extension starts the server, and Zed gets its hover and its diagnostics", async (t) => {
  const { scratch, root, home, write } = createProject();
  const installed = `${home}/.local/share/zed/extensions/installed/whichrules`;
  write(`${installed}/extension.wasm`, readFileSync(ZED_EXTENSION));
  write(`${installed}/extension.toml`, readFileSync(path.join(repository, "editors/zed/extension.toml")));
  const settings = {
    session: { trust_all_worktrees: true },
    auto_update: false,
    languages: { TypeScript: { language_servers: ["whichrules"] } },
  };
  write(`${home}/.config/zed/settings.json`, JSON.stringify(settings));
  write(`${scratch}/bin/whichrules`, `#!/bin/sh\n'${WHICHRULES}' "$@" | tee '${scratch}/replies'\n`);
  chmodSync(`${scratch}/bin/whichrules`, 0o755);
  const PATH = `${scratch}/bin:/usr/bin:/bin`;
  write(`${home}/.profile`, `PATH=${PATH}\n`);
  write(".elowen/rules/db.md", "---\nglobs: [db]\n---\n");

  const start = (program, args, options) => {
    const child = spawn(program, args, { stdio: "ignore", detached: true, ...options });
    t.after(() => child.exitCode ?? process.kill(-child.pid, "SIGKILL"));
    return child;
  };
  const screen = start("Xvfb", ["-displayfd", "1", "-screen", "0", "1200x700x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const DISPLAY = `:${String((await once(screen.stdout, "data"))[0]).trim()}`;
  const software = { ZED_ALLOW_EMULATED_GPU: "1", VK_ICD_FILENAMES: "/none", LIBGL_ALWAYS_SOFTWARE: "1" };
  // The test runs as the root of a network namespace.
  const env = { HOME: home, PATH, DISPLAY, SHELL: "/bin/sh", ZED_ALLOW_ROOT: "true", ...software };
  start("openbox", [], { env });
  start(`${ZED}/lib/zed/zed-editor`, [root, `${root}/src/api/users.ts`], { env });

  const replies = () => readFileSync(`${scratch}/replies`, "utf8");
  await eventually(() => assert.match(replies(), /unknown-key/), 120);
  await eventually(async () => {
    execFileSync("xdotool", ["key", "ctrl+k", "ctrl+i"], { env });
    await eventually(() => assert.match(replies(), /Agent rules for this file/), 5);
  });
  if (SCREENSHOTS) execFileSync("import", ["-pause", "3", "-window", "root", `${SCREENSHOTS}/zed.png`], { env });
});
