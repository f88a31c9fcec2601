//! Generates random projects, and computes expected results by resolving one file at a time.
//!
//! Here a "rule" is a numbered line such as `Rule3.`, so a test can tell what a tool loads by looking for those lines.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::Sample;
use crate::analysis::resolve::resolve;
use crate::db::View;
use crate::model::{Filters, Target};
use crate::syntax::path;

const SOURCES: &str = "a.ts src/b.ts src/c.css src/db/d.ts src/db/e.sql lib/f.ts lib/g.test.ts";
const DOCUMENTS: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "src/AGENTS.md",
    "src/CLAUDE.md",
    "src/db/AGENTS.md",
    "lib/GEMINI.md",
    "docs/shared.md",
    ".claude/rules/a.md",
    ".claude/rules/b.md",
    ".cursor/rules/a.mdc",
    "src/.cursor/rules/b.mdc",
    ".github/instructions/a.instructions.md",
    ".elowen/rules/a.md",
];
const SETTINGS: &[(&str, &str)] = &[
    (".codex/config.toml", "project_doc_max_bytes = 30"),
    (".claude/settings.json", r#"{"claudeMdExcludes": ["**/rules/a.md"]}"#),
    (".gemini/settings.json", r#"{"context": {"fileName": ["AGENTS.md"]}}"#),
    (".vscode/settings.json", r#"{"chat.useNestedAgentsMdFiles": true}"#),
];
/// The renames that a `GeneratedChange::Move` may make, each as an old and a new path.
const MOVES: &[(&str, &str)] = &[
    ("src", "app"),
    ("src/db", "lib/db"),
    ("src/b.ts", "b.js"),
    ("src/AGENTS.md", "lib/AGENTS.md"),
    (".claude/rules/a.md", ".claude/rules/a.txt"),
];

/// A change to a generated project.
#[derive(Clone, Debug)]
pub enum GeneratedChange {
    Write(&'static str, String),
    Remove(&'static str),
    Move(&'static str, &'static str),
}

fn any_document() -> impl Strategy<Value = (&'static str, String)> {
    let patterns = prop::sample::select(&["src/**", "**/*.ts", "*.ts", "src/db/**", "lib/*.test.ts", "app/**"][..]);
    let rules = prop::collection::btree_set(0..9, 0..5);
    let parts = (prop::sample::select(DOCUMENTS), patterns, rules, 0..8_usize);
    parts.prop_map(|(file, pattern, rules, variant)| {
        // Variant 0 has no front matter, and variant 1 uses `globs` even for a tool that expects another key.
        let front_matter = match file {
            _ if variant == 0 || !file.contains("rules/") && !file.contains("instructions") => String::new(),
            _ if file.ends_with(".mdc") || variant == 1 => format!("---\nglobs: {pattern}\n---\n"),
            _ if file.starts_with(".github") => format!("---\napplyTo: '{pattern}'\n---\n"),
            _ => format!("---\npaths: ['{pattern}']\n---\n"),
        };
        let import = ["@AGENTS.md\n\n", "@docs/shared.md\n\n"]
            .get(variant % 4)
            .unwrap_or(&"");
        let body: String = rules
            .iter()
            // `docs/shared.md` loads only if it is imported, so its rules get numbers that no other document uses.
            .map(|number| if file == "docs/shared.md" { number + 20 } else { *number })
            .map(|number| format!("# S{number}\nRule{number}.\n"))
            .collect();
        (file, format!("{front_matter}{import}{body}"))
    })
}

fn any_write() -> impl Strategy<Value = (&'static str, String)> {
    prop_oneof![6 => any_document(), 1 => prop::sample::select(SETTINGS).prop_map(|(file, text)| (file, text.to_owned()))]
}

/// Generates a project with random documents and settings.
pub fn any_project_with_numbered_rules() -> impl Strategy<Value = Sample> {
    let build_project = |files: Vec<(&str, String)>| {
        // Drop imports of missing files, which would count as lines of text.
        let is_kept = |file: &str, line: &str| {
            let imported = line
                .trim_end()
                .strip_prefix('@')
                .map(|name| path::join(path::parent(file), name));
            imported.is_none_or(|imported| files.iter().any(|(other, _)| *other == imported))
        };
        files
            .iter()
            .fold(Sample::default().files(SOURCES), |sample, (file, text)| {
                let kept: String = text.split_inclusive('\n').filter(|line| is_kept(file, line)).collect();
                sample.file(file, kept)
            })
    };
    prop::collection::vec(any_write(), 2..12).prop_map(build_project)
}

pub fn any_step() -> impl Strategy<Value = GeneratedChange> {
    prop_oneof![
        3 => any_write().prop_map(|(file, text)| GeneratedChange::Write(file, text)),
        1 => prop::sample::select(DOCUMENTS).prop_map(GeneratedChange::Remove),
        2 => prop::sample::select(MOVES).prop_map(|(from, to)| GeneratedChange::Move(from, to)),
    ]
}

/// Applies `steps`, and returns the resulting project with the renames that git would detect.
pub fn apply(before: &Sample, steps: &[GeneratedChange]) -> (Sample, BTreeMap<String, String>) {
    let original_paths = files(&before.view());
    let (mut after, mut current_paths) = (before.clone(), original_paths.clone());
    for step in steps {
        after = match step {
            GeneratedChange::Write(file, text) => after.file(file, text),
            GeneratedChange::Remove(file) => after.without(file),
            GeneratedChange::Move(from, to) => {
                for current_path in &mut current_paths {
                    if let Some(rest) = path::relative(from, current_path) {
                        *current_path = path::join(to, rest);
                    }
                }
                after.moved(from, to)
            }
        };
    }
    let view = after.view();
    let renames = original_paths
        .into_iter()
        .zip(current_paths)
        .filter(|(old, new)| !view.has(old) && view.has(new));
    let renames = renames.collect();
    (after, renames)
}

/// Returns the paths of all files in the project.
pub fn files(view: &View) -> Vec<String> {
    let in_folder = |folder: &String| {
        view.list(folder)
            .files()
            .map(|name| path::join(folder, name))
            .collect::<Vec<_>>()
    };
    view.walked_folders().folders.iter().flat_map(in_folder).collect()
}

/// Returns the IDs of the tools that have a chain for `file`.
pub fn tools_with_chain(view: &View, file: &str) -> Vec<&'static str> {
    let answer = resolve(view, &Target::file(file), &Filters::default());
    answer.chains.iter().map(|chain| chain.tool.id).collect()
}

/// Returns the rules that a tool loads for `file`, recognized by their lines alone.
pub fn loaded_rule_lines(view: &View, tool: &'static str, file: &str) -> BTreeSet<String> {
    rule_lines_when_started_in("", view, tool, file)
}

/// Returns the rules that a tool loads for `file` when its start folder is `folder`.
pub fn rule_lines_when_started_in(folder: &str, view: &View, tool: &'static str, file: &str) -> BTreeSet<String> {
    let filters = Filters {
        tools: Some(vec![tool]),
        start_folder: folder.into(),
        ..Filters::default()
    };
    let answer = resolve(view, &Target::file(file), &filters);
    let lines = answer.chains[0].documents.iter().flat_map(|entry| entry.text().lines());
    lines
        .filter(|line| line.starts_with("Rule") && line.ends_with('.'))
        .map(String::from)
        .collect()
}

/// Whether any file of the project contains `rule`.
pub fn any_file_contains_rule(sample: &Sample, rule: &str) -> bool {
    sample.paths().iter().any(|file| sample.text(file).contains(rule))
}
