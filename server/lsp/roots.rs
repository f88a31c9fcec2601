//! Decides which project a file belongs to, given the client's folders and settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::open_files::OpenFiles;
use super::settings::Settings;
use crate::host::root::{self, Basis, Root, RootContext};

/// Returns the project root for a canonical path.
pub fn root_for(path: &Path, folders: &[PathBuf], settings: &Settings) -> Root {
    let mut context = RootContext::of_this_process();
    context.workspaces = folders.iter().map(|folder| root::canonical(folder)).collect();
    // The server's working folder need not be the user's, so it is only used for files inside it.
    let process_folder = context
        .working_folder
        .take()
        .filter(|process_folder| path.starts_with(process_folder))
        // Where the user's own files are read, the home folder is no project, or they would be read as a project's.
        .filter(|process_folder| !settings.is_personal || Some(process_folder) != context.home.as_ref());
    let bases: Vec<PathBuf> = context.workspaces.iter().chain(&process_folder).cloned().collect();
    let chosen = settings
        .at(path)
        .root
        .iter()
        .flat_map(|written| candidate_paths(written, &bases));
    // Use the configured root if it contains the path, or if the path is a workspace folder above it.
    context.chosen = chosen
        .filter(|root| root::is_folder(root))
        .find(|root| path.starts_with(root) || root.starts_with(path));
    match (context.root_of(path), process_folder) {
        (
            Root {
                basis: Basis::Fallback, ..
            },
            Some(path),
        ) => Root {
            path,
            basis: Basis::Fallback,
        },
        (root, _) => root,
    }
}

/// Returns the values of the `root` setting that name no folder.
pub fn missing<'a>(folders: &[PathBuf], settings: &'a Settings) -> impl Iterator<Item = &'a str> {
    let process_folder = RootContext::of_this_process().working_folder;
    let bases: Vec<PathBuf> = folders.iter().cloned().chain(process_folder).collect();
    let is_missing = move |written: &&str| {
        !candidate_paths(written, &bases)
            .iter()
            .any(|root| root::is_folder(root))
    };
    settings.written_roots().into_iter().filter(is_missing)
}

/// Returns the canonical paths that a `root` setting may refer to.
fn candidate_paths(written: &str, bases: &[PathBuf]) -> Vec<PathBuf> {
    let variable = written.strip_prefix("${").and_then(|rest| rest.split_once('}'));
    let (starts, rest) = match variable.or_else(|| Some(("userHome", written.strip_prefix("~/")?))) {
        Some(("workspaceFolder", rest)) => (bases.to_vec(), rest),
        Some(("userHome", rest)) => (std::env::home_dir().into_iter().collect(), rest),
        Some((name, rest)) => {
            let is_named = |base: &&PathBuf| {
                name.strip_prefix("workspaceFolder:")
                    .is_some_and(|name| base.ends_with(name))
            };
            (bases.iter().filter(is_named).cloned().collect(), rest)
        }
        None if Path::new(written).is_absolute() => (vec![written.into()], ""),
        None => (bases.to_vec(), written),
    };
    let rest = rest.trim_start_matches(['/', '\\']);
    starts.iter().map(|start| root::canonical(&start.join(rest))).collect()
}

/// Whether any changed path marks a root, as `.git` does, or is on the path to a root or an open file.
pub fn may_have_moved<'a>(
    changed: &BTreeSet<PathBuf>,
    open: &OpenFiles,
    roots: impl Iterator<Item = &'a PathBuf>,
) -> bool {
    let places = open.values().filter_map(|file| file.place.as_ref());
    let files = places.flat_map(|place| {
        [
            place.root.join(place.path.as_str()),
            place.root.join(place.real.as_str()),
        ]
    });
    let mut known = files.chain(open.keys().cloned()).chain(roots.cloned());
    // The watcher writes `*` for an entry that it does not know.
    changed
        .iter()
        .filter_map(|path| path.file_name())
        .any(|name| name == "*" || root::is_marker(name))
        || known.any(|path| path.ancestors().any(|outer| changed.contains(outer)))
}
