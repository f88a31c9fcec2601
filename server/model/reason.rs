//! The reasons why a document is in a chain. `render/reasons.rs` puts them into words.

use std::rc::Rc;

use super::{Document, NamedPath, Unscoped};
use crate::syntax::Span;

/// The reason why a document is in a chain.
#[derive(Clone, Debug)]
pub enum Reason {
    /// The document is a folder file in the project's root.
    Root,
    /// The document is outside the project, in a location that the tool always reads.
    Personal,
    /// The document is a rule without patterns, so it always applies.
    Unconditional(Unscoped),
    /// The document governs this folder, which contains the path that the chain is for.
    Folder(String),
    /// A pattern matches. The value is its index in the document's scope.
    Pattern(usize),
    /// Another document imports this one. `span` is the import in `importer`.
    Import { importer: Rc<Document>, span: Span },
    /// The document is in a layer.
    Layer {
        route: LayerRoute,
        /// The front matter value that says whether the document extends or replaces the documents above it.
        composition: String,
        place: LayerPosition,
    },
}

/// The reason why a document of a layer applies to a path.
#[derive(Clone, Debug)]
pub enum LayerRoute {
    /// The document is in the layer's top folder, and applies everywhere.
    Top,
    /// The document applies to this folder and everything below it.
    Subtree(String),
    /// The document applies to this folder, but not to its subfolders.
    FolderAlone(String),
    /// The document's front matter lists this folder as one that it applies to.
    ListsFolder(String),
    /// A pattern matches under `tracks`, the key that lists the source files that the document governs. The value is
    /// the pattern's index in the document's scope.
    Tracks(usize),
    /// The document loads whenever a document in a source folder does, and this is the path of such a document.
    LoadsWithDocument(NamedPath),
}

/// What decides a document's position among the others of its layer.
#[derive(Clone, Debug)]
pub enum LayerPosition {
    /// The value of the document's `order` key, which sorts documents of the same depth.
    Order(i64),
    /// The document is in a source folder instead of the layer's folder, so it comes last. The value is its id.
    OutsideLayer(String),
}

/// The kind of a [`Reason`], as machine-readable output reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    Root,
    Unconditional,
    Folder,
    Pattern,
    /// A pattern under a layer document's `tracks` key matches.
    Tracks,
    Import,
}

impl Reason {
    pub fn kind(&self) -> ReasonKind {
        match self {
            Self::Root
            | Self::Layer {
                route: LayerRoute::Top, ..
            } => ReasonKind::Root,
            Self::Unconditional(_) | Self::Personal => ReasonKind::Unconditional,
            Self::Layer {
                route: LayerRoute::Tracks(_),
                ..
            } => ReasonKind::Tracks,
            Self::Folder(_) | Self::Layer { .. } => ReasonKind::Folder,
            Self::Pattern(_) => ReasonKind::Pattern,
            Self::Import { .. } => ReasonKind::Import,
        }
    }
}

impl ReasonKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Unconditional => "unconditional",
            Self::Folder => "folder",
            Self::Pattern => "pattern",
            Self::Tracks => "tracks",
            Self::Import => "import",
        }
    }
}
