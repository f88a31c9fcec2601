//! Tests of what OpenCode loads.

use crate::testing::{NONE, Sample};
use crate::tools::tests::with_start_folder;

#[test]
fn opencode_loads_one_file_name_at_the_start_and_the_files_that_its_settings_list() {
    let sample = Sample::of("opencode")
        .files("CLAUDE.md a/AGENTS.md a/b/CONTEXT.md docs/x.md")
        .file(
            "opencode.json",
            r#"{"instructions": ["docs/*.md", "CLAUDE.md", "gone.md"]}"#,
        );
    assert_eq!(
        sample.loaded_paths("a/b/x.ts"),
        "CLAUDE.md docs/x.md a/b/CONTEXT.md a/AGENTS.md"
    );
    assert_eq!(
        sample.errors_and_warnings(),
        ["warning dead-glob opencode.json:1 \"gone.md\""]
    );
    assert_eq!(
        with_start_folder(sample.without("opencode.json"), "a").loaded_paths("a/x.ts"),
        "a/AGENTS.md"
    );
}

#[test]
fn a_broken_link_hides_nothing_from_opencode() {
    let sample = Sample::of("opencode").files("CLAUDE.md").link("AGENTS.md", "gone.md");
    assert_eq!(sample.loaded_paths("a.ts"), "CLAUDE.md");
}

#[test]
fn opencode_loads_a_listed_file_that_it_would_otherwise_skip() {
    let sample = Sample::of("opencode").files("AGENTS.md CLAUDE.md AGENT.md");
    let sample = sample.file("opencode.json", r#"{"instructions": ["CLAUDE.md", "AGENT.md"]}"#);
    assert_eq!(sample.loaded_paths("a.ts"), "AGENTS.md CLAUDE.md AGENT.md");
    assert_eq!(sample.messages(), NONE);
}

#[test]
fn opencode_instructions_entries_share_one_limit_on_brace_expansion() {
    let entry = format!("\"**/{}*.md\"", "{0,1,2,3,4,5,6,7,8,9}".repeat(3));
    let settings = format!("{{\"instructions\": [\n{entry},\n{entry}]}}");
    let sample = Sample::of("opencode").files("123.md").file("opencode.json", settings);
    assert_eq!(sample.loaded_paths("a.ts"), "123.md");
    assert!(sample.errors_and_warnings()[0].starts_with("error over-limit opencode.json:3"));
}
