//! Finds the edits that make patterns match their files again after a move.
//!
//! To check a rewrite, the tool's own loader parses the edited document, and the new patterns are matched against every
//! file. The rewrites of all documents are checked in one pass.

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
pub struct MovedRule<'a> {
    /// The document before the moves.
    pub old_document: &'a Rc<Document>,
    /// The document after the moves.
    pub new_document: &'a Rc<Document>,
    /// The document's path after the moves.
    pub file: RealPath,
}

/// A rule whose patterns no longer match some of the files that moved.
struct BrokenRule<'a> {
    rule: &'a MovedRule<'a>,
    rewriter: Rewriter<'a>,
    /// The files that the rule must govern, by their new paths.
    required_files: BTreeSet<String>,
}

/// Returns the pattern edits by file. A rule that needs none, or that no edit can fix, is left out.
pub fn edits<'a>(moves: &'a Moves, rules: &'a [MovedRule]) -> Vec<(RealPath, Vec<Edit>)> {
    // The old and new start of each moved path: a move from `a/x/f.ts` to `b/x/f.ts` gives `a` and `b`.
    let moved_prefixes: BTreeSet<_> = moves
        .files
        .iter()
        .map(|(old, new)| path::without_common_suffix(old, new))
        .collect();
    let mut old_folders_by_new = FxHashMap::<&str, Vec<&str>>::default();
    for (old_folder, new_folder) in moved_prefixes
        .into_iter()
        .filter(|(old_folder, _)| !moves.after.has(old_folder))
    {
        old_folders_by_new.entry(new_folder).or_default().push(old_folder);
    }
    // A rewritten rule may match an extra file only if that file was added to a moved folder, and the old patterns
    // would have matched it there. A file that was in the destination all along must not start to match.
    let would_match_at_old_path = |old_document: &Document, file: &String| {
        let old_paths = |new_folder: &str| {
            let (path_in_folder, old_folders) = (
                path::relative(new_folder, file).unwrap_or_default(),
                old_folders_by_new.get(new_folder),
            );
            Vec::from_iter(
                old_folders
                    .into_iter()
                    .flatten()
                    .map(|old_folder| path::join(old_folder, path_in_folder)),
            )
        };
        let is_selected = |old: String| {
            let patterns = old_document
                .scope
                .patterns()
                .zip(path::relative(old_document.scope.folder(), &old));
            patterns.is_some_and(|(patterns, old)| patterns.index_of_selecting_pattern(old).is_some())
        };
        moves.paths_changed_since_commit.contains(file)
            && path::folders_from_root(file).flat_map(old_paths).any(is_selected)
    };

    let (mut broken, mut accepted_edits) = (broken_rules(moves, rules), Vec::new());
    for strategy in Strategy::ALL {
        if broken.is_empty() {
            break;
        }
        let candidate_edits: Vec<Option<Vec<Edit>>> = broken.iter().map(|rule| rule.rewriter.edits(strategy)).collect();
        let governed_files = governed_after(moves, &broken, &candidate_edits);
        for ((rule, edits), governed_files) in std::mem::take(&mut broken)
            .into_iter()
            .zip(candidate_edits)
            .zip(governed_files)
        {
            let mut extra_files = governed_files.difference(&rule.required_files);
            let is_exact = governed_files.is_superset(&rule.required_files)
                && extra_files.all(|file| would_match_at_old_path(rule.rule.old_document, file));
            match edits.filter(|_| is_exact) {
                Some(edits) => accepted_edits.push((rule.rule.file.clone(), edits)),
                None => broken.push(rule),
            }
        }
    }
    accepted_edits
}

