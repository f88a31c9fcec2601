//! Tests for fixes, and for the checks that keep them from causing regressions.
//!
//! `CLAUDE_RULE_PATH`, `CURSOR_RULE_PATH`, `COPILOT_RULE` and `ELOWEN_RULE` are the paths of a rule for Claude Code, Cursor, Copilot and Elowen.
//! `MAJORDOMUS_CONTEXT` is the path of a Majordomus context document.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::Repairs;
use crate::analysis::edit::verify::{self, PlannedChange, Regression, RegressionSeverity};
use crate::analysis::edit::{fix, preview};
use crate::analysis::resolve::resolve;
use crate::analysis::tests::any_project;
use crate::model::{Code, Diagnostic, FileChange, Filters, RealPath, Severity, Target};
use crate::render::reports::regression;
use crate::syntax::front_matter;
use crate::testing::{
    CLAUDE_RULE_PATH, COPILOT_RULE, CURSOR_RULE_PATH, ELOWEN_RULE, MAJORDOMUS_CONTEXT, Sample, config_with_case_count,
    rule_text_with_patterns,
};
use crate::tools::majordomus::tests::{context_document, minimal_majordomus_project};

const SOURCE_FILES: &str = "src/api/a.ts src/ui/b.tsx src/c.a src/c.b tool.py stub.pyi";

/// Returns a project with a minimal Majordomus layer and the files in `SOURCE_FILES`.
fn project() -> Sample {
    let mut sample = Sample::default();
    sample.disk = minimal_majordomus_project().files(SOURCE_FILES).disk;
    sample
}

fn repair(sample: &Sample) -> Repairs {
    fix::repair(&sample.view(), &[], &|_| true)
}

/// Returns the project with all safe fixes applied.
fn repaired(sample: &Sample) -> Sample {
    repair(sample)
        .changes
        .values()
        .fold(sample.clone(), |sample, (change, _)| {
            sample.file(&change.file, &change.after)
        })
}

/// Asserts that no fix is applied, and returns the reasons why the fixes were withheld.
fn withheld_reasons(sample: &Sample) -> Vec<String> {
    let repairs = repair(sample);
    assert!(repairs.changes.is_empty(), "{:?}", repairs.changes);
    repairs
        .withheld
        .iter()
        .map(|(file, caused_regression)| regression::clause(caused_regression, Some(file)))
        .collect()
}

fn regressions(sample: &Sample, step: PlannedChange) -> Vec<Regression> {
    let may_walk = true;
    verify::verify_steps(&preview::for_every_tool(&sample.view()), [step], may_walk)
}

fn with_front_matter(lines: &str) -> String {
    format!("---\n{lines}\n---\nText.\n")
}

#[test]
fn a_fix_changes_only_its_own_span() {
    let replacing = |id| context_document("x", &format!("composition: replace\nsupersedes: [{id}]"));
    for (file, before, after) in [
        (
            ELOWEN_RULE,
            "\u{feff}---\r\n# why\r\nglobs: src/** # ours\r\n---\r\nx".into(),
            "\u{feff}---\r\n# why\r\npaths: [\"src/**\"] # ours\r\n---\r\nx".into(),
        ),
        (
            ELOWEN_RULE,
            "---\r\npaths:\r\n  - ./src/*.{a,b}\r\n---\r\n".into(),
            "---\r\npaths:\r\n  - \"src/*.a\"\r\n  - \"src/*.b\"\r\n---\r\n".into(),
        ),
        (
            ELOWEN_RULE,
            "<!-- c -->\n---\npaths: [tool.py]\n---\nx".into(),
            "---\npaths: [tool.py]\n---\n<!-- c -->\nx".into(),
        ),
        (
            ELOWEN_RULE,
            rule_text_with_patterns(&["/src/**"]),
            rule_text_with_patterns(&["/src/**"]),
        ),
        (
            ELOWEN_RULE,
            with_front_matter("paths: >\n  src/**"),
            with_front_matter("paths: >\n  src/**"),
        ),
        (
            ELOWEN_RULE,
            with_front_matter("paths:\n  * src/**"),
            with_front_matter("paths:\n  * src/**"),
        ),
        (
            ELOWEN_RULE,
            with_front_matter("paths:\n  - >-\n    ./src/**"),
            with_front_matter("paths:\n  - >-\n    src/**"),
        ),
        (
            CLAUDE_RULE_PATH,
            with_front_matter("globs:\n  - **/*.ts"),
            with_front_matter("paths:\n  - \"**/*.ts\""),
        ),
        (
            CLAUDE_RULE_PATH,
            with_front_matter("paths: >\n  ./src/**"),
            with_front_matter("paths: >\n  /src/**"),
        ),
        (
            CLAUDE_RULE_PATH,
            with_front_matter("paths: | # why\n  ./src/**, ./*.py"),
            with_front_matter("paths: | # why\n  /src/**, /*.py"),
        ),
        (
            CLAUDE_RULE_PATH,
            with_front_matter("paths: “src/**, tool.py”"),
            with_front_matter("paths: \"src/**, tool.py\""),
        ),
        (
            COPILOT_RULE,
            with_front_matter("applyTo:\n  - '*.ts'\n  - src/**"),
            with_front_matter("applyTo: \"*.ts,src/**\""),
        ),
        (
            COPILOT_RULE,
            with_front_matter("applyTo: “**/*.py,**/*.pyi”"),
            with_front_matter("applyTo: \"**/*.py,**/*.pyi\""),
        ),
        (
            MAJORDOMUS_CONTEXT,
            context_document("x", "tracks: [lib] # why"),
            context_document("x", "# why\ntracks: [lib]"),
        ),
        (MAJORDOMUS_CONTEXT, replacing("repoo"), replacing("repo")),
        (MAJORDOMUS_CONTEXT, replacing("layerr"), replacing("layerr")),
    ] {
        assert_eq!(
            repaired(&project().file(file, &before)).view().text(file).unwrap().text,
            after
        );
    }
}

