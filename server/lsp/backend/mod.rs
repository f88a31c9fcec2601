//! The LSP handlers.
//!
//! Each queues its work on the main thread or the worker before its first await, which keeps edits in order. On a
//! thread's handle, `tell` queues a job with no result, and `ask` queues a job and returns its result.

mod configuration;
mod hover;
mod lenses;
mod pages;
mod plans;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ropey::Rope;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::capabilities::{self, ClientSupport};
use super::commands::{
    AUDIT, COMPARE, DIFF, DRIFT, EXPLAIN, FOLLOW_MOVES, GOVERNED, OPEN, RECORDED, SPLIT, SYNC, UNDO, UNIFY, USAGE,
    USE_VERSION,
};
use super::main_loop::Threads;
use super::outbox::{self, Outgoing};
use super::plans::{History, PlanRequest};
use super::protocol::ConfigurationOptions;
use super::requests::{self, ActionRequest, PageKind};
use super::settings::{self, EditorSettings};
use super::watch::Notice;
use super::{client_process, convert, handlers};
use crate::host::root;

/// The [`LanguageServer`] implementation, which forwards work to the main thread and the worker.
#[derive(Clone)]
pub struct Backend {
    pub(super) client: Client,
    pub(super) threads: Threads,
    session: Arc<Mutex<ClientState>>,
    was_shut_down: Arc<AtomicBool>,
}

/// The state that lets a handler answer without waiting for either thread, as for a hover with nothing to show.
#[derive(Default)]
pub(super) struct ClientState {
    pub client_support: ClientSupport,
    initialization_options: Value,
    settings: EditorSettings,
    /// The text of each open file, by URI.
    pub texts: HashMap<String, Rope>,
    /// The plans that the server has written, for undo and redo.
    pub history: History,
    /// The most recent lens that says how many files a document applies to, by the URI of each open document.
    count_lenses: HashMap<String, CodeLens>,
    /// The client's workspace folders.
    folders: Vec<PathBuf>,
    /// The threads' messages for the client. `initialized` takes the receiver and starts forwarding them.
    outgoing: Option<UnboundedReceiver<Outgoing>>,
}

impl Backend {
    pub fn new(
        client: Client,
        threads: Threads,
        outgoing: UnboundedReceiver<Outgoing>,
        was_shut_down: Arc<AtomicBool>,
    ) -> Self {
        let session = ClientState {
            outgoing: Some(outgoing),
            ..ClientState::default()
        };
        Self {
            client,
            threads,
            session: Arc::new(Mutex::new(session)),
            was_shut_down,
        }
    }

    pub(super) fn session(&self) -> MutexGuard<'_, ClientState> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether `line` is the file's first line, or only blank lines come before it.
    fn is_at_top(&self, uri: &Uri, line: u32) -> bool {
        line == 0
            || self
                .session()
                .texts
                .get(uri.as_str())
                .is_some_and(|text| convert::is_at_top(text, line))
    }

    /// Reports changed files to both threads. The client may notice before the watcher does, as on a network disk.
    pub(super) fn schedule_refresh<'a>(&self, uris: impl Iterator<Item = &'a Uri>) {
        let paths: Vec<_> = uris.filter_map(convert::file_path).collect();
        self.threads.tell(move |workspace| {
            workspace.handle_notice(Notice::Changed(
                paths
                    .iter()
                    .map(|path| root::with_folder_links_resolved(path))
                    .collect(),
            ))
        });
    }
}

