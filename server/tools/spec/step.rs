//! The intermediate form of a document while a chain is being resolved.

use std::rc::Rc;

use crate::model::{Activation, Document, LeftOut};

/// A document that a tool finds while it resolves the chain for a path, before the document is loaded or left out.
pub struct Step<'a> {
    pub document: Rc<Document>,
    /// The project folder that the document belongs to.
    pub folder: &'a str,
    /// When the document would load, or why its location keeps it from loading.
    pub load_state: Result<Activation, LeftOut>,
    /// Whether the tool reads the document only in place of its own missing folder file, as Claude Code reads
    /// `AGENTS.md` in place of `CLAUDE.md`. The tool follows a fallback's imports even if the fallback has already
    /// loaded.
    pub is_fallback: bool,
    /// The index in `ToolSpec::sources` of the source that found the document. `None` for a document that is outside
    /// the project or that a setting lists.
    pub source_index: Option<usize>,
    /// The index of the document's file name in the list of names that its source looks for.
    pub file_name_index: usize,
    /// The path from the document's folder down to the root. Empty unless that folder is above the root.
    pub path_to_root: String,
}

impl<'a> Step<'a> {
    pub fn new(document: Rc<Document>, folder: &'a str, load_state: Result<Activation, LeftOut>) -> Self {
        Self {
            document,
            folder,
            load_state,
            is_fallback: false,
            source_index: None,
            file_name_index: 0,
            path_to_root: String::new(),
        }
    }
}
