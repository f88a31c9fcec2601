//! Work on a whole project. It takes git, or every file, so it is done on a thread and a view of its own.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use tokio::sync::oneshot;
use tower_lsp_server::ls_types::Uri;

use super::convert;
use super::project::Project;
use crate::db::{Buffer, Personal, ToolChoice, View};
use crate::host::WorkingTree;
use crate::host::root::{self, Root};
use crate::model::RealPath;

/// All that the thread needs.
pub struct BackgroundTask {
    pub root: Root,
    pub spelling: PathBuf,
    pub tools: ToolChoice,
    /// Plans and comparisons are for the whole team.
    pub is_personal: bool,
    unsaved: Vec<(String, Buffer)>,
}

impl BackgroundTask {
    /// `None` for a folder that must not be walked.
    pub fn of(project: &Project) -> Option<Self> {
        project.may_walk().then(|| Self {
            root: project.root.clone(),
            spelling: project.spelling.clone(),
            tools: project.view.tools.clone(),
            is_personal: false,
            unsaved: project.view.unsaved_files(),
        })
    }

    /// The project as it is on the disk.
    pub fn without_unsaved(self) -> Self {
        Self {
            unsaved: Vec::new(),
            ..self
        }
    }

    pub fn uri(&self, path: &str) -> Option<Uri> {
        convert::uri(&root::absolute(&self.spelling, path))
    }

    /// One at a time, and none that nobody waits for any more.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce(&Self, &Rc<View>) -> T + Send + 'static) -> Option<T> {
        static TURN: Mutex<()> = Mutex::new(());
        let (reply, answer) = oneshot::channel();
        let in_turn = move || {
            let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
            if !reply.is_closed() {
                let _ = reply.send(work(&self, &self.view()));
            }
        };
        std::thread::Builder::new()
            .name("detached".into())
            .stack_size(16 << 20)
            .spawn(in_turn)
            .ok()?;
        answer.await.ok()
    }

    fn view(&self) -> Rc<View> {
        let personal = self.is_personal.then(|| Personal::of_this_process(None)).flatten();
        let view = Rc::new(View::live(WorkingTree::new(&self.root.path), self.tools.clone()).with_personal(personal));
        for (file, buffer) in &self.unsaved {
            view.set_buffer(&RealPath::resolved(file), Some(buffer.clone()));
        }
        view
    }
}
