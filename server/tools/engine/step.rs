//! One document that a tool finds on the way to a path, before it is loaded or left out.

use std::rc::Rc;

use crate::model::{Activation, Document, LeftOut};

pub struct Step<'a> {
    pub document: Rc<Document>,
    pub folder: &'a str,
    /// When it would load, or why its place keeps it from loading.
    pub standing: Result<Activation, LeftOut>,
    /// Fallbacks are read in a pass of their own, which goes through the imports of what has loaded already.
    pub is_fallback: bool,
    pub name_rank: usize,
    /// For a folder above the root, the way from it down to the root.
    pub way_down: String,
}

impl<'a> Step<'a> {
    pub fn new(document: Rc<Document>, folder: &'a str, standing: Result<Activation, LeftOut>) -> Self {
        Self {
            document,
            folder,
            standing,
            is_fallback: false,
            name_rank: 0,
            way_down: String::new(),
        }
    }
}
