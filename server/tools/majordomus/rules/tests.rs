//! Tests for resolving and validating the Majordomus rule set.

use super::rule_set;
use crate::db::memory::Item;
use crate::db::{ToolChoice, View};
use crate::syntax::digest;
use crate::testing::Sample;
use crate::tools::majordomus::tests::{context, header, seed};

const VENDOR: &str = ".ai/repo/rules/vendor/majordomus";

fn rule(id: &str, changes: &str) -> String {
    header(
        &format!(
            "id: {id}\nversion: 1\nkind: rule\ntitle: T\ndescription: D\nstatement: S\nstatus: active\nclass: advisory\ndepends_on: []"
        ),
        changes,
    )
}

fn vendored() -> Sample {
    let text = rule("majordomus.scope", "");
    let manifest = format!(
        "format: ai-rules/v1\nrules:\n  - id: majordomus.scope\n    version: 1\n    file: rules/scope.md\n    sha256: {}\n",
        digest(&text)
    );
    let sample = seed().file(
        ".ai/repo/rules/README.md",
        context("rules", "children:\n  require_contract: false"),
    );
    sample
        .file(&format!("{VENDOR}/manifest.yaml"), manifest)
        .file(&format!("{VENDOR}/rules/scope.md"), text)
}

impl Sample {
    fn rule(self, name: &str, changes: &str) -> Self {
        self.file(&format!(".ai/repo/rules/project/{name}.md"), rule(name, changes))
    }

    fn rule_order(&self) -> Vec<String> {
        rule_set(&self.view())
            .unwrap()
            .rules
            .iter()
            .map(|rule| format!("{} {}", rule.identity, rule.mode.name()))
            .collect()
    }

    /// Returns the problems, after asserting that they void the rule set and leave the context chain intact.
    fn rule_faults(&self) -> Vec<String> {
        assert_eq!((self.rule_order(), self.loads("x")), (vec![], ".ai/README.md".into()));
        self.problems()
            .iter()
            .map(|problem| {
                problem
                    .replace("error ", "")
                    .replace(".ai/repo/rules/project/", "")
                    .replace(VENDOR, "vendor")
            })
            .collect()
    }
}

#[test]
fn the_earliest_rule_whose_dependencies_are_placed_comes_next() {
    let sample = vendored()
        .rule("a", "depends_on: [c@1, majordomus.scope@1]")
        .rule("b", "")
        .rule("c", "")
        .rule("d", "id: c\nversion: 2");
    let sample = sample
        .rule("old", "status: deprecated\ndepends_on: [gone@1]")
        .files(".ai/repo/rules/project/sub/x.md .ai/repo/rules/project/.x.md");
    assert_eq!(
        sample.rule_order(),
        [
            "majordomus.scope@1 none",
            "b@1 none",
            "c@1 none",
            "a@1 none",
            "c@2 none"
        ]
    );
}

#[test]
fn the_block_decides_the_mode() {
    let with = |keys: &str| {
        let value = |key| {
            if matches!(key, "tests" | "enforced_by" | "claims") {
                "[x]"
            } else {
                "x"
            }
        };
        vendored().rule(
            "a",
            &keys.split(' ').fold("x-majordomus:".into(), |block: String, key| {
                format!("{block}\n  {key}: {}", value(key))
            }),
        )
    };
    for (keys, mode) in [
        ("tests", "gated"),
        ("reviewed_because", "reviewed"),
        ("reviewed_because tests", "gated"),
        ("validator category exit_code enforced_by tests", "dispatched"),
    ] {
        assert_eq!(with(keys).rule_order()[1], format!("a@1 {mode}"));
    }
    for (keys, marked) in [
        ("enforced_by tests", "3 enforced_by"),
        ("category tests", "3 category"),
        ("claims", "3 claims"),
        (
            "reviewed_because validator category exit_code enforced_by",
            "3 reviewed_because",
        ),
        ("validator tests", "3 validator"),
        ("validator category exit_code tests", "3 validator"),
        ("validator category exit_code enforced_by", "3 validator"),
    ] {
        assert_eq!(
            with(keys).rule_faults(),
            [format!("invalid-front-matter a.md:{marked}")]
        );
    }
    assert_eq!(with("severity tests").rule_faults(), ["unknown-key a.md:3 severity"]);
}

