//! Path patterns. Each dialect is translated to the same [`Glob`].

mod braces;
mod matcher;
mod pathspec;
mod tokens;

pub use braces::{expand_braces, split_commas, split_commas_outside_classes};
pub use matcher::Glob;
pub use pathspec::Pathspec;
pub use tokens::Dialect;

use super::{Span, path};

/// One pattern as its author wrote it.
#[derive(Debug)]
pub struct Pattern {
    pub text: String,
    pub span: Span,
    /// It takes paths away from the patterns before it.
    pub negated: bool,
    /// One for each expansion of its braces. None where the pattern can never match.
    pub globs: Vec<Glob>,
}

impl Pattern {
    pub fn new(text: &str, span: Span, globs: Vec<Glob>) -> Self {
        Self { text: text.to_owned(), span, negated: false, globs }
    }

    fn matches(&self, path: &str, is_folder: bool) -> bool {
        self.globs.iter().any(|glob| (is_folder || !glob.folders_only) && glob.matches(path))
    }
}

/// The patterns of one document.
#[derive(Debug, Default)]
pub struct Patterns {
    pub items: Vec<Pattern>,
    /// As in a gitignore file: the last pattern that matches decides, and a folder takes everything in it along.
    pub like_gitignore: bool,
}

impl Patterns {
    pub fn any_of(items: Vec<Pattern>) -> Self {
        Self { items, like_gitignore: false }
    }

    /// The pattern that selects a file.
    pub fn find(&self, file: &str) -> Option<&Pattern> {
        if !self.like_gitignore {
            return self.items.iter().find(|pattern| pattern.matches(file, false));
        }
        let deciding = |path: &str| self.items.iter().rfind(|pattern| pattern.matches(path, path.len() < file.len()));
        path::lineage(file).skip(1).filter_map(deciding).find(|pattern| !pattern.negated)
    }
}
