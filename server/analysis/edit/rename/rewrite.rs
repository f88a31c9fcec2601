//! Rewrites the patterns of one document so that they match the new paths of moved files.

use std::collections::{BTreeMap, BTreeSet};

use super::Moves;
use crate::model::{Document, Edit, Scope};
use crate::syntax::glob::{Pattern, PatternEffect};
use crate::syntax::{Span, lines, path, yaml};
use crate::tools;

/// The most patterns that one pattern is rewritten to. Beyond that, naming each file is not a useful fix.
const MAX_NEW_PATTERNS: usize = 16;

/// A way to rewrite a pattern.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// The old path in the pattern is replaced with the new path.
    Replace,
    /// A pattern for the new path is added beside the old one.
    Add,
    /// A pattern with the new folder's full path is used, for cases where replacing only its name matches too much.
    Anchor,
    /// Each moved file gets a pattern that is its new path.
    List,
}

impl Strategy {
    /// All strategies, from the smallest edit to the largest.
    pub const ALL: [Self; 4] = [Self::Replace, Self::Add, Self::Anchor, Self::List];
}

/// The pattern rewriter for one document whose patterns no longer match some moved files.
pub struct Rewriter<'a> {
    pub moves: &'a Moves,
    /// The document after the moves.
    pub new_document: &'a Document,
    /// The files that each pattern no longer matches, by the pattern's index. Each file is given as its old path and
    /// its new path, relative to the folder that the patterns start from.
    pub lost_files_by_pattern: BTreeMap<usize, Vec<(&'a str, &'a str)>>,
    /// The indexes of the patterns that still match a file.
    pub still_matching_pattern_indexes: BTreeSet<usize>,
}

impl Rewriter<'_> {
    /// Returns the edits that `strategy` makes, or `None` if it cannot be used.
    pub fn edits(&self, strategy: Strategy) -> Option<Vec<Edit>> {
        // The old and new start of each moved path: a move from `a/x/f.ts` to `b/x/f.ts` gives `a` and `b`.
        let moved_prefixes = self
            .lost_files_by_pattern
            .values()
            .flatten()
            .map(|(old_path, new_path)| path::without_common_suffix(old_path, new_path));
        let moved_prefixes: BTreeSet<_> = moved_prefixes.collect();
        let is_gone = |old_prefix: &str| {
            !self
                .moves
                .after
                .has(&path::join(self.new_document.scope.folder(), old_prefix))
        };
        let mut edits = Vec::new();
        for (pattern_index, pattern) in self.new_document.scope.patterns()?.items.iter().enumerate() {
            let lost_files = self
                .lost_files_by_pattern
                .get(&pattern_index)
                .map_or(&[][..], Vec::as_slice);
            let mut new_patterns = Vec::new();
            for (old_file, new_file) in lost_files {
                let updated_pattern = self.updated_pattern(strategy, &pattern.text, old_file, new_file);
                if !new_patterns.contains(&updated_pattern) {
                    new_patterns.push(updated_pattern);
                }
                if new_patterns.len() > MAX_NEW_PATTERNS {
                    return None;
                }
            }
            // A pattern that lost no file is still updated if it names a folder that is gone, or is a `!` pattern that
            // names a moved path.
            if lost_files.is_empty() && matches!(strategy, Strategy::Replace | Strategy::Add) {
                let prefixes_in_pattern = moved_prefixes
                    .iter()
                    .filter(|(old_prefix, _)| pattern.text.contains(*old_prefix));
                let mut prefixes_to_replace = prefixes_in_pattern
                    .filter(|(old_prefix, _)| is_gone(old_prefix) || pattern.effect == PatternEffect::Removes);
                new_patterns.extend(prefixes_to_replace.find_map(|(old_prefix, new_prefix)| {
                    self.with_prefix_replaced(&pattern.text, old_prefix, new_prefix)
                }));
            }
            let has_braces = pattern.text.contains('{') && pattern.globs.len() > 1;
            let is_in_use = self.still_matching_pattern_indexes.contains(&pattern_index)
                && (!has_braces || strategy != Strategy::Replace);
            let keeps_old_pattern = strategy == Strategy::Add || !lost_files.is_empty() && is_in_use;
            if !new_patterns.is_empty() {
                let kept_pattern = keeps_old_pattern.then(|| pattern.text.clone());
                edits.push(replacement_edit(
                    self.new_document.text(),
                    pattern,
                    kept_pattern.into_iter().chain(new_patterns),
                )?);
            }
        }
        Some(edits)
    }

    /// Returns a pattern that matches a file at its new path.
    fn updated_pattern(&self, strategy: Strategy, pattern: &str, old_file: &str, new_file: &str) -> String {
        let (old_prefix, new_prefix) = path::without_common_suffix(old_file, new_file);
        let updated_pattern = match strategy {
            Strategy::Replace | Strategy::Add => (self.with_prefix_replaced(pattern, old_prefix, new_prefix))
                .or_else(|| self.with_new_folder(pattern, old_file, new_file)),
            Strategy::Anchor => self.with_new_folder(pattern, old_file, new_file),
            Strategy::List => None,
        };
        updated_pattern.unwrap_or_else(|| self.anchored(self.escape(new_file)))
    }

    /// Escapes the characters of `path` that are special in the tool's patterns.
    fn escape(&self, path: &str) -> String {
        let rule_format =
            tools::by_id(self.new_document.tool.id).and_then(|loader| loader.sync_target()?.rules.as_ref());
        rule_format.map_or_else(|| path.to_owned(), |rule_format| rule_format.dialect.escape(path))
    }

    /// Adds a leading `/` to a gitignore-style pattern of one segment, which would otherwise match at any depth.
    fn anchored(&self, pattern: String) -> String {
        let is_gitignore = self
            .new_document
            .scope
            .patterns()
            .is_some_and(|patterns| patterns.like_gitignore);
        if is_gitignore && !pattern.trim_end_matches("/**").contains('/') {
            format!("/{pattern}")
        } else {
            pattern
        }
    }

    /// Replaces `old_prefix` with `new_prefix` in a pattern, which may omit the leading segments that the two share.
    /// For example, a move from `src/db` to `src/store` turns `**/db/*.ts` into `**/store/*.ts`.
    fn with_prefix_replaced(&self, pattern: &str, old_prefix: &str, new_prefix: &str) -> Option<String> {
        let shared_segments = old_prefix
            .split('/')
            .zip(new_prefix.split('/'))
            .take_while(|(a, b)| a == b)
            .count()
            .min(path::depth(old_prefix).min(path::depth(new_prefix)).saturating_sub(1));
        let replace = |skipped_segments: usize| {
            let [old_prefix, new_prefix] = [old_prefix, new_prefix]
                .map(|prefix| self.escape(prefix.splitn(skipped_segments + 1, '/').last().unwrap_or_default()));
            let is_whole_segments = |offset: &usize| {
                let (before, after) = (&pattern[..*offset], &pattern[offset + old_prefix.len()..]);
                let starts_at_boundary = if skipped_segments == 0 {
                    before.trim_start_matches(['!', '/']).is_empty() || before.ends_with("**/")
                } else {
                    before.ends_with('/')
                };
                (starts_at_boundary || before.ends_with(['{', ',', ')']))
                    && (after.is_empty() || after.starts_with(['/', '}', ',']))
            };
            let offset = pattern
                .match_indices(&old_prefix)
                .map(|(offset, _)| offset)
                .find(is_whole_segments)
                .filter(|_| !old_prefix.is_empty())?;
            let rest = &pattern[offset + old_prefix.len()..];
            Some(
                [
                    &pattern[..offset],
                    &new_prefix,
                    if new_prefix.is_empty() {
                        rest.trim_start_matches('/')
                    } else {
                        rest
                    },
                ]
                .concat(),
            )
        };
        (0..=shared_segments).find_map(replace)
    }

    /// Returns a file's new folder followed by the wildcard part of `pattern`, or `None` if the old folder still
    /// exists.
    fn with_new_folder(&self, pattern: &str, old_file: &str, new_file: &str) -> Option<String> {
        let (old_prefix, new_prefix) = path::without_common_suffix(old_file, new_file);
        let is_old_folder_gone = old_prefix != old_file
            && !new_prefix.is_empty()
            && !self
                .moves
                .after
                .has(&path::join(self.new_document.scope.folder(), old_prefix));
        let pattern_tail = match pattern.rfind("**") {
            // What follows the last `**` may be the very folder that moved, as in `**/stores/*.ts`.
            Some(offset) => match pattern[offset..].split_once(&format!("/{}/", path::name(old_prefix))) {
                Some((_, below)) => below.to_owned(),
                None => pattern[offset..].to_owned(),
            },
            None if pattern.contains('*') => format!("**/{}", path::name(pattern)),
            None => "**".into(),
        };
        // A layer's patterns are git pathspecs, in which a folder matches all files below it and `*` also matches `/`.
        let is_pathspec = matches!(self.new_document.scope, Scope::Layer { .. });
        is_old_folder_gone.then(|| {
            if is_pathspec && pattern_tail == "**" {
                new_prefix.to_owned()
            } else {
                self.anchored(format!(
                    "{}/{}",
                    self.escape(new_prefix),
                    if is_pathspec {
                        pattern_tail.trim_start_matches("**/")
                    } else {
                        &pattern_tail
                    }
                ))
            }
        })
    }
}

