use crate::testing::{NONE, Sample};

fn starting(mut sample: Sample, from: &str) -> Sample {
    sample.filters.from = from.into();
    sample
}

#[test]
fn copilot_cli_reads_rule_folders_only_at_the_ends_and_counts_patterns_from_the_root() {
    let rule = |pattern: &str| format!("---\napplyTo: {pattern}\n---\nText.\n");
    let sample = Sample::of("copilot-cli")
        .files("AGENTS.md .claude/CLAUDE.md a/.claude/CLAUDE.md a/b/GEMINI.md .github/instructions/all.instructions.md")
        .file("a/.github/instructions/n.instructions.md", rule("a/b/*.ts"));
    let start = "AGENTS.md .github/instructions/all.instructions.md";
    assert_eq!(
        sample.loads("a/b/x.ts"),
        format!("{start} a/b/GEMINI.md a/.claude/CLAUDE.md a/.github/instructions/n.instructions.md")
    );
    assert_eq!(
        starting(sample, "a/b").loads("a/b/x.ts"),
        "AGENTS.md a/b/GEMINI.md a/.claude/CLAUDE.md .github/instructions/all.instructions.md"
    );
}

#[test]
fn opencode_takes_one_name_at_its_start_and_what_its_settings_list() {
    let sample = Sample::of("opencode")
        .files("CLAUDE.md a/AGENTS.md a/b/CONTEXT.md docs/x.md")
        .file(
            "opencode.json",
            r#"{"instructions": ["docs/*.md", "CLAUDE.md", "gone.md"]}"#,
        );
    assert_eq!(
        sample.loads("a/b/x.ts"),
        "CLAUDE.md docs/x.md a/b/CONTEXT.md a/AGENTS.md"
    );
    assert_eq!(sample.problems(), ["warning dead-glob opencode.json:1 \"gone.md\""]);
    assert_eq!(
        starting(sample.without("opencode.json"), "a").loads("a/x.ts"),
        "a/AGENTS.md"
    );
}

#[test]
fn cline_sorts_by_name_and_keeps_the_later_of_two() {
    let sample =
        Sample::of("cline").files("AGENTS.md .clinerules/z.md .clinerules/a.txt .cline/rules/A.md src/.clinerules");
    assert_eq!(sample.loads("src/a.ts"), ".cline/rules/A.md AGENTS.md .clinerules/z.md");
    assert_eq!(sample.problems(), ["warning never-loaded .clinerules/a.txt"]);
    assert_eq!(starting(sample, "src").loads("src/a.ts"), "src/.clinerules");
}

#[test]
fn qwen_and_pi_read_nothing_below_their_start() {
    let files = "AGENTS.md CLAUDE.md QWEN.md a/QWEN.md a/CLAUDE.md a/b/QWEN.md a/b/AGENTS.md";
    assert_eq!(
        starting(Sample::of("qwen").files(files), "a").loads("a/b/x"),
        "QWEN.md a/QWEN.md AGENTS.md"
    );
    assert_eq!(
        starting(Sample::of("pi").files(files), "a").loads("a/b/x"),
        "AGENTS.md a/CLAUDE.md"
    );
}

#[test]
fn a_leftover_file_hides_the_rest_from_zed_and_junie() {
    assert_eq!(
        Sample::of("zed").files("AGENTS.md .cursorrules").loads("a"),
        ".cursorrules"
    );
    let junie = Sample::default().files(".junie/guidelines.md .junie/rules/a.md");
    assert_eq!(junie.loads("a"), ".junie/rules/a.md");
    assert_eq!(
        (junie.problems(), junie.hints()),
        (
            vec![],
            vec!["hint never-loaded .junie/guidelines.md [junie]".to_owned()]
        )
    );
}

#[test]
fn each_tools_traps_are_reported() {
    for (file, header, problem) in [
        (".agent/rules/r.md", "alwaysApply: true", "error invalid-front-matter"),
        (
            ".agent/rules/r.md",
            "trigger: glob\nglobs: [a.ts]",
            "error invalid-front-matter",
        ),
        (
            ".agent/rules/r.md",
            "trigger: glob\nglobs: src/*.ts",
            "warning unsupported-glob",
        ),
        (".qwen/rules/r.md", "paths: 'src/**, a.ts'", "warning unsupported-glob"),
        (".qwen/rules/r.md", "globs: src/**", "warning unknown-key"),
        (".clinerules/r.md", "description: a: b", "error invalid-front-matter"),
        (
            ".kiro/steering/r.md",
            "fileMatchPattern: src/**",
            "warning misread-value",
        ),
        (".windsurf/rules/r.md", "trigger: always", "warning misread-value"),
    ] {
        let problems = Sample::default()
            .files("a.ts src/b.ts")
            .file(file, format!("---\n{header}\n---\nText.\n"))
            .problems();
        assert!(
            matches!(&problems[..], [only] if only.starts_with(problem)),
            "{header}: {problems:?}"
        );
    }
}

