//! The one thread that owns the workspace. It runs jobs in the order of their arrival, and background work in
//! short steps between them.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc;

use super::outbox::Outgoing;
use super::workspace::Workspace;
use crate::db::{Pace, Paused};

const STEP: Duration = Duration::from_millis(2);

/// It may leave a rest to be done in steps.
type Job = Box<dyn FnOnce(&mut Workspace) -> Option<Rest> + Send>;
type Rest = Box<dyn FnMut(&mut Workspace, &Pace) -> Result<(), Paused>>;

#[derive(Clone)]
pub struct MainLoop(mpsc::Sender<Job>);

pub fn start() -> io::Result<(MainLoop, UnboundedReceiver<Outgoing>)> {
    let (sender, jobs) = mpsc::channel();
    let (outbox, outgoing) = unbounded_channel();
    let main_loop = MainLoop(sender);
    let itself = main_loop.clone();
    let messenger = Arc::new(move |notice| itself.tell(|workspace| workspace.notice(notice)));
    let thread = std::thread::Builder::new()
        .name("workspace".into())
        .stack_size(16 << 20);
    thread.spawn(move || run(Workspace::new(messenger, outbox), &jobs))?;
    Ok((main_loop, outgoing))
}

impl MainLoop {
    pub fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        self.send(Box::new(|workspace| {
            job(workspace);
            None
        }));
    }

    /// The job is queued by this call, before any await, so it sees exactly the edits that came before it.
    pub fn ask<T: Send + 'static, F: FnOnce(&mut Workspace) -> T + Send + 'static>(
        &self,
        job: F,
    ) -> impl Future<Output = jsonrpc::Result<T>> + use<T, F> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |workspace| {
            // Closed if the request was cancelled meanwhile.
            if !reply.is_closed() {
                workspace.apply_disk_changes();
                let _ = reply.send(job(workspace));
            }
        });
        async { answer.await.map_err(|_| jsonrpc::Error::internal_error()) }
    }

    /// The same for a job that may pause. Later jobs run between its steps, and it keeps its place in a `State`.
    pub fn ask_in_steps<T, State, F>(&self, job: F) -> impl Future<Output = jsonrpc::Result<T>> + use<T, State, F>
    where
        T: Send + 'static,
        State: Default + 'static,
        F: Fn(&mut Workspace, &mut State, &Pace) -> Result<T, Paused> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        self.send(Box::new(move |workspace| {
            let (mut state, mut reply) = (State::default(), Some(reply));
            let mut step = move |workspace: &mut Workspace, pace: &Pace| {
                if reply.as_ref().is_some_and(|reply| !reply.is_closed()) {
                    let result = job(workspace, &mut state, pace)?;
                    let _ = reply.take().map(|reply| reply.send(result));
                }
                Ok(())
            };
            workspace.apply_disk_changes();
            match step(workspace, &Pace::for_moment(STEP)) {
                Ok(()) => None,
                Err(Paused) => Some(Box::new(step)),
            }
        }));
        async { answer.await.map_err(|_| jsonrpc::Error::internal_error()) }
    }

    fn send(&self, job: Job) {
        // The thread ends only with the process.
        let _ = self.0.send(job);
    }
}

fn run(mut workspace: Workspace, jobs: &mpsc::Receiver<Job>) {
    // A stream of jobs must not starve the background work.
    const LONGEST_NEGLECT: Duration = Duration::from_millis(50);
    let mut last_step = Instant::now();
    let mut unfinished = VecDeque::<Rest>::new();
    loop {
        let due = if unfinished.is_empty() {
            workspace.next_step()
        } else {
            Some(Instant::now())
        };
        let wait = due.map(|due| due.saturating_duration_since(Instant::now()));
        let received = match wait {
            Some(Duration::ZERO) if last_step.elapsed() > LONGEST_NEGLECT => Err(RecvTimeoutError::Timeout),
            Some(wait) => jobs.recv_timeout(wait),
            None => jobs.recv().map_err(RecvTimeoutError::from),
        };
        if received.is_err() || wait != Some(Duration::ZERO) {
            last_step = Instant::now();
        }
        match received {
            Ok(job) => unfinished.extend(guarded(&mut workspace, Work::Request, job).flatten()),
            Err(RecvTimeoutError::Timeout) => {
                if let Some(mut rest) = unfinished.pop_front() {
                    let outcome = guarded(&mut workspace, Work::Request, |workspace| {
                        rest(workspace, &Pace::for_moment(STEP))
                    });
                    unfinished.extend((outcome == Some(Err(Paused))).then_some(rest));
                }
                guarded(&mut workspace, Work::Background, |workspace| {
                    workspace.step(&Pace::for_moment(STEP))
                });
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Request,
    Background,
}

/// `None` after a panic.
fn guarded<T>(workspace: &mut Workspace, kind: Work, work: impl FnOnce(&mut Workspace) -> T) -> Option<T> {
    const NOTICEABLE: Duration = Duration::from_millis(10);
    let started = Instant::now();
    let outcome = catch_unwind(AssertUnwindSafe(|| work(workspace))).ok();
    if started.elapsed() > NOTICEABLE {
        tracing::debug!(?kind, took = ?started.elapsed(), "a long step");
    }
    if outcome.is_none() {
        tracing::error!(?kind, "an internal error occurred, and the projects are read afresh");
        workspace.recover(kind == Work::Request);
    }
    outcome
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "it sets up a project")]
mod tests {
    use crate::lsp::outbox::Outgoing;
    use crate::lsp::watch::Notice;
    use crate::lsp::{convert, requests};

    #[tokio::test]
    async fn a_panic_costs_one_request_and_no_buffer() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let uri = convert::uri(&folder.path().join("AGENTS.md")).unwrap();
        let (main_loop, _outgoing) = super::start().unwrap();
        let opened = uri.clone();
        main_loop.tell(|workspace| workspace.set_text(opened, 0, "Never saved.".into()));
        assert!(main_loop.ask(|_| panic!("on purpose")).await.is_err());
        assert!(
            main_loop
                .ask(move |workspace| requests::summary(workspace, &uri))
                .await
                .unwrap()
                .unwrap()["isDocument"]
                == true
        );
    }

    #[tokio::test]
    async fn without_watches_it_warns_once_and_looks_again_by_itself() {
        let (main_loop, mut outgoing) = super::start().unwrap();
        let has_rescan_due = main_loop.ask(|workspace| {
            (0..3).for_each(|_| workspace.notice(Notice::Unwatched("none left".into())));
            workspace.next_step().is_some()
        });
        assert!(has_rescan_due.await.unwrap());
        assert!(matches!(outgoing.try_recv(), Ok(Outgoing::Warning(_))) && outgoing.try_recv().is_err());
    }
}
