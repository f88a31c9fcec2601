//! Divides a document into its sections with their source text, and joins them again.

use super::decisions::Version;
use crate::analysis::compare::hunks::SourceLine;
use crate::analysis::edit::copy::parse_sections;
use crate::analysis::edit::text;
use crate::model::RealPath;
use crate::syntax::lines;
use crate::syntax::markdown::sections::{self, Section, SectionRole};

/// A section with its source text.
pub struct Part {
    pub section: Section,
    pub version: Version,
    /// The `whichrules-ignore` comment above the heading, if any.
    pub comment: String,
    /// The heading's source text with its line ending. It is empty for the text before the first heading.
    pub heading: String,
    pub level: usize,
    /// The text between the heading and the next section.
    pub body: String,
    /// The headings above the section and its own, without the title, in lower case.
    pub key: Vec<String>,
    /// The index of the enclosing section, unless that is the title.
    pub parent: Option<usize>,
}

impl Part {
    /// Whether the part is the document's title, or the text before its first heading.
    pub fn is_introduction(&self) -> bool {
        self.key.is_empty()
    }

    pub fn text(&self) -> String {
        [&self.comment, &self.heading, &self.body].map(String::as_str).concat()
    }

    /// Returns the text below the heading, in a form that does not depend on wrapping or bullets.
    pub fn content(&self) -> String {
        sections::unwrapped(&self.section.lines)
    }

    /// Returns the path that the part imports, without a fragment, if the part starts with an import.
    pub fn imported_path(&self) -> Option<String> {
        Some(self.content().strip_prefix('@')?.split('#').next()?.to_owned())
    }

    pub fn set_level(&mut self, level: usize) {
        if let Some(title) = self.section.title().filter(|_| level != self.level) {
            (self.heading, self.level) = (format!("{} {title}\n", "#".repeat(level.min(6))), level);
        }
    }

    pub fn source_lines(&self) -> Vec<SourceLine> {
        source_lines(&self.body, self.version.lines.0 + self.heading.lines().count())
    }
}

/// Returns the lines of `text` that are not blank. Its first line has the number `first_number`.
pub fn source_lines(text: &str, first_number: usize) -> Vec<SourceLine> {
    let numbered = text
        .lines()
        .zip(first_number..)
        .filter(|(line, _)| !line.trim().is_empty());
    numbered
        .map(|(line, number)| SourceLine {
            number,
            span: 0..0,
            text: line.trim_end().into(),
        })
        .collect()
}

/// Divides a document's body into parts, which together hold all of it. `body` has `\n` line endings, and starts on
/// the line `first_line` of `file`.
pub fn parts(file: &RealPath, body: &str, first_line: usize) -> Vec<Part> {
    let sections = parse_sections(body, file);
    let start_of = |section: &Section| lines::line_at(body, section.span.start).start;
    let start_with_comment = |section: &Section| {
        let line_above = lines::line_at(body, body[..start_of(section)].trim_end().len());
        match section.heading.is_some()
            && line_above.end < start_of(section)
            && text::is_ignore_comment(&body[line_above.clone()])
        {
            true => line_above.start,
            false => start_of(section),
        }
    };
    let ends: Vec<usize> = sections
        .iter()
        .skip(1)
        .map(start_with_comment)
        .chain([body.len()])
        .collect();
    let heading_starts: Vec<usize> = sections.iter().map(start_of).collect();
    let (mut parts, mut start, mut line) = (Vec::<Part>::new(), 0, first_line);
    for ((section, end), heading_start) in sections.into_iter().zip(ends).zip(heading_starts) {
        let end = end.max(start);
        let heading = section.heading.as_ref().map_or(start..start, |heading| {
            let last_line = lines::line_at(body, body[..heading.span.end].trim_end().len());
            heading_start.clamp(start, end)..(last_line.end + 1).clamp(start, end)
        });
        let parent = section.parent.filter(|parent| !parts[*parent].is_introduction());
        let mut key = parent.map_or(Vec::new(), |parent| parts[parent].key.clone());
        key.extend(
            section
                .heading
                .as_ref()
                .filter(|_| section.role == SectionRole::Text)
                .map(|heading| heading.text.to_lowercase()),
        );
        let first = line + body[start..heading.start].lines().count();
        parts.push(Part {
            version: Version {
                file: file.clone(),
                lines: (
                    first,
                    first + body[heading.start..end].trim_end().lines().count().saturating_sub(1),
                ),
            },
            comment: body[start..heading.start].into(),
            heading: body[heading.clone()].into(),
            level: section.heading.as_ref().map_or(0, |heading| heading.level),
            body: body[heading.end..end].into(),
            key,
            parent,
            section,
        });
        (start, line) = (end, line + body[start..end].matches('\n').count());
    }
    parts
}

pub fn title_position(parts: &[Part]) -> Option<usize> {
    parts.iter().position(|part| part.section.role == SectionRole::Title)
}

/// Returns the document's title, which is empty if it has none.
pub fn title_of(parts: &[Part]) -> &str {
    title_position(parts)
        .and_then(|index| parts[index].section.title())
        .unwrap_or_default()
}

/// Marks the parts that enclose a marked part, so that each keeps the headings above it.
pub fn with_enclosing(parts: &[Part], mut is_marked: Vec<bool>) -> Vec<bool> {
    for index in (0..parts.len()).rev() {
        if let Some(parent) = parts[index].parent.filter(|_| is_marked[index]) {
            is_marked[parent] = true;
        }
    }
    is_marked
}

/// Returns the text of the marked parts, under the headings above them.
pub fn excerpt(parts: &[Part], is_marked: &[bool]) -> String {
    let is_shown = with_enclosing(parts, is_marked.to_vec());
    let shown = parts
        .iter()
        .zip(is_marked)
        .zip(is_shown)
        .filter(|(_, is_shown)| *is_shown);
    joined(shown.map(|((part, is_marked), _)| {
        if *is_marked {
            part.text()
        } else {
            part.heading.clone() + "\n"
        }
    }))
}

/// Joins texts, adding a blank line where one does not end with it.
pub fn joined(texts: impl Iterator<Item = String>) -> String {
    let mut joined = String::new();
    for text in texts.filter(|text| !text.trim().is_empty()) {
        while !joined.is_empty() && !joined.ends_with("\n\n") {
            joined.push('\n');
        }
        joined.push_str(text.trim_start_matches('\n'));
    }
    text::trimmed(&joined)
}
