//! Reads the client's capabilities, and declares the server's.

use tower_lsp_server::ls_types::*;

use super::commands;
use crate::syntax::lines::Unit;

/// The client capabilities that the server depends on.
#[derive(Clone, Copy, Default)]
pub struct ClientSupport {
    /// The unit in which the client counts columns.
    pub column_unit: Unit,
    /// Whether the client answers `workspace/configuration`.
    pub gives_configuration: bool,
    /// Whether the server can register dynamically for `workspace/didChangeConfiguration`.
    pub registers_configuration: bool,
    /// Whether the client supports `workspace/codeLens/refresh`.
    pub refreshes_lenses: bool,
    pub shows_progress: bool,
    /// Whether the client supports `window/showDocument`.
    pub shows_documents: bool,
    /// Whether the client shows a diagnostic's related information.
    pub shows_related: bool,
    /// Whether the client renders Markdown in hovers.
    pub hovers_markdown: bool,
    /// Whether the client accepts code action literals. Otherwise a code action can only be a command.
    pub takes_action_literals: bool,
    /// Whether a workspace edit may rename files.
    pub renames_files: bool,
    /// Whether a workspace edit may delete files.
    pub deletes_files: bool,
    /// Whether a workspace edit may use `documentChanges`.
    pub takes_document_changes: bool,
    /// Whether the client is sent a plan as an edit. Otherwise the server writes the plan to disk.
    pub applies_plans_as_edits: bool,
    /// Whether the client is one of our plug-ins, which let the server write every plan and then reload the files.
    pub lets_server_write: bool,
    pub shows_disabled_actions: bool,
    /// Whether the client wants the `whichrules/changed` notification when earlier answers may be out of date.
    pub wants_changed_notification: bool,
}

impl ClientSupport {
    pub fn of(client: &ClientCapabilities) -> Self {
        let offered_encodings = client
            .general
            .iter()
            .flat_map(|general| general.position_encodings.iter().flatten());
        let mut units = offered_encodings.filter_map(|kind| {
            [Unit::Byte, Unit::Utf16, Unit::Character]
                .into_iter()
                .find(|unit| encoding(*unit) == *kind)
        });
        let workspace = client.workspace.as_ref();
        let text_document = client.text_document.as_ref();
        let edits = workspace.and_then(|w| w.workspace_edit.as_ref());
        let operations = edits.and_then(|edits| edits.resource_operations.as_ref());
        // Neovim declares `resourceOperations` but not `documentChanges`. Resource operations can only be sent in
        // `documentChanges`, so they imply support for it.
        let takes_document_changes = edits
            .and_then(|edits| edits.document_changes)
            .unwrap_or(operations.is_some());
        let supports_operation =
            |operation| takes_document_changes && operations.is_some_and(|kinds| kinds.contains(&operation));
        let has_experimental_flag = |name: &str| {
            client
                .experimental
                .as_ref()
                .is_some_and(|experimental| experimental[name] == true)
        };
        Self {
            shows_related: text_document
                .and_then(|text_document| text_document.publish_diagnostics.as_ref()?.related_information)
                == Some(true),
            shows_disabled_actions: text_document
                .and_then(|text_document| text_document.code_action.as_ref()?.disabled_support)
                == Some(true),
            hovers_markdown: text_document
                .and_then(|text_document| text_document.hover.as_ref()?.content_format.as_ref())
                .is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
            takes_action_literals: text_document.is_some_and(|text_document| {
                text_document
                    .code_action
                    .as_ref()
                    .is_some_and(|action| action.code_action_literal_support.is_some())
            }),
            renames_files: supports_operation(ResourceOperationKind::Rename),
            deletes_files: supports_operation(ResourceOperationKind::Delete),
            takes_document_changes,
            applies_plans_as_edits: workspace.and_then(|w| w.apply_edit) == Some(true)
                && supports_operation(ResourceOperationKind::Create)
                && !has_experimental_flag("whichrulesWrites"),
            lets_server_write: has_experimental_flag("whichrulesWrites"),
            column_unit: units.next().unwrap_or_default(),
            gives_configuration: workspace.and_then(|w| w.configuration) == Some(true),
            registers_configuration: workspace.and_then(|w| w.did_change_configuration?.dynamic_registration)
                == Some(true),
            refreshes_lenses: workspace.and_then(|w| w.code_lens.as_ref()?.refresh_support) == Some(true),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
            shows_documents: client
                .window
                .as_ref()
                .and_then(|window| window.show_document.as_ref())
                .is_some_and(|capability| capability.support),
            wants_changed_notification: has_experimental_flag("whichrulesChanged"),
        }
    }
}

fn encoding(unit: Unit) -> PositionEncodingKind {
    match unit {
        Unit::Byte => PositionEncodingKind::UTF8,
        Unit::Utf16 => PositionEncodingKind::UTF16,
        Unit::Character => PositionEncodingKind::UTF32,
    }
}

/// Returns the capabilities that the server declares to this client.
pub fn of_server(client_support: ClientSupport) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let every_file = FileOperationFilter {
        scheme: Some("file".into()),
        pattern: FileOperationPattern {
            glob: "**/*".into(),
            ..Default::default()
        },
    };
    let on_rename = FileOperationRegistrationOptions {
        filters: vec![every_file],
    };
    let file_operations = WorkspaceFileOperationsServerCapabilities {
        will_rename: (!client_support.lets_server_write).then(|| on_rename.clone()),
        did_rename: client_support.lets_server_write.then_some(on_rename),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(encoding(client_support.column_unit)),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions {
            resolve_provider: Some(false),
        }),
        code_action_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec!["/".into(), "\"".into()]),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.map(String::from).into(),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: Some(file_operations),
        }),
        ..Default::default()
    }
}
