//! Parses git pathspecs as `git ls-files` does at the repository root.

use super::{Dialect, Effect, Glob, Pattern};
use crate::syntax::{Span, path};

const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

impl Pattern {
    /// Parses a git pathspec. One that git rejects matches nothing.
    ///
    /// The result's `stem` is a file or folder that contains every match.
    pub fn pathspec(item: &str, span: Span) -> Self {
        let mut pattern = Self {
            stem: String::new(),
            ..Self::new(item, span, Vec::new())
        };
        let Some((magic, rest)) = split_magic(item) else {
            return pattern;
        };
        let Some(literal) = path::follow("", rest) else {
            return pattern;
        };
        let has = |word| magic.contains(&word);
        let (ignore_case, folders_only) = (has("icase"), rest.ends_with('/'));

        // Read as a plain name, the pathspec selects that file, or everything in that folder.
        let contents = if literal.is_empty() {
            String::new()
        } else {
            format!("{literal}/")
        };
        let mut globs = vec![Glob::starting_with(&contents, ignore_case)];
        if !folders_only {
            globs.push(Glob::exactly(&literal, ignore_case));
        }
        let wildcard = literal.find(WILDCARDS).filter(|_| !has("literal") && !folders_only);
        if wildcard.is_some() {
            let dialect = Dialect {
                wildcards_cross_folders: !has("glob"),
                ignore_case,
                ..Dialect::SHELL
            };
            globs.push(Glob::new(&literal, dialect));
        }
        pattern.globs = globs.into();
        if has("exclude") {
            pattern.effect = Effect::SelectsTheRest;
        } else if !ignore_case {
            pattern.stem = wildcard.map_or(&*literal, |at| path::parent(&literal[..at])).to_owned();
        }
        pattern
    }
}

/// Splits a pathspec into the magic words of `:(top,glob)` or `:!` and the path. Returns `None` if git rejects it.
fn split_magic(item: &str) -> Option<(Vec<&str>, &str)> {
    let (magic, rest): (Vec<&str>, &str) = if let Some(long) = item.strip_prefix(":(") {
        let (words, rest) = long.split_once(')')?;
        (words.split(',').filter(|word| !word.is_empty()).collect(), rest)
    } else if let Some(short) = item.strip_prefix(':') {
        let rest = short.trim_start_matches(['/', '!', '^']);
        let excludes = short[..short.len() - rest.len()].contains(['!', '^']);
        (
            if excludes { vec!["exclude"] } else { Vec::new() },
            rest.strip_prefix(':').unwrap_or(rest),
        )
    } else {
        (Vec::new(), item)
    };
    let is_known = |word: &&str| ["top", "literal", "glob", "icase", "exclude"].contains(word);
    let is_contradictory = magic.contains(&"glob") && magic.contains(&"literal");
    let is_valid = !item.is_empty() && !rest.starts_with('/') && magic.iter().all(is_known) && !is_contradictory;
    is_valid.then_some((magic, rest))
}
