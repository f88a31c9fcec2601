//! Determines what git ignores by reading `.gitignore` files and `info/exclude`, without running git.
//! The user's global ignore file is used only to decide which files are private. The directory walk omits it, so that
//! every user gets the same answer for the same project.

use std::rc::Rc;

use super::ignore_file::IgnoreFile;
use super::queries::query_id;
use crate::db::{ReadError, View};
use crate::syntax::{limits, path};

/// The ignore rules that apply in a folder, as a linked list with a node for each ignore file, innermost first.
pub struct IgnoreRules {
    /// The folder that contains the ignore file. It is empty for the root, and for an ignore file outside the project.
    folder: String,
    /// The path from the ignore file's folder down to the root. It is empty unless the file is above the root.
    path_to_root: String,
    /// The file's patterns, or `None` if it is unreadable.
    rules: Rc<Option<IgnoreFile>>,
    /// The next ignore file outwards, which has lower precedence.
    outer: Option<Rc<IgnoreRules>>,
}

impl PartialEq for IgnoreRules {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.rules, &other.rules) && self.outer == other.outer
    }
}

impl IgnoreRules {
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        self.innermost_match_ignores(path, is_folder).unwrap_or(false)
    }

    /// Returns whether the innermost matching rule ignores the path, or `None` if no rule matches.
    fn innermost_match_ignores(&self, path: &str, is_folder: bool) -> Option<bool> {
        std::iter::successors(Some(self), |rules| rules.outer.as_deref()).find_map(|level| {
            let (rules, relative_path) = (Option::as_ref(&level.rules)?, path::relative(&level.folder, path)?);
            match level.path_to_root.as_str() {
                "" => rules.last_match_ignores(relative_path, is_folder),
                prefix => rules.last_match_ignores(&path::join(prefix, relative_path), is_folder),
            }
        })
    }
}

impl View {
    /// Whether git would ignore this path, or a folder above it. The path need not exist.
    pub fn is_ignored(&self, path: &str) -> bool {
        // The path may be a folder or a file, so try both values of `is_folder`.
        let ignores = |rules: &IgnoreRules| rules.ignores(path, true) || rules.ignores(path, false);
        !path.is_empty()
            && Option::as_ref(&self.memo_from_parent_folder((), path::parent(path), ignore_rules_in_folder))
                .is_none_or(|rules| ignores(rules))
    }

    /// Whether the user's global ignore file matches this file, and no rule of the repository re-includes it.
    pub(super) fn is_ignored_by_user(&self, file: &str) -> bool {
        let user_rules = self.memo("", user_ignores);
        let Some((path_to_root, user_rules)) = Option::as_ref(&user_rules) else {
            return false;
        };
        path::folders_from_root(file).skip(1).any(|entry| {
            let is_folder = entry != file;
            let is_reincluded = || {
                let repository_rules = self.memo_from_parent_folder((), path::parent(entry), ignore_rules_in_folder);
                Option::as_ref(&repository_rules)
                    .is_some_and(|rules| rules.innermost_match_ignores(entry, is_folder) == Some(false))
            };
            user_rules.last_match_ignores(&path::join(path_to_root, entry), is_folder) == Some(true) && !is_reincluded()
        })
    }

    /// Whether a file with this name above `path`, in gitignore syntax, matches the path. `.cursorignore` is such a name.
    pub fn is_matched_by_ignore_files(&self, name: &str, path: &str) -> bool {
        let mut folders =
            path::folders_from_root(path::parent(path)).filter(|folder| self.kind_in(folder, name).is_some());
        folders.any(|folder| {
            let rules = self.memo(&path::join(folder, name), parse_ignore_file);
            let rules = Option::as_ref(&rules).zip(path::relative(folder, path));
            rules
                .is_some_and(|(rules, relative_path)| rules.ignores_path_or_parent(relative_path, self.is_folder(path)))
        })
    }

    /// Returns the rules from outside the project: `info/exclude`, and each `.gitignore` above the root.
    pub(super) fn repository_ignore_rules(&self) -> Rc<IgnoreRules> {
        Rc::clone(&self.memo("", rules_outside_project))
    }

