//! Tests of findings about a document that mentions, imports or links to a file that the agent does not get.

use crate::testing::{NONE, Sample};

#[test]
fn a_mention_of_a_hidden_agents_md_is_no_import() {
    let with = |text: &str| {
        Sample::of("claude")
            .file("AGENTS.md", "This is AGENTS.md.")
            .file("CLAUDE.md", text)
    };
    for text in ["Read [it](./AGENTS.md) first.\r\n", "See AGENTS.md"] {
        assert_eq!(with(text).problems(), ["warning never-loaded CLAUDE.md:1 AGENTS.md"]);
        let fix = with(text)
            .diagnostics()
            .into_iter()
            .find_map(|found| found.fix)
            .unwrap();
        let fixed = with(&crate::analysis::edit::text::edited(text, &fix.edits));
        assert_eq!(
            (fixed.loads("a"), fixed.messages()),
            ("CLAUDE.md AGENTS.md".into(), vec![])
        );
    }
    for text in ["See web/AGENTS.md", "See SUBAGENTS.md", "Do not read AGENTS.md."] {
        assert_eq!(with(text).problems(), NONE, "{text}");
    }
    assert_eq!(
        with("See AGENTS.md")
            .file(".claude/CLAUDE.md", "@../AGENTS.md")
            .problems(),
        NONE
    );
    assert_eq!(with("This is AGENTS.md.").messages(), NONE);
}

#[test]
fn what_an_import_or_a_link_cannot_reach_is_said() {
    let hops = (1..=5).fold(Sample::of("claude").file("CLAUDE.md", "@1.md"), |sample, hop| {
        sample.file(&format!("{hop}.md"), format!("`{hop}` @{}.md", (hop + 1).min(5)))
    });
    assert_eq!(hops.problems(), ["warning broken-import 4.md:1 @5.md"]);
    assert_eq!(hops.file("CLAUDE.md", "@1.md @5.md").problems(), NONE);
    let linked = Sample::of("claude")
        .files("CLAUDE.md")
        .link("a/CLAUDE.md", "../CLAUDE.md");
    assert_eq!(linked.leaves_out("a/x"), ["a/CLAUDE.md shadowed"]);
}

#[test]
fn a_pointer_is_one_warning_for_any_tool_with_imports() {
    let gemini = || {
        Sample::of("gemini")
            .files("AGENTS.md")
            .file("GEMINI.md", "See AGENTS.md")
    };
    assert_eq!(gemini().problems(), ["warning never-loaded GEMINI.md:1 AGENTS.md"]);
    let configured = gemini().file(".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#);
    assert_eq!(configured.problems(), NONE);
    let nested = Sample::of("claude")
        .files("CLAUDE.md a/AGENTS.md")
        .file("a/CLAUDE.md", "See AGENTS.md");
    assert_eq!(nested.messages().len(), 1);
    let quoted = Sample::of("cursor")
        .files("a/x b/x")
        .file(".cursor/rules/r.mdc", "---\nglobs: 'a/**', 'b/**'\n---\nText.");
    assert_eq!(
        quoted.problems(),
        ["warning misread-value .cursor/rules/r.mdc:2 'a/**', 'b/**'"]
    );
}

#[test]
fn a_missing_file_is_one_finding_in_a_document() {
    let sample = Sample::default().file(
        "AGENTS.md",
        "[a](a.md) <!-- whichrules-ignore -->\n\n[a](a.md)\n[b](b.md)\n[a](a.md)",
    );
    assert_eq!(
        sample.problems(),
        [
            "warning broken-link AGENTS.md:3 a.md [agents-md]",
            "warning broken-link AGENTS.md:4 b.md [agents-md]"
        ]
    );
}
