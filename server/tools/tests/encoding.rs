//! Tests of documents that are not valid UTF-8.

use crate::testing::{RULE, Sample};

#[test]
fn a_file_in_another_encoding_loads_garbled() {
    for (tool, file) in [
        ("claude", "CLAUDE.md"),
        ("gemini", "GEMINI.md"),
        ("codex", "AGENTS.override.md"),
    ] {
        let with = |text: &[u8]| Sample::of(tool).files("AGENTS.md a.md").file(file, text);
        let imported = if tool == "codex" { "" } else { " a.md" };
        assert_eq!(with(b"caf\xe9 @a.md").loads("a"), format!("{file}{imported}"));
        assert_eq!(with(b"caf\xe9").problems(), [format!("warning encoding {file}")]);
        assert_eq!(with(b"\xff\xfe@\0a\0.\0m\0d\0").loads("a"), file);
        assert_eq!(with(b"\xff\xfea\0").problems(), [format!("error unreadable {file}")]);
    }
    let rule = Sample::of("claude")
        .files("src/a")
        .file(RULE, b"---\npaths: ./src/**\n---\ncaf\xe9");
    assert!(rule.diagnostics().iter().all(|found| found.fix.is_none()));
}
