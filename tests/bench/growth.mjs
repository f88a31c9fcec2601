// How CPU time grows with the job, and what one change costs the server. It fails where a target is missed.
// JOBS is a regular expression that picks some of the commands by name.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { repository } from "../project.mjs";
import { editJobs } from "./edit-jobs.mjs";
import { body, times } from "./monorepo.mjs";
import { Server } from "./server.mjs";

const { WHICHRULES, HYPERFINE } = process.env;
const scratch = path.join(process.argv[2], "growth");
const [MOST_GROWTH, MOST_OF_A_KEYSTROKE] = [15, 2];
const BUDGET = "[budget]\nalways_bytes = 16_384\nchain_bytes = 65_536\n";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const rule = (pattern, text = "A rule.\n") => `---\npaths:\n  - "${pattern}"\n---\n${text}`;

function report(what, base, measured, most) {
  const cells = [base, measured].map((time) => `${time.toFixed(2)} ms`.padStart(11));
  console.log(what.padEnd(48), ...cells, `${(measured / base).toFixed(1)} ×`.padStart(8));
  process.exitCode ||= Number(measured / base > most);
}

/** A repository in which what `fill` writes is committed, and what `change` writes is not. */
function project(fill, change) {
  const root = path.join(scratch, "project");
  rmSync(root, { recursive: true, force: true });
  const write = (file, text = "") => {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), text);
  };
  write("README.md");
  fill(write, root);
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  for (const command of ["init -q", "add -A", "commit -q -m all"]) {
    execFileSync("git", [...identity, ...command.split(" ")], { cwd: root });
  }
  change?.(write, root);
  return root;
}

function cpuTime(root, command) {
  const results = path.join(scratch, "results.json");
  const options = ["-N", "-i", "--warmup", "2", "--runs", "10", "--style", "none", "--export-json", results];
  execFileSync(HYPERFINE, [...options, `'${WHICHRULES}' ${command}`], { cwd: root, stdio: "ignore" });
  const [{ user, system, exit_codes }] = JSON.parse(readFileSync(results, "utf8")).results;
  if (exit_codes.some((status) => status > 1)) throw new Error(`${command} failed in ${root}`);
  return (user + system) * 1000;
}

const sources = (write, modules) =>
  times(modules, (m) => times(30, (f) => write(`src/g${m % 7}/m${m}/d${f % 3}/f${f}.ts`)));

function floatingRules(write, scale) {
  sources(write, 60 * scale);
  times(60 * scale, (m) => write(`.claude/rules/r${m}.md`, rule(`**/m${m}/**/*.ts`, `Rule ${m}.\n`)));
  write("CLAUDE.md", "General.\n");
}

function layer(write, root, documents) {
  for (const file of ["manifest.yaml", "README.md", "repo/README.md", "repo/policy.yaml"]) {
    cpSync(path.join(repository, "fixtures/majordomus/.ai", file), path.join(root, ".ai", file));
  }
  const keys =
    "schema: context/v1\nkind: context\ntitle: A\ndescription: A.\nstatus: active\nscope: subtree\norder: 100";
  times(documents, (n) => {
    const header = `id: ai.a${n}\n${keys}\nproviders: ["*"]\ncomposition: extend\ntracks: [p${n}/src]`;
    write(`.ai/repo/a${n}/README.md`, `---\n${header}\n---\nArea ${n}.\n`);
    times(10, (f) => write(`p${n}/src/f${f}.ts`));
  });
}

/** Each has its command, what it commits at a given scale, and perhaps what it then changes. */
const jobs = {
  "check --diff, two fixes in each of 30 files": [
    "check --diff",
    (write, scale) => {
      sources(write, 30 * scale);
      const broken = (m) => `---\nglobs:\n  - **/m${m}/**/*.ts\n---\nRule ${m}.\n`;
      times(30 * scale, (m) => write(`.claude/rules/r${m}.md`, broken(m)));
    },
  ],
  "affected, 60 floating patterns and changes": [
    "affected",
    floatingRules,
    (write, scale) => times(60 * scale, (m) => write(`src/g${m % 7}/m${m}/d0/f0.ts`, "changed")),
  ],
  "map, 60 floating patterns": ["map", floatingRules],
  "check with [budget], 60 floating patterns": [
    "check",
    (write, scale) => {
      floatingRules(write, scale);
      write("whichrules.toml", "[budget]\nchain_bytes = 1000\n");
    },
  ],
  "check, 60 documents with ten stale references": [
    "check",
    (write, scale) => {
      sources(write, 60 * scale);
      const stale = (m) => times(5, (n) => `See [it](gone/a${n}.md) and \`d0/x/gone${m}x${n}.ts\`.\n`).join("");
      times(60 * scale, (m) => write(`src/g${m % 7}/m${m}/AGENTS.md`, stale(m)));
    },
  ],
  "check, 50 dead patterns": [
    "check",
    (write, scale) => {
      sources(write, 50 * scale);
      const dead = (n) => [`**/*.z${n}`, `**/gone${n}/**/*.ts`, `gone${n}/**`][n % 3];
      times(50 * scale, (n) => write(`.claude/rules/r${n}.md`, rule(dead(n))));
    },
  ],
  "check, 30 nested folders": [
    "check",
    (write, scale) => {
      [".codex/x", ".cursor/x", ".elowen/x"].forEach((mark) => write(mark));
      times(30 * scale, (depth) => {
        for (const name of ["AGENTS", "CLAUDE", "GEMINI"])
          write(`${"d/".repeat(depth)}${name}.md`, `${name} ${depth}\n`);
      });
    },
  ],
  "check, a workflow of 128 nodes": [
    "check",
    (write, scale) => {
      const node = (n) => ({ id: `n${n}`, task: "Work.", deps: n ? [`n${n - 1}`] : [] });
      write(".elowen/x");
      write("workflow.json", JSON.stringify(times(128 * scale, node), null, 1));
    },
  ],
  "drift, 500 skills that one tool misses": [
    "drift",
    (write, scale) => {
      write(".codex/x");
      const skill = (n) => `---\nname: s${n}\ndescription: Skill ${n}.\n---\nSteps ${n}.\n`;
      times(500 * scale, (n) => write(`.claude/skills/s${n}/SKILL.md`, skill(n)));
    },
  ],
  "map, 100 Majordomus documents": ["map", (write, scale, root) => layer(write, root, 100 * scale)],
  ...editJobs,
};

