//! Renders the pages that need a whole project, or its transcripts.

use std::rc::Rc;

use super::background_task::BackgroundTask;
use super::page_format::PageFormat;
use super::project;
use super::workspace::Workspace;
use crate::analysis::check::change;
use crate::analysis::compare::diff;
use crate::analysis::compare::drift::Drift;
use crate::analysis::report::{audit, usage};
use crate::db::{ToolChoice, View};
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::model::Target;
use crate::render::page::{Block, Length, Medium, Page};
use crate::render::reports::{self, summary};

/// The kinds of page that a background task renders.
#[derive(Clone, Copy, PartialEq)]
pub enum ReportKind {
    /// An overview of all of the project's documents.
    Audit,
    /// How the uncommitted changes affect what the tools load.
    Diff,
    /// Where the tools load different text for the same file.
    Drift,
    /// What the agents' transcripts show for the project.
    Usage,
    /// What loaded in the last conversation that touched a file.
    Recorded,
}

/// A report that is ready to run as a background task.
pub struct ReportTask {
    report: ReportKind,
    task: BackgroundTask,
    /// The file or folder for which the page was asked.
    target: Target,
}

impl ReportTask {
    /// Prepares a report on a file's project. Returns `None` unless the file is in a project that may be walked.
    pub fn new(workspace: &mut Workspace, uri: &tower_lsp_server::ls_types::Uri, report: ReportKind) -> Option<Self> {
        let subject = workspace.request_subject(uri)?;
        let mut task = BackgroundTask::of(subject.project)?;
        // A commit changes the diff. Only files that were read are watched, so read git's index to notice commits.
        if report == ReportKind::Diff {
            subject.view().git_index();
        }
        if let Some(agent) = subject.agent.filter(|_| report == ReportKind::Diff) {
            task.tools = ToolChoice::Only(vec![agent.tool().id.into()]);
        }
        task.includes_personal_files = matches!(report, ReportKind::Usage | ReportKind::Recorded)
            || report == ReportKind::Audit && subject.view().personal().is_some();
        Some(Self {
            report,
            task,
            target: subject.target,
        })
    }

    /// Returns the rendered report, or `None` after an internal error.
    pub async fn run(self, format: PageFormat) -> Option<String> {
        let render = move |task: &BackgroundTask, view: &Rc<View>| {
            format.render(&self.report.page(task, view, &self.target, format), &|path, line| {
                project::link(view, &task.client_root, path, line)
            })
        };
        self.task.run(render).await
    }
}

impl ReportKind {
    fn page(self, task: &BackgroundTask, view: &Rc<View>, target: &Target, format: PageFormat) -> Page {
        let audit_title = format!(
            "Agent rules in {}",
            task.client_root.file_name().unwrap_or_default().to_string_lossy()
        );
        let (title, body) = match self {
            ReportKind::Audit => (&*audit_title, Self::audit(task, view, format)),
            ReportKind::Drift => (
                "Where the agents differ",
                reports::drift::page(&Drift::of(view), Medium::Editor, Length::Whole),
            ),
            ReportKind::Usage => (
                reports::usage::TITLE,
                reports::usage::page(view, &usage::usage(view, &task.root.path, None), Length::Whole),
            ),
            ReportKind::Recorded => (
                reports::usage::TITLE,
                reports::usage::one_path::page(view, target, &usage::one_path::recorded(view, &task.root.path, target)),
            ),
            ReportKind::Diff => (
                reports::diff::TITLE,
                Self::diff(task, view)
                    .unwrap_or_else(|cause| vec![Block::text(format!("The change cannot be compared: {cause}."))]),
            ),
        };
        [Block::Title(title.into())].into_iter().chain(body).collect()
    }

    fn audit(task: &BackgroundTask, view: &Rc<View>, format: PageFormat) -> Page {
        match audit::audit(view) {
            audit if audit.document_count == 0 => summary::nothing_found(&format!("in {}", task.root.describe())),
            audit if format == PageFormat::Html => [
                reports::audit::page(&audit, Medium::Editor),
                reports::audit::treemap_blocks(&audit),
            ]
            .concat(),
            audit => reports::audit::page(&audit, Medium::Editor),
        }
    }

    fn diff(task: &BackgroundTask, view: &Rc<View>) -> Result<Page, String> {
        let uncommitted = GitChange::start(&task.root.path, OldState::LastCommit, NewState::WorkingTree)?;
        let diff = diff::in_repository(&uncommitted, view, change::new_findings)?;
        let mut page = reports::diff::page(&diff, Medium::Editor);
        let tools_suffix = match &task.tools {
            ToolChoice::Only(ids) => format!(
                ", for {}",
                Vec::from_iter(ids.iter().filter_map(|id| Some(crate::tools::by_id(id)?.tool().name))).join(", ")
            ),
            _ => String::new(),
        };
        page.insert(
            0,
            Block::faint(format!(
                "The working tree and unsaved edits, against the last commit{tools_suffix}."
            )),
        );
        Ok(page)
    }
}
