//! Path patterns. Each dialect is translated to the same [`Glob`].

mod braces;
mod matcher;
mod pathspec;
mod tokens;

pub use braces::{expand_braces, split_commas};
pub use matcher::Glob;
pub use pathspec::Pathspec;
pub use tokens::Dialect;

use super::Span;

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

    pub fn matches(&self, path: &str) -> bool {
        self.globs.iter().any(|glob| glob.matches(path))
    }
}

/// The patterns of one document.
#[derive(Debug, Default)]
pub struct Patterns {
    pub items: Vec<Pattern>,
}

impl Patterns {
    /// The pattern that selects `path`.
    pub fn find(&self, path: &str) -> Option<&Pattern> {
        self.items.iter().find(|pattern| pattern.matches(path))
    }
}