async function withServer(root, use) {
  const server = new Server([WHICHRULES, "lsp"], root);
  await server.start();
  await server.until((message) => message.params?.value?.kind === "end");
  const result = await use(server);
  server.process.kill();
  await once(server.process, "exit");
  return result;
}

/** The server's CPU time from `action` until it has come to rest. */
async function cost(server, action) {
  const rest = async () => {
    for (let last = -1; last !== server.cpuMilliseconds(); await setTimeout(40)) last = server.cpuMilliseconds();
  };
  await rest();
  const before = server.cpuMilliseconds();
  await action();
  await setTimeout(30);
  await rest();
  return server.cpuMilliseconds() - before;
}

function closing(scale) {
  const files = times(30 * scale, (n) => (n % 2 ? `p${n}/AGENTS.md` : `.claude/rules/r${n}.md`));
  const root = project((write) => files.forEach((file, n) => write(file, rule(`p${n + 1}/**`, `Text ${n}.\n`))));
  return withServer(root, async (server) => {
    const costs = [];
    for (let run = 0; run < 5; run++) {
      files.forEach((file) => server.open(file));
      const close = async () => {
        for (const file of files) await (server.close(file), setTimeout(2));
      };
      costs.push(await cost(server, close));
    }
    return median(costs);
  });
}

/** 20,000 files and 800 documents, for five tools. */
function monorepo(config) {
  return project((write) => {
    times(500, (p) => {
      write(`packages/p${p}/AGENTS.md`, body(`Package ${p}`, `packages/p${p}`));
      times(39, (f) => write(`packages/p${p}/src/m${f % 2}/f${f}.ts`));
    });
    const scoped = (p) => rule(`packages/p${p}/src/**/*.ts`, body("Rules", `packages/p${p}`));
    times(200, (n) => write(`.elowen/rules/m${n}.md`, scoped(n)));
    times(100, (n) => write(`.claude/rules/r${n}.md`, n % 10 ? scoped(n) : rule(`**/gone${n}/*.ts`)));
    write("AGENTS.md", body("Monorepo", "packages/p0"));
    write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nAlways.\n");
    write(".codex/config.toml");
    write("whichrules.toml", config);
  });
}

/** The mean cost of each kind of change. They take turns, so that all see the same machine. */
function changes(root) {
  const RUNS = 30;
  return withServer(root, async (server) => {
    const keystroke = (file) => {
      const text = server.open(file);
      return (run) => server.change(file, text + "x".repeat(run + 1));
    };
    const kinds = {
      leaf: keystroke("packages/p42/AGENTS.md"),
      root: keystroke("AGENTS.md"),
      rule: keystroke(".claude/rules/r42.md"),
      file: (run) => writeFileSync(path.join(root, `notes${run}.txt`), ""),
    };
    const means = {};
    for (let run = 0; run < RUNS; run++) {
      for (const [kind, change] of Object.entries(kinds)) {
        means[kind] = (means[kind] ?? 0) + (await cost(server, () => change(run))) / RUNS;
      }
    }
    return means;
  });
}

console.log("\nCPU time".padEnd(49), "usual".padStart(11), "ten times".padStart(11));
for (const [what, [command, fill, change]] of Object.entries(jobs)) {
  if (!what.match(process.env.JOBS ?? "")) continue;
  const at = (scale) =>
    cpuTime(
      project(
        (write, root) => fill(write, scale, root),
        (write, root) => change?.(write, scale, root),
      ),
      command,
    );
  report(what, at(1), at(10), MOST_GROWTH);
}
if (process.env.JOBS) process.exit();
report("closing 30 open files", await closing(1), await closing(10), MOST_GROWTH);

console.log("\nCPU time on 20,000 files and 800 documents".padEnd(49), "leaf".padStart(11), "this".padStart(11));
const plain = await changes(monorepo(""));
report("a keystroke in the root file", plain.leaf, plain.root, MOST_OF_A_KEYSTROKE);
report("a keystroke in a rule", plain.leaf, plain.rule, MOST_OF_A_KEYSTROKE);
report("a new file at the root", plain.leaf, plain.file, MOST_OF_A_KEYSTROKE);
const budgeted = await changes(monorepo(BUDGET));
for (const kind of ["leaf", "root", "rule"]) {
  report(`a ${kind} keystroke under [budget]`, plain.leaf, budgeted[kind], MOST_OF_A_KEYSTROKE);
}
const passed = await changes(monorepo("[budget]\nchain_bytes = 8000\n"));
report("a leaf keystroke, with the budget passed", plain.leaf, passed.leaf, MOST_OF_A_KEYSTROKE);
