//! Tests for moving a section into scoped rules.

use super::{Split, SplitRefusal, outline, parse_scope_globs, split};
use crate::analysis::edit::verify::RegressionSeverity;
use crate::analysis::edit::{sync, target};
use crate::render::reports;
use crate::testing::Sample;
use crate::testing::oracle::loaded_rule_lines;

const ROOT_TEXT: &str = "# Shop\n\nRule1.\n\n## Database\n\nRule2.\n\nSee `src/db/d.ts` and [the guide](docs/guide.md).\n\n## Rest\n\nRule3.\n";

/// Returns a small project with `ROOT_TEXT` in the document `root_file`.
fn sample_project(root_file: &str) -> Sample {
    Sample::default()
        .files("a.ts src/b.ts src/db/d.ts src/db/e.sql docs/guide.md")
        .file(root_file, ROOT_TEXT)
}

/// Plans to move the "Database" section of `document` to the scope `glob`.
fn plan(sample: &Sample, document: &str, glob: &str) -> Result<Split, SplitRefusal> {
    let view = sample.view();
    let source = view.text(document).unwrap();
    let subtrees = outline::sections_with_subsections(document, &source.text);
    let shapes = parse_scope_globs(&view, &[glob.into()]).unwrap();
    split(&view, &source, outline::find(&subtrees, "database").unwrap(), shapes)
}

/// Returns the messages for the regressions that the user must accept with `--force`.
fn cost_messages(plan: &Split) -> String {
    reports::split::regressions(plan, RegressionSeverity::NeedsForce).join("\n")
}

/// Returns the rule lines, such as `Rule1.`, that `tool` loads for `file`, concatenated.
fn loaded_rules(sample: &Sample, tool: &'static str, file: &str) -> String {
    loaded_rule_lines(&sample.view(), tool, file).into_iter().collect()
}

#[test]
fn a_section_reaches_its_scope_for_every_tool_that_got_it() {
    let sample = sample_project("CLAUDE.md").file(".cursor/rules/other.mdc", "---\nglobs: none/**\n---\nOther.\n");
    let plan = plan(&sample, "CLAUDE.md", "**/*.sql").unwrap();
    assert!(plan.regressions.is_empty());
    let after_split = sample.changed(&plan.changes);
    for tool in ["claude", "cursor"] {
        assert_eq!(loaded_rules(&after_split, tool, "src/db/e.sql"), "Rule1.Rule2.Rule3.");
        assert_eq!(loaded_rules(&after_split, tool, "a.ts"), "Rule1.Rule3.");
    }
    assert!(
        after_split
            .text(".claude/rules/database.md")
            .contains("(../../docs/guide.md)")
    );
    assert_eq!(after_split.text("CLAUDE.md"), "# Shop\n\nRule1.\n\n## Rest\n\nRule3.\n");
}

#[test]
fn a_whole_folder_gets_its_own_file() {
    let sample = sample_project("CLAUDE.md").file("CLAUDE.md", ROOT_TEXT.replace('\n', "\r\n"));
    let after_split = sample
        .clone()
        .changed(&plan(&sample, "CLAUDE.md", "src/db").unwrap().changes);
    assert!(
        after_split
            .text("src/db/CLAUDE.md")
            .starts_with("# Shop\r\n\r\n## Database\r\n")
    );
    assert_eq!(
        loaded_rules(&after_split, "claude", "src/db/d.ts"),
        "Rule1.Rule2.Rule3."
    );
}

#[test]
fn a_tool_that_cannot_express_the_scope_is_named() {
    let sample = sample_project("AGENTS.md")
        .file("CLAUDE.md", "@AGENTS.md\n")
        .file(".codex/config.toml", "");
    let plan = plan(&sample, "AGENTS.md", "**/*.sql").unwrap();
    assert!(cost_messages(&plan).contains("Codex"), "{}", cost_messages(&plan));
}

#[test]
fn a_scope_without_files_is_refused() {
    assert_eq!(
        plan(&sample_project("CLAUDE.md"), "CLAUDE.md", "lib/**").err(),
        Some(SplitRefusal::NoFiles)
    );
}

