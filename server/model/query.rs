use std::borrow::Cow;

use super::Activation;
use crate::syntax::path;

/// The path that a question is about. It need not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub path: String,
    pub is_folder: bool,
}

impl Target {
    pub fn file(path: impl Into<String>) -> Self {
        Self { path: path.into(), is_folder: false }
    }

    pub fn folder_at(path: impl Into<String>) -> Self {
        Self { path: path.into(), is_folder: true }
    }

    /// The folder that is, or holds, the target.
    pub fn folder(&self) -> &str {
        if self.is_folder { &self.path } else { path::parent(&self.path) }
    }

    pub fn shown(&self) -> &str {
        if self.path.is_empty() { "." } else { &self.path }
    }

    /// What patterns are tested on. For a folder it is a file there that no literal name matches, so a pattern
    /// governs a folder when it takes every file in it.
    pub fn probe(&self) -> Cow<'_, str> {
        if self.is_folder { path::join(&self.path, "\0").into() } else { self.path.as_str().into() }
    }
}

/// The circumstances of a question.
#[derive(Clone, Debug, Default)]
pub struct Filters {
    /// The folder in which the agent was started.
    pub from: String,
    pub provider: Option<String>,
    pub audience: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub target: &'a Target,
    pub filters: &'a Filters,
}

impl Query<'_> {
    /// For a document of `folder`: those on the way to the start folder load at once.
    pub fn activation_in(&self, folder: &str) -> Activation {
        if path::contains(folder, &self.filters.from) { Activation::Always } else { Activation::OnTouch }
    }
}
