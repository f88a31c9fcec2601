//! Scopes, which say what a document's loading depends on. Only the chain says whether the document really loads.

use std::rc::Rc;

use crate::syntax::glob::Patterns;

/// The paths that a document applies to.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// A folder and everything below it, because the file is in that folder.
    Folder(String),
    /// A folder and everything below it, for a rule that could have patterns but has none.
    Unscoped { folder: String, why: Unscoped },
    /// The files that match patterns relative to `folder`.
    Patterns { folder: String, patterns: Rc<Patterns> },
    /// The paths for which the importer loads. The document's own patterns are relative to the importer's folder.
    Imported(Option<Rc<Patterns>>),
    /// A part of a layer of documents, and the source files that the document tracks, relative to the root.
    Layer { area: LayerArea, tracks: Rc<Patterns> },
}

/// How precisely some text is scoped, ordered from the coarsest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Everywhere,
    Folders,
    Patterns,
}

/// Why a rule has no patterns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unscoped {
    NoFrontMatter,
    EmptyFrontMatter,
    /// The tool cannot parse the front matter.
    Unparsed,
    /// The front matter lacks this key.
    Lacks(&'static str),
    /// This key says that the rule always applies.
    Says(&'static str),
    EveryFile,
}

/// The part of a layer that a document applies to.
#[derive(Clone, Debug, PartialEq)]
pub enum LayerArea {
    /// The document is in a source folder instead of the layer's tree, and applies only to the files under its `tracks`
    /// key.
    Nothing,
    Everywhere,
    Subtree(String),
    FolderAlone(String),
    Listed(Vec<String>),
}

impl Default for Scope {
    fn default() -> Self {
        Self::Folder(String::new())
    }
}

impl Scope {
    /// Returns the folder outside which the document governs nothing.
    pub fn folder(&self) -> &str {
        match self {
            Self::Folder(folder) | Self::Unscoped { folder, .. } | Self::Patterns { folder, .. } => folder,
            Self::Imported(_) | Self::Layer { .. } => "",
        }
    }

    pub fn patterns(&self) -> Option<&Rc<Patterns>> {
        match self {
            Self::Patterns { patterns, .. } | Self::Imported(Some(patterns)) => Some(patterns),
            Self::Layer { tracks, .. } if !tracks.items.is_empty() => Some(tracks),
            _ => None,
        }
    }

    /// Whether the scope has no patterns because the tool cannot parse the front matter.
    pub fn is_unparsed(&self) -> bool {
        matches!(self, Self::Unscoped { why, .. } if *why == Unscoped::Unparsed)
    }

    /// Narrows the scope to the files in its folder that match `patterns`.
    pub fn set_patterns(&mut self, patterns: Option<Patterns>) {
        match (&self, patterns.map(Rc::new)) {
            (_, None) => {}
            (Self::Imported(_), patterns) => *self = Self::Imported(patterns),
            (_, Some(patterns)) => {
                *self = Self::Patterns {
                    folder: self.folder().to_owned(),
                    patterns,
                }
            }
        }
    }

    pub fn set_folder(&mut self, new: &str) {
        if let Self::Folder(folder) | Self::Unscoped { folder, .. } | Self::Patterns { folder, .. } = self {
            new.clone_into(folder);
        }
    }

    pub fn set_unscoped(&mut self, why: Unscoped) {
        *self = Self::Unscoped {
            folder: self.folder().to_owned(),
            why,
        };
    }
}
