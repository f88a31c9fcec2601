//! Finds dead patterns, which match no file. Most are for file types that the project lacks, and get a hint.
//! A missing folder or moved files get a warning, and a rule with no matching pattern at all gets an info.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::can_be_read;
use crate::analysis::index::inventory;
use crate::analysis::index::pattern_matches::{self, LonePattern};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Scope, Severity, Tool};
use crate::syntax::glob::{Glob, Pattern, PatternIndex, expand_braces};
use crate::syntax::{limits, path};

/// Returns the findings for the document's patterns that match no file.
pub fn dead(view: &View, document: &Rc<Document>) -> Vec<Diagnostic> {
    let suspects = suspects_of(view, document);
    let dead = suspects
        .iter()
        .filter(|(_, lone_pattern)| !matches_any_file(view, lone_pattern));
    let (mut found, dead): (Vec<_>, Vec<_>) = dead
        .filter_map(|(pattern, lone_pattern)| Some((report(view, document, pattern)?, (pattern, lone_pattern))))
        .unzip();
    let patterns: Vec<_> = document
        .scope
        .patterns()
        .into_iter()
        .flat_map(|patterns| patterns.selecting())
        .collect();
    // Files that git ignores may exist after a build.
    let may_be_built =
        |pattern: &&Pattern| view.is_ignored(&path::join(document.scope.folder(), &pattern.text.replace('*', "any")));
    let governs_nothing = found.len() == patterns.len()
        && found.iter().all(|found| found.severity == Severity::Hint)
        && !patterns.iter().any(may_be_built);
    for (finding, (pattern, lone_pattern)) in found.iter_mut().zip(dead) {
        // Patterns for file types that the project lacks are common, so git is not asked whether their files moved.
        if governs_nothing || pattern.text.trim_start_matches("**/").contains('/') {
            warn_if_moved(view, document, lone_pattern, finding);
        }
    }
    let governs_nothing = governs_nothing && found.iter().all(|found| found.severity == Severity::Hint);
    if let Some(first) = found.first_mut().filter(|_| governs_nothing) {
        first.severity = Severity::Info;
        first.message = format!("{}, so this rule governs nothing", first.message).into();
    }
    found
}

/// Raises the finding to a warning if the pattern's files have moved out of the rule's scope.
fn warn_if_moved(view: &View, document: &Document, pattern: &LonePattern, finding: &mut Diagnostic) {
    let is_governed = |file: &str| {
        let inner = path::relative(document.scope.folder(), file);
        inner.is_some_and(|inner| document.scope.patterns().is_some_and(|all| all.find(inner).is_some()))
    };
    let mut moved = view.moved_files(|old| pattern.matches(old));
    if let Some((old, new)) = moved.find(|(_, new)| !is_governed(new)) {
        finding.severity = Severity::Warning;
        finding.help(format!("follow its files: {} moved to {}", code(&old), code(&new)));
    }
}

/// Returns the document's patterns that should match a file and have no finding that explains why they do not.
pub fn checked_patterns(document: &Document) -> Vec<(&Pattern, LonePattern)> {
    let Scope::Patterns { patterns, .. } = &document.scope else {
        return Vec::new();
    };
    let is_explained = |pattern: &Pattern| {
        let mut about_it = document
            .diagnostics
            .iter()
            .filter(|found| found.span.start < pattern.span.end && pattern.span.start < found.span.end);
        about_it.any(|found| matches!(found.code, Code::UnsupportedGlob | Code::MisreadValue))
    };
    let checked = patterns
        .selecting()
        .filter(|pattern| !document.is_borrowed && can_be_read(document) && !is_explained(pattern));
    checked
        .map(|pattern| (pattern, LonePattern::of(document, pattern)))
        .collect()
}

/// Returns the suspects: checked patterns with no match in the first few folders under their literal prefix.
///
/// Only suspects need a search of every file, and one search covers all of them.
pub fn suspects_of(view: &View, document: &Rc<Document>) -> Rc<Vec<(Pattern, LonePattern)>> {
    match document.scope {
        Scope::Patterns { .. } => view.memo_derived(document, document.tool, &document.path, find_suspects),
        _ => Rc::default(),
    }
}

fn find_suspects(view: &View, _: &Tool, document: &Rc<Document>) -> Vec<(Pattern, LonePattern)> {
    const MOST_FOLDERS_TRIED: usize = 16;
    let tree = view.tree();
    let has_nearby_match = |pattern: &Pattern, lone_pattern: &LonePattern| {
        let start_folder = path::join(&lone_pattern.base, &pattern.stem);
        let has_match = |folder: &str| {
            view.list(folder)
                .files()
                .any(|name| lone_pattern.matches(&path::join(folder, name)))
        };
        !start_folder.is_empty() && tree.below(&start_folder).take(MOST_FOLDERS_TRIED).any(has_match)
    };
    let suspects = checked_patterns(document)
        .into_iter()
        .filter(|(pattern, lone_pattern)| !has_nearby_match(pattern, lone_pattern));
    suspects
        .map(|(pattern, lone_pattern)| (pattern.clone(), lone_pattern))
        .collect()
}

