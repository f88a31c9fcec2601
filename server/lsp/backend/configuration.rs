//! Gets the user's settings from the client, and passes them to the workspaces.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;
use tower_lsp_server::ls_types::ConfigurationItem;

use super::Backend;
use crate::lsp::convert;
use crate::lsp::outbox::Outgoing;
use crate::lsp::settings::{self, EditorSettings};

impl Backend {
    /// Applies `workspace_settings` over the initialization options, and each workspace folder's own settings over
    /// both.
    pub(super) fn configure(&self, workspace_settings: &Value, by_folder: &[(PathBuf, Value)]) {
        let mut session = self.session();
        let mut settings = EditorSettings::default();
        let mut warnings = settings.update(&session.initialization_options);
        if !workspace_settings.is_null() {
            warnings = settings.update(workspace_settings);
        }
        warnings.extend(settings.add_folders(by_folder));
        session.settings = settings.clone();
        self.threads.tell(move |workspace| {
            for warning in BTreeSet::from_iter(warnings) {
                workspace.send_to_client(Outgoing::Warning(warning));
            }
            workspace.configure(settings);
        });
    }

    /// Requests the settings from the client. `pushed` holds the workspace-wide settings if the client has just sent
    /// them in a notification. A notification never includes a folder's own settings, so those are still requested.
    pub(super) fn pull_configuration(&self, pushed: Option<Value>) {
        let session = self.session();
        if !session.client_support.gives_configuration {
            return;
        }
        let (backend, folders) = (self.clone(), session.folders.clone());
        let item = |scope_uri| ConfigurationItem {
            scope_uri,
            section: Some(settings::SECTION.into()),
        };
        // With only one folder, its settings are the workspace settings, so they are not requested separately.
        let scopes = folders
            .iter()
            .filter(|_| folders.len() > 1)
            .map(|folder| convert::uri(folder));
        let items = [None].into_iter().chain(scopes).map(item).collect();
        tokio::spawn(async move {
            let mut sections = backend
                .client
                .configuration(items)
                .await
                .unwrap_or_default()
                .into_iter();
            if let Some(workspace_settings) = pushed.or(sections.next().filter(Value::is_object)) {
                backend.configure(
                    &workspace_settings,
                    &folders.into_iter().zip(sections).collect::<Vec<_>>(),
                );
            }
        });
    }
}
