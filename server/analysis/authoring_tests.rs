//! Completion, fixes, the reverse look-up and budgets.

use proptest::prelude::*;

use super::check::Inventory;
use super::completion::Form;
use super::fix::{edited, fix_all, is_sound};
use super::governed::Search;
use super::resolve::resolve;
use super::tests::{PLACES, any_project, any_text};
use crate::loaders::majordomus::tests::{context, seed};
use crate::model::{Diagnostic, Filters, Target};
use crate::project::View;
use crate::syntax::path;
use crate::testing::{NONE, Sample, scoped, seeded};

const MODULE: &str = ".elowen/rules/m.md";
const RULE: &str = ".claude/rules/r.md";
const MDC: &str = ".cursor/rules/r.mdc";
const INSTRUCTIONS: &str = ".github/instructions/r.instructions.md";
const CONTEXT: &str = ".ai/repo/x.md";

fn project() -> Sample {
    let mut sample = Sample::default();
    sample.disk = seed().files("src/api/a.ts src/ui/b.tsx dist/c.js .elowen/x").file(".gitignore", "dist").disk;
    sample
}

fn check(view: &View) -> Vec<Diagnostic> {
    Inventory::take(view, []).diagnostics(view)
}

/// What is offered at the `|`.
fn offered(file: &str, text: &str) -> Vec<String> {
    let view = project().file(file, text.replace('|', "")).view();
    Form::of(&view, file)
        .unwrap()
        .suggestions(&view, text.find('|').unwrap())
        .into_iter()
        .map(|suggestion| suggestion.text)
        .collect()
}

