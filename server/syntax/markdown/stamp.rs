//! Reads and writes the stamp, the line that marks a file as written by `sync`. This is version 1 of a stored format.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256};

use crate::syntax::{Span, front_matter, lines, trim};

const OPENING: &str = "<!-- whichrules-sync 1 ";
const CLOSING: &str = " (generated: edit the source, then run `whichrules sync`) -->";
/// The characters that are percent-encoded in a stamp's paths.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b',')
    .add(b'%')
    .add(b'>')
    .add(b'<')
    .add(b'@')
    .add(b'`');

/// The record of how `sync` generated a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// The id of the tool whose documents were copied.
    pub from: String,
    /// The id of the tool that the file was written for.
    pub to: String,
    pub sources: Vec<String>,
    /// The checksum of the sources' texts. A file that only imports them has none.
    pub source_sum: Option<String>,
}

/// A stamp found in a file.
pub struct Stamped {
    pub stamp: Stamp,
    pub line: Span,
    /// Whether the file was edited after `sync` wrote it.
    pub is_edited: bool,
}

impl Stamp {
    /// Returns the text of a stamped file: the front matter, the stamp and the body.
    pub fn apply(&self, header: &str, body: &str) -> String {
        let after = format!("\n\n{body}");
        [header, &self.line(&sum([header, &after])), &after].concat()
    }

    fn line(&self, sum: &str) -> String {
        let sources: Vec<String> = self.sources.iter().map(|source| encode(source)).collect();
        let sources = sources.join(",");
        let source_sum = self
            .source_sum
            .as_ref()
            .map(|sum| format!(" source-sum={sum}"))
            .unwrap_or_default();
        format!(
            "{OPENING}from={} to={} source={sources}{source_sum} sum={sum}{CLOSING}",
            self.from, self.to
        )
    }
}

/// Encodes a path so that it is one word and cannot end a comment.
pub fn encode(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string().replace("--", "-%2D")
}

pub fn decode(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// Whether nothing was written after the stamp on its line.
pub fn is_alone(line: &str) -> bool {
    line.split_once(CLOSING).is_some_and(|(_, rest)| rest.trim().is_empty())
}

/// Finds the stamp, which is the first line after any front matter.
pub fn find(text: &str) -> Option<Stamped> {
    if !text.contains(OPENING) {
        return None;
    }
    let start = trim(
        text,
        front_matter::body_start(text).max(lines::after_bom(text))..text.len(),
    )
    .start;
    let line = start..lines::line_at(text, start).end;
    let fields = text.get(line.clone())?.strip_prefix(OPENING)?;
    let field = |key: &str| {
        fields
            .split(' ')
            .find_map(|field| field.strip_prefix(key)?.strip_prefix('='))
    };
    Some(Stamped {
        is_edited: field("sum")? != sum([&text[..line.start], &text[line.end..]]) || !is_alone(fields),
        stamp: Stamp {
            from: field("from")?.into(),
            to: field("to")?.into(),
            sources: field("source")?.split(',').map(decode).collect(),
            source_sum: field("source-sum").map(String::from),
        },
        line,
    })
}

/// Replaces the stamp in `text` and updates its checksum, so that our own edit does not count as the user's.
pub fn renewed(text: &str, stamp: &Stamp) -> String {
    let Some(Stamped { line, .. }) = find(text) else {
        return text.to_owned();
    };
    let (before, after) = (&text[..line.start], &text[line.end..]);
    [before, &stamp.line(&sum([before, after])), after].concat()
}

/// Returns a short checksum of `parts`, ignoring byte-order marks, line endings, blank lines and trailing spaces.
pub fn sum<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        let all = part
            .trim_start_matches(lines::BOM)
            .split(['\r', '\n'])
            .map(str::trim_end);
        for line in all.filter(|line| !line.is_empty()) {
            hasher.update(line);
            hasher.update("\n");
        }
    }
    hasher
        .finalize()
        .iter()
        .take(6)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
