//! Parses git pathspecs as `git ls-files` does at the repository root.

use super::{Dialect, Glob, Pattern, PatternEffect};
use crate::syntax::{Span, path};

const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

impl Pattern {
    /// Parses a git pathspec. A pathspec that git rejects matches nothing.
    ///
    /// The result's `literal_folder` is a file or folder that contains every match.
    pub fn pathspec(pathspec_text: &str, span: Span) -> Self {
        let mut pattern = Self {
            literal_folder: String::new(),
            ..Self::new(pathspec_text, span, Vec::new())
        };
        let Some((magic, rest)) = split_magic(pathspec_text) else {
            return pattern;
        };
        let Some(normalized_path) = path::resolve_lexically("", rest) else {
            return pattern;
        };
        let has_magic = |word| magic.contains(&word);
        let (ignore_case, folders_only) = (has_magic("icase"), rest.ends_with('/'));

        // Git first tries a pathspec as a plain path, which selects that file or everything in that folder.
        let contents_prefix = if normalized_path.is_empty() {
            String::new()
        } else {
            format!("{normalized_path}/")
        };
        let mut globs = vec![Glob::starting_with(&contents_prefix, ignore_case)];
        if !folders_only {
            globs.push(Glob::exactly(&normalized_path, ignore_case));
        }
        let first_wildcard = normalized_path
            .find(WILDCARDS)
            .filter(|_| !has_magic("literal") && !folders_only);
        if first_wildcard.is_some() {
            let dialect = Dialect {
                wildcards_cross_folders: !has_magic("glob"),
                classes_match_bytes: true,
                ignore_case,
                ..Dialect::SHELL
            };
            globs.push(Glob::new(&normalized_path, dialect));
        }
        pattern.globs = globs.into();
        if has_magic("exclude") {
            pattern.effect = PatternEffect::SelectsNonMatching;
        } else if !ignore_case {
            pattern.literal_folder = first_wildcard
                .map_or(&*normalized_path, |at| path::parent(&normalized_path[..at]))
                .to_owned();
        }
        pattern
    }
}

/// Splits a pathspec into its options, which git calls "magic", and its path. The options are written in a long form
/// such as `:(top,glob)`, or a short form such as `:!`. Returns `None` if git rejects the pathspec.
fn split_magic(pathspec_text: &str) -> Option<(Vec<&str>, &str)> {
    let (magic, rest): (Vec<&str>, &str) = if let Some(long_form) = pathspec_text.strip_prefix(":(") {
        let (words, rest) = long_form.split_once(')')?;
        (words.split(',').filter(|word| !word.is_empty()).collect(), rest)
    } else if let Some(short_form) = pathspec_text.strip_prefix(':') {
        let rest = short_form.trim_start_matches(['/', '!', '^']);
        let excludes = short_form[..short_form.len() - rest.len()].contains(['!', '^']);
        (
            if excludes { vec!["exclude"] } else { Vec::new() },
            rest.strip_prefix(':').unwrap_or(rest),
        )
    } else {
        (Vec::new(), pathspec_text)
    };
    let is_known = |word: &&str| ["top", "literal", "glob", "icase", "exclude"].contains(word);
    let is_contradictory = magic.contains(&"glob") && magic.contains(&"literal");
    let is_valid =
        !pathspec_text.is_empty() && !rest.starts_with('/') && magic.iter().all(is_known) && !is_contradictory;
    is_valid.then_some((magic, rest))
}
