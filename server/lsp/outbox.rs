//! Sends server-initiated messages. Requests to the client are spawned, so a slow client never blocks the server.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::{Notification, Progress};
use tower_lsp_server::ls_types::*;

use super::capabilities::ClientSupport;
use super::protocol::ChangedParams;
use crate::host::IoStats;
use crate::model::words::count;

/// A message from a workspace to the client.
pub enum Outgoing {
    Diagnostics(PublishDiagnosticsParams),
    /// A signal that the code lenses and other answers that the client holds may be out of date.
    AnswersOutdated,
    /// A warning to show to the user.
    Warning(String),
    /// A directory walk of the named project has started. The channel is closed when the walk ends.
    ShowWalkProgress(String, oneshot::Receiver<()>),
}

/// The channel on which a workspace queues messages for the client.
pub type Outbox = mpsc::UnboundedSender<Outgoing>;

/// The notification that tells our plug-ins to request their data again.
enum Changed {}

impl Notification for Changed {
    type Params = ChangedParams;
    const METHOD: &'static str = "whichrules/changed";
}

/// Forwards queued messages to the client until the channel closes.
pub async fn deliver(client: Client, client_support: ClientSupport, mut outgoing: mpsc::UnboundedReceiver<Outgoing>) {
    let (changes, change_receiver) = mpsc::channel(1);
    tokio::spawn(announce_changes(client.clone(), client_support, change_receiver));
    let mut walk_count = 0;
    while let Some(message) = outgoing.recv().await {
        match message {
            Outgoing::Diagnostics(file) => {
                client
                    .publish_diagnostics(file.uri, file.diagnostics, file.version)
                    .await
            }
            // If the channel is full, an announcement is already queued.
            Outgoing::AnswersOutdated => {
                let _ = changes.try_send(());
            }
            Outgoing::Warning(text) => client.show_message(MessageType::WARNING, text).await,
            Outgoing::ShowWalkProgress(project_name, walk_end) if client_support.shows_progress => {
                walk_count += 1;
                tokio::spawn(report_walk(
                    client.clone(),
                    ProgressToken::String(format!("whichrules/walk/{walk_count}")),
                    project_name,
                    walk_end,
                ));
            }
            Outgoing::ShowWalkProgress(..) => {}
        }
    }
}

/// Tells the client to refresh after each change, with a pause in between so that a burst causes few refreshes.
async fn announce_changes(client: Client, client_support: ClientSupport, mut changes: mpsc::Receiver<()>) {
    const ANNOUNCEMENT_GAP: Duration = Duration::from_millis(100);
    const REFRESH_TIMEOUT: Duration = Duration::from_secs(1);
    while changes.recv().await.is_some() {
        if client_support.wants_changed_notification {
            client.send_notification::<Changed>(ChangedParams {}).await;
        }
        if client_support.refreshes_lenses {
            let (client, (reply_sender, reply)) = (client.clone(), oneshot::channel());
            // tower-lsp-server panics if a request is dropped before its reply, so the timeout is on a channel instead.
            tokio::spawn(async move { reply_sender.send(client.code_lens_refresh().await) });
            let _ = tokio::time::timeout(REFRESH_TIMEOUT, reply).await;
        }
        tokio::time::sleep(ANNOUNCEMENT_GAP).await;
    }
}

/// Shows a progress indicator with the number of folders listed so far, until `walk_end` is closed.
async fn report_walk(client: Client, token: ProgressToken, project_name: String, mut walk_end: oneshot::Receiver<()>) {
    if client.create_work_done_progress(token.clone()).await.is_err() {
        return;
    }
    let send = |value| {
        client.send_notification::<Progress>(ProgressParams {
            token: token.clone(),
            value: ProgressParamsValue::WorkDone(value),
        })
    };
    let title = format!("Finding agent rules in {project_name}");
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
        title,
        ..Default::default()
    }))
    .await;
    let folders_at_start = IoStats::so_far().folders;
    while tokio::time::timeout(Duration::from_millis(100), &mut walk_end)
        .await
        .is_err()
    {
        let message = Some(count(IoStats::so_far().folders - folders_at_start, "folder"));
        send(WorkDoneProgress::Report(WorkDoneProgressReport {
            message,
            ..Default::default()
        }))
        .await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
