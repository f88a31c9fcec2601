//! Names that only some disks take for the same: they differ in letter case, or in how their accents are encoded.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Listing, Part, View};
use crate::syntax::path;

/// A file that a path names on some systems, and not on Linux.
pub struct Lookalike {
    pub path: String,
    /// Where the path as written does find it.
    pub systems: &'static str,
}

/// With each accent joined to its letter, as keyboards write it.
pub fn composed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || is_nfc(text) {
        true => text.into(),
        false => text.nfc().collect::<String>().into(),
    }
}

pub(super) fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

pub(super) fn is_lookalike(one: &str, other: &str) -> bool {
    match one.is_ascii() && other.is_ascii() {
        true => one.eq_ignore_ascii_case(other),
        false => folded(one) == folded(other),
    }
}

impl View {
    /// The one spelling that this view has for a path.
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

    /// For a path with nothing at it.
    pub fn lookalike(&self, missing: &str) -> Option<Lookalike> {
        let mut found = String::new();
        for name in missing.split('/') {
            found = match self.kind_in(&found, name) {
                Some(_) => path::join(&found, name),
                None => {
                    let listing = self.listing_part(&found, Part::named(folded(name)));
                    let (other, _) = listing.iter().find(|(other, _)| is_lookalike(name, other))?;
                    path::join(&found, other)
                }
            };
        }
        let systems = match found.to_lowercase() == missing.to_lowercase() {
            true => "macOS and Windows",
            false => "macOS",
        };
        (found != missing).then_some(Lookalike { path: found, systems })
    }
}
