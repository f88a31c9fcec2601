//! Makes the pages, such as a file's explanation or a project's audit, and has the client open them.

use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{MessageType, Position, Range, ShowDocumentParams, Uri};

use super::Backend;
use crate::lsp::convert;
use crate::lsp::page_format::PageFormat;
use crate::lsp::reports::ReportTask;
use crate::lsp::requests::{self, PageKind};

impl Backend {
    /// Renders a page. Returns `None` if there is no such page for `uri`, as for a file in no project.
    pub async fn make_page(&self, uri: Uri, kind: PageKind, format: PageFormat) -> Result<Option<String>> {
        // A page about one file is rendered by the main thread or the worker. A whole-project report gets its own
        // thread.
        let Some(report) = kind.report() else {
            return match kind {
                PageKind::Governed => {
                    self.threads
                        .worker
                        .ask(move |workspace| requests::governed_page(workspace, &uri, format))
                        .await
                }
                _ => {
                    self.threads
                        .main
                        .ask(move |workspace| requests::explanation_page(workspace, &uri, format))
                        .await
                }
            };
        };
        match self
            .threads
            .main
            .ask(move |workspace| ReportTask::new(workspace, &uri, report))
            .await?
        {
            Some(task) => task.run(format).await.map(Some).ok_or_else(Error::internal_error),
            None => Ok(None),
        }
    }

    /// Renders a page, writes it to a file in the cache folder, and asks the client to open that file.
    pub(super) async fn show_page(&self, uri: Uri, kind: PageKind) -> Result<()> {
        let page = self.make_page(uri.clone(), kind, PageFormat::Markdown).await?;
        let file = self
            .threads
            .main
            .ask(move |workspace| requests::page_file(workspace, &uri, kind, page))
            .await?;
        let internal_error = |message: String| Error {
            message: message.into(),
            ..Error::internal_error()
        };
        self.show(file.map_err(internal_error)?, None);
        Ok(())
    }

    /// Asks the client to open a file at `line`, which counts from 1. If the client cannot, shows the path in a
    /// message.
    pub(super) fn show(&self, uri: Uri, line: Option<u32>) {
        let (client, can_show) = (self.client.clone(), self.session().client_support.shows_documents);
        let selection = line
            .map(|line| Position::new(line.saturating_sub(1), 0))
            .map(|start| Range::new(start, start));
        tokio::spawn(async move {
            let params = ShowDocumentParams {
                uri: uri.clone(),
                external: None,
                take_focus: Some(true),
                selection,
            };
            if !can_show || client.show_document(params).await != Ok(true) {
                let path = convert::file_path(&uri).unwrap_or_default();
                client
                    .show_message(MessageType::INFO, format!("Open {}", path.display()))
                    .await;
            }
        });
    }
}
