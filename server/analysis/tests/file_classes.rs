//! Tests file classes and the reports that are built on them.

use proptest::prelude::*;

use super::{FILE_PATHS, any_project};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::report::{governed, map};
use crate::analysis::resolve::file_classes::FileClasses;
use crate::analysis::resolve::resolve;
use crate::model::{Chain, Entry, Filters, RealPath, Target};
use crate::render::reasons;
use crate::syntax::path;
use crate::testing::oracle::files;
use crate::testing::{Sample, config_with_case_count, rule_text_with_patterns};
use crate::tools;

/// The source files that are added to each generated project, for patterns to match.
const SOURCES: &str = "src/b/d.js src/b/e/C.TS lib/e.ts lib/src/f.ts g.ts .ai/repo/f.txt .ai/repo/x/g.ts build/h.ts";
const RULE: &str = ".claude/rules/r.md";

/// Returns whether the chain is valid, and a line that describes each of its documents.
fn describe_chain(chain: &Chain) -> (bool, Vec<String>) {
    let describe = |entry: &Entry| {
        format!(
            "{} {:?} {} {}",
            entry.document.path,
            entry.activation,
            reasons::inclusion_reason(entry),
            entry.bytes()
        )
    };
    (chain.is_resolvable, chain.documents.iter().map(describe).collect())
}

#[test]
fn a_budget_is_exceeded_where_two_patterns_match_one_file() {
    let sample = Sample::of("claude").files("a/a.css a/a.ts b/a.ts b/b.test.css b/b.test.ts b/z.js");
    let sample = sample
        .file(RULE, rule_text_with_patterns(&["*.ts"]))
        .file(".claude/rules/s.md", rule_text_with_patterns(&["*.test.*"]));
    let largest_load = &map::map(&sample.view())[0].loads[0];
    assert_eq!(
        (largest_load.target.path.as_str(), largest_load.documents),
        ("b/b.test.ts", 2)
    );
    let actual = sample.file("whichrules.toml", "budget.chain_bytes = 60").diagnostics();
    assert!(
        actual.len() == 1 && actual[0].full_message().contains("for `b/b.test.ts`"),
        "{actual:?}"
    );
}

proptest! {
    #![proptest_config(config_with_case_count(150))]

    #[test]
    fn file_classes_agree_with_resolving_every_file(sample in any_project()) {
        let view = sample.files(SOURCES).view();
        let answers: Vec<_> = files(&view).into_iter().map(|file| resolve(&view, &Target::file(file), &Filters::default())).collect();
        for loader in tools::ALL {
            let mut file_classes_of_tool = FileClasses::new(*loader);
            for answer in &answers {
                let file = &answer.target.path;
                let class = file_classes_of_tool.classify(&view, path::parent(file), [path::name(file)].into_iter())[0];
                let resolved = answer.chains.iter().find(|chain| chain.tool == loader.tool());
                let expected = resolved.map_or((true, Vec::new()), describe_chain);
                prop_assert_eq!(describe_chain(&file_classes_of_tool.classes[class].chain), expected, "{} for {}", file, loader.tool().id);
            }
        }
    }

    #[test]
    fn governed_files_and_the_map_agree_with_resolving_every_file(sample in any_project()) {
        let view = sample.files(SOURCES).view();
        let answers: Vec<_> = files(&view).into_iter().map(|file| resolve(&view, &Target::file(file), &Filters::default())).collect();
        let inventory = Inventory::of_project_and_extra_folders(&view, []);
        for document in FILE_PATHS.iter().filter_map(|file| view.resolve_links(file).ok()).map(|location| location.real) {
            let has_document = |answer: &&crate::analysis::answer::Answer| answer.documents_of_active_tools().iter().any(|row| row.entry.document.real == document);
            let expected_files: Vec<_> = answers.iter().filter(has_document).map(|answer| answer.target.path.clone()).collect();
            let actual = governed::files(&view, &inventory, &document, None).unwrap_or_default();
            prop_assert_eq!(&actual, &expected_files, "{}", document);
            prop_assert_eq!(governed::count(&view, &RealPath::from_already_resolved(&document)).for_any_tool, expected_files.len());
        }
        let folders = map::map(&view);
        for answer in &answers {
            let nearest = folders.iter().rfind(|map_folder| path::contains(&map_folder.folder, answer.target.folder())).unwrap();
            for chain in &answer.chains {
                let bytes_on_map = nearest.loads.iter().find(|load| load.tool == chain.tool).map_or(0, map::ChainSize::total);
                prop_assert!(chain.documents.iter().map(Entry::bytes).sum::<u64>() <= bytes_on_map, "{:?}", answer.target);
            }
        }
    }
}
