//! Carries out `split`, `sync` and renames for an editor.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::Backend;
use crate::host::root;
use crate::lsp::plans::history::{PlanWrites, Reversal};
use crate::lsp::plans::planner::{Planner, Proposal, Request};
use crate::lsp::protocol::WroteParams;
use crate::lsp::{convert, workspace_edit};
use crate::model::words::{code, series};

/// The result of a command whose files the server has written itself.
const NOTHING_TO_SAVE: Value = Value::Array(Vec::new());

/// The notification that tells one of our plug-ins to reload the files that the server wrote.
pub enum Wrote {}

impl notification::Notification for Wrote {
    type Params = WroteParams;
    const METHOD: &'static str = "whichrules/wrote";
}

impl Backend {
    pub(super) async fn planner(&self, uri: Uri) -> Result<Planner> {
        let failure = Error::invalid_params(format!("{} is not a file in a project", uri.as_str()));
        self.threads
            .main
            .ask(move |workspace| Planner::at(workspace, &uri))
            .await?
            .ok_or(failure)
    }

    /// Plans and applies a request.
    /// Returns the URIs of the files that the client must save, or `None` if nothing changed.
    pub(super) async fn apply_plan(&self, uri: Uri, mut request: Request) -> Result<Option<Value>> {
        let mut accepted = Vec::new();
        let proposal = loop {
            let planned = self.planner(uri.clone()).await?.plan(request).await;
            let proposal = match planned.ok_or_else(Error::internal_error)? {
                Ok(proposal) => proposal,
                Err(cause) => return Ok(self.refuse(&cause).await),
            };
            if proposal.costs.iter().all(|cost| accepted.contains(cost)) {
                break proposal;
            }
            if !self.is_accepted(&proposal).await {
                return Ok(None);
            }
            (accepted, request) = (proposal.costs, proposal.request);
        };
        if proposal.entry.writes.is_empty() {
            self.say(MessageType::INFO, &format!("Nothing to write. {}", proposal.result))
                .await;
            return Ok(None);
        }
        let message = format!("{} {}", proposal.entry.describe(), proposal.result);
        let Some(edit) = proposal.edit else {
            return Ok(match self.write(proposal.entry).await {
                Ok(()) => self.say(MessageType::INFO, &message).await.or(Some(NOTHING_TO_SAVE)),
                Err(failure) => self.say(MessageType::WARNING, &failure).await,
            });
        };
        let edited = workspace_edit::edited_files(&edit);
        Ok(
            match self
                .client
                .apply_edit(edit)
                .await
                .is_ok_and(|response| response.applied)
            {
                true => self.say(MessageType::INFO, &message).await.or(Some(edited)),
                false => {
                    self.say(MessageType::WARNING, "The editor did not apply the edit.")
                        .await
                }
            },
        )
    }

    async fn is_accepted(&self, proposal: &Proposal) -> bool {
        let accept_label = match proposal.request {
            Request::Split { .. } => "Move anyway",
            _ => "Sync anyway",
        };
        let action = |title: &str| MessageActionItem {
            title: title.into(),
            properties: Default::default(),
        };
        let question = format!("Nothing has been changed yet. {}", proposal.costs.join(" "));
        let answer = self.client.show_message_request(
            MessageType::WARNING,
            question,
            Some(vec![action(accept_label), action("Cancel")]),
        );
        matches!(answer.await, Ok(Some(answer)) if answer.title == accept_label)
    }

    /// Returns the edits that update the rules for some moves, for a client that applies them along with the moves.
    pub(super) async fn before_moves(&self, files: &[FileRename]) -> Result<Option<WorkspaceEdit>> {
        let mut edits = Vec::new();
        for (planner, moves) in self.planners_for(files).await? {
            let Some((edit, losses)) = planner.before_moves(moves).await else {
                continue;
            };
            edits.extend(edit);
            self.warn_of_move_problems(losses);
        }
        Ok(workspace_edit::joined(edits))
    }

    /// Writes the edits that update the rules after some moves. Reversing an earlier move restores the earlier text.
    pub(super) async fn after_moves(&self, files: &[FileRename]) {
        // Handle one move at a time, so that a move that is undone at once finds the first move's edits on disk.
        static MOVE_LOCK: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _guard = MOVE_LOCK.lock().await;
        for (planner, moves) in self.planners_for(files).await.unwrap_or_default() {
            let inverse = self.session().history.inverse_of_move(planner.root(), &moves);
            let Some((entry, problems)) = planner.after_moves(moves, inverse).await else {
                continue;
            };
            if !entry.writes.is_empty() {
                let message = format!("The rules follow the move. {}", entry.describe());
                match self.write(entry).await {
                    Ok(()) => self.say(MessageType::INFO, &message).await,
                    Err(failure) => self.say(MessageType::WARNING, &failure).await,
                };
            }
            self.warn_of_move_problems(problems);
        }
    }

