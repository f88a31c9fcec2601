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
    /// Whether a path may leave out its first folders. In a skill, such a path is often meant for any project.
    pub follows_partial_paths: bool,
    /// Returns the new path of a file or folder that has moved.
    pub new_path: &'a dyn Fn(&str) -> Option<String>,
}

impl MovedPaths<'_> {
    /// Returns the edits for a document that moves from `old_file` to `new_file`, which may be equal.
    pub fn edits(&self, old_file: &str, new_file: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        if let Some(old_page) = CheckedDocument::open(self.before, old_file)
            && let Some(new_page) = CheckedDocument::open(self.after, new_file)
        {
            names::for_each(&old_page, |name, place| {
                if let Name::Path(word) = name {
                    edits.extend(self.edit([&old_page, &new_page], place, &word));
                }
            });
        }
        edits
    }

    fn edit(&self, [old_page, new_page]: [&CheckedDocument; 2], place: &Place, word: &Word) -> Option<Edit> {
        // A name without a folder may be a common word, and a path after `cd` may have moved with that folder.
        if !word.text.contains('/') || place.working_folder.is_some() {
            return None;
        }
        let whole_path = path_in(word, word.span != place.fragment.span)?;
        let written = whole_path
            .find(['*', '{'])
            .map_or(whole_path, |wildcard| path::parent(&whole_path[..wildcard]));
        // A route such as `/api/users`, a package such as `net/http` or a branch can look like the end of a path.
        let is_folder = word.text[written.len()..].starts_with('/');
        let may_be_partial = !written.starts_with('/') && (is_folder || path::extension(written).is_some());
        let old_meanings = meanings(old_page, place, written);
        let mut likely_meanings = old_meanings
            .iter()
            .filter(|meaning| !meaning.is_in_any_folder() || may_be_partial);
        let (meaning, old) = likely_meanings.find_map(|meaning| Some((meaning, self.only_match(meaning)?)))?;
        let new = (self.new_path)(&old)?;
        let named_after_moves = |written: &str| {
            let new_meanings = meanings(new_page, place, written);
            new_meanings.iter().find_map(|meaning| meaning.existing(self.after))
        };
        if meaning.is_in_any_folder() && !self.follows_partial_paths
            || named_after_moves(written).is_some()
            || Wording::around(old_page.text(), place.fragment).excuses_missing_file()
        {
            return None;
        }
        let is_plain = |text: &String| text.chars().all(|c| c.is_alphanumeric() || "/._-+@~".contains(c));
        let text = rewritten(written, &old, &new).filter(is_plain)?;
        (named_after_moves(&text) == Some(new)).then(|| Edit {
            span: word.span.start..word.span.start + written.len(),
            text,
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
