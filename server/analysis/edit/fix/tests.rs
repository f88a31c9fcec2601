//! Tests for fixes, and for the checks that keep them from causing regressions.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::Repairs;
use crate::analysis::edit::verify::{self, Regression, Step, Weight};
use crate::analysis::edit::{fix, preview};
use crate::analysis::resolve::resolve;
use crate::analysis::tests::any_project;
use crate::model::{Code, Diagnostic, FileChange, Filters, RealPath, Severity, Target};
use crate::render::reports::regression;
use crate::syntax::front_matter;
use crate::testing::{CONTEXT, INSTRUCTIONS, MDC, MODULE, RULE, Sample, scoped, seeded};
use crate::tools::majordomus::tests::{context, seed};

const SOURCES: &str = "src/api/a.ts src/ui/b.tsx src/c.a src/c.b tool.py stub.pyi";

fn project() -> Sample {
    let mut sample = Sample::default();
    sample.disk = seed().files(SOURCES).disk;
    sample
}

fn repair(sample: &Sample) -> Repairs {
    fix::repair(&sample.view(), &[], &|_| true)
}

fn repaired(sample: &Sample) -> Sample {
    repair(sample)
        .changes
        .values()
        .fold(sample.clone(), |sample, (change, _)| {
            sample.file(&change.file, &change.after)
        })
}

/// Asserts that nothing is changed, and returns the reasons.
fn withheld(sample: &Sample) -> Vec<String> {
    let repairs = repair(sample);
    assert!(repairs.changes.is_empty(), "{:?}", repairs.changes);
    repairs
        .withheld
        .iter()
        .map(|(file, harm)| regression::clause(harm, Some(file)))
        .collect()
}

fn regressions(sample: &Sample, step: Step) -> Vec<Regression> {
    verify::verify_steps(&preview::for_every_tool(&sample.view()), [step], true)
}

fn header(lines: &str) -> String {
    format!("---\n{lines}\n---\nText.\n")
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
        (
            MODULE,
            "<!-- c -->\n---\npaths: [tool.py]\n---\nx".into(),
            "---\npaths: [tool.py]\n---\n<!-- c -->\nx".into(),
        ),
        (MODULE, scoped(&["/src/**"]), scoped(&["/src/**"])),
        (MODULE, header("paths: >\n  src/**"), header("paths: >\n  src/**")),
        (MODULE, header("paths:\n  * src/**"), header("paths:\n  * src/**")),
        (
            MODULE,
            header("paths:\n  - >-\n    ./src/**"),
            header("paths:\n  - >-\n    src/**"),
        ),
        (RULE, header("globs:\n  - **/*.ts"), header("paths:\n  - \"**/*.ts\"")),
        (RULE, header("paths: >\n  ./src/**"), header("paths: >\n  /src/**")),
        (
            RULE,
            header("paths: | # why\n  ./src/**, ./*.py"),
            header("paths: | # why\n  /src/**, /*.py"),
        ),
        (
            RULE,
            header("paths: “src/**, tool.py”"),
            header("paths: \"src/**, tool.py\""),
        ),
        (
            INSTRUCTIONS,
            header("applyTo:\n  - '*.ts'\n  - src/**"),
            header("applyTo: \"*.ts,src/**\""),
        ),
        (
            INSTRUCTIONS,
            header("applyTo: “**/*.py,**/*.pyi”"),
            header("applyTo: \"**/*.py,**/*.pyi\""),
        ),
        (
            CONTEXT,
            context("x", "tracks: [lib] # why"),
            context("x", "# why\ntracks: [lib]"),
        ),
        (CONTEXT, replacing("repoo"), replacing("repo")),
        (CONTEXT, replacing("layerr"), replacing("layerr")),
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
        (RULE, header("path: /docs/style"), "Claude Code"),
        (RULE, header("paths:\n  - **/*.go"), "Claude Code"),
        (MODULE, format!("\n{}", header("paths: [gone.ts]")), "Elowen"),
    ] {
        assert_eq!(
            withheld(&sources().file(file, text)),
            [format!("{tool} would load it for no file, down from 3")]
        );
    }
    // Copilot reads Claude Code's rules with a matcher that has no anchor.
    let shared = sources()
        .files(".github/copilot-instructions.md")
        .file(RULE, header("globs: /src/**"));
    assert_eq!(withheld(&shared), ["Copilot would load it for no file, down from 4"]);
}

#[test]
fn a_rule_is_not_scoped_to_its_own_file_or_to_files_that_are_not_walked() {
    let alone = Sample::default().files("a.ts").file(RULE, header("path: '*.md'"));
    assert_eq!(withheld(&alone), ["Claude Code would load it for no file, down from 2"]);
    assert_eq!(repair(&alone.files("README.md")).changes.len(), 1);

    let ignored = Sample::default()
        .file(".gitignore", "pkg")
        .files("pkg/a.ts")
        .file("pkg/.claude/rules/r.md", header("path: /docs/style"));
    let repairs = fix::repair(&ignored.view(), &["pkg"], &|_| true);
    assert_eq!((repairs.changes.len(), repairs.withheld.len()), (0, 1));
}

