//! Files that a tool finds by name: which of several wins, and the names that just miss.

use std::rc::Rc;

use super::files::Reader;
use crate::model::words::code;
use crate::model::{Code, Document, LeftOut, Severity};
use crate::project::{Kind, View};
use crate::syntax::path;

/// The files of `folder` with one of `names`. The first is opened by `open`, and shadows the rest.
pub fn first_of(
    view: &View,
    reader: Reader,
    folder: &str,
    names: &[&str],
    open: impl FnOnce(&str) -> Document,
) -> Vec<Rc<Document>> {
    let listing = view.list(folder);
    let mut present = names.iter().filter(|name| listing.has(name)).map(|name| path::join(folder, name));
    let Some(first) = present.next() else { return Vec::new() };
    let winner = Rc::new(open(&first));
    let shadowed = present.map(|path| Rc::new(shadowed(view, reader, &path, &winner)));
    std::iter::once(winner.clone()).chain(shadowed).collect()
}

fn shadowed(view: &View, reader: Reader, path: &str, winner: &Document) -> Document {
    let first = path::name(&winner.path);
    let mut document = reader.unread(view, path, LeftOut::Shadowed, format!("{first} comes first"));
    let is_blank = winner.source.is_some() && winner.body_text().trim().is_empty();
    let start = format!("{} does not load this file: {} comes first", reader.tool.name, code(first));
    if is_blank && !document.body_text().trim().is_empty() {
        let help = format!("delete {} to have this file loaded", code(&winner.path));
        document.warn(Code::NeverLoaded, 0..0, format!("{start}, even though it is blank")).help(help);
    } else if document.identity() != winner.identity() {
        document.report(Severity::Hint, Code::NeverLoaded, 0..0, start);
    }
    document
}

/// Name endings that cover `stem.md` and its near misses.
pub fn endings(stem: &str) -> Vec<String> {
    let singular = stem.trim_end_matches('S');
    let slips = WRONG_EXTENSIONS.iter().map(|extension| format!("{stem}{extension}"));
    slips.chain([format!("{stem}.md"), format!("{singular}.md")]).collect()
}

const WRONG_EXTENSIONS: [&str; 4] = [".mdc", ".markdown", ".md.txt", ".md.md"];

/// The files of `folder` whose name is almost `intended`, and is none of those that the tool `reads`.
pub fn near_misses(view: &View, reader: Reader, folder: &str, intended: &str, reads: &[&str]) -> Vec<Rc<Document>> {
    let listing = view.list(folder);
    let stem = intended.trim_end_matches(".md");
    let is_near = |name: &str| {
        let Some((start, rest)) = name.split_at_checked(stem.len()) else { return false };
        name.eq_ignore_ascii_case(intended)
            || start == stem && WRONG_EXTENSIONS.contains(&rest)
            || stem.strip_suffix('S').is_some_and(|singular| name.strip_suffix(".md") == Some(singular))
    };
    // Among other pages, `agents.md` is a page about agents.
    let is_page = |name: &str| {
        let is_other_page =
            |other: &str| other != name && other.ends_with(".md") && other.starts_with(char::is_lowercase);
        !folder.is_empty() && !name.starts_with(stem.trim_end_matches('S')) && listing.files().any(is_other_page)
    };
    let stands_alone = folder.is_empty() && !reads.iter().any(|name| listing.has(name));
    let severity = if stands_alone { Severity::Warning } else { Severity::Hint };
    let near = listing.iter().filter(|(name, kind)| *kind != Kind::Folder && is_near(name) && !reads.contains(name));
    near.filter(|(name, _)| !is_page(name))
        .map(|(name, _)| {
            let cause = format!("the name must be exactly {}", code(intended));
            Rc::new(reader.near_miss(view, &path::join(folder, name), severity, &cause, "rename it"))
        })
        .collect()
}

/// A near miss for `inner`, a file that people put into the tool's dot folder though it belongs beside it.
pub fn one_folder_too_deep(view: &View, reader: Reader, folder: &str, inner: &str) -> Option<Rc<Document>> {
    let file = path::join(folder, inner);
    let cause = || format!("{} is not read inside `{}/`", code(path::name(inner)), path::parent(inner));
    view.has(&file)
        .then(|| Rc::new(reader.near_miss(view, &file, Severity::Warning, &cause(), "move it one folder up")))
}
