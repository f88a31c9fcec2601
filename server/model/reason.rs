//! Why a document is in a chain. `render/reasons.rs` puts it into words.

use std::rc::Rc;

use super::{Document, NamedPath, Unscoped};
use crate::syntax::Span;

#[derive(Clone, Debug)]
pub enum Reason {
    Root,
    /// It lies outside the project, in a place that the tool always reads.
    Personal,
    Unconditional(Unscoped),
    Folder(String),
    /// The number of the pattern in the document's scope.
    Pattern(usize),
    /// `span` is where the importer names it.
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

/// How a document of a layer comes to a path.
#[derive(Clone, Debug)]
pub enum LayerRoute {
    Top,
    Subtree(String),
    FolderAlone(String),
    Lists(String),
    /// The number of the pattern in the document's scope.
    Tracks(usize),
    ComesWith(NamedPath),
}

/// What decides where it stands among the others.
#[derive(Clone, Debug)]
pub enum LayerPlace {
    Order(i64),
    /// It lies beside the code, has this id, and comes last.
    Beside(String),
}

/// The reasons that programs are told of.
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
