//! Detects imports that a tool silently overlooks because of how a file is encoded or named.

use super::Destination;
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Message};
use crate::syntax::markdown::imports::{Mention, PUNCTUATION, outside_code};
use crate::syntax::{limits, lines};
use crate::tools::readers::imports;

/// Returns the imports that `find` detects in the document, and reports intended imports that it misses.
pub fn found_by(
    view: &View,
    document: &mut Document,
    folder: &str,
    find: impl Fn(&str) -> Vec<Mention>,
) -> Vec<Mention> {
    let Some(source) = document.source.clone().filter(|source| source.text.contains('@')) else {
        return Vec::new();
    };
    let (text, tool) = (&source.text, document.tool.name);
    let found = find(text);
    let is_file = |written: &str| matches!(imports::destination(view, folder, written), Destination::File(_));
    let files = |mentions: &[Mention]| -> Vec<String> {
        let paths = mentions
            .iter()
            .take(limits::IMPORTS)
            .map(|mention| mention.path.clone());
        paths.filter(|written| is_file(written)).collect()
    };
    if text
        .strip_prefix(lines::BOM)
        .is_some_and(|without_bom| files(&find(without_bom)) != files(&found))
    {
        let message = Message::new(
            format!("{tool} does not see this file's imports as they are written"),
            "a byte-order mark comes before its first line",
        );
        document
            .warn(Code::Encoding, lines::line_at(text, 0), message)
            .help("save the file as UTF-8 without a byte-order mark");
    }
    for mention in mentions_starting_outside_ascii(text).into_iter().take(limits::IMPORTS) {
        let file = mention.path.trim_end_matches(PUNCTUATION);
        let is_missed = found.iter().all(|seen| seen.span.start != mention.span.start);
        if is_missed && is_file(file) {
            let message = Message::new(
                format!("{tool} silently skips the import of {}", code(file)),
                "it takes no path that starts with a letter outside ASCII",
            );
            document
                .warn(Code::BrokenImport, mention.span, message)
                .help(format!("write {}", code(&format!("@./{file}"))));
        }
    }
    found
}

fn mentions_starting_outside_ascii(text: &str) -> Vec<Mention> {
    let starts_outside_ascii = |words: &str| words.starts_with(|first: char| !first.is_ascii());
    if !text.split('@').skip(1).any(starts_outside_ascii) {
        return Vec::new();
    }
    let mut all = outside_code(text, &[lines::BOM], false);
    all.retain(|mention| starts_outside_ascii(&mention.path));
    all
}

/// Returns the mention's path extended by the words after it, if together they name a file.
pub fn spaced_path(view: &View, document: &Document, folder: &str, mention: &Mention) -> Option<String> {
    const MAX_EXTRA_WORDS: usize = 5;
    let rest = &document.text()[mention.span.end..];
    let rest = &rest[..rest.floor_char_boundary(256)];
    let mut extended_path = mention.path.clone();
    for word in rest[lines::line_at(rest, 0)]
        .strip_prefix(' ')?
        .split(' ')
        .take(MAX_EXTRA_WORDS)
    {
        extended_path = format!("{extended_path} {word}");
        let bare = extended_path.trim_end_matches(PUNCTUATION);
        if matches!(imports::destination(view, folder, bare), Destination::File(_)) {
            return Some(bare.to_owned());
        }
    }
    None
}
