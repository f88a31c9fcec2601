// The real agents write transcripts, and `usage` must count what the mock model really received.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { createProject, eventually, repository } from "../project.mjs";
import { startModel } from "./model.mjs";

const { AGENTS, WHICHRULES } = process.env;
const DOCUMENTS = {
  "AGENTS.md": "",
  "notes/AGENTS.md": "",
  "data/AGENTS.md": "",
  ".claude/rules/data.md": "---\npaths: [data/**]\n---\n",
  ".claude/rules/never.md": "---\npaths: [never/**]\n---\n",
  ".cursor/rules/hooked.mdc": "---\nglobs: data/**\n---\n",
};
const SKILLS = ["called", "typed", "idle"];
const mark = (name) => `MARK(${name.replace(/\W/g, "_")})`;

async function setUp(agent, settingsFile, skillFolder) {
  const { scratch, home, write } = createProject();
  const root = path.join(scratch, "my project");
  for (const [file, header] of Object.entries(DOCUMENTS)) write(`${root}/${file}`, `${header}${mark(file)}\n`);
  for (const name of SKILLS) {
    const text = `---\nname: ${name}\ndescription: ${mark(`about ${name}`)}\n---\n${mark(`skill ${name}`)}\n`;
    write(`${root}/${skillFolder}/${name}/SKILL.md`, text);
  }
  for (const file of ["data/a.sql", "notes/a.txt"]) write(`${root}/${file}`, "a\n");
  const snippets = [...readFileSync(path.join(repository, "docs/agents.md"), "utf8").matchAll(/```json\n([^]*?)```/g)];
  write(`${root}/${settingsFile}`, snippets.find(([, snippet]) => snippet.includes(`whichrules hook ${agent}`))[1]);
  execFileSync("git", ["init", "-q"], { cwd: root });
  const model = await startModel();
  const env = { HOME: home, TMPDIR: scratch, PATH: `${path.dirname(WHICHRULES)}:/usr/bin:/bin` };
  /** All that the model received in each conversation. */
  const conversations = [];
  const run = async (program, args, script, variables = {}) => {
    model.script = script;
    const running = promisify(execFile)(program, args, { cwd: root, env: { ...env, ...variables }, timeout: 90_000 });
    running.child.stdin.end();
    await running;
  };
  const conversation = async (steps) => {
    model.requests = [];
    await steps();
    conversations.push(model.requests.join("\n"));
  };
  const ask = (...args) =>
    JSON.parse(execFileSync(WHICHRULES, [...args, "--tool", agent, "--format", "json"], { cwd: root, env }));
  const assertCountsAreTrue = () => {
    const usage = ask("usage");
    const received = (name) => conversations.filter((text) => text.includes(mark(name))).length;
    assert.deepEqual(usage.tools, [{ tool: agent, conversations: conversations.length, unreadable: 0 }]);
    for (const file of Object.keys(DOCUMENTS)) {
      assert.equal(usage.documents.find((document) => document.path === file)?.loaded ?? 0, received(file), file);
    }
    for (const name of SKILLS) {
      const { listed, used } = usage.skills.find((skill) => skill.name === name);
      assert.deepEqual({ name, listed, used }, { name, listed: conversations.length, used: received(`skill ${name}`) });
    }
    assert.ok(received("skill called") && received("skill typed") && received(".cursor/rules/hooked.mdc"));
    return usage;
  };
  return { root, home, scratch, env, write, model, run, conversation, ask, assertCountsAreTrue };
}

