//! What is written, and what is left alone.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::json;

use crate::client::Client;
use crate::folder::Folder;

const RULE: &str = ".claude/rules/r.md";
const WRONG: &str = "---\nglobs: src/**\n---\nText.\n";
const RIGHT: &str = "---\npaths: src/**\n---\nText.\n";

fn project() -> Folder {
    let folder = Folder::repository();
    folder.write("src/a.ts", "").write(RULE, WRONG);
    folder
}

#[test]
fn a_hard_link_holds() {
    let folder = project();
    fs::hard_link(folder.root.join(RULE), folder.outer.join("common.md")).unwrap();
    fs::hard_link(folder.root.join(RULE), folder.root.join(".claude/rules/s.md")).unwrap();
    let patch = folder.run("check --diff").stdout;
    assert!(
        patch.contains("+++ b/.claude/rules/r.md") && patch.contains("+++ b/.claude/rules/s.md"),
        "{patch}"
    );
    assert_eq!(folder.run("check --fix --deny-warnings").status, 0);
    assert_eq!(fs::metadata(folder.root.join(RULE)).unwrap().nlink(), 3);
    assert_eq!(folder.read("../common.md"), RIGHT);
}

#[test]
fn a_hard_link_to_another_tools_rule_is_no_way_around_the_trial() {
    let folder = project();
    fs::hard_link(folder.root.join(RULE), folder.place(".cursor/rules/r.mdc")).unwrap();
    let said = folder.run("check --fix --tool claude").stderr;
    assert_eq!(
        said,
        format!("Left `{RULE}` to you: after its fix, Cursor would no longer load `.cursor/rules/r.mdc`.\n")
    );
    assert_eq!(folder.read(RULE), WRONG);
}

#[test]
fn a_read_only_file_is_left_and_the_others_are_fixed() {
    let folder = project();
    fs::set_permissions(folder.root.join(RULE), fs::Permissions::from_mode(0o444)).unwrap();
    let ran = folder.write(".claude/rules/s.md", WRONG).run("check --fix");
    assert!(
        ran.stderr
            .contains("`.claude/rules/r.md` is not fixed: it is read-only"),
        "{}",
        ran.stderr
    );
    assert_eq!([folder.read(RULE), folder.read(".claude/rules/s.md")], [WRONG, RIGHT]);
}

#[test]
fn init_on_a_full_disk_leaves_nothing_behind() {
    let folder = Folder::repository();
    let script = format!(
        "trap '' XFSZ; ulimit -f 0; exec '{}' init majordomus",
        env!("CARGO_BIN_EXE_whichrules")
    );
    let ran = folder.finish(folder.isolated("sh").args(["-c", &script]));
    assert!(
        ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains("Nothing was changed"),
        "{}",
        ran.stderr
    );
    assert!(!folder.root.join(".ai").exists());
}

#[test]
fn init_takes_no_rule_away() {
    let folder = Folder::repository();
    let ran = folder.write("web/.elowen/rules/a.md", "Text.").run("init elowen");
    assert!(
        ran.status == 2
            && ran
                .stderr
                .contains("Elowen would lose `web/.elowen/rules/a.md` for 1 file"),
        "{}",
        ran.stderr
    );
    assert!(!folder.root.join(".elowen").exists());
}

#[test]
fn init_gives_another_tool_no_rule() {
    let folder = project();
    let ran = folder.link(".elowen/rules", "../.claude/rules").run("init elowen");
    assert!(
        ran.status == 2 && ran.stderr.contains("Claude Code would start to load"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_patch_is_exact_whatever_the_file_holds() {
    let folder = project();
    let texts = [
        "---\nglobs: src/**\n---\n\u{c}a\rb \u{1b}[1m",
        "\u{feff}---\r\nglobs: src/**\r\n---\r\nText.\r\n",
    ];
    let files = [".claude/rules/a b.md", ".claude/rules/\"é\t\\.md"];
    let patch = folder
        .write(files[0], texts[0])
        .write(files[1], texts[1])
        .run("check --diff")
        .stdout;
    folder.write("../fix.patch", patch).git("apply ../fix.patch");
    assert_eq!(
        files.map(|file| folder.read(file)),
        texts.map(|text| text.replace("globs", "paths"))
    );
}

#[test]
fn a_quick_fix_says_what_it_would_cost() {
    let folder = project();
    folder
        .write(".claude/rules/dead.md", "---\npath: /docs/style\n---\nText.\n")
        .link(".cursor/rules/r.mdc", "../../.claude/rules/r.md");
    let capabilities = json!({"capabilities": {"textDocument": {"codeAction": {"disabledSupport": true, "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}}});
    let mut client = Client::start_with(folder.command(), &folder.root, capabilities);
    let doubtful = client.actions(".claude/rules/dead.md", (1, 1))[0].take();
    assert_eq!(
        doubtful["title"],
        "Rename to `paths` (but Claude Code would load it for no file, down from 4)"
    );
    assert!(doubtful["isPreferred"] == false && doubtful["edit"].is_object());
    let harmful = client.actions(RULE, (1, 1))[0].take();
    assert_eq!(
        (&harmful["disabled"]["reason"], &harmful["edit"]),
        (&json!("Cursor would no longer load it."), &json!(null))
    );
}
