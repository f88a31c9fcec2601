//! Finds the edits that make patterns match their files again after a move.
//!
//! Each rewrite is read back by the tool's own loader, and tried on every file. All documents are tried at once.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Moves;
use super::rewrite::{Rewriter, Strategy};
use crate::analysis::edit::preview;
use crate::analysis::edit::text::with_edits;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Document, Edit, FileChange, RealPath};
use crate::syntax::glob::{PatternIndex, Shape, expand_braces};
use crate::syntax::{limits, path};

/// A document with patterns, before and after the moves.
pub struct Rule<'a> {
    /// The document before the moves.
    pub then: &'a Rc<Document>,
    /// The document after the moves.
    pub now: &'a Rc<Document>,
    /// The document's path after the moves.
    pub file: RealPath,
}

/// A rule that has lost files.
struct BrokenRule<'a> {
    rule: &'a Rule<'a>,
    rewriter: Rewriter<'a>,
    /// The files that the rule must govern, by their new paths.
    wanted: BTreeSet<String>,
}

/// Returns the pattern edits by file. A rule that needs none, or that no edit can fix, is left out.
pub fn edits<'a>(moves: &'a Moves, rules: &'a [Rule]) -> Vec<(RealPath, Vec<Edit>)> {
    let moved_prefixes: BTreeSet<_> = moves
        .files
        .iter()
        .map(|(old, new)| path::differing_starts(old, new))
        .collect();
    let mut old_folders_by_new = FxHashMap::<&str, Vec<&str>>::default();
    for (from, to) in moved_prefixes.into_iter().filter(|(from, _)| !moves.after.has(from)) {
        old_folders_by_new.entry(to).or_default().push(from);
    }
    // A rule may start to match a file that is new in a moved folder, but not one that was there all along.
    let would_match_at_old_path = |then: &Document, file: &String| {
        let old_paths = |to: &str| {
            let (rest, from) = (path::relative(to, file).unwrap_or_default(), old_folders_by_new.get(to));
            Vec::from_iter(from.into_iter().flatten().map(|from| path::join(from, rest)))
        };
        let is_selected = |old: String| {
            let patterns = then.scope.patterns().zip(path::relative(then.scope.folder(), &old));
            patterns.is_some_and(|(patterns, old)| patterns.find(old).is_some())
        };
        moves.touched.contains(file) && path::lineage(file).flat_map(old_paths).any(is_selected)
    };

    let (mut broken, mut accepted) = (broken_rules(moves, rules), Vec::new());
    for strategy in Strategy::ALL {
        if broken.is_empty() {
            break;
        }
        let tried: Vec<Option<Vec<Edit>>> = broken.iter().map(|rule| rule.rewriter.edits(strategy)).collect();
        let governed = governed_after(moves, &broken, &tried);
        for ((rule, edits), governed) in std::mem::take(&mut broken).into_iter().zip(tried).zip(governed) {
            let mut extra_files = governed.difference(&rule.wanted);
            let is_exact = governed.is_superset(&rule.wanted)
                && extra_files.all(|file| would_match_at_old_path(rule.rule.then, file));
            match edits.filter(|_| is_exact) {
                Some(edits) => accepted.push((rule.rule.file.clone(), edits)),
                None => broken.push(rule),
            }
        }
    }
    accepted
}

