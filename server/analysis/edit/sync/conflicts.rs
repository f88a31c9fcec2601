//! Finds the changes of a `sync` that would overwrite or remove text that a person wrote.

use std::collections::BTreeMap;

use crate::analysis::compare::hunks::Hunk;
use crate::analysis::edit::copy::imported_files;
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::db::{EntryKind, View};
use crate::model::{FileChange, NamedPath, RealPath, Tool};
use crate::syntax::markdown::stamp::{self, Stamped};
use crate::syntax::path;
use crate::tools;

/// The reason why the user must decide what happens to a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Conflict {
    /// The file is in the way, and `sync` did not write it.
    NotOurs,
    /// Somebody edited the file after `sync` wrote it.
    Edited,
    /// The file holds the copy of a source that has errors, or is not checked out.
    SourceInDoubt,
    /// The file is in the way, and is not a text file.
    Unreadable,
    /// The file is the target's own version of this source. The hunks have the source's lines first.
    NearCopy { source: RealPath, hunks: Vec<Hunk> },
    /// The file is generated, but this document relies on its present text, by an import or a link.
    ReliedOn(NamedPath),
}

impl Conflict {
    /// Whether `--force` may replace the file, provided that git holds its text.
    pub fn can_be_forced(&self) -> bool {
        matches!(self, Self::NotOurs | Self::Edited | Self::SourceInDoubt)
    }
}

/// Finds the conflicts among `changes`. `generated_files` were generated from `source` for the targets.
pub fn find(
    view: &View,
    source: &Tool,
    changes: &[FileChange],
    generated_files: &BTreeMap<RealPath, Stamped>,
    in_doubt: &[RealPath],
) -> BTreeMap<RealPath, Conflict> {
    let dependents = dependents(view, source, generated_files);
    let conflict = |change: &FileChange| {
        // Other tools' documents may import a copy and follow its updates, but the source tool's own may not.
        let mut relying = dependents.get(&change.file).into_iter().flatten();
        if let Some((dependent, _)) = relying.find(|(_, is_read_by_source)| *is_read_by_source || change.removes) {
            return Some(Conflict::ReliedOn(dependent.clone()));
        }
        match (generated_files.get(&change.file), &change.before) {
            _ if in_doubt.contains(&change.file) => Some(Conflict::SourceInDoubt),
            (Some(found), _) => found.is_edited.then_some(Conflict::Edited),
            (None, None) => view.has(&change.file).then_some(Conflict::Unreadable),
            // Any other change to a user's document only adds or drops an import line.
            (None, Some(_)) => (change.removes || stamp::find(&change.after).is_some()).then_some(Conflict::NotOurs),
        }
    };
    let with_conflict = |change: &FileChange| Some((change.file.clone(), conflict(change)?));
    changes.iter().filter_map(with_conflict).collect()
}

/// Maps each generated file to the user's documents that import or link to it, and whether the source tool reads each.
fn dependents(
    view: &View,
    source: &Tool,
    generated_files: &BTreeMap<RealPath, Stamped>,
) -> BTreeMap<RealPath, Vec<(NamedPath, bool)>> {
    let mut dependents = BTreeMap::<_, Vec<_>>::new();
    for document in Inventory::take(view, [])
        .documents()
        .filter(|_| !generated_files.is_empty())
    {
        let places = tools::by_id(document.tool.id).and_then(|loader| loader.sync_target());
        // `sync` itself imports the copies in this folder.
        let copies_folder = places.and_then(|places| places.imports.as_ref()?.copies_folder);
        let is_imported_by_sync = |file: &RealPath| copies_folder.is_some_and(|folder| path::contains(folder, file));
        let imports = imported_files(view, document).map(|(_, file)| file);
        let imports =
            imports.filter(|file| !is_imported_by_sync(file) && generated::stamp_of(view, &document.real).is_none());
        let is_file_link = view.kind(&document.path) == Some(EntryKind::Link);
        for file in imports
            .chain(is_file_link.then(|| document.real.clone()))
            .filter(|file| generated_files.contains_key(file))
        {
            dependents
                .entry(file)
                .or_default()
                .push((document.path.clone(), document.tool == source));
        }
    }
    dependents
}
