//! Generates random projects, and random user actions on them.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::testing::Sample;

/// The files that every project has, for patterns and links to refer to.
const SOURCES: &str = "a.ts src/b.ts src/db/d.ts src/db/e.sql lib/f.ts docs/guide.md";
/// The tools that `sync` may write for. The first four may also be its source.
const TOOLS: &[&str] = &["claude", "codex", "cursor", "copilot", "gemini", "elowen", "kiro"];
/// The documents that a project may have, each as its path and the text that precedes its random body.
const DOCUMENTS: &[(&str, &str)] = &[
    ("AGENTS.md", ""),
    ("CLAUDE.md", ""),
    ("CLAUDE.md", "@AGENTS.md\n\n"),
    ("CLAUDE.md", "## Never\n\n@docs/shared.md\n\n"),
    ("GEMINI.md", ""),
    ("docs/shared.md", ""),
    ("src/AGENTS.md", ""),
    ("src/db/CLAUDE.md", ""),
    (".claude/rules/all.md", ""),
    (".claude/rules/db.md", "---\npaths: ['src/db/**']\n---\n"),
    (".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\n"),
    (".cursor/rules/db.mdc", "---\nglobs: **/*.sql\n---\n"),
    (".github/copilot-instructions.md", ""),
    (
        ".github/instructions/ts.instructions.md",
        "---\napplyTo: 'src/**/*.ts'\n---\n",
    ),
    (".elowen/rules/lib.md", "---\npaths: ['lib/**']\n---\n"),
];

/// A user action: a manual edit or a command.
#[derive(Clone, Debug)]
pub enum Action {
    Edit {
        document: Index,
        edit: BlockEdit,
        /// Picks the block or item to edit, and its destination if it is moved or repeated.
        at: [Index; 2],
    },
    Sync {
        from: &'static str,
        to: Vec<&'static str>,
    },
    Split {
        document: Index,
        section: Index,
        /// The pattern of the files for which the section should load after the split.
        scope: &'static str,
    },
    Rename {
        from: &'static str,
        to: &'static str,
    },
}

/// A change to the blocks of a document, or to its list items.
#[derive(Clone, Debug)]
pub enum BlockEdit {
    InsertBlock(String),
    RemoveBlock,
    MoveBlock,
    MoveItem,
    RepeatItem,
    NegateItem,
}

fn any_block() -> impl Strategy<Value = String> {
    let item =
        (0..6, select(&["- ", "- ", "* ", "  - ", "1. "][..])).prop_map(|(n, bullet)| format!("{bullet}Do thing {n}."));
    let title = select(&["Never", "Always", "Database", "Tests", "Git"][..]);
    let other = (0..12_usize, 0..40).prop_map(|(kind, n)| match kind {
        0 => format!("| Tool | Use |\n|---|---|\n| t{n} | yes |\n| u{n} | no |"),
        1 => format!("```sh\n# step {n}\nif ready; then\n    run {n}\nfi\n```"),
        2 => format!("Ask first.[^{n}]\n\n[^{n}]: Note {n}."),
        3 => format!("<details>\n<summary>More {n}</summary>\n\nHidden {n}.\n\n</details>"),
        4 => format!("See [the guide](docs/guide.md) and `src/db/d.ts` for {n}."),
        5 => format!("<!-- Remark {n}. -->"),
        6 => format!("> Quoted {n}."),
        7 => format!("Read [this][l{n}].\n\n[l{n}]: docs/guide.md"),
        8 => "Never do any of these:".into(),
        _ => format!("Paragraph {n} is *long*,\nand it wraps."),
    });
    prop_oneof![
        4 => (select(&["#", "##", "##", "##", "###"][..]), title).prop_map(|(level, title)| format!("{level} {title}")),
        3 => prop::collection::vec(item, 0..4).prop_map(|items| ["- Do this.".into(), items.join("\n")].join("\n").trim_end().into()),
        5 => other,
    ]
}

