//! Git pathspecs, as `git ls-files` reads one at the root.

use super::{Dialect, Effect, Glob, Pattern};
use crate::syntax::{Span, path};

const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

impl Pattern {
    /// Its `stem` is a file or folder that holds every match. An item that git rejects matches nothing.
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

        // As a plain name it selects that file, or everything in that folder.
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

/// The words of `:(top,glob)` or `:!`, and the path after them. `None` for what git rejects.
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
