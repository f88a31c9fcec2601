// For each real tool: what it loads, and our chain put in the same terms. `marks` keeps repeats.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { startModel } from "../agents/model.mjs";
import { marksIn } from "./projects.mjs";

const { AGENTS } = process.env;
const unique = (items) => [...new Set(items)];
const real = (root, file) => path.relative(root, realpathSync(path.resolve(root, file)));

function environment(scratch) {
  for (const folder of ["home/.codex", "tmp"]) mkdirSync(path.join(scratch, folder), { recursive: true });
  return {
    HOME: `${scratch}/home`,
    TMPDIR: `${scratch}/tmp`,
    PATH: "/usr/bin:/bin",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
}

/** Whether `check` says that the tool cannot read one of these settings files. */
function isReportedBroken(root, tool, files) {
  const { stdout } = spawnSync(process.env.WHICHRULES, ["check", "--tool", tool, "--format", "json"], { cwd: root });
  return JSON.parse(stdout).diagnostics.some((found) => found.code === "invalid-config" && files.includes(found.path));
}

let model;

async function claude({ root, scratch, from, target }, chain) {
  model ??= await startModel();
  Object.assign(model, { script: [{ name: "Read", input: { file_path: path.join(root, target) } }], requests: [] });
  const env = { ...environment(scratch), ANTHROPIC_BASE_URL: model.url, ANTHROPIC_AUTH_TOKEN: "dummy" };
  const program = `${AGENTS}/@anthropic-ai/claude-code-linux-x64/claude`;
  const run = promisify(execFile)(program, ["--no-session-persistence", "--model", "sonnet[1m]", "-p", "Go."], {
    cwd: path.join(root, from),
    env,
    timeout: 60_000,
  });
  run.child.stdin.end();
  await run;
  const [launch, touched] = model.requests.map((request) =>
    [...request.matchAll(/Contents of (\/[^\s:]+)/g)].map((found) => real(root, found[1])),
  );

  // Rules have no order among themselves.
  const isRule = (entry) => entry.path.includes(".claude/rules/");
  const ours = (keep) => chain.documents.filter(keep).map((entry) => real(root, entry.path));
  // A documented limit: an unclosed `[` before a star matches some paths by accident, where we say none.
  const isAccident = (out) =>
    out.reason === "no-match" && /^paths: \[[^"\n]*\*/m.test(readFileSync(path.join(root, out.path), "utf8"));
  const accidents = chain.excluded.filter(isAccident).map((out) => real(root, out.path));
  const ordered = ours((entry) => entry.activation === "always" && entry.reason !== "import" && !isRule(entry));
  const visible = (files) =>
    unique(files)
      .filter((file) => !accidents.includes(file))
      .sort();
  return {
    marks: marksIn(model.requests[1] ?? ""),
    theirs: {
      launch: unique(launch).sort(),
      all: visible(touched),
      order: unique(launch).filter((file) => ordered.includes(file)),
    },
    ours: {
      launch: ours((entry) => entry.activation === "always").sort(),
      all: visible(ours(() => true)),
      order: ordered,
    },
  };
}

function codex({ root, scratch, from }, chain) {
  const env = environment(scratch);
  const provider = 'model_provider = "none"\n[model_providers.none]\nname = "none"\nbase_url = "http://127.0.0.1:9"\n';
  writeFileSync(`${env.HOME}/.codex/config.toml`, `${provider}[projects."${root}"]\ntrust_level = "trusted"\n`);
  const program = `${AGENTS}/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex`;
  const { status, stdout } = spawnSync(program, ["debug", "prompt-input"], {
    cwd: path.join(root, from),
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const onTheWay = from.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
  const settings = ["", ...onTheWay].map((folder) => path.join(folder, ".codex/config.toml"));
  const starts = { theirs: status === 0, ours: !isReportedBroken(root, "codex", settings) };
  if (!starts.theirs || !starts.ours) return starts;
  const prompt = JSON.parse(stdout);
  const texts = prompt.flatMap((item) => item.content ?? []).map((part) => part.text ?? "");
  const theirs =
    texts
      .find((text) => text.startsWith("# AGENTS.md instructions"))
      ?.match(/<INSTRUCTIONS>\n([^]*)\n<\/INSTRUCTIONS>/)[1] ?? "";
  const ours = chain.documents
    .map((entry) => readFileSync(path.join(root, entry.path)).subarray(0, entry.loaded_bytes).toString())
    .join("\n\n");
  const digest = (text) => ({ marks: marksIn(text), length: text.length, end: text.slice(-40) });
  return { marks: marksIn(theirs), theirs: digest(theirs), ours: digest(ours) };
}

/** Its own reader is not exported: this is `JSON.parse` after comments are removed, as there. */
function geminiContext(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8").replace(/^\/\/.*/, "")).context;
  } catch {
    return undefined;
  }
}

async function gemini({ root, scratch, from, target }, chain) {
  Object.assign(process.env, { HOME: environment(scratch).HOME });
  const bundle = `${AGENTS}/@google/gemini-cli/bundle`;
  const core = await import(`${bundle}/${readdirSync(bundle).find((name) => name.startsWith("core-"))}`);
  for (const level of ["debug", "warn", "error"]) core.debugLogger[level] = () => {};
  const cwd = path.join(root, from);
  const settings = path.join(cwd, ".gemini/settings.json");
  const context = existsSync(settings) ? geminiContext(settings) : {};
  const starts = { theirs: Boolean(context), ours: !isReportedBroken(root, "gemini", [path.relative(root, settings)]) };
  if (!starts.theirs || !starts.ours) return starts;
  core.resetGeminiMdFilename();
  if (context.fileName) core.setGeminiMdFilename(context.fileName);
  const launch = await core.getEnvironmentMemoryPaths([cwd]);
  const touched = (await core.loadJitSubdirectoryMemory(path.join(root, target), [cwd], new Set(launch))).files.map(
    (file) => file.path,
  );
  const files = await core.readGeminiMdFiles([...launch, ...touched], context.importFormat);
  const ours = chain.documents.map((entry) => real(root, entry.path));
  const marks = files.flatMap((file) => marksIn(file.content ?? ""));
  return { marks, theirs: unique(marks), ours };
}

export const oracles = { claude, codex, gemini };
