//! Determines what git ignores by reading `.gitignore` files and `info/exclude`, without running git.
//! The user's global ignore file only decides what is private. The directory walk does not use that file, so that
//! every user gets the same answer for the same project.

use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::queries::query_id;
use crate::db::{ReadError, View};
use crate::syntax::{limits, lines, path};

/// The ignore rules in force in one folder, innermost first.
pub struct IgnoreRules {
    folder: String,
    /// The path down to the root, if the ignore file is above the root.
    path_to_root: String,
    rules: Rc<Option<Gitignore>>,
    outer: Option<Rc<IgnoreRules>>,
}

impl PartialEq for IgnoreRules {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.rules, &other.rules) && self.outer == other.outer
    }
}

impl IgnoreRules {
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        self.verdict(path, is_folder).unwrap_or(false)
    }

    /// Returns whether the innermost matching rule ignores the path, or `None` if no rule matches.
    fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        std::iter::successors(Some(self), |rules| rules.outer.as_deref()).find_map(|level| {
            let (rules, inner) = (Option::as_ref(&level.rules)?, path::relative(&level.folder, path)?);
            let found = match level.path_to_root.as_str() {
                "" => rules.matched(inner, is_folder),
                prefix => rules.matched(path::join(prefix, inner), is_folder),
            };
            (!found.is_none()).then(|| found.is_ignore())
        })
    }
}

impl View {
    /// Whether git would ignore this path, or a folder above it. It need not exist.
    pub fn is_ignored(&self, path: &str) -> bool {
        let ignores = |rules: &IgnoreRules| rules.ignores(path, true) || rules.ignores(path, false);
        !path.is_empty()
            && Option::as_ref(&self.memo_inherited((), path::parent(path), rules_in)).is_none_or(|rules| ignores(rules))
    }

    /// Whether the user's global ignore file matches this file, and no rule of the repository re-includes it.
    pub(super) fn is_ignored_by_user(&self, file: &str) -> bool {
        let user_rules = self.memo("", user_ignores);
        let Some((path_to_root, user_rules)) = Option::as_ref(&user_rules) else {
            return false;
        };
        path::lineage(file).skip(1).any(|entry| {
            let is_folder = entry != file;
            let is_reincluded = || {
                let repository_rules = self.memo_inherited((), path::parent(entry), rules_in);
                Option::as_ref(&repository_rules).is_some_and(|rules| rules.verdict(entry, is_folder) == Some(false))
            };
            user_rules
                .matched(path::join(path_to_root, entry), is_folder)
                .is_ignore()
                && !is_reincluded()
        })
    }

    /// Whether `list`, another file in gitignore syntax, matches this file.
    pub fn is_listed_in(&self, list: &str, file: &str) -> bool {
        let rules = self.memo(list, ignore_file);
        let rules = Option::as_ref(&rules).zip(path::relative(path::parent(list), file));
        rules.is_some_and(|(rules, file)| rules.matched_path_or_any_parents(file, false).is_ignore())
    }

    pub(super) fn repository_ignore_rules(&self) -> Rc<IgnoreRules> {
        Rc::clone(&self.memo("", rules_outside_project))
    }

    /// Extends `outer` with the rules of the `.gitignore` in `folder`.
    pub(super) fn with_gitignore(&self, folder: &str, outer: Rc<IgnoreRules>) -> Rc<IgnoreRules> {
        Rc::new(IgnoreRules {
            folder: folder.to_owned(),
            path_to_root: String::new(),
            rules: self.memo(&path::join(folder, ".gitignore"), ignore_file),
            outer: Some(outer),
        })
    }

    pub fn refresh_git_excludes(&self) {
        self.memo.forget(query_id(rules_outside_project), "");
    }
}

/// Returns the ignore rules in force in a folder, or `None` if the folder itself is ignored.
fn rules_in(view: &View, (): (), folder: &str, above: Option<&Option<Rc<IgnoreRules>>>) -> Option<Rc<IgnoreRules>> {
    let outer = match above {
        None => view.repository_ignore_rules(),
        Some(rules) => rules
            .clone()
            .filter(|rules| !rules.ignores(folder, true) && !rules.ignores(folder, false))?,
    };
    Some(if view.kind_in(folder, ".gitignore").is_some() {
        view.with_gitignore(folder, outer)
    } else {
        outer
    })
}

fn ignore_file(view: &View, file: &str) -> Option<Gitignore> {
    match view.read(file, limits::DOCUMENT_BYTES) {
        Ok(source) => compile(&source.text),
        // Git reads bytes, so it accepts a comment in another encoding.
        Err(ReadError::NotUtf8 {
            encoding: None,
            legible,
            ..
        }) => compile(&legible),
        Err(_) => None,
    }
}

fn rules_outside_project(view: &View, _: &str) -> Rc<IgnoreRules> {
    let level = |path_to_root: String, rules, outer| {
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
        let ignores_root =
            |rules: &Gitignore| !prefix.is_empty() && rules.matched_path_or_any_parents(&prefix, true).is_ignore();
        let rules = compile(&text).filter(|rules| !ignores_root(rules));
        outer = Some(level(prefix, rules, outer));
    }
    outer.unwrap_or_else(|| level(String::new(), None, None))
}

fn user_ignores(view: &View, _: &str) -> Option<(String, Gitignore)> {
    let (path_to_root, text) = view.snapshot.user_ignores()?;
    Some((path_to_root, compile(&text)?))
}

fn compile(text: &str) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    for line in text[lines::after_bom(text)..].lines() {
        // Git also skips a line that it cannot parse.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok().filter(|rules| !rules.is_empty())
}
