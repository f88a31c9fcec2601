//! Finds the `../` paths between skills, and out of them, that would break if a skill moved.

use std::collections::{BTreeMap, BTreeSet};

use super::skill_files::files_below;
use super::skill_paths::is_in_name;
use crate::db::View;
use crate::syntax::markdown::stamp;
use crate::syntax::path;

/// A relative path that leaves a skill, or another entry of a folder for skills, and whose meaning a move may change.
struct OutwardPath {
    file: String,
    /// The name of the entry that has the file.
    from: String,
    /// The name of the entry that the path leads to, or an empty string if the target is in none.
    to: String,
    /// Whether the path already leads to something from the new folder.
    works_after_move: bool,
}

/// Returns the skills among `moving` that must stay because of a relative path, each with the file that has the path.
///
/// `old_folders` are the folders for skills that the skills would leave, and `home` is the one that they would go to.
pub fn held_by_relative_paths(
    view: &View,
    moving: &BTreeSet<&str>,
    old_folders: &BTreeSet<&str>,
    home: &str,
) -> BTreeMap<String, String> {
    let paths = Vec::from_iter(old_folders.iter().flat_map(|folder| outward_paths(view, folder, home)));
    // For each entry, the entries that must stay if it does.
    let mut holds = BTreeMap::<&str, Vec<(&str, &str)>>::new();
    for path in &paths {
        if !path.to.is_empty() {
            holds.entry(&path.from).or_default().push((&path.to, &path.file));
        }
        if !path.works_after_move {
            holds.entry(&path.to).or_default().push((&path.from, &path.file));
        }
    }
    let mut staying: Vec<&str> = holds.keys().copied().filter(|name| !moving.contains(name)).collect();
    let mut held = BTreeMap::new();
    while let Some(name) = staying.pop() {
        for (other, file) in holds.get(name).into_iter().flatten() {
            if moving.contains(other) && !held.contains_key(*other) {
                held.insert((*other).to_owned(), (*file).to_owned());
                staying.push(other);
            }
        }
    }
    held
}

fn outward_paths(view: &View, old_folder: &str, home: &str) -> Vec<OutwardPath> {
    let entry_of = |file: &str| {
        let inner_path = path::relative(old_folder, file).unwrap_or_default();
        inner_path.split('/').next().unwrap_or_default().to_owned()
    };
    let mut paths = Vec::new();
    for (file, _) in files_below(view, old_folder) {
        let Some(source) = view.text(&file).filter(|source| stamp::find(&source.text).is_none()) else {
            continue;
        };
        let from = entry_of(&file);
        // A path counts from its file's folder or from the skill's.
        for base in [path::parent(&file), &path::join(old_folder, &from)] {
            let new_base = format!("{home}{}", &base[old_folder.len()..]);
            for written_path in paths_through_parent(&source.text) {
                let [Some(target), Some(new_target)] =
                    [base, &new_base].map(|base| path::resolve_lexically(base, written_path))
                else {
                    continue;
                };
                if target != new_target && entry_of(&target) != from && view.has(&target) {
                    paths.push(OutwardPath {
                        file: file.clone(),
                        from: from.clone(),
                        to: entry_of(&target),
                        works_after_move: view.has(&new_target),
                    });
                }
            }
        }
    }
    paths
}

/// Finds the paths that start with `../` and end with a name. What precedes `../`, such as a variable, is left out.
fn paths_through_parent(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character| !is_in_name(character) && character != '/');
    words
        .filter_map(|word| Some(word[word.find("../")?..].trim_end_matches(['.', '/'])))
        .filter(|written_path| !written_path.is_empty())
}
