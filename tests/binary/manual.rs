//! The manual's examples are real: each `console` block is run in the fixture that it names.

use std::path::Path;

use crate::folder::Folder;

fn replayed(block: &str) -> String {
    let mut commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
    let fixture = commands
        .next()
        .and_then(|command| command.strip_prefix("cd fixtures/"))
        .expect("an example starts with its fixture");
    let folder = Folder::fixture(fixture);
    let run = |command: &str| {
        let script = format!("whichrules() {{ \"$0\" \"$@\"; }}; {command} 2>&1");
        let output = folder
            .finish(
                folder
                    .isolated("sh")
                    .args(["-c", &script, env!("CARGO_BIN_EXE_whichrules")]),
            )
            .stdout;
        format!(
            "$ {command}\n{}",
            output
                .lines()
                .map(|line| format!("{}\n", line.trim_end()))
                .collect::<String>()
        )
    };
    format!("$ cd fixtures/{fixture}\n{}", commands.map(run).collect::<String>())
}

#[test]
fn examples_show_real_output() {
    for page in [
        "README.md",
        "docs/commands.md",
        "docs/guides/ci.md",
        "docs/guides/ignored-rule.md",
        "docs/guides/one-set-of-rules.md",
        "docs/guides/smaller-root-file.md",
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
        let written = std::fs::read_to_string(&path).unwrap();
        let mut parts = written.split("```console\n");
        let mut current = parts.next().unwrap().to_owned();
        for (block, rest) in parts.map(|part| part.split_once("```\n").unwrap()) {
            current += &format!("```console\n{}```\n{rest}", replayed(block));
        }
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &current).unwrap();
        } else {
            let difference = similar::TextDiff::from_lines(&written, &current)
                .unified_diff()
                .to_string();
            assert!(written.contains("```console"), "{page} has no example");
            assert!(
                difference.is_empty(),
                "{page} is out of date: run `UPDATE_DOCS=1 cargo test`\n{difference}"
            );
        }
    }
}