    async fn planners_for(&self, files: &[FileRename]) -> Result<Vec<(Planner, Vec<(String, String)>)>> {
        let uri = convert::file_uri;
        let moves: Vec<(Uri, Uri)> = files
            .iter()
            .filter_map(|file| uri(&file.old_uri).zip(uri(&file.new_uri)))
            .collect();
        self.threads
            .main
            .ask(move |workspace| Planner::for_moves(workspace, &moves))
            .await
    }

    fn warn_of_move_problems(&self, losses: Vec<String>) {
        if !losses.is_empty() {
            let (client, message) = (self.client.clone(), format!("After this move, {}", losses.join(" ")));
            tokio::spawn(async move { client.show_message(MessageType::WARNING, message).await });
        }
    }

    /// Undoes the last split or sync that the server wrote in the project.
    pub(super) async fn undo(&self, uri: Uri) -> Result<Option<Value>> {
        let planner = self.planner(uri).await?;
        let Some(reversal) = self.session().history.last_undo(planner.root()) else {
            return Ok(self.say(MessageType::INFO, "There is no split or sync to undo.").await);
        };
        match planner.unsaved_among(&reversal.entry.writes) {
            Some(cause) => Ok(self.refuse(&cause).await),
            None => Ok(self.reverse(reversal).await.then_some(NOTHING_TO_SAVE)),
        }
    }

    /// Returns the writes that undo or redo a plan's other files, if the user has saved an undo or redo of one of them.
    pub(super) fn reversals_after_save(&self, uri: &Uri) -> Vec<Reversal> {
        let mut session = self.session();
        let saved = convert::file_path(uri).zip(session.texts.get(uri.as_str()).cloned());
        saved.map_or_else(Vec::new, |(path, text)| session.history.after_save(&path, &text))
    }

    pub(super) async fn reverse_all(&self, reversals: Vec<Reversal>) {
        for reversal in reversals {
            if !self.reverse(reversal).await {
                break;
            }
        }
    }

    async fn reverse(&self, reversal: Reversal) -> bool {
        let (verb, name) = (if reversal.is_redo { "redo" } else { "undo" }, reversal.entry.name);
        match self.write_files(&reversal.entry).await {
            Ok(()) => {
                self.session().history.mark(&reversal);
                let done = if reversal.is_redo { "Redid" } else { "Undid" };
                self.say(
                    MessageType::INFO,
                    &format!("{done} the {name}. {}", reversal.entry.describe()),
                )
                .await;
                true
            }
            Err(failure) => {
                let files = series(reversal.entry.writes.iter().map(|write| code(&write.file)), "and");
                self.say(
                    MessageType::WARNING,
                    &format!("Cannot {verb} the {name} in {files}. {failure}"),
                )
                .await;
                false
            }
        }
    }

    async fn write(&self, entry: PlanWrites) -> std::result::Result<(), String> {
        self.write_files(&entry).await?;
        self.session().history.record(entry);
        Ok(())
    }

    async fn write_files(&self, entry: &PlanWrites) -> std::result::Result<(), String> {
        let written = entry.clone();
        let outcome = tokio::task::spawn_blocking(move || written.write()).await;
        let paths: Vec<PathBuf> = entry
            .writes
            .iter()
            .map(|write| root::absolute(&entry.root, &write.file))
            .collect();
        let uris: Vec<Uri> = paths.iter().filter_map(|path| convert::uri(path)).collect();
        self.schedule_refresh(uris.iter());
        if self.session().client_support.lets_server_write {
            self.client.send_notification::<Wrote>(WroteParams { uris }).await;
        }
        outcome.unwrap_or_else(|_| Err("An internal error occurred.".into()))
    }

    async fn refuse(&self, cause: &str) -> Option<Value> {
        self.say(MessageType::WARNING, &format!("Nothing was changed. {cause}"))
            .await
    }

    /// Shows a message, and returns the result of a command that leaves nothing for the client to save.
    async fn say(&self, kind: MessageType, message: &str) -> Option<Value> {
        self.client.show_message(kind, message.trim()).await;
        None
    }
}
