//! Scopes, which describe the paths that a document applies to. A document may still be left out of the chain for a
//! path in its scope, for example because another file is read instead.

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
    Imported { own_patterns: Option<Rc<Patterns>> },
    /// The scope of a document in a layer: an area of the layer itself, and the source files that match the patterns
    /// under the document's `tracks` key. Those patterns are relative to the root.
    Layer { area: LayerArea, tracks: Rc<Patterns> },
}

/// The kind of scope that a text needs, ordered from the simplest to the most precise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// The text applies to every file.
    Everywhere,
    /// The text applies to whole folders.
    Folders,
    /// The text applies to a set of files that only patterns can describe.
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
    FrontMatterLacksKey(&'static str),
    /// This front matter key, such as `alwaysApply`, says that the rule always applies.
    AlwaysByKey(&'static str),
    /// The rule applies to every file for another reason: its pattern is `**`, say, or it is Majordomus's rule set.
    EveryFile,
}

/// The part of a layer that a document applies to.
#[derive(Clone, Debug, PartialEq)]
pub enum LayerArea {
    /// The document is in a source folder instead of the layer's folder, and applies only to the files that its
    /// `tracks` key matches.
    Nothing,
    Everywhere,
    /// This folder and everything below it.
    Subtree(String),
    /// This folder, without its subfolders.
    FolderAlone(String),
    /// The folders that the document's front matter lists.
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
            Self::Imported { .. } | Self::Layer { .. } => "",
        }
    }

    pub fn patterns(&self) -> Option<&Rc<Patterns>> {
        match self {
            Self::Patterns { patterns, .. }
            | Self::Imported {
                own_patterns: Some(patterns),
            } => Some(patterns),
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
            (Self::Imported { .. }, patterns) => *self = Self::Imported { own_patterns: patterns },
            (_, Some(patterns)) => {
                *self = Self::Patterns {
                    folder: self.folder().to_owned(),
                    patterns,
                }
            }
        }
    }

    pub fn set_folder(&mut self, new_folder: &str) {
        if let Self::Folder(folder) | Self::Unscoped { folder, .. } | Self::Patterns { folder, .. } = self {
            new_folder.clone_into(folder);
        }
    }

    /// Makes the scope its whole folder, and records why the rule has no patterns.
    pub fn set_unscoped(&mut self, why: Unscoped) {
        *self = Self::Unscoped {
            folder: self.folder().to_owned(),
            why,
        };
    }
}
