//! The effects of the user's own files and settings on which of the team's documents load.

use std::rc::Rc;

use super::{Document, LeftOut, Tool};

/// A document of the project that the user's own files or settings switch on or off.
#[derive(Clone)]
pub struct Effect {
    pub tool: &'static Tool,
    pub document: Rc<Document>,
    pub change: EffectKind,
}

/// How the user's own files or settings change the loading of a document.
#[derive(Clone)]
pub enum EffectKind {
    /// The document no longer loads. The value is the reason, if the chain lists the document as left out.
    Lost(Option<LeftOut>),
    /// The document loads, although it would not without the user's files and settings.
    Gained,
    /// The document still loads, but the tool truncates it at a different length.
    TruncatedDifferently,
}
