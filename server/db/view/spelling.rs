//! Handles names that only some file systems treat as equal, because they differ in letter case or accent encoding.

use std::borrow::Cow;

use crate::db::{Listing, Part, View};
use crate::syntax::path::{self, equal_ignoring_case_and_normalisation, fold_case_and_unicode, to_composed_unicode};

/// An existing file whose path differs from a requested path only in letter case or Unicode normalization.
pub struct Lookalike {
    pub path: String,
    /// The operating systems on which the requested path finds the file, as text for a message.
    pub systems: &'static str,
}

impl View {
    /// Returns the path in the form that listings use: composed Unicode (NFC) on macOS, and unchanged elsewhere.
    pub fn normalize_unicode<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match self.composes_names {
            true => to_composed_unicode(path),
            false => path.into(),
        }
    }

    /// Converts every name in `listing` as [`Self::normalize_unicode`] does.
    pub(super) fn with_normalized_names(&self, listing: Listing) -> Listing {
        if !self.composes_names || listing.iter().all(|(name, _)| name.is_ascii()) {
            return listing;
        }
        listing
            .iter()
            .map(|(name, kind)| (to_composed_unicode(name), kind))
            .collect()
    }

    /// Finds an existing path that differs from `missing_path` only in letter case or accent encoding.
    pub fn existing_path_ignoring_case_and_encoding(&self, missing_path: &str) -> Option<Lookalike> {
        const MAX_CANDIDATES: usize = 8;
        // Both `docs` and `Docs` may exist, and the file may be in either.
        let mut candidates = vec![String::new()];
        for name in missing_path.split('/') {
            let matches_in_folder = |folder: &String| {
                // Depend on every name that equals `name` apart from letter case and accent encoding.
                let listing = self.listing_part(folder, Part::named(fold_case_and_unicode(name)));
                let matching_paths = listing
                    .iter()
                    .filter(|(other, _)| equal_ignoring_case_and_normalisation(name, other));
                let mut matching_paths: Vec<String> =
                    matching_paths.map(|(other, _)| path::join(folder, other)).collect();
                // An exact match comes first.
                matching_paths.sort_by_key(|other| path::name(other) != name);
                matching_paths
            };
            candidates = candidates
                .iter()
                .flat_map(matches_in_folder)
                .take(MAX_CANDIDATES)
                .collect();
        }
        let found = candidates.into_iter().next()?;
        let systems = match found.to_lowercase() == missing_path.to_lowercase() {
            true => "macOS and Windows",
            false => "macOS",
        };
        (found != missing_path).then_some(Lookalike { path: found, systems })
    }
}
