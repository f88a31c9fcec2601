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
    /// The plan needs the file's path, and `sync` did not write the file.
    NotGenerated,
    /// Somebody edited the file after `sync` wrote it.
    Edited,
    /// The file holds the copy of a source that has errors, or is not checked out.
    UnreadableSource,
    /// The plan needs the file's path, and the file is not a text file.
    Unreadable,
    /// The file is the target tool's hand-written version of the document `source`. The hunks are the differing lines,
    /// with the source's lines first.
    NearCopy { source: RealPath, hunks: Vec<Hunk> },
    /// The file is generated, but this document imports the file or is a symbolic link to it, and so relies on its
    /// text.
    ReliedOn(NamedPath),
}

impl Conflict {
    /// Whether `--force` may replace the file, provided that git holds its text.
    pub fn can_be_forced(&self) -> bool {
        matches!(self, Self::NotGenerated | Self::Edited | Self::UnreadableSource)
    }
}

/// Finds the conflicts among `changes`. `generated_files` are the files that an earlier `sync` generated from
/// `source_tool` for the target tools.
pub fn find(
    view: &View,
    source_tool: &Tool,
    changes: &[FileChange],
    generated_files: &BTreeMap<RealPath, Stamped>,
    files_with_unreadable_sources: &[RealPath],
) -> BTreeMap<RealPath, Conflict> {
    let dependents = dependents(view, source_tool, generated_files);
    let conflict = |change: &FileChange| {
        // Updating a copy is fine if only other tools' documents import it. It is a conflict if one of the source
        // tool's documents imports the copy, or if the copy is removed.
        let mut file_dependents = dependents.get(&change.file).into_iter().flatten();
        if let Some((dependent, _)) =
            file_dependents.find(|(_, is_read_by_source)| *is_read_by_source || change.removes)
        {
            return Some(Conflict::ReliedOn(dependent.clone()));
        }
        match (generated_files.get(&change.file), &change.before) {
            _ if files_with_unreadable_sources.contains(&change.file) => Some(Conflict::UnreadableSource),
            (Some(stamped), _) => stamped.is_edited.then_some(Conflict::Edited),
            (None, None) => view.has(&change.file).then_some(Conflict::Unreadable),
            // Any other change to a user's document only adds or drops an import line.
            (None, Some(_)) => {
                (change.removes || stamp::find(&change.after).is_some()).then_some(Conflict::NotGenerated)
            }
        }
    };
    let with_conflict = |change: &FileChange| Some((change.file.clone(), conflict(change)?));
    changes.iter().filter_map(with_conflict).collect()
}

/// Maps each generated file to the hand-written documents that import it or are symbolic links to it. Each document is
/// paired with whether the source tool is the tool that reads it.
fn dependents(
    view: &View,
    source_tool: &Tool,
    generated_files: &BTreeMap<RealPath, Stamped>,
) -> BTreeMap<RealPath, Vec<(NamedPath, bool)>> {
    let mut dependents = BTreeMap::<_, Vec<_>>::new();
    for document in Inventory::of_project_and_extra_folders(view, [])
        .documents()
        .filter(|_| !generated_files.is_empty())
    {
        let sync_target = tools::by_id(document.tool.id).and_then(|loader| loader.sync_target());
        // `sync` itself adds the imports of the copies in this folder, so those imports do not count.
        let copies_folder =
            sync_target.and_then(|sync_target| sync_target.imports.as_ref()?.folder_for_imported_rule_copies);
        let is_imported_by_sync = |file: &RealPath| copies_folder.is_some_and(|folder| path::contains(folder, file));
        let imports = imported_files(view, document).map(|(_, file)| file);
        let imports =
            imports.filter(|file| !is_imported_by_sync(file) && generated::stamp_of(view, &document.real).is_none());
        let is_symlink = view.kind(&document.path) == Some(EntryKind::Link);
        for file in imports
            .chain(is_symlink.then(|| document.real.clone()))
            .filter(|file| generated_files.contains_key(file))
        {
            dependents
                .entry(file)
                .or_default()
                .push((document.path.clone(), document.tool == source_tool));
        }
    }
    dependents
}
