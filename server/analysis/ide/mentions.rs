//! Finds mentions: the names in a rule's code spans that also occur in a file that the rule governs.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::rules::{GoverningRules, Rule, RuleId};
use crate::analysis::answer::Answer;
use crate::analysis::index::inventory;
use crate::db::View;
use crate::model::{Source, Target};
use crate::syntax::code_names::{self, Usage};
use crate::syntax::{Span, lines, path};

/// A use of a name in a source file, with the rules that name it.
pub struct Occurrence {
    pub name: String,
    /// The line in the source file, from 1.
    pub line: usize,
    /// The name's span in the source text.
    pub span: Span,
    /// The rules, the most useful first.
    pub rules: Vec<RuleId>,
}

/// A rule that names something in a source file.
pub struct Mention {
    pub name: String,
    /// The first line of the source file that uses the name, from 1.
    pub line: usize,
    pub rule: RuleId,
}

/// Returns the text of the answer's file, or `None` for a folder, for a rule document, or if no rule has a name.
pub fn searched_text(view: &View, answer: &Answer, rules: &GoverningRules) -> Option<Rc<Source>> {
    let Target { path, is_folder } = &answer.target;
    // A rule document only repeats the names of other rules.
    let is_document =
        || matches!(path::extension(path), Some("md" | "mdc")) && !inventory::documents_at(view, path).is_empty();
    if *is_folder || rules.by_name.is_empty() || is_document() {
        return None;
    }
    // Names are legible in a file that is not UTF-8 too.
    let legible = |text: &str| {
        Rc::new(Source {
            real: view.real_path_even_if_missing(path),
            text: text.to_owned(),
        })
    };
    view.text(path).or_else(|| view.inspect_text(path, legible))
}

/// Returns the rules that mention `name`. `fits` says whether the source line uses the name in the way that a rule means.
fn rules_for(rules: &GoverningRules, name: &str, fits: &dyn Fn(Usage) -> bool) -> Vec<RuleId> {
    let Some(naming) = rules.by_name.get(name) else {
        return Vec::new();
    };
    let fitting = naming
        .iter()
        .filter(|(_, usage)| fits(*usage))
        .map(|(id, _)| (*id, rules.get(*id).1));
    let mut found: Vec<(RuleId, &Rule)> = fitting.collect();
    found.sort_by_key(|(_, rule)| (!rule.is_instruction, rule.statement.is_generated, rule.names.len() > 3));
    // A description is worth reading only if nothing else is said about the name.
    found.truncate(found.iter().filter(|(_, rule)| rule.is_instruction).count().max(1));
    found.into_iter().map(|(id, _)| id).collect()
}

/// Returns each use in `text` of a name that a rule names.
pub fn occurrences<'a>(rules: &'a GoverningRules, text: &'a str) -> impl Iterator<Item = Occurrence> + 'a {
    lines::lines(text, 0..text.len())
        .enumerate()
        .flat_map(move |(index, line)| {
            let line_text = &text[line.span.clone()];
            let uses = code_names::in_source_line(line_text, |name, fits| {
                Some(rules_for(rules, name, fits)).filter(|ids| !ids.is_empty())
            });
            uses.into_iter().map(move |(span, ids)| Occurrence {
                name: line_text[span.clone()].to_owned(),
                line: index + 1,
                span: line.span.start + span.start..line.span.start + span.end,
                rules: ids,
            })
        })
}

/// Returns the mentions in the answer's file, in the order of the names' first uses.
pub fn in_file(view: &View, answer: &Answer, rules: &GoverningRules) -> Vec<Mention> {
    let Some(source) = searched_text(view, answer, rules) else {
        return Vec::new();
    };
    let (mut mentions, mut seen) = (Vec::new(), FxHashSet::default());
    for Occurrence { name, line, rules, .. } in occurrences(rules, &source.text) {
        let new_rules = rules.into_iter().filter(|rule| seen.insert((name.clone(), *rule)));
        mentions.extend(new_rules.map(|rule| Mention {
            name: name.clone(),
            line,
            rule,
        }));
    }
    mentions
}
