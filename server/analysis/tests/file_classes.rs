//! Tests file classes and the reports that are built on them.

use proptest::prelude::*;

use super::{PLACES, any_project};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::report::{governed, map};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::analysis::resolve::resolve;
use crate::model::{Chain, Entry, Filters, RealPath, Target};
use crate::render::reasons;
use crate::syntax::path;
use crate::testing::oracle::files;
use crate::testing::{Sample, scoped, seeded};
use crate::tools;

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
        for loader in tools::ALL {
            let mut reach = FileClasses::new(*loader);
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
            let holds = |answer: &&crate::analysis::answer::Answer| answer.rows().iter().any(|row| row.entry.document.real == document);
            let holding: Vec<_> = answers.iter().filter(holds).map(|answer| answer.target.path.clone()).collect();
            let found = governed::files(&view, &inventory, &document, None).unwrap_or_default();
            prop_assert_eq!(&found, &holding, "{}", document);
            prop_assert_eq!(governed::count(&view, &RealPath::resolved(&document)).any, holding.len());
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
}
