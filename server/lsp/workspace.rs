//! Everything that the server knows: the client's folders and open files, and the projects that they lie in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ropey::Rope;
use tower_lsp_server::ls_types::Uri;

use super::agents::ChosenAgents;
use super::capabilities::Abilities;
use super::convert;
use super::features::subject::Subject;
use super::open_files::{OpenFile, OpenFiles, ProjectFile};
use super::outbox::{Outbox, Outgoing};
use super::outside::Outside;
use super::pages::Pages;
use super::project::Project;
use super::publish::Publisher;
use super::roots;
use super::settings::Settings;
use super::watch::{Messenger, Notice, Watcher};
use crate::loaders;
use crate::model::words::code;
use crate::model::{Diagnostic, NamedPath, RealPath, Target};
use crate::project::root::{self, Basis};
use crate::project::{Buffer, Pace, git_folders};

/// A burst of events, as from a checkout, is taken in at once after this long.
const SETTLING: Duration = Duration::from_millis(20);
/// How often an idle server makes sure that its roots are still the same folders.
const ROOT_PATROL: Duration = Duration::from_secs(2);

pub struct Workspace {
    pub abilities: Abilities,
    pub pages: Pages,
    pub open: OpenFiles,
    settings: Settings,
    agents: ChosenAgents,
    /// The values of the `root` setting of which the user was warned.
    missing_roots: BTreeSet<String>,
    /// The client has said which they are, if any.
    has_folders: bool,
    outbox: Outbox,
    /// As the client spells them.
    folders: Vec<PathBuf>,
    /// By canonical root.
    projects: BTreeMap<PathBuf, Project>,
    /// The roots that the folders stand for, which stay when no file of theirs is open.
    folder_roots: BTreeSet<PathBuf>,
    /// For each plain folder of repositories, those that were found in it.
    nested: BTreeMap<PathBuf, Vec<String>>,
    outside: Outside,
    publisher: Publisher,
    watcher: Watcher,
    messenger: Messenger,
    changed: BTreeSet<PathBuf>,
    changes_due: Option<Instant>,
    /// Set where watching cannot tell us of changes.
    rescan_due: Option<Instant>,
    lacks_watches: bool,
    roots_checked: Instant,
}

impl Workspace {
    pub fn new(messenger: Messenger, outbox: Outbox) -> Self {
        Self {
            abilities: Abilities::default(),
            pages: Pages::default(),
            open: OpenFiles::new(),
            settings: Settings::default(),
            agents: ChosenAgents::default(),
            missing_roots: BTreeSet::new(),
            has_folders: false,
            publisher: Publisher::new(outbox.clone()),
            outbox,
            folders: Vec::new(),
            projects: BTreeMap::new(),
            folder_roots: BTreeSet::new(),
            nested: BTreeMap::new(),
            outside: Outside::default(),
            watcher: Watcher::new(messenger.clone()),
            messenger,
            changed: BTreeSet::new(),
            changes_due: None,
            rescan_due: None,
            lacks_watches: false,
            roots_checked: Instant::now(),
        }
    }

    pub fn say(&self, message: Outgoing) {
        // Nobody listens once the client has left.
        let _ = self.outbox.send(message);
    }

    pub fn configure(&mut self, settings: Settings) {
        if !settings.has_same_projects(&self.settings) {
            self.projects.clear();
            self.outside = Outside::new(settings.is_personal);
            self.watcher.personal.clear();
        }
        if std::mem::replace(&mut self.settings, settings) != self.settings {
            self.regroup();
            self.say(Outgoing::Changed);
        }
    }

    /// For the project at `root`, or without one for all.
    pub fn choose_agent(&mut self, root: Option<&Uri>, agent: Option<&str>) {
        let root = match root.map(convert::file_path) {
            // No project lies there.
            Some(None) => return,
            root => root.flatten().map(|root| root::canonical(&root)),
        };
        let outcome = self.agents.choose(root, agent);
        self.say(outcome.map_or_else(Outgoing::Warning, |()| Outgoing::Changed));
    }

