//! Tests of what Qwen Code loads.

use crate::testing::Sample;

#[test]
fn qwen_matches_braces_without_a_comma_literally() {
    let rule = crate::testing::rule_text_with_patterns(&["{{name}}/{a,{b}}/*"]);
    let sample = Sample::of("qwen").file(".qwen/rules/r.md", rule);
    let is_rule_loaded = ["{{name}}/a/x", "{{name}}/{b}/x", "name/a/x", "{{name}}/b/x"]
        .map(|file| !sample.loaded_paths(file).is_empty());
    assert_eq!(is_rule_loaded, [true, true, false, false]);
}

#[test]
fn qwen_follows_a_link_to_its_rule_folder_and_none_inside_it() {
    let sample = Sample::of("qwen").files("common/r.md");
    assert_eq!(
        sample.clone().link(".qwen/rules", "../common").loaded_paths("a.ts"),
        ".qwen/rules/r.md"
    );
    let with_inner_link = sample.link(".qwen/rules/team", "../../common");
    assert_eq!(with_inner_link.loaded_paths("a.ts"), "");
    assert_eq!(
        with_inner_link.errors_and_warnings(),
        ["warning never-loaded .qwen/rules/team/r.md"]
    );
}

#[test]
fn the_last_of_two_paths_keys_wins_even_if_it_is_a_number() {
    let sample = Sample::of("qwen").file(".qwen/rules/r.md", "---\npaths: b.js\npaths: 3\n---\nRule.\n");
    assert_eq!(sample.loaded_paths("a.ts"), ".qwen/rules/r.md");
}

#[test]
fn qwen_reads_the_local_file_of_the_submodule_in_which_it_starts() {
    let sample = Sample::of("qwen").files(".qwen/QWEN.local.md pkg/.git pkg/.qwen/QWEN.local.md");
    assert_eq!(sample.loaded_paths("a.ts"), ".qwen/QWEN.local.md");
    let in_submodule = crate::tools::tests::with_start_folder(sample, "pkg");
    assert_eq!(in_submodule.loaded_paths("pkg/a.ts"), "pkg/.qwen/QWEN.local.md");
}

#[test]
fn an_import_cannot_leave_a_submodule() {
    let sample = Sample::of("qwen")
        .files("docs/a.md pkg/.git pkg/b.md")
        .file("pkg/QWEN.md", "See @../docs/a.md and @b.md\n");
    assert_eq!(
        crate::tools::tests::with_start_folder(sample, "pkg").loaded_paths("pkg/a.ts"),
        "pkg/QWEN.md pkg/b.md"
    );
}