#[test]
fn a_rule_is_not_scoped_to_nothing() {
    let sources = || Sample::default().files("a.ts src/b.ts");
    for (file, text, tool) in [
        (CLAUDE_RULE_PATH, with_front_matter("path: /docs/style"), "Claude Code"),
        (
            CLAUDE_RULE_PATH,
            with_front_matter("paths:\n  - **/*.go"),
            "Claude Code",
        ),
        (
            ELOWEN_RULE,
            format!("\n{}", with_front_matter("paths: [gone.ts]")),
            "Elowen",
        ),
    ] {
        assert_eq!(
            withheld_reasons(&sources().file(file, text)),
            [format!("{tool} would load it for no file, down from 3")]
        );
    }
    // Copilot also reads Claude Code's rules, but a pattern with a leading `/` matches nothing for Copilot.
    let shared = sources()
        .files(".github/copilot-instructions.md")
        .file(CLAUDE_RULE_PATH, with_front_matter("globs: /src/**"));
    assert_eq!(
        withheld_reasons(&shared),
        ["Copilot would load it for no file, down from 4"]
    );
}

#[test]
fn a_rule_is_not_scoped_to_its_own_file_or_to_files_that_are_not_walked() {
    let alone = Sample::default()
        .files("a.ts")
        .file(CLAUDE_RULE_PATH, with_front_matter("path: '*.md'"));
    assert_eq!(
        withheld_reasons(&alone),
        ["Claude Code would load it for no file, down from 2"]
    );
    assert_eq!(repair(&alone.files("README.md")).changes.len(), 1);

    let ignored = Sample::default()
        .file(".gitignore", "pkg")
        .files("pkg/a.ts")
        .file("pkg/.claude/rules/r.md", with_front_matter("path: /docs/style"));
    let repairs = fix::repair(&ignored.view(), &["pkg"], &|_| true);
    assert_eq!((repairs.changes.len(), repairs.withheld.len()), (0, 1));
}

#[test]
fn no_fix_breaks_the_file_for_another_tool_even_one_that_the_config_hides() {
    let linked = Sample::default()
        .files(SOURCE_FILES)
        .file(CURSOR_RULE_PATH, with_front_matter("globs: src/**"))
        .link(CLAUDE_RULE_PATH, "../../.cursor/rules/r.mdc");
    for config in [
        "",
        "exclude = ['.cursor']",
        "tools = ['claude']",
        "severity.cycle = 'off'",
    ] {
        assert_eq!(
            withheld_reasons(&linked.clone().file("whichrules.toml", config)),
            ["Cursor would no longer load it"],
            "{config}"
        );
    }
}

#[test]
fn a_withheld_fix_does_not_block_other_fixes() {
    let sample = Sample::default()
        .files(SOURCE_FILES)
        .file(ELOWEN_RULE, rule_text_with_patterns(&["./gone/**", "./src/**"]))
        .file(CLAUDE_RULE_PATH, with_front_matter("path: /docs/style"))
        .file(".claude/rules/s.md", with_front_matter("globs: src/**"));
    let view = repaired(&sample).view();
    assert_eq!(
        view.text(ELOWEN_RULE).unwrap().text,
        "---\npaths:\n  - './gone/**'\n  - \"src/**\"\n---\nA rule.\n"
    );
    assert_eq!(
        view.text(".claude/rules/s.md").unwrap().text,
        with_front_matter("paths: src/**")
    );
    assert_eq!(
        repair(&sample)
            .withheld
            .keys()
            .map(RealPath::as_str)
            .collect::<Vec<_>>(),
        [CLAUDE_RULE_PATH, ELOWEN_RULE]
    );
}

