//! Everything that the server knows: the client's folders and open files, and the projects that they lie in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ropey::Rope;
use tower_lsp_server::ls_types::Uri;

use super::convert;
use super::outbox::{Outbox, Outgoing};
use super::owner::Owner;
use super::pages::Pages;
use super::projects::Project;
use super::publish::Published;
use super::settings::Settings;
use super::watch::Notice;
use crate::project::root::{self, Basis, Root, Surroundings};
use crate::syntax::lines::Unit;

/// A burst of events, as from a checkout, is taken in at once after this long.
const SETTLING: Duration = Duration::from_millis(20);
pub const BACKGROUND_STEP: Duration = Duration::from_millis(2);

pub struct Workspace {
    pub settings: Settings,
    pub unit: Unit,
    pub outbox: Outbox,
    pub pages: Pages,
    /// As the client spells them.
    folders: Vec<PathBuf>,
    /// By the client's spelling of the path.
    pub open: BTreeMap<PathBuf, OpenFile>,
    /// By canonical root.
    pub projects: BTreeMap<PathBuf, Project>,
    published: Published,
    owner: Owner,
    changed: BTreeSet<PathBuf>,
    changes_due: Option<Instant>,
    /// Set where watching cannot tell us of changes.
    rescan_due: Option<Instant>,
    lacks_watches: bool,
}

pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub text: Rope,
    pub place: Option<Place>,
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub root: PathBuf,
    pub path: String,
    /// Differs from `path` where the file is a link.
    pub real: String,
}

impl Workspace {
    pub fn new(owner: Owner, outbox: Outbox) -> Self {
        Self {
            settings: Settings::default(),
            unit: Unit::default(),
            outbox,
            pages: Pages::default(),
            folders: Vec::new(),
            open: BTreeMap::new(),
            projects: BTreeMap::new(),
            published: Published::default(),
            owner,
            changed: BTreeSet::new(),
            changes_due: None,
            rescan_due: None,
            lacks_watches: false,
        }
    }

    pub fn say(&self, message: Outgoing) {
        // Nobody listens once the client has left.
        let _ = self.outbox.send(message);
    }

