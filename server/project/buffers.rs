//! The editor's open files. Each beats the disk until it closes.

use std::collections::BTreeMap;
use std::ops::Bound;

use ropey::Rope;

use super::{EntryKind, Listing, View};
use crate::model::RealPath;
use crate::syntax::path;

#[derive(Default)]
pub struct Buffers(BTreeMap<RealPath, Rope>);

impl Buffers {
    pub fn get(&self, file: &str) -> Option<&Rope> {
        self.0.get(file)
    }

    /// Adds the files, and their folders, that exist only in the editor.
    pub fn add_unsaved(&self, folder: &str, listing: Listing) -> Listing {
        let onwards = self
            .0
            .range::<str, _>((Bound::Included(folder), Bound::Unbounded))
            .map(|(file, _)| file);
        let unsaved: Vec<_> = onwards
            .take_while(|file| file.starts_with(folder))
            .filter_map(|file| path::relative(folder, file))
            .map(|rest| {
                rest.split_once('/')
                    .map_or((rest, EntryKind::File), |(name, _)| (name, EntryKind::Folder))
            })
            .filter(|(name, _)| !name.is_empty() && !listing.has(name))
            .collect();
        if unsaved.is_empty() {
            return listing;
        }
        let mut joined: Listing = listing.iter().chain(unsaved).collect();
        joined.has_unsaved = true;
        joined
    }
}

impl View {
    /// Sets the text of an open file, or with `None` hands the file back to the snapshot.
    pub fn set_buffer(&self, file: &RealPath, text: Option<Rope>) {
        self.memo.change(|| self.replace_buffer(file, text));
    }

    fn replace_buffer(&self, file: &RealPath, text: Option<Rope>) {
        let is_open = text.is_some();
        let was_open = self.has_buffer(file);
        let on_the_way = path::lineage(path::parent(file)).filter(|_| is_open != was_open);
        let known: Vec<_> = on_the_way
            .filter_map(|folder| Some((folder, self.known_listing(folder)?)))
            .collect();
        match text {
            Some(text) => self.buffers.borrow_mut().0.insert(file.clone(), text),
            None => self.buffers.borrow_mut().0.remove(file),
        };
        if is_open && was_open {
            return self.forget_contents(file);
        }
        self.reread(file);
        for (folder, (slot, listing)) in known {
            let next = path::relative(folder, file)
                .and_then(|rest| rest.split('/').next())
                .unwrap_or_default();
            if listing.has_unsaved || is_open && !listing.has(next) {
                self.relist(folder, slot);
            }
        }
    }

    pub fn has_buffer(&self, real: &str) -> bool {
        self.buffers.borrow().get(real).is_some()
    }
}
