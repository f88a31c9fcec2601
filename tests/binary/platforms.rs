//! Checkouts and disks as Windows and macOS have them.

use serde_json::json;

use crate::folder::{Folder, module};

const RULE: &str = ".claude/rules/r.md";
const SYNC: &str = "sync --from claude --to cursor";

fn check_out_with_crlf(folder: &Folder) {
    folder.git("config core.autocrlf true");
    folder.git("rm -q -r .");
    folder.git("reset -q --hard");
}

#[test]
fn a_crlf_checkout_gets_the_same_answers_and_differs_from_no_commit() {
    for fixture in ["shop", "many-tools", "mistakes"] {
        let folder = Folder::fixture(fixture);
        let answers = || {
            let drift = folder.run("drift --format json").status;
            let others = ["diff", "diff --staged", "affected"].map(|command| folder.run(command).stdout);
            (folder.problems(), drift, others)
        };
        let clean = answers();
        check_out_with_crlf(&folder);
        assert!(folder.read("AGENTS.md").contains("\r\n"));
        assert_eq!(answers(), clean, "{fixture}");
    }
}

#[test]
fn a_crlf_checkout_of_a_majordomus_layer_is_told_how_to_keep_its_line_ends() {
    let folder = Folder::fixture("majordomus");
    check_out_with_crlf(&folder);
    assert!(folder.run("check").stdout.contains(".gitattributes"));
    assert_eq!(folder.run("diff --format json").json()["changes"], json!([]));
}

#[test]
fn in_a_crlf_checkout_sync_has_nothing_to_redo_and_keeps_the_line_ends() {
    let folder = Folder::repository();
    folder.write("src/a.ts", "").write(RULE, module("src/**")).run(SYNC);
    folder.commit();
    check_out_with_crlf(&folder);
    assert_eq!(folder.run(&format!("{SYNC} --check")).status, 0);
    assert_eq!(folder.problems(), [""; 0]);
    folder.write(RULE, folder.read(RULE) + "\r\nMore.\r\n").run(SYNC);
    let copy = folder.read(".cursor/rules/r.mdc");
    assert!(
        copy.ends_with("More.\r\n") && !copy.replace("\r\n", "").contains('\n'),
        "{copy:?}"
    );
    let changes = folder.run("diff --format json").stdout;
    assert!(
        changes.contains("More.") && !changes.contains("A rule for"),
        "{changes}"
    );
}

#[test]
fn links_checked_out_as_text_are_named_and_count_as_no_change() {
    let folder = Folder::repository();
    folder
        .write("AGENTS.md", "Shared rules.\n")
        .write("a.ts", "")
        .write(
            ".agents/skills/ship/SKILL.md",
            "---\nname: ship\ndescription: Ships it.\n---\nSteps.\n",
        )
        .write("docs/guide/index.md", "")
        .link_as_text("CLAUDE.md", "AGENTS.md")
        .link_as_text(".claude/skills/ship", "../../.agents/skills/ship")
        .link_as_text("docs/latest", "guide");
    assert_eq!(
        folder.problems(),
        ["never-loaded .claude/skills/ship", "never-loaded CLAUDE.md"]
    );
    for command in ["diff --format json", "diff --base HEAD --format json"] {
        assert_eq!(
            folder.write("b.ts", "").run(command).json()["changes"],
            json!([]),
            "{command}"
        );
    }
    folder.commit();
    folder.write("AGENTS.md", "Other rules.\n").commit();
    let between_commits = folder.run("diff --base HEAD~ --head HEAD --tool claude").stdout;
    assert!(between_commits.contains("Other rules."), "{between_commits}");
    for link in [".claude/skills/ship", "CLAUDE.md"] {
        let ran = folder.run("sync --from codex --to claude --force");
        assert!(
            ran.stderr
                .contains("a link that git checked out as text. Nothing was changed"),
            "{}",
            ran.stderr
        );
        assert_eq!(folder.read("CLAUDE.md"), "AGENTS.md");
        folder.git(&format!("rm -q {link}"));
    }
}

