//! The reasons why a document is in a chain. `render/reasons.rs` puts them into words.

use std::rc::Rc;

use super::{Document, NamedPath, Unscoped};
use crate::syntax::Span;

/// The reason why a document is in a chain.
#[derive(Clone, Debug)]
pub enum Reason {
    Root,
    /// The document is outside the project, in a place that the tool always reads.
    Personal,
    Unconditional(Unscoped),
    Folder(String),
    /// A pattern matches. The value is its index in the document's scope.
    Pattern(usize),
    /// Another document imports this one. `span` is the import in `importer`.
    Import {
        importer: Rc<Document>,
        span: Span,
    },
    Layer {
        route: LayerRoute,
        composition: String,
        place: LayerPlace,
    },
}

/// How a document of a layer comes to apply to a path.
#[derive(Clone, Debug)]
pub enum LayerRoute {
    Top,
    Subtree(String),
    FolderAlone(String),
    Lists(String),
    /// A pattern matches. The value is its index in the document's scope.
    Tracks(usize),
    ComesWith(NamedPath),
}

/// What decides a document's position among the others of its layer.
#[derive(Clone, Debug)]
pub enum LayerPlace {
    Order(i64),
    /// The document is in a source folder instead of the layer's tree. It has this id, and comes last.
    Beside(String),
}

/// The kind of a [`Reason`], as machine-readable output reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    Root,
    Unconditional,
    Folder,
    Pattern,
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
