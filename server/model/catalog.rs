//! Catalogs of skills, commands and sub-agents.
//!
//! A tool gives its model a listing of their names and descriptions. The model gets an item's full text only when it
//! uses the item.

use std::rc::Rc;

use super::{Activation, Document, Exclusion, Kind, LeftOut, Tool};

/// The skills, commands and sub-agents that one tool lists to its model for one path, and those that it leaves out.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub tool: &'static Tool,
    pub items: Vec<Item>,
    /// `Some` if the listing exceeds the tool's size limit. The value is a phrase for messages that says under which
    /// conditions the limit holds, such as "on a model with a window of 272,000 tokens".
    pub exceeded_budget_conditions: Option<&'static str>,
}

/// A skill, a command or a sub-agent in a catalog.
#[derive(Clone, Debug)]
pub struct Item {
    pub document: Rc<Document>,
    /// The name by which the model invokes the item.
    pub name: String,
    /// When the item is added to the listing.
    pub activation: Activation,
    /// Why the item is not listed to the model, if it is not.
    pub left_out: Option<LeftOut>,
    /// The size of the item's entry in the listing.
    pub bytes: u64,
    /// Whether the listing lacks room for the item's whole description.
    pub is_shortened: bool,
}

impl Catalog {
    pub fn empty(tool: &'static Tool) -> Self {
        Self {
            tool,
            items: Vec::new(),
            exceeded_budget_conditions: None,
        }
    }

    /// Returns the items that are not left out of the listing.
    pub fn listed(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.left_out.is_none())
    }

    /// Returns the skill or command with this name, or with this name after a plug-in's prefix. One that can load is
    /// preferred.
    pub fn skill_named(&self, name: &str) -> Option<&Item> {
        let has_name = |item: &&Item| {
            !item.is_agent() && (item.name == name || item.name.split_once(':').is_some_and(|(_, rest)| rest == name))
        };
        self.items
            .iter()
            .filter(has_name)
            .min_by_key(|item| !item.document.loads())
    }

    /// Returns the size of the entries that are listed before any file is touched.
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
                .skill_metadata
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

    /// Whether the item is a sub-agent.
    pub fn is_agent(&self) -> bool {
        self.document.kind == Kind::Agent
    }

    pub fn description(&self) -> &str {
        self.document
            .skill_metadata
            .as_ref()
            .map_or("", |metadata| &metadata.description)
    }

    /// Leaves the item out for `reason`, unless it is already left out for another.
    pub fn leave_out(&mut self, reason: LeftOut) {
        self.left_out.get_or_insert(reason);
    }

    /// Leaves the item out because the tool does not read its folder. Not even a person can start it then, so `reason`
    /// replaces `OnlyWhenUserInvokes`.
    pub fn leave_out_with_folder(&mut self, reason: LeftOut) {
        self.left_out.take_if(|first| *first == LeftOut::OnlyWhenUserInvokes);
        self.leave_out(reason);
    }

    /// Returns the item's document and the reason why it is left out, or `None` if the item is listed.
    pub fn exclusion(&self) -> Option<Exclusion> {
        Some(Exclusion {
            document: self.document.clone(),
            reason: self.left_out.clone()?,
        })
    }
}
