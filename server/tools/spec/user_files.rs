//! What a tool reads outside the project, and where that is for this user.

use std::path::Path;

use super::Files;
use crate::db::{Personal, View};
use crate::model::{Document, NamedPath, Origin};
use crate::syntax::node::Node;
use crate::syntax::path;
use crate::tools::readers::rule_folder::RuleFolder;
use crate::tools::readers::settings::Settings;
use crate::tools::readers::settings_file::{self, SettingsFiles};

/// The files that a tool reads outside the project. Start from `..UserFiles::in_folder(FOLDER)`.
pub struct UserFiles {
    /// The tool's own folder, relative to the home folder.
    pub folder: &'static str,
    /// The environment variable that overrides the location of `folder`.
    pub moved_by: Option<Variable>,
    /// The folder of managed files, which an administrator installs, on Linux, macOS and Windows.
    pub managed: Option<[&'static str; 3]>,
    /// The sources that load, in this order, before the folders above the root and the project.
    pub first: &'static [UserSource],
    /// The sources that come after everything else that loads at the start.
    pub last: &'static [UserSource],
    pub above: Above,
    /// The only file names that a worktree inside its main checkout loads from that checkout. `None` allows all.
    pub shared_with_worktrees: Option<&'static [&'static str]>,
    /// Whether the user's files can import only from the tool's folder, or the repository that contains it.
    pub confines_imports: bool,
    /// The settings files that are read before the project's.
    pub settings: &'static [(Base, &'static str)],
    /// The settings files that are read after the project's.
    pub overriding_settings: &'static [(Base, &'static str)],
    /// Reads, from each of the user's settings files, the values that a project cannot set.
    pub read_settings: fn(&Node, &UserDirs, &mut Settings),
    /// Reads state that is kept elsewhere, such as trust and approvals, before the project's settings are read.
    pub read_state: fn(&UserDirs, &mut Settings),
}

impl UserFiles {
    pub const fn in_folder(folder: &'static str) -> Self {
        Self {
            folder,
            moved_by: None,
            managed: None,
            first: &[],
            last: &[],
            above: Above::Never,
            shared_with_worktrees: None,
            confines_imports: false,
            settings: &[],
            overriding_settings: &[],
            read_settings: |_, _, _| {},
            read_state: |_, _| {},
        }
    }
}

/// An environment variable that holds the path of the tool's folder, or of its parent.
#[derive(Clone, Copy)]
pub enum Variable {
    NamesFolder(&'static str),
    NamesParent(&'static str),
}

/// The folder to which a path outside the project is relative.
#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    /// The tool's own folder.
    ToolFolder,
    Home,
    /// Where the system's desktop programs keep their settings.
    Programs,
    Managed,
}

/// A place outside the project where a tool finds documents.
pub enum UserSource {
    Files(Base, Files),
    Rules(Base, RuleFolder),
    /// A function that finds documents in the view of the whole disk.
    CustomSource(fn(&UserDirs, &Settings) -> Vec<Document>),
}

/// Which folders above the project's root the tool reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Above {
    Never,
    All,
    /// The folders up to the nearest that has a `.git`, or a marker from the user's settings.
    ToMarker,
    /// The root's parent only.
    Parent,
}

/// The directories on the user's disk that matter to one tool in one project. All paths are in `personal.disk`.
pub struct UserDirs<'a> {
    pub personal: &'a Personal,
    pub files: &'static UserFiles,
    pub root: String,
    pub start: String,
    pub git_root: Option<String>,
    /// The main checkout of a worktree. Otherwise this is the git root, or failing that the start folder.
    pub checkout: String,
}

