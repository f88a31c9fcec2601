//! Gathers a file's code lenses.
//!
//! The count lens says how many files a document applies to. It is slow, so the worker thread computes it, and the
//! other lenses wait only briefly for it.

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
    /// Returns a file's lenses. If the count lens is not ready in time, the previous one is used, and the client is
    /// told to refresh once the new one turns out to differ.
    pub(super) async fn lenses(&self, uri: Uri) -> Result<Vec<CodeLens>> {
        let (uri_for_main, uri_for_worker) = (uri.clone(), uri.clone());
        let other_lenses = self
            .threads
            .main
            .ask(move |workspace| requests::lenses(workspace, &uri_for_main));
        let pending_count = self.threads.worker.ask_when_idle(move |workspace, should_cancel| {
            requests::count_lens(workspace, &uri_for_worker, should_cancel)
        });
        let mut pending_count = Box::pin(pending_count);
        let (chain_lens, source_lenses) = other_lenses.await?;

        let is_likely_document = matches!(path::extension(uri.as_str()), None | Some("md" | "mdc" | "txt"));
        let count_if_ready = match is_likely_document {
            true => tokio::time::timeout(COUNT_TIMEOUT, &mut pending_count).await.ok(),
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
                    if pending_count
                        .await
                        .is_ok_and(|count| backend.remember_count(&uri, count))
                    {
                        backend
                            .threads
                            .main
                            .tell(|workspace| workspace.send_to_client(Outgoing::AnswersOutdated));
                    }
                });
                previous_count
            }
        };
        Ok(chain_lens.into_iter().chain(count).chain(source_lenses).collect())
    }

    /// Stores a document's count lens, and returns whether it differs from the previous one.
    fn remember_count(&self, uri: &Uri, count: Option<CodeLens>) -> bool {
        let count_lenses = &mut self.session().count_lenses;
        let previous_count = count_lenses.remove(uri.as_str());
        count_lenses.extend(count.clone().map(|count| (uri.as_str().to_owned(), count)));
        previous_count != count
    }
}
