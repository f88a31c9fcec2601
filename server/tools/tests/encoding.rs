//! Tests of documents that are not valid UTF-8.

use crate::testing::{CLAUDE_RULE_PATH, Sample};

#[test]
fn a_file_in_another_encoding_loads_garbled() {
    for (tool, file) in [
        ("claude", "CLAUDE.md"),
        ("gemini", "GEMINI.md"),
        ("codex", "AGENTS.override.md"),
    ] {
        let with_bytes = |text: &[u8]| Sample::of(tool).files("AGENTS.md a.md").file(file, text);
        let expected_import = if tool == "codex" { "" } else { " a.md" };
        // `\xe9` is Latin-1, and `\xff\xfe` is the byte-order mark of UTF-16.
        assert_eq!(
            with_bytes(b"caf\xe9 @a.md").loaded_paths("a"),
            format!("{file}{expected_import}")
        );
        assert_eq!(
            with_bytes(b"caf\xe9").errors_and_warnings(),
            [format!("warning encoding {file}")]
        );
        assert_eq!(with_bytes(b"\xff\xfe@\0a\0.\0m\0d\0").loaded_paths("a"), file);
        assert_eq!(
            with_bytes(b"\xff\xfea\0").errors_and_warnings(),
            [format!("error unreadable {file}")]
        );
    }
    let rule = Sample::of("claude")
        .files("src/a")
        .file(CLAUDE_RULE_PATH, b"---\npaths: ./src/**\n---\ncaf\xe9");
    assert!(rule.diagnostics().iter().all(|finding| finding.fix.is_none()));
}
