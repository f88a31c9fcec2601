//! Decides which hovers a position can have, and which thread answers.

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Hover, Position, Uri};

use super::Backend;
use crate::lsp::convert;
use crate::lsp::requests::{self, HoverRequest};
use crate::lsp::settings::HoverPlace;
use crate::lsp::workspace::Workspace;

impl Backend {
    pub(super) async fn hover_at(&self, uri: Uri, position: Position) -> Result<Option<Hover>> {
        let setting = self.session().settings.hover;
        let request = HoverRequest {
            position,
            may_be_in_document: setting != HoverPlace::Off && convert::may_be_document(&uri),
            may_be_on_mention: setting == HoverPlace::Mentions && self.may_be_on_name(&uri, position),
            shows_key_rules: match setting {
                HoverPlace::Mentions | HoverPlace::FirstLine => self.is_at_top(&uri, position.line),
                HoverPlace::Everywhere => true,
                HoverPlace::Off => false,
            },
            uri,
        };
        // Answer early if possible, because some editors delay other servers' hovers until this one has answered.
        if !request.may_be_in_document && !request.may_be_on_mention && !request.shows_key_rules {
            return Ok(None);
        }
        let worker_copy = request.clone();
        let hover_unless_on_pattern = move |workspace: &mut Workspace| {
            (!requests::is_on_pattern(workspace, &request)).then(|| requests::hover(workspace, &request))
        };
        // The hover on a glob pattern lists the matching files, which needs the walk, so the worker answers it.
        match self.threads.main.ask(hover_unless_on_pattern).await? {
            Some(hover) => Ok(hover),
            None => {
                self.threads
                    .worker
                    .ask(move |workspace| requests::hover(workspace, &worker_copy))
                    .await
            }
        }
    }

    /// Whether the character at a position can be part of a name that a rule mentions. True if the file is not open.
    fn may_be_on_name(&self, uri: &Uri, position: Position) -> bool {
        let session = self.session();
        session.texts.get(uri.as_str()).is_none_or(|text| {
            let character = text.get_char(convert::character_at(
                text,
                position,
                session.client_support.column_unit,
            ));
            character.is_some_and(crate::syntax::code_names::is_name_character)
        })
    }
}