#[test]
fn no_fix_for_one_tool_breaks_the_file_for_another_even_unseen() {
    let linked = Sample::default()
        .files(SOURCES)
        .file(MDC, header("globs: src/**"))
        .link(RULE, "../../.cursor/rules/r.mdc");
    for config in [
        "",
        "exclude = ['.cursor']",
        "tools = ['claude']",
        "severity.cycle = 'off'",
    ] {
        assert_eq!(
            withheld(&linked.clone().file("whichrules.toml", config)),
            ["Cursor would no longer load it"],
            "{config}"
        );
    }
}

#[test]
fn a_fix_that_does_harm_holds_no_other_back() {
    let sample = Sample::default()
        .files(SOURCES)
        .file(MODULE, scoped(&["./gone/**", "./src/**"]))
        .file(RULE, header("path: /docs/style"))
        .file(".claude/rules/s.md", header("globs: src/**"));
    let view = repaired(&sample).view();
    assert_eq!(
        view.text(MODULE).unwrap().text,
        "---\npaths:\n  - './gone/**'\n  - \"src/**\"\n---\nA rule.\n"
    );
    assert_eq!(view.text(".claude/rules/s.md").unwrap().text, header("paths: src/**"));
    assert_eq!(
        repair(&sample)
            .withheld
            .keys()
            .map(RealPath::as_str)
            .collect::<Vec<_>>(),
        [RULE, MODULE]
    );
}

#[test]
fn a_plan_is_held_to_the_text_and_to_documents_that_it_does_not_touch() {
    let first_harm = |sample: Sample, file: &str, after: &str| {
        let (file, before) = (
            RealPath::resolved(file),
            sample.view().text(file).map(|source| source.text.clone()),
        );
        let change = FileChange {
            file: file.clone(),
            before,
            after: after.into(),
            removes: false,
        };
        regression::clause(
            &regressions(
                &sample,
                Step {
                    moves_to: None,
                    change,
                    meant_for: Vec::new(),
                },
            )[0],
            Some(&file),
        )
    };
    let claude = || Sample::of("claude").file("AGENTS.md", "- one\n- two\n");
    assert_eq!(
        first_harm(claude(), "AGENTS.md", "- one\n"),
        "Claude Code would no longer be told \"two\" by it"
    );
    assert_eq!(
        first_harm(claude(), "CLAUDE.md", "New."),
        "Claude Code would lose `AGENTS.md` for 1 file"
    );
}

fn damaged_header() -> impl Strategy<Value = String> {
    let pattern = || r"(\./|/|)(src/\*\*|src/api/|\*\*/\*\.py|\*\.\{ts,tsx\}|gone/\*\*|tool\.py|\*\*/\*\.go)";
    let quoted = move || {
        (pattern(), 0..5_usize).prop_map(|(text, at)| {
            let (open, close) = [("", ""), ("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’")][at];
            format!("{open}{text}{close}")
        })
    };
    let some = move || prop::collection::vec(quoted(), 1..4);
    let value = prop_oneof![
        (some(), ", ?").prop_map(|(items, comma)| format!(" {}", items.join(&comma))),
        (pattern(), pattern()).prop_map(|(first, second)| format!(" “{first},{second}”")),
        some().prop_map(|items| format!(" [{}]", items.join(", "))),
        (some(), "(|  |\t)(-|-|-|\\*|\\+|•|–) ")
            .prop_map(|(items, bullet)| items.iter().map(|item| format!("\n{bullet}{item}")).collect()),
        (some(), "(>|\\||>-|\\|\\+)").prop_map(|(items, style)| format!(" {style}\n  {}", items.join("\n  "))),
        (pattern(), "(>|>-|\\|)").prop_map(|(item, style)| format!("\n  - {style}\n    {item}")),
    ];
    let around = "(|description: Kept as it is\n|# a comment\n)";
    (
        "(|\u{feff})",
        around,
        "paths|paths|globs|applyTo|path",
        value,
        around,
        "\n|\r\n",
    )
        .prop_map(|(mark, above, key, value, below, ending)| {
            format!("{mark}---\n{above}{key}:{value}\n{below}---\n# Title\n\nThe rule.\n").replace('\n', &ending)
        })
}