#[test]
fn what_rests_on_reports_stays_in_the_chain_and_an_import_comes_with_its_rule() {
    let sample = Sample::of("kiro").files("docs/api.md src/a.ts").file(
        ".kiro/steering/r.md",
        "---\ninclusion: fileMatch\nfileMatchPattern: 'src/**, *.py'\n---\n#[[file:docs/api.md]]\n",
    );
    assert_eq!(
        (sample.loads("src/a.ts"), sample.loads("a.rs")),
        (".kiro/steering/r.md docs/api.md".into(), String::new())
    );
    assert!(sample.chain("src/a.ts").documents[0].document.rests_on_reports());
    assert_eq!(sample.problems(), NONE);
}

#[test]
fn only_a_file_of_its_own_marks_a_tool() {
    let sample = Sample::default().files("AGENTS.md .zed/settings.json .agents/rules/a.md .rules/a.md CONTEXT.md");
    let tools: Vec<_> = crate::analysis::index::detect::active(&sample.view(), "")
        .iter()
        .map(|loader| loader.tool().id)
        .collect();
    assert_eq!(tools, ["agents-md"]);
    let copilot = Sample::default().files("a.ts").file(
        ".github/instructions/r.instructions.md",
        "---\napplyTo: '*.ts,!b.ts'\n---\nText.\n",
    );
    assert!(
        copilot
            .problems()
            .iter()
            .all(|problem| !problem.contains("copilot-cli"))
    );
}

#[test]
fn copilot_cli_splits_no_pattern_at_a_comma_between_brackets() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let loads = |value: &str| {
        let text = format!("---\napplyTo: \"{value}\"\n---\nText.\n");
        Sample::of("copilot-cli").file(RULE, text).loads("b.js")
    };
    assert_eq!(loads("[x, *.js, y]"), "");
    assert_eq!(loads("[[x].ts, *.js"), RULE);
}

#[test]
fn a_broken_link_hides_nothing_from_opencode() {
    let sample = Sample::of("opencode").files("CLAUDE.md").link("AGENTS.md", "gone.md");
    assert_eq!(sample.loads("a.ts"), "CLAUDE.md");
}

#[test]
fn an_unknown_tool_in_the_settings_gets_the_list_of_tools() {
    let messages = Sample::default()
        .file("whichrules.toml", "tools = ['notepad']")
        .messages();
    assert!(messages[0].contains("`junie` or `zed`"), "{messages:?}");
}

#[test]
fn a_header_with_one_plain_meaning_has_a_fix() {
    for (file, written, meant) in [
        (".clinerules/r.md", "---\npaths: *.ts", "\"*.ts\""),
        (".agent/rules/r.md", "\u{feff}---\ntrigger: always_on", ""),
        (".agent/rules/r.md", "---\ntrigger: Always-On", "always_on"),
    ] {
        let found = Sample::default()
            .file(file, format!("{written}\n---\nText.\n"))
            .diagnostics();
        assert_eq!(found[0].fix.as_ref().unwrap().edits[0].text, meant, "{written}");
    }
}

#[test]
fn kiro_names_the_real_fault_of_a_header_and_takes_no_import_from_code() {
    let said = |text: &str| Sample::default().file(".kiro/steering/r.md", text).messages().concat();
    assert!(said("---\ninclusion: fileMatch\nfileMatchPattern: []\n---\nText.").contains("never attaches"));
    assert!(said("---\ninclusion: manual\nText.").contains("never closed"));
    assert_eq!(said("Write `#[[file:other.md]]`."), "");
}

#[test]
fn only_a_file_that_is_hidden_by_mistake_gets_a_warning() {
    let problems = |tool, files| Sample::of(tool).files(files).problems();
    assert_eq!(
        problems("zed", ".cursorrules AGENTS.md"),
        ["warning never-loaded AGENTS.md"]
    );
    assert_eq!(problems("zed", ".rules AGENTS.md"), NONE);
    assert_eq!(problems("antigravity", ".agents/AGENTS.md"), NONE);
}

