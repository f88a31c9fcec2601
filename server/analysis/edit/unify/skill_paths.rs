//! Rewrites the paths in Markdown that lead into a moved skill, such as a command that runs one of its scripts.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::edit::text::with_edits;
use crate::analysis::index::not_understood::is_part_of_skill;
use crate::db::View;
use crate::model::Edit;
use crate::syntax::{Span, lines, path};
use crate::tools;

/// Returns the folders in which some agent looks for skills.
pub fn folders_for_skills() -> BTreeSet<&'static str> {
    tools::ALL.iter().flat_map(|loader| loader.skill_folders()).collect()
}

/// Whether a file is one of a skill's own, other than its `SKILL.md`, in some agent's folder for skills.
pub fn is_skill_material(view: &View, file: &str) -> bool {
    is_part_of_skill(view, file)
        && folders_for_skills()
            .iter()
            .any(|folder| path::has_segments(file, folder))
}

pub fn is_markdown(file: &str) -> bool {
    [".md", ".mdx", ".mdc"]
        .iter()
        .any(|extension| file.ends_with(extension))
}

/// Whether the character is usual in the name of a file.
pub fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "-_.".contains(character)
}

/// Whether a path in `file` leads to something in one of the folders above that file, other than the root.
pub fn is_relative_to_nested_folder(view: &View, file: &str, written_path: &str) -> bool {
    let mut nested_folders = path::folders_from_root(path::parent(file)).skip(1);
    nested_folders.any(|folder| view.has(&path::join(folder, written_path)))
}

/// Returns the text of one of a skill's files, with the paths of the skill's own folder changed to its new one.
pub fn with_own_folder_replaced(view: &View, file: &str, text: &str, [old_folder, new_folder]: [&str; 2]) -> String {
    let new_folders = BTreeMap::from([(old_folder.to_owned(), new_folder.to_owned())]);
    with_edits(text, edits(view, file, text, &new_folders))
}

/// Returns the edits for the text of `file`. `new_folders` has the new folder of each moved skill, by its old one.
pub fn edits(view: &View, file: &str, text: &str, new_folders: &BTreeMap<String, String>) -> Vec<Edit> {
    let with_slashes = text.replace('\\', "/");
    let edit = |span: Span| {
        let old_folder = &with_slashes[span.clone()];
        let new_folder = new_folders.get(old_folder)?;
        // A line that names both folders is about the two, and stays.
        let names_both = with_slashes[lines::line_at(text, span.start)].contains(new_folder);
        let is_moved_folder = !names_both
            && leads_to_root(file, &with_slashes[..span.start])
            && !is_relative_to_nested_folder(view, file, old_folder);
        let separator = if text[span.clone()].contains('/') { "/" } else { "\\" };
        is_moved_folder.then(|| Edit {
            span,
            text: new_folder.replace('/', separator),
        })
    };
    skill_folder_spans(&with_slashes).into_iter().filter_map(edit).collect()
}

/// Finds each path of a skill's folder, such as `.claude/skills/ship`. It may be part of a longer path.
fn skill_folder_spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for folder in folders_for_skills() {
        for (start, prefix) in text.match_indices(&format!("{folder}/")) {
            let name_start = start + prefix.len();
            let name = text[name_start..].split(|character| !is_in_name(character)).next();
            spans.push(start..name_start + name.unwrap_or_default().trim_end_matches('.').len());
        }
    }
    spans
}

/// Whether the path at the end of `preceding_text` stands for the project's root. It may be empty, relative to `file`,
/// or a variable or placeholder for any folder but the home folder.
fn leads_to_root(file: &str, preceding_text: &str) -> bool {
    let before_path = preceding_text.trim_end_matches(|character| is_in_name(character) || character == '/');
    let written_path = &preceding_text[before_path.len()..];
    let is_home = |variable: &str| ["HOME", "USERPROFILE", "~"].iter().any(|home| variable.ends_with(home));
    match written_path {
        "" | "./" => true,
        "/" => !is_home(before_path.trim_end_matches(['"', '}', ')', '%'])),
        _ if before_path.ends_with('$') => {
            let variable = written_path.strip_suffix('/');
            variable.is_some_and(|variable| !variable.contains('/') && !is_home(variable))
        }
        _ => path::resolve_lexically(path::parent(file), written_path).is_some_and(|folder| folder.is_empty()),
    }
}
