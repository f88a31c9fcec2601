//! Defines the formats in which a client can ask for a page.

use crate::render::html;
use crate::render::markdown::{self, Linker};
use crate::render::page::Block;

/// The formats in which the server renders a page.
#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageFormat {
    #[default]
    Markdown,
    Html,
}

impl PageFormat {
    pub fn render(self, page: &[Block], linker: Linker) -> String {
        match self {
            Self::Markdown => markdown::write(page, linker),
            Self::Html => html::fragment(page, linker),
        }
    }
}
