//! Tests of what Copilot CLI loads.

use crate::analysis::resolve::resolve;
use crate::model::{Activation, Target};
use crate::testing::Sample;
use crate::tools::tests::with_start_folder;

#[test]
fn rule_folders_between_root_and_start_folder_are_skipped_and_patterns_are_root_relative() {
    let rule_text = |pattern: &str| format!("---\napplyTo: {pattern}\n---\nText.\n");
    let sample = Sample::of("copilot-cli")
        .files("AGENTS.md .claude/CLAUDE.md a/.claude/CLAUDE.md a/b/GEMINI.md .github/instructions/all.instructions.md")
        .file("a/.github/instructions/n.instructions.md", rule_text("a/b/*.ts"));
    let loaded_at_start = "AGENTS.md .github/instructions/all.instructions.md";
    assert_eq!(
        sample.loaded_paths("a/b/x.ts"),
        format!("{loaded_at_start} a/b/GEMINI.md a/.claude/CLAUDE.md a/.github/instructions/n.instructions.md")
    );
    assert_eq!(
        // `with_start_folder` makes `a/b` the start folder.
        with_start_folder(sample, "a/b").loaded_paths("a/b/x.ts"),
        "AGENTS.md a/b/GEMINI.md a/.claude/CLAUDE.md .github/instructions/all.instructions.md"
    );
}

#[test]
fn copilot_cli_splits_no_pattern_at_a_comma_between_brackets() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let loaded_for_b_js = |apply_to: &str| {
        let text = format!("---\napplyTo: \"{apply_to}\"\n---\nText.\n");
        Sample::of("copilot-cli").file(RULE, text).loaded_paths("b.js")
    };
    assert_eq!(loaded_for_b_js("[x, *.js, y]"), "");
    assert_eq!(loaded_for_b_js("[[x].ts, *.js"), RULE);
}

#[test]
fn a_file_name_pattern_matches_at_any_depth_even_after_a_leading_dot_slash() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let sample = Sample::of("copilot-cli").file(RULE, "---\napplyTo: ./*.ts\n---\nText.\n");
    assert_eq!(sample.loaded_paths("src/a.ts"), RULE);
}

#[test]
fn a_pattern_that_starts_with_an_exclamation_mark_is_a_yaml_tag() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let loaded_with = |value: &str| {
        let text = format!("---\napplyTo:{value}\n---\nText.\n");
        Sample::of("copilot-cli").file(RULE, text).loaded_paths("a.ts")
    };
    assert_eq!(loaded_with("\n  - api\n  - !*.d.ts"), "");
    assert_eq!(loaded_with(" !a.ts"), RULE);
    assert_eq!(loaded_with(" [!*.d.ts]"), "");
}

#[test]
fn imports_of_a_link_are_relative_to_its_target_only_on_touch() {
    let sample = Sample::of("copilot-cli")
        .file("docs/a.md", "See @x.md\n")
        .files("docs/x.md api/x.md")
        .link("api/AGENTS.md", "../docs/a.md");
    assert_eq!(sample.loaded_paths("api/a.ts"), "api/AGENTS.md docs/x.md");
    assert_eq!(
        with_start_folder(sample, "api").loaded_paths("api/a.ts"),
        "api/AGENTS.md api/x.md"
    );
    let lower_case = Sample::of("copilot-cli")
        .file("docs/a.md", "See @x.md\n")
        .files("docs/x.md api/x.md")
        .link("api/agents.md", "../docs/a.md");
    assert_eq!(lower_case.loaded_paths("api/a.ts"), "api/agents.md docs/x.md");
}

#[test]
fn a_latin_1_file_that_cannot_be_imported_still_loads_by_itself() {
    let sample = Sample::of("copilot-cli")
        .file(".github/copilot-instructions.md", "@../AGENTS.md\n")
        .file("AGENTS.md", b"Caf\xe9.\n");
    assert_eq!(sample.loaded_paths("a.ts"), ".github/copilot-instructions.md AGENTS.md");
}

#[test]
fn a_question_mark_or_a_class_matches_one_byte_of_an_accented_letter() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let matches = |pattern: &&str| {
        let text = format!("---\napplyTo: \"{pattern}\"\n---\nText.\n");
        Sample::of("copilot-cli").file(RULE, text).loaded_paths("é.ts") == RULE
    };
    let matching = ["??.ts", "[è]*.ts", "[!b][!b].ts", "[é][é].ts", "[a-ÿ][a-ÿ].ts", "é.ts"];
    let others = ["?.ts", "[!b].ts", "[é].ts", "[a-ÿ].ts", "[!é].ts", "[!é]*.ts"];
    assert_eq!(
        Vec::from_iter(matching.into_iter().chain(others).filter(matches)),
        matching
    );
}

