//! Turns the paths that the user typed into projects and targets, which are files or folders within a project.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::args::{FilterOptions, ProjectOptions};
use super::output::{Output, print_stderr};
use crate::analysis::index::{detect, personal};
use crate::analysis::{config, resolve};
use crate::db::git_error::GitError;
use crate::db::{CONFIG_FILE, Personal, View};
use crate::host::WorkingTree;
use crate::host::root::{self, Basis, Root, RootContext};
use crate::model::words::{code, names};
use crate::model::{Filters, Target};

/// A project's root and the view of its files.
pub struct Project {
    pub root: Root,
    pub view: Rc<View>,
}

/// The state of one command: its project options and the projects that it has opened.
pub struct Session {
    context: RootContext,
    /// The folder that relative paths are resolved against.
    base: PathBuf,
    tools: Option<Vec<String>>,
    projects: Vec<Rc<Project>>,
    personal: Option<Rc<Personal>>,
    /// Whether the output is for other people to read, as in CI.
    pub is_published: bool,
}

impl Session {
    /// Creates a session for a command whose answer is the same for the whole team. `--personal` only causes a warning.
    pub fn new(options: &ProjectOptions) -> Result<Self, String> {
        if options.personal {
            print_stderr("warning: --personal changes nothing here: this answer is the same for the whole team");
        }
        Self::with_personal_files(options, None)
    }

    /// Creates a session for a command that includes the user's own files when `--personal` is given.
    pub fn for_user(options: &ProjectOptions) -> Result<Self, String> {
        let missing = "--personal needs a home folder: set HOME, or on Windows USERPROFILE, to its absolute path";
        let personal = options.personal.then(|| Personal::of_this_process(None).ok_or(missing));
        Self::with_personal_files(options, personal.transpose()?)
    }

    fn with_personal_files(options: &ProjectOptions, personal: Option<Rc<Personal>>) -> Result<Self, String> {
        let mut context = RootContext::of_this_process();
        if let Some(root) = &options.root {
            let folder = root::existing(root).filter(|folder| root::is_folder(folder));
            context.chosen = Some(folder.ok_or_else(|| format!("--root {} is not a folder", shown(root)))?);
        }
        let base = context.chosen.clone().or_else(|| context.working_folder.clone());
        let base = base.ok_or("the working folder no longer exists: change to another, or give --root")?;
        Ok(Self {
            context,
            base,
            tools: options.chosen_tools(),
            projects: Vec::new(),
            personal,
            is_published: false,
        })
    }

    /// Returns the project that contains the working folder, or the one that `--root` names.
    pub fn current(&mut self) -> Result<Rc<Project>, String> {
        Ok(self.locate(Path::new("."))?.0)
    }

    /// Returns the project that contains a typed path, opening it if needed, and the path as a target in that project.
    pub fn locate(&mut self, typed: &Path) -> Result<(Rc<Project>, Target), String> {
        let written = self.base.join(typed);
        let path = root::canonical(&written);
        let current_root = self.context.root_of(&self.base);
        let seems_inside =
            written.starts_with(&current_root.path) && !written.components().any(|part| part == Component::ParentDir);
        if seems_inside
            && !path.starts_with(&current_root.path)
            && matches!(current_root.basis, Basis::Git | Basis::Declared)
        {
            return Err(format!(
                "{} lies behind a link that leaves the project: ask about {} instead",
                shown(typed),
                shown(&path)
            ));
        }
        if typed.to_str().is_none() {
            return Err(format!(
                "the name {} is not UTF-8, so no tool's answer for it is known: rename it",
                shown(typed)
            ));
        }
        let mut root = self.context.root_of(&path);
        // A personal file belongs to no project, so its own folder serves as the root.
        if let Some(folder) = path
            .parent()
            .filter(|_| self.personal.is_some() && !path.starts_with(&root.path) && root.basis == Basis::Fallback)
        {
            root.path = folder.to_owned();
        }
        let relative = root::relative(&root.path, &path).ok_or_else(|| {
            format!(
                "{} is outside the project at {}: run this inside its project, or give --root",
                shown(typed),
                shown(&root.path)
            )
        })?;
        let is_folder = root::is_folder(&path)
            || root::existing(&path).is_none() && typed.to_string_lossy().ends_with(std::path::is_separator);
        let known = self
            .projects
            .iter()
            .find(|project| project.root.path == root.path)
            .cloned();
        let project = known.unwrap_or_else(|| {
            let view = View::fixed(WorkingTree::new(&root.path), self.tools.clone().into())
                .with_personal(self.personal.clone());
            let view = Rc::new(if self.is_published { view.guarded() } else { view });
            self.projects.push_mut(Rc::new(Project { root, view })).clone()
        });
        // Some case-insensitive file systems do not report the stored spelling of a name, so look it up in the view.
        let stored = root::existing(&path).and_then(|_| project.view.lookalike(&relative));
        Ok((
            project,
            Target {
                path: stored.map_or(relative, |stored| stored.path),
                is_folder,
            },
        ))
    }

