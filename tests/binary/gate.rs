//! The one check that a team can require, and how an intended change passes it.

use serde_json::Value;

use crate::folder::{Folder, module};

const RULE: &str = ".claude/rules/db.md";

fn on_branch() -> Folder {
    let folder = Folder::repository();
    folder
        .write(
            "CLAUDE.md",
            "# Shop\n\n## Style\n\nUse tabs.\n\n## Queries\n\nUse transactions.\n",
        )
        .write(RULE, module("db/**"));
    folder.write(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nBe brief.\n");
    folder.write("db/a.sql", "select 1;\n").write("db/b.ts", "").commit();
    folder.git("branch base");
    folder
}

fn statuses(folder: &Folder) -> [i32; 4] {
    [
        "check --base base --deny-warnings",
        "diff --base base --fail-on lost",
        "diff --base base --fail-on narrowed",
        "diff --base base --fail-on lost,removed",
    ]
    .map(|command| folder.run(command).status)
}

#[test]
fn a_deliberate_narrowing_is_no_loss() {
    let folder = on_branch();
    folder.write(RULE, module("db/*.sql"));
    assert_eq!(statuses(&folder), [0, 0, 1, 0]);
    folder.write(RULE, module("db/*.py"));
    assert_eq!(statuses(&folder), [1, 1, 0, 1]);

    let folder = on_branch();
    assert_eq!(
        folder.run("split CLAUDE.md --section Queries --paths **/*.sql").status,
        0
    );
    assert_eq!(statuses(&folder), [0, 0, 1, 0]);
    let report = folder.run("diff").stdout;
    assert_eq!(report.matches("moved to").count(), 1, "{report}");
}

#[test]
fn a_loss_fails_until_it_is_accepted() {
    let folder = on_branch();
    folder.git("mv db/a.sql a.sql");
    assert_eq!(statuses(&folder), [1, 1, 0, 1]);
    let issues: Value = serde_json::from_str(&folder.run("check --base base --format gitlab").stdout).unwrap();
    assert_eq!(
        (&issues[0]["check_name"], &issues[0]["location"]["path"]),
        (&"lost-rule".into(), &RULE.into())
    );
    assert!(
        folder
            .run("check --base base --format markdown")
            .stdout
            .contains("lost-rule")
    );
    let accepted = folder.run(&format!("diff --fail-on lost --accept {RULE} --format json"));
    assert_eq!(
        (accepted.status, &accepted.json()["changes"][0]["accepted"]),
        (0, &true.into())
    );
    folder.write(".git/message", format!("Move a query\n\nRules-Accept: {RULE}\n"));
    folder.git("commit -qF .git/message");
    assert_eq!(statuses(&folder), [0; 4]);
    assert!(folder.run("diff --base base").stdout.contains("(accepted)"));
}

#[test]
fn deleting_a_whole_rule_fails() {
    let folder = on_branch();
    folder.git(&format!("rm -q {RULE}"));
    assert_eq!(statuses(&folder), [1, 0, 0, 1]);
}

#[test]
fn a_stale_path_stays_old_when_a_split_separates_the_places_that_name_it() {
    let folder = Folder::repository();
    folder.write("db/a.sql", "").write("db/old.md", "Old.\n").commit();
    let text = "# Shop\n\nRead `db/old.md`.\n\n## Queries\n\nSee [this](db/old.md), and `db/old.md`.\n";
    folder.git("rm -q db/old.md");
    folder.write("CLAUDE.md", text).commit();
    assert_eq!(folder.run("check --deny-warnings").status, 1);
    assert_eq!(folder.run("split CLAUDE.md --section Queries --paths db/**").status, 0);
    let gate = folder.run("check --base HEAD --deny-warnings");
    assert_eq!(gate.status, 0, "{}", gate.stdout);
    folder.write("CLAUDE.md", text);
    assert_eq!(folder.run("check --base HEAD --deny-warnings").status, 1);
}

#[test]
fn a_generated_copy_whose_pattern_had_to_be_widened_does_not_fail_the_drift_check() {
    let folder = Folder::repository();
    folder
        .write("go.mod", "")
        .write("tools/go.mod", "")
        .write(".github/skills/.gitkeep", "")
        .write(RULE, module("/go.mod"));
    assert_eq!(
        folder.run("sync --from claude --to copilot-cli,cursor --force").status,
        0
    );
    let drift = folder.run("drift --check");
    assert!(
        drift.status == 0 && drift.stdout.contains("tools/go.mod"),
        "{}",
        drift.stdout
    );
}

#[test]
fn a_rule_for_several_folders_is_no_gap_that_an_agent_with_only_folder_files_can_close() {
    let folder = Folder::repository();
    folder
        .write("db/a.sql", "")
        .write("web/a.ts", "")
        .write("opencode.json", "{}");
    let drift_status = |patterns: &str| {
        folder.write(RULE, format!("---\npaths: [{patterns}]\n---\nUse cents.\n"));
        folder.run("drift --check").status
    };
    assert_eq!([drift_status("/db/**"), drift_status("/db/**, /web/**")], [1, 0]);
}
