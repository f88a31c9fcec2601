//! What is written, and what is left alone.

use std::fs;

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
    assert_eq!(folder.read("../common.md"), RIGHT);
    folder.write(RULE, "One file still.");
    assert_eq!(folder.read("../common.md"), "One file still.");
}

#[test]
#[cfg(unix)] // Symbolic links and modes
fn a_link_and_a_mode_hold() {
    use std::os::unix::fs::PermissionsExt;
    let folder = project();
    let target = folder.place("docs/r.md");
    fs::rename(folder.root.join(RULE), &target).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    folder.link(RULE, "../../docs/r.md").run("check --fix");
    assert!(folder.root.join(RULE).is_symlink() && folder.read(RULE) == RIGHT);
    assert_eq!(fs::metadata(target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_hard_link_to_another_tools_rule_is_no_way_around_the_trial() {
    let folder = project();
    fs::hard_link(folder.root.join(RULE), folder.place(".cursor/rules/r.mdc")).unwrap();
    let said = folder.run("check --fix --tool claude").stderr;
    assert_eq!(
        said,
        format!("Did not fix `{RULE}`: after the fix, Cursor would no longer load `.cursor/rules/r.mdc`.\n")
    );
    assert_eq!(folder.read(RULE), WRONG);
}

#[test]
fn a_read_only_file_is_left_and_the_others_are_fixed() {
    let folder = project();
    let mut permissions = fs::metadata(folder.root.join(RULE)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.root.join(RULE), permissions).unwrap();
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
#[cfg(unix)] // A limit on file sizes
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
#[cfg(unix)] // Symbolic links
fn init_gives_another_tool_no_rule() {
    let folder = project();
    let ran = folder.link(".elowen/rules", "../.claude/rules").run("init elowen");
    assert!(
        ran.status == 2 && ran.stderr.contains("Claude Code would start to get"),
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
    let oddest = if cfg!(windows) {
        ".claude/rules/'é#.md"
    } else {
        ".claude/rules/\"é\t\\.md"
    };
    let files = [".claude/rules/a b.md", oddest];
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
    folder.write(".claude/rules/dead.md", "---\npath: /docs/style\n---\nText.\n");
    fs::hard_link(folder.root.join(RULE), folder.place(".cursor/rules/r.mdc")).unwrap();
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
        (
            &json!("Cursor would no longer load `.cursor/rules/r.mdc`."),
            &json!(null)
        )
    );
}