    /// Returns `typed` relative to the root without following symlinks, or `None` if it has `..` or starts elsewhere.
    pub fn as_typed(&self, project: &Project, typed: &Path) -> Option<String> {
        let written = self.base.join(typed);
        let has_parent_segment = written.components().any(|part| part == Component::ParentDir);
        root::relative(&project.root.path, &written).filter(|_| !has_parent_segment)
    }

    /// Converts the filter options to `Filters`, and fails if one is not valid for this project and target.
    pub fn filters(&self, project: &Project, target: &Target, options: &FilterOptions) -> Result<Filters, String> {
        let from = options.from.as_ref().map(|typed| {
            let folder = root::canonical(&self.base.join(typed));
            let relative = root::relative(&project.root.path, &folder).filter(|_| root::is_folder(&folder));
            relative.ok_or_else(|| {
                format!(
                    "--from {} is not a folder in the project at {}",
                    shown(typed),
                    shown(&project.root.path)
                )
            })
        });
        let filters = Filters {
            tools: None,
            from: from.transpose()?.unwrap_or_default(),
            providers: options.provider.iter().cloned().collect(),
            audience: options.audience.clone(),
            agent: options.agent.clone(),
            is_personal: self.personal.is_some(),
        };
        if let Some(name) = &filters.agent {
            let known = resolve::agents(&project.view, target, &filters);
            if !known.contains(name) {
                let choice = if known.is_empty() {
                    "`whichrules list` shows those that do not load".into()
                } else {
                    format!("choose {}", names(known, "or"))
                };
                return Err(format!("no tool has a sub-agent {} here: {choice}", code(name)));
            }
        }
        let objection = detect::active(&project.view, "")
            .iter()
            .find_map(|loader| loader.objection(&project.view, &filters));
        objection.map_or(Ok(filters), Err)
    }

    /// Returns the prefix that lets the user open a project's printed paths from the working folder.
    ///
    /// The prefix is the path down to the root if the root is below the working folder and `--root` was not given. For
    /// a folder of personal files, such as `~/.claude`, it is that folder's absolute path. Otherwise it is empty.
    pub fn display_prefix(&self, project: &Project) -> String {
        if personal::is_users_folder(&project.view) {
            return project.view.location();
        }
        let working = self
            .context
            .working_folder
            .as_ref()
            .filter(|_| self.context.chosen.is_none());
        working
            .and_then(|working| root::relative(working, &project.root.path))
            .unwrap_or_default()
    }

    /// Reports git failures, and returns an error if the answer needed git's index and so may be incomplete.
    ///
    /// If git cannot be started at all, the files on disk stand in for the index and only a warning is printed.
    pub fn check_git(&self, out: &mut Output) -> Result<(), String> {
        for error in self.projects.iter().filter_map(|project| project.view.git_failure()) {
            if !matches!(error, GitError::CannotStart(_)) {
                out.finish()?;
                return Err(format!("this answer may be incomplete, because {error}"));
            }
            print_stderr(&format!("warning: {error}"));
        }
        let not_needing_git = self
            .projects
            .iter()
            .filter(|project| project.view.git_failure().is_none());
        for error in not_needing_git.filter_map(|project| project.view.optional_git_failure()) {
            print_stderr(&format!(
                "warning: findings that rest on git may be missing, because {error}"
            ));
        }
        Ok(())
    }

    /// Reports problems that may have silently changed the answer: mistakes in the configuration, and git failures.
    pub fn finish(&self, out: &mut Output) -> Result<(), String> {
        for project in self
            .projects
            .iter()
            .filter(|project| !config::get(&project.view).diagnostics.is_empty())
        {
            print_stderr(&format!(
                "warning: {} has mistakes; run `whichrules check`",
                shown(&project.root.path.join(CONFIG_FILE))
            ));
        }
        self.check_git(out)
    }
}

/// Leaks the projects. A command exits right after its answer, and freeing a large project would only delay that.
impl Drop for Session {
    fn drop(&mut self) {
        std::mem::forget(std::mem::take(&mut self.projects));
    }
}

/// Formats a path in backticks for a message.
pub fn shown(path: &Path) -> String {
    code(&path.to_string_lossy())
}
