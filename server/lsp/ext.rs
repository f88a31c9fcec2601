//! The handlers of the `whichrules/*` extensions to LSP, which `docs/protocol.md` describes.

use serde::Deserialize;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{TextDocumentIdentifier, Uri};

use super::backend::Backend;
use super::page_format::PageFormat;
use super::protocol::{AgentText, NameUse, Outline, Summary};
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
    /// The format of that page.
    #[serde(default)]
    format: PageFormat,
    /// The agent whose text is wanted. Only `whichrules/text` uses it.
    agent: Option<String>,
}

/// The parameters of `whichrules/logLevel`.
#[derive(Deserialize)]
pub struct LogLevel {
    /// A level from `off` to `trace`.
    level: String,
}

/// The parameters of `whichrules/chooseAgent`.
#[derive(Deserialize)]
pub struct AgentChoice {
    /// The id of a tool, or `None` for all agents.
    agent: Option<String>,
    /// The project to which the choice applies, or `None` for every project without a choice of its own.
    root: Option<Uri>,
}

impl Backend {
    /// Returns each tool's chain for a file.
    pub async fn explain(&self, params: AboutFile) -> Result<Option<AnswerJson>> {
        self.threads
            .main
            .ask(move |workspace| requests::answer(workspace, &params.text_document.uri))
            .await
    }

    /// Returns what a status line or a picker shows for a file.
    pub async fn summary(&self, params: AboutFile) -> Result<Option<Summary>> {
        self.threads
            .main
            .ask(move |workspace| requests::summary(workspace, &params.text_document.uri))
            .await
    }

    /// Returns a page, such as a file's explanation, as Markdown or HTML.
    pub async fn page(&self, params: AboutFile) -> Result<Option<String>> {
        self.make_page(params.text_document.uri, params.kind, params.format)
            .await
    }

    pub async fn log_level(&self, params: LogLevel) {
        crate::logging::set_level_from_editor(&params.level);
    }

    /// Returns what each agent loads and leaves out for a file, for the editor's side panel.
    pub async fn outline(&self, params: AboutFile) -> Result<Option<Outline>> {
        self.threads
            .main
            .ask(move |workspace| requests::outline(workspace, &params.text_document.uri))
            .await
    }

    /// Returns each use in a file of a name that one of its rules mentions.
    pub async fn mentions(&self, params: AboutFile) -> Result<Option<Vec<NameUse>>> {
        self.threads
            .main
            .ask(move |workspace| requests::name_uses(workspace, &params.text_document.uri))
            .await
    }

    /// Returns the text that one agent receives for a file.
    pub async fn text(&self, params: AboutFile) -> Result<Option<AgentText>> {
        self.threads
            .main
            .ask(move |workspace| requests::text(workspace, &params.text_document.uri, params.agent.as_deref()))
            .await
    }

    /// Limits hovers, lenses and pages to one agent, or shows all agents again.
    pub async fn choose_agent(&self, AgentChoice { agent, root }: AgentChoice) {
        self.threads
            .tell(move |workspace| workspace.choose_agent(root.as_ref(), agent.as_deref()));
    }

    /// Handles the client's notification that an open file has no unsaved edits.
    pub async fn unedited(&self, params: AboutFile) {
        self.threads
            .tell(move |workspace| workspace.mark_unedited(&params.text_document.uri));
    }
}
