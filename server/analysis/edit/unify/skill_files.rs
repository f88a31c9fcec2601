//! Moves the files beside a skill's `SKILL.md`, such as references and scripts.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::draft::{Draft, HandWritten, WhyKept};
use crate::db::{EntryKind, View};
use crate::model::{RealPath, Source};
use crate::syntax::{Span, path};
use crate::tools;

/// The move of one file from a skill's old folder to its new one.
pub struct FileMove {
    old_folder: String,
    source: Rc<Source>,
    destination: RealPath,
}

/// The files other than Markdown that name each skill's folder, such as a workflow that runs one of its scripts.
pub struct FolderUsers<'a> {
    view: &'a View,
    /// One such file for each folder. Git searches for them on first use.
    by_folder: OnceCell<BTreeMap<String, String>>,
}

impl<'a> FolderUsers<'a> {
    pub fn new(view: &'a View) -> Self {
        Self {
            view,
            by_folder: OnceCell::new(),
        }
    }

    fn first_user_of(&self, skill_folder: &str) -> Option<&String> {
        self.by_folder.get_or_init(|| self.search()).get(skill_folder)
    }

    fn search(&self) -> BTreeMap<String, String> {
        let matches = self.view.search_words(&Vec::from_iter(folders_for_skills()), &[""]);
        let files: BTreeSet<String> = matches.into_iter().flatten().map(|(file, _)| file).collect();
        let mut by_folder = BTreeMap::new();
        for file in files.iter().filter(|file| !is_markdown(file)) {
            let Some(source) = self.view.text(file) else { continue };
            for span in skill_folder_paths(&source.text) {
                by_folder.entry(source.text[span].to_owned()).or_insert(file.clone());
            }
        }
        by_folder
    }
}

/// Returns the folders in which some agent looks for skills.
pub fn folders_for_skills() -> BTreeSet<&'static str> {
    tools::ALL.iter().flat_map(|loader| loader.skill_folders()).collect()
}

/// Finds each path of a skill's folder in a text, such as `.claude/skills/ship`. It may be part of a longer path.
pub fn skill_folder_paths(text: &str) -> Vec<Span> {
    let is_in_name = |character: char| character.is_alphanumeric() || "-_.".contains(character);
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

pub fn is_markdown(file: &str) -> bool {
    [".md", ".mdx", ".mdc"]
        .iter()
        .any(|extension| file.ends_with(extension))
}

/// Returns the moves that bring the other files of each copy to `new_folder`. One that cannot move prevents them all.
pub fn moves<'a>(
    view: &View,
    copies: &[&'a HandWritten],
    new_folder: &str,
    users: &FolderUsers,
) -> Result<Vec<FileMove>, (&'a RealPath, WhyKept)> {
    let mut moves = Vec::new();
    let mut texts_by_destination = BTreeMap::new();
    for copy in copies.iter().filter(|copy| path::parent(&copy.file) != new_folder) {
        let old_folder = path::parent(&copy.file);
        let refusal = |why| (&copy.file, why);
        for (file, kind) in files_below(view, old_folder) {
            if file == copy.file.as_str() {
                continue;
            }
            let source = view
                .text(&file)
                .filter(|_| kind == EntryKind::File && !view.is_ignored(&file))
                .ok_or(refusal(WhyKept::HasOtherFiles))?;
            let destination = RealPath::from_already_resolved(&format!("{new_folder}{}", &file[old_folder.len()..]));
            let is_new = !view.has(&destination);
            let text_at_destination = texts_by_destination.entry(destination.clone()).or_insert_with(|| {
                if is_new {
                    Some(source.clone())
                } else {
                    view.text(&destination)
                }
            });
            if text_at_destination
                .as_ref()
                .is_none_or(|other| other.text != source.text)
            {
                return Err(refusal(WhyKept::HasOtherFiles));
            }
            if is_new && source.text.starts_with("#!") && view.is_executable(&source.real).is_none() {
                return Err(refusal(WhyKept::HasScript));
            }
            if !is_markdown(&file)
                && let Some(user) = users.first_user_of(old_folder)
            {
                return Err(refusal(WhyKept::UsedBy(user.clone())));
            }
            moves.push(FileMove {
                old_folder: old_folder.to_owned(),
                source,
                destination,
            });
        }
    }
    Ok(moves)
}

/// Returns every entry below a folder that is not itself a folder.
fn files_below(view: &View, top: &str) -> Vec<(String, EntryKind)> {
    let (mut files, mut pending) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        for (name, kind) in view.list(&folder).iter() {
            match kind {
                EntryKind::Folder => pending.push(path::join(&folder, name)),
                _ => files.push((path::join(&folder, name), kind)),
            }
        }
    }
    files
}

/// Adds the moves of one skill's files to the draft.
pub fn add_to_draft(draft: &mut Draft, moves: Vec<FileMove>, new_folder: &str) {
    for FileMove {
        old_folder,
        source,
        destination,
    } in moves
    {
        if draft.view.is_executable(&source.real) == Some(true) {
            draft.executables.extend([source.real.clone(), destination.clone()]);
        }
        draft.replace_with(&source.real, &destination);
        draft.texts.insert(destination, Some(source.text.clone()));
        draft.moved_skill_folders.insert(old_folder, new_folder.to_owned());
    }
}