    pub fn configure(&mut self, settings: Settings) {
        if (&settings.tools, &settings.root) != (&self.settings.tools, &self.settings.root) {
            self.projects.clear();
        }
        if std::mem::replace(&mut self.settings, settings) != self.settings {
            self.regroup();
            self.say(Outgoing::Changed);
        }
    }

    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.regroup();
    }

    pub fn set_text(&mut self, uri: Uri, version: i32, text: Rope) {
        let Some(spelled) = convert::file_path(&uri) else { return };
        let known = self.open.get(&spelled).map(|file| file.place.clone());
        let is_new = known.is_none();
        let place = known.unwrap_or_else(|| self.find_place(&spelled));
        if let Some((place, project)) =
            place.as_ref().and_then(|place| Some((place, self.projects.get_mut(&place.root)?)))
        {
            project.view.set_buffer(&place.real, Some(text.clone()));
            if is_new {
                project.published = None;
            }
        }
        self.published.expect(&uri);
        self.open.insert(spelled, OpenFile { uri, version, text, place });
    }

    pub fn close(&mut self, uri: &Uri) {
        let closed = convert::file_path(uri).and_then(|spelled| self.open.remove(&spelled));
        self.published.forget(uri);
        self.release(closed.and_then(|file| file.place));
        self.regroup();
    }

    /// Hands a file back to the disk, or to another buffer that shows it through a link.
    fn release(&mut self, place: Option<Place>) {
        let Some((place, project)) = place.and_then(|place| Some((place.clone(), self.projects.get_mut(&place.root)?)))
        else {
            return;
        };
        let shows_it = |file: &&OpenFile| {
            file.place.as_ref().is_some_and(|other| (&other.root, &other.real) == (&place.root, &place.real))
        };
        project.view.set_buffer(&place.real, self.open.values().find(shows_it).map(|file| file.text.clone()));
        project.published = None;
    }

    /// The project and path of any file, open or not.
    pub fn locate(&mut self, uri: &Uri) -> Option<Place> {
        let spelled = convert::file_path(uri)?;
        self.open.get(&spelled).map(|file| file.place.clone()).unwrap_or_else(|| self.find_place(&spelled))
    }

    fn find_place(&mut self, spelled: &Path) -> Option<Place> {
        let canonical = root::canonical(spelled);
        if self.pages.holds(&canonical) {
            return None;
        }
        let project = self.project_for(spelled, &canonical);
        let path = root::relative(&project.root.path, &canonical)?;
        // The disk is asked, since the view sees a buffer and not the link that may have replaced its file.
        let real = dunce::canonicalize(&canonical).ok().and_then(|real| root::relative(&project.root.path, &real));
        Some(Place { root: project.root.path.clone(), real: real.unwrap_or_else(|| path.clone()), path })
    }

    fn project_for(&mut self, spelled: &Path, canonical: &Path) -> &mut Project {
        let root = self.root_for(canonical);
        let project = self.projects.entry(root.path.clone()).or_insert_with(|| {
            let starts = self.folders.iter().map(PathBuf::as_path).chain([spelled]);
            let spelling = starts.flat_map(Path::ancestors).find(|folder| root::canonical(folder) == root.path);
            let spelling = spelling.unwrap_or(&root.path).to_owned();
            Project::new(root.clone(), spelling, self.settings.tools.clone(), self.owner.clone())
        });
        if project.root != root && root.basis != Basis::Fallback {
            (project.root, project.published) = (root, None);
        }
        project
    }

    fn root_for(&self, path: &Path) -> Root {
        let mut surroundings = Surroundings::of_this_process();
        surroundings.workspaces = self.folders.iter().map(|folder| root::canonical(folder)).collect();
        // The server's working folder says little about the user's, and nothing about a file outside it.
        let working = surroundings.working_folder.take().filter(|working| path.starts_with(working));
        let bases = surroundings.workspaces.iter().chain(&working);
        let chosen = self
            .settings
            .root
            .iter()
            .flat_map(|root| bases.clone().map(move |base| base.join(root)).chain([root.clone()]));
        let chosen = chosen.filter(|root| root.is_absolute()).map(|root| root::canonical(&root));
        // A root at or above the path governs it. A workspace folder above the root stands for that root.
        surroundings.chosen =
            chosen.into_iter().find(|root| path.starts_with(root) || root.starts_with(path) && root.is_dir());
        match (surroundings.root_of(path), working) {
            (Root { basis: Basis::Fallback, .. }, Some(path)) => Root { path, basis: Basis::Fallback },
            (root, _) => root,
        }
    }

    /// Works out every root afresh, since a folder may have become a project or stopped being one.
    fn regroup(&mut self) {
        let mut needed = BTreeSet::new();
        for folder in self.folders.clone() {
            let project = self.project_for(&folder, &root::canonical(&folder));
            needed.insert(project.root.path.clone());
            // A plain folder of repositories was opened for their sake.
            if project.root.basis == Basis::Workspace && project.view.is_walked() {
                for nested in project.view.tree().nested.iter().map(|nested| root::absolute(&folder, nested)) {
                    needed.insert(self.project_for(&nested, &root::canonical(&nested)).root.path.clone());
                }
            }
        }
        for spelled in self.open.keys().cloned().collect::<Vec<_>>() {
            let place = self.find_place(&spelled);
            let Some(file) = self.open.get_mut(&spelled) else { continue };
            let (earlier, text) = (std::mem::replace(&mut file.place, place.clone()), file.text.clone());
            if earlier != place {
                self.release(earlier);
                self.say(Outgoing::Changed);
            }
            if let Some((place, project)) =
                place.and_then(|place| Some((place.clone(), self.projects.get_mut(&place.root)?)))
            {
                if !project.view.has_buffer(&place.real) {
                    project.view.set_buffer(&place.real, Some(text));
                }
                needed.insert(place.root);
            }
        }
        self.projects.retain(|root, _| needed.contains(root));
        self.published.keep_only(&needed, &self.outbox);
    }

    pub fn notice(&mut self, notice: Notice) {
        match notice {
            Notice::Changed(paths) => {
                self.changed.extend(paths);
                self.changes_due.get_or_insert_with(|| Instant::now() + SETTLING);
            }
            Notice::Overflow => self.rescan_due = Some(Instant::now() + SETTLING),
            Notice::Unwatched(reason) if !std::mem::replace(&mut self.lacks_watches, true) => {
                self.say(Outgoing::Warning(format!(
                    "whichrules cannot watch every folder, and looks for changes every few seconds instead ({reason})."
                )));
                self.schedule_rescan();
            }
            Notice::Unwatched(_) => {}
        }
    }

    pub fn take_in_disk_changes(&mut self) {
        if self.changes_due.take().is_none() {
            return;
        }
        let changed = std::mem::take(&mut self.changed);
        let revisions =
            |workspace: &Self| workspace.projects.values().map(|project| project.view.revision()).sum::<u64>();
        let before = revisions(self);
        self.projects.values().for_each(|project| project.take_in(&changed));
        if revisions(self) != before {
            self.regroup();
            self.schedule_rescan();
        }
    }

    /// Nothing is watched where a root is gone, so its return must be looked for too.
    fn schedule_rescan(&mut self) {
        let lacks_root = self.projects.keys().any(|root| !root.is_dir());
        let pause = Duration::from_millis(if self.lacks_watches { 3000 } else { 300 });
        self.rescan_due = self.rescan_due.or((self.lacks_watches || lacks_root).then(|| Instant::now() + pause));
    }

    /// When [`Self::step`] next has something to do.
    pub fn next_step(&self) -> Option<Instant> {
        let is_behind = self
            .projects
            .values()
            .any(|project| !project.is_current() || project.counts.is_busy() || project.watches.is_behind());
        [is_behind.then(Instant::now), self.changes_due, self.rescan_due].into_iter().flatten().min()
    }

    pub fn step(&mut self) {
        let is_due = |due: Option<Instant>| due.is_some_and(|due| due <= Instant::now());
        if is_due(self.changes_due) {
            return self.take_in_disk_changes();
        }
        self.projects.values_mut().for_each(|project| project.watches.catch_up());
        let Some(project) = self.projects.values_mut().find(|project| !project.is_current()) else {
            let deadline = Instant::now() + BACKGROUND_STEP;
            if self.projects.values_mut().any(|project| project.counts.step(&project.view, deadline)) {
                self.say(Outgoing::Changed);
            }
            if is_due(self.rescan_due) {
                self.rescan_due = None;
                self.projects.values().for_each(|project| project.view.refresh_all());
                self.regroup();
                self.schedule_rescan();
            }
            return;
        };
        let had_walked = project.view.is_walked();
        let is_ready = project.warm_up(BACKGROUND_STEP, &self.outbox);
        let may_hold_projects = project.root.basis == Basis::Workspace && project.view.is_walked() && !had_walked;
        if is_ready {
            self.published.update(project, &self.open, self.unit, &self.outbox);
            project.published = Some(project.view.revision());
            self.say(Outgoing::Changed);
        }
        if may_hold_projects {
            self.regroup();
        }
    }

    /// After a panic nothing remembered can be trusted. Background work that panicked waits for the next change.
    pub fn recover(&mut self, was_job: bool) {
        self.projects.clear();
        (self.changes_due, self.rescan_due) = (None, None);
        self.regroup();
        if !was_job {
            self.projects.values_mut().for_each(|project| project.published = Some(project.view.revision()));
        }
    }
}
