//! Tests of what Codex loads.

use crate::testing::{NONE, Sample};

#[test]
fn all_files_share_one_byte_budget_and_the_first_truncated_line_is_reported() {
    // The budget is 32,768 bytes, so the root's file leaves room for 8 more.
    let mut sample = Sample::of("codex")
        .file("AGENTS.md", "x".repeat(32_760))
        .file("a/AGENTS.md", "one\ntwo\nthree é\n")
        .files("a/b/AGENTS.md");
    assert_eq!(sample.left_out_with_reasons("a/x"), ["a/AGENTS.md start-folder"]);
    sample.filters.start_folder = "a/b".into();
    assert_eq!(
        (sample.chain("x").documents[1].text(), sample.left_out_with_reasons("x")),
        ("one\ntwo\n", vec!["a/b/AGENTS.md over-budget".into()])
    );
    assert_eq!(
        sample.errors_and_warnings()[0],
        "warning over-budget a/AGENTS.md:3 three é"
    );
    assert_eq!(
        sample
            .file(".codex/config.toml", "project_doc_max_bytes = 65_536")
            .errors_and_warnings(),
        NONE
    );
}

#[test]
fn codex_takes_the_first_regular_file_even_if_it_is_blank() {
    let sample = Sample::of("codex")
        .files("TEAM.md")
        .link("AGENTS.md", "gone")
        .file(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    assert_eq!(sample.loaded_paths("x"), "TEAM.md");
    let sample = sample.file("AGENTS.override.md", "\n");
    assert_eq!(
        (sample.loaded_paths("x"), sample.errors_and_warnings()),
        (String::new(), vec!["warning never-loaded TEAM.md".into()])
    );
}

#[test]
fn truncation_has_info_severity_in_a_project_without_a_codex_marker() {
    let sample = Sample::default().file("AGENTS.md", "x".repeat(32_769));
    assert_eq!(
        (sample.errors_and_warnings(), sample.infos_and_hints()),
        (vec![], vec!["info over-budget AGENTS.md:1 x [codex]".into()])
    );
    assert_eq!(
        sample
            .file("whichrules.toml", "tools = ['agents-md']")
            .infos_and_hints(),
        NONE
    );
}
