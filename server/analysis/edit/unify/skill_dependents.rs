//! Finds what would break if a skill moved: the programs and links that use its files, and its own relative paths.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::skill_files::files_below;
use super::skill_paths::{folders_for_skills, is_in_name, is_markdown};
use crate::db::View;
use crate::syntax::markdown::stamp;
use crate::syntax::path;

/// The files that may use a skill's files, and that no plan updates. Each kind is searched for on first use.
pub struct Callers<'a> {
    view: &'a View,
    /// For each folder for skills, and each word in a file that names that folder, one such file.
    by_folder_and_word: OnceCell<BTreeMap<(&'static str, String), String>>,
    /// For each folder, one symbolic link that leads into it.
    links_by_folder: OnceCell<BTreeMap<String, String>>,
}

impl<'a> Callers<'a> {
    pub fn new(view: &'a View) -> Self {
        Self {
            view,
            by_folder_and_word: OnceCell::new(),
            links_by_folder: OnceCell::new(),
        }
    }

    /// Returns a file, other than Markdown, that may use the script or data file `name` in `skill_folder`.
    ///
    /// A program can build a path from variables, wildcards or separate words. So it is enough that a file has the parts.
    pub fn program_using(&self, skill_folder: &str, name: &str) -> Option<&String> {
        let files = self.by_folder_and_word.get_or_init(|| self.search_programs());
        let folder = *folders_for_skills().get(path::parent(skill_folder))?;
        [path::name(skill_folder), name]
            .iter()
            .find_map(|word| files.get(&(folder, (*word).to_owned())))
    }

    /// Returns a symbolic link that leads to something in `skill_folder`.
    pub fn link_into(&self, skill_folder: &str) -> Option<&String> {
        let search = || {
            let mut links_by_folder = BTreeMap::new();
            for link in self.view.tracked_links() {
                let target = self.view.real_path_even_if_missing(&link);
                links_by_folder
                    .extend(path::folders_from_root(&target).map(|folder| (folder.to_owned(), link.clone())));
            }
            links_by_folder
        };
        self.links_by_folder.get_or_init(search).get(skill_folder)
    }

    fn search_programs(&self) -> BTreeMap<(&'static str, String), String> {
        let folders = folders_for_skills();
        let names = BTreeSet::from_iter(folders.iter().map(|folder| path::name(folder)));
        let matches = self.view.search_words(&Vec::from_iter(names), &[""]);
        let mut files: BTreeSet<String> = matches.into_iter().flatten().map(|(file, _)| file).collect();
        // Git does not search an agent's personal settings, which may have hooks.
        for agent_folder in folders.iter().map(|folder| path::parent(folder)) {
            files.extend(
                self.view
                    .list(agent_folder)
                    .files()
                    .map(|name| path::join(agent_folder, name)),
            );
        }
        let mut by_folder_and_word = BTreeMap::new();
        for file in files.iter().filter(|file| !is_markdown(file)) {
            let Some(source) = self.view.text(file) else { continue };
            let words: BTreeSet<&str> = source.text.split(|character| !is_in_name(character)).collect();
            let names_folder = |folder: &&&str| {
                let agent_folder = path::parent(folder);
                let is_beside_folder = path::contains(agent_folder, file) && !path::contains(folder, file);
                words.contains(path::name(folder)) && (is_beside_folder || words.contains(agent_folder))
            };
            for folder in folders.iter().filter(names_folder) {
                for word in &words {
                    by_folder_and_word
                        .entry((*folder, (*word).to_owned()))
                        .or_insert(file.clone());
                }
            }
        }
        by_folder_and_word
    }
}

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
