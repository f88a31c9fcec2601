//! The files that a tool reads outside the project, and how to locate them on the user's disk.

use std::path::Path;

use super::Files;
use super::transcripts::TranscriptFormat;
use crate::db::{EntryKind, Personal, View};
use crate::model::{Document, NamedPath, Origin};
use crate::syntax::node::Node;
use crate::syntax::{gitmodules, path};
use crate::tools::readers::rule_folder::RuleFolder;
use crate::tools::readers::settings::Settings;
use crate::tools::readers::settings_file::{self, SettingsFiles};

/// The files that a tool reads outside the project. Start from `..UserFiles::in_folder(FOLDER)`.
pub struct UserFiles {
    /// The tool's own folder, relative to the home folder.
    pub folder: &'static str,
    /// The environment variable that overrides the location of `folder`.
    pub folder_variable: Option<ToolFolderEnvVar>,
    /// The folder of managed files, which an administrator installs. The paths are for Linux, macOS and Windows.
    pub administrator_folder_by_os: Option<[&'static str; 3]>,
    /// The sources that load first, in this order, before any document from the project or from the folders above it.
    pub sources_before_project: &'static [UserSource],
    /// The sources that come after everything else that loads at the start.
    pub sources_after_project: &'static [UserSource],
    pub folders_read_above_root: FoldersAboveRoot,
    /// The file names that the tool loads from a repository's main checkout, when the project is a git worktree nested
    /// inside that checkout. `None` allows all names.
    pub names_loaded_from_main_checkout: Option<&'static [&'static str]>,
    /// Whether the folder file at the top of such a worktree hides the main checkout's file of the same name.
    pub worktree_hides_same_name: bool,
    /// Whether a worktree that lacks one of the tool's skill directories gets the main checkout's.
    pub shares_skills_with_worktrees: bool,
    /// Whether the user's files can import only from the tool's folder, or the repository that contains it.
    pub confines_imports_to_tool_folder: bool,
    /// The settings files that are read before the project's.
    pub settings: &'static [(Base, &'static str)],
    /// The settings files that are read after the project's.
    pub overriding_settings: &'static [(Base, &'static str)],
    /// Reads, from each of the user's settings files, the values that a project cannot set.
    pub read_settings: fn(&Node, &UserDirs, &mut Settings),
    /// Reads state that is not in a settings file, such as trust and approvals. It runs before the project's settings
    /// are read.
    pub read_state_outside_settings_files: fn(&UserDirs, &mut Settings),
    /// How to read the transcripts in the tool's folder, if whichrules can.
    pub transcripts: Option<TranscriptFormat>,
}

impl UserFiles {
    pub const fn in_folder(folder: &'static str) -> Self {
        Self {
            folder,
            folder_variable: None,
            administrator_folder_by_os: None,
            sources_before_project: &[],
            sources_after_project: &[],
            folders_read_above_root: FoldersAboveRoot::Never,
            names_loaded_from_main_checkout: None,
            worktree_hides_same_name: false,
            shares_skills_with_worktrees: false,
            confines_imports_to_tool_folder: false,
            settings: &[],
            overriding_settings: &[],
            read_settings: |_, _, _| {},
            read_state_outside_settings_files: |_, _| {},
            transcripts: None,
        }
    }
}

/// An environment variable that holds the path of the tool's folder, or of its parent.
#[derive(Clone, Copy)]
pub enum ToolFolderEnvVar {
    /// The variable with this name holds the path of the tool's folder.
    NamesFolder(&'static str),
    /// The variable with this name holds the path of the folder that contains the tool's folder.
    NamesParent(&'static str),
}

/// The folder to which a path outside the project is relative.
#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    /// The tool's own folder, such as `~/.claude`.
    ToolFolder,
    Home,
    /// The folder in which desktop programs keep their settings, such as `~/.config` on Linux.
    DesktopAppSettings,
    /// The folder in which an administrator installs files for the tool.
    Managed,
}

/// A location outside the project where a tool finds documents.
pub enum UserSource {
    Files(Base, Files),
    Rules(Base, RuleFolder),
    /// A function that finds documents in the view of the whole disk.
    CustomSource(fn(&UserDirs, &Settings) -> Vec<Document>),
}

/// Which folders above the project's root the tool reads.
#[derive(Clone, Copy, PartialEq)]
pub enum FoldersAboveRoot {
    Never,
    All,
    /// The folders up to the nearest ancestor that contains `.git`. The user's settings may name other markers instead.
    ToMarker,
    /// The root's parent only.
    Parent,
}

/// The directories on the user's disk that matter to one tool in one project. All paths are in `personal.disk`.
pub struct UserDirs<'a> {
    /// The view of the user's whole disk, with their home folder and environment variables.
    pub disk_and_environment: &'a Personal,
    pub user_files_spec: &'static UserFiles,
    /// The project's root.
    pub root: String,
    /// The folder in which the agent starts.
    pub start: String,
    pub git_root: Option<String>,
    /// The repository's main checkout if the project is a git worktree. Otherwise this is the git root, or the start
    /// folder if there is no repository.
    pub main_checkout: String,
    /// The outermost repository that has the project's repository as a submodule, directly or through others.
    pub superproject: Option<String>,
    /// Whether the user's own files count, as opposed to only the project's other checkouts.
    pub includes_user_files: bool,
}

