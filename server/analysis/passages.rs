//! The passages of the text that a model really gets: no header, nothing past a cut, no line that is only an import.

use crate::model::Document;
use crate::syntax::passages::{Passage, Reading, passages};
use crate::syntax::{Span, front_matter, imports, lines, path};

type ResolveLink<'a> = &'a dyn Fn(&str) -> String;

/// `within` is the part of the document that its tool passes on. A passage that is cut in two is not among them.
pub fn of(document: &Document, within: Span) -> Vec<Passage> {
    let resolve_link = |link: &str| resolved(&document.real, link);
    let mut all = in_text(
        document.text(),
        within.start,
        document.tool.removes_comments,
        &resolve_link,
    );
    all.retain(|passage| passage.span.end <= within.end);
    all
}

/// What a file says to whichever tool reads it, so without comments.
pub fn for_any_tool(file: &str, text: &str) -> Vec<Passage> {
    in_text(text, front_matter::body_start(text), true, &|link| resolved(file, link))
}

pub fn in_text(text: &str, start: usize, removes_comments: bool, resolve_link: ResolveLink) -> Vec<Passage> {
    // One that leads nowhere counts too, so that a document's passages stay the same while its imports come and go.
    let imports: Vec<Span> = imports::in_prose(text, start)
        .into_iter()
        .filter_map(|mention| imports::line_without_words(text, &mention.span))
        .collect();
    let reading = Reading {
        removes_comments,
        skipped_lines: &imports,
        resolve_link,
    };
    passages(text, start.max(lines::after_bom(text))..text.len(), &reading)
}

/// By its text alone, so that a passage stays the same while the files that it names come and go.
pub fn resolved(document: &str, link: &str) -> String {
    let (link, is_from_root) = link
        .strip_prefix("mdc:")
        .map_or((link, link.starts_with('/')), |rest| (rest, true));
    let is_path = !link.is_empty() && !link.starts_with(['#', '?']) && !link.starts_with("//") && !link.contains(':');
    let own = path::parent(document);
    // In a tool's hidden folder, `docs/a.md` is meant from the folder that holds that.
    let hidden = path::lineage(own).find(|folder| path::name(folder).starts_with('.'));
    let owner = hidden.filter(|_| link.contains('/') && !link.starts_with("./") && !link.starts_with("../"));
    let folder = if is_from_root {
        ""
    } else {
        owner.map_or(own, path::parent)
    };
    let from_root = is_path.then(|| path::follow(folder, link)).flatten();
    from_root.map_or_else(|| link.to_owned(), |target| format!("/{target}"))
}
