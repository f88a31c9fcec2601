//! Tests for resolving and validating the Majordomus rule set.

use super::rule_set;
use crate::db::memory::MemoryEntry;
use crate::db::{ToolChoice, View};
use crate::syntax::digest;
use crate::testing::Sample;
use crate::tools::majordomus::tests::{context_document, document_with_front_matter, minimal_majordomus_project};

const VENDOR_FOLDER: &str = ".ai/repo/rules/vendor/majordomus";

/// Returns the text of a valid rule, in whose front matter each line of `changes` replaces or adds a key.
fn rule(id: &str, changes: &str) -> String {
    document_with_front_matter(
        &format!(
            "id: {id}\nversion: 1\nkind: rule\ntitle: T\ndescription: D\nstatement: S\nstatus: active\nclass: advisory\ndepends_on: []"
        ),
        changes,
    )
}

/// Returns a valid project with one vendored rule: a rule that is copied from Majordomus's own package.
fn project_with_vendored_rule() -> Sample {
    let text = rule("majordomus.scope", "");
    let manifest = format!(
        "format: ai-rules/v1\nrules:\n  - id: majordomus.scope\n    version: 1\n    file: rules/scope.md\n    sha256: {}\n",
        digest(&text)
    );
    let sample = minimal_majordomus_project().file(
        ".ai/repo/rules/README.md",
        context_document("rules", "children:\n  require_contract: false"),
    );
    sample
        .file(&format!("{VENDOR_FOLDER}/manifest.yaml"), manifest)
        .file(&format!("{VENDOR_FOLDER}/rules/scope.md"), text)
}

impl Sample {
    /// Adds a project rule whose id and file name are `name`, with `changes` applied to its front matter.
    fn rule(self, name: &str, changes: &str) -> Self {
        self.file(&format!(".ai/repo/rules/project/{name}.md"), rule(name, changes))
    }

    /// Returns each rule in dependency order, as `id@version` followed by how the rule is enforced.
    fn rule_order(&self) -> Vec<String> {
        rule_set(&self.view())
            .unwrap()
            .rules
            .iter()
            .map(|rule| format!("{} {}", rule.id_and_version, rule.mode.name()))
            .collect()
    }

    /// Returns the errors, each as `code file:line marked text`.
    ///
    /// Also asserts that the rule set is empty because of them, and that the chain of context documents still loads.
    fn rule_set_errors(&self) -> Vec<String> {
        assert_eq!(
            (self.rule_order(), self.loaded_paths("x")),
            (vec![], ".ai/README.md".into())
        );
        self.errors_and_warnings()
            .iter()
            .map(|problem| {
                problem
                    .replace("error ", "")
                    .replace(".ai/repo/rules/project/", "")
                    .replace(VENDOR_FOLDER, "vendor")
            })
            .collect()
    }
}