#[test]
fn completion_works_in_half_typed_files() {
    for (file, text, expected) in [
        (MODULE, "---\npa|", &["paths: "][..]),
        (MODULE, "---\npaths:\n  - \"src/|\n---\n", &["api/", "ui/"]),
        (MODULE, "---\npaths: [a]\n---\n|", &[]),
        (MDC, "---\nglobs: *.ts,|\n---\n", &[".ai/", ".cursor/", ".elowen/", "lib/", "src/"]),
        (MDC, "---\nglobs:\n|\nalwaysApply: true\n---\n", &["description: "]),
        (MDC, "---\nalwaysApply:|\n---\n", &[" true", " false"]),
        (CONTEXT, "---\nscope: s|", &["subtree", "directory", "explicit"]),
        (CONTEXT, "---\nproviders: [|", &["\"*\"", "agents", "claude-code"]),
        (CONTEXT, "---\nkind: context\nid: x\nsupersedes: |", &["[layer]", "[repo]"]),
        (CONTEXT, "---\nchildren:\n  exempt: []\n  |", &["require_contract: "]),
        (".ai/manifest.yaml", "schema: ai-repository/v1\nlocal:\n  tracked: |", &["true", "false"]),
        ("workflow.json", r#"[{"id": "a\"", "task": "t", "deps": ["|]}, {"id": "b"}]"#, &["a\\"]),
        ("workflow.json", r#"{"nodes": [{"task": "t"}], "fork": true, |"#, &["\"title\": ", "\"background\": "]),
    ] {
        assert_eq!(offered(file, text), expected, "{text}");
    }
}

#[test]
fn the_header_offered_to_an_empty_document_is_valid() {
    for file in [MODULE, RULE, MDC, INSTRUCTIONS, CONTEXT, ".ai/repo/rules/project/My rule.md", "workflow.json"] {
        let sample = project().file(".ai/repo/README.md", context("repo", "children:\n  require_contract: false"));
        let header = &offered(file, "|")[0];
        assert_eq!(
            sample
                .file(file, if file.ends_with("json") { header.clone() } else { format!("{header}Text.\n") })
                .problems(),
            NONE,
            "{header}"
        );
    }
}

#[test]
fn a_fix_touches_its_span_alone() {
    let replacing = |id| context("x", &format!("composition: replace\nsupersedes: [{id}]"));
    for (file, before, after) in [
        (
            MODULE,
            "\u{feff}---\r\n# why\r\nglobs: src/** # ours\r\n---\r\nx".into(),
            "\u{feff}---\r\n# why\r\npaths: [\"src/**\"] # ours\r\n---\r\nx".into(),
        ),
        (
            MODULE,
            "---\r\npaths:\r\n  - ./src/*.{a,b}\r\n---\r\n".into(),
            "---\r\npaths:\r\n  - \"src/*.a\"\r\n  - \"src/*.b\"\r\n---\r\n".into(),
        ),
        (MODULE, "<!-- c -->\n---\npaths: [a]\n---\nx".into(), "---\npaths: [a]\n---\n<!-- c -->\nx".into()),
        (MODULE, scoped(&["/src/**"]), scoped(&["/src/**"])),
        (RULE, "---\nglobs:\n  - **/*.ts\n---\nx".into(), "---\npaths:\n  - \"**/*.ts\"\n---\nx".into()),
        (
            INSTRUCTIONS,
            "---\napplyTo:\n  - '*.ts'\n  - src/**\n---\nx".into(),
            "---\napplyTo: \"*.ts,src/**\"\n---\nx".into(),
        ),
        (CONTEXT, context("x", "tracks: [lib] # why"), context("x", "# why\ntracks: [lib]")),
        (CONTEXT, replacing("repoo"), replacing("repo")),
        (CONTEXT, replacing("layerr"), replacing("layerr")),
    ] {
        let mut view = project().file(file, &before).view();
        assert_eq!(fix_all(&mut view, &check, |_| true).remove(file).map_or(before, |rewrite| rewrite.after), after);
    }
}

#[test]
fn no_fix_for_one_tool_breaks_the_file_for_another() {
    let mut view = project().file(MDC, "---\nglobs: src/**\n---\nText.").link(RULE, "../../.cursor/rules/r.mdc").view();
    assert!(fix_all(&mut view, &check, |_| true).is_empty());
}

#[test]
fn a_budget_is_passed_at_one_line_of_one_document() {
    let sample = Sample::default()
        .file("AGENTS.md", "1234\n")
        .file("a/AGENTS.md", "12\n45\n")
        .file(MODULE, scoped(&["**/*.ts"]))
        .files("a/b/c.ts");
    let with = |budget: &str| sample.clone().file("whichrules.toml", format!("[budget]\n{budget}")).problems();
    assert_eq!(with("always_bytes = 8"), ["warning over-budget a/AGENTS.md:2 45"]);
    assert_eq!(with("always_bytes = 11\nchain_bytes = 45"), ["warning over-budget .elowen/rules/m.md:5 A rule."]);
    assert_eq!(with("chain_bytes = 100"), NONE);
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn after_a_fix_its_diagnostic_is_gone_and_no_error_is_new(sample in any_project()) {
        let mut view = sample.view();
        let before = check(&view);
        for fault in before.iter().filter(|fault| fault.fix.is_some()).filter(|fault| is_sound(&mut view, &check, fault)) {
            let (text, edits) = (sample.view().text(&fault.path).unwrap().text.clone(), &fault.fix.as_ref().unwrap().edits);
            let fixed = edited(&text, edits);
            prop_assert!(fixed.starts_with(&text[..edits[0].span.start]) && fixed.ends_with(&text[edits[edits.len() - 1].span.end..]));
            let after = sample.clone().file(&fault.path, fixed).diagnostics();
            sample.clone().file(&fault.path, text);
            let count = |all: &[Diagnostic]| all.iter().filter(|other| (&other.path, &other.message) == (&fault.path, &fault.message)).count();
            prop_assert!(count(&after) < count(&before), "{fault:?}");
            let was_there = |error: &Diagnostic| before.iter().any(|old| old.is_error() && (&old.path, old.code) == (&error.path, error.code));
            prop_assert!(after.iter().filter(|found| found.is_error()).all(was_there));
        }
        fix_all(&mut view, &check, |_| true);
        prop_assert!(fix_all(&mut view, &check, |_| true).is_empty(), "a second run changed something");
    }

    #[test]
    fn governed_files_are_those_whose_chain_holds_the_document(sample in any_project()) {
        let view = sample.files("src/b/d.js lib/e.ts .ai/repo/f.txt").view();
        let tree = view.tree();
        let files = tree.folders.iter().flat_map(|(folder, listing)| listing.files().map(|name| path::join(folder, name)));
        let answers: Vec<_> = files.map(|file| resolve(&view, &Target::file(file), &Filters::default())).collect();
        for document in PLACES {
            let holding = answers.iter().filter(|answer| answer.rows().iter().any(|row| row.entry.document.path == *document));
            let found = Search::new(&view, document, usize::MAX).map(|mut search| (search.run(&view, || true), search.files).1);
            prop_assert_eq!(found.unwrap_or_default(), holding.map(|answer| answer.target.path.clone()).collect::<Vec<_>>(), "{}", document);
        }
    }

    #[test]
    fn completion_edits_lie_before_the_cursor(file in prop::sample::select(PLACES), text in any_text()) {
        let view = project().file(file, &text).view();
        for (form, offset) in Form::of(&view, file).iter().flat_map(|form| text.char_indices().map(move |(offset, _)| (form, offset))) {
            form.key_at(offset);
            prop_assert!(form.suggestions(&view, offset).iter().all(|suggestion| text.get(suggestion.span.clone()).is_some() && suggestion.span.end == offset));
        }
    }
}
