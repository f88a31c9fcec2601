//! Reach, what is built on it, and the comparison.

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::prelude::*;

use super::comparison::{Comparison, Outcome, Side};
use super::governed::{self, Search};
use super::inventory::Inventory;
use super::reach::Reach;
use super::resolve::resolve;
use super::tests::{PLACES, any_project};
use super::{map, passages};
use crate::loaders;
use crate::model::{Chain, Entry, Filters, RealPath, Target};
use crate::project::{Pace, View};
use crate::render::reasons;
use crate::syntax::path;
use crate::testing::slow_way::files;
use crate::testing::{NONE, Sample, scoped, seeded};

const SOURCES: &str = "src/b/d.js src/b/e/C.TS lib/e.ts lib/src/f.ts g.ts .ai/repo/f.txt .ai/repo/x/g.ts build/h.ts";
const RULE: &str = ".claude/rules/r.md";

fn loaded(chain: &Chain) -> (bool, Vec<String>) {
    let describe = |entry: &Entry| {
        format!(
            "{} {:?} {} {}",
            entry.document.path,
            entry.activation,
            reasons::included(entry),
            entry.bytes()
        )
    };
    (chain.valid, chain.documents.iter().map(describe).collect())
}

fn compare(sides: [(&Rc<View>, &str); 2], renames: &[(&str, &str)]) -> Outcome {
    let [first, second] = sides.map(|(view, tool)| Side::new(view, loaders::by_id(tool).unwrap()));
    let renames: BTreeMap<_, _> = renames
        .iter()
        .map(|(old, new)| (old.to_string(), new.to_string()))
        .collect();
    let mut comparison = Comparison::new(first, second, renames);
    Pace::finish(|pace| comparison.run(pace))
}

fn differences(outcome: Outcome) -> Vec<String> {
    let describe = |difference: &super::comparison::Difference| {
        let texts: Vec<_> = difference
            .passages
            .iter()
            .map(|passage| passage.text.as_str())
            .collect();
        let (section, files) = (difference.passages[0].section.join(" > "), outcome.files_of(difference));
        format!(
            "{:?} {} § {section} {texts:?} for {} {:?}",
            difference.direction,
            difference.document().path,
            files.count,
            files.examples
        )
    };
    outcome.differences.iter().map(describe).collect()
}

fn revised(tool: &'static str, before: &Sample, after: &Sample, renames: &[(&str, &str)]) -> Vec<String> {
    differences(compare([(&before.view(), tool), (&after.view(), tool)], renames))
}

#[test]
fn a_passage_is_what_the_model_gets() {
    let text = "---\na: b\n---\n# Top\n<!-- note -->\n\n@a.md\n\nOne   *long*\r\nline, see [it](../a.md#x).\n\n## Inner\n\
                * first\n  1. nested `code`\n\n| h | i |\n|---|---|\n| 1 | 2 |\n\n# Next\n```sh\nrun  it\n```\n";
    let told = |tool, file| {
        let entry = Sample::of(tool)
            .file(file, text)
            .files("d/a.md")
            .chain("d/x")
            .documents
            .remove(0);
        let all = passages::of(&entry.document, entry.span());
        all.iter()
            .map(|passage| format!("{}: {}", passage.section.join(" > "), passage.text))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        told("claude", "d/CLAUDE.md"),
        [
            "Top: One long line, see it (/a.md#x).",
            "Top > Inner: first",
            "Top > Inner: nested `code`",
            "Top > Inner: h | i",
            "Top > Inner: 1 | 2",
            "Next: run it"
        ]
    );
    assert_eq!(
        told("agents-md", "d/AGENTS.md")[..2],
        ["Top: <!-- note -->", "Top: One long line, see it (/a.md#x)."]
    );
}

