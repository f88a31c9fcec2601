//! What a document's loading depends on. Its loader's chain has the last word.

use std::rc::Rc;

use crate::syntax::glob::Patterns;

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// A folder and all below it, because the file lies there.
    Folder(String),
    /// The same for a rule that could have patterns.
    Unscoped { folder: String, why: Unscoped },
    /// The files that match, counting from `folder`.
    Patterns { folder: String, patterns: Rc<Patterns> },
    /// Wherever its importer loads. Its own patterns count from the importer's folder.
    Imported(Option<Rc<Patterns>>),
    /// A part of a layer of documents, and the source files that it tracks, counting from the root.
    Layer { area: LayerArea, tracks: Rc<Patterns> },
}

/// How finely some text is aimed, from the coarsest.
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
    /// The tool cannot parse its header.
    Unparsed,
    /// The header lacks this key.
    Lacks(&'static str),
    /// This key says so.
    Says(&'static str),
    EveryFile,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LayerArea {
    /// It lies beside the code, and has only what it tracks.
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
    /// The folder outside which it governs nothing.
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

    /// It has no patterns because the tool cannot parse its header.
    pub fn is_unparsed(&self) -> bool {
        matches!(self, Self::Unscoped { why, .. } if *why == Unscoped::Unparsed)
    }

    /// Narrows it to the files of its folder that match.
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