/// Returns the edit that replaces a pattern with `new_patterns`, keeping the pattern's quoting and list style.
fn replacement_edit(text: &str, pattern: &Pattern, new_patterns: impl Iterator<Item = String>) -> Option<Edit> {
    let Span { start, end } = pattern.span;
    let (pattern_source, line_prefix) = (&text[start..end], &text[lines::line_at(text, start).start..start]);
    let (is_list_item, is_in_brackets) = (
        line_prefix.trim() == "-",
        line_prefix
            .split_once(':')
            .is_some_and(|(_, value)| value.trim_start().starts_with('[')),
    );
    let is_own_yaml_value = is_list_item || is_in_brackets;
    let quote = pattern_source
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''));
    let quoted = |pattern: String| match quote {
        Some('"') => yaml::quote(&pattern),
        Some(_) => format!("'{}'", pattern.replace('\'', "''")),
        None if text[..start].ends_with('"') || line_prefix.matches('"').count() % 2 == 1 => {
            pattern.replace('\\', "\\\\")
        }
        None if is_own_yaml_value
            && (pattern.starts_with(['*', '!', '{', '[', '?'])
                || pattern.contains(" #")
                || pattern.contains(": ")
                || is_in_brackets && pattern.contains(['[', '{', ',']))
            && pattern != pattern_source =>
        {
            yaml::quote(&pattern)
        }
        None => pattern,
    };
    let new_patterns: Vec<String> = new_patterns.collect();
    let text = match (is_list_item, is_in_brackets) {
        _ if quote.is_none() && pattern_source != pattern.text => return None,
        (true, _) => new_patterns
            .into_iter()
            .map(quoted)
            .collect::<Vec<_>>()
            .join(&[lines::line_ending(text), line_prefix].concat()),
        (_, true) => new_patterns.into_iter().map(quoted).collect::<Vec<_>>().join(", "),
        _ => quoted(new_patterns.join(",")),
    };
    Some(Edit { span: start..end, text })
}
