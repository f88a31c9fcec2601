//! Submodules and worktrees, in the commands, the server and the hook.

use serde_json::{Value, json};

use crate::client::Client;
use crate::folder::Folder;
use crate::hooks::{event, read, send, start};

fn with_submodule() -> Folder {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "Outer rule.\n")
        .write("AGENTS.md", "Outer rule for all.\n");
    folder.write("lib/AGENTS.md", "Inner rule.\n").write("lib/a.ts", "");
    folder.git("-C lib init -q");
    folder.git("-C lib add -A");
    folder.git("-C lib commit -qm start");
    folder.git("submodule -q add ./lib lib");
    folder.git("submodule -q absorbgitdirs");
    folder.commit();
    folder
}

fn with_worktree() -> Folder {
    let folder = Folder::repository();
    folder.write(".gitignore", ".claude\ntrees\n").write("a.ts", "");
    folder.commit();
    folder.write(".claude/rules/mine.md", "My rule.\n");
    folder.write(".claude/skills/ship/SKILL.md", "---\ndescription: Ships.\n---\nShip.\n");
    folder.git("worktree add -q trees/side");
    folder
}

/// The last tool's chain, for a command that runs in a subfolder.
fn chain(folder: &Folder, subfolder: &str, arguments: &str) -> Value {
    let mut command = folder.command();
    command
        .current_dir(folder.root.join(subfolder))
        .args(format!("resolve {arguments} --format json").split(' '));
    let mut answer = folder.finish(&mut command).json();
    answer["results"][0]["chains"].as_array_mut().unwrap().pop().unwrap()
}

fn paths(entries: &Value) -> Vec<&str> {
    entries
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["path"].as_str().unwrap())
        .collect()
}

#[test]
fn each_agent_has_its_own_answer_in_a_submodule() {
    let folder = with_submodule();
    for (subfolder, arguments, loaded, left_out) in [
        ("", "lib/a.ts --tool claude", "CLAUDE.md", "lib/AGENTS.md"),
        ("lib", "a.ts --tool claude", "../CLAUDE.md", "AGENTS.md"),
        ("", "lib/a.ts --tool codex", "AGENTS.md", "lib/AGENTS.md"),
        ("lib", "a.ts --tool codex", "AGENTS.md", "../AGENTS.md"),
        (
            "",
            "lib/a.ts --tool codex --root . --from lib",
            "lib/AGENTS.md",
            "AGENTS.md",
        ),
    ] {
        let chain = chain(&folder, subfolder, arguments);
        assert_eq!(paths(&chain["documents"]), [loaded], "{arguments}");
        assert!(paths(&chain["excluded"]).contains(&left_out), "{arguments}");
    }
    assert_eq!(chain(&folder, "lib", "a.ts")["documents"][0]["origin"], "superproject");
}

#[test]
fn the_editor_answers_for_an_agent_that_starts_in_the_workspace_folder() {
    let folder = with_submodule();
    let mut client = Client::start(&folder);
    client.open("lib/a.ts", "");
    let hover = client.hover("lib/a.ts", (0, 0)).unwrap();
    assert!(hover.contains("Outer rule."), "{hover}");
}

#[test]
fn the_hook_delivers_the_rules_that_an_outer_file_turns_off() {
    let folder = with_submodule();
    folder.write("AGENTS.md", "Outer rule.\n");
    assert_eq!(send(&folder, "claude", read(&folder, "lib/a.ts")), ["lib/AGENTS.md"]);
    let inside = json!({"hook_event_name": "SessionStart", "session_id": "two", "cwd": folder.root.join("lib")});
    assert_eq!(send(&folder, "claude", inside), ["AGENTS.md"]);
}

#[test]
fn a_worktree_lacks_the_ignored_rules_and_gets_the_ignored_skills() {
    let folder = with_worktree();
    let chain = chain(&folder, "trees/side", "a.ts --tool claude");
    assert_eq!(paths(&chain["excluded"]), ["../../.claude/rules/mine.md"]);
    assert_eq!(paths(&chain["catalog"]), ["../../.claude/skills/ship/SKILL.md"]);
    assert!(
        folder
            .run("audit --root trees/side")
            .stdout
            .contains("This worktree lacks")
    );

    let session = json!({"hook_event_name": "SessionStart", "cwd": folder.root.join("trees/side")});
    let output = start(&folder, "hook claude", &event(&folder, session))
        .wait_with_output()
        .unwrap();
    let response: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(response["systemMessage"].as_str().unwrap().contains("mine.md"));
    assert_eq!(response["hookSpecificOutput"], Value::Null);
}

