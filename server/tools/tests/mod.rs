//! Tests that concern several tools, and the helpers that the tools' own tests share.

#[cfg(test)]
mod budget;
#[cfg(test)]
mod catalog;
#[cfg(test)]
mod encoding;
#[cfg(test)]
mod front_matter;
#[cfg(test)]
mod imports;
#[cfg(test)]
mod more_tools;
#[cfg(test)]
mod near_misses;
#[cfg(test)]
mod never_loaded;
#[cfg(test)]
mod personal;
#[cfg(test)]
mod references;
#[cfg(test)]
mod settings;

use crate::testing::Sample;

/// Checks rows of: a header, the paths that it governs, those that it does not, and its one warning's code.
pub fn check_front_matter(tool: &'static str, file: &str, rows: &[(&str, &str, &str, &str)]) {
    for (header, yes, no, code) in rows {
        let sample = Sample::of(tool)
            .files("src/a.ts")
            .file(file, format!("---\n{header}\n---\nA rule.\n"));
        yes.split_whitespace()
            .for_each(|path| assert_eq!(sample.loads(path), file, "{header} on {path}"));
        no.split_whitespace()
            .for_each(|path| assert_eq!(sample.loads(path), "", "{header} on {path}"));
        assert_eq!(
            sample
                .problems()
                .iter()
                .map(|problem| problem.split(' ').nth(1).unwrap())
                .collect::<String>(),
            *code,
            "{header}"
        );
    }
}

#[test]
fn rules_in_the_wrong_place_are_named() {
    let sample = Sample::default().files(".github/copilot-instructions.md .github/a.instructions.md p/.github/instructions/a.instructions.md .cursor/a.mdc");
    assert_eq!(
        sample.problems(),
        [
            "warning never-loaded .cursor/a.mdc [cursor]",
            "warning never-loaded .github/a.instructions.md [copilot]"
        ]
    );
    assert_eq!(
        sample.hints(),
        ["hint never-loaded p/.github/instructions/a.instructions.md [copilot]"]
    );
    let locations = r#"{"chat.instructionsFilesLocations": {"docs": true, ".claude/rules": false}}"#;
    let moved = Sample::of("copilot")
        .files(".claude/rules/a.md")
        .file("docs/a.instructions.md", "---\napplyTo: '**'\n---\n");
    assert_eq!(
        moved.file(".vscode/settings.json", locations).loads("x"),
        "docs/a.instructions.md"
    );
}

pub fn starting(mut sample: Sample, from: &str) -> Sample {
    sample.filters.start_folder = from.into();
    sample
}
