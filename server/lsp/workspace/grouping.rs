//! Maps the client's workspace folders and open files to projects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Workspace;
use crate::host::git_folders;
use crate::host::root::{self, Basis};
use crate::lsp::open_files::ProjectFile;
use crate::lsp::outbox::Outgoing;
use crate::lsp::project::Project;
use crate::lsp::roots;
use crate::model::words::code;
use crate::model::{NamedPath, RealPath};

impl Workspace {
    /// Locates a file in its project, which is opened if needed. Returns `None` for one of the server's own pages.
    pub(super) fn locate(&mut self, client_path: &Path) -> Option<ProjectFile> {
        let canonical = root::canonical(client_path);
        if self.pages.holds(&canonical) {
            return None;
        }
        let root = self.project_for(client_path, &canonical);
        let path = NamedPath::new(&root::relative(&root, &canonical)?);
        // Ask the disk, because the view sees a buffer and not the link that may have replaced its file.
        let real = root::existing(&canonical).and_then(|real| root::relative(&root, &real));
        Some(ProjectFile {
            root,
            real: real.map_or_else(|| path.unresolved(), |real| RealPath::resolved(&real)),
            path,
        })
    }

    /// Returns the root of a file's project, and opens the project if needed.
    fn project_for(&mut self, client_path: &Path, canonical: &Path) -> PathBuf {
        let root = roots::root_for(canonical, &self.folders, &self.settings);
        let project = self.projects.entry(root.path.clone()).or_insert_with(|| {
            let starts = self.folders.iter().map(PathBuf::as_path).chain([client_path]);
            let spelling = starts
                .flat_map(Path::ancestors)
                .find(|folder| root::canonical(folder) == root.path);
            let spelling = spelling.unwrap_or(&root.path).to_owned();
            self.publisher.check_again(&root.path);
            Project::new(
                root.clone(),
                spelling,
                self.settings.tools_for(&root.path),
                self.user_files.personal.clone(),
                self.messenger.clone(),
            )
        });
        if project.root != root && root.basis != Basis::Fallback {
            self.publisher.check_again(&root.path);
            project.root = root.clone();
        }
        root.path
    }

    /// Recomputes every root, because a folder may have become a project or stopped being one.
    pub(super) fn regroup(&mut self) {
        self.warn_of_missing_roots();
        self.folder_roots.clear();
        let earlier_nested = std::mem::take(&mut self.nested);
        for folder in self.folders.clone() {
            let root = self.project_for(&folder, &root::canonical(&folder));
            // A plain folder is a workspace folder that is in no project. Each repository inside it becomes a project.
            let is_plain_folder = self
                .projects
                .get(&root)
                .is_some_and(|project| project.root.basis == Basis::Workspace);
            let known = || earlier_nested.get(&root).filter(|_| is_plain_folder).cloned();
            let nested = self
                .projects
                .get(&root)
                .and_then(nested_projects)
                .or_else(known)
                .unwrap_or_default();
            for inner in nested.iter().map(|inner| root::absolute(&folder, inner)) {
                let inner_root = self.project_for(&inner, &root::canonical(&inner));
                self.folder_roots.insert(inner_root);
            }
            self.nested.insert(root.clone(), nested);
            self.folder_roots.insert(root);
        }
        for client_path in self.open.keys().cloned().collect::<Vec<_>>() {
            let place = self.locate(&client_path);
            let Some(file) = self.open.get_mut(&client_path) else {
                continue;
            };
            let (earlier, buffer) = (std::mem::replace(&mut file.place, place.clone()), file.buffer.clone());
            let has_moved = earlier != place;
            if has_moved {
                self.release(earlier);
                self.say(Outgoing::Changed);
            }
            let Some((place, project)) = place
                .as_ref()
                .and_then(|place| Some((place, self.projects.get(&place.root)?)))
            else {
                continue;
            };
            if has_moved {
                self.publisher.mark_outdated(project, place);
            }
            if !project.view.has_buffer(&place.real) {
                project.set_buffer(&place.real, Some(buffer));
            }
        }
        self.drop_unneeded();
    }

    fn warn_of_missing_roots(&mut self) {
        let missing = roots::missing(&self.folders, &self.settings).filter(|_| self.has_folders);
        let missing: BTreeSet<String> = missing.map(String::from).collect();
        for written in missing.difference(&self.missing_roots) {
            self.say(Outgoing::Warning(format!(
                "The setting `whichrules.root` is ignored: {} is no folder. Correct it, or clear it.",
                code(written)
            )));
        }
        self.missing_roots = missing;
    }

    /// Closes the projects that no workspace folder or open file belongs to.
    pub(super) fn drop_unneeded(&mut self) {
        let places = self.open.values().filter_map(|file| file.place.as_ref());
        let is_needed =
            |root: &PathBuf| self.folder_roots.contains(root) || places.clone().any(|place| place.root == *root);
        let count = self.projects.len();
        self.projects.retain(|root, _| is_needed(root));
        self.publisher.keep_only(|root| self.projects.contains_key(root));
        if self.projects.len() < count {
            self.remove_unused_watches();
        }
    }

    /// Removes the watches that no open project needs.
    pub(super) fn remove_unused_watches(&mut self) {
        let tops = self
            .projects
            .keys()
            .flat_map(|root| git_folders(root).chain([root.clone()]));
        self.watcher.keep_only(&tops.collect());
    }
}

/// Returns the repositories inside a workspace folder that is in no project, or `None` until it has been walked.
pub(super) fn nested_projects(project: &Project) -> Option<Vec<String>> {
    (project.root.basis == Basis::Workspace && project.view.is_walked()).then(|| project.view.tree().nested.clone())
}