#[test]
fn the_scope_is_proposed_from_the_paths_in_the_text() {
    assert_eq!(
        outline::suggested_scope(&sample_project("CLAUDE.md").view(), "CLAUDE.md", ROOT_TEXT),
        ["src/db/**"]
    );
    let patterns = "See `src/*`, `.env*.example` and `*/dist/*`.";
    assert_eq!(
        outline::suggested_scope(&sample_project("CLAUDE.md").view(), "CLAUDE.md", patterns),
        ["src/**"]
    );
}

#[test]
fn links_by_label_keep_their_definitions() {
    let text = "[Top][a]\n\n## Database\n\n[Guide][b]\n\n[a]: a.ts\n\n## Rest\n\n[b]: docs/guide.md\n";
    let sample = sample_project("CLAUDE.md").file("CLAUDE.md", text);
    let after_split = sample
        .clone()
        .changed(&plan(&sample, "CLAUDE.md", "src/db").unwrap().changes);
    assert!(
        after_split
            .text("src/db/CLAUDE.md")
            .contains("[b]: ../../docs/guide.md")
    );
    assert!(after_split.text("CLAUDE.md").contains("[a]: a.ts"));
}

#[test]
fn a_destination_that_git_ignores_needs_force() {
    let sample = sample_project("CLAUDE.md").file(".gitignore", ".claude/\n");
    assert_eq!(
        plan(&sample, "CLAUDE.md", "**/*.sql").unwrap().worst_severity(),
        RegressionSeverity::NeedsForce
    );
}

#[test]
fn a_second_run_completes_one_that_was_killed_before_the_source_shrank() {
    for (glob, sample) in [
        ("src/**", sample_project("CLAUDE.md").files("src/CLAUDE.md")),
        ("src/**", sample_project("CLAUDE.md")),
        ("**/*.sql", sample_project("CLAUDE.md")),
    ] {
        let after_split = sample
            .clone()
            .changed(&plan(&sample, "CLAUDE.md", glob).unwrap().changes);
        let interrupted = after_split.clone().file("CLAUDE.md", ROOT_TEXT);
        let rest = plan(&interrupted, "CLAUDE.md", glob).unwrap().changes;
        assert_eq!(
            rest.iter().map(|change| &change.after).collect::<Vec<_>>(),
            [&after_split.text("CLAUDE.md")]
        );
    }
}

#[test]
fn no_new_file_has_a_name_that_windows_reserves() {
    assert_eq!(
        ["Aux", "COM1", "Console"].map(target::slug),
        ["from-aux", "from-com1", "console"]
    );
}

#[test]
fn an_agent_with_the_whichrules_hook_keeps_the_section() {
    let hook = r#"{"hooks":{"PostToolUse":[{"matcher":"apply_patch","hooks":[{"type":"command","command":"whichrules hook codex"}]}]}}"#;
    for (settings, needs_force) in [("{}", true), (hook, false)] {
        let sample = sample_project("AGENTS.md")
            .file("CLAUDE.md", "@AGENTS.md")
            .file(".codex/hooks.json", settings);
        assert_eq!(
            plan(&sample, "AGENTS.md", "**/*.sql").unwrap().worst_severity() == RegressionSeverity::NeedsForce,
            needs_force
        );
    }
}

#[test]
fn a_section_ends_before_an_indented_heading_or_its_ignore_comment() {
    for rest in [
        " ## Rest\n\nRule3.\n",
        "<!-- whichrules-ignore drift -->\n## Rest\n\nRule3.\n",
    ] {
        let sample = sample_project("CLAUDE.md").file(
            "CLAUDE.md",
            format!("# Shop\n\n## Database\n\nRule2.\n\n> ## Quoted\n\n{rest}"),
        );
        let changes = plan(&sample, "CLAUDE.md", "src/db").unwrap().changes;
        assert_eq!(sample.changed(&changes).text("CLAUDE.md"), format!("# Shop\n\n{rest}"));
    }
}

