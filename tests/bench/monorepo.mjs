import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../project.mjs";

export const times = (count, each) => Array.from({ length: count }, (_, number) => each(number));

/** 3 KB of rules, with a link and a path that the checks must follow. */
export function body(title, folder) {
  const opening = `# ${title}\n\nStart at [the entry point](/${folder}/src/m0/f0.ts), then read \`${folder}/src/m1/f1.ts\`.\n\n`;
  return (
    opening.padEnd(3000, "- Keep each **function** small, name it for what it `returns`, and test its edge cases.\n") +
    "\n"
  );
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
