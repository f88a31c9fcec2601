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
        let file = path::resolve_lexically(path::parent(document), &link.destination).filter(|_| is_relative)?;
        return (!file.is_empty() && exists(&file)).then_some(LinkTarget { file, suffix: "" });
    }
    let written_path = destinations::destination(&link.destination)?;
    let likeliest_target = likeliest_target_path(document, &written_path);
    // The path may also start from the document's folder, from the parent of its dot folder, or from the root.
    let other_candidates =
        || destinations::resolve_against_bases(&destinations::base_folders_of(document), &written_path);
    // If no candidate exists, keep the likeliest one, unless the path has a variable such as `$HOME`.
    let file = match likeliest_target.as_deref().is_some_and(exists) {
        true => likeliest_target,
        false => other_candidates()
            .into_iter()
            .find(|file| exists(file))
            .or(likeliest_target.filter(|_| !written_path.contains('$'))),
    };
    let suffix_start = link.destination.find(['#', '?']).unwrap_or(link.destination.len());
    Some(LinkTarget {
        file: file?,
        suffix: &link.destination[suffix_start..],
    })
}

/// Returns the file that `written_path` in `document` most likely means, without checking that the file exists. Returns
/// `None` if the path leaves the project.
pub fn likeliest_target_path(document: &str, written_path: &str) -> Option<String> {
    let document_folder = path::parent(document);
    // In a document under a dot folder such as `.claude/`, `docs/a.md` is relative to the parent of the dot folder.
    let dot_folder = path::folders_from_root(document_folder).find(|folder| path::name(folder).starts_with('.'));
    let is_plainly_relative =
        !written_path.contains('/') || written_path.starts_with("./") || written_path.starts_with("../");
    let folder = match dot_folder {
        _ if written_path.starts_with('/') => "",
        Some(dot_folder) if !is_plainly_relative => path::parent(dot_folder),
        _ => document_folder,
    };
    path::resolve_lexically(folder, written_path)
}

impl LinkTarget<'_> {
    /// Returns the destination of `link` as a path from the root, such as `/docs/a.md#setup` or `@/docs/a.md`. Links to
    /// one file then have the same text, whichever documents they are in.
    pub fn canonical_destination(&self, link: &Link) -> String {
        format!("{}/{}{}", if link.is_import { "@" } else { "" }, self.file, self.suffix)
    }
}
