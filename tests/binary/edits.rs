//! `sync`, `split` and renames, against real files and git, and over LSP.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::folder::{Folder, module};

const RULE: &str = ".claude/rules/db.md";
const COPY: &str = ".cursor/rules/db.mdc";
const SYNC: &str = "sync --from claude --to cursor";

fn database() -> Folder {
    let folder = Folder::repository();
    folder.write(RULE, module("src/db/**"));
    folder.write("CLAUDE.md", "# Shop\n\nBe brief.\n\n## Tables\n\nSee `src/db/a.sql`.\n");
    folder.write("src/db/a.sql", "select 1;\n");
    folder.commit();
    folder
}

/// Each operation, as its file and what it does or inserts.
fn operations(edit: &Value) -> Vec<String> {
    let in_words = |operation: &Value| match operation["kind"].as_str() {
        Some(kind) => format!("{} {kind}", operation["uri"]),
        None => format!(
            "{} {}",
            operation["textDocument"]["uri"], operation["edits"][0]["newText"]
        ),
    };
    edit["documentChanges"]
        .as_array()
        .unwrap()
        .iter()
        .map(in_words)
        .collect()
}

#[test]
fn sync_checks_writes_once_and_takes_its_tools_from_the_settings() {
    let folder = database();
    folder.write("whichrules.toml", "[sync]\nfrom = \"claude\"\nto = [\"cursor\"]\n");
    assert_eq!(folder.run("sync --check").status, 1);
    assert!(folder.run("sync --diff").stdout.contains("+globs: src/db/**"));
    assert!(!folder.root.join(COPY).exists());
    assert!(
        folder
            .run("sync")
            .stdout
            .contains("Cursor gets the same rules as Claude Code")
    );
    assert_eq!(folder.run("sync --check").status, 0);
}

#[test]
fn force_replaces_only_what_git_holds() {
    let folder = database();
    folder.write(COPY, "---\nglobs: other/**\n---\nMine.\n");
    for command in [SYNC.into(), format!("{SYNC} --force")] {
        let ran = folder.run(&command);
        assert_eq!(ran.status, 1);
        assert!(ran.stdout.contains("-Mine.") && folder.read(COPY).contains("Mine."));
    }
    folder.commit();
    assert_eq!(folder.run(SYNC).status, 1);
    assert_eq!(folder.run(&format!("{SYNC} --force")).status, 0);
    assert!(folder.read(COPY).contains("whichrules-sync 1"));
}

#[test]
fn split_writes_only_under_force_where_a_tool_would_lose_the_text() {
    let folder = database();
    folder.write("AGENTS.md", folder.read("CLAUDE.md"));
    folder
        .write("CLAUDE.md", "@AGENTS.md\n")
        .write(".codex/config.toml", "");
    let split = "split AGENTS.md --section Tables --paths **/*.sql";
    let ran = folder.run(split);
    assert!(ran.status == 1 && ran.stderr.contains("Codex would lose “Tables”"));
    assert!(folder.read("AGENTS.md").contains("Tables"));
    assert!(
        folder
            .run(&format!("{split} --force"))
            .stdout
            .contains("No longer loaded for every file")
    );
    assert!(folder.read(".claude/rules/tables.md").contains("Tables"));
}

#[test]
fn fix_follows_renames_in_the_working_tree_or_since_a_base() {
    let folder = database();
    folder.git("mv src/db src/store");
    assert!(folder.run("check --diff").stdout.contains("src/store/**"));
    folder.commit();
    assert_eq!(folder.run("check --fix --base HEAD~1").status, 0);
    assert!(folder.read(RULE).contains("- \"src/store/**\""));
    assert!(folder.read("CLAUDE.md").contains("`src/store/a.sql`"));
}

#[test]
fn the_server_follows_a_move_before_it_and_after_it() {
    let folder = database();
    let mut client = Client::start(&folder);
    let files = json!([{"oldUri": client.uri("src/db"), "newUri": client.uri("src/store")}]);
    let before = client.request("workspace/willRenameFiles", json!({"files": files}));
    let edits = operations(&before);
    assert!(
        edits.len() == 2 && edits.iter().all(|edit| edit.contains("src/store/")),
        "{edits:?}"
    );

    folder.git("mv src/db src/store");
    let at = range((1, 0), (1, 0));
    let dead = json!({"range": at, "source": "whichrules", "code": "dead-glob", "message": ""});
    let params = json!({"textDocument": {"uri": client.uri(RULE)}, "range": at, "context": {"diagnostics": [dead]}});
    let actions = client.request("textDocument/codeAction", params);
    assert_eq!(actions.as_array().unwrap().last().unwrap()["edit"], before);
}

#[test]
fn the_server_says_what_a_move_loses() {
    let folder = database();
    folder.write("src/db/CLAUDE.md", "Use cents.\n");
    let mut client = Client::start(&folder);
    let files = json!([{"oldUri": client.uri("src/db/a.sql"), "newUri": client.uri("a.sql")}]);
    client.request("workspace/willRenameFiles", json!({"files": files}));
    let message = client.next("window/showMessage")["message"].to_string();
    assert!(
        message.contains("`src/db/CLAUDE.md` no longer reaches 1 file"),
        "{message}"
    );
}

