//! The editor's open files. Each beats the disk until it closes.

use std::collections::BTreeMap;

use ropey::Rope;

use super::{Kind, Listing, View};
use crate::syntax::path;

/// By real path.
#[derive(Default)]
pub struct Buffers(BTreeMap<String, Rope>);

impl Buffers {
    pub fn get(&self, file: &str) -> Option<&Rope> {
        self.0.get(file)
    }

    pub fn has(&self, file: &str) -> bool {
        self.0.contains_key(file)
    }

    /// Adds the files, and their folders, that exist only in the editor.
    pub fn add_unsaved(&self, folder: &str, listing: Listing) -> Listing {
        let below = self.0.keys().filter_map(|file| path::relative(folder, file));
        let unsaved: Vec<_> = below
            .map(|rest| rest.split_once('/').map_or((rest, Kind::File), |(name, _)| (name, Kind::Folder)))
            .filter(|(name, _)| !name.is_empty() && !listing.has(name))
            .collect();
        if unsaved.is_empty() { listing } else { listing.iter().chain(unsaved).collect() }
    }
}

impl View {
    /// Sets the text of an open file, or with `None` hands the file back to the disk. Returns what was set before.
    pub fn set_buffer(&mut self, real: &str, text: Option<Rope>) -> Option<Rope> {
        let earlier = match text {
            Some(text) => self.buffers.0.insert(real.to_owned(), text),
            None => self.buffers.0.remove(real),
        };
        self.forget_contents(real);
        if earlier.is_some() != self.buffers.has(real) {
            path::lineage(path::parent(real)).for_each(|folder| self.relist(folder));
        }
        earlier
    }

    pub fn has_buffer(&self, real: &str) -> bool {
        self.buffers.has(real)
    }
}
