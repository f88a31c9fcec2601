//! A text with its sections and their fingerprints.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Fingerprints, link_target};
use crate::db::View;
use crate::model::{RealPath, Source};
use crate::syntax::lines;
use crate::syntax::markdown::sections::{self, Options, Section};

/// A parsed text. It is much larger than its [`Fingerprints`], so it is built only where lines are needed.
pub struct ParsedText {
    pub source: Rc<Source>,
    pub sections: Vec<Section>,
    pub fingerprints: Rc<Fingerprints>,
    /// The byte offset of each line, computed on first use.
    line_starts: OnceCell<Vec<usize>>,
}

impl ParsedText {
    /// Parses `source` from the byte offset `start`.
    pub fn new(source: Rc<Source>, start: usize, options: &Options) -> Self {
        let sections = sections::parse(&source.text, start, options);
        Self {
            fingerprints: Rc::new(Fingerprints::of(&sections)),
            source,
            sections,
            line_starts: OnceCell::new(),
        }
    }

    /// Parses a file, ignoring HTML comments, since only some tools pass those on. An unreadable file counts as empty.
    pub fn of_file(view: &View, file: &str) -> Self {
        Self::from_offset(view, file, 0)
    }

    /// Like [`Self::of_file`], but skips the text before the byte offset `start`.
    pub(super) fn from_offset(view: &View, file: &str, start: usize) -> Self {
        let options = Options {
            file,
            keeps_comments: false,
            normalise_link: &|link| {
                link_target(file, link, &|target| view.has(target)).map(|target| target.canonical_destination(link))
            },
        };
        Self::new(Self::read(view, file), start, &options)
    }

    /// Returns a file's text. If the file is not UTF-8, returns as much as can be decoded, which may be nothing.
    pub fn read(view: &View, file: &str) -> Rc<Source> {
        view.text(file).unwrap_or_else(|| {
            Rc::new(Source {
                real: RealPath::from_already_resolved(file),
                text: view.inspect_text(file, str::to_owned).unwrap_or_default(),
            })
        })
    }

    /// Returns the one-based number of the line that contains `offset`.
    pub fn line_number(&self, offset: usize) -> usize {
        let text = &self.source.text;
        let starts = self
            .line_starts
            .get_or_init(|| lines::lines(text, 0..text.len()).map(|line| line.span.start).collect());
        starts.partition_point(|start| *start <= offset).max(1)
    }
}
