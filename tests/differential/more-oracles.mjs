// Copilot CLI, OpenCode, Cline, Qwen Code and pi. Few of them name their sources, so marks are compared.
import { execFile } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { startModel } from "../agents/model.mjs";
import { environment, inHome, isOurs, listed, textsIn, unique } from "./oracles.mjs";
import { marksIn } from "./projects.mjs";

const { AGENTS } = process.env;
let model;

const marksOf = (text) => marksIn(text.replaceAll("&lt;", "<").replaceAll("&gt;", ">"));

const namesIn = (text, pattern) =>
  [...text.matchAll(pattern)]
    .map((found) => found[1])
    .filter(isOurs)
    .sort();

async function runInStartFolder(program, words, { root, from }, env) {
  const cwd = path.join(root, from);
  const run = promisify(execFile)(program, words, { cwd, env: { ...env, PWD: cwd }, timeout: 120_000 });
  run.child.stdin.end();
  await run;
}

/** The texts of the request at launch, and of the one after `call`. */
async function requests(program, words, question, env, call) {
  Object.assign(model, { script: call ? [call] : [], requests: [] });
  await runInStartFolder(program, words, question, env);
  if (model.requests.length < (call ? 2 : 1)) throw new Error(`${program} ended before it had asked the model`);
  return model.requests.map((request) => textsIn(JSON.parse(request)).join("\n"));
}

/** The order at launch counts, but for those that `isUnordered` picks. */
function compared({ root, scratch }, chain, launch, touched, isUnordered = () => false) {
  const own = (entry) => marksIn(readFileSync(path.resolve(root, inHome(scratch, entry.path)), "utf8")).slice(0, 1);
  const ours = (keep) => unique(chain.documents.filter(keep).flatMap(own));
  const repeated = chain.documents.flatMap((entry) =>
    Array(entry.copies ?? 1)
      .fill(own(entry))
      .flat(),
  );
  const side = (first, all) => ({
    launch: first.toSorted(),
    all: all.toSorted(),
    order: first.filter((mark) => !isUnordered(mark)),
  });
  return {
    marks: marksOf(touched),
    theirs: side(unique(marksOf(launch)), marksOf(touched)),
    ours: side(
      ours((entry) => entry.activation === "always"),
      repeated,
    ),
  };
}

async function copilot(question, chain) {
  model ??= await startModel();
  const env = {
    ...environment(question.scratch),
    XDG_CACHE_HOME: `${AGENTS}/../cache`,
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_MODEL: "m",
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "10000000",
  };
  const call = { name: "view", input: { path: path.join(question.root, question.target) } };
  const words = ["-p", "hi", "--allow-all-tools", "--allow-all-paths"];
  const [launch, touched] = await requests(`${AGENTS}/@github/copilot-linux-x64/copilot`, words, question, env, call);
  const result = compared(question, chain, launch, touched, (mark) => /instructions\/|rules\//.test(mark));
  result.theirs.skills = namesIn(launch, /<name>(.*?)<\/name>/g);
  result.ours.skills = listed(chain, "skill", "command").filter(isOurs).sort();
  return result;
}

async function opencode(question, chain) {
  model ??= await startModel();
  const options = { baseURL: `${model.url}/v1`, apiKey: "dummy" };
  const provider = { mock: { npm: "@ai-sdk/openai-compatible", options, models: { m: {} } } };
  const config = {
    snapshot: false,
    lsp: false,
    formatter: false,
    permission: { "*": "allow" },
    enabled_providers: ["mock"],
    provider,
  };
  const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => [
    `OPENCODE_DISABLE_${name}`,
    "1",
  ]);
  const env = {
    ...environment(question.scratch),
    ...Object.fromEntries(off),
    npm_config_offline: "true",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  };
  const call = { name: "read", input: { filePath: path.join(question.root, question.target) } };
  const words = ["run", "--pure", "--title", "t", "-m", "mock/m", "hi"];
  const program = `${AGENTS}/opencode-linux-x64/bin/opencode`;
  const [launch, touched] = await requests(program, words, question, env, call).catch(() => []);
  const isStopped = chain.catalog.some((item) => item.kind === "agent" && item.detail?.includes(" must be "));
  if (!launch || isStopped) return { theirs: { starts: Boolean(launch) }, ours: { starts: !isStopped } };
  const listedFiles = chain.documents.filter((entry) => entry.detail === "instructions").map((entry) => entry.path);
  const isUnordered = (mark) => listedFiles.includes(mark) || !/(AGENTS|CLAUDE|CONTEXT)\.md$/.test(mark);
  const result = compared(question, chain, launch, touched, isUnordered);
  result.theirs.skills = namesIn(launch, /<name>(.*?)<\/name>/g);
  result.ours.skills = listed(chain, "skill").filter(isOurs).sort();
  result.theirs.agents = namesIn(launch, /^- (\S+): Helps\./gm);
  result.ours.agents = listed(chain, "agent").sort();
  return result;
}

async function cline(question, chain) {
  model ??= await startModel();
  const program = `${AGENTS}/@cline/cli-linux-x64/bin/cline`;
  const env = {
    ...environment(question.scratch),
    CLINE_NO_AUTO_UPDATE: "1",
    CLINE_TELEMETRY_DISABLED: "1",
    CLINE_SESSION_BACKEND_MODE: "local",
  };
  await runInStartFolder(
    program,
    ["auth", "-p", "openai-compatible", "-k", "dummy", "-m", "m", "-b", `${model.url}/v1`],
    question,
    env,
  );
  const call = { name: "read_files", input: { files: [{ path: path.join(question.root, question.target) }] } };
  const [launch, touched] = await requests(program, ["--act", "--auto-approve", "true", "say hi"], question, env, call);
  const result = compared(question, chain, launch, touched);
  result.theirs.skills = namesIn(launch.match(/Available skills: .*/)?.[0] ?? "", / (\S+?)(?:,|\.$)/g);
  result.ours.skills = listed(chain, "skill").filter(isOurs).sort();
  return result;
}

/** Its own loader is called, since the whole program takes ten seconds to start. */
async function qwen(question, chain) {
  process.env.HOME = environment(question.scratch).HOME;
  const chunks = `${AGENTS}/@qwen-code/qwen-code/chunks`;
  const exporting = (name) => {
    const has = (file) =>
      file.endsWith(".js") && readFileSync(`${chunks}/${file}`, "utf8").includes(`function ${name}(`);
    return import(`${chunks}/${readdirSync(chunks).find(has)}`);
  };
  qwen.core ??= await exporting("loadServerHierarchicalMemory");
  const memory = await qwen.core.loadServerHierarchicalMemory(
    path.join(question.root, question.from),
    [],
    {},
    [],
    true,
  );
  const rules = new qwen.core.ConditionalRulesRegistry(memory.conditionalRules, memory.projectRoot);
  const touched = (await rules.matchAndConsume(path.join(question.root, question.target))) ?? "";
  return compared(question, chain, memory.memoryContent, `${memory.memoryContent}\n${touched}`);
}

/** The same. */
async function pi(question, chain) {
  const { HOME } = environment(question.scratch);
  const { loadProjectContextFiles } = await import(
    `${AGENTS}/@earendil-works/pi-coding-agent/dist/core/resource-loader.js`
  );
  const files = loadProjectContextFiles({
    cwd: path.join(question.root, question.from),
    agentDir: `${HOME}/.pi/agent`,
  });
  const text = files.map((file) => file.content).join("\n");
  return compared(question, chain, text, text);
}

export const moreOracles = { "copilot-cli": copilot, opencode, cline, qwen, pi };