#[test]
fn text_that_moves_differs_only_for_the_files_that_it_no_longer_reaches() {
    let sources = Sample::of("claude").files("src/a.ts lib/b.ts");
    let before = sources
        .clone()
        .file("CLAUDE.md", "# Style\nBe brief.\n# Testing\n- Run [them](docs/t.md).\n");
    let moved = |header: &str| {
        sources
            .clone()
            .file("CLAUDE.md", "# Style\nBe brief.\n")
            .file(RULE, format!("{header}* Run  [them](../../docs/t.md).\n"))
    };
    assert_eq!(revised("claude", &before, &moved(""), &[]), NONE);
    assert_eq!(
        revised("claude", &before, &moved("---\npaths: [src]\n---\n"), &[]),
        [r#"Lost CLAUDE.md § Testing ["Run them (/docs/t.md)."] for 2 ["CLAUDE.md", "lib/b.ts"]"#]
    );
}

#[test]
fn a_renamed_file_is_compared_with_itself_and_a_new_one_with_nothing() {
    let before = Sample::of("claude")
        .file(RULE, scoped(&["database/**"]))
        .files("database/a.sql database/b.sql");
    let after = before.clone().moved("database", "db");
    assert_eq!(revised("claude", &before, &after, &[]), NONE);
    assert_eq!(
        revised("claude", &before, &after, &[("database/a.sql", "db/a.sql")]),
        [format!(r#"Lost {RULE} §  ["A rule."] for 1 ["db/a.sql"]"#)]
    );
}

#[test]
fn a_budget_that_cuts_loses_the_passages_past_it() {
    let before = Sample::of("codex").file("AGENTS.md", "- one\n- two\n");
    let after = before.clone().file(".codex/config.toml", "project_doc_max_bytes = 6");
    assert_eq!(
        revised("codex", &before, &after, &[]),
        [r#"Lost AGENTS.md §  ["two"] for 1 ["AGENTS.md"]"#]
    );
}

#[test]
fn two_tools_are_compared_as_two_revisions_are() {
    let sample = Sample::default().file(RULE, scoped(&["*.ts"])).files("a.ts src/b.ts");
    let view = sample
        .file(".cursor/rules/r.mdc", "---\nglobs: *.ts\n---\nA rule.\n")
        .view();
    assert_eq!(
        differences(compare([(&view, "claude"), (&view, "cursor")], &[])),
        [format!(r#"Lost {RULE} §  ["A rule."] for 1 ["src/b.ts"]"#)]
    );
}

#[test]
fn a_budget_is_passed_by_two_patterns_that_meet_in_one_file() {
    let sample = Sample::of("claude").files("a/a.css a/a.ts b/a.ts b/b.test.css b/b.test.ts b/z.js");
    let sample = sample
        .file(RULE, scoped(&["*.ts"]))
        .file(".claude/rules/s.md", scoped(&["*.test.*"]));
    let heaviest = &map::map(&sample.view())[0].loads[0];
    assert_eq!((heaviest.target.path.as_str(), heaviest.documents), ("b/b.test.ts", 2));
    let found = sample.file("whichrules.toml", "budget.chain_bytes = 60").diagnostics();
    assert!(
        found.len() == 1 && found[0].full_message().contains("for `b/b.test.ts`"),
        "{found:?}"
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn reach_equals_resolving_every_file(sample in any_project()) {
        let view = sample.files(SOURCES).view();
        let answers: Vec<_> = files(&view).into_iter().map(|file| resolve(&view, &Target::file(file), &Filters::default())).collect();
        for loader in loaders::ALL {
            let mut reach = Reach::new(*loader);
            for answer in &answers {
                let file = &answer.target.path;
                let class = reach.sort(&view, path::parent(file), [path::name(file)].into_iter())[0];
                let resolved = answer.chains.iter().find(|chain| chain.tool == loader.tool());
                let expected = resolved.map_or((true, Vec::new()), loaded);
                prop_assert_eq!(loaded(&reach.classes[class].chain), expected, "{} for {}", file, loader.tool().id);
            }
        }
    }

    #[test]
    fn governed_files_and_the_map_agree_with_resolving_every_file(sample in any_project()) {
        let view = sample.files(SOURCES).view();
        let answers: Vec<_> = files(&view).into_iter().map(|file| resolve(&view, &Target::file(file), &Filters::default())).collect();
        let inventory = Inventory::take(&view, []);
        for document in PLACES.iter().filter_map(|place| view.locate(place).ok()).map(|end| end.real) {
            let holds = |answer: &&super::answer::Answer| answer.rows().iter().any(|row| row.entry.document.real == document);
            let holding: Vec<_> = answers.iter().filter(holds).map(|answer| answer.target.path.clone()).collect();
            let mut found = Vec::new();
            if let Some(mut search) = Search::new(&view, &inventory, &document, usize::MAX) {
                Pace::finish(|pace| search.run(&view, pace));
                found = search.files;
            }
            prop_assert_eq!(&found, &holding, "{}", document);
            prop_assert_eq!(Pace::finish(|pace| governed::count(&view, &RealPath::resolved(&document), pace)).any, holding.len());
        }
        let folders = map::map(&view);
        for answer in &answers {
            let nearest = folders.iter().rfind(|place| path::contains(&place.folder, answer.target.folder())).unwrap();
            for chain in &answer.chains {
                let drawn = nearest.loads.iter().find(|load| load.tool == chain.tool).map_or(0, map::Load::total);
                prop_assert!(chain.documents.iter().map(Entry::bytes).sum::<u64>() <= drawn, "{:?}", answer.target);
            }
        }
    }

    #[test]
    fn a_snapshot_compared_with_itself_gives_nothing(sample in any_project()) {
        let sample = sample.files(SOURCES);
        let (first, second) = (sample.view(), sample.view());
        let mut reaching = 0;
        for tool in loaders::ids() {
            let outcome = compare([(&first, tool), (&second, tool)], &[]);
            prop_assert!(outcome.shifts.values().all(|shift| shift.first == shift.both && shift.second == shift.both));
            reaching += outcome.shifts.len();
            prop_assert_eq!(differences(outcome), NONE);
        }
        prop_assert!(reaching > 0);
    }
}
