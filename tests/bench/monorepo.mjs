import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../project.mjs";

export const times = (count, each) => Array.from({ length: count }, (_, number) => each(number));

const WORDS = [
  "Keep Write Check Prefer Avoid Name Test Document Validate Log Cache Review Limit Retry Close Mock",
  "each every any the-first the-last a-new a-shared a-public a-private an-optional",
  "function query handler migration component fixture request token schema timeout import error route job index flag",
  "before after while whenever unless until",
  "the-build a-release the-client a-worker the-parser a-deploy the-queue a-session the-cache a-test",
  "starts fails changes finishes retries loads expires runs",
].map((choices) => choices.split(" ").map((word) => word.replace("-", " ")));

/** About 3 KB of rules that depend on `title` and `folder`, with a link and a path that the checks must follow. */
export function body(title, folder) {
  let state = createHash("sha256").update(`${title} ${folder}`).digest().readUInt32BE() % 2147483646;
  const below = (limit) => Math.floor((state = ((state + 1) * 48271) % 2147483647) / 64) % limit;
  const pick = (items) => items[below(items.length)];
  let text = `# ${title}\n\nStart at [the entry point](/${folder}/src/m0/f0.ts), then read \`${folder}/src/m1/f1.ts\`.\n`;
  for (const size = 500 + below(5000); text.length < size;) {
    text += `\n## ${pick(WORDS[0])} ${pick(WORDS[2])}\n\n`;
    const rule = () =>
      `- ${WORDS.map(pick).join(" ")}${below(4) ? "" : `, with \`${pick(WORDS[2])}${below(100)}\``}.\n`;
    text += times(2 + below(7), rule).join("");
  }
  return text;
}

/** At scale 1: 100,000 tracked files in 500 packages, 50,000 ignored ones, 900 documents and 500 skills. Made once. */
export function monorepo(root, scale) {
  if (existsSync(path.join(root, ".git/COMMIT_EDITMSG"))) return root;
  rmSync(root, { recursive: true, force: true });
  const write = (file, text) => {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text);
  };
  times(500 * scale, (p) => {
    write(`packages/p${p}/AGENTS.md`, body(`Package ${p}`, `packages/p${p}`));
    times(200, (f) => write(`packages/p${p}/src/m${f % 10}/f${f}.${f % 7 === 6 ? "css" : "ts"}`, ""));
    times(100, (f) => write(`packages/p${p}/node_modules/d${f % 10}/f${f}.js`, ""));
  });
  const scoped = (p) =>
    `---\npaths:\n  - "packages/p${p}/src/**/*.ts"\n  - "packages/p${p + 1}/*/m?/*.css"\n---\n${body("Rules", `packages/p${p}`)}`;
  times(200 * scale, (n) => write(`.elowen/rules/m${n}.md`, scoped(n)));
  times(100 * scale, (n) => write(`.claude/rules/r${n}.md`, scoped(2 * n)));
  times(500 * scale, (n) =>
    write(
      `.claude/skills/s${n}/SKILL.md`,
      `---\nname: s${n}\ndescription: Use it to release package ${n}.\n---\n${body("Skill", `packages/p${n}`)}`,
    ),
  );
  for (const file of ["manifest.yaml", "README.md", "repo/README.md", "repo/policy.yaml"]) {
    cpSync(path.join(repository, "fixtures/majordomus/.ai", file), path.join(root, ".ai", file));
  }
  const keys =
    'schema: context/v1\nkind: context\ntitle: Area\ndescription: One area.\nstatus: active\nscope: subtree\nproviders: ["*"]\ncomposition: extend\norder: 100';
  times(100 * scale, (n) =>
    write(
      `.ai/repo/area${n}/README.md`,
      `---\nid: ai.area${n}\n${keys}\ntracks: [packages/p${n}/src]\n---\n${body("Area", `packages/p${n}`)}`,
    ),
  );
  write("AGENTS.md", body("Monorepo", "packages/p0"));
  write(".gitignore", "node_modules/\n");
  execFileSync("git", ["init", "-q"], { cwd: root });
  execFileSync("git", ["add", "-A"], { cwd: root });
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  execFileSync("git", [...identity, "commit", "-q", "-m", "All"], { cwd: root });
  return root;
}
