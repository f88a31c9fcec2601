// For each real tool: what it loads, and our chain put in the same terms.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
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

function claude({ root, scratch, from, target }, chain) {
  const options = {
    cwd: path.join(root, from),
    env: environment(scratch),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 60_000,
  };
  const run = (...args) =>
    spawnSync(`${AGENTS}/@anthropic-ai/claude-code-linux-x64/claude`, ["--no-session-persistence", ...args], options)
      .stdout;
  const launch = [...run("-p", "/context").matchAll(/^\| (?:Project|Local) \| (.*?) \|/gm)].map((row) =>
    real(root, row[1]),
  );

  // The second hook keeps the prompt from ever being sent.
  const events = path.join(scratch, "events");
  rmSync(events, { recursive: true, force: true });
  mkdirSync(events);
  const hook = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = {
    InstructionsLoaded: hook(`cat > "$(mktemp -p ${events})"`),
    UserPromptSubmit: hook("sleep 1; exit 2"),
  };
  run("--settings", JSON.stringify({ hooks }), "-p", `@"${path.relative(from, target)}"`);
  const reported = readdirSync(events).map((file) =>
    real(root, JSON.parse(readFileSync(path.join(events, file), "utf8")).file_path),
  );

  // A mention does not bring in a nested AGENTS.md or its imports, and rules have no order among themselves.
  const isRule = (entry) => entry.path.includes(".claude/rules/");
  const hidden = new Set();
  for (const entry of chain.documents) {
    const isFallback = entry.reason === "folder" && entry.activation === "on-touch" && entry.path.endsWith("AGENTS.md");
    if (isFallback || hidden.has(entry.detail.replace("imported by ", ""))) hidden.add(entry.path);
  }
  const ours = (keep) => chain.documents.filter(keep).map((entry) => real(root, entry.path));
  // A documented limit: an unclosed `[` before a star matches some paths by accident, where we say none.
  const isAccident = (out) =>
    out.reason === "no-match" && /^paths: \[[^"\n]*\*/m.test(readFileSync(path.join(root, out.path), "utf8"));
  const accidents = chain.excluded.filter(isAccident).map((out) => real(root, out.path));
  const unseen = [...ours((entry) => hidden.has(entry.path)), ...accidents];
  const ordered = ours((entry) => entry.activation === "always" && entry.reason !== "import" && !isRule(entry));
  const visible = (files) =>
    unique(files)
      .filter((file) => !unseen.includes(file))
      .sort();
  return {
    theirs: {
      launch: unique(launch).sort(),
      all: visible([...launch, ...reported]),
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
  const prompt = JSON.parse(
    execFileSync(program, ["debug", "prompt-input"], {
      cwd: path.join(root, from),
      env,
      stdio: ["ignore", "pipe", "ignore"],
    }),
  );
  const texts = prompt.flatMap((item) => item.content ?? []).map((part) => part.text ?? "");
  const theirs =
    texts
      .find((text) => text.startsWith("# AGENTS.md instructions"))
      ?.match(/<INSTRUCTIONS>\n([^]*)\n<\/INSTRUCTIONS>/)[1] ?? "";
  const ours = chain.documents
    .map((entry) => readFileSync(path.join(root, entry.path)).subarray(0, entry.loaded_bytes).toString())
    .join("\n\n");
  const digest = (text) => ({ marks: marksIn(text), length: text.length, end: text.slice(-40) });
  return { theirs: digest(theirs), ours: digest(ours) };
}

async function gemini({ root, scratch, from, target }, chain) {
  Object.assign(process.env, { HOME: environment(scratch).HOME });
  const bundle = `${AGENTS}/@google/gemini-cli/bundle`;
  const core = await import(`${bundle}/${readdirSync(bundle).find((name) => name.startsWith("core-"))}`);
  for (const level of ["debug", "warn", "error"]) core.debugLogger[level] = () => {};
  const cwd = path.join(root, from);
  const settings = path.join(cwd, ".gemini/settings.json");
  const context = existsSync(settings) ? JSON.parse(readFileSync(settings, "utf8")).context : {};
  core.resetGeminiMdFilename();
  if (context.fileName) core.setGeminiMdFilename(context.fileName);
  const launch = await core.getEnvironmentMemoryPaths([cwd]);
  const touched = (await core.loadJitSubdirectoryMemory(path.join(root, target), [cwd], new Set(launch))).files.map(
    (file) => file.path,
  );
  const files = await core.readGeminiMdFiles([...launch, ...touched], context.importFormat);
  const ours = chain.documents.map((entry) => real(root, entry.path));
  return { theirs: unique(files.flatMap((file) => marksIn(file.content ?? ""))), ours };
}

export const oracles = { claude, codex, gemini };