#[test]
fn a_link_keeps_its_label_and_title() {
    let links = "[docs/guide.md], [it](docs/guide.md \"docs/guide.md\")\n\n[docs/guide.md]: docs/guide.md\n";
    let sample = sample_project("CLAUDE.md").file("CLAUDE.md", format!("Rule1.\n\n## Database\n\n{links}"));
    let changes = plan(&sample, "CLAUDE.md", "src").unwrap().changes;
    assert_eq!(
        sample.changed(&changes).text("src/CLAUDE.md"),
        "## Database\n\n[docs/guide.md], [it](../docs/guide.md \"docs/guide.md\")\n\n[docs/guide.md]: ../docs/guide.md\n"
    );
}

#[test]
fn a_scope_that_is_wider_than_the_document_needs_force() {
    let sample = sample_project("src/CLAUDE.md");
    let wide = plan(&sample, "src/CLAUDE.md", "**/*.ts").unwrap();
    assert!(cost_messages(&wide).contains("`a.ts`"), "{}", cost_messages(&wide));
    assert_eq!(
        cost_messages(&plan(&sample, "src/CLAUDE.md", "src/**/*.ts").unwrap()),
        ""
    );
}

#[test]
fn a_tool_that_has_a_generated_copy_and_cannot_express_the_scope_is_named() {
    let by_id = |id| crate::tools::by_id(id).unwrap();
    let sample = sample_project("CLAUDE.md").file(".codex/config.toml", "");
    let synced = sync::sync(&sample.view(), by_id("claude"), &[by_id("codex")]);
    let plan = plan(&sample.changed(&synced.ok().unwrap().changes), "CLAUDE.md", "**/*.sql").unwrap();
    assert!(cost_messages(&plan).contains("Codex"), "{}", cost_messages(&plan));
}

#[test]
fn a_sentence_that_follows_an_ignore_comment_stays_in_its_section() {
    let start = "# Shop\n\n<!-- whichrules-ignore --> Rule1.\n";
    let sample = sample_project("CLAUDE.md").file("CLAUDE.md", format!("{start}\n## Database\n\nRule2.\n"));
    let changes = plan(&sample, "CLAUDE.md", "src/db").unwrap().changes;
    assert_eq!(sample.changed(&changes).text("CLAUDE.md"), start);
}

/// Moves the "Database" section of a `CLAUDE.md` with this text to `src/db`. Returns the remaining text and the text of
/// the new file.
fn texts_after_split(text: &str) -> Result<[String; 2], SplitRefusal> {
    let sample = sample_project("CLAUDE.md").file("CLAUDE.md", text);
    let plan = plan(&sample, "CLAUDE.md", "src/db")?;
    assert_eq!(
        plan.worst_severity(),
        RegressionSeverity::Notice,
        "{:?}",
        plan.regressions
    );
    let after_split = sample.changed(&plan.changes);
    Ok(["CLAUDE.md", "src/db/CLAUDE.md"].map(|file| after_split.text(file)))
}

#[test]
fn a_section_takes_the_headings_above_it() {
    assert_eq!(
        texts_after_split("## Never\n\n- Shout.\n\n### Database\n\n- Drop tables.\n").unwrap(),
        ["## Never\n\n- Shout.\n", "## Never\n\n### Database\n\n- Drop tables.\n"]
    );
}

#[test]
fn a_footnote_goes_with_its_use() {
    let [rest, section] =
        texts_after_split("Rule1.\n\n## Database\n\nAsk.[^1]\n\n## Rest\n\nRule3.\n\n[^1]: Twice.\n").unwrap();
    assert!(section.ends_with("Ask.[^1]\n\n[^1]: Twice.\n"), "{section}");
    assert!(rest.contains("Rule3."));
}

#[test]
fn an_element_or_a_pair_of_begin_and_end_comments_is_never_cut() {
    for (open, close) in [("<details>", "</details>"), ("<!-- BEGIN db -->", "<!-- END db -->")] {
        let text = format!("Rule1.\n\n{open}\n\n## Database\n\nRule2.\n\n{close}\n");
        assert_eq!(
            texts_after_split(&text),
            Err(SplitRefusal::InsidePair { lines: [3, 9] })
        );
    }
}