test("Claude Code's transcripts give the counts that the model saw", async () => {
  const project = await setUp("claude", ".claude/settings.json", ".claude/skills");
  const { root, model, conversation } = project;
  const program = `${AGENTS}/@anthropic-ai/claude-code-linux-x64/claude`;
  const variables = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  };
  const claude = (args, script = []) =>
    project.run(program, ["--permission-mode", "acceptEdits", "--allowedTools=Skill", ...args], script, variables);
  const read = (file) => ({ name: "Read", input: { file_path: `${root}/${file}` } });
  const edit = { name: "Edit", input: { file_path: `${root}/data/a.sql`, old_string: "a", new_string: "b" } };
  const helper = { name: "Agent", input: { description: "Look", prompt: "Look.", subagent_type: "general-purpose" } };

  await conversation(() => claude(["-p", "Go."]));
  await conversation(async () => {
    await claude(["-p", "Go."], [read("data/a.sql"), edit, { name: "Skill", input: { skill: "called" } }]);
    await claude(["--continue", "-p", "/compact"]);
    await claude(["--continue", "-p", "/typed"], [read("data/a.sql")]);
  });
  await conversation(() => claude(["-p", "Delegate."], [helper, read("notes/a.txt"), null]));
  await conversation(async () => {
    const trust = { [root]: { hasTrustDialogAccepted: true } };
    project.write(`${project.home}/.claude.json`, JSON.stringify({ hasCompletedOnboarding: true, projects: trust }));
    const options = { cwd: root, env: { ...project.env, ...variables, LANG: "C.UTF-8" }, encoding: "utf8" };
    const tmux = (...args) => execFileSync("tmux", ["-S", `${project.scratch}/tmux`, ...args], options);
    model.script = [read("data/a.sql")];
    tmux("new-session", "-d", "-x", "120", program, "Go.");
    try {
      await eventually(() => assert.match(tmux("capture-pane", "-p"), /Done\./));
      // The program is still running, and may be writing.
      await eventually(() => assert.ok(project.ask("usage").documents.some(({ loaded }) => loaded === 2)));
    } finally {
      tmux("kill-server");
    }
  });

  assert.deepEqual(project.assertCountsAreTrue().misses, []);
  const { documents } = project.ask("explain", "data/a.sql", "--recorded").results[0].conversation;
  assert.deepEqual(
    documents.map(({ recorded }) => recorded),
    documents.map(({ predicted }) => predicted),
  );
});

test("Codex's transcripts give the counts that the model saw", async () => {
  const project = await setUp("codex", ".codex/hooks.json", ".agents/skills");
  const { root, home, model, conversation } = project;
  const provider = `[model_providers.mock]\nname = "mock"\nbase_url = "${model.url}/v1"\nwire_api = "responses"\n`;
  project.write(
    `${home}/.codex/config.toml`,
    `model = "gpt-5.5"\nmodel_provider = "mock"\nsandbox_mode = "workspace-write"\n${provider}[projects."${root}"]\ntrust_level = "trusted"\n`,
  );
  const program = `${AGENTS}/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex`;
  // The flag stands in for the approval that a user gives our hook in `/hooks`.
  const codex = (args, script = []) =>
    project.run(program, ["exec", "--dangerously-bypass-hook-trust", ...args], script);
  const call = (name, input, namespace) => ({
    type: "function_call",
    name,
    namespace,
    arguments: JSON.stringify(input),
  });
  const patch = { name: "apply_patch", input: "*** Begin Patch\n*** Add File: data/b.sql\n+new\n*** End Patch\n" };

  await conversation(() => codex(["--cd", "notes", "Use $typed"]));
  await conversation(async () => {
    await codex(["Go."], [call("exec_command", { cmd: "cat .agents/skills/called/SKILL.md" })]);
    await codex(["resume", "--last", "Again."], [patch]);
    await codex(["-c", "model_auto_compact_token_limit=1", "resume", "--last", "Once more."]);
  });
  await conversation(() => codex(["Delegate."], [call("spawn_agent", { message: "Look." }, "multi_agent_v1")]));

  execFileSync("grep", ["-r", "-q", '"type":"compacted"', `${home}/.codex/sessions`]);
  const { misses } = project.assertCountsAreTrue();
  assert.deepEqual(misses.map(({ document }) => document).sort(), [
    ".claude/rules/data.md",
    ".cursor/rules/hooked.mdc",
    "data/AGENTS.md",
  ]);
  assert.ok(misses.every(({ cause }) => cause === "it loaded only after the edit"));
});
