// For each real tool: what it loads, and our chain put in the same terms. `marks` keeps repeats.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { startModel } from "../agents/model.mjs";
import { marksIn } from "./projects.mjs";

const { AGENTS } = process.env;
export const unique = (items) => [...new Set(items)];
export const inHome = (scratch, file) => file.replace(/^~\//, `${scratch}/home/`);
export const real = (root, file) => path.relative(root, realpathSync(path.resolve(root, file)));
export const listed = (chain, ...kinds) =>
  chain.catalog.filter((item) => item.listed && kinds.includes(item.kind)).map((item) => item.name);
export const textsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap((inner) => textsIn(inner));
/** The names that the random projects give, which no built-in entry has. */
export const isOurs = (name) => /(^|[:.])(deploy|inspect|db|Mixed_Case|notes|a[:-]b|n{65})$/.test(name);

export function environment(scratch) {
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

const loadedText = ({ root, scratch }, entry) =>
  readFileSync(path.resolve(root, inHome(scratch, entry.path)))
    .subarray(0, entry.loaded_bytes)
    .toString();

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
  const ours = (keep) => chain.documents.filter(keep).map((entry) => real(root, inHome(scratch, entry.path)));
  // A documented limit: an unclosed `[` before a star matches some paths by accident, where we say none.
  const isAccident = (out) =>
    out.reason === "no-match" &&
    !out.origin &&
    /^paths: \[[^"\n]*\*/m.test(readFileSync(path.join(root, out.path), "utf8"));
  const accidents = chain.excluded.filter(isAccident).map((out) => real(root, out.path));
  const ordered = ours((entry) => entry.activation === "always" && entry.reason !== "import" && !isRule(entry));
  const visible = (files) =>
    unique(files)
      .filter((file) => !accidents.includes(file))
      .sort();
  const entries = (heading) =>
    textsIn(JSON.parse(model.requests[1]).messages)
      .flatMap((text) => text.split(heading).slice(1))
      .flatMap((block) => [
        ...block
          .split("</system-reminder>")[0]
          .split(/\n(?:The following skills|Available agent types)/)[0]
          .matchAll(/^- (\S+?)(?: \([^)]*\))?(?:: |$)/gm),
      ])
      .map((found) => found[1]);
  const onTouch = unique(touched).filter((file) => !launch.includes(file) && !accidents.includes(file));
  const kind = (file) => (file.includes(".claude/rules/") ? file.split(".claude/rules/")[0] + "rules" : file);
  const plain = ours(
    (entry) =>
      entry.activation !== "always" &&
      entry.reason !== "import" &&
      real(root, inHome(scratch, entry.path)) === entry.path,
  );
  return {
    marks: marksIn(model.requests[1] ?? ""),
    theirs: {
      skills: unique(entries("The following skills are available").filter(isOurs)).sort(),
      agents: entries("Available agent types").filter(isOurs).sort(),
      touchOrder: onTouch.filter((file) => plain.includes(file)).map(kind),
      launch: unique(launch).sort(),
      getsEnd: model.requests[1].includes("THE-END"),
      all: visible(touched),
      order: unique(launch).filter((file) => ordered.includes(file)),
    },
    ours: {
      skills: listed(chain, "skill", "command").sort(),
      agents: listed(chain, "agent").sort(),
      touchOrder: plain.map(kind),
      getsEnd: chain.documents.some((entry) => loadedText({ root, scratch }, entry).includes("THE-END")),
      launch: ours((entry) => entry.activation === "always").sort(),
      all: visible(ours(() => true)),
      order: ordered,
    },
  };
}

async function codex({ root, scratch, from }, chain) {
  model ??= await startModel();
  Object.assign(model, { script: [], requests: [] });
  const env = environment(scratch);
  const config = `${env.HOME}/.codex/config.toml`;
  if (!existsSync(config)) writeFileSync(config, `[projects."${root}"]\ntrust_level = "trusted"\n`);
  const provider = `model_providers.m={name="m",base_url="${model.url}/v1",wire_api="responses"}`;
  const flags = ['model="gpt-6-sol"', 'model_provider="m"', provider, "skills.bundled.enabled=false"];
  const program = `${AGENTS}/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex`;
  const options = { cwd: path.join(root, from), env, timeout: 60_000 };
  const run = promisify(execFile)(program, [...flags.flatMap((flag) => ["-c", flag]), "exec", "Go."], options);
  run.child.stdin.end();
  const starts = await run.then(() => true).catch(() => false);
  const onTheWay = from.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
  const settings = ["", ...onTheWay].map((folder) => path.join(folder, ".codex/config.toml"));
  const isRead = readFileSync(config, "utf8").includes('"trusted"');
  const isBroken = isRead && isReportedBroken(root, "codex", settings);
  if (!starts || isBroken) return { theirs: { starts }, ours: { starts: !isBroken } };
  const texts = textsIn(JSON.parse(model.requests[0]));
  const theirs =
    texts.join("\n").match(/# AGENTS.md instructions[^]*?<INSTRUCTIONS>\n([^]*)\n<\/INSTRUCTIONS>/)?.[1] ?? "";
  const read = (entry) => loadedText({ root, scratch }, entry);
  const own = chain.documents.filter((entry) => entry.origin === "user").map((entry) => read(entry).trim());
  const projects = chain.documents.filter((entry) => entry.origin !== "user").map(read);
  const ours = [...own, projects.join("\n\n")].filter(Boolean).join("\n\n--- project-doc ---\n\n");
  const digest = (text) => ({ marks: marksIn(text), length: text.length, end: text.slice(-40) });
  const names = (text, line) =>
    [...text.matchAll(line)]
      .map((found) => found[1])
      .filter(isOurs)
      .sort();
  const roles = texts.find((text) => text.includes("Available roles:")) ?? "";
  return {
    marks: marksIn(theirs),
    theirs: {
      ...digest(theirs),
      skills: names(texts.join("\n"), /^- (\S+): .*\(file: /gm),
      agents: names(roles, /^(\S+): /gm),
    },
    ours: { ...digest(ours), skills: listed(chain, "skill").sort(), agents: listed(chain, "agent").sort() },
  };
}

/** Its own reader is not exported: this is `JSON.parse` after comments are removed, as there. */
function geminiSettings(file) {
  try {
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8").replace(/^\/\/.*/, "")) : {};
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
  const [own, projects] = [`${scratch}/home/.gemini/settings.json`, settings].map(geminiSettings);
  const isBroken = isReportedBroken(root, "gemini", [path.relative(root, settings)]);
  if (!projects || isBroken) return { theirs: { starts: Boolean(projects) }, ours: { starts: !isBroken } };
  const context = { ...own.context, ...projects.context };
  core.resetGeminiMdFilename();
  if (context.fileName) core.setGeminiMdFilename(context.fileName);
  const launch = [...(await core.getGlobalMemoryPaths()), ...(await core.getEnvironmentMemoryPaths([cwd]))];
  const touched = await core.loadJitSubdirectoryMemory(path.join(root, target), [cwd], new Set(launch));
  const files = await core.readGeminiMdFiles(
    [...launch, ...touched.files.map((file) => file.path)],
    context.importFormat,
  );
  const marks = files.flatMap((file) => marksIn(file.content ?? ""));
  const manager = new core.SkillManager();
  await manager.discoverSkills(new core.Storage(cwd), [], true);
  manager.setDisabledSkills(own.skills?.disabled ?? []);
  const { agents } = await core.loadAgentsFromDirectory(`${scratch}/home/.gemini/agents`);
  const names = (all) =>
    all
      .map((each) => each.name)
      .filter(isOurs)
      .sort();
  return {
    marks,
    theirs: {
      documents: unique(marks),
      copies: marks.toSorted(),
      skills: names(manager.getSkills()),
      agents: names(agents),
    },
    ours: {
      documents: chain.documents.map((entry) => real(root, inHome(scratch, entry.path))),
      copies: chain.documents
        .flatMap((entry) => Array(entry.copies ?? 1).fill(real(root, inHome(scratch, entry.path))))
        .sort(),
      skills: listed(chain, "skill").sort(),
      agents: listed(chain, "agent").sort(),
    },
  };
}

export const oracles = { claude, codex, gemini };