#[test]
fn a_private_or_generated_document_is_not_split() {
    assert_eq!(
        plan(&sample_project("CLAUDE.local.md"), "CLAUDE.local.md", "src/db").err(),
        Some(SplitRefusal::Private)
    );
    assert_eq!(
        texts_after_split(&format!("<!-- Generated by ruler. DO NOT EDIT. -->\n{ROOT_TEXT}")),
        Err(SplitRefusal::ByAnotherProgram)
    );
}

#[test]
fn a_loss_for_an_undetected_agent_is_only_a_notice() {
    let plan = plan(
        &sample_project("AGENTS.md").file("CLAUDE.md", "@AGENTS.md\n"),
        "AGENTS.md",
        "**/*.sql",
    )
    .unwrap();
    assert_eq!(cost_messages(&plan), "");
    assert!(reports::split::regressions(&plan, RegressionSeverity::Notice)[0].starts_with("Codex (not set up)"));
}

#[test]
fn an_element_with_a_custom_tag_is_never_cut() {
    let text = "<never_do>\n\n## Database\n\nRule2.\n\n## Rest\n\n</never_do>\n";
    assert_eq!(texts_after_split(text), Err(SplitRefusal::InsidePair { lines: [1, 9] }));
}

#[test]
fn an_underlined_heading_stays_apart_from_the_text_above_it() {
    assert_eq!(
        texts_after_split("Rule1.\n## Database\nRule2.\n\nRest\n----\n").unwrap()[0],
        "Rule1.\n\nRest\n----\n"
    );
}

#[test]
fn a_section_that_imports_a_private_file_stays() {
    let sample = sample_project("CLAUDE.md")
        .file("CLAUDE.md", "## Database\n\n@CLAUDE.local.md\n")
        .files("CLAUDE.local.md");
    assert!(matches!(
        plan(&sample, "CLAUDE.md", "src/db"),
        Err(SplitRefusal::ImportsPrivate(_))
    ));
}

#[test]
fn leaving_behind_an_introducing_line_or_a_link_needs_force() {
    for (file, text, cost) in [
        (
            "CLAUDE.md",
            "## Safety\n\nNever do these:\n\n### Git\n\n### Database\n\nDrop it.\n",
            "“Never do these:” introduces",
        ),
        (
            "CLAUDE.md",
            "## Database\n### Example\n## Rest\n[It](#example-1)\n### Example\n",
            "`#example-1`",
        ),
        (
            "src/CLAUDE.md",
            "See [it](../CLAUDE.md#database).\n",
            "`../CLAUDE.md#database` in `src/CLAUDE.md`",
        ),
    ] {
        let messages =
            cost_messages(&plan(&sample_project("CLAUDE.md").file(file, text), "CLAUDE.md", "src/db").unwrap());
        assert!(messages.contains(cost), "{messages}");
    }
}

#[test]
fn a_second_section_for_one_folder_goes_under_the_same_title() {
    let earlier = "# Shop\n\n## Tables\n\nRule4.\n";
    let sample = sample_project("CLAUDE.md").file("src/db/CLAUDE.md", earlier);
    let plan = plan(&sample, "CLAUDE.md", "src/db/**").unwrap();
    assert_eq!(cost_messages(&plan), "");
    let text = sample.changed(&plan.changes).text("src/db/CLAUDE.md");
    assert!(text.starts_with(&format!("{earlier}\n## Database\n\nRule2.")), "{text}");
}

#[test]
fn a_section_can_go_from_one_imported_agents_md_to_another() {
    let sample = sample_project("AGENTS.md")
        .file("CLAUDE.md", "@AGENTS.md\n")
        .file("src/db/AGENTS.md", "# Shop\n\n## Tables\n\nRule4.\n")
        .file("src/db/CLAUDE.md", "@AGENTS.md\n");
    let plan = plan(&sample, "AGENTS.md", "src/db/**").unwrap();
    assert_eq!(cost_messages(&plan), "");
    assert_eq!(
        Vec::from_iter(plan.changes.iter().map(|change| change.file.as_str())),
        ["AGENTS.md", "src/db/AGENTS.md"]
    );
}
