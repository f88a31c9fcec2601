//! Patterns that follow their files. Each way to rewrite them is read back by the tool's own loader, and tried on every file.

use std::collections::{BTreeMap, BTreeSet};

use super::{Moves, with_edits};
use crate::analysis::inventory::documents_at;
use crate::analysis::plan;
use crate::loaders;
use crate::model::{Document, Edit, FileChange, RealPath};
use crate::project::View;
use crate::syntax::glob::{Effect, Pattern};
use crate::syntax::{Span, lines, path, yaml};

/// Beyond so many, naming each file is no remedy.
const MOST_ADDED: usize = 16;

/// From the least that may do, to the most.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// The pattern names the new place, in place of the old.
    Replace,
    /// A pattern for the new place joins it.
    Add,
    /// Each moved file is named.
    List,
}

struct Follower<'a> {
    moves: &'a Moves,
    now: &'a Document,
    /// By the number of the pattern that took them: each file that it no longer does, from its folder, as it was and is.
    lost: BTreeMap<usize, Vec<(&'a str, &'a str)>>,
}

/// `then` and `now` are one document on the two sides, which ends up at `file`. Empty where no edit is needed, or none would do.
pub fn edits(moves: &Moves, then: &Document, now: &Document, file: &RealPath) -> Vec<Edit> {
    let mut follower = Follower {
        moves,
        now,
        lost: BTreeMap::new(),
    };
    let mut kept = BTreeSet::new();
    for (old, new) in &moves.files {
        let inner = path::relative(then.scope.folder(), old).zip(path::relative(now.scope.folder(), new));
        if let Some((number, inner)) = selecting(then, old)
            .zip(inner)
            .filter(|_| selecting(now, new).is_none())
        {
            follower.lost.entry(number).or_default().push(inner);
            kept.insert(new.clone());
        }
    }
    if kept.is_empty() {
        return Vec::new();
    }
    kept.extend(governed(&moves.after, now));
    let holds = |edits: &Vec<Edit>| {
        let change = FileChange::of(file.clone(), None, Some(with_edits(now.text(), edits.clone())));
        let readings = documents_at(
            &plan::applied(&moves.after, [&change]),
            if now.is_link() { &now.path } else { file },
        );
        let read_back = readings
            .iter()
            .find(|reading| reading.tool == now.tool && reading.scope.patterns().is_some());
        read_back.is_some_and(|reading| follower.is_as_meant(then, governed(&moves.after, reading), &kept))
    };
    let manners = [Manner::Replace, Manner::Add, Manner::List].into_iter();
    manners
        .filter_map(|manner| follower.edits(manner))
        .find(holds)
        .unwrap_or_default()
}

fn selecting(document: &Document, file: &str) -> Option<usize> {
    document
        .scope
        .patterns()?
        .find(path::relative(document.scope.folder(), file)?)
}

fn governed(view: &View, document: &Document) -> BTreeSet<String> {
    let in_folder = |folder: &str| {
        view.list(folder)
            .files()
            .map(|name| path::join(folder, name))
            .collect::<Vec<_>>()
    };
    view.tree()
        .below(document.scope.folder())
        .flat_map(in_folder)
        .filter(|file| selecting(document, file).is_some())
        .collect()
}

