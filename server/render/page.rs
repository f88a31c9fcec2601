//! A page that can be drawn in a terminal or written as Markdown.

use crate::model::{Document, Entry, Exclusion};

pub type Page = Vec<Block>;

/// Who is to read a page, which decides what it advises.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Terminal,
    Editor,
}

#[derive(PartialEq)]
pub enum Block {
    Title(String),
    Heading(String),
    Paragraph(Vec<Cell>),
    /// It belongs to the paragraph before it.
    Detail(Vec<Cell>),
    /// A line of a document, exactly as it is written, below the row or paragraph that it belongs to.
    Line {
        label: Cell,
        /// The spaces that align the texts of neighbouring lines in a terminal.
        padding: usize,
        text: String,
    },
    /// A last line, which belongs under no heading.
    Closing(String),
    /// Aligned columns in a terminal; one item to a row in Markdown.
    List {
        numbered: bool,
        rows: Vec<Vec<Cell>>,
    },
    Table {
        header: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
}

/// In text, a pair of backticks marks code.
#[derive(Clone, PartialEq)]
pub enum Cell {
    Text(String),
    Faint(String),
    Alert(String),
    Strong(String),
    /// A file that is gone, and so has no link.
    Name(String),
    /// `label` is usually the path.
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
    pub fn link(document: &Document, offset: usize) -> Self {
        Self::file(&document.path, document.line(offset))
    }

    pub fn file(path: &str, line: usize) -> Self {
        Self::Link {
            label: path.to_owned(),
            path: path.to_owned(),
            line,
        }
    }

    pub fn labelled(mut self, text: &str) -> Self {
        if let Self::Link { label, .. } = &mut self {
            text.clone_into(label);
        }
        self
    }

    pub fn entry(entry: &Entry) -> Self {
        Self::link(&entry.document, entry.at)
    }

    pub fn exclusion(exclusion: &Exclusion) -> Self {
        Self::link(&exclusion.document, exclusion.at())
    }
}
