//! Tests of how the tools' settings files affect what loads, and of the findings about those files.

use crate::testing::Sample;

#[test]
fn invalid_settings_and_misspelled_keys_are_reported() {
    const GEMINI_SETTINGS: &str = ".gemini/settings.json";
    // An empty code means that no finding is expected.
    for (tool, file, text, expected_code) in [
        (
            "gemini",
            GEMINI_SETTINGS,
            r#"{"contextFileName": "A.md"}"#,
            "unknown-key",
        ),
        (
            "gemini",
            GEMINI_SETTINGS,
            r#"{"context": {"fileNames": "A.md"}}"#,
            "unknown-key",
        ),
        (
            "gemini",
            GEMINI_SETTINGS,
            r#"{"contextFileName": "A.md", "context": {"fileName": "A.md"}}"#,
            "",
        ),
        (
            "gemini",
            GEMINI_SETTINGS,
            r#"{"context": {"fileName": "A.md"}"#,
            "invalid-config",
        ),
        ("gemini", GEMINI_SETTINGS, "{\"theme\": 1 // why\r\n}", ""),
        ("gemini", GEMINI_SETTINGS, "{\"theme\": 1,}", "invalid-config"),
        ("gemini", GEMINI_SETTINGS, "\u{feff}{}", "invalid-config"),
        ("claude", ".claude/settings.json", "\u{feff}{}", ""),
        ("claude", ".claude/settings.json", "// why\n{}", "invalid-config"),
        (
            "claude",
            ".claude/settings.json",
            r#"{"claudeMdExcludes": "**/a.md"}"#,
            "invalid-config",
        ),
        (
            "codex",
            ".codex/config.toml",
            "project_doc_max_bytes = '9'",
            "invalid-config",
        ),
        ("gemini", GEMINI_SETTINGS, "", ""),
        (
            "claude",
            ".claude/settings.json",
            r#"{"claudeMdExclude": []}"#,
            "unknown-key",
        ),
        (
            "claude",
            ".claude/settings.local.json",
            r#"{"a": 1 "b": 2}"#,
            "invalid-config",
        ),
        (
            "codex",
            "web/.codex/config.toml",
            "project_doc_max_byte = 1",
            "unknown-key",
        ),
        ("codex", ".codex/config.toml", "model = gpt", "invalid-config"),
        (
            "copilot",
            ".vscode/settings.json",
            r#"{"chat.a": true"#,
            "invalid-config",
        ),
        ("copilot", ".vscode/settings.json", "// Nothing yet.", ""),
        ("copilot", "web/.vscode/settings.json", "{", ""),
    ] {
        let findings = Sample::of(tool).file(file, text).diagnostics();
        assert_eq!(
            findings.iter().map(|finding| finding.code.name()).collect::<String>(),
            expected_code,
            "{text}"
        );
    }
}

#[test]
fn copilots_locations_may_be_files_or_patterns() {
    let with_location = |location: &str| {
        let files = [
            "top.instructions.md",
            "docs/a.instructions.md",
            "docs/x/b.instructions.md",
            "docs/plain.md",
        ];
        let sample = files.iter().fold(Sample::of("copilot"), |sample, file| {
            sample.file(file, "---\napplyTo: '**'\n---\nText.")
        });
        let settings = format!(r#"{{"chat.instructionsFilesLocations": {{"{location}": true}}}}"#);
        sample.file(".vscode/settings.json", settings)
    };
    for (location, loaded) in [
        ("docs/a.instructions.md", "docs/a.instructions.md"),
        ("docs/*.md", "docs/a.instructions.md"),
        ("**/x/*.instructions.md", "docs/x/b.instructions.md"),
        ("docs/*", "docs/a.instructions.md docs/x/b.instructions.md"),
        (".", "top.instructions.md"),
    ] {
        assert_eq!(
            (
                with_location(location).loaded_paths("a"),
                with_location(location).messages()
            ),
            (loaded.into(), vec![]),
            "{location}"
        );
    }
    assert_eq!(
        with_location("docs/plain.md").errors_and_warnings(),
        ["warning never-loaded docs/plain.md"]
    );
}

#[test]
fn claudes_local_settings_at_the_root_apply_when_it_starts_in_a_subfolder() {
    let loaded_with_settings_at = |settings_path: &str| {
        let mut sample = Sample::of("claude").files("CLAUDE.md web/CLAUDE.md");
        sample.filters.start_folder = "web".into();
        sample
            .file(settings_path, r#"{"claudeMdExcludes": ["**/web/CLAUDE.md"]}"#)
            .loaded_paths("web/a")
    };
    assert_eq!(loaded_with_settings_at(".claude/settings.local.json"), "CLAUDE.md");
    assert_eq!(
        loaded_with_settings_at(".claude/settings.json"),
        "CLAUDE.md web/CLAUDE.md"
    );
}

#[test]
fn a_top_level_codex_setting_inside_a_toml_table_is_reported() {
    let settings = "[features]\nproject_doc_max_bytes = 9\n";
    assert_eq!(
        Sample::of("codex")
            .file(".codex/config.toml", settings)
            .errors_and_warnings(),
        ["warning unknown-key .codex/config.toml:2 project_doc_max_bytes"]
    );
}