impl<'a> UserDirs<'a> {
    /// Locates the directories for an agent that starts in `start_folder`, a path in the project. Returns `None` if the
    /// view has no access to the user's files.
    pub fn new(view: &'a View, files: &'static UserFiles, start_folder: &str) -> Option<Self> {
        Some(Self::locate(view, view.personal()?, files, start_folder))
    }

    /// Like [`Self::new`], but without the user's own files. Returns `None` unless the project is a submodule or a
    /// worktree.
    pub fn of_other_checkouts(view: &'a View, files: &'static UserFiles, start_folder: &str) -> Option<Self> {
        view.kind(".git").filter(|kind| *kind == EntryKind::File)?;
        let user_dirs = Self::locate(view, view.outside_project()?, files, start_folder);
        Some(Self {
            includes_user_files: false,
            ..user_dirs
        })
    }

    fn locate(view: &'a View, personal: &'a Personal, files: &'static UserFiles, start_folder: &str) -> Self {
        let root = Personal::disk_path(Path::new(&view.absolute_root()));
        let has_git = |folder: &&str| personal.disk.kind_in(folder, ".git").is_some();
        let git_root = path::folders_from_root(&root).rfind(has_git).map(String::from);
        let start = path::join(&root, start_folder);
        let main_checkout_of = |folder: &String| {
            let git_file = personal.disk.text(&path::join(folder, ".git"))?;
            let git_dir_text = git_file.text.strip_prefix("gitdir:")?.trim();
            let worktree_git_dir = personal
                .disk_path_from_setting(git_dir_text)
                .or_else(|| path::resolve_lexically(folder, git_dir_text))?;
            // A repository could forge its `.git` file, but not the `gitdir` file that points back to it.
            let back_pointer = personal.disk.text(&path::join(&worktree_git_dir, "gitdir"))?;
            let back_pointer = personal
                .disk_path_from_setting(back_pointer.text.trim())
                .or_else(|| path::resolve_lexically(&worktree_git_dir, back_pointer.text.trim()))?;
            let main_checkout_path = path::parent(&worktree_git_dir).strip_suffix("/.git/worktrees")?;
            (path::parent(&back_pointer) == folder && !path::contains(folder, main_checkout_path))
                .then(|| main_checkout_path.to_owned())
        };
        let checkout = git_root
            .as_ref()
            .and_then(main_checkout_of)
            .or(git_root.clone())
            .unwrap_or(start.clone());
        let superproject_of = |inner: &String| {
            let outer = path::folders_from_root(path::parent(inner))
                .rfind(has_git)
                .filter(|outer| outer != inner)?;
            let listing = personal.disk.text(&path::join(outer, ".gitmodules"))?;
            let is_listed =
                gitmodules::submodule_folders(&listing.text).any(|folder| path::join(outer, folder) == *inner);
            is_listed.then(|| outer.to_owned())
        };
        Self {
            superproject: std::iter::successors(git_root.clone(), superproject_of).skip(1).last(),
            includes_user_files: true,
            disk_and_environment: personal,
            user_files_spec: files,
            root,
            start,
            git_root,
            main_checkout: checkout,
        }
    }

    /// Returns the repository inside the project in which the agent starts, such as a submodule, if there is one.
    pub fn nested_repository_at_start(&self) -> Option<&str> {
        path::folders_from_root(&self.start)
            .rfind(|folder| folder.len() > self.root.len() && self.disk().kind_in(folder, ".git").is_some())
    }

    /// Returns the folder under which an agent stores its approvals and notes for this project.
    pub fn project_key(&self) -> &str {
        self.nested_repository_at_start().unwrap_or(&self.main_checkout)
    }

    /// Returns the main checkout's counterpart of the project's root, if the project is in a worktree.
    pub fn root_in_main_checkout(&self) -> Option<String> {
        let worktree = self
            .git_root
            .as_ref()
            .filter(|git_root| **git_root != self.main_checkout)?;
        Some(path::join(&self.main_checkout, path::relative(worktree, &self.root)?))
    }

