//! Gets the user's settings from the client, and passes them to the workspaces.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;
use tower_lsp_server::ls_types::ConfigurationItem;

use super::Backend;
use crate::lsp::convert;
use crate::lsp::outbox::Outgoing;
use crate::lsp::settings::{self, Settings};

impl Backend {
    /// Applies `given` over the initialization options, and each workspace folder's own settings over both.
    pub(super) fn configure(&self, given: &Value, by_folder: &[(PathBuf, Value)]) {
        let mut session = self.session();
        let mut settings = Settings::default();
        let mut mistakes = settings.update(&session.initial);
        if !given.is_null() {
            mistakes = settings.update(given);
        }
        mistakes.extend(settings.add_folders(by_folder));
        session.settings = settings.clone();
        self.threads.tell(move |workspace| {
            for mistake in BTreeSet::from_iter(mistakes) {
                workspace.say(Outgoing::Warning(mistake));
            }
            workspace.configure(settings);
        });
    }

    /// Requests the settings from the client. `pushed` holds the workspace settings if the client has just sent them,
    /// which never include a folder's own settings.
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
            if let Some(general) = pushed.or(sections.next().filter(Value::is_object)) {
                backend.configure(&general, &folders.into_iter().zip(sections).collect::<Vec<_>>());
            }
        });
    }
}
