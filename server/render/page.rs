//! Defines a page of output that can be drawn in a terminal or written as Markdown.

use crate::model::{Document, Entry, Exclusion};

/// A sequence of blocks that is independent of the output format.
pub type Page = Vec<Block>;

/// Where a page will be read, which determines its advice and how much detail it shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Terminal,
    Editor,
}

/// A block-level element of a page, such as a heading, a paragraph or a table.
#[derive(PartialEq)]
pub enum Block {
    Title(String),
    Heading(String),
    Paragraph(Vec<Cell>),
    /// An indented line that adds detail to the preceding paragraph.
    Detail(Vec<Cell>),
    /// A line quoted from a document, shown below the row or paragraph that it belongs to.
    Line {
        label: Cell,
        /// The number of spaces that align the text with that of neighbouring lines in a terminal.
        padding: usize,
        text: String,
    },
    /// A final line that is about the whole page, and so is not indented under the last heading.
    Closing(String),
    /// A list of rows, shown as aligned columns in a terminal and as one list item per row in Markdown.
    List {
        numbered: bool,
        rows: Vec<Vec<Cell>>,
    },
    Table {
        header: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
}

/// An inline element of a page: styled text or a file reference. In text, a pair of backticks marks code.
#[derive(Clone, PartialEq)]
pub enum Cell {
    Text(String),
    Faint(String),
    Alert(String),
    Strong(String),
    /// The name of a file that is not on disk, and so has no link.
    Name(String),
    /// A link to a line of a file. `label` is usually the path.
    Link {
        label: String,
        path: String,
        line: usize,
    },
}

impl Block {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Paragraph(vec![Cell::Text(text.into())])
    }

    pub fn faint(text: impl Into<String>) -> Self {
        Self::Paragraph(vec![Cell::Faint(text.into())])
    }
}

impl Cell {
    /// Creates a link to the line of `document` that contains the byte `offset`.
    pub fn link(document: &Document, offset: usize) -> Self {
        Self::file(&document.path, document.line(offset))
    }

    /// Creates a link to a 1-based line of `path`, labelled with the path.
    pub fn file(path: &str, line: usize) -> Self {
        Self::Link {
            label: path.to_owned(),
            path: path.to_owned(),
            line,
        }
    }

    /// Replaces the label of a link. Other cells are returned unchanged.
    pub fn labelled(mut self, text: &str) -> Self {
        if let Self::Link { label, .. } = &mut self {
            text.clone_into(label);
        }
        self
    }

    /// Creates a link to an entry's document, at the text that makes it apply, such as the matching pattern.
    pub fn entry(entry: &Entry) -> Self {
        Self::link(&entry.document, entry.cause_offset)
    }

    /// Creates a link to an excluded document, at the text that causes the exclusion.
    pub fn exclusion(exclusion: &Exclusion) -> Self {
        Self::link(&exclusion.document, exclusion.cause_offset())
    }
}
