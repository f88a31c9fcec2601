//! The pages about a whole project. They take git, or every file, so each is made on a thread and a view of its own.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use tokio::sync::oneshot;

use super::project;
use super::workspace::Workspace;
use crate::analysis::drift::Drift;
use crate::analysis::{audit, diff};
use crate::model::RealPath;
use crate::project::changes::{End, Start};
use crate::project::root::Root;
use crate::project::{Buffer, ToolChoice, View, WorkingTree};
use crate::render::drift::Length;
use crate::render::page::{Block, Medium, Page};
use crate::render::{self, markdown, summary};

#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Audit,
    Diff,
    Drift,
}

/// All that the thread needs.
pub struct Job {
    report: Report,
    root: Root,
    spelling: PathBuf,
    tools: ToolChoice,
    unsaved: Vec<(String, Buffer)>,
}

impl Job {
    /// `None` where the file is in no project.
    pub fn new(workspace: &mut Workspace, uri: &tower_lsp_server::ls_types::Uri, report: Report) -> Option<Self> {
        let subject = workspace.subject(uri).filter(|subject| subject.project.may_walk())?;
        // A commit changes the diff, and this has the index watched.
        if report == Report::Diff {
            subject.view().git_index();
        }
        let only_agent = subject
            .agent
            .filter(|_| report == Report::Diff)
            .map(|agent| ToolChoice::Only(vec![agent.tool().id.into()]));
        Some(Self {
            report,
            root: subject.project.root.clone(),
            spelling: subject.project.spelling.clone(),
            tools: only_agent.unwrap_or_else(|| subject.view().tools.clone()),
            unsaved: subject.view().unsaved_files(),
        })
    }

    /// One at a time, and none that nobody waits for any more.
    pub async fn run(self) -> Option<String> {
        static TURN: Mutex<()> = Mutex::new(());
        let (reply, answer) = oneshot::channel();
        let work = move || {
            let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
            if !reply.is_closed() {
                let _ = reply.send(markdown::write(&self.page(), &|path, line| {
                    project::link(&self.spelling, path, line)
                }));
            }
        };
        std::thread::Builder::new()
            .name("report".into())
            .stack_size(16 << 20)
            .spawn(work)
            .ok()?;
        answer.await.ok()
    }

    fn page(&self) -> Page {
        let view = Rc::new(View::live(WorkingTree::new(&self.root.path), self.tools.clone()));
        for (file, buffer) in &self.unsaved {
            view.set_buffer(&RealPath::resolved(file), Some(buffer.clone()));
        }
        let (title, body) = match self.report {
            Report::Audit => ("Audit", self.audit(&view)),
            Report::Drift => (
                "Where the agents differ",
                render::drift::page(&Drift::of(&view), Length::Whole),
            ),
            Report::Diff => (
                render::diff::TITLE,
                self.diff(&view)
                    .unwrap_or_else(|cause| vec![Block::text(format!("That cannot be told: {cause}."))]),
            ),
        };
        [Block::Title(title.into())].into_iter().chain(body).collect()
    }

    fn audit(&self, view: &Rc<View>) -> Page {
        match audit::audit(view) {
            audit if audit.documents == 0 => summary::nothing_found(&format!("in {}", self.root.describe())),
            audit => render::audit::page(&audit, Medium::Editor),
        }
    }

    fn diff(&self, view: &Rc<View>) -> Result<Page, String> {
        let diff = diff::in_repository(&self.root.path, view, &Start::LastCommit, &End::WorkingTree)?;
        let mut page = render::diff::page(&diff, Medium::Editor);
        let only = match &self.tools {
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
