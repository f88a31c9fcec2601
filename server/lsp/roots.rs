//! Decides which project a file belongs to, given the client's folders and settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::open_files::OpenFiles;
use super::settings::EditorSettings;
use crate::host::root::{self, Root, RootContext, RootReason};

/// Returns the project root for a canonical path. `folders` are the client's workspace folders.
pub fn root_for(path: &Path, folders: &[PathBuf], settings: &EditorSettings) -> Root {
    let mut context = RootContext::of_this_process();
    context.workspaces = folders
        .iter()
        .map(|folder| root::with_folder_links_resolved(folder))
        .collect();
    // The server's working folder need not be the user's, so it is only used for files inside it.
    let process_folder = context
        .working_folder
        .take()
        .filter(|process_folder| path.starts_with(process_folder))
        // If personal files are enabled, the home folder must not be a root, or they would count as project files.
        .filter(|process_folder| !settings.includes_personal_files || Some(process_folder) != context.home.as_ref());
    let base_folders: Vec<PathBuf> = context.workspaces.iter().chain(&process_folder).cloned().collect();
    let configured_roots = settings
        .for_path(path)
        .root
        .iter()
        .flat_map(|root_setting| candidate_paths(root_setting, &base_folders));
    // Use the configured root if it contains the path, or if the path is a workspace folder above it.
    context.explicit_root = configured_roots
        .filter(|root| root::is_folder(root))
        .find(|root| path.starts_with(root) || root.starts_with(path));
    // If nothing marks a project (`RootReason::NoProjectMarker`), prefer the server's working folder as the root.
    match (context.root_of(path), process_folder) {
        (
            Root {
                reason: RootReason::NoProjectMarker,
                ..
            },
            Some(path),
        ) => Root {
            path,
            reason: RootReason::NoProjectMarker,
        },
        (root, _) => root,
    }
}

/// Returns the values of the `root` setting that name no folder.
pub fn root_settings_without_folder<'a>(
    folders: &[PathBuf],
    settings: &'a EditorSettings,
) -> impl Iterator<Item = &'a str> {
    let process_folder = RootContext::of_this_process().working_folder;
    let base_folders: Vec<PathBuf> = folders.iter().cloned().chain(process_folder).collect();
    let is_missing = move |root_setting: &&str| {
        !candidate_paths(root_setting, &base_folders)
            .iter()
            .any(|root| root::is_folder(root))
    };
    settings.configured_roots().into_iter().filter(is_missing)
}

/// Returns the canonical paths that a value of the `root` setting may refer to. A relative value and
/// `${workspaceFolder}` are resolved against each of `base_folders`.
fn candidate_paths(root_setting: &str, base_folders: &[PathBuf]) -> Vec<PathBuf> {
    let variable = root_setting.strip_prefix("${").and_then(|rest| rest.split_once('}'));
    let (start_folders, rest) = match variable.or_else(|| Some(("userHome", root_setting.strip_prefix("~/")?))) {
        Some(("workspaceFolder", rest)) => (base_folders.to_vec(), rest),
        Some(("userHome", rest)) => (std::env::home_dir().into_iter().collect(), rest),
        Some((name, rest)) => {
            let has_name = |base: &&PathBuf| {
                name.strip_prefix("workspaceFolder:")
                    .is_some_and(|name| base.ends_with(name))
            };
            (base_folders.iter().filter(has_name).cloned().collect(), rest)
        }
        None if Path::new(root_setting).is_absolute() => (vec![root_setting.into()], ""),
        None => (base_folders.to_vec(), root_setting),
    };
    let rest = rest.trim_start_matches(['/', '\\']);
    start_folders
        .iter()
        .map(|start| root::with_folder_links_resolved(&start.join(rest)))
        .collect()
}

/// Whether the changed paths may put some file in a different project. That is so if a changed path marks a root, as
/// `.git` does, or if it is a root, an open file, or an ancestor of either.
pub fn may_change_roots<'a>(
    changed: &BTreeSet<PathBuf>,
    open: &OpenFiles,
    roots: impl Iterator<Item = &'a PathBuf>,
) -> bool {
    let locations = open.values().filter_map(|file| file.location.as_ref());
    let files = locations.flat_map(|location| {
        [
            location.root.join(location.path.as_str()),
            location.root.join(location.real.as_str()),
        ]
    });
    let mut tracked_paths = files.chain(open.keys().cloned()).chain(roots.cloned());
    // The watcher reports `folder/*` when it does not know which entry of a folder changed.
    changed
        .iter()
        .filter_map(|path| path.file_name())
        .any(|name| name == "*" || root::is_marker(name))
        || tracked_paths.any(|path| path.ancestors().any(|ancestor| changed.contains(ancestor)))
}
