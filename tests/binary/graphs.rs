//! Rules, workflows, briefings and their ids.

use insta::assert_snapshot;
use serde_json::json;

use crate::client::{Client, range};
use crate::folder::Folder;

const AUDIT: &str = ".ai/repo/rules/project/audit.v1.md";
const CENTS: &str = ".ai/repo/rules/project/cents.v1.md";

#[test]
fn rules_are_listed_until_one_is_broken() {
    let folder = Folder::fixture("majordomus");
    assert_snapshot!(folder.run("rules").stdout);
    assert_eq!(
        folder.run("rules --format json").json()["rules"][1]["depends_on"],
        json!(["project.cents@1"])
    );
    assert!(folder.run("explain lib").stdout.contains("3 rules"));
    let ran = folder
        .write(CENTS, folder.read(CENTS).replace("version: 1", "version: 2"))
        .run("rules --format json");
    assert_eq!(
        (ran.status, ran.json()),
        (1, json!({"version": 1, "valid": false, "rules": []}))
    );
    assert!(folder.run("rules").stdout.contains("write `project.cents@2`"));
    assert_eq!(folder.run("resolve lib").status, 0);
}

#[test]
fn a_workflow_in_each_format() {
    let folder = Folder::fixture("elowen");
    assert_snapshot!(folder.run("workflow workflow.json").stdout);
    assert_eq!(
        folder.run("workflow workflow.json --format json").json()["stages"],
        json!([["inspect"], ["code", "docs"], ["review"]])
    );
    folder.write(
        "odd.json",
        r#"[{"id": "a\"]<b>", "task": "t"}, {"id": "end", "task": "t", "deps": ["a\"]<b>"]}]"#,
    );
    assert_eq!(
        folder.run("workflow odd.json --format mermaid").stdout,
        "flowchart LR\n  n0[\"a#34;#93;#60;b#62;\"]\n  n1[\"end\"]\n  n0 --> n1\n"
    );
    assert_eq!(
        folder
            .write("odd.json", r#"[{"task": ""}]"#)
            .run("workflow odd.json")
            .status,
        1
    );
    assert_eq!(folder.write("odd.json", "{}").run("workflow odd.json").status, 2);
}

#[test]
fn show_drops_whole_documents_least_specific_first() {
    let folder = Folder::fixture("elowen");
    let whole = folder.run("show src/api/users.ts").stdout;
    assert_snapshot!(whole);
    for budget in 0..=whole.lines().count() {
        let ran = folder.run(&format!("show src/api/users.ts --budget-lines {budget}"));
        let (kept, dropped) = ran
            .stdout
            .split_at(ran.stdout.find("Dropped").unwrap_or(ran.stdout.len()));
        assert!(
            whole.ends_with(kept) && (kept.is_empty() || kept.starts_with("==> ")),
            "{budget}: {kept}"
        );
        assert_eq!(kept.matches("==> ").count() + dropped.lines().count(), 4);
        assert_eq!(
            (ran.stdout.lines().count() <= budget, ran.stderr.is_empty()),
            (budget >= 4, budget >= 4)
        );
        assert_eq!(dropped.is_empty(), budget == whole.lines().count());
    }
}

#[test]
fn ids_lead_to_their_declarations_and_back() {
    let folder = Folder::fixture("majordomus");
    let mut client = Client::start(&folder);
    assert_eq!(
        client.at("textDocument/definition", AUDIT, (9, 15)),
        json!([{"uri": client.uri(CENTS), "range": range((1, 4), (1, 17))}])
    );
    assert_eq!(
        client.at("textDocument/references", CENTS, (1, 6)),
        json!([{"uri": client.uri(AUDIT), "range": range((9, 13), (9, 28))}])
    );
    client.open(
        "lib/payments/README.md",
        &folder
            .read("lib/payments/README.md")
            .replace("extend", "replace\nsupersedes: [ai.repo]"),
    );
    assert_eq!(
        client.at("textDocument/definition", "lib/payments/README.md", (10, 15))[0]["uri"],
        client.uri(".ai/repo/README.md")
    );
}

#[test]
fn a_workflow_is_explained_and_checked_while_typing() {
    let folder = Folder::fixture("elowen");
    let mut client = Client::start(&folder);
    client.open("workflow.json", &folder.read("workflow.json"));
    assert_snapshot!(client.hover("workflow.json", (6, 14)).unwrap());
    assert_eq!(
        client
            .at("textDocument/references", "workflow.json", (3, 14))
            .as_array()
            .unwrap()
            .len(),
        2
    );
    client.edit("workflow.json", (4, 13), (4, 17), "build");
    client.expect_problems(&["broken-reference workflow.json"]);
}
