//! Warns about misreads: front matter values that Majordomus's line-based parser reads differently from standard YAML.
//!
//! For example, it reads `tracks: [src] # why` as an empty list.

use super::fields::{Fields, Scalar};
use super::tree::references::normalized_folder_path;
use crate::model::words::code;
use crate::model::{Arity, Code, Fix, Schema};
use crate::syntax::yaml::line_based::{Misread, MisreadKind};
use crate::syntax::{Span, lines, trim, yaml_lines};
use crate::tools::readers::ids;

impl Fields {
    /// Warns about each misread value of a key in `schema`, and about a single value where a list is expected.
    pub fn check_misreads(&mut self, schema: &Schema) {
        let misreads = std::mem::take(&mut self.misreads);
        for Misread { key, span, kind } in &misreads {
            let Some(key) = schema
                .key(key)
                .filter(|key| *kind != MisreadKind::TextAfterInlineList || key.arity == Arity::List)
            else {
                continue;
            };
            // An empty list is read correctly, whatever follows it.
            if *kind == MisreadKind::TextAfterInlineList && self.document.text()[span.start..].starts_with("[]") {
                continue;
            }
            let (how_it_is_read, help) = match kind {
                MisreadKind::TextAfterInlineList => {
                    ("as an empty list: something follows the `]`", "end the line at the `]`")
                }
                MisreadKind::TextAfterClosingQuote => (
                    "with its quotes: something follows the closing one",
                    "end the line at the quote",
                ),
                MisreadKind::CommentAsValue => (
                    "with this comment as its value",
                    "move the comment to a line of its own",
                ),
                MisreadKind::CommaInQuotes => {
                    ("cut at every comma, even inside quotes", "write one `- item` to a line")
                }
                MisreadKind::RepeatedKey => ("differently from how it looks: it is given twice", "give the key once"),
            };
            let fix = matches!(
                kind,
                MisreadKind::TextAfterInlineList | MisreadKind::TextAfterClosingQuote
            )
            .then(|| fix_trailing_text(self.document.text(), span));
            self.document
                .warn(
                    Code::MisreadValue,
                    span.clone(),
                    format!("Majordomus reads {} {how_it_is_read}", code(key.name)),
                )
                .help(help)
                .fix(fix);
        }
        for key in schema.keys.iter().filter(|key| key.arity == Arity::List) {
            let is_already_reported = misreads
                .iter()
                .any(|misread| misread.key == key.name && misread.kind != MisreadKind::RepeatedKey);
            if let Some(Scalar { span, .. }) = self.scalar_with_span(key.name).filter(|_| !is_already_reported) {
                let value_as_list = format!("[{}]", self.document.text()[span.clone()].trim_matches(['[', ']']));
                let message = format!(
                    "Majordomus reads {} as an empty list: this is one value, not a list",
                    code(key.name)
                );
                let mut fix = Fix::replace("Make it a list", span.clone(), &value_as_list);
                let value_to_line_end = span.start..lines::line_at(self.document.text(), span.start).end;
                if value_to_line_end.end > span.end {
                    fix.edits
                        .extend(fix_trailing_text(self.document.text(), &value_to_line_end).edits);
                    fix.edits.sort_by_key(|edit| edit.span.start);
                }
                self.document
                    .warn(Code::MisreadValue, span, message)
                    .help(format!("write {}", code(&value_as_list)))
                    .fix(fix);
            }
        }
    }

    /// Warns about paths that whichrules reads as intended, but Majordomus itself does not.
    ///
    /// `tracks` holds the patterns of the source files that the document governs. `exempt` holds the items of
    /// `children.exempt`, which are the folders that need no context document.
    pub fn check_path_items(&mut self, tracks: &[Scalar], exempt: &[Scalar]) {
        for item in tracks.iter().filter(|item| item.text.contains(' ')) {
            let message = "Majordomus itself cuts this item at each space, and fails if a piece matches no file";
            self.document
                .warn(Code::MisreadValue, item.span.clone(), message.to_owned())
                .help("write `?` in place of each space");
        }
        for item in exempt {
            if let Some(normalized_path) =
                normalized_folder_path(item).filter(|normalized_path| *normalized_path != item.text)
            {
                let message =
                    "Majordomus itself exempts nothing with this item: it compares the path exactly as written";
                let path_span = ids::find_value_within_span(self.document.text(), item.span.clone(), &item.text);
                self.document
                    .warn(Code::MisreadValue, item.span.clone(), message.to_owned())
                    .help(format!("write {}", code(&normalized_path)))
                    .fix(
                        path_span.map(|span| {
                            Fix::replace(format!("Write {}", code(&normalized_path)), span, &normalized_path)
                        }),
                    );
            }
        }
    }
}

/// Returns a fix that removes the whitespace after a value, or moves the comment after it to the line above.
fn fix_trailing_text(text: &str, value_and_trailer: &Span) -> Fix {
    let line = lines::line_at(text, value_and_trailer.start);
    let value = trim(text, yaml_lines::without_comment(text, value_and_trailer.clone()));
    match text[value.end..line.end].trim() {
        "" => Fix::replace("Remove the trailing space", value.end..line.end, ""),
        comment => {
            let indent = " ".repeat(yaml_lines::line_shape(text, line.clone()).indent);
            let comment_line = [&indent, comment, lines::line_ending(text)].concat();
            Fix::replace("Move the comment to the line above", value.end..line.end, "")
                .with_extra_edit(line.start..line.start, comment_line)
        }
    }
}
