//! What the user's own files do to the team's.

use std::rc::Rc;

use super::{Document, LeftOut, Tool};

/// A document of the project that the user's own files or settings switch on or off.
pub struct Effect {
    pub tool: &'static Tool,
    pub document: Rc<Document>,
    pub change: Change,
}

pub enum Change {
    /// With the reason, if the chain still lists it.
    Lost(Option<LeftOut>),
    Gained,
    CutOtherwise,
}
