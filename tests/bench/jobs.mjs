// The files and actions that the benchmarks measure in the generated monorepo, and helpers to time them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Server } from "./server.mjs";

export const [SOURCE, RULE, AREA] = ["packages/p42/src/m0/f0.ts", ".claude/rules/r21.md", ".ai/repo/area42/README.md"];
export const MODULE = ".elowen/rules/m21.md";
export const LEAF = "packages/p42/AGENTS.md";
export const WRONG_KEY = ["paths", "globs"];
export const BROKEN_HEADER = ['- "', '- ["'];
export const BROKEN_LINK = ["f0.ts", "gone.ts"];

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const report = (what, value, unit, base, baseName) =>
  console.log(
    what.padEnd(48),
    `${value.toFixed(value < 10 ? 2 : 1)} ${unit}`.padStart(11),
    base ? ` ${(value / base).toFixed(2)} × ${baseName}` : "",
  );

/** Times whole processes in turns, so that all see the same machine. Returns each one's median in milliseconds. */
export function timedInTurns(root, scratch, commands, runs = 15) {
  const env = { ...process.env, XDG_CACHE_HOME: scratch };
  const results = path.join(scratch, "results.json");
  const samples = Object.keys(commands).map(() => []);
  for (let run = 0; run < runs; run += 3) {
    Object.values(commands).forEach((command, number) => {
      const options = ["-N", "-i", "--warmup=1", "--runs=3", "--style=none", "--export-json", results];
      execFileSync(process.env.HYPERFINE, [...options, ...[command].flat()], { cwd: root, stdio: "ignore", env });
      samples[number].push(...JSON.parse(readFileSync(results, "utf8")).results[0].times);
    });
  }
  return Object.fromEntries(Object.keys(commands).map((name, number) => [name, median(samples[number]) * 1000]));
}

export async function repeated(runs, action) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await action(run);
    times.push(performance.now() - start);
  }
  return median(times);
}

/** In the monorepo, a folder of 200 files is moved without git and a line of the root file is reworded. */
export function whileChanged(root, measure) {
  const [old, moved, file] = ["packages/p42/src", "packages/p42/lib", "AGENTS.md"].map((name) => path.join(root, name));
  const text = readFileSync(file, "utf8");
  renameSync(old, moved);
  writeFileSync(file, text.replace("Start at", "Begin at"));
  try {
    return measure();
  } finally {
    renameSync(moved, old);
    writeFileSync(file, text);
  }
}

export async function withServer(command, root, use) {
  const server = new Server(command, root);
  await server.start();
  const result = await use(server);
  server.process.kill();
  await once(server.process, "exit");
  return result;
}

/** Returns the median time from starting a server to the lens of `file`. */
export async function firstLens(command, root, file) {
  const times = [];
  for (let run = 0; run < 15; run++) {
    const start = performance.now();
    await withServer(command, root, async (server) => {
      server.open(file);
      assert.match((await server.about("codeLens", file))[0].command.title, /explain context/);
      times.push(performance.now() - start);
    });
  }
  return median(times);
}

export const walked = (server) => server.until((message) => message.params?.value?.kind === "end");

/** Opens `file`, and gives an action that breaks and repairs it in turn, up to the diagnostics of `watched`. */
export async function editor(server, file, watched, change) {
  const opened = server.diagnostics(file);
  const text = server.open(file);
  await opened;
  return (run) => {
    server.change(file, run % 2 ? text : text.replace(...change));
    return server.diagnostics(watched);
  };
}

/** Writes the event that an agent sends to its hook after it reads `file`, and returns the event's path. */
export function hookEvent(scratch, root, file) {
  const event = path.join(scratch, "event.json");
  writeFileSync(
    event,
    JSON.stringify({
      session_id: "bench",
      cwd: root,
      hook_event_name: "PostToolUse",
      tool_name: "Read",
      tool_input: { file_path: path.join(root, file) },
    }),
  );
  return event;
}
