//! Takes a subtree out of its document, so that both it and the rest still make sense.

use std::collections::{BTreeMap, BTreeSet};

use super::Refusal;
use super::outline::{self, Subtree};
use crate::analysis::edit::copy::way_between;
use crate::analysis::edit::text::{edited, inserted, trimmed};
use crate::model::{Edit, Source};
use crate::syntax::markdown::{self, links, pairs};
use crate::syntax::{Span, lines};

/// A document cut into three parts around a subtree, each with the link and footnote definitions that it needs.
pub struct Extraction<'a> {
    source: &'a Source,
    before: String,
    /// The subtree, in which links to the headings that stay name the original document.
    inside: String,
    after: String,
    /// The headings above the subtree, with `\n` line endings.
    parents: String,
    /// The anchors of the headings that move.
    moved_anchors: BTreeSet<String>,
}

impl<'a> Extraction<'a> {
    pub fn of(source: &'a Source, subtree: &Subtree) -> Result<Self, Refusal> {
        let (text, span) = (&source.text, &subtree.span);
        let is_cut = |pair: &Span| {
            pair.start < span.end && span.start < pair.end && (pair.start < span.start || span.end < pair.end)
        };
        if let Some(pair) = pairs::find(text).into_iter().find(is_cut) {
            return Err(Refusal::InsidePair {
                lines: [pair.start, pair.end - 1].map(|offset| lines::line_number(text, offset)),
            });
        }
        let (mut moved_anchors, mut kept_anchors) = (BTreeSet::new(), BTreeSet::new());
        for other in outline::subtrees(&source.real, text) {
            let anchors = if span.contains(&other.span.start) {
                &mut moved_anchors
            } else {
                &mut kept_anchors
            };
            anchors.insert(links::anchor_of(&other.title));
        }
        let is_kept = |anchor: &str| kept_anchors.contains(anchor) && !moved_anchors.contains(anchor);
        let (before, inside, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let (moving, staying) = definitions(text)
            .into_iter()
            .partition(|(_, place)| span.contains(&place.start));
        let inside = with_definitions(inside, &needed(text, inside, &moving, &staying));
        let inside = with_anchors_in(&inside, &way_between(&source.real, &source.real), &is_kept);
        let before = with_definitions(before, &needed(text, &[before, after].concat(), &staying, &moving));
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

    /// Returns the document without the subtree. Its links to the moved headings point to `new_home`.
    pub fn rest(&self, new_home: Option<&str>) -> String {
        let [before, after] = self.outer_parts(new_home);
        match after.is_empty() {
            true if before.trim_start_matches(lines::BOM).trim().is_empty() => before,
            true => [before.trim_end(), lines::line_ending(&self.source.text)].concat(),
            // An underlined heading would absorb the paragraph above it.
            false if !after.trim_start().starts_with('#') && !before.trim().is_empty() => [
                before.trim_end(),
                &lines::line_ending(&self.source.text).repeat(2),
                &after,
            ]
            .concat(),
            false => before + &after,
        }
    }

    /// Returns the document with every change but the move itself, and the subtree's span in it.
    ///
    /// The move is verified against this text.
    pub fn prepared(&self, new_home: Option<&str>) -> (String, Span) {
        let [before, after] = self.outer_parts(new_home);
        let span = before.len()..before.len() + self.inside.len();
        ([before, self.inside.clone(), after].concat(), span)
    }

    fn outer_parts(&self, new_home: Option<&str>) -> [String; 2] {
        [&self.before, &self.after].map(|part| match new_home {
            Some(file) => with_anchors_in(part, &way_between(&self.source.real, file), &|anchor| {
                self.moved_anchors.contains(anchor)
            }),
            None => part.clone(),
        })
    }
}

/// Returns the definitions of links and footnotes, by their labels in lower case.
fn definitions(text: &str) -> BTreeMap<String, Span> {
    let of_links = markdown::definitions(text, 0).into_iter().map(|(whole, _)| whole);
    let with_label = |whole: Span| Some((labels(&text[whole.clone()]).next()?, whole));
    of_links
        .chain(markdown::footnotes(text))
        .filter_map(with_label)
        .collect()
}

/// Returns each piece of text between brackets, in lower case.
fn labels(text: &str) -> impl Iterator<Item = String> {
    let bracketed = text.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    bracketed.map(|(label, _)| label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase())
}

/// Returns the definitions among `foreign` that a part of `text` uses and lacks, with those that these use in turn.
fn needed(text: &str, part: &str, own: &BTreeMap<String, Span>, foreign: &BTreeMap<String, Span>) -> String {
    let (mut pending, mut found) = (Vec::from_iter(labels(part)), BTreeMap::new());
    while let Some(label) = pending.pop() {
        if let Some(place) = foreign.get(&label).filter(|_| !own.contains_key(&label))
            && found.insert(place.start, trimmed(&text[place.clone()])).is_none()
        {
            pending.extend(labels(&text[place.clone()]));
        }
    }
    found.into_values().collect::<Vec<_>>().join("\n")
}

fn with_definitions(part: &str, definitions: &str) -> String {
    if definitions.is_empty() {
        return part.to_owned();
    }
    let blank_lines_after = &part[part.trim_end().len()..];
    let with = inserted(part, part.len(), definitions);
    if blank_lines_after.lines().count() > 1 {
        with + lines::line_ending(part)
    } else {
        with
    }
}

/// Puts `file` before each link that is only an anchor which `is_elsewhere` accepts.
fn with_anchors_in(text: &str, file: &str, is_elsewhere: &dyn Fn(&str) -> bool) -> String {
    let is_wanted = |link: &links::Link| link.destination.strip_prefix('#').is_some_and(is_elsewhere);
    let edit = |link: links::Link| Edit {
        span: link.span.start..link.span.start,
        text: file.replace(' ', "%20"),
    };
    edited(
        text,
        &links::find(text)
            .into_iter()
            .filter(is_wanted)
            .map(edit)
            .collect::<Vec<_>>(),
    )
}