/// The distinct suspect patterns of the whole project.
struct Suspects {
    /// The number of each pattern in `index`.
    numbers: FxHashMap<LonePattern, usize>,
    index: PatternIndex,
}

fn suspects_in(view: &View, folder: &str) -> Vec<LonePattern> {
    let mut suspects = Vec::new();
    let report = inventory::folder_report(view, folder);
    for document in report
        .documents
        .iter()
        .filter(|document| document.scope.patterns().is_some())
    {
        suspects.extend(
            suspects_of(view, document)
                .iter()
                .map(|(_, lone_pattern)| lone_pattern.clone()),
        );
    }
    suspects
}

fn all_suspects(view: &View, _: &str) -> Suspects {
    let (mut numbers, mut distinct) = (FxHashMap::default(), Vec::new());
    for folder in inventory::populated_folders(view).iter() {
        for suspect in view.memo_steady(folder, suspects_in).iter() {
            if !numbers.contains_key(suspect) {
                numbers.insert(suspect.clone(), distinct.len());
                distinct.push(suspect.clone());
            }
        }
    }
    Suspects {
        numbers,
        index: pattern_matches::index_of(&distinct),
    }
}

/// Returns the numbers of the suspects that match a file in this batch of folders.
fn matched_in(view: &View, batch: &str) -> Vec<usize> {
    let (suspects, mut first) = (view.memo("", all_suspects), BTreeMap::new());
    for folder in view.tree().batch(batch) {
        pattern_matches::add_first_matches(view, &suspects.index, folder, &mut first);
    }
    first.into_keys().collect()
}

fn matched_suspects(view: &View) -> FxHashSet<usize> {
    let (suspects, mut matched) = (view.memo("", all_suspects), FxHashSet::default());
    for batch in view.tree().batches() {
        if matched.len() == suspects.numbers.len() {
            break;
        }
        matched.extend(view.memo_steady(batch, matched_in).iter());
    }
    matched
}

/// Returns whether each suspect matches a file.
fn has_match_by_suspect(view: &View, _: &str) -> FxHashMap<LonePattern, bool> {
    let matched = matched_suspects(view);
    view.memo("", all_suspects)
        .numbers
        .iter()
        .map(|(suspect, number)| (suspect.clone(), matched.contains(number)))
        .collect()
}

fn matches_any_file(view: &View, pattern: &LonePattern) -> bool {
    view.memo("", has_match_by_suspect)
        .get(pattern)
        .copied()
        .unwrap_or_else(|| {
            // The pattern's document is in a folder that the directory walk skips.
            pattern_matches::first_matches(view, std::slice::from_ref(pattern))[0].is_some()
        })
}

/// Returns the finding for a pattern that matches no walked file, or `None` if a file outside the walk could match it.
pub fn report(view: &View, document: &Document, pattern: &Pattern) -> Option<Diagnostic> {
    let tree = view.tree();
    if LonePattern::of(document, pattern).matches_unfetched(view) {
        return None;
    }
    let alternatives = expand_braces(&pattern.text, limits::PATTERNS).unwrap_or_default();
    let literal_folder = |text: &String| {
        path::follow(
            "",
            path::parent(&text[..text.find(['*', '?', '[', '\\']).unwrap_or(text.len())]),
        )
    };
    let folders: Vec<String> = alternatives.iter().filter_map(literal_folder).collect();
    let from_root = |folder: &str| path::join(document.scope.folder(), folder);
    // The contents of a folder that the directory walk skips are unknown.
    if folders
        .iter()
        .any(|folder| view.is_folder(&from_root(folder)) && !tree.has(&from_root(folder)))
    {
        return None;
    }
    let ignores_case = pattern.globs.iter().any(Glob::ignores_case);
    let matches_at_any_depth = pattern.globs.iter().any(|glob| glob.literal_prefix().is_empty());
    let exists_in_other_case_or_depth = |folder: &str| {
        let folder = if ignores_case {
            folder.to_lowercase()
        } else {
            folder.to_owned()
        };
        let anchored = from_root(&folder).to_lowercase();
        let is_same = |other: &str| {
            if matches_at_any_depth {
                path::ends_with_segments(other, &folder)
            } else {
                ignores_case && other == anchored
            }
        };
        tree.named(path::name(&folder)).any(|other| {
            if ignores_case {
                is_same(&other.to_lowercase())
            } else {
                is_same(other)
            }
        })
    };
    let is_missing = |folder: &String| {
        !view.is_folder(&from_root(folder))
            && !view.is_ignored(&path::join(&from_root(folder), "any"))
            && !exists_in_other_case_or_depth(folder)
    };
    let no_match_message = format!("{} matches no file", code(&pattern.text));
    Some(match folders.first().filter(|_| folders.iter().all(is_missing)) {
        Some(folder) => {
            let message = format!(
                "{no_match_message}: there is no folder {}",
                code(&path::show_folder(&from_root(folder)))
            );
            let mut warning = document.finding(Severity::Warning, Code::DeadGlob, pattern.span.clone(), message);
            warning.help("follow the folder to its new place, or remove the pattern");
            warning
        }
        None => document.finding(Severity::Hint, Code::DeadGlob, pattern.span.clone(), no_match_message),
    })
}