#[test]
fn a_link_as_text_is_one_finding_where_a_tool_looks_and_none_elsewhere() {
    let links = [
        ".claude/settings.json",
        ".claude/skills/s/SKILL.md",
        ".cursor/rules/r.mdc",
    ];
    let folder = Folder::repository();
    folder
        .write("shared/a.md", "Text.\n")
        .write(".github/copilot-instructions.md", "Text.\n");
    for link in links {
        folder.link_as_text(link, &("../".repeat(link.matches('/').count()) + "shared/a.md"));
    }
    folder
        .link_as_text(".claude/scripts", "../shared")
        .link_as_text(".github/actions/build", "../../shared");
    assert_eq!(folder.problems(), links.map(|link| format!("never-loaded {link}")));
}

#[test]
fn sync_takes_no_link_as_text_for_its_source() {
    for (link, target) in [(".claude/rules", "../rules"), ("CLAUDE.md", "rules/r.md")] {
        let folder = Folder::repository();
        folder.write("rules/r.md", module("src/**")).link_as_text(link, target);
        let ran = folder.run("sync --from claude --to kiro");
        assert!(
            ran.status == 2 && ran.stderr.contains(&format!("`{link}` is a link")),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_new_file_keeps_clear_of_one_in_another_case() {
    let folder = Folder::repository();
    folder
        .write("src/a.ts", "")
        .write(RULE, module("src/**"))
        .write(".cursor/rules/R.mdc", "---\nglobs: b/**\n---\nMine.\n");
    assert_eq!(folder.run(SYNC).status, 0);
    let files: Vec<_> = folder.files_below(".cursor").into_keys().collect();
    assert_eq!(files, [".cursor/rules/R.mdc", ".cursor/rules/r-2.mdc"]);
}

#[test]
#[cfg(any(windows, target_os = "macos"))] // A disk that ignores letter case
fn a_path_is_found_in_another_case_and_nothing_is_written_through_one() {
    let folder = Folder::repository();
    folder
        .write("src/a.ts", "")
        .write(RULE, module("src/**"))
        .write(".Cursor/keep", "");
    assert_eq!(
        folder.run("resolve SRC/A.ts --format json").json()["results"][0]["real_path"],
        "src/a.ts"
    );
    let said = folder.run(SYNC).stderr;
    assert!(said.contains("treats `.Cursor` as the same name"), "{said}");
}

#[test]
#[cfg(target_os = "macos")]
fn a_pattern_matches_however_its_accents_are_encoded() {
    for written in ["caf\u{e9}", "cafe\u{301}"] {
        let folder = Folder::repository();
        folder
            .write("cafe\u{301}/a.ts", "")
            .write(RULE, module(&format!("{written}/**")));
        assert!(
            folder
                .run(&format!("show {written}/a.ts"))
                .stdout
                .contains("A rule for")
        );
        assert_eq!(folder.problems(), [""; 0]);
    }
}

#[test]
fn letter_case_counts_whatever_the_disk_does() {
    let folder = Folder::plain();
    folder.write("a/claude.md", "Text.").write("a/b/AGENTS.md", "Text.");
    let found = folder.run("resolve a/b/x.ts --format json").json();
    assert_eq!(found["results"][0]["path"], "x.ts");
    folder.write("a/.git/keep", "");
    let said = folder.run("check a --tool claude").stdout;
    assert!(said.contains("never loads this file on Linux"), "{said}");
}

#[test]
fn an_import_by_its_absolute_path_loads() {
    let folder = Folder::repository();
    let absolute = crate::folder::with_slashes(&folder.outer.join("app/notes.md"));
    folder
        .write("../app/CLAUDE.md", format!("@{}", absolute.replace(' ', "\\ ")))
        .write("../app/notes.md", "Noted.");
    assert!(folder.run("show a.ts --root ../app").stdout.contains("Noted."));
}

#[cfg(windows)]
mod windows {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::PathBuf;
    use std::process::Stdio;

    use super::*;
    use crate::client::{Client, uri_of};

    const WRONG: &str = "---\nglobs: src/**\n---\nText.\n";
    const OTHER: &str = ".claude/rules/a.md";

    fn project() -> Folder {
        let folder = Folder::repository();
        folder
            .write("src/a.ts", "")
            .write(RULE, WRONG)
            .write("CLAUDE.md", "Root.")
            .commit();
        folder
    }

    fn serves_under(folder: &Folder, spelling: PathBuf) {
        let mut client = Client::start_with(folder.command(), &spelling, json!({}));
        client.expect_problems(&[format!("unknown-key {RULE}")]);
        assert_eq!(
            client.about("whichrules/summary", "src/a.ts")["root"],
            uri_of(&spelling)
        );
        folder.write(RULE, module("src/**"));
        client.expect_problems(&[""; 0]);
    }

    #[test]
    fn a_drive_letter_comes_back_in_the_clients_case() {
        let folder = project();
        let root = folder.root.to_str().unwrap();
        serves_under(&folder, format!("{}{}", root[..1].to_lowercase(), &root[1..]).into());
    }

    #[test]
    fn a_project_on_a_share_is_served_and_compared() {
        let folder = project();
        let share = format!(r"\\localhost\{}", folder.root.to_str().unwrap().replacen(':', "$", 1));
        serves_under(&folder, share.clone().into());
        let ran = folder.finish(folder.command().args(["affected", "--root", &share]));
        assert!(ran.stdout.contains(RULE), "{}{}", ran.stdout, ran.stderr);
    }

    #[test]
    fn a_path_is_found_with_backslashes() {
        let found = project().run(r"resolve src\a.ts --format json").json();
        assert_eq!(found["results"][0]["path"], "src/a.ts");
    }

    #[test]
    fn a_path_may_be_longer_than_260_characters() {
        let (folder, deep) = (project(), "a-folder-with-a-long-name/".repeat(12));
        folder.write(&format!("{deep}CLAUDE.md"), "Deep.");
        assert!(folder.run(&format!("show {deep}a.ts")).stdout.contains("Deep."));
        folder
            .write(&format!("{deep}src/a.ts"), "")
            .write(&format!("{deep}{RULE}"), WRONG);
        let said = folder.run("check --fix").stderr;
        assert!(folder.read(&format!("{deep}{RULE}")).contains("paths"), "{said}");
    }

    #[test]
    fn the_server_reads_a_locked_file_once_it_is_free() {
        let folder = project();
        let held = File::options()
            .read(true)
            .share_mode(0)
            .open(folder.root.join(RULE))
            .unwrap();
        let mut client = Client::start_with(folder.command(), &folder.root, json!({}));
        client.expect_problems(&[format!("unreadable {RULE}")]);
        drop(held);
        client.expect_problems(&[format!("unknown-key {RULE}")]);
    }

    #[test]
    fn a_locked_file_is_waited_for_and_then_named() {
        const OTHERS_MAY_READ: u32 = 1;
        let folder = project();
        folder.write(OTHER, WRONG);
        let lock = |share| {
            File::options()
                .read(true)
                .share_mode(share)
                .open(folder.root.join(RULE))
                .unwrap()
        };
        let held = lock(0);
        assert!(folder.run("check").stdout.contains("another program has locked it"));
        drop(held);

        let held = lock(OTHERS_MAY_READ);
        let said = folder.run("check --fix").stderr;
        assert!(
            said.contains("another program has it open. Nothing was changed"),
            "{said}"
        );
        assert_eq!([folder.read(OTHER), folder.read(RULE)], [WRONG, WRONG]);

        // The other file is written first, so the lock goes while the program waits for it.
        let mut fixing = folder
            .command()
            .args(["check", "--fix"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while std::fs::read_to_string(folder.root.join(OTHER)).is_ok_and(|text| text == WRONG) {
            assert!(fixing.try_wait().unwrap().is_none());
        }
        drop(held);
        assert!(fixing.wait().unwrap().success() && folder.read(RULE).contains("paths"));
    }
}
