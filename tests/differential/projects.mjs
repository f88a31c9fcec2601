// Seeded random projects. Every text starts with a mark that names its file.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";

const FOLDERS = ["", "src", "src/api", "Api", "pkg", "pkg/src", "app/[id]"];
const SOURCES = ["a.ts", "b.js", "A.TS", ".env.ts", "é.ts", "x.d.ts"];
const IMPORTED = ["docs/a.md", "docs/b.md", "docs/deep/c.md", "notes.txt", "docs/plain", "docs/x.png", "src/code.rs"];
export const PATTERNS =
  `*.ts **/*.ts src/** src/**/* /src/** src/*.ts src/* ./src/*.ts src/ src api *.{ts,js} {src,pkg}/**/*.ts **/api/** ** **/*
  ?.ts [ab].ts [!b].js !*.d.ts !src/a.ts app/[id]/** app/*/*.ts pkg/src/** *.TS src/**/*.{ts} @(a|b).ts **/src/*.ts a.ts /a.ts`
    .split(/\s+/)
    .concat("*.{js, ts}", "*.js *.ts");

export const mark = (file) => `MARK<${file}>`;
/** UTF-16 reaches a model with a zero after each letter. */
export const marksIn = (text) => [...text.replaceAll("\0", "").matchAll(/MARK<([^>\n]*)>/g)].map((found) => found[1]);

export class Project {
  constructor(root, seed, home) {
    this.root = root;
    this.home = home;
    this.state = Math.imul(seed, 0x9e3779b1);
    mkdirSync(root, { recursive: true });
    execFileSync("git", ["init", "-q"], { cwd: root });
    for (const folder of FOLDERS) SOURCES.forEach((name) => this.write(path.join(folder, name), "source\n"));
  }

