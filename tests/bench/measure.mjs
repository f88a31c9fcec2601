// Measures whichrules on the generated monorepo.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { AREA, BROKEN_HEADER, BROKEN_LINK, LEAF, MODULE, RULE, SOURCE, WRONG_KEY } from "./jobs.mjs";
import {
  editor,
  firstLens,
  hookEvent,
  median,
  repeated,
  report,
  timedInTurns,
  walked,
  whileChanged,
  withServer,
} from "./jobs.mjs";
import { monorepo } from "./monorepo.mjs";

const { WHICHRULES, AGNIX, SKIP = "" } = process.env;
const scratch = process.argv[2];
/** How many milliseconds the server waits after an edit before it searches for duplicates. */
const DUPLICATES_DELAY = 300;
const LSP = [WHICHRULES, "lsp"];
mkdirSync(scratch, { recursive: true });

const timed = (root, command) => timedInTurns(root, scratch, { command }).command;

async function startUp(root, file) {
  const figures = timedInTurns(root, scratch, {
    "the floor, rg --files": "rg --files --hidden -g !.git",
    check: `'${WHICHRULES}' check`,
    resolve: `'${WHICHRULES}' resolve '${file}'`,
    "a hook call": ["--input", hookEvent(scratch, root, file), `'${WHICHRULES}' hook claude`],
    audit: `'${WHICHRULES}' audit`,
    drift: `'${WHICHRULES}' drift`,
  });
  const floor = figures["the floor, rg --files"];
  figures.diff = whileChanged(root, () => timed(root, `'${WHICHRULES}' diff`));
  figures["server start to the first lens"] = await firstLens(LSP, root, file);
  Object.entries(figures).forEach(([what, time]) => report(what, time, "ms", floor, "the floor"));
  figures.memory = await withServer(LSP, root, async (server) => {
    server.open(file);
    await walked(server);
    await server.about("codeLens", file);
    return server.mebibytes("VmHWM");
  });
  report("the server's peak memory after its walk", figures.memory, "MiB");
  return figures;
}

const edits = async (server, runs, file, watched, change) =>
  repeated(runs, await editor(server, file, watched, change));

/** In turns, so that both see the same machine. */
async function compareEdits(ours, peer, what, file, change) {
  const editors = [await editor(ours, file, file, change), await editor(peer, file, file, change)];
  const times = [[], []];
  for (let turn = 0; turn < 22; turn++) {
    // The other server first ends the work that follows its last edit.
    await setTimeout(600);
    times[turn % 2].push(await repeated(100, editors[turn % 2]));
  }
  const [ourTime, peerTime] = times.map(median);
  report(what, ourTime, "ms", peerTime, `agnix's ${peerTime.toFixed(2)} ms`);
}

/** Times requests that arrive while the worker makes its first check, and while it searches for duplicates. */
async function whileBusy(root) {
  const [hovers, keystrokes] = [[], []];
  for (let run = 0; run < 10; run++) {
    await withServer(LSP, root, async (server) => {
      let isChecking = true;
      const checked = walked(server).then(() => (isChecking = false));
      server.open(SOURCE);
      await server.about("hover", SOURCE, 0);
      while (isChecking) hovers.push(await repeated(1, () => server.about("hover", SOURCE, 0)));
      await checked;
      const edit = await editor(server, LEAF, LEAF, BROKEN_LINK);
      for (let turn = 0; turn < 2; turn++) {
        await setTimeout(DUPLICATES_DELAY + 10);
        keystrokes.push(await repeated(1, () => edit(turn)));
      }
    });
  }
  report("a hover during the first check", median(hovers), "ms");
  report("an edit during the search for duplicates", median(keystrokes), "ms");
}

