//! Handles names that only some file systems treat as equal, because they differ in letter case or accent encoding.

use std::borrow::Cow;

use crate::db::{Listing, Part, View};
use crate::syntax::path::{self, composed, folded, is_lookalike};

/// An existing file whose path differs from the written one only in letter case or accent encoding.
pub struct Lookalike {
    pub path: String,
    /// The operating systems on which the path as written finds the file.
    pub systems: &'static str,
}

impl View {
    /// Returns the path as listings spell it: in composed Unicode on macOS, and unchanged elsewhere.
    pub fn as_listed<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match self.composes_names {
            true => composed(path),
            false => path.into(),
        }
    }

    pub(super) fn with_listed_names(&self, listing: Listing) -> Listing {
        if !self.composes_names || listing.iter().all(|(name, _)| name.is_ascii()) {
            return listing;
        }
        listing.iter().map(|(name, kind)| (composed(name), kind)).collect()
    }

    /// Finds an existing path that differs from `missing` only in letter case or accent encoding.
    pub fn lookalike(&self, missing: &str) -> Option<Lookalike> {
        const MAX_SPELLINGS: usize = 8;
        // Both `docs` and `Docs` may exist, and the file may be in either.
        let mut spellings = vec![String::new()];
        for name in missing.split('/') {
            let in_folder = |folder: &String| {
                let listing = self.listing_part(folder, Part::named(folded(name)));
                let alike = listing.iter().filter(|(other, _)| is_lookalike(name, other));
                let mut alike: Vec<String> = alike.map(|(other, _)| path::join(folder, other)).collect();
                alike.sort_by_key(|other| path::name(other) != name);
                alike
            };
            spellings = spellings.iter().flat_map(in_folder).take(MAX_SPELLINGS).collect();
        }
        let found = spellings.into_iter().next()?;
        let systems = match found.to_lowercase() == missing.to_lowercase() {
            true => "macOS and Windows",
            false => "macOS",
        };
        (found != missing).then_some(Lookalike { path: found, systems })
    }
}
