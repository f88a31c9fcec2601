//! Which project a file belongs to, given the client's folders and settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::open_files::OpenFiles;
use super::settings::Settings;
use crate::project::root::{self, Basis, Root, Surroundings};

pub fn root_for(path: &Path, folders: &[PathBuf], settings: &Settings) -> Root {
    let mut surroundings = Surroundings::of_this_process();
    surroundings.workspaces = folders.iter().map(|folder| root::canonical(folder)).collect();
    // The server's working folder says little about the user's, and nothing about a file outside it.
    let working = surroundings
        .working_folder
        .take()
        .filter(|working| path.starts_with(working));
    let bases = surroundings.workspaces.iter().chain(&working);
    let chosen = settings
        .root
        .iter()
        .flat_map(|root| bases.clone().map(move |base| base.join(root)).chain([root.clone()]));
    let chosen = chosen
        .filter(|root| root.is_absolute())
        .map(|root| root::canonical(&root));
    // A root at or above the path governs it. A workspace folder above the root stands for that root.
    surroundings.chosen = chosen
        .into_iter()
        .find(|root| path.starts_with(root) || root.starts_with(path) && root::is_folder(root));
    match (surroundings.root_of(path), working) {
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

/// Whether any of these paths marks a project, or lies on the way to a root or an open file.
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