  /** mulberry32 */
  random() {
    let mixed = (this.state = (this.state + 0x6d2b79f5) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  chance = (probability) => this.random() < probability;
  pick = (items) => items[Math.floor(this.random() * items.length)];
  some = (most, make) => Array.from({ length: Math.floor(this.random() * (most + 1)) }, make);

  write(file, text) {
    mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    writeFileSync(path.join(this.root, file), text);
  }

  /** Mostly `text`, as people save it; sometimes a blank file or a link. */
  document(file, text) {
    const target = this.pick([...IMPORTED.slice(0, 3), "AGENTS.md", "gone.md"]);
    if (this.chance(0.07) && target !== file && !IMPORTED.includes(file)) {
      mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
      symlinkSync(path.relative(path.dirname(file), target), path.join(this.root, file));
    } else if (this.chance(0.06)) {
      this.write(file, this.pick(["", " \n\n"]));
    } else if (this.chance(0.08)) {
      const accented = `${text}\nCafé.\n`;
      this.write(
        file,
        this.chance(0.7) ? Buffer.from(accented, "latin1") : Buffer.from(`\ufeff${accented}`, "utf16le"),
      );
    } else {
      this.write(file, this.saved(text));
    }
  }

  saved(text) {
    return (this.chance(0.05) ? "\ufeff" : "") + (this.chance(0.1) ? text.replaceAll("\n", "\r\n") : text);
  }

  /** Mostly sound JSON. */
  settings(file, value) {
    const text = JSON.stringify(value);
    const odd = [text.slice(0, -1), `${text.slice(0, -1)},}`, `// Note\n${text}`, `\ufeff${text}`];
    this.write(file, this.chance(0.35) ? this.pick(odd) : text);
  }

  body(file) {
    const mention = () => {
      const to = `@${this.pick(["", "", "./"])}${path.relative(path.dirname(file), this.pick([...IMPORTED, "gone.md", "AGENTS.md", "hop1.md"]))}`;
      const forms = [
        to,
        to,
        `See ${to} now`,
        `See ${to}.`,
        `- ${to}`,
        `**${to}**`,
        `\`${to}\``,
        `(${to})`,
        `${to}#top`,
        `> ${to}`,
        `# ${to}`,
      ];
      return this.pick([
        ...forms,
        `<!-- ${to} -->`,
        `\`\`\`\n${to}\n\`\`\``,
        `~~~\n${to}\n~~~`,
        `Text:\n\n    ${to}`,
        `mail${to}`,
        "@scope/pkg",
      ]);
    };
    return [mark(file), ...this.some(2, mention)].join("\n\nText.\n\n") + "\n";
  }

  importable() {
    IMPORTED.forEach((file) => this.document(file, this.chance(0.4) ? this.body(file) : `${mark(file)}\n`));
    for (let hop = 1; hop <= 7; hop++) this.write(`hop${hop}.md`, `${mark(`hop${hop}.md`)}\n\n@hop${hop + 1}.md\n`);
  }

  header() {
    const patterns = [this.pick(PATTERNS), ...this.some(2, () => this.pick(PATTERNS))];
    const quoted = patterns.map((pattern) => JSON.stringify(pattern));
    const block = (items, indent = "  ") => items.map((item) => `\n${indent}- ${item}`).join("");
    const sound = [block(quoted), ` [${quoted.join(", ")}]`, ` "${patterns.join(", ")}"`];
    const odd = [
      block(patterns),
      block(quoted, "\t"),
      block(quoted, ""),
      ` ${patterns.join(",")}`,
      ` [${patterns.join(", ")}]`,
      ` ${quoted.join(", ")}`,
      "",
      " []",
      " 3",
    ];
    const extra = this.pick([
      "",
      "",
      "",
      "description: a: b\n",
      "description: plain\n",
      "template: {{name}}\n",
      "paths: b.js\n",
      "oops\n",
      "# note\n",
    ]);
    return `${this.chance(0.04) ? "\n" : ""}---\n${extra}${this.chance(0.06) ? "globs" : "paths"}:${this.pick([...sound, ...sound, ...odd])}\n${this.chance(0.04) ? "" : "---\n"}`;
  }

  /** Writes each name in each folder with its probability. */
  scatter(names, text) {
    for (const folder of FOLDERS) {
      for (const [name, probability] of Object.entries(names)) {
        if (this.chance(probability)) this.document(path.join(folder, name), text(path.join(folder, name)));
      }
    }
  }

  question() {
    const folder = this.pick(FOLDERS);
    const from = this.chance(0.6)
      ? ""
      : this.pick(FOLDERS.filter((start) => `${folder}/`.startsWith(`${start}/`) || start === ""));
    return { from, target: path.join(folder, this.pick(SOURCES)) };
  }
}

export const builders = {
  claude(project) {
    project.importable();
    const rare = project.chance(0.3) ? 0.1 : 1;
    const names = {
      "CLAUDE.md": 0.4 * rare,
      ".claude/CLAUDE.md": 0.15 * rare,
      "CLAUDE.local.md": 0.15 * rare,
      "AGENTS.md": 0.4,
      ".claude/AGENTS.md": 0.05,
      "claude.md": 0.05,
    };
    project.scatter(names, (file) => (project.chance(0.05) ? "<!-- only a comment -->\n" : project.body(file)));
    const rules = project.some(3, (_, n) => `${project.pick(["src", "pkg"])}/.claude/rules/n${n}.md`);
    for (const file of [
      ...rules,
      ...[1, 2, 3, 4, 5, 6].map(
        (n) =>
          `.claude/rules/${project.pick(["", "sub/"])}r${n}.${project.pick(["md", "md", "md", "md", "md", "mdc"])}`,
      ),
    ]) {
      project.document(
        file,
        (project.chance(0.9) ? project.header() : "") + (project.chance(0.2) ? project.body(file) : `${mark(file)}\n`),
      );
    }
    if (project.chance(0.3)) {
      const claudeMdExcludes = [
        project.pick([
          "**/src/CLAUDE.md",
          "**/rules/sub/**",
          "CLAUDE.md",
          "**/docs/{a,b}.md",
          "**/CLAUDE.md",
          `${project.root}/CLAUDE.md`,
        ]),
      ];
      project.settings(project.pick([".claude/settings.json", ".claude/settings.local.json"]), {
        claudeMdExcludes: project.chance(0.9)
          ? claudeMdExcludes
          : project.pick([claudeMdExcludes[0], [...claudeMdExcludes, 3]]),
      });
    }
    if (project.chance(0.15)) {
      const file = project.pick(["src/CLAUDE.local.md", "pkg/.claude/rules/long.md", ".claude/rules/long.md"]);
      const header = file.startsWith(".claude") ? project.pick(["", '---\npaths: "**/*.ts"\n---\n']) : "";
      const lines = `${"é".repeat(99)}\n`.repeat(project.pick([1490, 1510]));
      rmSync(path.join(project.root, file), { force: true });
      project.write(file, `${header}${mark(file)}\n${lines}THE-END\n`);
    }
    if (project.chance(0.06))
      project.write(".claude/rules/large.md", "x".repeat(4 * 1024 * 1024 + project.pick([0, 1])));
  },

  codex(project) {
    project.importable();
    const sized = (file) =>
      `${mark(file)}\n`.padEnd(
        project.pick([0, 0, 100, 9000, 16_384, 32_668, 32_767, 32_768, 32_769]),
        project.pick(["line\n", "line\n", "é\n"]),
      );
    project.scatter(
      { "AGENTS.md": 0.7, "AGENTS.override.md": 0.2, "TEAM.md": 0.3, "agents.md": 0.1, "CLAUDE.md": 0.2 },
      sized,
    );
    for (const folder of ["", "src"].filter(() => project.chance(0.25))) {
      const budget = `project_doc_max_bytes = ${project.pick([0, 150, 20_000, 65_536])}`;
      project.write(
        path.join(folder, ".codex/config.toml"),
        project.chance(0.15)
          ? project.pick([`${budget} = 1`, 'project_doc_max_bytes = "9"', 'project_doc_fallback_filenames = "TEAM.md"'])
          : project.pick([budget, 'project_doc_fallback_filenames = ["TEAM.md", "CLAUDE.md"]']),
      );
    }
  },

  gemini(project) {
    project.importable();
    project.scatter({ "GEMINI.md": 0.6, "AGENTS.md": 0.4, "CONTEXT.md": 0.2, ".gemini/GEMINI.md": 0.05 }, (file) =>
      project.body(file),
    );
    if (project.chance(0.5)) {
      const context = {
        fileName: project.pick(["AGENTS.md", ["CONTEXT.md", "AGENTS.md"], ["GEMINI.md", "CONTEXT.md"]]),
        importFormat: project.pick(["tree", "tree", "flat"]),
      };
      project.settings(".gemini/settings.json", { context });
    }
  },
};
