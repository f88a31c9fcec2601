//! Renders the pages about a whole project.

use std::rc::Rc;

use super::background_task::BackgroundTask;
use super::project;
use super::workspace::Workspace;
use crate::analysis::compare::diff;
use crate::analysis::compare::drift::Drift;
use crate::analysis::report::audit;
use crate::db::{ToolChoice, View};
use crate::host::changes::{End, Start};
use crate::render::markdown;
use crate::render::page::{Block, Medium, Page};
use crate::render::reports::drift::Length;
use crate::render::reports::{self, summary};

/// The kinds of page about a whole project.
#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Audit,
    Diff,
    Drift,
}

/// A report that is ready to run as a background task.
pub struct ReportTask {
    report: Report,
    project: BackgroundTask,
}

impl ReportTask {
    /// Prepares a report on a file's project. Returns `None` unless the file is in a project that may be walked.
    pub fn new(workspace: &mut Workspace, uri: &tower_lsp_server::ls_types::Uri, report: Report) -> Option<Self> {
        let subject = workspace.subject(uri)?;
        let mut project = BackgroundTask::of(subject.project)?;
        // A commit changes the diff. Read git's index, so that the watcher reports when a commit changes it.
        if report == Report::Diff {
            subject.view().git_index();
        }
        if let Some(agent) = subject.agent.filter(|_| report == Report::Diff) {
            project.tools = ToolChoice::Only(vec![agent.tool().id.into()]);
        }
        project.is_personal = report == Report::Audit && subject.view().personal().is_some();
        Some(Self { report, project })
    }

    /// Returns the report as Markdown, or `None` after an internal error.
    pub async fn run(self) -> Option<String> {
        let write = move |task: &BackgroundTask, view: &Rc<View>| {
            markdown::write(&self.report.page(task, view), &|path, line| {
                project::link(view, &task.spelling, path, line)
            })
        };
        self.project.run(write).await
    }
}

impl Report {
    fn page(self, project: &BackgroundTask, view: &Rc<View>) -> Page {
        let (title, body) = match self {
            Report::Audit => ("Audit", Self::audit(project, view)),
            Report::Drift => (
                "Where the agents differ",
                reports::drift::page(&Drift::of(view), Length::Whole),
            ),
            Report::Diff => (
                reports::diff::TITLE,
                Self::diff(project, view)
                    .unwrap_or_else(|cause| vec![Block::text(format!("That cannot be told: {cause}."))]),
            ),
        };
        [Block::Title(title.into())].into_iter().chain(body).collect()
    }

    fn audit(project: &BackgroundTask, view: &Rc<View>) -> Page {
        match audit::audit(view) {
            audit if audit.documents == 0 => summary::nothing_found(&format!("in {}", project.root.describe())),
            audit => reports::audit::page(&audit, Medium::Editor),
        }
    }

    fn diff(project: &BackgroundTask, view: &Rc<View>) -> Result<Page, String> {
        let diff = diff::in_repository(&project.root.path, view, &Start::LastCommit, &End::WorkingTree)?;
        let mut page = reports::diff::page(&diff, Medium::Editor);
        let only = match &project.tools {
            ToolChoice::Only(ids) => format!(", for {}", ids.join(", ")),
            _ => String::new(),
        };
        page.insert(
            0,
            Block::faint(format!(
                "The working tree and unsaved edits, against the last commit{only}."
            )),
        );
        Ok(page)
    }
}
