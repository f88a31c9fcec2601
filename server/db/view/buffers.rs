//! The editor's open files. Their text overrides the disk until they are closed.
//! An open file without unsaved edits counts as missing once it is deleted from the disk.

use std::collections::BTreeMap;
use std::ops::Bound;

use ropey::Rope;

use crate::db::{EntryKind, Listing, View};
use crate::model::RealPath;
use crate::syntax::path;

/// The open files, by real path.
#[derive(Default)]
pub struct Buffers(BTreeMap<RealPath, Buffer>);

/// The editor's contents of one open file.
#[derive(Clone)]
pub struct Buffer {
    pub text: Rope,
    /// Whether the buffer has unsaved edits.
    pub is_edited: bool,
}

impl Buffers {
    pub fn get(&self, file: &str) -> Option<&Rope> {
        self.0.get(file).map(|buffer| &buffer.text)
    }

    /// Adds to the listing of `folder` the files and subfolders that exist only in the editor.
    pub fn add_unsaved(&self, folder: &str, listing: Listing) -> Listing {
        let buffers_from_folder = self.0.range::<str, _>((Bound::Included(folder), Bound::Unbounded));
        let unsaved: Vec<_> = buffers_from_folder
            .take_while(|(file, _)| file.starts_with(folder))
            .filter_map(|(file, buffer)| path::relative(folder, file).filter(|_| buffer.is_edited))
            .map(|relative_path| {
                relative_path
                    .split_once('/')
                    .map_or((relative_path, EntryKind::File), |(name, _)| (name, EntryKind::Folder))
            })
            .filter(|(name, _)| !name.is_empty() && !listing.has(name))
            .collect();
        if unsaved.is_empty() {
            return listing;
        }
        let mut combined: Listing = listing.iter().chain(unsaved).collect();
        combined.has_unsaved = true;
        combined
    }
}

impl View {
    /// Sets the contents of an open file. `None` closes it, so that it is read from the snapshot again.
    pub fn set_buffer(&self, file: &RealPath, buffer: Option<Buffer>) {
        self.memo.batch_changes(|| self.replace_buffer(file, buffer));
    }

    fn replace_buffer(&self, file: &RealPath, buffer: Option<Buffer>) {
        // `is_edited` and `was_edited` are `None` if the file is not open after, or before, this call.
        let is_edited = buffer.as_ref().map(|buffer| buffer.is_edited);
        let was_edited = self.buffers.borrow().0.get(file).map(|buffer| buffer.is_edited);
        let ancestors = path::folders_from_root(path::parent(file)).filter(|_| is_edited != was_edited);
        let memoised_listings: Vec<_> = ancestors
            .filter_map(|folder| Some((folder, self.memoised_listing(folder)?)))
            .collect();
        match buffer {
            Some(buffer) => self.buffers.borrow_mut().0.insert(file.clone(), buffer),
            None => self.buffers.borrow_mut().0.remove(file),
        };
        if is_edited.is_some() && is_edited == was_edited {
            return self.forget_contents(file);
        }
        self.reread(file);
        // A file that exists only in the editor may now have to be added to, or removed from, its ancestors' listings.
        for (folder, (memo_slot, listing)) in memoised_listings {
            let child_name = path::relative(folder, file)
                .and_then(|relative_path| relative_path.split('/').next())
                .unwrap_or_default();
            if listing.has_unsaved || is_edited == Some(true) && !listing.has(child_name) {
                self.relist(folder, memo_slot);
            }
        }
    }

    /// Returns the path and buffer of each open file that has unsaved edits.
    pub fn unsaved_files(&self) -> Vec<(String, Buffer)> {
        let buffers = self.buffers.borrow();
        let edited = buffers.0.iter().filter(|(_, buffer)| buffer.is_edited);
        edited
            .map(|(file, buffer)| (file.to_string(), buffer.clone()))
            .collect()
    }

    pub fn has_buffer(&self, real_path: &str) -> bool {
        self.buffers.borrow().get(real_path).is_some()
    }
}
