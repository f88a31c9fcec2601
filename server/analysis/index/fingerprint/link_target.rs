//! Resolves a link in a document to the file that it refers to.

use crate::syntax::markdown::destinations;
use crate::syntax::markdown::links::Link;
use crate::syntax::path;

/// The file that a link refers to.
pub struct LinkTarget<'a> {
    /// The file's path, relative to the root.
    pub file: String,
    /// The `#fragment` or `?query` after the path, if any.
    pub suffix: &'a str,
}

/// Resolves a link in `document`. Returns `None` for a URL, an anchor in the same document, or an `@` word that names
/// no file.
pub fn link_target<'a>(document: &str, link: &'a Link, exists: &dyn Fn(&str) -> bool) -> Option<LinkTarget<'a>> {
    if link.is_import {
        let is_relative = !path::is_absolute(&link.destination);
        let file = path::follow(path::parent(document), &link.destination).filter(|_| is_relative)?;
        return (!file.is_empty() && exists(&file)).then_some(LinkTarget { file, suffix: "" });
    }
    let written = destinations::destination(&link.destination)?;
    let usual = usual_target(document, &written);
    let other_candidates = || destinations::readings(&destinations::bases_of(document), &written);
    let file = match usual.as_deref().is_some_and(exists) {
        true => usual,
        false => other_candidates()
            .into_iter()
            .find(|file| exists(file))
            .or(usual.filter(|_| !written.contains('$'))),
    };
    let suffix_start = link.destination.find(['#', '?']).unwrap_or(link.destination.len());
    Some(LinkTarget {
        file: file?,
        suffix: &link.destination[suffix_start..],
    })
}

/// Returns the file that a path most likely means, by its spelling alone, or `None` if it leaves the project.
pub fn usual_target(document: &str, written: &str) -> Option<String> {
    let document_folder = path::parent(document);
    // In a tool's hidden folder, `docs/a.md` is relative to the parent of the hidden folder.
    let hidden = path::lineage(document_folder).find(|folder| path::name(folder).starts_with('.'));
    let is_plainly_relative = !written.contains('/') || written.starts_with("./") || written.starts_with("../");
    let folder = match hidden {
        _ if written.starts_with('/') => "",
        Some(hidden) if !is_plainly_relative => path::parent(hidden),
        _ => document_folder,
    };
    path::follow(folder, written)
}

impl LinkTarget<'_> {
    /// Returns a canonical spelling of `link`, which is the same in any document.
    pub fn spelling(&self, link: &Link) -> String {
        format!("{}/{}{}", if link.is_import { "@" } else { "" }, self.file, self.suffix)
    }
}