    /// Extends `outer` with the rules of the `.gitignore` in `folder`.
    pub(super) fn with_gitignore(&self, folder: &str, outer: Rc<IgnoreRules>) -> Rc<IgnoreRules> {
        Rc::new(IgnoreRules {
            folder: folder.to_owned(),
            path_to_root: String::new(),
            rules: self.memo(&path::join(folder, ".gitignore"), parse_ignore_file),
            outer: Some(outer),
        })
    }

    /// Invalidates the result of [`Self::repository_ignore_rules`].
    pub fn refresh_git_excludes(&self) {
        self.memo.forget(query_id(rules_outside_project), "");
    }
}

/// Returns the ignore rules that apply in a folder, or `None` if the folder itself is ignored.
///
/// `parent_rules` is this function's result for the parent folder, or `None` for the root.
fn ignore_rules_in_folder(
    view: &View,
    (): (),
    folder: &str,
    parent_rules: Option<&Option<Rc<IgnoreRules>>>,
) -> Option<Rc<IgnoreRules>> {
    let outer = match parent_rules {
        None => view.repository_ignore_rules(),
        Some(rules) => rules
            .clone()
            .filter(|rules| !rules.ignores(folder, /* is_folder */ true) && !rules.ignores(folder, false))?,
    };
    let outer = match view.kind_in(folder, ".git").filter(|_| !folder.is_empty()) {
        None => outer,
        Some(_) => Rc::new(IgnoreRules {
            folder: folder.to_owned(),
            path_to_root: String::new(),
            rules: view.memo(folder, nested_excludes),
            outer: Some(outer),
        }),
    };
    Some(if view.kind_in(folder, ".gitignore").is_some() {
        view.with_gitignore(folder, outer)
    } else {
        outer
    })
}

fn parse_ignore_file(view: &View, file: &str) -> Option<IgnoreFile> {
    match view.read(file, limits::DOCUMENT_BYTES) {
        Ok(source) => Some(ignore_file_of(view, &source.text)),
        // Git reads bytes, so it accepts a comment in another encoding.
        Err(ReadError::NotUtf8 {
            encoding: None,
            legible,
            ..
        }) => Some(ignore_file_of(view, &legible)),
        Err(_) => None,
    }
}

fn nested_excludes(view: &View, repository: &str) -> Option<IgnoreFile> {
    Some(ignore_file_of(view, &view.snapshot.nested_excludes(repository)?))
}

fn rules_outside_project(view: &View, _: &str) -> Rc<IgnoreRules> {
    let new_node = |path_to_root: String, rules, outer| {
        Rc::new(IgnoreRules {
            folder: String::new(),
            path_to_root,
            rules: Rc::new(rules),
            outer,
        })
    };
    let mut outer = None;
    for (prefix, text) in view.snapshot.outer_ignores() {
        // Skip an ignore file that ignores the project's root, since it would hide every file in the project.
        let ignores_root = |rules: &IgnoreFile| {
            !prefix.is_empty() && rules.ignores_path_or_parent(&prefix, /* is_folder */ true)
        };
        let rules = Some(ignore_file_of(view, &text)).filter(|rules| !ignores_root(rules));
        outer = Some(new_node(prefix, rules, outer));
    }
    outer.unwrap_or_else(|| new_node(String::new(), None, None))
}

/// Returns the path from the top of the repository down to the root, and the user's global ignore rules.
fn user_ignores(view: &View, _: &str) -> Option<(String, IgnoreFile)> {
    let (path_to_root, text) = view.snapshot.user_ignores()?;
    Some((path_to_root, ignore_file_of(view, &text)))
}

fn git_ignores_case(view: &View, _: &str) -> bool {
    view.snapshot.git_ignores_case()
}

fn ignore_file_of(view: &View, text: &str) -> IgnoreFile {
    IgnoreFile::new(text, *view.memo("", git_ignores_case))
}
