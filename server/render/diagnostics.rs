//! Renders diagnostics in the style of a compiler.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::terminal::{escape, escape_lines};
use crate::db::View;
use crate::model::words::{count, series};
use crate::model::{Diagnostic, Severity};
use crate::syntax::lines::{LineIndex, Unit, line_at};
use crate::syntax::{Span, path};

/// A diagnostic with its display path, lines and columns.
pub struct Located {
    pub diagnostic: Diagnostic,
    /// The path to print, which is relative to the working folder if the project is below that folder.
    pub shown_path: String,
    /// The 1-based line and column of the start. Columns count characters.
    pub start: (usize, usize),
    pub end: (usize, usize),
    /// The diagnostic's first line and the span to underline in it, unless the diagnostic is about the whole file.
    excerpt: Option<(String, Span)>,
}

/// Computes the display path and position of each diagnostic.
///
/// `diagnostics` must be sorted by path. `path_prefix` is the path from the working folder to the root.
pub fn locate(view: &View, diagnostics: &[Diagnostic], path_prefix: &str) -> Vec<Located> {
    let mut located = Vec::new();
    for file in diagnostics.chunk_by(|a, b| a.path == b.path) {
        let source = file
            .iter()
            .find(|diagnostic| diagnostic.span != (0..0))
            .and_then(|first| view.text(&first.path));
        let text = source.as_ref().map_or("", |source| &source.text);
        let index = LineIndex::new(text, Unit::Character);
        let position = |offset| {
            let (line, column) = index.position(offset);
            (line + 1, column + 1)
        };
        located.extend(file.iter().map(|diagnostic| {
            Located {
                start: position(diagnostic.span.start),
                end: position(diagnostic.span.end),
                excerpt: (diagnostic.span != (0..0))
                    .then(|| excerpt(text, &diagnostic.span))
                    .flatten(),
                shown_path: path::join(path_prefix, &diagnostic.path),
                diagnostic: diagnostic.clone(),
            }
        }));
    }
    located
}

/// Returns the escaped first line of `span` and the span within it, or `None` if the span starts too far into the line.
fn excerpt(text: &str, span: &Span) -> Option<(String, Span)> {
    const MOST_LINE_BYTES: usize = 4096;
    let line = Some(line_at(text, span.start)).filter(|line| span.start < line.start + MOST_LINE_BYTES)?;
    let end = text
        .floor_char_boundary(line.end.min(line.start + MOST_LINE_BYTES))
        .max(line.start);
    let within = |offset: usize| text.floor_char_boundary(offset.clamp(line.start, end));
    let (from, to) = (within(span.start), within(span.end));
    let [before, marked, after] = [line.start..from, from..to, to..end].map(|piece| escape_lines(&text[piece]));
    let span = before.len()..before.len() + marked.len();
    Some((before + &marked + &after, span))
}

/// Renders diagnostics with excerpts. A finding that repeats in many files is shown once, with its other locations.
pub fn folded_text(all: &[Located]) -> String {
    const FEWEST_FILES_TO_GROUP: usize = 4;
    let grouping_key =
        |Located { diagnostic, .. }: &Located| (diagnostic.code, diagnostic.severity, diagnostic.full_message());
    let mut repeated = BTreeMap::<_, Vec<&Located>>::new();
    for located in all {
        repeated.entry(grouping_key(located)).or_default().push(located);
    }
    repeated.retain(|_, group| group.chunk_by(|a, b| a.shown_path == b.shown_path).count() >= FEWEST_FILES_TO_GROUP);
    let shown = |located: &Located| match repeated.get(&grouping_key(located)) {
        None => Some(text(located, &[])),
        Some(group) => std::ptr::eq(group[0], located).then(|| text(located, &group[1..])),
    };
    all.iter().filter_map(shown).collect()
}

fn text(located: &Located, repeats: &[&Located]) -> String {
    let Located {
        diagnostic,
        start,
        excerpt,
        ..
    } = located;
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let message = diagnostic.message.to_string();
    let path = escape(&located.shown_path).into_owned();
    let group = Group::with_title(level.primary_title(escape(&message)).id(diagnostic.code.name()));
    let group = match excerpt {
        Some((line, span)) => group.element(
            Snippet::source(line)
                .line_start(start.0)
                .path(path)
                .annotation(AnnotationKind::Primary.span(span.clone())),
        ),
        None if diagnostic.span == (0..0) => group.element(Origin::path(path)),
        None => group.element(Origin::path(path).line(start.0).char_column(start.1)),
    };
    let group = group.elements(diagnostic.help.as_ref().map(|help| Level::HELP.message(escape(help))));
    let locations: String = repeats
        .iter()
        .map(|other| format!("\n{}:{}", escape(&other.shown_path), other.start.0))
        .collect();
    let note = (!repeats.is_empty()).then(|| format!("the same in {}:{locations}", count(repeats.len(), "more place")));
    let group = group.elements(note.map(|note| Level::NOTE.message(note)));
    Renderer::styled().render(&[group]) + "\n\n"
}

/// Renders a diagnostic on one line, for readers that open the file themselves.
pub fn line(
    Located {
        diagnostic,
        shown_path,
        start,
        ..
    }: &Located,
) -> String {
    let (severity, code) = (diagnostic.severity.name(), diagnostic.code.name());
    escape(&format!(
        "{shown_path}:{}:{}: {severity}[{code}]: {}",
        start.0,
        start.1,
        diagnostic.full_message()
    ))
    .into_owned()
        + "\n"
}

/// Counts diagnostics by severity, as in `2 errors and 1 warning` or `No problems`. Hints are not counted.
pub fn tally(diagnostics: &[Diagnostic]) -> String {
    let counted = [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Info, "note"),
    ]
    .map(|(severity, noun)| {
        let number = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count();
        (number > 0).then(|| count(number, noun))
    });
    Some(series(counted.into_iter().flatten(), "and"))
        .filter(|tally| !tally.is_empty())
        .unwrap_or("No problems".into())
}