#[test]
fn each_fault_is_marked_at_its_own_span() {
    for (changes, code, marked) in [
        ("depends_on: [nowhere@1]", "broken-reference", "2 nowhere@1"),
        ("depends_on: [old@1]", "broken-reference", "2 old@1"),
        ("depends_on: [b]", "broken-reference", "2 b"),
        ("depends_on: [a@1]", "cycle", "2 a@1"),
        ("depends_on:", "invalid-front-matter", "1 ---"),
        ("statement:", "invalid-front-matter", "1 ---"),
        ("id project.bad", "invalid-front-matter", "2 id project.bad"),
        ("kind: policy", "invalid-front-matter", "2 policy"),
        ("status: draft", "invalid-front-matter", "2 draft"),
        ("class: fatal", "invalid-front-matter", "2 fatal"),
        ("version: 1.2", "invalid-front-matter", "2 1.2"),
        ("severity: high", "unknown-key", "2 severity"),
    ] {
        let sample = vendored()
            .rule("old", "status: deprecated")
            .rule("b", "depends_on: [a@1]")
            .rule("a", changes);
        assert_eq!(sample.rule_faults(), [format!("{code} a.md:{marked}")], "{changes}");
    }
    assert_eq!(
        vendored().rule("a", "").rule("b", "id: a").rule_faults(),
        ["duplicate-id a.md:2 a", "duplicate-id b.md:2 a"]
    );
    assert_eq!(
        vendored()
            .rule("a", "version: x")
            .rule("b", "depends_on: [a@1, gone@1]")
            .rule_faults()[1..],
        ["broken-reference b.md:2 gone@1"]
    );
    assert_eq!(
        vendored().rule("a", "id: majordomus.scope").rule_faults(),
        ["illegal-override a.md:2 majordomus.scope"]
    );
    for text in ["Plain.\n", "---\nid: a\n"] {
        assert!(
            vendored().file(".ai/repo/rules/project/a.md", text).rule_faults()[0]
                .starts_with("invalid-front-matter a.md:1")
        );
    }
}

#[test]
fn a_cycle_is_shown_as_a_path_and_spares_its_dependants() {
    let sample = vendored()
        .rule("a", "depends_on: [b@1]")
        .rule("b", "depends_on: [a@1]")
        .rule("c", "depends_on: [a@1]");
    assert_eq!(sample.rule_faults(), ["cycle a.md:2 b@1", "cycle b.md:2 a@1"]);
    assert!(sample.diagnostics()[1].message.to_string().ends_with("b@1 → a@1 → b@1"));
}

#[test]
fn a_chain_of_ten_thousand_rules_resolves_and_so_does_its_closing_into_a_cycle() {
    let chain = (0..9999).fold(vendored(), |sample, n| {
        sample.rule(&format!("r{n}"), &format!("depends_on: [r{}@1]", n + 1))
    });
    assert_eq!(
        chain.clone().rule("r9999", "").rule_order()[1..3],
        ["r9999@1 none", "r9998@1 none"]
    );
    assert_eq!(
        rule_set(&chain.rule("r9999", "depends_on: [r0@1]").view())
            .unwrap()
            .problems
            .len(),
        10_000
    );
}

#[test]
fn a_vendored_file_must_be_as_it_was_shipped() {
    let (file, text) = (format!("{VENDOR}/rules/scope.md"), rule("majordomus.scope", ""));
    let edited = vendored().file(&file, format!("{text}More.\n"));
    assert_eq!(edited.problems(), [format!("error vendor-modified {file}")]);
    assert_eq!(edited.rule_order(), ["majordomus.scope@1 none"]);
    assert_eq!(
        vendored().without(&format!("{VENDOR}/manifest.yaml")).rule_faults(),
        ["vendor-modified vendor/rules/scope.md"]
    );
    let renamed = vendored()
        .without(&file)
        .file(&format!("{VENDOR}/rules/stray.md"), &text)
        .rule("a", "depends_on: [majordomus.scope@1]");
    assert_eq!(
        renamed.rule_faults(),
        [
            "vendor-modified vendor/manifest.yaml:5 rules/scope.md",
            "vendor-modified vendor/rules/stray.md"
        ]
    );
    let tabbed = vendored().file(&file, text.replace("kind", "\tkind")).rule_faults();
    assert_eq!(
        tabbed
            .iter()
            .filter(|fault| fault.starts_with("vendor-modified"))
            .count(),
        1
    );
    assert_eq!(seed().rule_order(), [""; 0]);
}

#[test]
fn a_guarded_view_reads_no_private_file_that_a_manifest_leads_to() {
    let manifest = seed().text(".ai/manifest.yaml");
    let vendor = "format: ai-rules/v1\nrules:\n  - file: ../../../../../private/project/a.md\n";
    for (file, text) in [
        (".ai/manifest.yaml", manifest.replace("repo/rules", "../private")),
        (
            ".ai/manifest.yaml",
            manifest.replace("repo/policy.yaml", "../private/project/a.md"),
        ),
        (&*format!("{VENDOR}/manifest.yaml"), vendor.into()),
    ] {
        let sample = seed().file(file, text);
        let sample = sample.with("private/project/a.md", Item::Untracked(rule("a", "").into()));
        let is_read = |view: View| {
            sample.disk.calls.lock().unwrap().clear();
            rule_set(&view).unwrap();
            let calls = sample.disk.calls.lock().unwrap();
            calls.iter().any(|call| call == "read private/project/a.md")
        };
        let view = || View::fixed(sample.disk.clone(), ToolChoice::Usual);
        assert_eq!([is_read(view()), is_read(view().guarded())], [true, false], "{file}");
    }
}
