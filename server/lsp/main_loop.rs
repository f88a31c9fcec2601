//! The loop that each of the two threads runs: jobs in order of arrival, with background work between them.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc;

use super::outbox::{Outbox, Outgoing};
use super::workspace::{Duty, Workspace};
use crate::db::cancel::{Cancelled, ShouldCancel};

/// How long cancellable work may run before a waiting job cancels it.
const TIME_SLICE: Duration = Duration::from_millis(2);

enum Job {
    /// A job that runs as soon as the thread receives it.
    Urgent(Box<dyn FnOnce(&mut Workspace) + Send>),
    Deferred(DeferredJob),
}

/// A job that waits until the diagnostics are current, and is run again if it is cancelled.
type DeferredJob = Box<dyn FnMut(&mut Workspace, &ShouldCancel) -> Result<(), Cancelled> + Send>;

/// The server's two threads.
#[derive(Clone)]
pub struct Threads {
    /// The thread that answers requests about one path.
    pub main: ThreadHandle,
    /// The thread that checks whole projects, and answers requests that need every file.
    pub worker: ThreadHandle,
}

/// The handle by which jobs are sent to one thread.
#[derive(Clone)]
pub struct ThreadHandle {
    jobs: mpsc::Sender<Job>,
    /// The number of jobs that were sent and not received yet.
    queued_job_count: Arc<AtomicUsize>,
}

/// Starts both threads. Also returns the receiver of the messages that the threads send to the client.
pub fn start() -> io::Result<(Threads, UnboundedReceiver<Outgoing>)> {
    let (outbox, outgoing) = unbounded_channel();
    let threads = Threads {
        main: ThreadHandle::spawn("main loop", Duty::Requests, outbox.clone())?,
        worker: ThreadHandle::spawn("worker", Duty::Diagnostics, outbox)?,
    };
    Ok((threads, outgoing))
}

impl Threads {
    /// Queues the same change for both workspaces.
    pub fn tell(&self, change: impl FnOnce(&mut Workspace) + Clone + Send + 'static) {
        self.worker.tell(change.clone());
        self.main.tell(change);
    }

    /// Makes the worker wait until the main thread has answered the client's first requests. The worker's first check
    /// uses every core, and would delay the first lens.
    pub fn let_first_requests_go_first(&self) {
        /// How long a client takes to send its open files and ask for their lenses.
        const ARRIVAL_TIME: Duration = Duration::from_millis(3);
        const LONGEST_WAIT: Duration = Duration::from_millis(100);
        let main = self.main.clone();
        self.worker.tell(move |_| {
            std::thread::sleep(ARRIVAL_TIME);
            let (has_caught_up, caught_up) = mpsc::channel();
            main.tell(move |_| _ = has_caught_up.send(()));
            let _ = caught_up.recv_timeout(LONGEST_WAIT);
        });
    }
}

impl ThreadHandle {
    fn spawn(name: &str, duty: Duty, outbox: Outbox) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel();
        let handle = Self {
            jobs: sender,
            queued_job_count: Arc::default(),
        };
        let (self_handle, queued_job_count) = (handle.clone(), handle.queued_job_count.clone());
        let send_notice = Arc::new(move |notice| self_handle.tell(|workspace| workspace.handle_notice(notice)));
        let thread = std::thread::Builder::new().name(name.into()).stack_size(16 << 20);
        thread.spawn(move || run(Workspace::new(duty, send_notice, outbox), &jobs, &queued_job_count))?;
        Ok(handle)
    }

    /// Queues a job that has no result.
    pub fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        self.send(Job::Urgent(Box::new(job)));
    }

    /// Queues a job and returns its answer. The job is queued before any await, so it sees exactly the earlier edits.
    pub fn ask<T: Send + 'static, F: FnOnce(&mut Workspace) -> T + Send + 'static>(
        &self,
        job: F,
    ) -> impl Future<Output = jsonrpc::Result<T>> + use<T, F> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |workspace| {
            // The channel is closed if the client has cancelled the request.
            if !reply.is_closed() {
                workspace.apply_disk_changes();
                let _ = reply.send(job(workspace));
            }
        });
        async { answer.await.map_err(|_| jsonrpc::Error::internal_error()) }
    }

    /// Queues a job that must not hold up an edit's diagnostics, and returns its answer.
    pub fn ask_when_idle<T, F>(&self, job: F) -> impl Future<Output = jsonrpc::Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: Fn(&mut Workspace, &ShouldCancel) -> Result<T, Cancelled> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let mut reply = Some(reply);
        self.send(Job::Deferred(Box::new(move |workspace, should_cancel| {
            workspace.apply_disk_changes();
            let result = job(workspace, should_cancel)?;
            let _ = reply.take().map(|reply| reply.send(result));
            Ok(())
        })));
        async { answer.await.map_err(|_| jsonrpc::Error::internal_error()) }
    }

    fn send(&self, job: Job) {
        self.queued_job_count.fetch_add(1, Ordering::Relaxed);
        // The thread ends only with the process.
        let _ = self.jobs.send(job);
    }
}

