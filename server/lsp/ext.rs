//! The handlers of the `whichrules/*` extensions to LSP, which `docs/protocol.md` describes.

use serde::Deserialize;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{TextDocumentIdentifier, Uri};

use super::backend::Backend;
use super::protocol::{AgentText, Outline, Summary};
use super::requests::{self, PageKind};
use crate::render::json::answer::AnswerJson;

/// The parameters of the methods that concern one file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AboutFile {
    text_document: TextDocumentIdentifier,
    /// The page to render. Only `whichrules/page` uses it.
    #[serde(default)]
    kind: PageKind,
    /// The agent whose text is wanted. Only `whichrules/text` uses it.
    agent: Option<String>,
}

/// The parameters of `whichrules/logLevel`.
#[derive(Deserialize)]
pub struct LogLevel {
    level: String,
}

/// The parameters of `whichrules/chooseAgent`.
#[derive(Deserialize)]
pub struct AgentChoice {
    agent: Option<String>,
    root: Option<Uri>,
}

impl Backend {
    pub async fn explain(&self, params: AboutFile) -> Result<Option<AnswerJson>> {
        self.threads
            .main
            .ask(move |workspace| requests::answer(workspace, &params.text_document.uri))
            .await
    }

    pub async fn summary(&self, params: AboutFile) -> Result<Option<Summary>> {
        self.threads
            .main
            .ask(move |workspace| requests::summary(workspace, &params.text_document.uri))
            .await
    }

    pub async fn page(&self, params: AboutFile) -> Result<Option<String>> {
        self.make_page(params.text_document.uri, params.kind).await
    }

    pub async fn log_level(&self, params: LogLevel) {
        crate::logging::follow_editor(&params.level);
    }

    pub async fn outline(&self, params: AboutFile) -> Result<Option<Outline>> {
        self.threads
            .main
            .ask(move |workspace| requests::outline(workspace, &params.text_document.uri))
            .await
    }

    pub async fn text(&self, params: AboutFile) -> Result<Option<AgentText>> {
        self.threads
            .main
            .ask(move |workspace| requests::text(workspace, &params.text_document.uri, params.agent.as_deref()))
            .await
    }

    pub async fn choose_agent(&self, AgentChoice { agent, root }: AgentChoice) {
        self.threads
            .tell(move |workspace| workspace.choose_agent(root.as_ref(), agent.as_deref()));
    }

    pub async fn unedited(&self, params: AboutFile) {
        self.threads
            .tell(move |workspace| workspace.mark_unedited(&params.text_document.uri));
    }
}