#[test]
fn a_leading_dot_does_not_keep_a_name_at_the_root_for_copilot_cli() {
    const RULE: &str = ".github/instructions/r.instructions.md";
    let sample = Sample::of("copilot-cli").file(RULE, "---\napplyTo: ./*.ts\n---\nText.\n");
    assert_eq!(sample.loads("src/a.ts"), RULE);
}

#[test]
fn a_disabled_rule_outside_clines_start_folder_takes_no_name() {
    let sample = Sample::of("cline")
        .files(".clinerules/r.md")
        .file("a/.clinerules/r.md", "---\ndisabled: true\n---\nText.\n");
    assert_eq!(sample.loads("a/x.ts"), ".clinerules/r.md");
}

#[test]
fn opencode_loads_what_is_listed_though_it_would_not_by_itself() {
    let sample = Sample::of("opencode").files("AGENTS.md CLAUDE.md AGENT.md");
    let sample = sample.file("opencode.json", r#"{"instructions": ["CLAUDE.md", "AGENT.md"]}"#);
    assert_eq!(sample.loads("a.ts"), "AGENTS.md CLAUDE.md AGENT.md");
    assert_eq!(sample.messages(), NONE);
}

#[test]
fn the_entries_of_opencode_share_one_limit() {
    let entry = format!("\"**/{}*.md\"", "{0,1,2,3,4,5,6,7,8,9}".repeat(3));
    let settings = format!("{{\"instructions\": [\n{entry},\n{entry}]}}");
    let sample = Sample::of("opencode").files("123.md").file("opencode.json", settings);
    assert_eq!(sample.loads("a.ts"), "123.md");
    assert!(sample.problems()[0].starts_with("error over-limit opencode.json:3"));
}

#[test]
fn antigravity_finds_its_root_file_and_a_header_after_a_blank_line() {
    let sample = Sample::default().files(".agents/AGENTS.md");
    assert_eq!(sample.problems().len(), 1);
    let sample = sample.file(".agents/rules/a.md", "\n---\ntrigger: always_on\n---\nText.\n");
    assert_eq!(sample.problems(), NONE);
}

#[test]
fn kiro_passes_over_a_comment_with_a_colon() {
    let text = "---\ninclusion: manual # options: always, manual\n---\nText.\n";
    let sample = Sample::of("kiro").file(".kiro/steering/a.md", text);
    assert_eq!((sample.loads("a.ts"), sample.problems()), (String::new(), vec![]));
}

#[test]
fn qwen_takes_braces_without_a_comma_as_they_are() {
    let rule = crate::testing::scoped(&["{{name}}/{a,{b}}/*"]);
    let sample = Sample::of("qwen").file(".qwen/rules/r.md", rule);
    let loads =
        ["{{name}}/a/x", "{{name}}/{b}/x", "name/a/x", "{{name}}/b/x"].map(|file| !sample.loads(file).is_empty());
    assert_eq!(loads, [true, true, false, false]);
}

#[test]
fn a_pattern_of_wildcards_for_one_depth_is_not_for_every_file() {
    for (patterns, is_for_all) in [("**", true), ("**/*", true), ("*", false)] {
        let sample = Sample::of("qwen").file(".qwen/rules/r.md", crate::testing::scoped(&[patterns]));
        assert_eq!(sample.chain("a.ts").documents[0].matches_everything(), is_for_all);
    }
}

#[test]
fn qwen_follows_a_link_to_its_rule_folder_and_none_inside_it() {
    let sample = Sample::of("qwen").files("common/r.md");
    assert_eq!(
        sample.clone().link(".qwen/rules", "../common").loads("a.ts"),
        ".qwen/rules/r.md"
    );
    let inside = sample.link(".qwen/rules/team", "../../common");
    assert_eq!(inside.loads("a.ts"), "");
    assert_eq!(inside.problems(), ["warning never-loaded .qwen/rules/team/r.md"]);
}

#[test]
fn cline_sorts_an_accented_letter_with_its_plain_one() {
    let rules = ".clinerules/ea.md .clinerules/écrire.md .clinerules/ez.md";
    assert_eq!(Sample::of("cline").files(rules).loads("a.ts"), rules);
}

#[test]
fn windsurf_names_its_limit_in_characters() {
    let text = format!("---\ntrigger: always_on\n---\n{}", "é".repeat(12_000));
    let messages = Sample::of("windsurf").file(".windsurf/rules/a.md", text).messages();
    assert!(messages[0].contains("12,000 characters"), "{messages:?}");
}
