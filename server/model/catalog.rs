//! Skills, commands and sub-agents: the model is told of them, and gets their text only when it uses one.

use std::rc::Rc;

use super::{Activation, Document, Exclusion, Kind, LeftOut, Tool};

/// What one tool tells its model of for one path, and what it does not.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub tool: &'static Tool,
    pub items: Vec<Item>,
    /// The circumstances that the budget of its listing assumes, if that budget is passed.
    pub passed_budget: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub document: Rc<Document>,
    /// The one that the model invokes.
    pub name: String,
    pub activation: Activation,
    /// Why the model is not told of it.
    pub left_out: Option<LeftOut>,
    /// What its entry in the listing costs.
    pub bytes: u64,
    /// The listing has no room for all of its description.
    pub is_shortened: bool,
}

impl Catalog {
    pub fn empty(tool: &'static Tool) -> Self {
        Self {
            tool,
            items: Vec::new(),
            passed_budget: None,
        }
    }

    pub fn listed(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.left_out.is_none())
    }

    pub fn launch_bytes(&self) -> u64 {
        self.listed()
            .filter(|item| item.activation == Activation::Always)
            .map(|item| item.bytes)
            .sum()
    }
}

impl Item {
    pub fn new(document: Rc<Document>, activation: Activation) -> Self {
        Self {
            name: document
                .metadata
                .as_ref()
                .map(|metadata| metadata.name.clone())
                .unwrap_or_default(),
            left_out: document.left_out(),
            document,
            activation,
            bytes: 0,
            is_shortened: false,
        }
    }

    pub fn is_agent(&self) -> bool {
        self.document.kind == Kind::Agent
    }

    pub fn description(&self) -> &str {
        self.document
            .metadata
            .as_ref()
            .map_or("", |metadata| &metadata.description)
    }

    /// The first reason stays.
    pub fn leave_out(&mut self, reason: LeftOut) {
        self.left_out.get_or_insert(reason);
    }

    pub fn exclusion(&self) -> Option<Exclusion> {
        Some(Exclusion {
            document: self.document.clone(),
            reason: self.left_out.clone()?,
        })
    }
}