    pub fn change_folders(&mut self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.has_folders = true;
        self.regroup();
    }

    pub fn set_text(&mut self, uri: Uri, version: i32, text: Rope) {
        let Some(spelled) = convert::file_path(&uri) else {
            return;
        };
        let buffer = Buffer {
            is_edited: !Buffer::is_on_disk(&spelled, &text),
            text,
        };
        let known = self.open.get(&spelled).map(|file| file.place.clone());
        let is_new = known.is_none();
        let place = known.unwrap_or_else(|| self.find_place(&spelled));
        if let Some((place, project)) = place
            .as_ref()
            .and_then(|place| Some((place, self.projects.get(&place.root)?)))
        {
            project.set_buffer(&place.real, Some(buffer.clone()));
            if is_new {
                self.publisher.reconsider(project, place);
            }
        }
        self.follow_personal_changes();
        self.publisher.expect(&uri);
        self.open.insert(
            spelled,
            OpenFile {
                uri,
                version,
                buffer,
                place,
            },
        );
    }

    /// The buffer holds only what its file does, or did until it went.
    pub fn mark_unedited(&mut self, uri: &Uri) {
        let Some(file) = convert::file_path(uri).and_then(|spelled| self.open.get_mut(&spelled)) else {
            return;
        };
        if std::mem::take(&mut file.buffer.is_edited) {
            let place = file.place.clone();
            self.release(place);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let closed = convert::file_path(uri).and_then(|spelled| self.open.remove(&spelled));
        self.publisher.forget(uri);
        self.release(closed.and_then(|file| file.place));
        self.drop_unneeded();
    }

    /// Hands a file back to the disk, or to another buffer that shows it through a link.
    fn release(&mut self, place: Option<ProjectFile>) {
        let Some((place, project)) = place
            .as_ref()
            .and_then(|place| Some((place, self.projects.get(&place.root)?)))
        else {
            return;
        };
        let shows_it = |file: &&OpenFile| {
            file.place
                .as_ref()
                .is_some_and(|other| (&other.real, &other.root) == (&place.real, &place.root))
        };
        project.set_buffer(
            &place.real,
            self.open.values().find(shows_it).map(|file| file.buffer.clone()),
        );
        self.publisher.reconsider(project, place);
        self.follow_personal_changes();
    }

    fn follow_personal_changes(&mut self) {
        if self.outside.has_changed() {
            self.projects
                .values()
                .for_each(|project| project.view.refresh_personal());
        }
    }

    /// The project and target of any file, open or not.
    pub fn subject<'a>(&'a mut self, uri: &'a Uri) -> Option<Subject<'a>> {
        let spelled = convert::file_path(uri)?;
        let place = self
            .open
            .get(&spelled)
            .map(|file| file.place.clone())
            .unwrap_or_else(|| self.find_place(&spelled))?;
        let project = self.projects.get_mut(&place.root)?;
        let target = Target {
            is_folder: project.view.is_folder(&place.path),
            path: place.path.to_string(),
        };
        let own_tools = self
            .settings
            .at(&root::absolute(&place.root, &place.path))
            .tools
            .as_ref();
        let known_ids = |tools: &Vec<String>| {
            loaders::ids()
                .filter(|id| tools.iter().any(|tool| tool == id))
                .collect()
        };
        Some(Subject {
            agent: self.agents.at(&place.root, self.settings.agent.as_deref()),
            tools: own_tools.map(known_ids),
            project,
            target,
            uri,
            abilities: self.abilities,
        })
    }

    /// The findings about a file's copies and repeats.
    pub fn twins_of(&mut self, uri: &Uri) -> Option<Vec<Diagnostic>> {
        let place = self.find_place(&convert::file_path(uri)?)?;
        Some(self.publisher.twins_of(&place, self.projects.get(&place.root)?))
    }

    fn find_place(&mut self, spelled: &Path) -> Option<ProjectFile> {
        let canonical = root::canonical(spelled);
        if self.pages.holds(&canonical) {
            return None;
        }
        let root = self.project_for(spelled, &canonical);
        let path = NamedPath::new(&root::relative(&root, &canonical)?);
        // The disk is asked, since the view sees a buffer and not the link that may have replaced its file.
        let real = root::existing(&canonical).and_then(|real| root::relative(&root, &real));
        Some(ProjectFile {
            root,
            real: real.map_or_else(|| path.unresolved(), |real| RealPath::resolved(&real)),
            path,
        })
    }

    /// Opens the project if need be, and gives its root.
    fn project_for(&mut self, spelled: &Path, canonical: &Path) -> PathBuf {
        let root = roots::root_for(canonical, &self.folders, &self.settings);
        let project = self.projects.entry(root.path.clone()).or_insert_with(|| {
            let starts = self.folders.iter().map(PathBuf::as_path).chain([spelled]);
            let spelling = starts
                .flat_map(Path::ancestors)
                .find(|folder| root::canonical(folder) == root.path);
            let spelling = spelling.unwrap_or(&root.path).to_owned();
            self.publisher.check_again(&root.path);
            Project::new(
                root.clone(),
                spelling,
                self.settings.tools_for(&root.path),
                self.outside.personal.clone(),
                self.messenger.clone(),
            )
        });
        if project.root != root && root.basis != Basis::Fallback {
            self.publisher.check_again(&root.path);
            project.root = root.clone();
        }
        root.path
    }

    /// Works out every root afresh, since a folder may have become a project or stopped being one.
    fn regroup(&mut self) {
        self.warn_of_missing_roots();
        self.folder_roots.clear();
        let earlier_nested = std::mem::take(&mut self.nested);
        for folder in self.folders.clone() {
            let root = self.project_for(&folder, &root::canonical(&folder));
            // A plain folder of repositories was opened for their sake.
            let is_plain = self
                .projects
                .get(&root)
                .is_some_and(|project| project.root.basis == Basis::Workspace);
            let known = || earlier_nested.get(&root).filter(|_| is_plain).cloned();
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
        for spelled in self.open.keys().cloned().collect::<Vec<_>>() {
            let place = self.find_place(&spelled);
            let Some(file) = self.open.get_mut(&spelled) else {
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
                self.publisher.reconsider(project, place);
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

    /// Closes the projects that neither a folder nor an open file stands for.
    fn drop_unneeded(&mut self) {
        let places = self.open.values().filter_map(|file| file.place.as_ref());
        let is_needed =
            |root: &PathBuf| self.folder_roots.contains(root) || places.clone().any(|place| place.root == *root);
        let count = self.projects.len();
        self.projects.retain(|root, _| is_needed(root));
        self.publisher.keep_only(|root| self.projects.contains_key(root));
        if self.projects.len() < count {
            self.give_back_watches();
        }
    }

    fn give_back_watches(&mut self) {
        let tops = self
            .projects
            .keys()
            .flat_map(|root| git_folders(root).chain([root.clone()]));
        self.watcher.keep_only(&tops.collect());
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
            Notice::IndexRead(root) => {
                if let Some(project) = self.projects.get(&root) {
                    project.view.refresh_git_index();
                }
            }
        }
    }

    fn reopen_replaced_projects(&mut self) {
        self.roots_checked = Instant::now();
        if self.projects.values().any(Project::is_replaced) {
            self.projects.retain(|_, project| !project.is_replaced());
            self.give_back_watches();
            self.regroup();
            self.schedule_rescan();
        }
    }

    pub fn take_in_disk_changes(&mut self) {
        self.reopen_replaced_projects();
        if self.changes_due.take().is_none() {
            return;
        }
        let changed = std::mem::take(&mut self.changed);
        let revisions = |workspace: &Self| {
            workspace
                .projects
                .values()
                .map(|project| project.view.revision())
                .sum::<u64>()
        };
        let before = revisions(self);
        for project in self.projects.values() {
            project.take_in(&changed);
        }
        tracing::debug!(paths = changed.len(), "took in changes on disk");
        if revisions(self) != before && roots::may_have_moved(&changed, &self.open, self.projects.keys()) {
            self.regroup();
            self.schedule_rescan();
        }
        self.outside.take_in(&changed);
        self.follow_personal_changes();
        // A commit changes the diff, and no file.
        if changed.iter().any(|path| path.ends_with("HEAD.lock")) {
            self.say(Outgoing::Changed);
        }
    }

    /// Nothing is watched where a root is gone, so its return must be looked for too.
    fn schedule_rescan(&mut self) {
        let lacks_root = self.projects.keys().any(|root| !root::is_folder(root));
        let pause = Duration::from_millis(if self.lacks_watches { 3000 } else { 300 });
        self.rescan_due = self
            .rescan_due
            .or((self.lacks_watches || lacks_root).then(|| Instant::now() + pause));
    }

    /// When [`Self::step`] next has something to do.
    pub fn next_step(&self) -> Option<Instant> {
        let is_behind = self.projects.values().any(|project| {
            !self.publisher.is_current(project) || project.counts.is_busy() || !project.accesses.borrow().is_empty()
        });
        let is_behind = is_behind || !self.outside.accesses.borrow().is_empty();
        let roots_due = (!self.projects.is_empty()).then_some(self.roots_checked + ROOT_PATROL);
        [
            is_behind.then(Instant::now),
            self.changes_due,
            self.rescan_due,
            roots_due,
            self.projects
                .values()
                .filter_map(|project| self.publisher.twins_due(project))
                .min(),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    /// Does a little of the most urgent background work.
    pub fn step(&mut self, pace: &Pace) {
        let is_due = |due: Option<Instant>| due.is_some_and(|due| due <= Instant::now());
        if is_due(self.changes_due) || is_due(Some(self.roots_checked + ROOT_PATROL)) {
            return self.take_in_disk_changes();
        }
        for project in self.projects.values() {
            while !project.accesses.borrow().is_empty() {
                self.watcher.catch_up(&project.root.path, &project.accesses);
                if pace.check().is_err() {
                    return;
                }
            }
        }
        if !self.outside.accesses.borrow().is_empty() {
            let roots: Vec<_> = self.projects.keys().collect();
            return self.watcher.catch_up_outside(&self.outside.accesses, &roots);
        }
        if let Some(project) = self
            .projects
            .values()
            .find(|project| !self.publisher.is_current(project))
        {
            // It may be through even though its time is up.
            let _ = self.publisher.update(project, &self.open, self.abilities, pace);
            if self.publisher.is_current(project) {
                self.say(Outgoing::Changed);
            }
            let nested = nested_projects(project);
            if nested.is_some_and(|nested| {
                self.nested
                    .get(&project.root.path)
                    .is_some_and(|known| *known != nested)
            }) {
                self.regroup();
            }
        } else if let Some(project) = self.projects.values_mut().find(|project| project.counts.is_busy()) {
            if project.counts.step(&project.view, pace) {
                self.say(Outgoing::Changed);
            }
        } else if let Some(project) = self
            .projects
            .values()
            .find(|project| is_due(self.publisher.twins_due(project)))
        {
            // It goes on at the next step if its time is up.
            let _ = self.publisher.update_twins(project, pace);
        } else if is_due(self.rescan_due) {
            self.rescan_due = None;
            self.outside.read_afresh();
            for project in self.projects.values() {
                project.read_afresh();
            }
            self.regroup();
            self.schedule_rescan();
        }
    }

    /// After a panic nothing remembered can be trusted. Background work that panicked waits for the next change.
    pub fn recover(&mut self, was_request: bool) {
        self.projects.clear();
        self.outside = Outside::new(self.settings.is_personal);
        (self.changes_due, self.rescan_due) = (None, None);
        self.regroup();
        for project in self.projects.values().filter(|_| !was_request) {
            self.publisher.give_up(project);
        }
    }
}

/// The repositories in a plain folder, once it is walked.
fn nested_projects(project: &Project) -> Option<Vec<String>> {
    (project.root.basis == Basis::Workspace && project.view.is_walked()).then(|| project.view.tree().nested.clone())
}
