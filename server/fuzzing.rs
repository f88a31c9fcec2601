//! What the `fuzz/` package calls. Each parser is reached as users reach it: through a file in a project.

use std::rc::Rc;

use crate::analysis::completion::Form;
use crate::analysis::inventory::Inventory;
use crate::analysis::{check, fix, resolve};
use crate::model::{Filters, Target};
use crate::project::memory::{Item, MemoryDisk};
use crate::project::{ToolChoice, View};
use crate::render::{diagnostics, hover};
use crate::syntax::yaml::quote;

/// For a glob dialect, the input's first line is the pattern and the rest is the path.
pub fn run(parser: &str, input: &str) {
    let (pattern, path) = input.split_once('\n').unwrap_or((input, "src/a.ts"));
    let header = |line: String| format!("---\n{line}\n---\nText.\n");
    let (tools, files, text): (&[&str], &[&str], _) = match parser {
        "front-matter" => (
            &["elowen", "claude", "copilot"],
            &[
                ".elowen/rules/a.md",
                ".claude/rules/a.md",
                ".github/instructions/a.instructions.md",
            ],
            input.into(),
        ),
        "majordomus" => (
            &["majordomus"],
            &[
                ".ai/manifest.yaml",
                ".ai/README.md",
                ".ai/repo/rules/project/a.md",
                "src/README.md",
            ],
            input.into(),
        ),
        "cursor" => (&["cursor"], &[".cursor/rules/a.mdc"], input.into()),
        "imports" => (&["claude", "gemini"], &["CLAUDE.md", "GEMINI.md"], input.into()),
        "workflow" => (&["elowen"], &["workflow.json"], input.into()),
        "glob-elowen" => (
            &["elowen"],
            &[".elowen/rules/a.md"],
            header(format!("paths: [{}]", quote(pattern))),
        ),
        "glob-claude" => (
            &["claude"],
            &[".claude/rules/a.md"],
            header(format!("paths: {}", quote(pattern))),
        ),
        "glob-copilot" => (
            &["copilot"],
            &[".github/instructions/a.instructions.md"],
            header(format!("applyTo: {pattern}")),
        ),
        "glob-cursor" => (
            &["cursor"],
            &[".cursor/rules/a.mdc"],
            header(format!("globs: {pattern}")),
        ),
        "glob-pathspec" => (
            &["majordomus"],
            &[".ai/README.md"],
            header(format!("kind: context\ntracks:\n  - {pattern}")),
        ),
        other => panic!("there is no parser named {other}"),
    };
    let disk = MemoryDisk::default();
    let items = files
        .iter()
        .chain(&["src/a.ts", "src/é/b.md"])
        .map(|file| ((*file).to_owned(), Item::File(text.clone().into_bytes())));
    disk.items.lock().unwrap().extend(items);
    let view = Rc::new(View::fixed(
        disk,
        ToolChoice::Only(tools.iter().map(|tool| (*tool).to_owned()).collect()),
    ));

    let found = check::diagnostics(&view, &Inventory::take(&view, []));
    for located in diagnostics::locate(&view, &found, "").iter().take(8) {
        assert!(
            text.get(located.diagnostic.span.clone()).is_some(),
            "{:?}",
            located.diagnostic
        );
        fix::step_for(&view, &located.diagnostic);
        diagnostics::text(located);
    }
    fix::repair(&view, &[], &|_| true);
    let target = crate::syntax::path::follow("", path)
        .filter(|_| parser.starts_with("glob"))
        .unwrap_or("src/a.ts".into());
    hover::chain(
        &resolve::resolve(&view, &Target::file(target), &Filters::default()),
        &[],
    );
    for form in files.iter().filter_map(|file| Form::of(&view, file)) {
        for offset in [text.floor_char_boundary(text.len() / 2), text.len()] {
            form.key_at(offset);
            assert!(
                form.suggestions(&view, offset)
                    .iter()
                    .all(|suggestion| text.get(suggestion.span.clone()).is_some())
            );
        }
    }
}