#[test]
fn claude_in_a_worktree_obeys_the_local_settings_of_the_main_checkout() {
    let folder = with_worktree();
    let excluding = |name: &str| json!({"claudeMdExcludes": [format!("**/{name}")]}).to_string();
    folder
        .write(".claude/settings.local.json", excluding("a.md"))
        .write("trees/side/.claude/settings.local.json", excluding("b.md"))
        .write("trees/side/src/x.ts", "");
    for name in ["a", "b", "c"] {
        folder.write(&format!("trees/side/.claude/rules/{name}.md"), "A rule.\n");
    }
    let loaded = |start| paths(&chain(&folder, start, "x.ts --tool claude --from .")["documents"]).join(" ");
    assert_eq!(loaded("trees/side"), ".claude/rules/c.md");
    assert_eq!(loaded("trees/side/src"), ".claude/rules/b.md .claude/rules/c.md");
}

#[test]
fn claude_in_the_main_checkout_skips_the_top_of_its_own_worktree() {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "Root.\n")
        .write("src/CLAUDE.md", "Nested.\n")
        .write("src/a.ts", "");
    folder.commit();
    folder.git("worktree add -q .claude/worktrees/x");
    let chain = chain(&folder, "", ".claude/worktrees/x/src/a.ts --from . --tool claude");
    assert_eq!(
        paths(&chain["documents"]),
        ["CLAUDE.md", ".claude/worktrees/x/src/CLAUDE.md"]
    );
}

#[test]
fn ignore_rules_match_in_any_case_if_git_says_so() {
    let folder = Folder::repository();
    folder
        .write(".gitignore", "build\n")
        .write("Build/CLAUDE.md", "[a](gone.md)\n");
    folder.git("config core.ignoreCase false");
    assert_eq!(folder.problems().len(), 1);
    folder.git("config core.ignoreCase true");
    assert_eq!(folder.problems().len(), 0);
}

#[test]
fn the_hook_withholds_a_file_that_only_the_submodule_excludes() {
    let folder = with_submodule();
    folder.write(".git/modules/lib/info/exclude", "private/\n");
    folder
        .write("lib/private/AGENTS.md", "Secret.\n")
        .write("lib/private/a.ts", "");
    let delivered = send(&folder, "claude", read(&folder, "lib/private/a.ts"));
    assert!(!delivered.iter().any(|file| file.contains("private")), "{delivered:?}");
}

#[test]
fn the_audit_of_a_submodule_names_the_outer_documents() {
    let report = with_submodule().run("audit --root lib").stdout;
    assert!(
        report.contains("`../CLAUDE.md`") && !report.contains("no rule is lost"),
        "{report}"
    );
}

#[test]
fn the_audit_of_a_worktree_names_scoped_rules_and_skills() {
    let folder = with_worktree();
    folder.write(".claude/rules/mine.md", "---\npaths: [a.ts]\n---\nMy rule.\n");
    folder.write("trees/side/.claude/skills/own/SKILL.md", "Own.\n");
    let report = folder.run("audit --root trees/side").stdout;
    assert!(
        report.contains("rules/mine.md") && report.contains("ship/SKILL.md"),
        "{report}"
    );
}

#[test]
fn a_rule_for_a_submodule_that_is_not_checked_out_is_no_problem() {
    let folder = with_submodule();
    folder.write(".claude/rules/lib.md", "---\npaths: [lib/**]\n---\nFor the library.\n");
    folder.git("submodule -q deinit -f lib");
    let report = folder.run("audit --tool claude").stdout;
    assert!(!report.contains("lib/**"), "{report}");
}

#[test]
fn for_pi_a_worktrees_file_hides_only_the_main_checkouts_file_of_its_name() {
    let folder = with_worktree();
    let loaded = || paths(&chain(&folder, "trees/side", "a.ts --tool pi")["documents"]).join(" ");
    folder.write("CLAUDE.md", "Main.\n");
    folder.write("trees/side/CLAUDE.md", "Side.\n");
    assert_eq!(loaded(), "CLAUDE.md");
    folder.write("trees/side/AGENTS.md", "Side.\n");
    assert_eq!(loaded(), "../../CLAUDE.md AGENTS.md");
}