    pub fn disk(&self) -> &'a View {
        &self.disk_and_environment.disk
    }

    /// Resolves `relative_path` against `base`, or returns `None` if the tool has no such base or the user's own
    /// files do not count.
    pub fn resolve(&self, base: Base, relative_path: &str) -> Option<String> {
        let Personal { home, .. } = self.disk_and_environment;
        let path_from_variable = |name| {
            self.disk_and_environment
                .disk_path_from_setting(self.disk_and_environment.variable(name)?)
        };
        let folder = match base {
            _ if !self.includes_user_files => return None,
            Base::Home => home.clone(),
            Base::ToolFolder => {
                let overridden_folder =
                    self.user_files_spec
                        .folder_variable
                        .and_then(|folder_variable| match folder_variable {
                            ToolFolderEnvVar::NamesFolder(name) => path_from_variable(name),
                            ToolFolderEnvVar::NamesParent(name) => Some(path::join(
                                &path_from_variable(name)?,
                                path::name(self.user_files_spec.folder),
                            )),
                        });
                overridden_folder.unwrap_or_else(|| path::join(home, self.user_files_spec.folder))
            }
            Base::DesktopAppSettings if cfg!(windows) => path_from_variable("APPDATA")?,
            Base::DesktopAppSettings if cfg!(target_os = "macos") => path::join(home, "Library/Application Support"),
            Base::DesktopAppSettings => {
                path_from_variable("XDG_CONFIG_HOME").unwrap_or_else(|| path::join(home, ".config"))
            }
            Base::Managed => {
                let [linux, macos, windows] = self.user_files_spec.administrator_folder_by_os?;
                let unix = if cfg!(target_os = "macos") { macos } else { linux };
                Personal::disk_path(Path::new(if cfg!(windows) { windows } else { unix }))
            }
        };
        Some(path::join(&folder, relative_path))
    }

    /// Parses one of the user's state files as plain JSON.
    pub fn json(&self, base: Base, file: &str) -> Option<serde_json::Value> {
        serde_json::from_str(&self.disk().text(&self.resolve(base, file)?)?.text).ok()
    }

    /// Applies one settings file to `settings`. If the file does not parse, only its path and the line of the error are
    /// recorded, because the error's message could quote a secret.
    pub fn read_settings(&self, file: &str, settings_files: &SettingsFiles, settings: &mut Settings) {
        let Some(source) = self.disk().text(file).filter(|source| !source.text.trim().is_empty()) else {
            return;
        };
        match settings_file::parse(&source.text, settings_files) {
            Ok(root) => {
                (settings_files.read)(&root, settings);
                (self.user_files_spec.read_settings)(&root, self, settings);
            }
            // A file that exceeds whichrules's own limits, or that has only comments, is not the user's mistake.
            Err(error) if error.over_limit || error.span == (0..0) => {}
            Err(error) => {
                let line = crate::syntax::lines::line_number(&source.text, error.span.start);
                settings
                    .broken_files
                    .push((self.display_path(file, Origin::User), line));
            }
        }
    }

    /// Returns the path that output shows for a file. A file in the project gets a project path, whatever `origin` is.
    pub fn display_path(&self, file: &str, origin: Origin) -> NamedPath {
        if let Some(relative_path) = path::relative(&self.root, file) {
            return NamedPath::new(relative_path);
        }
        let is_managed = self
            .resolve(Base::Managed, "")
            .is_some_and(|managed| path::contains(&managed, file));
        match path::relative(&self.disk_and_environment.home, file) {
            _ if is_managed => NamedPath::of(Origin::Managed, &Personal::absolute(file)),
            _ if origin == Origin::Above
                && self
                    .superproject
                    .as_ref()
                    .is_some_and(|outer| path::contains(outer, file)) =>
            {
                NamedPath::of(Origin::Superproject, &path::relative_path(&self.root, file))
            }
            _ if origin == Origin::Above => NamedPath::of(origin, &path::relative_path(&self.root, file)),
            Some(relative_path) => NamedPath::of(Origin::User, &format!("~/{relative_path}")),
            None => NamedPath::of(Origin::User, &Personal::absolute(file)),
        }
    }

    /// Converts a path from [`Self::display_path`] back to a path on the disk.
    pub fn on_disk(&self, display_path: &NamedPath) -> String {
        let from_absolute_or_home_path = (display_path.origin != Origin::Project)
            .then(|| self.disk_and_environment.disk_path_from_setting(display_path))
            .flatten();
        from_absolute_or_home_path
            .or_else(|| path::resolve_lexically(&self.root, display_path))
            .unwrap_or_default()
    }
}
