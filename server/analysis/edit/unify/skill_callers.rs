//! Finds the programs, documents and links that would break if a skill moved.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::skill_paths::{folders_for_skills, is_in_name, is_markdown};
use crate::db::View;
use crate::syntax::markdown::links;
use crate::syntax::path;

/// The files that may use a skill's files, and that no plan updates. Each kind is searched for on first use.
pub struct Callers<'a> {
    view: &'a View,
    /// The files that may name a folder for skills.
    candidates: OnceCell<BTreeSet<String>>,
    /// For each folder for skills, and each word in a program that names that folder, one such program.
    by_folder_and_word: OnceCell<BTreeMap<(&'static str, String), String>>,
    /// For each skill's folder, one Markdown file with a partial path into it.
    documents_by_folder: OnceCell<BTreeMap<String, String>>,
    /// For each folder, one symbolic link that leads into it.
    links_by_folder: OnceCell<BTreeMap<String, String>>,
}

impl<'a> Callers<'a> {
    pub fn new(view: &'a View) -> Self {
        Self {
            view,
            candidates: OnceCell::new(),
            by_folder_and_word: OnceCell::new(),
            documents_by_folder: OnceCell::new(),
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

    /// Returns a Markdown file with a partial path into `skill_folder`, as in `cd .cursor/skills && ship/tag.sh`.
    pub fn document_using(&self, skill_folder: &str) -> Option<&String> {
        let documents = self.documents_by_folder.get_or_init(|| self.search_documents());
        documents.get(skill_folder)
    }

    fn candidates(&self) -> &BTreeSet<String> {
        self.candidates.get_or_init(|| {
            let folders = folders_for_skills();
            let names = BTreeSet::from_iter(folders.iter().map(|folder| path::name(folder)));
            let matches = self.view.search_words(&Vec::from_iter(names), &[""]);
            let mut files: BTreeSet<String> = matches.into_iter().flatten().map(|(file, _)| file).collect();
            // Git does not search an agent's personal settings, which may have hooks.
            for agent_folder in folders.iter().map(|folder| path::parent(folder)) {
                let listing = self.view.list(agent_folder);
                files.extend(listing.files().map(|name| path::join(agent_folder, name)));
            }
            files
        })
    }

    fn search_programs(&self) -> BTreeMap<(&'static str, String), String> {
        let mut by_folder_and_word = BTreeMap::new();
        for file in self.candidates().iter().filter(|file| !is_markdown(file)) {
            let Some(source) = self.view.text(file) else { continue };
            let words = words_of(&source.text);
            for folder in named_folders(file, &words) {
                for word in &words {
                    by_folder_and_word
                        .entry((folder, (*word).to_owned()))
                        .or_insert(file.clone());
                }
            }
        }
        by_folder_and_word
    }

    fn search_documents(&self) -> BTreeMap<String, String> {
        let mut documents_by_folder = BTreeMap::new();
        for file in self.candidates().iter().filter(|file| is_markdown(file)) {
            let Some(source) = self.view.text(file) else { continue };
            let partial_paths = partial_paths(self.view, &source.text);
            for folder in named_folders(file, &words_of(&source.text)) {
                let exists = |inner_path: &&&str| self.view.has(&path::join(folder, inner_path));
                for inner_path in partial_paths.iter().filter(exists) {
                    let name = inner_path.split('/').next().unwrap_or_default();
                    documents_by_folder
                        .entry(path::join(folder, name))
                        .or_insert(file.clone());
                }
            }
        }
        documents_by_folder
    }
}

fn words_of(text: &str) -> BTreeSet<&str> {
    text.split(|character| !is_in_name(character)).collect()
}

/// Returns the folders for skills that `file` names, even if only in separate `words`.
fn named_folders(file: &str, words: &BTreeSet<&str>) -> BTreeSet<&'static str> {
    let mut folders = folders_for_skills();
    folders.retain(|folder| {
        let agent_folder = path::parent(folder);
        let is_beside_folder = path::contains(agent_folder, file) && !path::contains(folder, file);
        words.contains(path::name(folder)) && (is_beside_folder || words.contains(agent_folder))
    });
    folders
}

/// Finds the paths that may lead into a folder for skills without naming all of it, and returns the part of each that
/// would be inside that folder. Links are left out, since they are rewritten.
fn partial_paths<'t>(view: &View, text: &'t str) -> BTreeSet<&'t str> {
    let folders = folders_for_skills();
    let without_anchor = |link: links::Link| Some(link.destination.split('#').next()?.to_owned());
    let links: BTreeSet<String> = links::find(text).into_iter().filter_map(without_anchor).collect();
    text.split(|character| !is_in_name(character) && !"/$".contains(character))
        .filter(|word| word.contains('/') && !links.contains(*word))
        .map(|word| word.trim_end_matches(['.', '/']))
        .filter(|word| !folders.iter().any(|folder| word.contains(folder)) && !view.has(word))
        .filter_map(part_inside_folder_for_skills)
        .collect()
}

/// Returns the part that starts with `ship` in `../skills/ship`, `$SKILLS/ship`, `./ship/tag.sh` or `ship/tag.sh`.
fn part_inside_folder_for_skills(written_path: &str) -> Option<&str> {
    if let Some((_, rest)) = written_path.split_once("skills/") {
        return Some(rest);
    }
    let (first, rest) = written_path.split_once('/')?;
    match first {
        ".." => None,
        "" | "." => rest.contains('/').then_some(rest),
        _ if first.starts_with('$') => Some(rest),
        _ => Some(written_path),
    }
}
