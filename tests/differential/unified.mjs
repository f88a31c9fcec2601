// After `unify`, each rule's mark must reach the real program once where any agent got it, and nowhere else.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { moreOracles } from "./more-oracles.mjs";
import { oracles } from "./oracles.mjs";
import { mark } from "./projects.mjs";

const TOOLS = ["claude", "codex", "gemini", "copilot-cli"];
const PROJECTS = 20;
const FILES = ["a.ts", "src/b.ts", "src/db/d.ts", "lib/f.ts"];
const FOLDER_FILES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const RULE_FORMATS = [
  (name, folder) => [`.cursor/rules/${name}.mdc`, `globs: ${folder}/**`],
  (name, folder) => [`.github/instructions/${name}.instructions.md`, `applyTo: "${folder}/**"`],
  (name, folder) => [`.claude/rules/${name}.md`, `paths: ["${folder}/**"]`],
];

/** Builds a project with hand-kept copies, and returns each rule's name, its folder, and whether it has patterns. */
function build(root, seed) {
  let state = seed * 7919 + 13;
  const pick = (items) => items[Math.floor((state = (state * 48271) % 2147483647) / 1024) % items.length];
  const write = (file, text) => {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text);
  };
  const rules = new Map();
  const section = (name, folder, isScoped) => {
    rules.set(name, { folder, isScoped });
    return `## About ${name}\n\n${mark(name)}\n\n`;
  };
  for (const file of FILES) write(file, "code\n");
  for (const folder of ["", "src"]) {
    const names = folder === "" ? [...FOLDER_FILES, ".github/copilot-instructions.md"] : FOLDER_FILES;
    for (const name of new Set([pick(names), pick(names), pick(names)])) {
      const topics = [...new Set([pick(["a", "b", "c"]), pick(["a", "b", "c"])])].sort();
      write(
        path.join(folder, name),
        topics.map((topic) => section(`${folder || "root"}-${topic}`, folder, false)).join(""),
      );
    }
  }
  for (const name of ["one", "two"]) {
    const folder = pick(["src/db", "lib"]);
    for (const format of new Set([pick(RULE_FORMATS), pick(RULE_FORMATS)])) {
      const [file, header] = format(name, folder);
      write(file, `---\n${header}\n---\n${section(name, folder, true)}`);
    }
  }
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...words], { cwd: root });
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Start");
  return { rules, target: pick(FILES) };
}

for (const tool of process.argv.length > 2 ? process.argv.slice(2) : TOOLS) {
  let [faults, arrived] = [0, 0];
  for (let number = 0; number < PROJECTS; number++) {
    const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), `unified-${tool}-`)));
    const root = path.join(scratch, "project");
    const { rules, target } = build(root, Number(process.env.SEED ?? 1) + number);
    const run = (...words) =>
      execFileSync(process.env.WHICHRULES, words, { cwd: root, encoding: "utf8", stdio: "pipe" });
    const report = run("unify", ...[tool, "claude", "cursor", "copilot-cli", "gemini"].flatMap((id) => ["--tool", id]));
    // Codex has no rules with patterns.
    const isMeant = ([, { folder, isScoped }]) => target.startsWith(folder) && !(isScoped && tool === "codex");
    const meant = [...rules].filter(isMeant).map(([name]) => name);
    const from = tool === "codex" ? path.dirname(target) : ".";
    const chain = JSON.parse(run("resolve", target, "--tool", tool, "--format", "json")).results[0].chains[0];
    const { marks } = await { ...oracles, ...moreOracles }[tool]({ root, scratch, from, target }, chain);
    if (!marks) throw new Error(`${tool} did not start in ${root}`);
    const wrong = [
      ...marks.filter((name, at) => marks.indexOf(name) !== at).map((name) => `${name} twice`),
      ...marks.filter((name) => !meant.includes(name)).map((name) => `${name} unwanted`),
      ...meant.filter((name) => !marks.includes(name)).map((name) => `${name} missing`),
    ];
    arrived += marks.length;
    faults += Number(wrong.length > 0);
    if (wrong.length > 0) console.log(`${root}: ${tool}, for ${target}: ${wrong.join(", ")}\n${report}`);
    else rmSync(scratch, { recursive: true });
  }
  console.log(`${tool}: ${PROJECTS} unified projects, ${arrived} marks arrived, ${faults} with a fault`);
  process.exitCode ||= Number(faults > 0 || arrived === 0);
}
