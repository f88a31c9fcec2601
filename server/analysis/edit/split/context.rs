//! Finds text that stays behind when a section moves, and that depends on the section's position.

use std::collections::BTreeSet;

use super::outline::{self, Subtree};
use crate::analysis::edit::verify::{Regression, RegressionKind, Weight};
use crate::analysis::index::fingerprint::link_target;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{RealPath, Source};
use crate::syntax::lines;
use crate::syntax::markdown::{links, stamp};

/// Reports the sentences that introduce the subtree, and the links to it that the move would break.
pub fn left_behind(view: &View, source: &Source, subtree: &Subtree) -> Vec<Regression> {
    let all = outline::subtrees(&source.real, &source.text);
    let lead_ins =
        lead_ins(&source.text, &all, subtree).map(|line| (source.real.clone(), RegressionKind::LeavesLeadIn(line)));
    let links = broken_links(view, source, &all, subtree).into_iter();
    let found = lead_ins.chain(links.map(|(file, link)| (file, RegressionKind::BreaksLink(link))));
    found
        .map(|(file, kind)| Regression::new(&file, kind, Weight::Cost))
        .collect()
}

/// Returns the lead-ins: each line that ends with a colon and directly precedes the first subsection of one of the
/// subtree's parents.
fn lead_ins<'a>(text: &'a str, all: &'a [Subtree], subtree: &'a Subtree) -> impl Iterator<Item = String> + 'a {
    let parents = all
        .windows(2)
        .filter(|pair| pair[0].line < subtree.line && pair[0].span.end >= subtree.span.end);
    parents.filter_map(|pair| {
        let own_text = text[..pair[1].span.start].trim_end();
        let last = lines::line_at(text, own_text.len());
        let line = text[last.clone()].trim();
        let is_heading = last.start <= pair[0].span.start;
        (!is_heading && line.trim_end_matches(['*', '_']).ends_with(':')).then(|| line.to_owned())
    })
}

/// Finds links to a moved heading from other documents, and links to a title that a moved and a kept heading share.
fn broken_links(view: &View, source: &Source, all: &[Subtree], subtree: &Subtree) -> BTreeSet<(RealPath, String)> {
    let anchors = |is_moved: bool| -> BTreeSet<String> {
        let headings = all
            .iter()
            .filter(|other| subtree.span.contains(&other.span.start) == is_moved);
        headings.map(|heading| links::anchor_of(&heading.title)).collect()
    };
    let (moved, kept) = (anchors(true), anchors(false));
    let is_ambiguous = |anchor: &str| {
        let unnumbered = anchor
            .rsplit_once('-')
            .filter(|(_, number)| number.parse::<u32>().is_ok());
        let name = unnumbered.map_or(anchor, |(name, _)| name);
        moved.contains(name) && kept.contains(name)
    };
    let inventory = Inventory::take(view, []);
    let with_anchors = inventory.documents().filter(|document| document.text().contains('#'));
    let hand_written = with_anchors.filter(|document| stamp::find(document.text()).is_none());
    let texts: BTreeSet<(&RealPath, &str)> = hand_written.map(|document| (&document.real, document.text())).collect();
    let mut broken = BTreeSet::new();
    for (file, text) in texts {
        for link in links::find(text) {
            let Some((path, anchor)) = link.destination.split_once('#') else {
                continue;
            };
            let target = link_target(file, &link, &|file| view.has(file));
            let is_broken = match target {
                Some(target) => {
                    view.real_place(&target.file) == source.real && (moved.contains(anchor) || is_ambiguous(anchor))
                }
                None => path.is_empty() && *file == source.real && is_ambiguous(anchor),
            };
            broken.extend(is_broken.then(|| (file.clone(), link.destination.clone())));
        }
    }
    broken
}