#[test]
fn losing_body_text_or_an_unedited_document_is_a_regression() {
    let first_regression = |sample: Sample, file: &str, after: &str| {
        let (file, before) = (
            RealPath::from_already_resolved(file),
            sample.view().text(file).map(|source| source.text.clone()),
        );
        let change = FileChange::of(file.clone(), before, Some(after.into()));
        regression::clause(
            &regressions(
                &sample,
                PlannedChange {
                    moves_to: None,
                    change,
                    tools_meant_to_change: Vec::new(),
                },
            )[0],
            Some(&file),
        )
    };
    let claude = || Sample::of("claude").file("AGENTS.md", "- one\n- two\n");
    assert_eq!(
        first_regression(claude(), "AGENTS.md", "- one\n"),
        "Claude Code would no longer get \"two\" from it"
    );
    assert_eq!(
        first_regression(claude(), "CLAUDE.md", "New."),
        "Claude Code would lose `AGENTS.md` for 1 file"
    );
}

fn damaged_front_matter() -> impl Strategy<Value = String> {
    let pattern = || r"(\./|/|)(src/\*\*|src/api/|\*\*/\*\.py|\*\.\{ts,tsx\}|gone/\*\*|tool\.py|\*\*/\*\.go)";
    let quoted = move || {
        (pattern(), 0..5_usize).prop_map(|(text, quote_style)| {
            let (open, close) = [("", ""), ("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’")][quote_style];
            format!("{open}{text}{close}")
        })
    };
    let quoted_patterns = move || prop::collection::vec(quoted(), 1..4);
    let value = prop_oneof![
        (quoted_patterns(), ", ?").prop_map(|(items, comma)| format!(" {}", items.join(&comma))),
        (pattern(), pattern()).prop_map(|(first, second)| format!(" “{first},{second}”")),
        quoted_patterns().prop_map(|items| format!(" [{}]", items.join(", "))),
        (quoted_patterns(), "(|  |\t)(-|-|-|\\*|\\+|•|–) ")
            .prop_map(|(items, bullet)| items.iter().map(|item| format!("\n{bullet}{item}")).collect()),
        (quoted_patterns(), "(>|\\||>-|\\|\\+)")
            .prop_map(|(items, style)| format!(" {style}\n  {}", items.join("\n  "))),
        (pattern(), "(>|>-|\\|)").prop_map(|(item, style)| format!("\n  - {style}\n    {item}")),
    ];
    let optional_line = "(|description: Kept as it is\n|# a comment\n)";
    (
        "(|\u{feff})",
        optional_line,
        "paths|paths|globs|applyTo|path",
        value,
        optional_line,
        "\n|\r\n",
    )
        .prop_map(|(bom, above, key, value, below, line_ending)| {
            format!("{bom}---\n{above}{key}:{value}\n{below}---\n# Title\n\nThe rule.\n").replace('\n', &line_ending)
        })
}

/// Generates a project with one damaged rule, which some tools may read through a link.
fn damaged_project() -> impl Strategy<Value = (Sample, &'static str)> {
    let rule_path = || prop::sample::select(&[ELOWEN_RULE, CLAUDE_RULE_PATH, CURSOR_RULE_PATH, COPILOT_RULE][..]);
    let config = "|||exclude = \\['\\.cursor'\\]|severity\\.unknown-key = 'off'";
    (
        damaged_front_matter(),
        rule_path(),
        prop::option::weighted(0.3, rule_path()),
        any::<bool>(),
        config,
    )
        .prop_map(|(text, file, link, has_copilot, config)| {
            let mut sample = Sample::default().files(SOURCE_FILES).file("whichrules.toml", config);
            if let Some(link) = link {
                sample = sample.link(link, &format!("../../{file}"));
            }
            (
                sample
                    .files(if has_copilot {
                        ".github/copilot-instructions.md"
                    } else {
                        ""
                    })
                    .file(file, text),
                file,
            )
        })
}

/// Returns the files whose chain has each document, by tool and document, without using file classes or a comparison.
fn governed_files(sample: &Sample) -> BTreeMap<(&'static str, RealPath), BTreeSet<String>> {
    let (view, mut governed_files) = (sample.view(), BTreeMap::<_, BTreeSet<_>>::new());
    let files: Vec<String> = sample.disk.items.lock().unwrap().keys().cloned().collect();
    for file in files {
        for chain in resolve(&view, &Target::file(&file), &Filters::default()).chains {
            for entry in chain.documents {
                governed_files
                    .entry((chain.tool.id, entry.document.real.clone()))
                    .or_default()
                    .insert(file.clone());
            }
        }
    }
    governed_files
}

