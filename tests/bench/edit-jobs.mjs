// The writers and the comparisons, each with what it commits at a given scale, and perhaps what it then changes.
import { renameSync } from "node:fs";
import path from "node:path";
import { times } from "./monorepo.mjs";

const rule = (patterns, text) => `---\npaths:\n${patterns.map((glob) => `  - "${glob}"\n`).join("")}---\n${text}`;
const section = (n, word = "tabs") => `## Topic ${n}\n\n- Use ${word} in case ${n}.\n- Test case ${n}.\n\n`;
const sections = (count, word) => times(count, (n) => section(n, word)).join("");
const skill = (n) => `---\nname: s${n}\ndescription: Skill ${n}.\n---\nSteps ${n}.\n`;
const move = (root, from, to) => renameSync(path.join(root, from), path.join(root, to));

function scopedRules(write, scale) {
  times(40 * scale, (n) => {
    write(`src/m${n}/a.ts`, `${n}`);
    write(`.claude/rules/r${n}.md`, rule([`src/m${n}/**`], `${section(n)}See \`src/m${n}/a.ts\`.\n`));
  });
}

function manyPatterns(write, scale) {
  const patterns = times(40 * scale, (n) => (write(`src/m${n}/a.ts`, `${n}`), `src/m${n}/*.ts`));
  write(".claude/rules/all.md", rule(patterns, section(0)));
}

function longDocument(write, scale) {
  write("src/a.ts");
  write("CLAUDE.md", sections(100 * scale));
}

function nested(write, scale) {
  times(15 * scale, (depth) => write(`d/${"d/".repeat(depth)}CLAUDE.md`, `${section(depth)}`));
  write("CLAUDE.md", "Intro.\n\n## Moved\n\nText.\n");
}

function skills(write, scale) {
  write(".codex/x");
  times(50 * scale, (n) => write(`.claude/skills/s${n}/SKILL.md`, skill(n)));
}

const withCursor = (fill) => (write, scale) => (fill(write, scale), write(".cursor/x"));
const withRoot = (fill) => (write, scale) => (fill(write, scale), write("CLAUDE.md", `Intro.\n\n${section("root")}`));
const moveSources = (write, scale, root) => move(root, "src", "lib");
const SYNC = "sync --diff --from claude --to";

export const editJobs = {
  "sync, 40 scoped rules": [`${SYNC} cursor,copilot`, scopedRules],
  "sync, 40 rules into one file": [
    `${SYNC} opencode`,
    (write, scale) => times(40 * scale, (n) => write(`.claude/rules/r${n}.md`, section(n))),
  ],
  "sync, 40 patterns": [`${SYNC} cursor`, manyPatterns],
  "sync, 100 sections": [`${SYNC} kiro`, longDocument],
  "sync, 50 skills": [`${SYNC} codex`, skills],
  "sync, 15 nested folders": [`${SYNC} gemini`, nested],
  "split, beside 40 scoped rules": ["split CLAUDE.md --diff --section 3 --paths **/*.ts", withRoot(scopedRules)],
  "split, beside 40 patterns": ["split CLAUDE.md --diff --section 3 --paths **/*.ts", withRoot(manyPatterns)],
  "split, one of 100 sections": ["split CLAUDE.md --diff --section 1 --paths src/**", longDocument],
  "split, 15 nested folders": ["split CLAUDE.md --diff --section 3 --paths d/**", nested],
  "rename, 40 scoped rules": ["check --diff", scopedRules, moveSources],
  "rename, 40 patterns": ["check --diff", manyPatterns, moveSources],
  "rename, 15 nested folders": ["check --diff", nested, (write, scale, root) => move(root, "d", "e")],
  "diff, 40 scoped rules lose their files": ["diff", scopedRules, moveSources],
  "diff, 40 patterns lose their files": ["diff", manyPatterns, moveSources],
  "diff, 100 edited sections": [
    "diff",
    longDocument,
    (write, scale) => write("CLAUDE.md", sections(100 * scale, "spaces")),
  ],
  "diff, 50 moved skills": ["diff", skills, (write, scale, root) => move(root, ".claude", ".agents")],
  "diff, 15 nested folders": ["diff", nested, (write) => write("CLAUDE.md", "Other.\n")],
  "drift, 40 scoped rules": ["drift", withCursor(scopedRules)],
  "drift, 40 patterns": ["drift", withCursor(manyPatterns)],
  "drift, a copy of 100 sections": [
    "drift",
    (write, scale) => {
      longDocument(write, scale);
      write("GEMINI.md", sections(100 * scale).replaceAll("0.\n- Test", "0!\n- Test"));
    },
  ],
  "drift, 15 nested folders": ["drift", withCursor(nested)],
};
