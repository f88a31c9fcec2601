//! One project in the server, and the background work that keeps its diagnostics current.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::convert;
use super::counts::Counts;
use super::outbox::{Outbox, Outgoing};
use super::owner::Owner;
use super::watch::Watches;
use crate::analysis::check::{self, Inventory};
use crate::analysis::resolve::{Answer, resolve};
use crate::analysis::rot;
use crate::model::{Filters, Target};
use crate::project::root::{self, Basis, Root};
use crate::project::{RealDisk, View, Walk, git_folder};

pub struct Project {
    pub root: Root,
    /// The root as the client names it, which may be through a link.
    pub spelling: PathBuf,
    pub view: View,
    pub counts: Counts,
    pub watches: Watches,
    stage: Stage,
    /// The view's revision when the diagnostics were last published.
    pub published: Option<u64>,
    progress: Option<watch::Sender<usize>>,
    has_walked: bool,
    /// The lens, the hover and a status line all ask about the same file.
    last_answer: Option<(u64, Rc<Answer>)>,
}

enum Stage {
    Resting,
    Walking(Walk),
    /// How many of the folders that hold documents have been read.
    Reading(usize),
}

impl Project {
    pub fn new(root: Root, spelling: PathBuf, tools: Option<Vec<String>>, owner: Owner) -> Self {
        let watches = Watches::new(&root.path, owner);
        let view = View::live(RealDisk::new(&root.path).recording(watches.looks.clone()), tools);
        Self {
            root,
            spelling,
            view,
            counts: Counts::default(),
            watches,
            stage: Stage::Resting,
            published: None,
            progress: None,
            has_walked: false,
            last_answer: None,
        }
    }

    pub fn uri(&self, path: &str) -> Option<tower_lsp_server::ls_types::Uri> {
        convert::uri(&root::absolute(&self.spelling, path))
    }

    /// A link to a line, as Markdown viewers take it.
    pub fn link(&self, path: &str, line: usize) -> String {
        self.uri(path).map(|uri| format!("{}#L{line}", uri.as_str())).unwrap_or_default()
    }

    /// A stray file's folder may be anything, the home folder for one, so it is not walked.
    pub fn may_walk(&self) -> bool {
        self.root.basis != Basis::Fallback
    }

    pub fn answer(&mut self, target: &Target) -> Rc<Answer> {
        let revision = self.view.revision();
        let known = self.last_answer.take().filter(|(then, answer)| *then == revision && answer.target == *target);
        let last = known.unwrap_or_else(|| (revision, Rc::new(resolve(&self.view, target, &Filters::default()))));
        self.last_answer.insert(last).1.clone()
    }

    /// `folders` are looked at in any case.
    pub fn inventory<'a>(&self, folders: impl IntoIterator<Item = &'a str>) -> Inventory {
        if self.may_walk() { Inventory::take(&self.view, folders) } else { Inventory::along(&self.view, folders) }
    }

    pub fn is_current(&self) -> bool {
        self.published == Some(self.view.revision())
    }

    /// Works towards a full check for a moment, and says whether that would now be quick.
    pub fn warm_up(&mut self, moment: Duration, outbox: &Outbox) -> bool {
        const FOLDERS_PER_STEP: usize = 32;
        let deadline = Instant::now() + moment;
        while self.may_walk() {
            match &mut self.stage {
                Stage::Walking(walk) if walk.is_done() => {
                    self.view.tree();
                    self.stage = Stage::Reading(0);
                }
                Stage::Walking(walk) => {
                    walk.step(&self.view, FOLDERS_PER_STEP);
                    if let Some(progress) = &self.progress {
                        progress.send_replace(walk.folders_seen());
                    }
                }
                _ if !self.view.is_walked() => self.start_walk(outbox),
                Stage::Resting => self.stage = Stage::Reading(0),
                Stage::Reading(done) => {
                    let folders: Rc<Vec<String>> = check::populated_folders(&self.view);
                    while let Some(folder) = folders.get(*done).filter(|_| Instant::now() < deadline) {
                        rot::in_folder(&self.view, folder);
                        *done += 1;
                    }
                    if *done >= folders.len() {
                        break;
                    }
                }
            }
            if Instant::now() >= deadline {
                return false;
            }
        }
        (self.stage, self.progress) = (Stage::Resting, None);
        true
    }

    /// Whether the list of files is at hand, after at most a moment's work.
    pub fn has_tree_within(&mut self, moment: Duration, outbox: &Outbox) -> bool {
        self.may_walk() && (self.view.is_walked() || self.warm_up(moment, outbox) || self.view.is_walked())
    }

    /// `None` until the first count is finished.
    pub fn governed_count(&mut self, document: &str, moment: Duration, outbox: &Outbox) -> Option<usize> {
        let is_warm =
            self.published.is_some() && self.view.is_walked() || self.may_walk() && self.warm_up(moment, outbox);
        if is_warm {
            self.counts.get(&self.view, document, Instant::now() + moment)
        } else {
            self.counts.known(document)
        }
    }

    fn start_walk(&mut self, outbox: &Outbox) {
        self.stage = Stage::Walking(Walk::start(&self.view));
        // Later walks find nearly every folder remembered.
        if !std::mem::replace(&mut self.has_walked, true) {
            let (progress, folders) = watch::channel(0);
            let name = self.spelling.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let _ = outbox.send(Outgoing::Walk(name, folders));
            self.progress = Some(progress);
        }
    }

    pub fn take_in(&self, changed: &BTreeSet<PathBuf>) {
        let git = git_folder(&self.root.path);
        let is_git_state =
            |path: &Path| git.as_ref().is_some_and(|git| path == git.join("index")) || path.ends_with("info/exclude");
        if changed.iter().any(|path| is_git_state(path)) {
            self.view.refresh_git();
        }
        self.view.refresh(&changed.iter().filter_map(|path| root::relative(&self.root.path, path)).collect());
    }
}
