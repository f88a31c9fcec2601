// The npm packages, packed from $WHICHRULES and installed outside the checkout, with no registry. Linux.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Server } from "./bench/server.mjs";
import { createProject, repository } from "./project.mjs";

const SOURCE = "src/api/users.ts";
const PLATFORM = `${process.platform}-${process.arch}`;
const project = createProject();

const packInto = ({ scratch }, ...words) =>
  execFileSync("node", [path.join(repository, "npm/pack.mjs"), scratch, ...words], {
    encoding: "utf8",
  }).trim();

function npm({ root, scratch }, ...words) {
  const options = ["--offline", "--silent", "--no-audit", "--cache", path.join(scratch, "npm-cache")];
  execFileSync("npm", [...words, ...options], { cwd: root });
}

function install(into, ...tarballs) {
  into.write("package.json", "{}");
  npm(into, "install", "--save-dev", ...tarballs);
}

const npx = ({ root, scratch }, words, input) =>
  spawnSync("npx", ["--offline", "--no", "--", "whichrules", ...words], {
    cwd: root,
    input,
    encoding: "utf8",
    env: { ...process.env, XDG_CACHE_HOME: scratch },
  });

const launcher = packInto(project);
const program = packInto(project, process.env.WHICHRULES, PLATFORM);
install(project, launcher, program);

test("npx passes on the output and the exit status", () => {
  const resolved = npx(project, ["resolve", SOURCE]);
  assert.match(resolved.stdout, /matches src\/api\/\*\*\/\*\.ts/);
  assert.deepEqual([resolved.status, npx(project, ["no-such-command"]).status], [0, 2]);
});

test("a hook reads its event through npx", () => {
  const event = {
    session_id: "npm",
    cwd: project.root,
    hook_event_name: "PostToolUse",
    tool_name: "Read",
    tool_input: { file_path: path.join(project.root, SOURCE) },
  };
  const { stdout } = npx(project, ["hook", "claude"], JSON.stringify(event));
  assert.match(JSON.parse(stdout).hookSpecificOutput.additionalContext, /\.elowen\/rules\/api\.md/);
});

test("the server answers through npx", async () => {
  const server = new Server(["npx", "--offline", "--no", "--", "whichrules", "lsp"], project.root);
  await server.start();
  server.open(SOURCE);
  assert.match((await server.about("codeLens", SOURCE))[0].command.title, /explain context/);
  server.process.stdin.end();
  await once(server.process, "exit");
});

test("stopping the launcher stops the server", async () => {
  const server = new Server([path.join(project.root, "node_modules/.bin/whichrules"), "lsp"], project.root);
  await server.start();
  const { pid } = server.process;
  const child = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));
  server.process.kill();
  assert.deepEqual(await once(server.process, "exit"), [null, "SIGTERM"]);
  assert.throws(() => process.kill(child, 0), /ESRCH/);
});

test("no package runs a script when it is installed, and the launcher ships the schema", () => {
  const installed = (file) => path.join(project.root, "node_modules", file);
  for (const name of ["whichrules", `whichrules-${PLATFORM}`]) {
    assert.equal(JSON.parse(readFileSync(installed(`${name}/package.json`), "utf8")).scripts, undefined);
  }
  assert.ok(existsSync(installed("whichrules/whichrules.schema.json")));
});

test("without its platform's package, the launcher names it and the remedy", () => {
  const bare = createProject();
  install(bare, launcher);
  const { status, stdout, stderr } = npx(bare, ["check"]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, new RegExp(`whichrules-${PLATFORM}.*--omit=optional`));
});

test("a launcher for one platform leaves a lock file that npm ci takes", () => {
  const team = createProject();
  install(team, packInto(team, "--only", PLATFORM), program);
  npm(team, "ci");
  assert.equal(npx(team, ["resolve", SOURCE]).status, 0);
});
