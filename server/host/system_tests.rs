//! Tests of how macOS and Windows treat file names, times and events, using the in-memory disk.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use super::working_tree::may_be_modified_after;
use crate::db::{ToolChoice, View};
use crate::model::Filters;
use crate::testing::{Sample, answer_json, rule_text_with_patterns};

/// "café" with the accented letter as one code point (NFC).
const COMPOSED: &str = "caf\u{e9}";
/// "café" with a separate combining accent (NFD).
const DECOMPOSED: &str = "cafe\u{301}";

/// Returns an empty in-memory project for Claude Code, whose disk treats names as macOS does.
fn on_macos() -> Sample {
    let mut sample = Sample::of("claude");
    sample.disk.is_macos = true;
    sample
}

#[test]
fn on_macos_either_encoding_of_an_accent_finds_the_other() {
    for (name_on_disk, name_in_text) in [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED), (DECOMPOSED, DECOMPOSED)] {
        let sample = on_macos()
            .file(
                "CLAUDE.md",
                format!("@{name_in_text}/notes.md and [more]({name_in_text}/notes.md)"),
            )
            .file(
                ".claude/rules/r.md",
                rule_text_with_patterns(&[&format!("{COMPOSED}/**")]),
            )
            .files(&format!(
                "{name_on_disk}/notes.md {name_on_disk}/CLAUDE.md {name_on_disk}/a.ts"
            ));
        assert_eq!(
            sample.loaded_paths(&format!("{COMPOSED}/a.ts")),
            format!("CLAUDE.md {COMPOSED}/notes.md {COMPOSED}/CLAUDE.md .claude/rules/r.md")
        );
        assert_eq!(sample.messages(), [""; 0]);
    }
}

#[test]
fn the_message_names_the_systems_on_which_a_path_is_found() {
    for (name_on_disk, name_in_text, systems) in
        [(DECOMPOSED, COMPOSED, "macOS:"), ("Docs", "docs", "macOS and Windows:")]
    {
        for (tool, file) in [("claude", "CLAUDE.md"), ("gemini", "GEMINI.md")] {
            let messages = Sample::of(tool)
                .file(file, format!("@{name_in_text}/a.md and [more]({name_in_text}/a.md)"))
                .files(&format!("{name_on_disk}/a.md"))
                .messages();
            let expected = format!("only on {systems} the file is spelled `{name_on_disk}/a.md`");
            assert!(
                messages.iter().filter(|message| message.contains(&expected)).count() == 2,
                "{messages:?}"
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
fn only_the_writers_temporary_file_names_count_as_drafts() {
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
    assert_eq!(sample.errors_and_warnings(), [""; 0]);
    assert!(sample.messages()[0].contains("it is outside the project"));
    assert_eq!(
        crate::syntax::path::strip_absolute_folder("C:/app", "c:/app/a.md"),
        Some("a.md")
    );
}

#[test]
fn a_file_event_for_an_ancestor_with_a_decomposed_name_refreshes_the_file() {
    let file = format!("{DECOMPOSED}/web/CLAUDE.md");
    for event_path in [&file, &format!("{DECOMPOSED}/web"), DECOMPOSED, ""] {
        let sample = on_macos().files(&file);
        let answer = |view: &View| answer_json(view, &format!("{COMPOSED}/web/a.ts"), &Filters::default());
        let view = View::of_changing_files(sample.disk.clone(), ToolChoice::ConfiguredOrDetected);
        let before = answer(&view);
        sample.put(&file, "Longer now, and with @new.md");
        sample.put(&format!("{DECOMPOSED}/web/new.md"), "New.");
        view.refresh(&BTreeSet::from([event_path.to_owned()]));
        assert_ne!(answer(&view), before);
        assert_eq!(
            answer(&view),
            answer(&View::of_unchanging_files(
                sample.disk.clone(),
                ToolChoice::ConfiguredOrDetected
            ))
        );
    }
}

#[test]
fn a_time_in_whole_seconds_may_hide_a_later_change() {
    let time_at = |milliseconds| SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds);
    // The file was read at 11.5 s, and the clock now shows 11.6 s.
    let may_be_after_access = |modified| may_be_modified_after(time_at(modified), time_at(11_500), time_at(11_600));
    assert_eq!([10_000, 11_490, 11_550].map(may_be_after_access), [true; 3]);
    assert_eq!([9_000, 10_001, 11_400, 12_000].map(may_be_after_access), [false; 4]);
}
