//! Finds text that stays behind when a section moves, and that depends on the section's position.

use std::collections::BTreeSet;

use super::outline::{self, Subtree};
use crate::analysis::edit::verify::{Regression, RegressionKind, RegressionSeverity};
use crate::analysis::index::fingerprint::link_target;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{RealPath, Source};
use crate::syntax::lines;
use crate::syntax::markdown::{links, stamp};

/// Reports the sentences that introduce `subtree` and would stay behind, and the links that moving it would break.
pub fn lead_in_and_link_regressions(view: &View, source: &Source, subtree: &Subtree) -> Vec<Regression> {
    let all_subtrees = outline::sections_with_subsections(&source.real, &source.text);
    let lead_ins = lead_ins(&source.text, &all_subtrees, subtree)
        .map(|line| (source.real.clone(), RegressionKind::LeavesLeadIn(line)));
    let links = broken_links(view, source, &all_subtrees, subtree).into_iter();
    let problems = lead_ins.chain(links.map(|(file, link)| (file, RegressionKind::BreaksLink(link))));
    problems
        .map(|(file, kind)| Regression::new(&file, kind, RegressionSeverity::NeedsForce))
        .collect()
}

/// Returns the lines that introduce `subtree`, such as "Never do these:". Such a line ends with a colon, and directly
/// precedes the first subsection of one of the subtree's parents.
fn lead_ins<'a>(text: &'a str, all_subtrees: &'a [Subtree], subtree: &'a Subtree) -> impl Iterator<Item = String> + 'a {
    // Each pair is a parent of the subtree, and that parent's first subsection.
    let parents = all_subtrees
        .windows(2)
        .filter(|pair| pair[0].line < subtree.line && pair[0].span.end >= subtree.span.end);
    parents.filter_map(|pair| {
        let text_before_subsection = text[..pair[1].span.start].trim_end();
        let last_line = lines::line_at(text, text_before_subsection.len());
        let line = text[last_line.clone()].trim();
        let is_heading = last_line.start <= pair[0].span.start;
        (!is_heading && line.trim_end_matches(['*', '_']).ends_with(':')).then(|| line.to_owned())
    })
}

/// Finds the links that the move would break, each as the file that contains it and its destination.
///
/// These are links to a moved heading from other documents, and links to a title that both a moved heading and a
/// remaining heading have.
fn broken_links(
    view: &View,
    source: &Source,
    all_subtrees: &[Subtree],
    subtree: &Subtree,
) -> BTreeSet<(RealPath, String)> {
    let anchors_where = |is_moved: bool| -> BTreeSet<String> {
        let headings = all_subtrees
            .iter()
            .filter(|other| subtree.span.contains(&other.span.start) == is_moved);
        headings.map(|heading| links::anchor_of(&heading.title)).collect()
    };
    let moved_anchors = anchors_where(true);
    let kept_anchors = anchors_where(false);
    // Headings with the same title get numbered anchors, such as `example-1`. Moving one of them changes the numbers.
    let is_ambiguous = |anchor: &str| {
        let unnumbered = anchor
            .rsplit_once('-')
            .filter(|(_, number)| number.parse::<u32>().is_ok());
        let name = unnumbered.map_or(anchor, |(name, _)| name);
        moved_anchors.contains(name) && kept_anchors.contains(name)
    };
    let inventory = Inventory::of_project_and_extra_folders(view, []);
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
                    view.real_path_even_if_missing(&target.file) == source.real
                        && (moved_anchors.contains(anchor) || is_ambiguous(anchor))
                }
                None => path.is_empty() && *file == source.real && is_ambiguous(anchor),
            };
            broken.extend(is_broken.then(|| (file.clone(), link.destination.clone())));
        }
    }
    broken
}
