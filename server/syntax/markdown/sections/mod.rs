//! Divides Markdown into sections of normalised source lines.
//!
//! The parser only locates headings, paragraphs and links. The text always comes from the source, and only these
//! differences are removed: line endings, trailing space, blank lines, the wrapping of a paragraph, the bullet
//! character, the heading level, and the form of a link's path, such as `./a.md` for `a.md`.

mod layout;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use super::embedded_documents;
use super::links::Link;
use crate::syntax::{Span, front_matter, lines, path};
use layout::{DocumentLayout, LayoutItem};

/// A heading and the text up to the next heading.
pub struct Section {
    /// The section's heading, or `None` for text before the first heading.
    pub heading: Option<SectionHeading>,
    /// The index of the enclosing section.
    pub parent: Option<usize>,
    pub lines: Vec<SectionLine>,
    /// The span from the start of the heading to the end of the last line.
    pub span: Span,
    pub role: SectionRole,
    /// The scope of the `whichrules-ignore drift` comment that covers the section, if any. Such a comment says that
    /// tools are meant to get different text here.
    pub drift_marker: Option<DriftIgnoreScope>,
    /// The path of the document that the section was copied from, if it is in a generated file.
    pub copied_from_path: Option<String>,
}

/// The heading of a section.
pub struct SectionHeading {
    /// The heading's source text without its `#` signs, for people to read.
    pub title: String,
    /// The title with normalised links, for comparison.
    pub text: String,
    pub span: Span,
    pub level: usize,
}

/// One source line that is not blank.
pub struct SectionLine {
    pub span: Span,
    /// The normalised text.
    pub text: String,
    /// How the line relates to the line before it.
    pub relation_to_previous: LineRelation,
}

/// How a line relates to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum LineRelation {
    /// The line starts a list item, a table row, a code block or any other block.
    Block,
    /// The line starts a paragraph directly after another paragraph.
    Paragraph,
    /// The line continues a wrapped paragraph.
    Wrapped,
    /// The line continues a code block.
    Code,
}

/// The role of a section in its document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SectionRole {
    /// An ordinary section.
    Text,
    /// The document's first heading, if it has level 1 and no other heading does.
    Title,
    /// A title that is only the file's own name.
    FileName,
    /// YAML front matter between `---` lines, which some tools pass to the model.
    FrontMatter,
    /// An import on a line of its own, above all text.
    Import,
}

/// How much a `whichrules-ignore drift` comment covers.
#[derive(Clone, Copy, PartialEq)]
pub enum DriftIgnoreScope {
    Document,
    Section,
}

/// Options for [`parse`].
pub struct Options<'a> {
    /// The path of the file.
    pub file: &'a str,
    /// Whether block-level HTML comments count as text.
    pub keeps_comments: bool,
    /// Returns the normalised form of a link's destination, or `None` to leave the link unchanged.
    pub normalise_link: &'a dyn Fn(&Link) -> Option<String>,
}

/// Divides `text` into sections from the offset `start` on. Each document in a generated file is divided separately.
pub fn parse(text: &str, start: usize, options: &Options) -> Vec<Section> {
    let mut sections = Vec::new();
    for part in embedded_documents::embedded_documents(text, start.max(lines::after_bom(text))..text.len()) {
        let concatenated = ConcatenatedRanges::new(text, &part.ranges);
        let mut rest = 0..concatenated.text.len();
        while !rest.is_empty() {
            let (end, is_front_matter) =
                leading_fenced_block(&concatenated.text, rest.clone()).unwrap_or((rest.end, false));
            let mut builder = SectionBuilder {
                first_section: sections.len(),
                sections: &mut sections,
                source: &part.source,
                current: None,
                marker: None,
                has_text: false,
            };
            let layout = DocumentLayout::of(&concatenated.text[rest.start..end], options, is_front_matter);
            for item in layout.items(|span| concatenated.to_file_span(rest.start + span.start..rest.start + span.end)) {
                builder.add(item, options.file);
            }
            builder.finish(is_front_matter);
            rest.start = end;
        }
    }
    sections
}

/// The indexes of a section and of the sections above it, innermost first.
pub fn ancestry(sections: &[Section], index: usize) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(Some(index), |index| sections[*index].parent)
}

impl Section {
    /// The lines, grouped into paragraphs, list items, table rows and code blocks.
    pub fn blocks(&self) -> impl Iterator<Item = &[SectionLine]> {
        self.lines
            .chunk_by(|_, next| matches!(next.relation_to_previous, LineRelation::Wrapped | LineRelation::Code))
    }

    pub fn title(&self) -> Option<&str> {
        self.heading.as_ref().map(|heading| heading.title.as_str())
    }
}

/// The text of some lines, with paragraphs unwrapped.
pub fn unwrapped(lines: &[SectionLine]) -> String {
    let mut text = String::new();
    for line in lines {
        match line.relation_to_previous {
            _ if text.is_empty() => {}
            LineRelation::Paragraph | LineRelation::Wrapped => text.push(' '),
            LineRelation::Block | LineRelation::Code => text.push('\n'),
        }
        text.push_str(&line.text);
    }
    text
}

