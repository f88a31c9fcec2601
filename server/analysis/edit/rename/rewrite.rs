//! Rewrites the patterns of one document so that they name where their files went.

use std::collections::{BTreeMap, BTreeSet};

use super::Moves;
use crate::model::{Document, Edit, Scope};
use crate::syntax::glob::{Effect, Pattern};
use crate::syntax::{Span, lines, path, yaml};
use crate::tools;

/// The most patterns that one pattern is rewritten to. Beyond that, naming each file is not a useful fix.
const MOST_NEW_PATTERNS: usize = 16;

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

/// The pattern rewriter for one document whose patterns lost some files.
pub struct Rewriter<'a> {
    pub moves: &'a Moves,
    /// The document after the moves.
    pub now: &'a Document,
    /// The files that each pattern lost, by pattern number, as old and new paths relative to the scope's folder.
    pub lost: BTreeMap<usize, Vec<(&'a str, &'a str)>>,
    /// The numbers of the patterns that still match a file.
    pub in_use: BTreeSet<usize>,
}

impl Rewriter<'_> {
    /// Returns the edits that `strategy` makes, or `None` if it cannot be used.
    pub fn edits(&self, strategy: Strategy) -> Option<Vec<Edit>> {
        let moved_prefixes = self
            .lost
            .values()
            .flatten()
            .map(|(old, new)| path::differing_starts(old, new));
        let moved_prefixes: BTreeSet<_> = moved_prefixes.collect();
        let is_gone = |from: &str| !self.moves.after.has(&path::join(self.now.scope.folder(), from));
        let mut edits = Vec::new();
        for (number, pattern) in self.now.scope.patterns()?.items.iter().enumerate() {
            let lost = self.lost.get(&number).map_or(&[][..], Vec::as_slice);
            let mut new = Vec::new();
            for (old_file, new_file) in lost {
                let updated_pattern = self.updated_pattern(strategy, &pattern.text, old_file, new_file);
                if !new.contains(&updated_pattern) {
                    new.push(updated_pattern);
                }
                if new.len() > MOST_NEW_PATTERNS {
                    return None;
                }
            }
            // A pattern that lost no file is still updated if it names a folder that is gone, or is a `!` pattern that
            // names a moved path.
            if lost.is_empty() && matches!(strategy, Strategy::Replace | Strategy::Add) {
                let named = moved_prefixes.iter().filter(|(from, _)| pattern.text.contains(*from));
                let mut applicable = named.filter(|(from, _)| is_gone(from) || pattern.effect == Effect::Removes);
                new.extend(applicable.find_map(|(from, to)| self.with_prefix_replaced(&pattern.text, from, to)));
            }
            let has_braces = pattern.text.contains('{') && pattern.globs.len() > 1;
            let is_in_use = self.in_use.contains(&number) && (!has_braces || strategy != Strategy::Replace);
            let is_kept = strategy == Strategy::Add || !lost.is_empty() && is_in_use;
            if !new.is_empty() {
                let kept = is_kept.then(|| pattern.text.clone());
                edits.push(replacement_edit(self.now.text(), pattern, kept.into_iter().chain(new))?);
            }
        }
        Some(edits)
    }

    /// Returns a pattern that matches a file at its new path.
    fn updated_pattern(&self, strategy: Strategy, pattern: &str, old_file: &str, new_file: &str) -> String {
        let (from, to) = path::differing_starts(old_file, new_file);
        let updated_pattern = match strategy {
            Strategy::Replace | Strategy::Add => (self.with_prefix_replaced(pattern, from, to))
                .or_else(|| self.with_new_folder(pattern, old_file, new_file)),
            Strategy::Anchor => self.with_new_folder(pattern, old_file, new_file),
            Strategy::List => None,
        };
        updated_pattern.unwrap_or_else(|| self.anchored(self.escape(new_file)))
    }

    fn escape(&self, path: &str) -> String {
        let form = tools::by_id(self.now.tool.id).and_then(|loader| loader.sync_target()?.rules.as_ref());
        form.map_or_else(|| path.to_owned(), |form| form.dialect.escape(path))
    }

    /// Anchors a lone name in a gitignore-style pattern, where it would otherwise match at any depth.
    fn anchored(&self, pattern: String) -> String {
        let is_gitignore = self
            .now
            .scope
            .patterns()
            .is_some_and(|patterns| patterns.like_gitignore);
        if is_gitignore && !pattern.trim_end_matches("/**").contains('/') {
            format!("/{pattern}")
        } else {
            pattern
        }
    }

    /// Replaces `from` with `to` in a pattern. If the pattern names only the part that differs, replaces that part.
    fn with_prefix_replaced(&self, pattern: &str, from: &str, to: &str) -> Option<String> {
        let shared_segments = from
            .split('/')
            .zip(to.split('/'))
            .take_while(|(a, b)| a == b)
            .count()
            .min(path::depth(from).min(path::depth(to)).saturating_sub(1));
        let replace = |skipped: usize| {
            let [from, to] =
                [from, to].map(|prefix| self.escape(prefix.splitn(skipped + 1, '/').last().unwrap_or_default()));
            let is_whole_segments = |at: &usize| {
                let (before, after) = (&pattern[..*at], &pattern[at + from.len()..]);
                let starts_at_boundary = if skipped == 0 {
                    before.trim_start_matches(['!', '/']).is_empty() || before.ends_with("**/")
                } else {
                    before.ends_with('/')
                };
                (starts_at_boundary || before.ends_with(['{', ',', ')']))
                    && (after.is_empty() || after.starts_with(['/', '}', ',']))
            };
            let at = pattern
                .match_indices(&from)
                .map(|(at, _)| at)
                .find(is_whole_segments)
                .filter(|_| !from.is_empty())?;
            let rest = &pattern[at + from.len()..];
            Some(
                [
                    &pattern[..at],
                    &to,
                    if to.is_empty() {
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

    /// Returns a file's new folder joined with the pattern's tail, or `None` if the old folder still exists.
    fn with_new_folder(&self, pattern: &str, old_file: &str, new_file: &str) -> Option<String> {
        let (from, to) = path::differing_starts(old_file, new_file);
        let is_gone =
            from != old_file && !to.is_empty() && !self.moves.after.has(&path::join(self.now.scope.folder(), from));
        let pattern_tail = match pattern.rfind("**") {
            // What follows the last `**` may be the very folder that moved, as in `**/stores/*.ts`.
            Some(at) => match pattern[at..].split_once(&format!("/{}/", path::name(from))) {
                Some((_, below)) => below.to_owned(),
                None => pattern[at..].to_owned(),
            },
            None if pattern.contains('*') => format!("**/{}", path::name(pattern)),
            None => "**".into(),
        };
        let is_pathspec = matches!(self.now.scope, Scope::Layer { .. });
        is_gone.then(|| {
            if is_pathspec && pattern_tail == "**" {
                to.to_owned()
            } else {
                self.anchored(format!(
                    "{}/{}",
                    self.escape(to),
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

/// Returns the edit that replaces a pattern with `new`, keeping the pattern's quoting and list style.
fn replacement_edit(text: &str, pattern: &Pattern, new: impl Iterator<Item = String>) -> Option<Edit> {
    let Span { start, end } = pattern.span;
    let (written, before) = (&text[start..end], &text[lines::line_at(text, start).start..start]);
    let (is_item, is_in_brackets) = (
        before.trim() == "-",
        before
            .split_once(':')
            .is_some_and(|(_, value)| value.trim_start().starts_with('[')),
    );
    let is_value = is_item || is_in_brackets;
    let quote = written.chars().next().filter(|first| matches!(first, '"' | '\''));
    let quoted = |pattern: String| match quote {
        Some('"') => yaml::quote(&pattern),
        Some(_) => format!("'{}'", pattern.replace('\'', "''")),
        None if text[..start].ends_with('"') || before.matches('"').count() % 2 == 1 => pattern.replace('\\', "\\\\"),
        None if is_value
            && (pattern.starts_with(['*', '!', '{', '[', '?'])
                || pattern.contains(" #")
                || pattern.contains(": ")
                || is_in_brackets && pattern.contains(['[', '{', ',']))
            && pattern != written =>
        {
            yaml::quote(&pattern)
        }
        None => pattern,
    };
    let new: Vec<String> = new.collect();
    let text = match (is_item, is_in_brackets) {
        _ if quote.is_none() && written != pattern.text => return None,
        (true, _) => new
            .into_iter()
            .map(quoted)
            .collect::<Vec<_>>()
            .join(&[lines::line_ending(text), before].concat()),
        (_, true) => new.into_iter().map(quoted).collect::<Vec<_>>().join(", "),
        _ => quoted(new.join(",")),
    };
    Some(Edit { span: start..end, text })
}
