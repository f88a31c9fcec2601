import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { createProject, repository } from "../project.mjs";
import { startModel } from "./model.mjs";

const { AGENTS, WHICHRULES } = process.env;
const [STYLE, API, NESTED] = ["Name things in full words", "Validate every input", "Import by relative path"];

/** Sets the agent up with the very snippet that the manual gives. */
async function setUp(agent, settingsFile) {
  const project = createProject("elowen", "project");
  execFileSync("git", ["init", "-q"], { cwd: project.root });
  const snippets = [...readFileSync(path.join(repository, "docs/agents.md"), "utf8").matchAll(/```json\n([^]*?)```/g)];
  project.write(settingsFile, snippets.find(([, snippet]) => snippet.includes(`whichrules hook ${agent}`))[1]);
  const model = await startModel();
  /** Runs the agent. For each request that it makes, says how often that holds each of `texts`. */
  const converse = async (program, args, variables, script, texts) => {
    Object.assign(model, { script, requests: [] });
    const env = {
      HOME: project.home,
      TMPDIR: project.scratch,
      PATH: `${path.dirname(WHICHRULES)}:/usr/bin:/bin`,
      ...variables,
    };
    const run = promisify(execFile)(program, args, { cwd: project.root, env, timeout: 90_000 });
    run.child.stdin.end();
    await run;
    return model.requests.map((request) => texts.map((text) => request.split(text).length - 1).join(" "));
  };
  return { ...project, model, converse };
}

test("Claude Code gets each module once, through a resume, a compaction and a sub-agent", async () => {
  const { root, model, converse } = await setUp("claude", ".claude/settings.json");
  const variables = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  };
  const claude = (args, script) =>
    converse(`${AGENTS}/@anthropic-ai/claude-code-linux-x64/claude`, args, variables, script, [STYLE, API]);
  const read = (limit) => ({ name: "Read", input: { file_path: `${root}/src/api/users.ts`, limit } });
  const helper = { name: "Agent", input: { description: "Look", prompt: "Look.", subagent_type: "general-purpose" } };

  assert.deepEqual(await claude(["-p", "Go."], [read(1), read(2)]), ["1 0", "1 1", "1 1"]);
  assert.deepEqual(await claude(["--continue", "-p", "Again."], [read(3)]), ["1 1", "1 1"]);
  assert.deepEqual(await claude(["--continue", "-p", "Delegate."], [helper, read(4), null]), [
    "1 1",
    "1 0",
    "1 1",
    "1 1",
  ]);
  await claude(["--continue", "-p", "/compact"], []);
  assert.deepEqual(await claude(["--continue", "-p", "Once more."], [read(5)]), ["1 0", "1 1"]);
});

test("Codex gets each document once, after a patch and through a resume", async () => {
  const { root, home, write, model, converse } = await setUp("codex", ".codex/hooks.json");
  const provider = `[model_providers.mock]\nname = "mock"\nbase_url = "${model.url}/v1"\nwire_api = "responses"\n`;
  write(
    `${home}/.codex/config.toml`,
    `model = "gpt-5.5"\nmodel_provider = "mock"\nsandbox_mode = "workspace-write"\n${provider}[projects."${root}"]\ntrust_level = "trusted"\n`,
  );
  const program = `${AGENTS}/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex`;
  // The flag stands in for the approval that a user gives our hook in `/hooks`.
  const codex = (args, script) =>
    converse(program, ["exec", "--dangerously-bypass-hook-trust", ...args], {}, script, [STYLE, API, NESTED]);
  const patch = (name) => ({
    name: "apply_patch",
    input: `*** Begin Patch\n*** Add File: src/api/${name}.ts\n+new\n*** End Patch\n`,
  });

  assert.deepEqual(await codex(["Go."], [patch("a"), patch("b")]), ["1 0 0", "1 1 1", "1 1 1"]);
  assert.deepEqual(await codex(["resume", "--last", "Again."], [patch("c")]), ["1 1 1", "1 1 1"]);
});