/// Counts the diagnostics by file, code, severity and tool, with the project's configuration file removed.
fn diagnostic_counts(sample: &Sample) -> BTreeMap<(String, Code, Severity, &'static str), usize> {
    let mut counts = BTreeMap::new();
    let sample = sample.clone().without("whichrules.toml");
    for diagnostic in sample
        .diagnostics()
        .iter()
        .filter(|diagnostic| diagnostic.code != Code::DeadGlob || diagnostic.severity <= Severity::Warning)
    {
        for tool in &diagnostic.tools {
            let file = sample.view().real_path(&diagnostic.path).to_string();
            *counts
                .entry((file, diagnostic.code, diagnostic.severity, tool.id))
                .or_default() += 1;
        }
    }
    counts
}

#[test]
fn fixing_damaged_front_matter_is_idempotent_minimal_and_free_of_regressions() {
    let (changed, narrowed) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    proptest!(config_with_case_count(1200), |((sample, file) in damaged_project())| {
        let fixed = repaired(&sample);
        let [before, after] = [&sample, &fixed].map(|side| side.view().text(file).unwrap().text.clone());
        if before == after {
            return Ok(());
        }
        changed.set(changed.get() + 1);
        prop_assert!(repair(&fixed).changes.is_empty(), "a second run changed {after:?}");

        let outside_the_value = |text: &str| {
            let block = front_matter::find(text).unwrap();
            let is_kept = |line: &&str| line.starts_with("description") || line.starts_with('#');
            let kept: String = text[block.inner.clone()].split_inclusive('\n').filter(is_kept).collect();
            [&text[..block.inner.start], &kept, &text[block.inner.end..]].concat()
        };
        prop_assert_eq!(outside_the_value(&before), outside_the_value(&after));
        let bare_line_feeds = |text: &str| text.replace("\r\n", "").contains('\n');
        prop_assert_eq!(bare_line_feeds(&before), bare_line_feeds(&after));

        let counts_before = diagnostic_counts(&sample);
        for (kind, count) in diagnostic_counts(&fixed) {
            prop_assert!(Some(&count) <= counts_before.get(&kind), "new: {kind:?} in {after:?}");
        }
        let governed_after = governed_files(&fixed);
        for ((tool, document), files) in governed_files(&sample) {
            let files_after = governed_after.get(&(tool, document.clone()));
            prop_assert!(files_after.is_some(), "{tool} lost {document} by {after:?}");
            if !files.is_subset(files_after.unwrap()) {
                narrowed.set(narrowed.get() + 1);
                prop_assert_eq!(document.as_str(), file);
                let target = Target::file(files_after.unwrap().first().unwrap());
                let chains = resolve(&fixed.view(), &target, &Filters::default()).chains;
                let chain = chains.iter().find(|chain| chain.tool.id == tool).unwrap();
                let tool_document = &chain.documents.iter().find(|entry| entry.document.is_at(file)).unwrap().document;
                let original_text = before.replace("{ts,tsx}", "ts *.tsx");
                for pattern in &tool_document.scope.patterns().unwrap().items {
                    let bare_pattern = pattern.text.trim_start_matches('/').trim_end_matches("**");
                    let bare_pattern = bare_pattern.replace("{ts,tsx}", "ts");
                    prop_assert!(original_text.contains(&bare_pattern), "nobody wrote {}", bare_pattern);
                }
            }
        }
    });
    assert!(
        changed.get() > 150 && narrowed.get() > 20,
        "{changed:?} were changed, and {narrowed:?} narrowed"
    );
}

proptest! {
    #![proptest_config(config_with_case_count(120))]

    #[test]
    fn a_fix_that_is_offered_removes_its_diagnostic_and_brings_no_error(sample in any_project()) {
        let (view, before) = (sample.view(), sample.diagnostics());
        let steps = before.iter().filter_map(|diagnostic| Some((diagnostic, fix::planned_change_for(&view, diagnostic)?)));
        for (diagnostic, step) in steps {
            if verify::worst(&regressions(&sample, step.clone())) == RegressionSeverity::Fatal {
                continue;
            }
            let new_path = step.moves_to.as_ref().unwrap_or(&step.change.file);
            let after = sample.clone().without(&step.change.file).file(new_path, &step.change.after).diagnostics();
            let count = |all: &[Diagnostic]| {
                let identity = (&diagnostic.path, &diagnostic.message);
                all.iter().filter(|other| (&other.path, &other.message) == identity).count()
            };
            prop_assert!(count(&after) < count(&before), "{diagnostic:?}");
            let was_there = |error: &Diagnostic| before.iter().any(|old| old.is_error() && (&old.path, old.code) == (&error.path, error.code));
            prop_assert!(after.iter().filter(|found| found.is_error()).all(was_there));
        }
        prop_assert!(repair(&repaired(&sample)).changes.is_empty(), "a second run changed something");
    }
}
