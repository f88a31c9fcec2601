//! Tests of what Gemini CLI loads.

use crate::testing::Sample;

#[test]
fn gemini_adds_configured_names_and_sorts_the_files_loaded_at_the_start_by_path() {
    let mut sample = Sample::of("gemini")
        .files("GEMINI.md AGENTS.md Api/GEMINI.md Api/AGENTS.md")
        .file(".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#);
    assert_eq!(
        sample.loaded_paths("Api/x"),
        "AGENTS.md GEMINI.md Api/AGENTS.md Api/GEMINI.md"
    );
    sample.filters.start_folder = "Api".into();
    assert_eq!(sample.loaded_paths("Api/x"), "Api/GEMINI.md GEMINI.md");
}

#[test]
fn gemini_loads_imports_in_reverse_order_in_the_flat_format() {
    let sample = Sample::of("gemini").files("a.md b.md").file("GEMINI.md", "@a.md @b.md");
    assert_eq!(sample.loaded_paths("x"), "GEMINI.md a.md b.md");
    assert_eq!(
        sample
            .file(".gemini/settings.json", r#"{"context": {"importFormat": "flat"}}"#)
            .loaded_paths("x"),
        "GEMINI.md b.md a.md"
    );
}

#[test]
fn gemini_imports_a_file_that_is_also_the_target_of_a_misplaced_link() {
    let sample = Sample::of("gemini").files("a.md").link(".gemini/GEMINI.md", "../a.md");
    assert_eq!(
        sample.file("b/GEMINI.md", "@../a.md").loaded_paths("b/x"),
        "b/GEMINI.md a.md"
    );
}

#[test]
fn every_failed_gemini_import_outside_backticks_is_reported() {
    let sample = Sample::of("gemini")
        .files("a.txt b.md")
        .file("GEMINI.md", "<!-- @a.txt --> `@c` ``x ` @c`` @types/node @b.md.");
    assert_eq!(sample.loaded_paths("x"), "GEMINI.md a.txt");
    assert_eq!(
        sample.errors_and_warnings(),
        [
            "warning broken-import GEMINI.md:1 @types/node",
            "warning broken-import GEMINI.md:1 @b.md."
        ]
    );
}

#[test]
fn the_review_bots_files_do_not_show_that_gemini_cli_is_in_use() {
    let is_in_use = |files| {
        crate::tools::by_id("gemini")
            .unwrap()
            .is_marked(&Sample::default().files(files).view(), "")
    };
    assert!(!is_in_use(".gemini/config.yaml .gemini/styleguide.md"));
    assert!(is_in_use(".gemini/config.yaml .gemini/commands/a.toml"));
}
