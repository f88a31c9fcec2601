use std::borrow::Cow;

use crate::syntax::path;

/// The path that a question is about. It need not exist.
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

    pub fn shown(&self) -> &str {
        if self.path.is_empty() { "." } else { &self.path }
    }

    /// What patterns are tested on. For a folder it is a file there that no literal name matches, so a pattern
    /// governs a folder when it takes every file in it.
    pub fn probe(&self) -> Cow<'_, str> {
        if self.is_folder {
            path::join(&self.path, "\0").into()
        } else {
            self.path.as_str().into()
        }
    }
}

/// The circumstances of a question.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filters {
    /// The ids of the tools to answer for, in place of those that the project shows.
    pub tools: Option<Vec<&'static str>>,
    /// The folder in which the agent was started.
    pub from: String,
    /// A document must be for one of them, if there are any.
    pub providers: Vec<String>,
    pub audience: Option<String>,
    /// The sub-agent to answer for.
    pub agent: Option<String>,
    /// What lies outside the project counts too, if the view has it.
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
    /// Only which documents load, so rules for other paths cost nothing. Whoever asks is not redone when a document's
    /// words change, and must depend on its text or size by itself if it uses them.
    /// `anchor` is the deepest folder on the way to the target that can hold a document.
    Outline {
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

    /// The folder down to which documents are looked for.
    pub fn folder(&self) -> &'a str {
        match self.detail {
            Detail::Full => self.target.folder(),
            Detail::Outline { anchor } => anchor,
        }
    }
}