impl Follower<'_> {
    /// A file that is new in a moved folder may come along. One that was elsewhere all the time may not.
    fn is_as_meant(&self, then: &Document, governed: BTreeSet<String>, kept: &BTreeSet<String>) -> bool {
        let ways: BTreeSet<_> = self
            .moves
            .files
            .iter()
            .map(|(old, new)| path::differing_starts(old, new))
            .collect();
        let would_have_been = |file: &String| {
            let former = |(from, to): &(&str, &str)| {
                Some(path::join(from, path::relative(to, file)?)).filter(|_| !self.moves.after.has(from))
            };
            self.moves.touched.contains(file)
                && ways
                    .iter()
                    .filter_map(former)
                    .any(|old| selecting(then, &old).is_some())
        };
        governed.is_superset(kept) && governed.difference(kept).all(would_have_been)
    }

    fn edits(&self, manner: Manner) -> Option<Vec<Edit>> {
        let (text, mut edits) = (self.now.text(), Vec::new());
        let all_ways: BTreeSet<_> = self
            .lost
            .values()
            .flatten()
            .map(|(old, new)| path::differing_starts(old, new))
            .collect();
        for (number, pattern) in self.now.scope.patterns()?.items.iter().enumerate() {
            let lost = self.lost.get(&number).map_or(&[][..], Vec::as_slice);
            let mut new = Vec::new();
            for (old_file, new_file) in lost {
                let (from, to) = path::differing_starts(old_file, new_file);
                let followed = match manner {
                    Manner::List => None,
                    _ => self
                        .substituted(&pattern.text, from, to)
                        .or_else(|| self.continued(&pattern.text, old_file, new_file)),
                };
                let followed = followed.unwrap_or_else(|| self.anchored(self.escape(new_file)));
                if !new.contains(&followed) && new.len() <= MOST_ADDED {
                    new.push(followed);
                }
            }
            // An exception, or a pattern for files to come, goes along with a folder that is gone.
            let is_gone = |from: &str| !self.moves.after.has(&path::join(self.now.scope.folder(), from));
            if lost.is_empty() && manner != Manner::List {
                let mut ways = all_ways
                    .iter()
                    .filter(|(from, _)| is_gone(from) || pattern.effect == Effect::Removes);
                new.extend(ways.find_map(|(from, to)| {
                    self.substituted(&pattern.text, from, to)
                        .filter(|_| pattern.text.contains(*from))
                }));
            }
            let is_replaced =
                manner != Manner::Add && !new.is_empty() && (lost.is_empty() || !self.still_matches(pattern));
            if new.len() > MOST_ADDED {
                return None;
            } else if !new.is_empty() {
                edits.push(rewritten(
                    text,
                    pattern,
                    (!is_replaced).then(|| pattern.text.clone()).into_iter().chain(new),
                )?);
            }
        }
        Some(edits)
    }

    fn still_matches(&self, pattern: &Pattern) -> bool {
        let has_braces = pattern.text.contains('{') && pattern.globs.len() > 1;
        let alone = self
            .now
            .scope
            .patterns()
            .map(|patterns| patterns.alone(pattern))
            .unwrap_or_default();
        let (view, base) = (&self.moves.after, self.now.scope.folder());
        let has_match = |folder: &str| {
            view.list(folder).files().any(|name| {
                path::relative(base, &path::join(folder, name)).is_some_and(|file| alone.find(file).is_some())
            })
        };
        !has_braces && view.tree().below(base).any(has_match)
    }

    fn escape(&self, path: &str) -> String {
        let form = loaders::by_id(self.now.tool.id).and_then(|loader| loader.places()?.rules.as_ref());
        form.map_or_else(|| path.to_owned(), |form| form.dialect.escape(path))
    }

    /// In a gitignore file, a lone name would count at any depth.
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

    /// With `to` where the pattern names `from`, or with what differs in the two where it names only that.
    fn substituted(&self, pattern: &str, from: &str, to: &str) -> Option<String> {
        let common = from
            .split('/')
            .zip(to.split('/'))
            .take_while(|(a, b)| a == b)
            .count()
            .min(path::depth(from).min(path::depth(to)).saturating_sub(1));
        let replace = |skipped: usize| {
            let [from, to] =
                [from, to].map(|place| self.escape(place.splitn(skipped + 1, '/').last().unwrap_or_default()));
            let is_whole = |at: &usize| {
                let (before, after) = (&pattern[..*at], &pattern[at + from.len()..]);
                let starts = if skipped == 0 {
                    before.trim_start_matches(['!', '/']).is_empty() || before.ends_with("**/")
                } else {
                    before.ends_with('/')
                };
                (starts || before.ends_with(['{', ',', ')']))
                    && (after.is_empty() || after.starts_with(['/', '}', ',']))
            };
            let at = pattern
                .match_indices(&from)
                .map(|(at, _)| at)
                .find(is_whole)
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
        (0..=common).find_map(replace)
    }

    /// For a folder that left the pattern's own: the new folder, with the end of the pattern.
    fn continued(&self, pattern: &str, old_file: &str, new_file: &str) -> Option<String> {
        let (from, to) = path::differing_starts(old_file, new_file);
        let is_gone =
            from != old_file && !to.is_empty() && !self.moves.after.has(&path::join(self.now.scope.folder(), from));
        let end = match pattern.rfind("**") {
            Some(at) => pattern[at..].to_owned(),
            None if pattern.contains('*') => format!("**/{}", path::name(pattern)),
            None => "**".into(),
        };
        let is_pathspec = matches!(self.now.scope, crate::model::Scope::Layer { .. });
        is_gone.then(|| {
            if is_pathspec && end == "**" {
                to.to_owned()
            } else {
                self.anchored(format!(
                    "{}/{}",
                    self.escape(to),
                    if is_pathspec {
                        end.trim_start_matches("**/")
                    } else {
                        &end
                    }
                ))
            }
        })
    }
}

/// Puts `new` in the pattern's place, in its own quotes and its own kind of list.
fn rewritten(text: &str, pattern: &Pattern, new: impl Iterator<Item = String>) -> Option<Edit> {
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
