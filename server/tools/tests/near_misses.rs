//! Tests of near misses: files that were probably meant to load, but have a slightly wrong name or location.

use crate::testing::{NONE, Sample};

#[test]
fn a_near_miss_is_a_sign_of_its_tool() {
    for (file, tool) in [
        ("Claude.md", "claude"),
        ("gemini.md", "gemini"),
        ("AGENT.md", "agents-md"),
        ("copilot-instructions.md", "copilot"),
        (".github/copilot-instructions/a.instructions.md", "copilot"),
    ] {
        assert_eq!(
            Sample::default().files(file).problems(),
            [format!("warning never-loaded {file} [{tool}]")]
        );
    }
    let shared = Sample::default().files(".github/copilot-instructions/a.instructions.md");
    let shared = shared.link(
        ".github/instructions/a.instructions.md",
        "../copilot-instructions/a.instructions.md",
    );
    assert_eq!(shared.problems(), NONE);
    let linked = Sample::default().files("copilot-instructions.md docs/claude.md");
    assert_eq!(
        linked
            .link(".github/copilot-instructions.md", "../copilot-instructions.md")
            .problems(),
        NONE
    );
}

#[test]
fn a_near_miss_has_its_move_as_a_fix() {
    const FRONT_MATTER: &str = "---\ndescription: D\n---\nText.";
    for (file, place) in [
        ("Claude.md", "CLAUDE.md"),
        ("copilot-instructions.md", ".github/copilot-instructions.md"),
        (
            ".github/copilot-instructions/x/a.instructions.md",
            ".github/instructions/x/a.instructions.md",
        ),
        (
            ".github/instructions/a.instruction.md",
            ".github/instructions/a.instructions.md",
        ),
        (".cursor/rules/v1.2.md", ".cursor/rules/v1.2.mdc"),
        (".cursor/a.mdc", ".cursor/rules/a.mdc"),
        (".cursor/rule/a.mdc", ".cursor/rules/a.mdc"),
        (".cursorrules/a.mdc", ".cursor/rules/a.mdc"),
        (".cursorrules.md", ".cursor/rules/project.mdc"),
        (".claude/rules.md", ".claude/rules/project.md"),
        (".claude/rule/a.md", ".claude/rules/a.md"),
        (
            ".github/instruction/a.instructions.md",
            ".github/instructions/a.instructions.md",
        ),
        (".github/copilot_instructions.md", ".github/copilot-instructions.md"),
        (".codex/AGENTS.md", "AGENTS.md"),
        (".agent/AGENTS.md", "AGENTS.md"),
    ] {
        let sample = Sample::default().file(file, FRONT_MATTER);
        let moves = |sample: &Sample| -> Vec<_> {
            sample
                .diagnostics()
                .into_iter()
                .filter_map(|found| found.fix?.moves_to)
                .collect()
        };
        assert_eq!(moves(&sample), [place]);
        assert_eq!(
            moves(&sample.clone().file(place, FRONT_MATTER)),
            NONE,
            "{place} is taken"
        );
        assert_eq!(sample.moved(file, place).messages(), NONE);
    }
    let imported = Sample::default()
        .files(".agents/AGENTS.md")
        .file("CLAUDE.md", "@.agents/AGENTS.md");
    assert_eq!(imported.problems(), NONE);
}
