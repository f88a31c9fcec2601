// After `sync`, each rule's mark must reach the real program once where its source gives it, and nowhere else.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { moreOracles } from "./more-oracles.mjs";
import { oracles } from "./oracles.mjs";
import { mark, marksIn } from "./projects.mjs";

const PROJECTS = { claude: 50, codex: 20, gemini: 20, "copilot-cli": 20 };
const FILES = ["a.ts", "src/b.ts", "src/c.css", "src/db/d.ts", "src/db/e.sql", "lib/src/f.ts", "app/[id]/g.tsx"];
const GLOBS = ["**/*", "src/**", "src/db/**", "**/*.ts", "*.ts", "src/*.css", "app/**", "**/*.{sql,tsx}", "lib/**"];
const SOURCES = {
  cursor: (name, glob) => [`.cursor/rules/${name}.mdc`, `globs: ${glob}`],
  copilot: (name, glob) => [`.github/instructions/${name}.instructions.md`, `applyTo: "${glob}"`],
  elowen: (name, glob) => [`.elowen/rules/${name}.md`, `paths: ["${glob}"]`],
};

function build(root, seed) {
  let state = seed * 7919 + 13;
  const pick = (items) => items[Math.floor((state = (state * 48271) % 2147483647) / 1024) % items.length];
  const write = (file, text) => {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text);
  };
  const from = pick(Object.keys(SOURCES));
  for (const file of FILES) write(file, "code\n");
  for (const name of ["one", "two", "three", "four", "five"]) {
    const [file, header] = SOURCES[from](name, pick(GLOBS));
    write(file, `---\n${header}\n---\n${mark(file)}\n`.replaceAll("\n", pick(["\n", "\n", "\r\n"])));
  }
  if (pick([true, false])) write("AGENTS.md", `${mark("AGENTS.md")}\n`);
  execFileSync("git", ["init", "-q"], { cwd: root });
  return { from, target: pick(FILES) };
}

for (const tool of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROJECTS)) {
  const projects = PROJECTS[tool];
  let [faults, arrived, forced] = [0, 0, 0];
  for (let number = 0; number < projects; number++) {
    const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), `synced-${tool}-`)));
    const root = path.join(scratch, "project");
    const { from, target } = build(root, Number(process.env.SEED ?? 1) + number);
    const run = (...words) => execFileSync(process.env.WHICHRULES, words, { cwd: root, encoding: "utf8" });
    const chain = (id) => JSON.parse(run("resolve", target, "--tool", id, "--format", "json")).results[0].chains[0];
    const meant = chain(from).documents.flatMap((entry) => marksIn(readFileSync(path.join(root, entry.path), "utf8")));
    const sync = (...options) =>
      spawnSync(process.env.WHICHRULES, ["sync", "--from", from, "--to", tool, ...options], {
        cwd: root,
        encoding: "utf8",
      });
    // A plan with a cost, such as a wider scope, is refused at first. What it then reports must still be true.
    const first = sync();
    const { stdout: report, stderr, status } = first.status === 1 ? sync("--force") : first;
    if (status !== 0) throw new Error(`${root}: ${stderr}`);
    forced += Number(first.status === 1);
    const isReported = (verb, file) => report.split("\n").some((line) => line.includes(verb) && line.includes(file));
    // A copy keeps its source's name, in another folder and with another ending.
    const isReportedWider = (file) =>
      isReported("also gets", file) || isReported("also gets", `/${path.parse(file).name}.`);
    const start = tool === "codex" ? path.dirname(target) : ".";
    const { marks } = await { ...oracles, ...moreOracles }[tool]({ root, scratch, from: start, target }, chain(tool));
    const wrong = [
      ...marks.filter((file, at) => marks.indexOf(file) !== at),
      ...marks.filter((file) => !meant.includes(file) && !isReportedWider(file)),
      ...meant.filter(
        (file) => !marks.includes(file) && (["claude", "copilot-cli"].includes(tool) || !isReported("misses", file)),
      ),
    ];
    arrived += marks.length;
    faults += Number(wrong.length > 0);
    if (wrong.length > 0) console.log(`${root}: ${from} to ${tool}, for ${target}: ${wrong}\n${report}`);
    else rmSync(scratch, { recursive: true });
  }
  console.log(
    `${tool}: ${projects} synced projects (${forced} with --force), ${arrived} marks arrived, ${faults} with a fault`,
  );
  process.exitCode ||= Number(faults > 0 || arrived === 0);
}