/// Generates a project with one damaged rule, which some tools may read through a link.
fn damaged_project() -> impl Strategy<Value = (Sample, &'static str)> {
    let place = || prop::sample::select(&[MODULE, RULE, MDC, INSTRUCTIONS][..]);
    let config = "|||exclude = \\['\\.cursor'\\]|severity\\.unknown-key = 'off'";
    (
        damaged_header(),
        place(),
        prop::option::weighted(0.3, place()),
        any::<bool>(),
        config,
    )
        .prop_map(|(text, file, link, has_copilot, config)| {
            let mut sample = Sample::default().files(SOURCES).file("whichrules.toml", config);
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
fn governed(sample: &Sample) -> BTreeMap<(&'static str, RealPath), BTreeSet<String>> {
    let (view, mut governed) = (sample.view(), BTreeMap::<_, BTreeSet<_>>::new());
    let files: Vec<String> = sample.disk.items.lock().unwrap().keys().cloned().collect();
    for file in files {
        for chain in resolve(&view, &Target::file(&file), &Filters::default()).chains {
            for entry in chain.documents {
                governed
                    .entry((chain.tool.id, entry.document.real.clone()))
                    .or_default()
                    .insert(file.clone());
            }
        }
    }
    governed
}

fn unfiltered(sample: &Sample) -> BTreeMap<(String, Code, Severity, &'static str), usize> {
    let mut counts = BTreeMap::new();
    let sample = sample.clone().without("whichrules.toml");
    for found in sample
        .diagnostics()
        .iter()
        .filter(|found| found.code != Code::DeadGlob || found.severity <= Severity::Warning)
    {
        for tool in &found.tools {
            let file = sample.view().real_path(&found.path).to_string();
            *counts.entry((file, found.code, found.severity, tool.id)).or_default() += 1;
        }
    }
    counts
}

#[test]
fn on_damaged_headers_fixing_is_idempotent_narrow_and_harmless() {
    let (changed, narrowed) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    proptest!(seeded(1200), |((sample, file) in damaged_project())| {
        let fixed = repaired(&sample);
        let [before, after] = [&sample, &fixed].map(|side| side.view().text(file).unwrap().text.clone());
        if before == after {
            return Ok(());
        }
        changed.set(changed.get() + 1);
        prop_assert!(repair(&fixed).changes.is_empty(), "a second run changed {after:?}");

        let outside_the_value = |text: &str| {
            let header = front_matter::find(text).unwrap();
            let is_kept = |line: &&str| line.starts_with("description") || line.starts_with('#');
            let kept: String = text[header.inner.clone()].split_inclusive('\n').filter(is_kept).collect();
            [&text[..header.inner.start], &kept, &text[header.inner.end..]].concat()
        };
        prop_assert_eq!(outside_the_value(&before), outside_the_value(&after));
        let bare_line_feeds = |text: &str| text.replace("\r\n", "").contains('\n');
        prop_assert_eq!(bare_line_feeds(&before), bare_line_feeds(&after));

        let earlier = unfiltered(&sample);
        for (kind, count) in unfiltered(&fixed) {
            prop_assert!(Some(&count) <= earlier.get(&kind), "new: {kind:?} in {after:?}");
        }
        let now = governed(&fixed);
        for ((tool, document), files) in governed(&sample) {
            let left = now.get(&(tool, document.clone()));
            prop_assert!(left.is_some(), "{tool} lost {document} by {after:?}");
            if !files.is_subset(left.unwrap()) {
                narrowed.set(narrowed.get() + 1);
                prop_assert_eq!(document.as_str(), file);
                let chains = resolve(&fixed.view(), &Target::file(left.unwrap().first().unwrap()), &Filters::default()).chains;
                let chain = chains.iter().find(|chain| chain.tool.id == tool).unwrap();
                let reading = &chain.documents.iter().find(|entry| entry.document.is_at(file)).unwrap().document;
                let written = before.replace("{ts,tsx}", "ts *.tsx");
                for pattern in &reading.scope.patterns().unwrap().items {
                    let bare = pattern.text.trim_start_matches('/').trim_end_matches("**").replace("{ts,tsx}", "ts");
                    prop_assert!(written.contains(&bare), "nobody wrote {}", bare);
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
    #![proptest_config(seeded(120))]

    #[test]
    fn a_fix_that_is_offered_removes_its_diagnostic_and_brings_no_error(sample in any_project()) {
        let (view, before) = (sample.view(), sample.diagnostics());
        for (fault, step) in before.iter().filter_map(|fault| Some((fault, fix::step_for(&view, fault)?))) {
            if verify::worst(&regressions(&sample, step.clone())) == Weight::Fatal {
                continue;
            }
            let place = step.moves_to.as_ref().unwrap_or(&step.change.file);
            let after = sample.clone().without(&step.change.file).file(place, &step.change.after).diagnostics();
            let count = |all: &[Diagnostic]| all.iter().filter(|other| (&other.path, &other.message) == (&fault.path, &fault.message)).count();
            prop_assert!(count(&after) < count(&before), "{fault:?}");
            let was_there = |error: &Diagnostic| before.iter().any(|old| old.is_error() && (&old.path, old.code) == (&error.path, error.code));
            prop_assert!(after.iter().filter(|found| found.is_error()).all(was_there));
        }
        prop_assert!(repair(&repaired(&sample)).changes.is_empty(), "a second run changed something");
    }
}