#[test]
fn a_linked_file_loads_once_as_a_rule_and_once_as_a_folder_file_both_at_the_start_and_on_touch() {
    let sample = Sample::of("copilot-cli")
        .files("AGENTS.md")
        .link("CLAUDE.md", "AGENTS.md")
        .link(".claude/rules/a.md", "../../AGENTS.md")
        .link(".claude/rules/b.md", "../../AGENTS.md")
        .link("src/.claude/rules/c.md", "../../../AGENTS.md")
        .link("src/AGENTS.md", "../AGENTS.md")
        .link("src/CLAUDE.md", "../AGENTS.md");
    assert_eq!(
        sample.loaded_paths("src/a.ts"),
        "AGENTS.md .claude/rules/a.md src/AGENTS.md src/.claude/rules/c.md"
    );
}

#[test]
fn equal_texts_both_load_if_their_imports_lead_to_different_files() {
    let sample = Sample::of("copilot-cli")
        .file("AGENTS.md", "See @docs/a.md\n")
        .files("docs/a.md")
        .link("CLAUDE.md", "AGENTS.md")
        .link(".github/copilot-instructions.md", "../AGENTS.md");
    assert_eq!(
        sample.loaded_paths("a.ts"),
        ".github/copilot-instructions.md AGENTS.md docs/a.md"
    );
}

#[test]
fn a_command_with_invalid_front_matter_is_listed_only_after_a_byte_order_mark() {
    let text = "---\ndescription: a: b\n---\nSteps.\n";
    let is_listed = |text: &str| {
        Sample::of("copilot-cli")
            .file(".claude/commands/a.md", text)
            .catalog("a.ts")
            == ["a"]
    };
    assert!(is_listed(&format!("\u{feff}{text}")) && !is_listed(text));
}

#[test]
fn an_import_stays_in_the_repository_where_copilot_starts() {
    let sample = Sample::of("copilot-cli")
        .files(".git/HEAD pkg/.git/HEAD x.md")
        .file("pkg/AGENTS.md", "See @../x.md\n");
    assert_eq!(sample.loaded_paths("pkg/a.ts"), "pkg/AGENTS.md x.md");
    assert_eq!(
        with_start_folder(sample, "pkg").loaded_paths("pkg/a.ts"),
        "pkg/AGENTS.md"
    );
}

#[test]
fn a_broken_link_does_not_hide_a_name_in_another_letter_case() {
    let sample = Sample::of("copilot-cli")
        .files("agents.md")
        .link("AGENTS.md", "gone.md");
    assert_eq!(sample.loaded_paths("a.ts"), "agents.md");
}

#[test]
fn a_quoted_character_class_is_not_taken_for_a_tag() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let text = "---\ntemplate: {{name}}\napplyTo: [\"[!b].js\", \"src/*\"]\n---\nText.\n";
    assert_eq!(
        Sample::of("copilot-cli").file(RULE, text).loaded_paths("src/b.js"),
        RULE
    );
}

#[test]
fn a_rule_loads_at_the_start_if_each_of_its_patterns_matches_every_file() {
    let activation_with = |apply_to: &str| {
        let text = format!("---\napplyTo: \"{apply_to}\"\n---\nText.\n");
        let sample = Sample::of("copilot-cli").file(".github/instructions/r.instructions.md", text);
        let answer = resolve(&sample.view(), &Target::file("a.js"), &sample.filters);
        answer.chains[0].documents[0].activation
    };
    assert_eq!(activation_with("**, *"), Activation::Always);
    assert_eq!(activation_with("**, *.js"), Activation::OnTouch);
}

#[test]
fn the_top_of_a_submodule_sorts_as_the_root_when_copilot_starts_in_it() {
    let sample = Sample::of("copilot-cli").files(".git/HEAD pkg/.git/HEAD pkg/AGENTS.md pkg/src/AGENTS.md");
    assert_eq!(
        with_start_folder(sample, "pkg/src").loaded_paths("pkg/src/a.ts"),
        "pkg/AGENTS.md pkg/src/AGENTS.md"
    );
}
