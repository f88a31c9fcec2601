//! Tests that the fuzz targets cover every tool, and pass on ordinary input and on inputs that found bugs.

use super::readers::{OTHER_DOCUMENTS, RULES};
use super::{TARGETS, run};

#[test]
fn every_tool_is_fuzzed() {
    for id in crate::tools::all_ids() {
        let mut fuzzed = RULES
            .iter()
            .map(|(tool, _, _)| *tool)
            .chain(OTHER_DOCUMENTS.iter().map(|(tool, _)| *tool));
        assert!(fuzzed.any(|tool| tool == id), "{id}");
    }
}

#[test]
fn every_target_passes_on_an_ordinary_rule() {
    let rule = "---\npaths:\n  - src/**\nglobs: src/**\n---\n# Rules\n\n## Sources\n\nSee [a](/src/a.ts).\n";
    for (target, _) in TARGETS {
        // A target uses up to three leading characters of its input to choose what to test, such as the tool.
        for choice in 'a'..='z' {
            run(target, &format!("{choice}{rule}"));
            run(target, &format!("{choice}{choice}{choice}{rule}"));
        }
    }
}

#[test]
fn inputs_that_once_found_bugs_pass() {
    let targets_and_inputs = [
        ("yaml", "a\u{7f}b"),
        ("yaml", "\u{85}\u{2028}\u{feff}\u{ffff}"),
        ("stamp", "\u{feff}Text."),
        ("uri", "a:"),
    ];
    for (target, input) in targets_and_inputs {
        run(target, input);
    }
}
