//! Makes the Markdown pages, and has the client open them.

use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{MessageType, Position, Range, ShowDocumentParams, Uri};

use super::Backend;
use crate::lsp::convert;
use crate::lsp::reports::ReportTask;
use crate::lsp::requests::{self, PageKind};

impl Backend {
    pub async fn make_page(&self, uri: Uri, kind: PageKind) -> Result<Option<String>> {
        let Some(report) = kind.report() else {
            return match kind {
                PageKind::Governed => {
                    self.threads
                        .worker
                        .ask(move |workspace| requests::governed_page(workspace, &uri))
                        .await
                }
                _ => {
                    self.threads
                        .main
                        .ask(move |workspace| requests::explanation_page(workspace, &uri))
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
            Some(job) => job.run().await.map(Some).ok_or_else(Error::internal_error),
            None => Ok(None),
        }
    }

    pub(super) async fn show_page(&self, uri: Uri, kind: PageKind) -> Result<()> {
        let page = self.make_page(uri.clone(), kind).await?;
        let file = self
            .threads
            .main
            .ask(move |workspace| requests::page_file(workspace, &uri, kind, page))
            .await?;
        let failure = |message: String| Error {
            message: message.into(),
            ..Error::internal_error()
        };
        self.show(file.map_err(failure)?, None);
        Ok(())
    }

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
