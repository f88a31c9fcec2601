//! Takes a subtree, which is a heading with its text and subsections, out of its document, so that the links in both
//! parts still work.

use std::collections::{BTreeMap, BTreeSet};

use super::SplitRefusal;
use super::outline::{self, Subtree};
use crate::analysis::edit::copy::relative_path_from_document;
use crate::analysis::edit::text::{inserted, trimmed, with_sorted_edits};
use crate::model::{Edit, Source};
use crate::syntax::markdown::{self, links, paired_tags};
use crate::syntax::{Span, lines};

/// A document cut into three parts around a subtree, each with the link and footnote definitions that it needs.
pub struct Extraction<'a> {
    source: &'a Source,
    /// The text above the subtree.
    before: String,
    /// The subtree. Its links to headings that stay behind are rewritten to point to the original document.
    inside: String,
    /// The text below the subtree.
    after: String,
    /// The headings above the subtree, with `\n` line endings.
    parents: String,
    /// The anchors of the headings that move.
    moved_anchors: BTreeSet<String>,
}

impl<'a> Extraction<'a> {
    /// Cuts `source` around `subtree`. Fails if the cut would separate the two ends of an HTML element, or a pair of
    /// comments such as `<!-- BEGIN x -->` and `<!-- END x -->`.
    pub fn of(source: &'a Source, subtree: &Subtree) -> Result<Self, SplitRefusal> {
        let (text, span) = (&source.text, &subtree.span);
        let crosses_boundary = |pair: &Span| {
            pair.start < span.end && span.start < pair.end && (pair.start < span.start || span.end < pair.end)
        };
        if let Some(pair) = paired_tags::find(text).into_iter().find(crosses_boundary) {
            return Err(SplitRefusal::InsidePair {
                lines: [pair.start, pair.end - 1].map(|offset| lines::line_number(text, offset)),
            });
        }
        let (mut moved_anchors, mut kept_anchors) = (BTreeSet::new(), BTreeSet::new());
        for other in outline::sections_with_subsections(&source.real, text) {
            let anchors = if span.contains(&other.span.start) {
                &mut moved_anchors
            } else {
                &mut kept_anchors
            };
            anchors.insert(links::anchor_of(&other.title));
        }
        let is_kept = |anchor: &str| kept_anchors.contains(anchor) && !moved_anchors.contains(anchor);
        let (before, inside, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let (moving_definitions, staying_definitions) = definitions(text)
            .into_iter()
            .partition(|(_, definition_span)| span.contains(&definition_span.start));
        let inside = with_definitions(
            inside,
            &missing_definitions(text, inside, &moving_definitions, &staying_definitions),
        );
        let inside = with_file_before_anchors(
            &inside,
            &relative_path_from_document(&source.real, &source.real),
            &is_kept,
        );
        let before = with_definitions(
            before,
            &missing_definitions(
                text,
                &[before, after].concat(),
                &staying_definitions,
                &moving_definitions,
            ),
        );
        moved_anchors.retain(|anchor| !kept_anchors.contains(anchor));
        let heading = |(span, _): &(Span, usize)| trimmed(&text[span.clone()]) + "\n";
        Ok(Self {
            source,
            before,
            inside,
            after: after.to_owned(),
            parents: subtree.parents.iter().map(heading).collect(),
            moved_anchors,
        })
    }

    /// Returns the text for the new location: the headings above the subtree, and the subtree.
    pub fn moved_text(&self) -> String {
        [self.parents.as_str(), &trimmed(&self.inside)].concat()
    }

    /// Returns the document without the subtree. The document's links to the moved headings point to `new_file`.
    pub fn remaining_text(&self, new_file: Option<&str>) -> String {
        let [before, after] = self.outer_parts(new_file);
        match after.is_empty() {
            true if before.trim_start_matches(lines::BOM).trim().is_empty() => before,
            true => [before.trim_end(), lines::line_ending(&self.source.text)].concat(),
            // The next heading is underlined, and without a blank line the paragraph above would become part of its
            // title.
            false if !after.trim_start().starts_with('#') && !before.trim().is_empty() => [
                before.trim_end(),
                &lines::line_ending(&self.source.text).repeat(2),
                &after,
            ]
            .concat(),
            false => before + &after,
        }
    }

    /// Returns the document with its links and definitions adjusted but the subtree still in it, and the subtree's
    /// span.
    ///
    /// Verification uses this text as the state before the move, so that the adjustments do not count as changes.
    pub fn text_before_move_and_subtree_span(&self, new_file: Option<&str>) -> (String, Span) {
        let [before, after] = self.outer_parts(new_file);
        let span = before.len()..before.len() + self.inside.len();
        ([before, self.inside.clone(), after].concat(), span)
    }

    /// Returns the text above and the text below the subtree, with links to the moved headings pointing to `new_file`.
    fn outer_parts(&self, new_file: Option<&str>) -> [String; 2] {
        [&self.before, &self.after].map(|part| match new_file {
            Some(file) => {
                with_file_before_anchors(part, &relative_path_from_document(&self.source.real, file), &|anchor| {
                    self.moved_anchors.contains(anchor)
                })
            }
            None => part.clone(),
        })
    }
}

/// Returns the definitions of links and footnotes, by their labels in lower case.
fn definitions(text: &str) -> BTreeMap<String, Span> {
    let link_definitions = markdown::link_definitions(text, 0)
        .into_iter()
        .map(|(definition_span, _)| definition_span);
    let with_label = |definition_span: Span| Some((labels(&text[definition_span.clone()]).next()?, definition_span));
    link_definitions
        .chain(markdown::footnotes(text))
        .filter_map(with_label)
        .collect()
}

/// Returns each piece of text between brackets, in lower case.
fn labels(text: &str) -> impl Iterator<Item = String> {
    let bracketed = text.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    bracketed.map(|(label, _)| label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase())
}

/// Returns the definitions from `elsewhere` that `part` uses and `in_part` lacks, with any that those refer to.
fn missing_definitions(
    text: &str,
    part: &str,
    in_part: &BTreeMap<String, Span>,
    elsewhere: &BTreeMap<String, Span>,
) -> String {
    let (mut pending, mut needed_definitions) = (Vec::from_iter(labels(part)), BTreeMap::new());
    while let Some(label) = pending.pop() {
        if let Some(definition_span) = elsewhere.get(&label).filter(|_| !in_part.contains_key(&label))
            && needed_definitions
                .insert(definition_span.start, trimmed(&text[definition_span.clone()]))
                .is_none()
        {
            pending.extend(labels(&text[definition_span.clone()]));
        }
    }
    needed_definitions.into_values().collect::<Vec<_>>().join("\n")
}

/// Appends link and footnote definitions to `part`. If `part` ends with a blank line, so does the result.
fn with_definitions(part: &str, definitions: &str) -> String {
    if definitions.is_empty() {
        return part.to_owned();
    }
    let blank_lines_after = &part[part.trim_end().len()..];
    let extended = inserted(part, part.len(), definitions);
    if blank_lines_after.lines().count() > 1 {
        extended + lines::line_ending(part)
    } else {
        extended
    }
}

/// Rewrites each link `#anchor` to `file#anchor`, if `is_elsewhere` accepts the anchor.
fn with_file_before_anchors(text: &str, file: &str, is_elsewhere: &dyn Fn(&str) -> bool) -> String {
    let is_wanted = |link: &links::Link| link.destination.strip_prefix('#').is_some_and(is_elsewhere);
    let edit = |link: links::Link| Edit {
        span: link.span.start..link.span.start,
        text: file.replace(' ', "%20"),
    };
    with_sorted_edits(
        text,
        &links::find(text)
            .into_iter()
            .filter(is_wanted)
            .map(edit)
            .collect::<Vec<_>>(),
    )
}
