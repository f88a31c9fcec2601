//! Tests completion and budgets.

use proptest::prelude::*;

use super::{FILE_PATHS, any_text};
use crate::analysis::ide::completion::SchemaFile;
use crate::testing::{
    CLAUDE_RULE_PATH, COPILOT_RULE, CURSOR_RULE_PATH, ELOWEN_RULE, MAJORDOMUS_CONTEXT, NONE, Sample,
    config_with_case_count, rule_text_with_patterns,
};
use crate::tools::majordomus::tests::{context_document, minimal_majordomus_project};

/// Returns a minimal Majordomus project, with a few source files and an ignored `dist` folder.
fn project() -> Sample {
    let mut sample = Sample::default();
    sample.disk = minimal_majordomus_project()
        .files("src/api/a.ts src/ui/b.tsx dist/c.js .elowen/x")
        .file(".gitignore", "dist")
        .disk;
    sample
}

/// Returns the completions offered at the `|` in `text`.
fn completions_at_cursor(file: &str, text: &str) -> Vec<String> {
    let view = project().file(file, text.replace('|', "")).view();
    SchemaFile::of(&view, file)
        .unwrap()
        .suggestions(&view, text.find('|').unwrap())
        .into_iter()
        .map(|suggestion| suggestion.text)
        .collect()
}

#[test]
fn completion_works_in_half_typed_files() {
    // `ELOWEN_RULE` is the path of an Elowen rule, `CURSOR_RULE_PATH` of a Cursor rule, and `MAJORDOMUS_CONTEXT` of a Majordomus document.
    for (file, text, expected) in [
        (ELOWEN_RULE, "---\npa|", &["paths: "][..]),
        (ELOWEN_RULE, "---\npaths:\n  - \"src/|\n---\n", &["api/**", "ui/**"]),
        (ELOWEN_RULE, "---\npaths: [a]\n---\n|", &[]),
        (
            CURSOR_RULE_PATH,
            "---\nglobs: *.ts,|\n---\n",
            &[".ai/**", ".cursor/**", ".elowen/**", "lib/**", "src/**"],
        ),
        (
            CURSOR_RULE_PATH,
            "---\nglobs:\n|\nalwaysApply: true\n---\n",
            &["description: "],
        ),
        (CURSOR_RULE_PATH, "---\nalwaysApply:|\n---\n", &[" true", " false"]),
        (
            MAJORDOMUS_CONTEXT,
            "---\nscope: s|",
            &["subtree", "directory", "explicit"],
        ),
        (
            MAJORDOMUS_CONTEXT,
            "---\nproviders: [|",
            &["\"*\"", "agents", "claude-code"],
        ),
        (
            MAJORDOMUS_CONTEXT,
            "---\nkind: context\nid: x\nsupersedes: |",
            &["[layer]", "[repo]"],
        ),
        (
            MAJORDOMUS_CONTEXT,
            "---\nchildren:\n  exempt: []\n  |",
            &["require_contract: "],
        ),
        (
            ".ai/manifest.yaml",
            "schema: ai-repository/v1\nlocal:\n  tracked: |",
            &["true", "false"],
        ),
        (
            "workflow.json",
            r#"[{"id": "a\"", "task": "t", "deps": ["|]}, {"id": "b"}]"#,
            &["a\\"],
        ),
        (
            "workflow.json",
            r#"{"nodes": [{"task": "t"}], "fork": true, |"#,
            &["\"title\": ", "\"background\": "],
        ),
    ] {
        assert_eq!(completions_at_cursor(file, text), expected, "{text}");
    }
}