#[test]
fn the_split_command_creates_the_new_file_before_it_cuts_the_old() {
    let folder = database();
    let mut client = Client::start(&folder);
    let arguments = json!([client.uri("CLAUDE.md"), "Tables", ["**/*.sql"]]);
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.split", "arguments": arguments}),
    );
    let edit = client.next("workspace/applyEdit")["edit"].take();
    let edits = operations(&edit);
    assert!(
        edits[0].ends_with("tables.md\" create") && edits[1].contains("## Tables"),
        "{edits:?}"
    );
    assert!(edits[2].ends_with("CLAUDE.md\" \"\""), "{edits:?}");
}

#[test]
fn split_sees_the_readers_of_a_hard_link() {
    let folder = database();
    std::fs::hard_link(folder.root.join("CLAUDE.md"), folder.root.join("AGENTS.md")).unwrap();
    folder.write(".codex/config.toml", "");
    let ran = folder.run("split CLAUDE.md --section Tables --paths **/*.sql");
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("Codex would lose “Tables”"), "{}", ran.stderr);
}

#[test]
fn a_source_that_a_sparse_checkout_leaves_out_has_not_gone() {
    let folder = Folder::repository();
    folder.write("lib/CLAUDE.md", "Be brief.\n").write("src/a.ts", "");
    folder.run("sync --from claude --to kiro");
    folder.commit();
    folder.git("sparse-checkout set src .kiro");
    assert!(!folder.run("check").stdout.contains("stale"));
    assert!(
        folder
            .run("sync --from claude --to kiro")
            .stdout
            .contains("stays as it is")
    );
    assert!(folder.root.join(".kiro/steering/lib.md").exists());
}

/// The fixture is as the first release's `sync` left it. Its `.kiro/steering/sql.md` holds only a part of its source.
#[test]
fn files_with_a_stamp_of_version_1_are_brought_up_to_date() {
    let folder = Folder::fixture("synced-version-1");
    let partial = ".kiro/steering/sql.md";
    let own_files = || ["CLAUDE.md", "GEMINI.md", ".kiro/steering/mine.md"].map(|file| folder.read(file));
    let before = own_files();
    assert!(!folder.read(partial).contains("Never drop a table."));
    assert_eq!(folder.run("sync --check").status, 1);
    let ran = folder.run("sync");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let source = folder.read(".claude/rules/sql.md");
    assert!(
        folder
            .read(partial)
            .ends_with(&source[source.find("## Queries").unwrap()..])
    );
    assert_eq!((folder.run("sync --check").status, own_files()), (0, before));
}

#[test]
fn fix_since_a_base_leaves_older_findings_alone() {
    let folder = database();
    let old = "---\nglobs: src/**\n---\nOld.\n";
    folder.write(".claude/rules/old.md", old).commit();
    folder.git("mv src/db src/store");
    folder.run("check --fix --base HEAD");
    assert!(folder.read(RULE).contains("src/store/**"));
    assert_eq!(folder.read(".claude/rules/old.md"), old);
}

#[test]
fn prose_that_was_written_after_a_move_stays() {
    let folder = database();
    folder.git("mv src/db src/store");
    let note = "Do not recreate `src/db/`; it is now `src/store/`.\n";
    folder.write("AGENTS.md", note).run("check --fix");
    assert!(folder.read("CLAUDE.md").contains("`src/store/a.sql`"));
    assert_eq!(folder.read("AGENTS.md"), note);
}

#[test]
fn an_edit_of_an_open_file_carries_its_version() {
    let folder = database();
    let mut client = Client::start(&folder);
    client.open("CLAUDE.md", &folder.read("CLAUDE.md"));
    let arguments = json!([client.uri("CLAUDE.md"), "Tables", ["**/*.sql"]]);
    client.request(
        "workspace/executeCommand",
        json!({"command": "whichrules.split", "arguments": arguments}),
    );
    let edit = client.next("workspace/applyEdit")["edit"].take();
    assert!(
        edit["documentChanges"][2]["textDocument"]["version"].is_number(),
        "{edit}"
    );
}

#[test]
fn the_server_writes_a_plan_for_a_client_that_cannot_apply_it() {
    let folder = database();
    let before = folder.read("CLAUDE.md");
    let mut client = Client::start_with(folder.command(), &folder.root, json!({"capabilities": {}}));
    let uri = client.uri("CLAUDE.md");
    let mut execute = |command: &str, arguments: Value| {
        client.request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": arguments}),
        );
        folder.root.join(".claude/rules/tables.md").exists()
    };
    assert!(execute("whichrules.split", json!([uri, "Tables", ["**/*.sql"]])));
    assert!(!execute("whichrules.undo", json!([uri])));
    assert_eq!(folder.read("CLAUDE.md"), before);
}
