//! The inputs of a chain query: the target path, the filters and the level of detail.

use std::borrow::Cow;

use crate::syntax::path;

/// The path that a query is about, which need not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub path: String,
    pub is_folder: bool,
}

impl Target {
    pub fn file(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            is_folder: false,
        }
    }

    pub fn folder_at(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            is_folder: true,
        }
    }

    /// The folder that is, or holds, the target.
    pub fn folder(&self) -> &str {
        if self.is_folder {
            &self.path
        } else {
            path::parent(&self.path)
        }
    }

    /// Returns the path for display, with `.` for the root.
    pub fn shown(&self) -> &str {
        if self.path.is_empty() { "." } else { &self.path }
    }

    /// Returns the path to test patterns on. For a folder, this is a file in it that no literal name matches, so a
    /// pattern governs a folder when it matches every file in it.
    pub fn probe(&self) -> Cow<'_, str> {
        if self.is_folder {
            path::join(&self.path, "\0").into()
        } else {
            self.path.as_str().into()
        }
    }
}

/// The circumstances that a query assumes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filters {
    /// The ids of the tools whose chains are wanted, instead of those detected in the project.
    pub tools: Option<Vec<&'static str>>,
    /// The folder in which the agent was started.
    pub from: String,
    /// The providers (Majordomus's term for coding agents) to select. If there are any, a document must be for one of
    /// them.
    pub providers: Vec<String>,
    pub audience: Option<String>,
    /// The sub-agent whose chain is wanted.
    pub agent: Option<String>,
    /// Whether files outside the project count too, if the view has them.
    pub is_personal: bool,
}

impl Filters {
    pub fn for_agent(from: &str, providers: &[&str]) -> Self {
        Self {
            from: from.to_owned(),
            providers: providers.iter().map(|name| (*name).to_owned()).collect(),
            audience: Some("agent".into()),
            ..Self::default()
        }
    }
}

/// A request for the chain of one target.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub target: &'a Target,
    pub filters: &'a Filters,
    pub detail: Detail<'a>,
}

/// How much of a chain is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail<'a> {
    Full,
    /// Only the list of documents that load, which skips the rules for other paths. The caller is not recomputed when a
    /// document's wording changes, and must record its own dependency on the text or size if it uses them. `anchor` is
    /// the deepest folder at or above the target that can hold a document.
    Structure {
        anchor: &'a str,
    },
}

impl<'a> Query<'a> {
    pub fn full(target: &'a Target, filters: &'a Filters) -> Self {
        Self {
            target,
            filters,
            detail: Detail::Full,
        }
    }

    /// Returns the deepest folder that is searched for documents.
    pub fn folder(&self) -> &'a str {
        match self.detail {
            Detail::Full => self.target.folder(),
            Detail::Structure { anchor } => anchor,
        }
    }
}