/** Times the hover on a name that one of 200 rules mentions, near the end of a file of 10,000 lines. */
async function mentions(server) {
  const [lineCount, ruleCount] = [10_000, 200];
  const rules = Array.from({ length: ruleCount }, (_, rule) => `- Always call \`checkInput${rule}\` first.\n`);
  server.change(LEAF, server.open(LEAF) + rules.join(""));
  const text = Array.from({ length: lineCount }, (_, line) => `checkInput${line % (2 * ruleCount)}(value);\n`).join("");
  server.open(SOURCE);
  const [onMention, onOtherName] = [lineCount - ruleCount - 1, lineCount - 1];
  const hover = async () =>
    assert.match((await server.about("hover", SOURCE, onMention)).contents.value, /Always call/);
  const afterEdits = [];
  for (let run = 0; run < 100; run++) {
    server.change(SOURCE, `${text}// ${run}\n`);
    await setTimeout(20);
    afterEdits.push(await repeated(1, hover));
  }
  report("a hover on a mention in 10,000 lines", await repeated(1000, hover), "ms");
  report("the first such hover after an edit", median(afterEdits), "ms");
  const empty = async () => assert.equal(await server.about("hover", SOURCE, onOtherName), null);
  report("a hover on another name there", await repeated(1000, empty), "ms");
}

async function editing(server) {
  await walked(server);
  server.change(SOURCE, `${server.open(SOURCE)}a\nb\n`);
  // In turns, so that both see the same machine.
  const [empty, full] = [[], []];
  for (let run = 0; run < 2000; run++) {
    empty.push(await repeated(1, async () => assert.equal(await server.about("hover", SOURCE, 1), null)));
    full.push(await repeated(1, async () => assert.ok(await server.about("hover", SOURCE, 0))));
  }
  report("an empty hover", median(empty), "ms");
  report("a first-line hover", median(full), "ms", median(empty), "an empty one");
  report(
    "an edit to another document's diagnostics",
    await edits(server, 200, AREA, AREA.replace("42", "43"), ["area42", "area43"]),
    "ms",
  );
  report("an edit that stops a module from loading", await edits(server, 500, MODULE, MODULE, WRONG_KEY), "ms");
  const before = server.mebibytes("VmRSS");
  report("an edit to that document's diagnostics", await edits(server, 10_000, RULE, RULE, WRONG_KEY), "ms");
  report("memory gained over those 10,000 edits", server.mebibytes("VmRSS") - before, "MiB");
  server.open("AGENTS.md");
  while ((await server.about("codeLens", "AGENTS.md")).length < 2) await setTimeout(20);
  // The search for copies follows a pause in the typing.
  await setTimeout(2000);
  report("the server's peak memory in all", server.mebibytes("VmHWM"), "MiB");
  const busy = server.cpuMilliseconds();
  await setTimeout(5000);
  report("CPU time in five idle seconds", server.cpuMilliseconds() - busy, "ms");
}

const root = monorepo(path.join(scratch, "monorepo"), 1);
const figures = await startUp(root, SOURCE);
await withServer(LSP, root, editing);
await withServer(LSP, root, mentions);
await whileBusy(root);
if (!SKIP.includes("agnix")) {
  console.log("\nagnix 0.60.3, which checks other things too");
  report("its check", timed(root, `'${AGNIX}/agnix' .`), "ms", figures["the floor, rg --files"], "the floor");
  await withServer([`${AGNIX}/agnix-lsp`], root, async (peer) => {
    await withServer(LSP, root, async (ours) => {
      // agnix does not say when its first check is done.
      await setTimeout(15_000);
      await compareEdits(ours, peer, "our edit that gives a rule a wrong key", RULE, WRONG_KEY);
      await compareEdits(ours, peer, "our edit that breaks its front matter", RULE, BROKEN_HEADER);
      await compareEdits(ours, peer, "our edit that breaks a link in an AGENTS.md", LEAF, BROKEN_LINK);
    });
    report("its server's peak memory", peer.mebibytes("VmHWM"), "MiB");
  });
}
if (!SKIP.includes("tenfold")) {
  console.log("\nTen times the files and documents");
  const tenfold = await startUp(monorepo(path.join(scratch, "tenfold"), 10), SOURCE);
  Object.keys(figures).forEach((what) => report(`growth of ${what}`, tenfold[what] / figures[what], "×"));
}
