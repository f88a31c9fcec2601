//! Path patterns. Every glob dialect, including git's pathspecs, is translated to the same [`Pattern`].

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

pub use braces::{expand_braces, expand_braces_with_commas, extglobs_as_braces, split_commas, trim_brace_alternatives};
pub use flat_braces::{expand_unnested_braces, split_commas_outside_unnested_brackets};
pub use index::{FolderMatcher, Match, PatternIndex};
pub use matcher::Glob;
pub use shape::Shape;
pub use tokens::{Dialect, Token};

/// A pattern from a document: its source text and position, and the globs that it is parsed into.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    pub span: Span,
    pub effect: PatternEffect,
    /// The globs, one for each expansion of the braces. The list is empty if the pattern can never match.
    pub globs: Rc<[Glob]>,
    /// The pattern's leading literal folders, up to the segment with the first wildcard.
    pub literal_folder: String,
}

/// What a pattern does to the paths that it matches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PatternEffect {
    Selects,
    /// Removes paths that earlier patterns selected.
    Removes,
    /// Selects every path that the pattern's globs do not match.
    SelectsNonMatching,
}

impl Pattern {
    pub fn new(text: &str, span: Span, globs: Vec<Glob>) -> Self {
        let literal_prefix = text.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let stem = path::parent(literal_prefix.trim_start_matches('/')).to_owned();
        Self {
            text: text.to_owned(),
            span,
            effect: PatternEffect::Selects,
            globs: globs.into(),
            literal_folder: stem,
        }
    }

    pub fn matches(&self, file: &str) -> bool {
        self.matches_file_or_folder(file, /* is_folder */ false)
    }

    fn matches_file_or_folder(&self, path: &str, is_folder: bool) -> bool {
        let is_match = self
            .globs
            .iter()
            .any(|glob| (is_folder || !glob.folders_only) && glob.matches(path));
        is_match != (self.effect == PatternEffect::SelectsNonMatching)
    }
}

/// Equality ignores the pattern's position in its file.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.effect, &self.globs) == (&other.text, other.effect, &other.globs)
    }
}

/// The patterns of one document.
#[derive(Debug, Default, PartialEq)]
pub struct Patterns {
    pub items: Vec<Pattern>,
    /// Whether gitignore rules apply: the last matching pattern decides, and a folder includes everything in it.
    pub like_gitignore: bool,
}

impl Patterns {
    /// Creates a set that selects a file if any of `items` matches it.
    pub fn any_of(items: Vec<Pattern>) -> Self {
        Self {
            items,
            like_gitignore: false,
        }
    }

    /// Returns a set that holds only `pattern` and follows the same matching rules as this set. A negated pattern,
    /// which removes paths, becomes one that selects them.
    pub fn with_only_pattern(&self, pattern: &Pattern) -> Self {
        let effect = if pattern.effect == PatternEffect::Removes {
            PatternEffect::Selects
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

    /// Returns the patterns that select paths, skipping those that remove them.
    pub fn without_exclusions(&self) -> impl Iterator<Item = &Pattern> {
        self.items
            .iter()
            .filter(|pattern| pattern.effect != PatternEffect::Removes)
    }

    /// Returns the index of the pattern that selects `file`.
    pub fn index_of_selecting_pattern(&self, file: &str) -> Option<usize> {
        self.find_for_folder(path::parent(file))
            .or_else(|| self.find_by_own_path(file))
    }

    /// Returns the index of the pattern that selects all of `folder`, under gitignore rules.
    fn find_for_folder(&self, folder: &str) -> Option<usize> {
        if !self.like_gitignore {
            return None;
        }
        path::folders_from_root(folder)
            .skip(1)
            .find_map(|ancestor| self.find_as_gitignore(ancestor, /* is_folder */ true))
    }

    /// Returns the index of the pattern that selects `file` itself, ignoring matches of its folders.
    fn find_by_own_path(&self, file: &str) -> Option<usize> {
        match self.like_gitignore {
            true => self
                .find_as_gitignore(file, /* is_folder */ false)
                .filter(|_| !file.is_empty()),
            false => self.items.iter().position(|pattern| pattern.matches(file)),
        }
    }

    /// Returns the index of the last pattern that matches `path`, unless that pattern removes the path.
    fn find_as_gitignore(&self, path: &str, is_folder: bool) -> Option<usize> {
        let last_match = self
            .items
            .iter()
            .rposition(|pattern| pattern.matches_file_or_folder(path, is_folder));
        last_match.filter(|number| self.items[*number].effect != PatternEffect::Removes)
    }
}
