//! Tests of how macOS and Windows treat file names, times and events, using the in-memory disk.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use super::working_tree::may_follow;
use crate::db::{ToolChoice, View};
use crate::model::Filters;
use crate::testing::{Sample, answer_json, scoped};

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

fn on_macos() -> Sample {
    let mut sample = Sample::of("claude");
    sample.disk.is_macos = true;
    sample
}

#[test]
fn on_macos_either_encoding_of_an_accent_finds_the_other() {
    for (stored, written) in [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED), (DECOMPOSED, DECOMPOSED)] {
        let sample = on_macos()
            .file(
                "CLAUDE.md",
                format!("@{written}/notes.md and [more]({written}/notes.md)"),
            )
            .file(".claude/rules/r.md", scoped(&[&format!("{COMPOSED}/**")]))
            .files(&format!("{stored}/notes.md {stored}/CLAUDE.md {stored}/a.ts"));
        assert_eq!(
            sample.loads(&format!("{COMPOSED}/a.ts")),
            format!("CLAUDE.md {COMPOSED}/notes.md {COMPOSED}/CLAUDE.md .claude/rules/r.md")
        );
        assert_eq!(sample.messages(), [""; 0]);
    }
}

#[test]
fn a_path_that_only_some_systems_find_says_which() {
    for (stored, written, systems) in [(DECOMPOSED, COMPOSED, "macOS:"), ("Docs", "docs", "macOS and Windows:")] {
        for (tool, file) in [("claude", "CLAUDE.md"), ("gemini", "GEMINI.md")] {
            let said = Sample::of(tool)
                .file(file, format!("@{written}/a.md and [more]({written}/a.md)"))
                .files(&format!("{stored}/a.md"))
                .messages();
            let expected = format!("only on {systems} the file is spelled `{stored}/a.md`");
            assert!(
                said.iter().filter(|message| message.contains(&expected)).count() == 2,
                "{said:?}"
            );
        }
    }
}

#[test]
fn a_file_is_found_in_either_of_two_folders_that_differ_in_case() {
    let sample = Sample::of("claude")
        .file("CLAUDE.md", "@docs/a.md")
        .files("Docs/a.md docs/b.md");
    assert!(sample.messages()[0].contains("the file is spelled `Docs/a.md`"));
}

#[test]
fn only_a_name_that_the_writer_could_have_made_is_a_draft() {
    let names = [
        ".whichrules-draft-a1B2c3",
        ".whichrules-draft-abc.md",
        ".whichrules-draft-",
    ];
    assert_eq!(names.map(crate::host::drafts::is_draft), [true, false, false]);
}

#[test]
fn an_import_from_a_drive_lies_outside_the_project() {
    let sample = Sample::of("claude").file("CLAUDE.md", "@C:/Users/me/notes.md");
    assert_eq!(sample.problems(), [""; 0]);
    assert!(sample.messages()[0].contains("it is outside the project"));
    assert_eq!(
        crate::syntax::path::relative_to_absolute("C:/app", "c:/app/a.md"),
        Some("a.md")
    );
}

#[test]
fn an_event_may_name_only_a_folder_above_and_in_the_stored_encoding() {
    let file = format!("{DECOMPOSED}/web/CLAUDE.md");
    for named in [&file, &format!("{DECOMPOSED}/web"), DECOMPOSED, ""] {
        let sample = on_macos().files(&file);
        let answer = |view: &View| answer_json(view, &format!("{COMPOSED}/web/a.ts"), &Filters::default());
        let view = View::live(sample.disk.clone(), ToolChoice::Usual);
        let before = answer(&view);
        sample.put(&file, "Longer now, and with @new.md");
        sample.put(&format!("{DECOMPOSED}/web/new.md"), "New.");
        view.refresh(&BTreeSet::from([named.to_owned()]));
        assert_ne!(answer(&view), before);
        assert_eq!(
            answer(&view),
            answer(&View::fixed(sample.disk.clone(), ToolChoice::Usual))
        );
    }
}

#[test]
fn a_time_in_whole_seconds_may_hide_a_later_change() {
    let at = |milliseconds| SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds);
    let follows = |modified| may_follow(at(modified), at(11_500), at(11_600));
    assert_eq!([10_000, 11_490, 11_550].map(follows), [true; 3]);
    assert_eq!([9_000, 10_001, 11_400, 12_000].map(follows), [false; 4]);
}