impl<'a> UserDirs<'a> {
    pub fn new(view: &'a View, files: &'static UserFiles, from: &str) -> Option<Self> {
        let personal = view.personal()?;
        let root = Personal::disk_path(Path::new(&view.location()));
        let has_git = |folder: &&str| personal.disk.kind_in(folder, ".git").is_some();
        let git_root = path::folders_from_root(&root).rfind(has_git).map(String::from);
        let start = path::join(&root, from);
        let main_checkout = |folder: &String| {
            let pointer = personal.disk.text(&path::join(folder, ".git"))?;
            let written = pointer.text.strip_prefix("gitdir:")?.trim();
            let worktree_git_dir = personal
                .disk_path_from_setting(written)
                .or_else(|| path::resolve_lexically(folder, written))?;
            // A repository could forge its `.git` file, but not the `gitdir` file that points back to it.
            let back_pointer = personal.disk.text(&path::join(&worktree_git_dir, "gitdir"))?;
            let back_pointer = personal
                .disk_path_from_setting(back_pointer.text.trim())
                .or_else(|| path::resolve_lexically(&worktree_git_dir, back_pointer.text.trim()))?;
            let main = path::parent(&worktree_git_dir).strip_suffix("/.git/worktrees")?;
            (path::parent(&back_pointer) == folder && !path::contains(folder, main)).then(|| main.to_owned())
        };
        let checkout = git_root
            .as_ref()
            .and_then(main_checkout)
            .or(git_root.clone())
            .unwrap_or(start.clone());
        Some(Self {
            personal,
            files,
            root,
            start,
            git_root,
            checkout,
        })
    }

    pub fn disk(&self) -> &'a View {
        &self.personal.disk
    }

    /// Resolves `inside` against `base`, or returns `None` if the tool has no such base.
    pub fn resolve(&self, base: Base, inside: &str) -> Option<String> {
        let Personal { home, .. } = self.personal;
        let variable = |name| self.personal.disk_path_from_setting(self.personal.variable(name)?);
        let folder = match base {
            Base::Home => home.clone(),
            Base::ToolFolder => {
                let moved = self.files.moved_by.and_then(|by| match by {
                    Variable::NamesFolder(name) => variable(name),
                    Variable::NamesParent(name) => Some(path::join(&variable(name)?, path::name(self.files.folder))),
                });
                moved.unwrap_or_else(|| path::join(home, self.files.folder))
            }
            Base::Programs if cfg!(windows) => variable("APPDATA")?,
            Base::Programs if cfg!(target_os = "macos") => path::join(home, "Library/Application Support"),
            Base::Programs => variable("XDG_CONFIG_HOME").unwrap_or_else(|| path::join(home, ".config")),
            Base::Managed => {
                let [linux, macos, windows] = self.files.managed?;
                let unix = if cfg!(target_os = "macos") { macos } else { linux };
                Personal::disk_path(Path::new(if cfg!(windows) { windows } else { unix }))
            }
        };
        Some(path::join(&folder, inside))
    }

    /// Parses one of the user's state files as plain JSON.
    pub fn json(&self, base: Base, file: &str) -> Option<serde_json::Value> {
        serde_json::from_str(&self.disk().text(&self.resolve(base, file)?)?.text).ok()
    }

    /// Applies one settings file. For a broken file only the path and line are recorded, since settings hold secrets.
    pub fn read_settings(&self, file: &str, form: &SettingsFiles, settings: &mut Settings) {
        let Some(source) = self.disk().text(file).filter(|source| !source.text.trim().is_empty()) else {
            return;
        };
        match settings_file::parse(&source.text, form) {
            Ok(root) => {
                (form.read)(&root, settings);
                (self.files.read_settings)(&root, self, settings);
            }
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
        if let Some(inside) = path::relative(&self.root, file) {
            return NamedPath::new(inside);
        }
        let is_managed = self
            .resolve(Base::Managed, "")
            .is_some_and(|managed| path::contains(&managed, file));
        match path::relative(&self.personal.home, file) {
            _ if is_managed => NamedPath::of(Origin::Managed, &Personal::absolute(file)),
            _ if origin == Origin::Above => NamedPath::of(origin, &path::relative_path(&self.root, file)),
            Some(inside) => NamedPath::of(Origin::User, &format!("~/{inside}")),
            None => NamedPath::of(Origin::User, &Personal::absolute(file)),
        }
    }

    /// Converts a path from [`Self::display_path`] back to a path on the disk.
    pub fn on_disk(&self, shown: &NamedPath) -> String {
        let written = (shown.origin != Origin::Project)
            .then(|| self.personal.disk_path_from_setting(shown))
            .flatten();
        written
            .or_else(|| path::resolve_lexically(&self.root, shown))
            .unwrap_or_default()
    }
}
