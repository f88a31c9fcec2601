//! Updates the paths in a document's code that a move would leave stale, including partial paths and import paths.

use super::document::CheckedDocument;
use super::meanings::{PathCandidate, meanings, path_in, rewritten};
use super::names::{self, Name, Place};
use super::wording::Wording;
use crate::db::View;
use crate::model::Edit;
use crate::syntax::path;
use crate::syntax::shell::Word;

/// What is known about some moves.
pub struct MovedPaths<'a> {
    pub before: &'a View,
    pub after: &'a View,
    /// Returns the new path of a file or folder that has moved.
    pub new_path: &'a dyn Fn(&str) -> Option<String>,
}

impl MovedPaths<'_> {
    /// Returns the edits for the document that was at `file` before the moves.
    pub fn edits(&self, file: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        if let Some(page) = CheckedDocument::open(self.before, file) {
            names::for_each(&page, |name, place| {
                if let Name::Path(word) = name {
                    edits.extend(self.edit(&page, place, &word));
                }
            });
        }
        edits
    }

    fn edit(&self, page: &CheckedDocument, place: &Place, word: &Word) -> Option<Edit> {
        // A name without a folder may be a common word, and a path after `cd` may have moved with that folder.
        if !word.text.contains('/') || place.working_folder.is_some() {
            return None;
        }
        let written = path_in(word, word.span != place.fragment.span)?;
        let written = written
            .find(['*', '{'])
            .map_or(written, |wildcard| path::parent(&written[..wildcard]));
        let meanings = meanings(page, place, written);
        let old = meanings.iter().find_map(|meaning| self.only_match(meaning))?;
        let new = (self.new_path)(&old)?;
        let wording = Wording::around(page.text(), place.fragment);
        if meanings.iter().any(|meaning| meaning.existing(self.after).is_some()) || wording.excuses_missing_file() {
            return None;
        }
        let is_plain = |text: &String| text.chars().all(|c| c.is_alphanumeric() || "/._-+@~".contains(c));
        Some(Edit {
            span: word.span.start..word.span.start + written.len(),
            text: rewritten(written, &old, &new).filter(is_plain)?,
        })
    }

    /// Returns the file or folder that a path named before the moves, unless it may have named several.
    fn only_match(&self, meaning: &PathCandidate) -> Option<String> {
        meaning.nearest_existing(self.before).or_else(|| {
            let mut matches = meaning.in_subfolders(self.before);
            matches.next().filter(|_| matches.next().is_none())
        })
    }
}
