//! Tests of findings about a document that mentions, imports or links to a file that the agent does not get.

use crate::testing::{NONE, Sample};

#[test]
fn a_mention_of_a_hidden_agents_md_is_no_import() {
    let with_claude_md = |text: &str| {
        Sample::of("claude")
            .file("AGENTS.md", "This is AGENTS.md.")
            .file("CLAUDE.md", text)
    };
    for text in ["Read [it](./AGENTS.md) first.\r\n", "See AGENTS.md"] {
        assert_eq!(
            with_claude_md(text).errors_and_warnings(),
            ["warning never-loaded CLAUDE.md:1 AGENTS.md"]
        );
        let fix = with_claude_md(text)
            .diagnostics()
            .into_iter()
            .find_map(|finding| finding.fix)
            .unwrap();
        let fixed = with_claude_md(&crate::analysis::edit::text::with_sorted_edits(text, &fix.edits));
        assert_eq!(
            (fixed.loaded_paths("a"), fixed.messages()),
            ("CLAUDE.md AGENTS.md".into(), vec![])
        );
    }
    for text in ["See web/AGENTS.md", "See SUBAGENTS.md", "Do not read AGENTS.md."] {
        assert_eq!(with_claude_md(text).errors_and_warnings(), NONE, "{text}");
    }
    assert_eq!(
        with_claude_md("See AGENTS.md")
            .file(".claude/CLAUDE.md", "@../AGENTS.md")
            .errors_and_warnings(),
        NONE
    );
    assert_eq!(with_claude_md("This is AGENTS.md.").messages(), NONE);
}

#[test]
fn an_import_past_the_depth_limit_and_a_link_to_a_loaded_file_are_reported() {
    let with_import_sequence = (1..=5).fold(Sample::of("claude").file("CLAUDE.md", "@1.md"), |sample, depth| {
        sample.file(&format!("{depth}.md"), format!("`{depth}` @{}.md", (depth + 1).min(5)))
    });
    assert_eq!(
        with_import_sequence.errors_and_warnings(),
        ["warning broken-import 4.md:1 @5.md"]
    );
    assert_eq!(
        with_import_sequence
            .file("CLAUDE.md", "@1.md @5.md")
            .errors_and_warnings(),
        NONE
    );
    let with_link = Sample::of("claude")
        .files("CLAUDE.md")
        .link("a/CLAUDE.md", "../CLAUDE.md");
    assert_eq!(with_link.left_out_with_reasons("a/x"), ["a/CLAUDE.md shadowed"]);
}

#[test]
fn a_mention_of_agents_md_is_one_warning_for_any_tool_with_imports() {
    let gemini = || {
        Sample::of("gemini")
            .files("AGENTS.md")
            .file("GEMINI.md", "See AGENTS.md")
    };
    assert_eq!(
        gemini().errors_and_warnings(),
        ["warning never-loaded GEMINI.md:1 AGENTS.md"]
    );
    let with_configured_name = gemini().file(".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#);
    assert_eq!(with_configured_name.errors_and_warnings(), NONE);
    let with_nested_mention = Sample::of("claude")
        .files("CLAUDE.md a/AGENTS.md")
        .file("a/CLAUDE.md", "See AGENTS.md");
    assert_eq!(with_nested_mention.messages().len(), 1);
    let with_quoted_globs = Sample::of("cursor")
        .files("a/x b/x")
        .file(".cursor/rules/r.mdc", "---\nglobs: 'a/**', 'b/**'\n---\nText.");
    assert_eq!(
        with_quoted_globs.errors_and_warnings(),
        ["warning misread-value .cursor/rules/r.mdc:2 'a/**', 'b/**'"]
    );
}

#[test]
fn several_links_to_one_missing_file_are_one_finding() {
    let sample = Sample::default().file(
        "AGENTS.md",
        "[a](a.md) <!-- whichrules-ignore -->\n\n[a](a.md)\n[b](b.md)\n[a](a.md)",
    );
    assert_eq!(
        sample.errors_and_warnings(),
        [
            "warning broken-link AGENTS.md:3 a.md [agents-md]",
            "warning broken-link AGENTS.md:4 b.md [agents-md]"
        ]
    );
}