fn folder_paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders
        .iter()
        .filter_map(|folder| convert::file_path(&folder.uri))
        .collect()
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut client_support = ClientSupport::of(&params.capabilities);
        // Helix supports `window/showDocument` without declaring it.
        client_support.shows_documents |= params.client_info.is_some_and(|client| client.name == "helix");
        if let Some(process) = params.process_id {
            client_process::exit_when_process_ends(process);
        }
        #[expect(deprecated, reason = "clients without workspace folders still send only this")]
        let legacy_root = params
            .root_uri
            .as_ref()
            .and_then(convert::file_path)
            .or_else(|| params.root_path.map(Into::into));
        let folders = params
            .workspace_folders
            .as_deref()
            .map(folder_paths)
            .filter(|folders| !folders.is_empty());
        let mut session = self.session();
        session.client_support = client_support;
        session.initialization_options = params.initialization_options.unwrap_or_default();
        session.folders = folders.unwrap_or_else(|| legacy_root.into_iter().collect());
        self.threads
            .tell(move |workspace| workspace.client_support = client_support);
        let server_info = Some(ServerInfo {
            name: "whichrules".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        });
        Ok(InitializeResult {
            capabilities: capabilities::of_server(client_support),
            server_info,
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.threads.let_first_requests_go_first();
        self.configure(&Value::Null, /* by_folder */ &[]);
        self.pull_configuration(None);
        let mut session = self.session();
        let folders = session.folders.clone();
        self.threads.tell(|workspace| workspace.change_folders(folders, &[]));
        if let Some(outgoing) = session.outgoing.take() {
            tokio::spawn(outbox::deliver(self.client.clone(), session.client_support, outgoing));
        }
        if session.client_support.registers_configuration {
            let (client, method) = (self.client.clone(), "workspace/didChangeConfiguration");
            let options = ConfigurationOptions {
                section: settings::SECTION,
            };
            let register_options = serde_json::to_value(options).ok();
            let registration = Registration {
                id: method.into(),
                method: method.into(),
                register_options,
            };
            tokio::spawn(async move { client.register_capability(vec![registration]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let our_section = params.settings.get(settings::SECTION).unwrap_or(&params.settings);
        // Some clients send the new settings in the notification. Others only signal that the server should request
        // them.
        let contains_settings = settings::KEYS.iter().any(|key| our_section.get(key).is_some());
        let can_pull = self.session().client_support.gives_configuration;
        if can_pull && (!contains_settings || self.session().folders.len() > 1) {
            self.pull_configuration(contains_settings.then(|| our_section.clone()));
        } else if contains_settings || our_section.as_object().is_some_and(serde_json::Map::is_empty) {
            self.configure(our_section, /* by_folder */ &[]);
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (folder_paths(&params.event.added), folder_paths(&params.event.removed));
        {
            let mut session = self.session();
            session.folders.retain(|folder| !removed.contains(folder));
            session.folders.extend_from_slice(&added);
        }
        self.threads
            .tell(move |workspace| workspace.change_folders(added, &removed));
        self.pull_configuration(None);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.schedule_refresh(params.changes.iter().map(|change| &change.uri));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        let uri = params.text_document.uri;
        self.schedule_refresh([&uri].into_iter());
        let (backend, saved_uri) = (self.clone(), uri.clone());
        self.threads.tell(move |workspace| workspace.mark_unedited(&saved_uri));
        let reversals = self.reversals_after_save(&uri);
        tokio::spawn(async move { backend.reverse_all(reversals).await });
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let text = Rope::from(text);
        let mut session = self.session();
        session.texts.insert(uri.as_str().into(), text.clone());
        // Some editors load a changed file by closing it and opening it again.
        if let Some(path) = convert::file_path(&uri) {
            session.history.detect_editor_undo_or_redo(&path, &text);
        }
        self.threads
            .tell(move |workspace| workspace.set_text(uri, version, text));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let mut session = self.session();
        let unit = session.client_support.column_unit;
        let Some(text) = session.texts.get_mut(uri.as_str()) else {
            return;
        };
        for change in params.content_changes {
            convert::apply_change(text, change, unit);
        }
        let text = text.clone();
        if let Some(path) = convert::file_path(&uri) {
            session.history.detect_editor_undo_or_redo(&path, &text);
        }
        self.threads
            .tell(move |workspace| workspace.set_text(uri, version, text));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().texts.remove(params.text_document.uri.as_str());
        self.session().count_lenses.remove(params.text_document.uri.as_str());
        self.threads
            .tell(move |workspace| workspace.close(&params.text_document.uri));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position_params;
        self.hover_at(text_document.uri, position).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = params.text_document.uri;
        if self.session().settings.hides_lens {
            return Ok(Some(Vec::new()));
        }
        self.lenses(uri).await.map(Some)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (uri, requested_kinds) = (params.text_document.uri, params.context.only);
        let wants_explanation = requested_kinds.is_none() && self.is_at_top(&uri, params.range.start.line);
        let is_requested_by_kind = |kind: CodeActionKind| {
            requested_kinds
                .iter()
                .flatten()
                .any(|requested_kind| kind.as_str().starts_with(requested_kind.as_str()))
        };
        let is_wanted =
            |kind| convert::may_be_document(&uri) && (requested_kinds.is_none() || is_requested_by_kind(kind));
        let (wants_fixes, wants_split) = (
            is_wanted(CodeActionKind::QUICKFIX),
            is_wanted(CodeActionKind::REFACTOR_EXTRACT),
        );
        if !wants_explanation && !wants_fixes && !wants_split {
            return Ok(Some(Vec::new()));
        }
        let request = ActionRequest {
            uri: uri.clone(),
            quick_fix_range: wants_fixes.then_some(params.range),
            wants_explain_action: wants_explanation,
            // The flag says whether the client asked for refactorings by kind.
            split_line_and_is_asked_for: wants_split.then_some((params.range.start.line, requested_kinds.is_some())),
        };
        let (quick_fixes, other_actions) = self
            .threads
            .worker
            .ask(move |workspace| requests::actions(workspace, &request))
            .await?;
        let mut actions = CodeActionResponse::new();
        if let Some(quick_fixes) = quick_fixes {
            actions.extend(quick_fixes.actions().await.into_iter().map(Into::into));
        }
        actions.extend(other_actions);
        // If a diagnostic may be due to a moved file, offer to update the rule documents for the moves.
        let mut move_diagnostics = params.context.diagnostics;
        move_diagnostics.retain(|diagnostic| wants_fixes && handlers::plans::may_be_caused_by_move(diagnostic));
        if !move_diagnostics.is_empty()
            && self.session().client_support.takes_action_literals
            && let Ok(planner) = self.planner(uri.clone()).await
            && let Some(Ok(proposal)) = planner.plan(PlanRequest::FollowMoves).await
        {
            actions.push(
                handlers::plans::renames_action(&uri, proposal.edit, &proposal.outcome_message, move_diagnostics)
                    .into(),
            );
        }
        Ok(Some(actions))
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        self.before_moves(&params.files).await
    }

    async fn did_rename_files(&self, params: RenameFilesParams) {
        if self.session().client_support.lets_server_write {
            self.after_moves(&params.files).await;
        }
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position;
        if !convert::may_be_document(&text_document.uri) {
            return Ok(None);
        }
        self.threads
            .main
            .ask(move |workspace| requests::completions(workspace, &text_document.uri, position).map(Into::into))
            .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        let uri = params.text_document.uri;
        self.threads
            .main
            .ask(move |workspace| requests::links(workspace, &uri))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position_params;
        let uri = text_document.uri;
        if !convert::may_be_document(&uri) {
            return Ok(None);
        }
        let worker_copy = uri.clone();
        if let Some(target) = self
            .threads
            .main
            .ask(move |workspace| requests::link_target(workspace, &uri, position))
            .await?
        {
            return Ok(Some(target.into()));
        }
        let declarations = self
            .threads
            .worker
            .ask(move |workspace| requests::declarations(workspace, &worker_copy, position));
        Ok(declarations.await?.map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        if !convert::may_be_document(&params.text_document_position.text_document.uri) {
            return Ok(None);
        }
        self.threads
            .worker
            .ask(move |workspace| requests::references(workspace, &params))
            .await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let uri = file_uri(params.arguments.first()).ok_or_else(|| {
            Error::invalid_params(format!("{} takes a file's URI as its first argument", params.command))
        })?;
        let second_argument = params.arguments.get(1);
        match params.command.as_str() {
            OPEN => self.show(
                uri,
                second_argument
                    .and_then(Value::as_u64)
                    .and_then(|line| line.try_into().ok()),
            ),
            // Our plug-ins show both files side by side. LSP cannot request that, so other clients open the second
            // file.
            COMPARE => self.show(file_uri(second_argument).unwrap_or(uri), None),
            EXPLAIN => self.show_page(uri, PageKind::Explain).await?,
            GOVERNED => self.show_page(uri, PageKind::Governed).await?,
            AUDIT => self.show_page(uri, PageKind::Audit).await?,
            DIFF => self.show_page(uri, PageKind::Diff).await?,
            USAGE => self.show_page(uri, PageKind::Usage).await?,
            RECORDED => self.show_page(uri, PageKind::Recorded).await?,
            DRIFT => self.show_page(uri, PageKind::Drift).await?,
            SPLIT => {
                let (heading, globs) = serde_json::from_value(params.arguments[1..].into()).map_err(|_| {
                    Error::invalid_params(format!("{SPLIT} takes a URI, a heading and a list of globs"))
                })?;
                return self.apply_plan(uri, PlanRequest::Split { heading, globs }).await;
            }
            SYNC => return self.apply_plan(uri, PlanRequest::Sync).await,
            FOLLOW_MOVES => return self.apply_plan(uri, PlanRequest::FollowMoves).await,
            UNIFY => return self.unify(uri).await,
            USE_VERSION => {
                let other = params.arguments.get(1).and_then(Value::as_str).map(String::from);
                let other =
                    other.ok_or_else(|| Error::invalid_params("the second argument must be the other copy's path"))?;
                return self.apply_plan(uri, PlanRequest::UseVersion { other }).await;
            }
            UNDO => return self.undo(uri).await,
            other => return Err(Error::invalid_params(format!("{other} is not a command of whichrules"))),
        }
        Ok(None)
    }
}

/// Parses a command's argument as a `file:` URI.
fn file_uri(argument: Option<&Value>) -> Option<Uri> {
    convert::file_uri(argument?.as_str()?)
}
