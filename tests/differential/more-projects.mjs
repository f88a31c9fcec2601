// Random projects for Copilot CLI, OpenCode, Cline, Qwen Code and pi.
import { cards, inHome, personal, skills } from "./context.mjs";
import { mark } from "./projects.mjs";

const plain = (file) => `${mark(file)}\n`;

function rules(project, folders, endings, header) {
  for (let number = 0; number < 7; number++) {
    const file = `${project.pick(folders)}/${project.pick(["", "", "", "sub/"])}r${number}${project.pick(endings)}`;
    project.document(file, (project.chance(0.85) ? header() : "") + plain(file));
  }
}

export const moreBuilders = {
  "copilot-cli"(project) {
    project.importable();
    const names = { "AGENTS.md": 0.4, "CLAUDE.md": 0.25, "GEMINI.md": 0.15, "agents.md": 0.03, "CLAUDE.local.md": 0.1 };
    project.scatter({ ...names, ".claude/CLAUDE.md": 0.15, ".github/copilot-instructions.md": 0.2 }, (file) =>
      project.body(file),
    );
    const header = () => {
      const excluded = project.pick([
        "",
        "",
        "",
        "",
        "",
        "excludeAgent: cloud-agent\n",
        "excludeAgent: [code-review]\n",
      ]);
      return project
        .header()
        .replaceAll("paths:", project.pick(["applyTo:", "applyTo:", "paths:"]))
        .replace("---\n", `---\n${excluded}`);
    };
    const folders = [".github/instructions", ".github/instructions", ".claude/rules", "src/.github/instructions"];
    rules(project, folders, [".instructions.md", ".instructions.md", ".md"], header);
    const home = (file) => inHome(project, file);
    skills(project, [".github/skills", ".claude/skills", "src/.agents/skills", home(".copilot/skills")]);
    cards(project, [".claude/commands"], ["", "", "sub"]);
    personal(project, {
      [home(".copilot/copilot-instructions.md")]: 0.3,
      [home(".copilot/instructions/u.instructions.md")]: 0.3,
    });
  },

  opencode(project) {
    project.importable();
    project.scatter(
      { "AGENTS.md": 0.25, "CLAUDE.md": 0.35, "CONTEXT.md": 0.3, "AGENTS.override.md": 0.1, "agents.md": 0.05 },
      (file) => project.body(file),
    );
    const entries = [
      "docs/*.md",
      "docs/**/*.md",
      "**/c.md",
      "./notes.txt",
      "docs",
      "gone.md",
      "!docs/a.md",
      "docs/{a,b}.md",
      "CONTEXT.md",
      "docs/@(a|b).md",
      "DOCS/*.md",
      "hop[12].md",
    ];
    for (const file of ["opencode.json", "opencode.jsonc", "src/opencode.json"].filter(() => project.chance(0.4))) {
      project.write(file, JSON.stringify({ instructions: project.some(2, () => project.pick(entries)) }));
    }
    // Which of two skills with one name stays is left to chance, so there is one folder, and each name is in it once.
    const shelves = [".opencode/skills", ".claude/skills", "src/.agents/skills", inHome(project, ".agents/skills")];
    skills(project, [project.pick(shelves)], { otherNames: false });
    const agentLines = [
      "mode: primary",
      "mode: subagent",
      "disable: true",
      'color: "#ff0000"',
      "hidden: true",
      "x: y",
      "",
    ];
    const oddLines = ["tools: Read, Write", "color: olive", "tools:\n  read: true", "mode: x", "temperature: hot"];
    for (const name of ["deploy", "db"].filter(() => project.chance(0.4))) {
      const line = project.pick(project.chance(0.15) ? oddLines : agentLines);
      project.write(`.opencode/agents/${name}.md`, project.saved(`---\ndescription: Helps.\n${line}\n---\nWork.\n`));
    }
    personal(project, {
      [inHome(project, ".config/opencode/AGENTS.md")]: 0.2,
      [inHome(project, ".claude/CLAUDE.md")]: 0.3,
    });
  },

  cline(project) {
    project.importable();
    const lines = [
      "disabled: true",
      "enabled: false",
      "disabled: false\nenabled: false",
      'disabled: "true"',
      "paths: *.ts",
      'paths: ["docs/**"]',
      "name: 3",
      "description: a: b",
      "description: d",
      "",
    ];
    // Each once: within one folder, the order on the disk decides between two of one name.
    const names = ["name: Zebra", "name: Workspace AGENTS.md"];
    const line = () => (project.chance(0.2) && names.pop()) || project.pick(lines);
    const header = () => `${project.chance(0.05) ? "\n" : ""}---\n${line()}\n---\n`;
    project.scatter(
      { "AGENTS.md": 0.5, "CLAUDE.md": 0.2 },
      (file) => (project.chance(0.3) ? header() : "") + plain(file),
    );
    rules(
      project,
      [".clinerules", ".clinerules", ".cline/rules", "src/.cline/rules"],
      [".md", ".md", ".txt", ".MD", ".mdc"],
      header,
    );
    skills(project, [".cline/skills", ".claude/skills", "src/.agents/skills", inHome(project, ".agents/skills")]);
    const twins = {
      ".cline/rules/Twin.markdown": 0.4,
      ".clinerules/twin.md": 0.5,
      "src/.clinerules": 0.3,
      [inHome(project, ".cline/rules/r3.markdown")]: 0.3,
      [inHome(project, ".agents/AGENTS.md")]: 0.2,
    };
    personal(project, twins, (file) => (project.chance(0.3) ? header() : "") + plain(file));
  },

  qwen(project) {
    project.importable();
    project.scatter({ "QWEN.md": 0.45, "AGENTS.md": 0.4, "GEMINI.md": 0.1, ".qwen/QWEN.local.md": 0.2 }, (file) =>
      project.body(file),
    );
    rules(
      project,
      [".qwen/rules", ".qwen/rules", ".qwen/rules", "src/.qwen/rules"],
      [".md", ".md", ".md", ".mdc"],
      () => project.header(),
    );
    personal(project, {
      [inHome(project, ".qwen/QWEN.md")]: 0.3,
      [inHome(project, ".qwen/rules/u.md")]: 0.3,
      "../AGENTS.md": 0.3,
    });
  },

  pi(project) {
    project.importable();
    const names = {
      "AGENTS.override.md": 0.15,
      "AGENTS.md": 0.4,
      "AGENTS.MD": 0.15,
      "CLAUDE.md": 0.4,
      "CLAUDE.MD": 0.2,
      "agents.md": 0.1,
    };
    project.scatter(names, (file) => project.body(file));
    personal(project, { [inHome(project, ".pi/agent/AGENTS.md")]: 0.3, "../CLAUDE.md": 0.3 });
  },
};