#[test]
fn each_completed_folder_leaves_a_pattern_that_the_tool_accepts() {
    for (file, start, expected) in [
        (ELOWEN_RULE, "paths: |", r#"paths: ["src/api/**"]"#),
        (ELOWEN_RULE, "paths:|", r#"paths: ["src/api/**"]"#),
        (ELOWEN_RULE, "paths: s|", r#"paths: ["src/api/**"]"#),
        (ELOWEN_RULE, "paths: [|]", r#"paths: ["src/api/**"]"#),
        (ELOWEN_RULE, r#"paths: ["|"]"#, r#"paths: ["src/api/**"]"#),
        (ELOWEN_RULE, r#"paths: ["|*.ts"]"#, r#"paths: ["src/api/*.ts"]"#),
        (CLAUDE_RULE_PATH, "paths:\n  - |", "paths:\n  - \"src/api/**\""),
        (COPILOT_RULE, "applyTo: |", r#"applyTo: "src/api/**""#),
        (CLAUDE_RULE_PATH, r#"paths: ["!s|"]"#, r#"paths: ["!src/api/**"]"#),
        (CLAUDE_RULE_PATH, "paths: ./s|", r#"paths: ["src/api/**"]"#),
        (COPILOT_RULE, "applyTo: lib/**,s|", "applyTo: lib/**,src/api/**"),
        (CURSOR_RULE_PATH, "globs: |", "globs: src/api/**"),
    ] {
        let mut text = format!("---\n{start}\n---\nText.\n");
        for label in ["src/", "api/"] {
            let cursor = text.find('|').unwrap();
            text.remove(cursor);
            let view = project().file(file, &text).view();
            let offered = SchemaFile::of(&view, file).unwrap().suggestions(&view, cursor);
            let chosen = offered
                .iter()
                .find(|suggestion| suggestion.label == label)
                .expect(start);
            text.replace_range(chosen.span.clone(), &format!("{}|", chosen.text));
        }
        assert_eq!(text.replace('|', ""), format!("---\n{expected}\n---\nText.\n"));
    }
}

#[test]
fn a_completed_folder_with_special_characters_matches_its_files() {
    let (text, page) = ("---\npaths: app/\n---\nText.\n", "app/[id]/page.tsx");
    let sample = Sample::of("claude").files(page).file(CLAUDE_RULE_PATH, text);
    let view = sample.view();
    let offered = SchemaFile::of(&view, CLAUDE_RULE_PATH)
        .unwrap()
        .suggestions(&view, text.find("/\n").unwrap() + 1);
    let completed = text.replace("app/", &offered[0].text);
    assert_eq!(
        sample.file(CLAUDE_RULE_PATH, completed).loaded_paths(page),
        CLAUDE_RULE_PATH
    );
}

#[test]
fn the_template_offered_to_an_empty_document_is_valid() {
    for file in [
        ELOWEN_RULE,
        CLAUDE_RULE_PATH,
        CURSOR_RULE_PATH,
        COPILOT_RULE,
        MAJORDOMUS_CONTEXT,
        ".ai/repo/rules/project/My rule.md",
        "workflow.json",
    ] {
        let sample = project().file(
            ".ai/repo/README.md",
            context_document("repo", "children:\n  require_contract: false"),
        );
        let template = &completions_at_cursor(file, "|")[0];
        assert_eq!(
            sample
                .file(
                    file,
                    if file.ends_with("json") {
                        template.clone()
                    } else {
                        format!("{template}Text.\n")
                    }
                )
                .errors_and_warnings(),
            NONE,
            "{template}"
        );
    }
}

#[test]
fn an_exceeded_budget_is_reported_at_one_line_of_one_document() {
    let sample = Sample::default()
        .file("AGENTS.md", "1234\n")
        .file("a/AGENTS.md", "12\n45\n")
        .file(ELOWEN_RULE, rule_text_with_patterns(&["**/*.ts"]))
        .files("a/b/c.ts");
    let problems_with_budget = |budget: &str| {
        sample
            .clone()
            .file("whichrules.toml", format!("[budget]\n{budget}"))
            .errors_and_warnings()
    };
    assert_eq!(
        problems_with_budget("always_bytes = 8"),
        ["warning over-budget a/AGENTS.md:2 45 [agents-md]"]
    );
    assert_eq!(
        problems_with_budget("always_bytes = 11\nchain_bytes = 45"),
        ["warning over-budget .elowen/rules/m.md:5 A rule. [elowen]"]
    );
    assert_eq!(problems_with_budget("chain_bytes = 100"), NONE);
}

proptest! {
    #![proptest_config(config_with_case_count(120))]

    #[test]
    fn completion_edits_lie_before_the_cursor(file in prop::sample::select(FILE_PATHS), text in any_text()) {
        let view = project().file(file, &text).view();
        for (schema_file, offset) in SchemaFile::of(&view, file).iter().flat_map(|schema_file| text.char_indices().map(move |(offset, _)| (schema_file, offset))) {
            schema_file.key_at(offset);
            prop_assert!(schema_file.suggestions(&view, offset).iter().all(|suggestion| text.get(suggestion.span.clone()).is_some() && suggestion.span.end == offset));
        }
    }
}