#[test]
fn rules_keep_file_order_but_come_after_their_dependencies() {
    let sample = project_with_vendored_rule()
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
fn the_x_majordomus_keys_decide_how_a_rule_is_enforced() {
    let with_block_keys = |keys: &str| {
        let value = |key| {
            if matches!(key, "tests" | "enforced_by" | "claims") {
                "[x]"
            } else {
                "x"
            }
        };
        project_with_vendored_rule().rule(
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
        assert_eq!(with_block_keys(keys).rule_order()[1], format!("a@1 {mode}"));
    }
    for (keys, line_and_text) in [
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
            with_block_keys(keys).rule_set_errors(),
            [format!("invalid-front-matter a.md:{line_and_text}")]
        );
    }
    assert_eq!(
        with_block_keys("severity tests").rule_set_errors(),
        ["unknown-key a.md:3 severity"]
    );
}

#[test]
fn each_error_is_reported_at_its_own_span() {
    for (changes, code, line_and_text) in [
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
        let sample = project_with_vendored_rule()
            .rule("old", "status: deprecated")
            .rule("b", "depends_on: [a@1]")
            .rule("a", changes);
        assert_eq!(
            sample.rule_set_errors(),
            [format!("{code} a.md:{line_and_text}")],
            "{changes}"
        );
    }
    assert_eq!(
        project_with_vendored_rule()
            .rule("a", "")
            .rule("b", "id: a")
            .rule_set_errors(),
        ["duplicate-id a.md:2 a", "duplicate-id b.md:2 a"]
    );
    assert_eq!(
        project_with_vendored_rule()
            .rule("a", "version: x")
            .rule("b", "depends_on: [a@1, gone@1]")
            .rule_set_errors()[1..],
        ["broken-reference b.md:2 gone@1"]
    );
    assert_eq!(
        project_with_vendored_rule()
            .rule("a", "id: majordomus.scope")
            .rule_set_errors(),
        ["illegal-override a.md:2 majordomus.scope"]
    );
    for text in ["Plain.\n", "---\nid: a\n"] {
        assert!(
            project_with_vendored_rule()
                .file(".ai/repo/rules/project/a.md", text)
                .rule_set_errors()[0]
                .starts_with("invalid-front-matter a.md:1")
        );
    }
}

#[test]
fn a_cycle_is_shown_as_a_path_and_reported_only_on_its_members() {
    let sample = project_with_vendored_rule()
        .rule("a", "depends_on: [b@1]")
        .rule("b", "depends_on: [a@1]")
        .rule("c", "depends_on: [a@1]");
    assert_eq!(sample.rule_set_errors(), ["cycle a.md:2 b@1", "cycle b.md:2 a@1"]);
    assert!(sample.diagnostics()[1].message.to_string().ends_with("b@1 → a@1 → b@1"));
}

#[test]
fn ten_thousand_dependent_rules_are_ordered_or_reported_as_a_cycle() {
    let chain = (0..9999).fold(project_with_vendored_rule(), |sample, n| {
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
    let (file, text) = (format!("{VENDOR_FOLDER}/rules/scope.md"), rule("majordomus.scope", ""));
    let edited = project_with_vendored_rule().file(&file, format!("{text}More.\n"));
    assert_eq!(edited.errors_and_warnings(), [format!("error vendor-modified {file}")]);
    assert_eq!(edited.rule_order(), ["majordomus.scope@1 none"]);
    assert_eq!(
        project_with_vendored_rule()
            .without(&format!("{VENDOR_FOLDER}/manifest.yaml"))
            .rule_set_errors(),
        ["vendor-modified vendor/rules/scope.md"]
    );
    let renamed = project_with_vendored_rule()
        .without(&file)
        .file(&format!("{VENDOR_FOLDER}/rules/stray.md"), &text)
        .rule("a", "depends_on: [majordomus.scope@1]");
    assert_eq!(
        renamed.rule_set_errors(),
        [
            "vendor-modified vendor/manifest.yaml:5 rules/scope.md",
            "vendor-modified vendor/rules/stray.md"
        ]
    );
    let tabbed = project_with_vendored_rule()
        .file(&file, text.replace("kind", "\tkind"))
        .rule_set_errors();
    assert_eq!(
        tabbed
            .iter()
            .filter(|fault| fault.starts_with("vendor-modified"))
            .count(),
        1
    );
    assert_eq!(minimal_majordomus_project().rule_order(), [""; 0]);
}

// A guarded view is one whose output is for other people, so it must not read the user's untracked files.
#[test]
fn a_guarded_view_reads_no_private_file_that_a_manifest_leads_to() {
    let manifest = minimal_majordomus_project().text(".ai/manifest.yaml");
    let vendor = "format: ai-rules/v1\nrules:\n  - file: ../../../../../private/project/a.md\n";
    for (file, text) in [
        (".ai/manifest.yaml", manifest.replace("repo/rules", "../private")),
        (
            ".ai/manifest.yaml",
            manifest.replace("repo/policy.yaml", "../private/project/a.md"),
        ),
        (&*format!("{VENDOR_FOLDER}/manifest.yaml"), vendor.into()),
    ] {
        let sample = minimal_majordomus_project().file(file, text);
        let sample = sample.with("private/project/a.md", MemoryEntry::Untracked(rule("a", "").into()));
        let is_read = |view: View| {
            sample.disk.calls.lock().unwrap().clear();
            rule_set(&view).unwrap();
            let calls = sample.disk.calls.lock().unwrap();
            calls.iter().any(|call| call == "read private/project/a.md")
        };
        let view = || View::of_unchanging_files(sample.disk.clone(), ToolChoice::ConfiguredOrDetected);
        assert_eq!(
            [is_read(view()), is_read(view().refusing_private_files())],
            [true, false],
            "{file}"
        );
    }
}

#[test]
fn a_fleet_rule_joins_the_set_and_is_checked_against_its_manifest() {
    const FOLDER: &str = ".ai/repo/rules/vendor/fleet";
    let (file, text) = (format!("{FOLDER}/rules/ui.v1.md"), rule("fleet.ui", ""));
    let manifest = format!(
        "# ai-fleet-stamp/v1\n# version: 1\n{}\t{file}\trule\trules/ui.v1.md\n",
        digest(&text)
    );
    let sample = project_with_vendored_rule()
        .file(&format!("{FOLDER}/MANIFEST"), &manifest)
        .file(&file, &text)
        .rule("project.a", "depends_on: [fleet.ui@1]");
    assert!(sample.errors_and_warnings().is_empty() && sample.rule_order()[1].starts_with("fleet.ui@1"));
    for (changed, cause) in [
        (
            sample.clone().file(&file, format!("{text}More.")),
            "no longer matches its hash",
        ),
        (
            sample.clone().file(&format!("{FOLDER}/rules/x.md"), "X."),
            "is not listed",
        ),
        (
            sample.clone().file(&format!("{FOLDER}/MANIFEST"), &manifest[20..]),
            "the first line is not",
        ),
        (sample.clone().without(&file), "is listed, but is no file"),
    ] {
        assert!(
            changed.messages().iter().any(|message| message.contains(cause)),
            "{cause}"
        );
    }
}
