//! What a plan's result shows: where two tools still differ, who loses text, and who gets some twice.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::sources::Told;
use crate::analysis::absence::{Absence, Readings, chain_for};
use crate::analysis::census::{Census, Files};
use crate::analysis::diff::{self, Diff};
use crate::analysis::drift::{self, Repeat};
use crate::analysis::inventory::Inventory;
use crate::analysis::reach::Reach;
use crate::analysis::{generated, prints};
use crate::loaders::Loader;
use crate::model::{Chain, Entry, FileChange, NamedPath, RealPath};
use crate::project::View;
use crate::project::changes::Changes;

pub struct Agreement {
    pub files: usize,
    /// Those for which the two are told different things.
    pub differing_files: usize,
    pub missed: Vec<Lack>,
    pub extra: Vec<Lack>,
}

/// Text of one document that one tool gets and the other does not.
pub struct Lack {
    pub document: NamedPath,
    pub real: RealPath,
    pub files: Files,
    pub why: Absence,
    pub is_generated: bool,
}

pub fn agreement(view: &View, source: &'static dyn Loader, target: &'static dyn Loader) -> Agreement {
    let census = Census::take(
        view,
        [source, target].map(Reach::everywhere).into(),
        &view.tree().folders,
    );
    let (mut files, mut differing_files) = (0, 0);
    let mut lacks = [(); 2].map(|()| BTreeMap::<&NamedPath, (&RealPath, Vec<&Files>)>::new());
    for (classes, group) in census.groups() {
        let (told, mut differs) = ([0, 1].map(|side| Told::by(view, &classes[side].chain)), false);
        for side in [0, 1] {
            let is_lacking = |entry: &&Entry| {
                prints::delivered(view, entry)
                    .all
                    .iter()
                    .any(|print| !told[1 - side].passages.contains(&print.hash))
            };
            for entry in drift::shared_entries(view, &classes[side].chain)
                .into_iter()
                .filter(is_lacking)
            {
                lacks[side]
                    .entry(&entry.document.path)
                    .or_insert((&entry.document.real, Vec::new()))
                    .1
                    .push(group);
                differs = true;
            }
        }
        files += group.count;
        differing_files += if differs { group.count } else { 0 };
    }
    let readings = Readings::of(&Inventory::take(view, []));
    let [missed, extra] = [(0, target), (1, source)].map(|(side, lacking)| {
        let lack = |(document, (real, groups)): (&&NamedPath, &(&RealPath, Vec<&Files>))| {
            let files = Files::of(groups.iter().copied());
            Lack {
                why: cut_of_copy(view, lacking, real, &files.examples[0])
                    .unwrap_or_else(|| readings.absence(view, lacking, real, &files.examples[0])),
                is_generated: generated::stamp_of(view, real).is_some(),
                document: (*document).clone(),
                real: (*real).clone(),
                files,
            }
        };
        lacks[side].iter().map(lack).collect()
    });
    Agreement {
        files,
        differing_files,
        missed,
        extra,
    }
}

fn cut_of_copy(view: &View, loader: &'static dyn Loader, source: &RealPath, file: &str) -> Option<Absence> {
    let is_copy = |entry: &&Entry| {
        generated::stamp_of(view, &entry.document.real)
            .is_some_and(|found| found.stamp.sources.iter().any(|known| known == source.as_str()))
    };
    let chain = chain_for(view, loader, file);
    let bytes = chain
        .documents
        .iter()
        .filter(is_copy)
        .find_map(|entry| entry.loaded_bytes)?;
    Some(Absence::Cut(bytes))
}

/// A made-up path for which only one of the two documents loads, and whether that is the copy.
pub fn on_made_up_paths(
    view: &View,
    [source, copy]: [(&'static dyn Loader, &str); 2],
    samples: &[String],
) -> Option<(String, bool)> {
    let holds = |chain: Chain, file: &str| chain.documents.iter().any(|entry| *entry.document.real == *file);
    let differs = |path: &String| {
        let [has_source, has_copy] = [source, copy].map(|(loader, file)| holds(chain_for(view, loader, path), file));
        (has_source != has_copy).then(|| (path.clone(), has_copy))
    };
    samples.iter().find_map(differs)
}

pub fn diff_of(before: &Rc<View>, after: &Rc<View>, changes: &[FileChange], renames: BTreeMap<String, String>) -> Diff {
    let moved = renames.iter().flat_map(|(old, new)| [old.clone(), new.clone()]);
    let paths: BTreeSet<String> = changes
        .iter()
        .map(|change| change.file.to_string())
        .chain(moved)
        .collect();
    diff::diff(&Changes::of_views(
        before.clone(),
        after.clone(),
        paths.into_iter().collect(),
        renames,
    ))
}

/// The repeats that one of these files has a part in.
pub fn repeats_of(view: &View, files: &BTreeSet<&str>) -> Vec<Repeat> {
    let mut repeats = drift::repeats(view);
    repeats.retain(|repeat| {
        repeat
            .documents
            .iter()
            .any(|document| files.contains(document.as_str()))
    });
    repeats
}
