//! The effects of the user's own files and settings on which of the team's documents load.

use std::rc::Rc;

use super::{Document, LeftOut, Tool};

/// A document of the project that the user's own files or settings switch on or off.
pub struct Effect {
    pub tool: &'static Tool,
    pub document: Rc<Document>,
    pub change: Change,
}

/// How the user's own files or settings change the loading of a document.
pub enum Change {
    /// The document does not load. The reason is given if the chain still lists the document.
    Lost(Option<LeftOut>),
    Gained,
    /// The document loads, but a different amount of it does.
    TruncatedDifferently,
}