/// Finds the rules that matched a file at its old path and do not match it at its new path.
fn broken_rules<'a>(moves: &'a Moves, rules: &'a [MovedRule]) -> Vec<BrokenRule<'a>> {
    let old_index = pattern_index_of(rules.iter().map(|rule| Some(&**rule.old_document)));
    let new_index = pattern_index_of(rules.iter().map(|rule| Some(&**rule.new_document)));
    // The keys are indexes into `rules`, as is the `pattern_set_index` of a match.
    let mut broken = BTreeMap::<usize, BrokenRule>::new();
    for (old_path, new_path) in &moves.files {
        let still_matching: BTreeSet<usize> = new_index
            .matches(new_path)
            .iter()
            .map(|pattern_match| pattern_match.pattern_set_index)
            .collect();
        for pattern_match in old_index
            .matches(old_path)
            .into_iter()
            .filter(|pattern_match| !still_matching.contains(&pattern_match.pattern_set_index))
        {
            let rule = &rules[pattern_match.pattern_set_index];
            let relative_paths = path::relative(rule.old_document.scope.folder(), old_path)
                .zip(path::relative(rule.new_document.scope.folder(), new_path));
            let is_renamed = path::name(old_path) != path::name(new_path);
            let pattern = rule
                .old_document
                .scope
                .patterns()
                .filter(|_| is_renamed)
                .map(|patterns| &patterns.items[pattern_match.pattern].text);
            let Some(relative_paths) = relative_paths
                .filter(|_| !pattern.is_some_and(|pattern| changes_file_type(pattern, old_path, new_path)))
            else {
                continue;
            };
            let broken_rule = broken
                .entry(pattern_match.pattern_set_index)
                .or_insert_with(|| BrokenRule {
                    rule,
                    rewriter: Rewriter {
                        moves,
                        new_document: rule.new_document,
                        lost_files_by_pattern: BTreeMap::new(),
                        still_matching_pattern_indexes: BTreeSet::new(),
                    },
                    required_files: BTreeSet::new(),
                });
            broken_rule
                .rewriter
                .lost_files_by_pattern
                .entry(pattern_match.pattern)
                .or_default()
                .push(relative_paths);
            broken_rule.required_files.insert(new_path.clone());
        }
    }
    let mut broken: Vec<BrokenRule> = broken.into_values().collect();
    let index = pattern_index_of(broken.iter().map(|broken| Some(&**broken.rule.new_document)));
    for_each_match(&moves.after, &index, |rule_index, pattern, file| {
        broken[rule_index]
            .rewriter
            .still_matching_pattern_indexes
            .insert(pattern);
        broken[rule_index].required_files.insert(file.to_owned());
    });
    broken
}

/// Whether `pattern` selects a type of file, as `*.js` does, and the old name is of that type but the new one is not.
fn changes_file_type(pattern: &str, old: &str, new: &str) -> bool {
    let name_patterns = expand_braces(path::name(pattern), limits::PATTERNS).unwrap_or_default();
    let shapes: Vec<Shape> = name_patterns
        .iter()
        .filter(|name_pattern| name_pattern.contains('*'))
        .flat_map(|name_pattern| Shape::parse(name_pattern))
        .collect();
    let is_of_type = |file: &str| shapes.iter().any(|shape| shape.matches(path::name(file)));
    is_of_type(old) && !is_of_type(new)
}

/// Returns the files that each rule governs once its edits are applied.
fn governed_after(moves: &Moves, broken: &[BrokenRule], edits: &[Option<Vec<Edit>>]) -> Vec<BTreeSet<String>> {
    let change = |(broken, edits): (&BrokenRule, &Option<Vec<Edit>>)| {
        let text = with_edits(broken.rule.new_document.text(), edits.clone()?);
        Some(FileChange::of(broken.rule.file.clone(), None, Some(text)))
    };
    let changes: Vec<FileChange> = broken.iter().zip(edits).filter_map(change).collect();
    let inventory = Inventory::of_project_and_extra_folders(&preview::applied(&moves.after, &changes), []);
    let documents_with_patterns = inventory
        .documents()
        .filter(|document| document.scope.patterns().is_some());
    let edited_documents: FxHashMap<_, _> = documents_with_patterns
        .map(|document| ((&document.real, document.tool.id), &**document))
        .collect();
    let index = pattern_index_of(
        broken
            .iter()
            .map(|BrokenRule { rule, .. }| edited_documents.get(&(&rule.file, rule.new_document.tool.id)).copied()),
    );
    let mut governed = vec![BTreeSet::new(); broken.len()];
    for_each_match(&moves.after, &index, |rule_index, _, file| {
        governed[rule_index].insert(file.to_owned());
    });
    governed
}

/// Builds an index of the documents' patterns, in which a document is identified by its position in `documents`. A
/// `None` keeps its position and matches nothing.
fn pattern_index_of<'a>(documents: impl Iterator<Item = Option<&'a Document>>) -> PatternIndex {
    let folder_and_patterns = |document: Option<&Document>| {
        let scope = document.map(|document| &document.scope);
        let patterns = scope.and_then(|scope| scope.patterns()).cloned().unwrap_or_default();
        (scope.map_or("", |scope| scope.folder()).to_owned(), patterns)
    };
    PatternIndex::new(documents.map(folder_and_patterns).collect())
}

/// Calls `visit` for each project file that a document in `index` matches, with the document's position in the index,
/// the pattern's position in the document, and the file's path.
fn for_each_match(view: &View, index: &PatternIndex, mut visit: impl FnMut(usize, usize, &str)) {
    for folder in &view.walked_folders().folders {
        let matcher = index.in_folder(folder);
        // The closures filter by document, and `|_| true` keeps the patterns of every document.
        if matcher.may_match(|_| true) {
            for file in view.list(folder).files().map(|name| path::join(folder, name)) {
                for pattern_match in matcher.matches(&file, |_| true) {
                    visit(pattern_match.pattern_set_index, pattern_match.pattern, &file);
                }
            }
        }
    }
}