/// If `text[within]` starts with a block between `---` lines, returns the offset after the block and whether its
/// content looks like YAML. If it does not, the `---` lines are horizontal rules.
fn leading_fenced_block(text: &str, within: Span) -> Option<(usize, bool)> {
    let is_blank = |line: &lines::Line| text[line.span.clone()].trim().is_empty();
    let start = lines::lines(text, within).find(|line| !is_blank(line))?.span.start;
    let block = front_matter::find(&text[start..]).filter(|block| block.closing.is_some())?;
    let is_key = |line: &str| {
        line.split_once(':').is_some_and(|(key, _)| {
            key.starts_with(|first: char| first.is_ascii_lowercase()) && !key.contains(char::is_whitespace)
        })
    };
    let content_lines = text[start..][block.inner].lines();
    let mut content_lines = content_lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let is_yaml = match content_lines.next() {
        Some(first) => {
            is_key(first) && content_lines.all(|line| is_key(line) || line.starts_with([' ', '\t', '-', ']']))
        }
        None => !text[start..start + block.body_start].contains('#'),
    };
    Some((start + block.body_start, is_yaml))
}

/// The text of several ranges of a file, concatenated.
struct ConcatenatedRanges<'a> {
    text: Cow<'a, str>,
    /// The start of each range, in `text` and in the file.
    range_starts: Vec<(usize, usize)>,
}

impl<'a> ConcatenatedRanges<'a> {
    fn new(file: &'a str, ranges: &[Span]) -> Self {
        let (mut text, mut range_starts) = (Cow::Borrowed(""), Vec::new());
        for range in ranges {
            range_starts.push((text.len(), range.start));
            text += &file[range.clone()];
        }
        // The parser does not take a lone carriage return for a line ending.
        if text.contains('\r') && !text.contains('\n') {
            text = text.replace('\r', "\n").into();
        }
        Self { text, range_starts }
    }

    /// Converts a span of the concatenated text to a span of the file.
    fn to_file_span(&self, span: Span) -> Span {
        let in_file = |offset: usize| {
            let (start_in_text, start_in_file) =
                self.range_starts[self.range_starts.partition_point(|(start, _)| *start <= offset) - 1];
            start_in_file + offset - start_in_text
        };
        in_file(span.start)..in_file(span.end)
    }
}

/// Gathers the headings and lines of one document into sections.
struct SectionBuilder<'a> {
    sections: &'a mut Vec<Section>,
    /// The index of the document's first section.
    first_section: usize,
    /// The path of the document that the text was copied from, if the text is in a generated file.
    source: &'a Option<String>,
    /// The index of the section that takes the next line.
    current: Option<usize>,
    /// The drift marker that covers the next section.
    marker: Option<DriftIgnoreScope>,
    /// Whether the document has had any content so far, other than imports and a heading that is the file's name.
    has_text: bool,
}

impl SectionBuilder<'_> {
    fn add(&mut self, item: LayoutItem, file: &str) {
        match item {
            LayoutItem::DriftMarker if self.sections.len() == self.first_section => {
                self.marker = Some(DriftIgnoreScope::Document)
            }
            LayoutItem::DriftMarker => self.marker = self.marker.or(Some(DriftIgnoreScope::Section)),
            LayoutItem::Heading(heading) => self.add_heading(heading, file),
            LayoutItem::Import(line) if !self.has_text => {
                let index = self.push(None, None, line.span.clone(), SectionRole::Import);
                self.sections[index].lines.push(line);
            }
            LayoutItem::Comment(line) => self.add_line(line),
            LayoutItem::Import(line) | LayoutItem::Text(line) => {
                self.has_text = true;
                self.add_line(line);
                self.marker.take_if(|scope| *scope == DriftIgnoreScope::Section);
            }
        }
    }

    fn add_heading(&mut self, heading: SectionHeading, file: &str) {
        let level = |index: &usize| self.sections[*index].heading.as_ref().map(|other| other.level);
        let mut enclosing_sections = self
            .current
            .into_iter()
            .flat_map(|index| ancestry(self.sections, index));
        let parent =
            enclosing_sections.find(|index| level(index).is_some_and(|other_level| other_level < heading.level));
        drop(enclosing_sections);
        let is_first_heading = self.current.is_none_or(|index| level(&index).is_none());
        let name = path::name(self.source.as_deref().unwrap_or(file));
        let role = match is_first_heading {
            true if heading.title.trim_matches('`').eq_ignore_ascii_case(name) => SectionRole::FileName,
            true if heading.level == 1 => SectionRole::Title,
            _ => SectionRole::Text,
        };
        self.has_text |= role != SectionRole::FileName;
        let span = heading.span.clone();
        self.current = Some(self.push(Some(heading), parent, span, role));
        self.marker.take_if(|scope| *scope == DriftIgnoreScope::Section);
    }

    fn add_line(&mut self, line: SectionLine) {
        let index = match self.current {
            Some(index) => index,
            None => self.push(None, None, line.span.clone(), SectionRole::Text),
        };
        self.current = Some(index);
        self.sections[index].span.end = line.span.end;
        self.sections[index].lines.push(line);
    }

    /// Appends a section without lines, and returns its index.
    fn push(&mut self, heading: Option<SectionHeading>, parent: Option<usize>, span: Span, role: SectionRole) -> usize {
        let inherited = parent.and_then(|parent| self.sections[parent].drift_marker);
        self.sections.push(Section {
            heading,
            parent,
            lines: Vec::new(),
            span,
            role,
            drift_marker: inherited.or(self.marker),
            copied_from_path: self.source.clone(),
        });
        self.sections.len() - 1
    }

    /// Sets the roles that depend on the whole document. A title loses its role if there are several level 1 headings.
    fn finish(self, is_front_matter: bool) {
        let document_sections = &mut self.sections[self.first_section..];
        let headings = document_sections.iter().flat_map(|section| &section.heading);
        let has_title = headings.filter(|heading| heading.level == 1).count() == 1;
        for section in document_sections {
            if is_front_matter {
                section.role = SectionRole::FrontMatter;
            } else if section.role == SectionRole::Title && !has_title {
                section.role = SectionRole::Text;
            }
        }
    }
}
