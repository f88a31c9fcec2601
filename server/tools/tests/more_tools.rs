use super::starting;
use crate::testing::{NONE, Sample};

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
fn a_pattern_of_wildcards_for_one_depth_is_not_for_every_file() {
    for (patterns, is_for_all) in [("**", true), ("**/*", true), ("*", false)] {
        let sample = Sample::of("qwen").file(".qwen/rules/r.md", crate::testing::scoped(&[patterns]));
        assert_eq!(sample.chain("a.ts").documents[0].matches_everything(), is_for_all);
    }
}
