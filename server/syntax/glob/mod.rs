//! Path patterns. Each dialect, git's pathspecs too, is translated to the same [`Pattern`].

mod automaton;
mod braces;
mod flat_braces;
mod index;
mod matcher;
mod pathspec;
mod shape;
mod tokens;

use std::rc::Rc;

use super::{Span, path};

pub use braces::{expand_braces, expand_choices, extglobs_as_braces, split_commas, tighten_braces};
pub use flat_braces::{expand_flat, split_flat};
pub use index::{FolderMatcher, Match, PatternIndex};
pub use matcher::Glob;
pub use shape::Shape;
pub use tokens::{Dialect, Token};

/// One pattern as its author wrote it.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    pub span: Span,
    pub effect: Effect,
    /// One for each expansion of its braces. None where the pattern can never match.
    pub globs: Rc<[Glob]>,
    /// The path with which it starts, up to the folder before its first wildcard.
    pub stem: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Selects,
    /// It takes paths away from the patterns before it.
    Removes,
    /// It selects every path that its globs do not match.
    SelectsTheRest,
}

impl Pattern {
    pub fn new(text: &str, span: Span, globs: Vec<Glob>) -> Self {
        let literal = text.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let stem = path::parent(literal.trim_start_matches('/')).to_owned();
        Self {
            text: text.to_owned(),
            span,
            effect: Effect::Selects,
            globs: globs.into(),
            stem,
        }
    }

    pub fn matches(&self, file: &str) -> bool {
        self.matches_entry(file, false)
    }

    fn matches_entry(&self, path: &str, is_folder: bool) -> bool {
        let is_match = self
            .globs
            .iter()
            .any(|glob| (is_folder || !glob.folders_only) && glob.matches(path));
        is_match != (self.effect == Effect::SelectsTheRest)
    }
}

/// Where a pattern stands in its file plays no part.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.effect, &self.globs) == (&other.text, other.effect, &other.globs)
    }
}

/// The patterns of one document.
#[derive(Debug, Default, PartialEq)]
pub struct Patterns {
    pub items: Vec<Pattern>,
    /// As in a gitignore file: the last pattern that matches decides, and a folder takes everything in it along.
    pub like_gitignore: bool,
}

impl Patterns {
    pub fn any_of(items: Vec<Pattern>) -> Self {
        Self {
            items,
            like_gitignore: false,
        }
    }

    /// One of them by itself, as if it were written without a `!`.
    pub fn alone(&self, pattern: &Pattern) -> Self {
        let effect = if pattern.effect == Effect::Removes {
            Effect::Selects
        } else {
            pattern.effect
        };
        Self {
            items: vec![Pattern {
                effect,
                ..pattern.clone()
            }],
            like_gitignore: self.like_gitignore,
        }
    }

    pub fn selecting(&self) -> impl Iterator<Item = &Pattern> {
        self.items.iter().filter(|pattern| pattern.effect != Effect::Removes)
    }

    /// The number of the pattern that selects a file.
    pub fn find(&self, file: &str) -> Option<usize> {
        self.find_for_folder(path::parent(file))
            .or_else(|| self.find_by_own_path(file))
    }

    /// The number of the pattern that takes a whole folder along.
    fn find_for_folder(&self, folder: &str) -> Option<usize> {
        if !self.like_gitignore {
            return None;
        }
        path::lineage(folder)
            .skip(1)
            .find_map(|outer| self.find_as_gitignore(outer, true))
    }

    /// For a file that no folder takes along.
    fn find_by_own_path(&self, file: &str) -> Option<usize> {
        match self.like_gitignore {
            true => self.find_as_gitignore(file, false).filter(|_| !file.is_empty()),
            false => self.items.iter().position(|pattern| pattern.matches(file)),
        }
    }

    fn find_as_gitignore(&self, path: &str, is_folder: bool) -> Option<usize> {
        let deciding = self
            .items
            .iter()
            .rposition(|pattern| pattern.matches_entry(path, is_folder));
        deciding.filter(|number| self.items[*number].effect != Effect::Removes)
    }
}
