//! Git pathspecs, as `git ls-files` reads one at the root.

use super::{Dialect, Glob};
use crate::syntax::path;

#[derive(Debug)]
pub struct Pathspec {
    /// The item as a plain name: it selects that file, or everything in that folder.
    literal: String,
    folders_only: bool,
    wildcard: Option<Glob>,
    ignore_case: bool,
    excludes: bool,
}

impl Pathspec {
    /// `None` for what git rejects.
    pub fn parse(item: &str) -> Option<Self> {
        let (magic, rest): (Vec<&str>, &str) = if let Some(long) = item.strip_prefix(":(") {
            let (words, rest) = long.split_once(')')?;
            (words.split(',').filter(|word| !word.is_empty()).collect(), rest)
        } else if let Some(short) = item.strip_prefix(':') {
            let rest = short.trim_start_matches(['/', '!', '^']);
            let excludes = short[..short.len() - rest.len()].contains(['!', '^']);
            (if excludes { vec!["exclude"] } else { Vec::new() }, rest.strip_prefix(':').unwrap_or(rest))
        } else {
            (Vec::new(), item)
        };
        let has = |word| magic.contains(&word);
        let is_known = |word: &&str| ["top", "literal", "glob", "icase", "exclude"].contains(word);
        if item.is_empty() || rest.starts_with('/') || !magic.iter().all(is_known) || (has("glob") && has("literal")) {
            return None;
        }
        let (literal, folders_only, ignore_case) = (path::follow("", rest)?, rest.ends_with('/'), has("icase"));
        let dialect = Dialect { wildcards_cross_folders: !has("glob"), ignore_case, ..Dialect::SHELL };
        let is_wild = !has("literal") && !folders_only && literal.contains(['*', '?', '[', '\\']);
        let wildcard = is_wild.then(|| Glob::new(&literal, dialect));
        let literal = if ignore_case { literal.to_lowercase() } else { literal };
        Some(Self { literal, folders_only, wildcard, ignore_case, excludes: has("exclude") })
    }

    pub fn matches(&self, file: &str) -> bool {
        let names =
            |file: &str| path::relative(&self.literal, file).is_some_and(|rest| !self.folders_only || !rest.is_empty());
        let named = if self.ignore_case { names(&file.to_lowercase()) } else { names(file) };
        (named || self.wildcard.as_ref().is_some_and(|glob| glob.matches(file))) != self.excludes
    }

    /// A file or folder that holds every match.
    pub fn base(&self) -> &str {
        match self.literal.find(['*', '?', '[', '\\']).filter(|_| self.wildcard.is_some()) {
            _ if self.excludes || self.ignore_case => "",
            Some(at) => path::parent(&self.literal[..at]),
            None => &self.literal,
        }
    }
}
