//! Gathers a file's lenses. The worker counts the governed files, and the other lenses wait only briefly for it.

use std::time::Duration;

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{CodeLens, Uri};

use super::Backend;
use crate::lsp::outbox::Outgoing;
use crate::lsp::requests;
use crate::syntax::path;

/// How long a document's lenses wait for its file count. This is long enough to check a small project.
const COUNT_TIMEOUT: Duration = Duration::from_millis(25);

impl Backend {
    /// Returns a file's lenses. A slow count is replaced by the last known one, and the client is notified later.
    pub(super) async fn lenses(&self, uri: Uri) -> Result<Vec<CodeLens>> {
        let (for_main, for_worker) = (uri.clone(), uri.clone());
        let other_lenses = self
            .threads
            .main
            .ask(move |workspace| requests::lenses(workspace, &for_main));
        let counting = self
            .threads
            .worker
            .ask_when_idle(move |workspace, should_cancel| requests::count_lens(workspace, &for_worker, should_cancel));
        let mut counting = Box::pin(counting);
        let (chain, sources) = other_lenses.await?;

        let is_likely_document = matches!(path::extension(uri.as_str()), None | Some("md" | "mdc" | "txt"));
        let count_if_ready = match is_likely_document {
            true => tokio::time::timeout(COUNT_TIMEOUT, &mut counting).await.ok(),
            false => None,
        };
        let count = match count_if_ready {
            Some(count) => {
                let count = count?;
                self.remember_count(&uri, count.clone());
                count
            }
            None => {
                let (backend, previous_count) = (self.clone(), self.session().count_lenses.get(uri.as_str()).cloned());
                tokio::spawn(async move {
                    if counting.await.is_ok_and(|count| backend.remember_count(&uri, count)) {
                        backend.threads.main.tell(|workspace| workspace.say(Outgoing::Changed));
                    }
                });
                previous_count
            }
        };
        Ok(chain.into_iter().chain(count).chain(sources).collect())
    }

    /// Stores a document's count, and returns whether it differs from the last one.
    fn remember_count(&self, uri: &Uri, count: Option<CodeLens>) -> bool {
        let known = &mut self.session().count_lenses;
        let previous_count = known.remove(uri.as_str());
        known.extend(count.clone().map(|count| (uri.as_str().to_owned(), count)));
        previous_count != count
    }
}