/// Runs a thread's loop until all senders are gone. Whenever no job is waiting, it runs a step of background work.
fn run(mut workspace: Workspace, jobs: &mpsc::Receiver<Job>, queued_job_count: &Arc<AtomicUsize>) {
    /// How long a stream of jobs may keep the background work from running.
    const LONGEST_DELAY: Duration = Duration::from_millis(50);
    let (mut last_step, mut deferred) = (Instant::now(), VecDeque::new());
    loop {
        let due = if deferred.is_empty() {
            workspace.next_background_work_due()
        } else {
            Some(Instant::now())
        };
        let wait = due.map(|due| due.saturating_duration_since(Instant::now()));
        let received = match wait {
            Some(Duration::ZERO) if last_step.elapsed() > LONGEST_DELAY => Err(RecvTimeoutError::Timeout),
            Some(wait) => jobs.recv_timeout(wait),
            None => jobs.recv().map_err(RecvTimeoutError::from),
        };
        queued_job_count.fetch_sub(usize::from(received.is_ok()), Ordering::Relaxed);
        let ran_background_step = received.is_err();
        match received {
            Ok(Job::Urgent(job)) => drop(run_with_recovery(&mut workspace, Work::Request, job)),
            Ok(Job::Deferred(job)) => deferred.push_back(job),
            Err(RecvTimeoutError::Timeout) => step(&mut workspace, &mut deferred, queued_job_count),
            Err(RecvTimeoutError::Disconnected) => return,
        }
        // Restart the clock for `LONGEST_DELAY`, unless a job has just run while background work was due.
        if ran_background_step || wait != Some(Duration::ZERO) {
            last_step = Instant::now();
        }
    }
}

/// Runs one deferred job, or else some background work. Either is cancelled when another job arrives.
fn step(workspace: &mut Workspace, deferred: &mut VecDeque<DeferredJob>, queued_job_count: &Arc<AtomicUsize>) {
    let (queued_job_count, started) = (queued_job_count.clone(), Instant::now());
    let should_cancel: ShouldCancel =
        Rc::new(move || queued_job_count.load(Ordering::Relaxed) > 0 && started.elapsed() > TIME_SLICE);
    match deferred.pop_front_if(|_| !workspace.has_outdated_diagnostics()) {
        Some(mut job) => {
            if let Some(Err(Cancelled)) =
                run_with_recovery(workspace, Work::Request, |workspace| job(workspace, &should_cancel))
            {
                deferred.push_back(job);
            }
        }
        None => drop(run_with_recovery(workspace, Work::Background, |workspace| {
            workspace.run_next_background_work(&should_cancel)
        })),
    }
}

/// The kind of work that is running, which decides how to recover from a panic.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Request,
    Background,
}

/// Runs `work`. If it panics, resets the workspace and returns `None`.
fn run_with_recovery<T>(workspace: &mut Workspace, kind: Work, work: impl FnOnce(&mut Workspace) -> T) -> Option<T> {
    const LOG_THRESHOLD: Duration = Duration::from_millis(10);
    let started = Instant::now();
    let outcome = catch_unwind(AssertUnwindSafe(|| work(workspace))).ok();
    if started.elapsed() > LOG_THRESHOLD {
        tracing::debug!(?kind, took = ?started.elapsed(), "a long step");
    }
    if outcome.is_none() {
        tracing::error!(?kind, "an internal error occurred, and the projects are reloaded");
        let was_request = kind == Work::Request;
        workspace.recover(was_request);
    }
    outcome
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "it sets up a project")]
mod tests {
    use crate::db::cancel::Cancelled;
    use crate::lsp::outbox::Outgoing;
    use crate::lsp::watch::Notice;
    use crate::lsp::{convert, requests};

    #[tokio::test]
    async fn a_panic_fails_one_request_and_keeps_unsaved_text() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let uri = convert::uri(&folder.path().join("AGENTS.md")).unwrap();
        let (threads, _outgoing) = super::start().unwrap();
        let main_loop = threads.worker;
        let opened_uri = uri.clone();
        main_loop.tell(|workspace| workspace.set_text(opened_uri, 0, "Never saved.".into()));
        assert!(main_loop.ask(|_| panic!("on purpose")).await.is_err());
        assert!(
            main_loop
                .ask(move |workspace| requests::summary(workspace, &uri))
                .await
                .unwrap()
                .unwrap()
                .is_document
        );
    }

    #[tokio::test]
    async fn a_keystroke_and_a_hover_are_answered_while_the_worker_is_busy() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let [document, source] = ["AGENTS.md", "a.ts"].map(|file| convert::uri(&folder.path().join(file)).unwrap());
        let (threads, _outgoing) = super::start().unwrap();
        let (has_started, started) = std::sync::mpsc::channel();
        let _never_done = threads.worker.ask_when_idle(move |_, should_cancel| {
            let _ = has_started.send(());
            while !should_cancel() {}
            Err::<(), _>(Cancelled)
        });
        started.recv().unwrap();

        let typed = document.clone();
        threads.tell(move |workspace| workspace.set_text(typed, 1, "Use tabs.".into()));
        let request = requests::HoverRequest {
            uri: source,
            position: Default::default(),
            may_be_in_document: false,
            may_be_on_mention: false,
            shows_key_rules: true,
        };
        let hover = threads.main.ask(move |workspace| requests::hover(workspace, &request));
        assert!(format!("{:?}", hover.await.unwrap()).contains("Use tabs."));
        let version = threads
            .worker
            .ask(|workspace| workspace.open.values().next().map(|file| file.version));
        assert_eq!(version.await.unwrap(), Some(1));
    }

    #[tokio::test]
    async fn without_watches_it_warns_once_and_looks_again_by_itself() {
        let (threads, mut outgoing) = super::start().unwrap();
        let main_loop = threads.worker;
        let has_rescan_due = main_loop.ask(|workspace| {
            (0..3).for_each(|_| workspace.handle_notice(Notice::Unwatched("none left".into())));
            workspace.next_background_work_due().is_some()
        });
        assert!(has_rescan_due.await.unwrap());
        assert!(matches!(outgoing.try_recv(), Ok(Outgoing::Warning(_))) && outgoing.try_recv().is_err());
    }
}
