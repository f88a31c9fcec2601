// Measures whichrules on real checkouts, beside agnix, ripgrep and git, and prints a Markdown table.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { editor, firstLens, hookEvent, repeated, timedInTurns, walked, withServer } from "./jobs.mjs";

const { WHICHRULES, AGNIX } = process.env;
const [scratch, ...repositories] = process.argv.slice(2);
const LSP = [WHICHRULES, "lsp"];
mkdirSync(scratch, { recursive: true });
process.env.XDG_CACHE_HOME = scratch;

function commandTimes(root, file, document) {
  const ours = (words) => `'${WHICHRULES}' ${words}`;
  return timedInTurns(root, scratch, {
    "`rg --files`": "rg --files --hidden -g !.git",
    "`git status`": "git --no-optional-locks status",
    agnix: `'${AGNIX}/agnix' .`,
    "`check`": ours("check"),
    "`audit`": ours("audit"),
    "`resolve`": ours(`resolve '${file}'`),
    "A hook call": ["--input", hookEvent(scratch, root, file), ours("hook claude")],
    "`explain`": ours(`explain '${file}'`),
    "`show`": ours(`show '${file}'`),
    "`diff --base HEAD~1`": ours("diff --base HEAD~1"),
    "`show --base HEAD~1`": ours("show --base HEAD~1"),
    "`check --base HEAD~1`": ours("check --base HEAD~1"),
    "`affected --base HEAD~1`": ours("affected --base HEAD~1"),
    "`drift`": ours("drift"),
    "`list`": ours("list"),
    "`map`": ours("map"),
    "`governed`": ours(`governed ${document}`),
    "`sync --diff`": ours("sync --from claude --to cursor --diff"),
    "`split`": ours(`split ${document}`),
    "`unify --diff`": ours("unify --diff"),
  });
}

async function serverFigures(root, file, document) {
  const figures = { "The first lens": await firstLens(LSP, root, file) };
  await withServer(LSP, root, async (server) => {
    server.open(file);
    await walked(server);
    figures["A hover"] = await repeated(200, async () => assert.ok(await server.about("hover", file, 0)));
    const edit = await editor(server, document, document, [/$/, "\nSee [this](gone.md).\n"]);
    figures["A keystroke"] = await repeated(100, edit);
    // The search for copies follows a pause in the typing.
    await setTimeout(1500);
    figures["The server, in MiB"] = server.mebibytes("VmHWM");
  });
  await withServer([`${AGNIX}/agnix-lsp`], root, async (server) => {
    server.open(document);
    // agnix does not say when its first check is done.
    await setTimeout(3000);
    figures["agnix's server, in MiB"] = server.mebibytes("VmHWM");
  });
  return figures;
}

const columns = [];
for (const root of repositories.map((given) => path.resolve(given))) {
  const git = (...words) => execFileSync("git", words, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 30 });
  const files = git("ls-files", "-z").split("\0").slice(0, -1);
  const sources = files.filter((name) => /\.(go|kt|php|py|rb|rs|ts|tsx)$/.test(name));
  const file = sources[sources.length >> 1];
  const document = ["AGENTS.md", "CLAUDE.md"].find((name) => existsSync(path.join(root, name)));
  const figures = { ...commandTimes(root, file, document), ...(await serverFigures(root, file, document)) };
  const shown = Object.entries(figures).map(([what, value]) => [what, value.toFixed(value < 10 ? 1 : 0)]);
  const facts = [
    ["", path.basename(root)],
    ["---", "---"],
    ["Commit", git("log", "-1", "--format=%h", "--abbrev=7").trim()],
    ["Files", files.length],
  ];
  columns.push([...facts, ...shown]);
}
columns[0].forEach(([what], row) =>
  console.log(`| ${[what, ...columns.map((column) => column[row][1])].join(" | ")} |`),
);
