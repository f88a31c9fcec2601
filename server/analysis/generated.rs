//! The files that `sync` wrote: where they are, and whether they are still what it would write.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::config;
use crate::analysis::inventory::{self, Inventory};
use crate::loaders;
use crate::model::words::{code, names};
use crate::model::{Code, Diagnostic, Document, NamedPath, RealPath, Related, Severity, Tool};
use crate::project::View;
use crate::syntax::path;
use crate::syntax::stamp::{self, Stamp, Stamped};

pub fn stamp_of(view: &View, file: &str) -> Option<Stamped> {
    stamp::find(&view.text(file)?.text)
}

/// Among the documents of the view's tools, and the copies that none of them imports any more.
pub fn all(view: &View) -> BTreeMap<RealPath, Stamped> {
    let inventory = Inventory::take(view, []);
    let mut files: BTreeSet<RealPath> = inventory.documents().map(|document| document.real.clone()).collect();
    let mut folders: Vec<String> = loaders::ALL
        .iter()
        .filter_map(|loader| loader.places()?.imports.as_ref()?.copies_folder)
        .map(String::from)
        .collect();
    while let Some(folder) = folders.pop() {
        let listing = view.list(&folder);
        files.extend(
            listing
                .files()
                .map(|name| view.real_path(&NamedPath::new(&path::join(&folder, name)))),
        );
        folders.extend(listing.folders().map(|name| path::join(&folder, name)));
    }
    files
        .into_iter()
        .filter_map(|file| Some((file.clone(), stamp_of(view, &file)?)))
        .collect()
}

pub fn sum_of(view: &View, sources: &[impl AsRef<str>]) -> String {
    let texts: Vec<String> = sources
        .iter()
        .filter_map(|source| view.look_at(source.as_ref(), str::to_owned))
        .collect();
    stamp::sum(texts.iter().map(String::as_str))
}

/// Whether one of the two was generated from the other as that is now. It then lacks only what its tool had already.
pub fn is_current_copy(view: &View, [one, other]: [&RealPath; 2]) -> bool {
    let is_from = |file: &str, source: &str| {
        stamp_of(view, file).is_some_and(|found| {
            !found.is_edited
                && found.stamp.sources.iter().any(|known| known == source)
                && found.stamp.source_sum == Some(sum_of(view, &found.stamp.sources))
        })
    };
    is_from(one, other) || is_from(other, one)
}

/// Whether an excluded folder, such as an example, made the file for itself. Its sources then count from there.
pub fn is_for_inner_project(view: &View, file: &str, stamp: &Stamp) -> bool {
    let has_sources = |folder| stamp.sources.iter().all(|source| view.has(&path::join(folder, source)));
    config::get(view).excludes(file) && path::lineage(path::parent(file)).skip(1).any(has_sources)
}

/// Whether a source may still be meant as a rule, though it cannot be copied now. Its copy may be all that works.
pub fn is_source_in_doubt(view: &View, tool: &Tool, source: &str) -> bool {
    if !view.has(source) {
        return view.is_unfetched(source);
    }
    let is_faulty = |document: &Rc<Document>| {
        let mut findings = document.diagnostics.iter();
        let fails = !document.loads() && findings.any(|found| found.severity <= Severity::Warning);
        fails || document.scope.is_unparsed() || document.is_troubled() || document.has_misread_patterns()
    };
    let mut readings = inventory::documents_at(view, source);
    readings.retain(|document| document.tool == tool);
    view.text(source).is_none() || !readings.is_empty() && readings.iter().all(is_faulty)
}

pub fn check(view: &View, document: &Document) -> Option<Diagnostic> {
    let Stamped { stamp, line, is_edited } = stamp::find(document.text())?;
    let is_unfetched = |source: &String| !view.has(source) && view.is_unfetched(source);
    if !is_edited && stamp.sources.iter().any(is_unfetched) {
        return None;
    }
    let sources = names(&stamp.sources, "and");
    let gone = stamp.sources.iter().find(|source| !view.has(source));
    let is_outdated = stamp.source_sum.is_some_and(|sum| sum != sum_of(view, &stamp.sources));
    let run = format!("run `whichrules sync --from {} --to {}`", stamp.from, stamp.to);
    let (severity, message, help) = match gone {
        _ if is_edited => (
            Severity::Info,
            format!("This file was generated from {sources}, and edited since"),
            "move the edit to the source, or delete this line to make the file your own".into(),
        ),
        Some(gone) => (
            Severity::Warning,
            format!("This generated file is stale: its source {} is gone", code(gone)),
            run,
        ),
        None if is_outdated => (
            Severity::Warning,
            format!("This generated file is stale: {sources} changed"),
            run,
        ),
        None => return None,
    };
    let mut found = document.finding(severity, Code::StaleCopy, line, message);
    found.help(help);
    found.related.extend(
        stamp
            .sources
            .iter()
            .filter(|source| view.has(source))
            .map(|source| Related {
                path: NamedPath::new(source),
                span: 0..0,
                label: "Its source",
                is_folded: true,
            }),
    );
    Some(found)
}
