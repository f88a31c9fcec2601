//! A workspace's background work: applying changes on disk, setting watches and updating diagnostics.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::grouping::nested_projects;
use super::{Duty, Workspace};
use crate::db::cancel::ShouldCancel;
use crate::host::root;
use crate::lsp::outbox::Outgoing;
use crate::lsp::project::OpenProject;
use crate::lsp::roots;
use crate::lsp::user_files::PersonalView;
use crate::lsp::watch::Notice;

/// How long to collect file events, so that a burst, as from a checkout, is applied in one batch.
const EVENT_BATCH_DELAY: Duration = Duration::from_millis(20);
/// How long to wait before reading a locked file again.
const LOCKED_RETRY_DELAY: Duration = Duration::from_secs(1);
/// How often an idle server makes sure that its roots are still the same folders.
const ROOT_CHECK_INTERVAL: Duration = Duration::from_secs(2);

impl Workspace {
    /// Handles a notice from the watcher or from git.
    pub fn handle_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Changed(paths) => self.schedule_refresh(paths, EVENT_BATCH_DELAY),
            Notice::Locked(paths) => self.schedule_refresh(paths, LOCKED_RETRY_DELAY),
            Notice::EventsLost => self.rescan_due = Some(Instant::now() + EVENT_BATCH_DELAY),
            Notice::Unwatched(reason) if !std::mem::replace(&mut self.lacks_watches, true) => {
                self.send_to_client(Outgoing::Warning(format!(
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

    /// Queues changed paths, to be applied to the views after `max_delay` at the latest.
    fn schedule_refresh(&mut self, paths: Vec<PathBuf>, max_delay: Duration) {
        self.changed.extend(paths);
        let due = Instant::now() + max_delay;
        self.changes_due = Some(self.changes_due.map_or(due, |already_due| already_due.min(due)));
    }

    /// Reopens each project whose root path now leads to a different folder.
    fn reopen_replaced_projects(&mut self) {
        self.roots_checked = Instant::now();
        if self.projects.values().any(OpenProject::is_replaced) {
            self.projects.retain(|_, project| !project.is_replaced());
            self.remove_unused_watches();
            self.reassign_files_to_projects();
            self.schedule_rescan();
        }
    }

    /// Applies the pending changes on disk to every project, even if they are not due yet.
    pub fn apply_disk_changes(&mut self) {
        self.reopen_replaced_projects();
        if self.changes_due.take().is_none() {
            return;
        }
        let changed = std::mem::take(&mut self.changed);
        let revision_sum = |workspace: &Self| {
            workspace
                .projects
                .values()
                .map(|project| project.view.revision())
                .sum::<u64>()
        };
        let revision_sum_before = revision_sum(self);
        for project in self.projects.values() {
            project.apply_changes(&changed);
        }
        tracing::debug!(paths = changed.len(), "took in changes on disk");
        // The worker may tell the client to refresh before the main thread has seen the change. The client would then
        // get stale answers, so the main thread tells it to refresh too.
        if self.duty == Duty::Requests && revision_sum(self) != revision_sum_before {
            self.send_to_client(Outgoing::AnswersOutdated);
        }
        if revision_sum(self) != revision_sum_before
            && roots::may_change_roots(&changed, &self.open, self.projects.keys())
        {
            self.reassign_files_to_projects();
            self.schedule_rescan();
        }
        self.user_files.apply_changes(&changed);
        self.follow_personal_changes();
        // Git creates `HEAD.lock` during a commit, which changes the diff page without changing any project file.
        if changed.iter().any(|path| path.ends_with("HEAD.lock")) {
            self.send_to_client(Outgoing::AnswersOutdated);
        }
    }

    /// Schedules a rescan if watches are unavailable or a root is missing. No watch would report the root's return.
    fn schedule_rescan(&mut self) {
        let lacks_root = self.projects.keys().any(|root| !root::is_folder(root));
        let rescan_delay = Duration::from_millis(if self.lacks_watches { 3000 } else { 300 });
        self.rescan_due = self
            .rescan_due
            .or((self.lacks_watches || lacks_root).then(|| Instant::now() + rescan_delay));
    }

    /// Whether some project must be checked again, or has diagnostics that the client lacks.
    pub fn has_outdated_diagnostics(&self) -> bool {
        self.duty == Duty::Diagnostics
            && self
                .projects
                .values()
                .any(|project| !self.publisher.is_current(project))
    }

    /// Returns when [`Self::step`] next has work to do.
    pub fn next_background_work_due(&self) -> Option<Instant> {
        let has_pending_work = self.has_outdated_diagnostics()
            || self
                .projects
                .values()
                .any(|project| !project.unwatched_reads.borrow().is_empty());
        let has_pending_work = has_pending_work || !self.user_files.unwatched_reads.borrow().is_empty();
        let roots_due = (!self.projects.is_empty()).then_some(self.roots_checked + ROOT_CHECK_INTERVAL);
        [
            has_pending_work.then(Instant::now),
            self.changes_due,
            self.rescan_due,
            roots_due,
            self.projects
                .values()
                .filter_map(|project| self.publisher.duplicates_due(project))
                .min(),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    /// Runs the most urgent piece of background work, until it is done or cancelled.
    pub fn run_next_background_work(&mut self, should_cancel: &ShouldCancel) {
        let is_due = |due: Option<Instant>| due.is_some_and(|due| due <= Instant::now());
        if is_due(self.changes_due) || is_due(Some(self.roots_checked + ROOT_CHECK_INTERVAL)) {
            return self.apply_disk_changes();
        }
        for project in self.projects.values() {
            while !project.unwatched_reads.borrow().is_empty() {
                self.watcher
                    .watch_project_folders(&project.root.path, &project.unwatched_reads);
                if should_cancel() {
                    return;
                }
            }
        }
        if !self.user_files.unwatched_reads.borrow().is_empty() {
            let roots: Vec<_> = self.projects.keys().collect();
            return self
                .watcher
                .watch_personal_folders(&self.user_files.unwatched_reads, &roots);
        }
        if let Some(project) = self
            .projects
            .values()
            .find(|project| self.duty == Duty::Diagnostics && !self.publisher.is_current(project))
        {
            // A cancelled update is run again at the next step.
            let _ = self
                .publisher
                .update(project, &self.open, self.client_support, should_cancel);
            if self.publisher.is_current(project) {
                self.send_to_client(Outgoing::AnswersOutdated);
            }
            // The walk may have found a different set of repositories inside a workspace folder. Each is its own
            // project.
            let nested = nested_projects(project);
            if nested.is_some_and(|nested| {
                self.nested
                    .get(&project.root.path)
                    .is_some_and(|previous| *previous != nested)
            }) {
                self.reassign_files_to_projects();
            }
        } else if let Some(project) = self
            .projects
            .values()
            .find(|project| is_due(self.publisher.duplicates_due(project)))
        {
            let _ = self.publisher.update_duplicates(project, should_cancel);
        } else if is_due(self.rescan_due) {
            self.rescan_due = None;
            self.user_files.reload();
            for project in self.projects.values() {
                project.reload();
            }
            self.reassign_files_to_projects();
            self.schedule_rescan();
        }
    }

    /// Discards all cached state after a panic. `was_request` says whether the panic was in a request or in background
    /// work. Background work that panicked is not retried until the next change.
    pub fn recover(&mut self, was_request: bool) {
        self.projects.clear();
        self.user_files = PersonalView::new(self.settings.includes_personal_files);
        (self.changes_due, self.rescan_due) = (None, None);
        self.reassign_files_to_projects();
        for project in self.projects.values().filter(|_| !was_request) {
            self.publisher.skip_until_next_change(project);
        }
    }
}
