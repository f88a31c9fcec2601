//! Moves the files beside a skill's `SKILL.md`, such as references and scripts.

use std::collections::BTreeMap;

use super::draft::{Draft, HandWritten, WhyKept};
use super::skill_callers::Callers;
use super::skill_paths::{self, is_markdown};
use crate::db::{EntryKind, View};
use crate::model::RealPath;
use crate::syntax::path;

/// The move of one file from a skill's old folder to its new one.
pub struct FileMove {
    source: RealPath,
    destination: RealPath,
    text: String,
    is_executable: bool,
}

/// Returns the moves that bring the other files of each copy to `new_folder`. One that cannot move prevents them all.
pub fn moves<'a>(
    view: &View,
    copies: &[&'a HandWritten],
    new_folder: &str,
    callers: &Callers,
) -> Result<Vec<FileMove>, (&'a RealPath, WhyKept)> {
    let mut moves = Vec::new();
    let mut texts_by_destination = BTreeMap::new();
    for copy in copies.iter().filter(|copy| path::parent(&copy.file) != new_folder) {
        let old_folder = path::parent(&copy.file);
        if let Some(caller) = callers
            .link_into(old_folder)
            .or_else(|| callers.document_using(old_folder))
        {
            return Err((&copy.file, WhyKept::UsedBy(caller.clone())));
        }
        for (file, kind) in files_below(view, old_folder) {
            if file == copy.file.as_str() {
                continue;
            }
            let file_move = move_of(view, &file, kind, [old_folder, new_folder]).map_err(|why| (&copy.file, why))?;
            let first_text = texts_by_destination
                .entry(file_move.destination.clone())
                .or_insert_with(|| file_move.text.clone());
            if *first_text != file_move.text {
                return Err((&copy.file, WhyKept::HasDifferingFile(file)));
            }
            if !is_markdown(&file)
                && let Some(caller) = callers.program_using(old_folder, path::name(&file))
            {
                return Err((&copy.file, WhyKept::UsedBy(caller.clone())));
            }
            moves.push(file_move);
        }
    }
    Ok(moves)
}

/// Plans the move of one file. If the new folder already has the file, the two must be equal.
fn move_of(view: &View, file: &str, kind: EntryKind, [old_folder, new_folder]: [&str; 2]) -> Result<FileMove, WhyKept> {
    let source = view
        .text(file)
        .filter(|_| kind == EntryKind::File && !view.is_ignored(file))
        .ok_or_else(|| WhyKept::HasUnmovableFile(file.to_owned()))?;
    let destination = RealPath::from_already_resolved(&format!("{new_folder}{}", &file[old_folder.len()..]));
    let is_executable = view.is_executable(&source.real);
    let text = match is_markdown(file) {
        true => skill_paths::with_own_folder_replaced(view, file, &source.text, [old_folder, new_folder]),
        false => source.text.clone(),
    };
    let existing = view.text(&destination).map(|existing| existing.text.clone());
    if view.has(&destination) {
        let has_same_text = existing
            .as_ref()
            .is_some_and(|existing| [&text, &source.text].contains(&existing));
        let loses_mode = is_executable == Some(true) && view.is_executable(&destination) != Some(true);
        if !has_same_text || loses_mode {
            return Err(WhyKept::HasDifferingFile(file.to_owned()));
        }
    } else if is_executable.is_none() && text.starts_with("#!") {
        return Err(WhyKept::HasScript);
    }
    Ok(FileMove {
        source: source.real.clone(),
        destination,
        text: existing.unwrap_or(text),
        is_executable: is_executable == Some(true),
    })
}

/// Returns every entry below a folder that is not itself a folder.
pub fn files_below(view: &View, top: &str) -> Vec<(String, EntryKind)> {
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

pub fn add_to_draft(draft: &mut Draft, file_move: FileMove) {
    let FileMove {
        source,
        destination,
        text,
        is_executable,
    } = file_move;
    if is_executable {
        draft.executables.extend([source.clone(), destination.clone()]);
    }
    draft.replace_with(&source, &destination);
    draft.texts.insert(destination, Some(text));
}
