//! The one thread that owns the workspace. It runs jobs in the order of their arrival, and background work in
//! short steps between them.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc;

use super::outbox::Outgoing;
use super::workspace::Workspace;

type Job = Box<dyn FnOnce(&mut Workspace) + Send>;

#[derive(Clone)]
pub struct Owner(mpsc::Sender<Job>);

pub fn start() -> io::Result<(Owner, UnboundedReceiver<Outgoing>)> {
    let (sender, jobs) = mpsc::channel();
    let (outbox, outgoing) = unbounded_channel();
    let owner = Owner(sender);
    let itself = owner.clone();
    let thread = std::thread::Builder::new().name("workspace".into()).stack_size(16 << 20);
    thread.spawn(move || run(Workspace::new(itself, outbox), &jobs))?;
    Ok((owner, outgoing))
}

impl Owner {
    pub fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        // The thread ends only with the process.
        let _ = self.0.send(Box::new(job));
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
                workspace.take_in_disk_changes();
                let _ = reply.send(job(workspace));
            }
        });
        async { answer.await.map_err(|_| jsonrpc::Error::internal_error()) }
    }
}

fn run(mut workspace: Workspace, jobs: &mpsc::Receiver<Job>) {
    // A stream of jobs must not starve the background work.
    const LONGEST_NEGLECT: Duration = Duration::from_millis(50);
    let mut last_step = Instant::now();
    loop {
        let wait = workspace.next_step().map(|due| due.saturating_duration_since(Instant::now()));
        let received = match wait {
            Some(Duration::ZERO) if last_step.elapsed() > LONGEST_NEGLECT => Err(RecvTimeoutError::Timeout),
            Some(wait) => jobs.recv_timeout(wait),
            None => jobs.recv().map_err(RecvTimeoutError::from),
        };
        if received.is_err() || wait != Some(Duration::ZERO) {
            last_step = Instant::now();
        }
        let is_job = received.is_ok();
        let outcome = match received {
            Ok(job) => catch_unwind(AssertUnwindSafe(|| job(&mut workspace))),
            Err(RecvTimeoutError::Timeout) => catch_unwind(AssertUnwindSafe(|| workspace.step())),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if outcome.is_err() {
            workspace.recover(is_job);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::convert;
    use super::super::outbox::Outgoing;
    use super::super::watch::Notice;

    #[tokio::test]
    async fn a_panic_costs_one_request_and_no_buffer() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let uri = convert::uri(&folder.path().join("AGENTS.md")).unwrap();
        let (owner, _outgoing) = super::start().unwrap();
        let opened = uri.clone();
        owner.tell(|workspace| workspace.set_text(opened, 0, "Never saved.".into()));
        assert!(owner.ask(|_| panic!("on purpose")).await.is_err());
        assert!(owner.ask(move |workspace| workspace.chain_lens(&uri)).await.unwrap().is_some());
    }

    #[tokio::test]
    async fn without_watches_it_warns_once_and_looks_again_by_itself() {
        let (owner, mut outgoing) = super::start().unwrap();
        let has_rescan_due = owner.ask(|workspace| {
            (0..3).for_each(|_| workspace.notice(Notice::Unwatched("none left".into())));
            workspace.next_step().is_some()
        });
        assert!(has_rescan_due.await.unwrap());
        assert!(matches!(outgoing.try_recv(), Ok(Outgoing::Warning(_))) && outgoing.try_recv().is_err());
    }
}