pub fn any_markdown() -> impl Strategy<Value = String> {
    prop::collection::vec(any_block(), 1..10).prop_map(|blocks| blocks.join("\n\n") + "\n")
}

/// Generates the paths and texts of a few documents, with bodies from `text`.
pub fn any_project(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<(&'static str, String)>> {
    let document =
        (select(DOCUMENTS), text, prop::bool::weighted(0.1)).prop_map(|((file, prefix), text, uses_crlf)| {
            let text = [prefix, &text].concat();
            (file, if uses_crlf { text.replace('\n', "\r\n") } else { text })
        });
    prop::collection::vec(document, 1..5)
}

/// Builds a project from `documents` and a fixed set of source files.
pub fn sample(documents: &[(&str, String)]) -> Sample {
    let sources = Sample::default().files(SOURCES);
    documents
        .iter()
        .fold(sources, |sample, (file, text)| sample.file(file, text))
}

pub fn any_actions() -> impl Strategy<Value = Vec<Action>> {
    let edit = prop_oneof![
        any_block().prop_map(BlockEdit::InsertBlock),
        Just(BlockEdit::RemoveBlock),
        Just(BlockEdit::MoveBlock),
        Just(BlockEdit::MoveItem),
        Just(BlockEdit::RepeatItem),
        Just(BlockEdit::NegateItem),
    ];
    let scope = select(&["src/db", "src/**", "**/*.sql", "lib/**", "**/*.ts"][..]);
    let moves = select(
        &[
            ("src", "app"),
            ("app", "src"),
            ("src/db", "lib/db"),
            ("lib/db", "src/db"),
            ("docs", "manual"),
        ][..],
    );
    let action = prop_oneof![
        3 => (any::<Index>(), edit, any::<[Index; 2]>()).prop_map(|(document, edit, at)| Action::Edit { document, edit, at }),
        4 => (select(&TOOLS[..4]), prop::sample::subsequence(TOOLS, 1..3)).prop_map(|(from, to)| Action::Sync { from, to }),
        3 => (any::<[Index; 2]>(), scope).prop_map(|([document, section], scope)| Action::Split { document, section, scope }),
        1 => moves.prop_map(|(from, to)| Action::Rename { from, to }),
    ];
    prop::collection::vec(action, 2..8)
}

impl BlockEdit {
    /// Applies the edit to `text`. `at` picks the block or item to edit, and the destination of a move or a repeat.
    pub fn apply(&self, text: &str, at: [Index; 2]) -> String {
        let text = text.replace("\r\n", "\n");
        let front_matter_end = text
            .strip_prefix("---\n")
            .and_then(|rest| rest.find("\n---\n"))
            // The two delimiters have 9 bytes together.
            .map_or(0, |end| end + 9);
        let is_about_items = matches!(self, Self::MoveItem | Self::RepeatItem | Self::NegateItem);
        let separator = if is_about_items { "\n" } else { "\n\n" };
        let mut parts: Vec<String> = text[front_matter_end..]
            .trim_end()
            .split(separator)
            .map(String::from)
            .collect();
        let is_candidate = |index: &usize| !is_about_items || parts[*index].starts_with("- ");
        let candidates: Vec<usize> = (0..parts.len()).filter(is_candidate).collect();
        if candidates.is_empty() {
            return text;
        }
        let [edited_index, destination_index] = at.map(|index| *index.get(&candidates));
        match self {
            Self::InsertBlock(block) => parts.insert(edited_index, block.clone()),
            Self::RemoveBlock => drop(parts.remove(edited_index)),
            Self::MoveBlock | Self::MoveItem => {
                let part = parts.remove(edited_index);
                parts.insert(destination_index, part);
            }
            Self::RepeatItem => parts.insert(destination_index, parts[edited_index].clone()),
            Self::NegateItem => parts[edited_index].insert_str(2, "Do not: "),
        }
        [&text[..front_matter_end], &parts.join(separator), "\n"].concat()
    }
}
