//! Detects imports that a tool silently overlooks because of how a file is encoded or named.
//!
//! A mention is an `@path` in a document's text.

use super::Destination;
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Message};
use crate::syntax::markdown::imports::{PUNCTUATION, WrittenImport, outside_code};
use crate::syntax::{limits, lines};
use crate::tools::readers::imports;

/// Returns the mentions that the tool's parser, `find_mentions`, detects, and reports intended imports that it misses.
///
/// Import paths are relative to `folder`.
pub fn find_imports_and_warn_about_overlooked(
    view: &View,
    document: &mut Document,
    folder: &str,
    find_mentions: impl Fn(&str) -> Vec<WrittenImport>,
) -> Vec<WrittenImport> {
    let Some(source) = document.contents.clone().filter(|source| source.text.contains('@')) else {
        return Vec::new();
    };
    let (text, tool) = (&source.text, document.tool.name);
    let found_mentions = find_mentions(text);
    let is_file = |import_path: &str| matches!(imports::destination(view, folder, import_path), Destination::File(_));
    let existing_files = |mentions: &[WrittenImport]| -> Vec<String> {
        let paths = mentions
            .iter()
            .take(limits::IMPORTS)
            .map(|mention| mention.path.clone());
        paths.filter(|import_path| is_file(import_path)).collect()
    };
    if text
        .strip_prefix(lines::BOM)
        .is_some_and(|without_bom| existing_files(&find_mentions(without_bom)) != existing_files(&found_mentions))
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
        let is_missed = found_mentions
            .iter()
            .all(|found_mention| found_mention.span.start != mention.span.start);
        if is_missed && is_file(file) {
            let message = Message::new(
                format!("{tool} silently skips the import of {}", code(file)),
                "it ignores a path that starts with a non-ASCII letter",
            );
            document
                .warn(Code::BrokenImport, mention.span, message)
                .help(format!("write {}", code(&format!("@./{file}"))));
        }
    }
    found_mentions
}

fn mentions_starting_outside_ascii(text: &str) -> Vec<WrittenImport> {
    let starts_outside_ascii = |after_at_sign: &str| after_at_sign.starts_with(|first: char| !first.is_ascii());
    if !text.split('@').skip(1).any(starts_outside_ascii) {
        return Vec::new();
    }
    let mut mentions = outside_code(text, &[lines::BOM], /* in_indented_code */ false);
    mentions.retain(|mention| starts_outside_ascii(&mention.path));
    mentions
}

/// Returns the mention's path extended by the words after it, if together they name a file, as in `@my notes.md`.
pub fn existing_path_with_spaces(
    view: &View,
    document: &Document,
    folder: &str,
    mention: &WrittenImport,
) -> Option<String> {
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
        let without_punctuation = extended_path.trim_end_matches(PUNCTUATION);
        if matches!(
            imports::destination(view, folder, without_punctuation),
            Destination::File(_)
        ) {
            return Some(without_punctuation.to_owned());
        }
    }
    None
}