fn broken_rules<'a>(moves: &'a Moves, rules: &'a [Rule]) -> Vec<BrokenRule<'a>> {
    let old_index = index_of(rules.iter().map(|rule| Some(&**rule.then)));
    let new_index = index_of(rules.iter().map(|rule| Some(&**rule.now)));
    let mut broken = BTreeMap::<usize, BrokenRule>::new();
    for (old, new) in &moves.files {
        let still_matching: BTreeSet<usize> = new_index.matches(new).iter().map(|found| found.member).collect();
        for found in old_index
            .matches(old)
            .into_iter()
            .filter(|found| !still_matching.contains(&found.member))
        {
            let rule = &rules[found.member];
            let relative_paths =
                path::relative(rule.then.scope.folder(), old).zip(path::relative(rule.now.scope.folder(), new));
            let is_renamed = path::name(old) != path::name(new);
            let pattern = rule
                .then
                .scope
                .patterns()
                .filter(|_| is_renamed)
                .map(|patterns| &patterns.items[found.pattern].text);
            let Some(relative_paths) =
                relative_paths.filter(|_| !pattern.is_some_and(|pattern| is_of_other_kind(pattern, old, new)))
            else {
                continue;
            };
            let broken_rule = broken.entry(found.member).or_insert_with(|| BrokenRule {
                rule,
                rewriter: Rewriter {
                    moves,
                    now: rule.now,
                    lost: BTreeMap::new(),
                    in_use: BTreeSet::new(),
                },
                wanted: BTreeSet::new(),
            });
            broken_rule
                .rewriter
                .lost
                .entry(found.pattern)
                .or_default()
                .push(relative_paths);
            broken_rule.wanted.insert(new.clone());
        }
    }
    let mut broken: Vec<BrokenRule> = broken.into_values().collect();
    let index = index_of(broken.iter().map(|broken| Some(&**broken.rule.now)));
    for_each_match(&moves.after, &index, |member, pattern, file| {
        broken[member].rewriter.in_use.insert(pattern);
        broken[member].wanted.insert(file.to_owned());
    });
    broken
}

/// Whether a pattern is for a kind of file, as `*.js` is, and the old name is of that kind but the new one is not.
fn is_of_other_kind(pattern: &str, old: &str, new: &str) -> bool {
    let kinds = expand_braces(path::name(pattern), limits::PATTERNS).unwrap_or_default();
    let shapes: Vec<Shape> = kinds
        .iter()
        .filter(|kind| kind.contains('*'))
        .flat_map(|kind| Shape::parse(kind))
        .collect();
    let is_of_kind = |file: &str| shapes.iter().any(|shape| shape.matches(path::name(file)));
    is_of_kind(old) && !is_of_kind(new)
}

/// Returns the files that each rule governs once its edits are applied.
fn governed_after(moves: &Moves, broken: &[BrokenRule], edits: &[Option<Vec<Edit>>]) -> Vec<BTreeSet<String>> {
    let change = |(broken, edits): (&BrokenRule, &Option<Vec<Edit>>)| {
        let text = with_edits(broken.rule.now.text(), edits.clone()?);
        Some(FileChange::of(broken.rule.file.clone(), None, Some(text)))
    };
    let changes: Vec<FileChange> = broken.iter().zip(edits).filter_map(change).collect();
    let inventory = Inventory::take(&preview::applied(&moves.after, &changes), []);
    let scoped = inventory
        .documents()
        .filter(|document| document.scope.patterns().is_some());
    let read_back: FxHashMap<_, _> = scoped
        .map(|document| ((&document.real, document.tool.id), &**document))
        .collect();
    let index = index_of(
        broken
            .iter()
            .map(|BrokenRule { rule, .. }| read_back.get(&(&rule.file, rule.now.tool.id)).copied()),
    );
    let mut governed = vec![BTreeSet::new(); broken.len()];
    for_each_match(&moves.after, &index, |member, _, file| {
        governed[member].insert(file.to_owned());
    });
    governed
}

/// Builds an index with one member for each item. A missing document matches nothing.
fn index_of<'a>(documents: impl Iterator<Item = Option<&'a Document>>) -> PatternIndex {
    let member = |document: Option<&Document>| {
        let scope = document.map(|document| &document.scope);
        let patterns = scope.and_then(|scope| scope.patterns()).cloned().unwrap_or_default();
        (scope.map_or("", |scope| scope.folder()).to_owned(), patterns)
    };
    PatternIndex::new(documents.map(member).collect())
}

/// Calls `visit` for each match, with the document's number in the index, the pattern's number, and the file.
fn for_each_match(view: &View, index: &PatternIndex, mut visit: impl FnMut(usize, usize, &str)) {
    for folder in &view.tree().folders {
        let matcher = index.in_folder(folder);
        if matcher.may_match(|_| true) {
            for file in view.list(folder).files().map(|name| path::join(folder, name)) {
                for found in matcher.matches(&file, |_| true) {
                    visit(found.member, found.pattern, &file);
                }
            }
        }
    }
}
