//! Cuts Markdown into paragraphs, list items, table rows and code blocks.

use std::rc::Rc;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Span;
use super::markdown::is_blank_but_for_comments;

#[derive(Clone, Debug)]
pub struct Passage {
    /// With white space and list markers normalised and links resolved, so that it is the same in any document.
    pub text: String,
    pub span: Span,
    /// The headings above it, outermost first.
    pub section: Rc<[String]>,
}

pub struct Reading<'a> {
    /// Comments that stand by themselves are no text.
    pub removes_comments: bool,
    /// Lines that are no text, in order.
    pub skipped_lines: &'a [Span],
    pub resolve_link: &'a dyn Fn(&str) -> String,
}

/// The passages of `text[within]`.
pub fn passages(text: &str, within: Span, reading: &Reading) -> Vec<Passage> {
    let mut cutter = Cutter {
        reading,
        passages: Vec::new(),
        headings: Vec::new(),
        section: Rc::new([]),
        words: String::new(),
        span: None,
        links: Vec::new(),
    };
    for (event, span) in Parser::new_ext(&text[within.clone()], Options::ENABLE_TABLES).into_offset_iter() {
        cutter.take(event, within.start + span.start..within.start + span.end);
    }
    cutter.finish_passage();
    cutter.passages
}

struct Cutter<'a> {
    reading: &'a Reading<'a>,
    passages: Vec<Passage>,
    headings: Vec<(HeadingLevel, String)>,
    section: Rc<[String]>,
    words: String,
    span: Option<Span>,
    /// Where the links lead that are open.
    links: Vec<String>,
}

impl Cutter<'_> {
    fn take(&mut self, event: Event, span: Span) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.push(&text, span),
            Event::Code(code) => self.push(&format!("`{code}`"), span),
            Event::SoftBreak | Event::HardBreak => self.words.push(' '),
            Event::Start(Tag::TableCell) if !self.words.is_empty() => self.words.push_str(" | "),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.links.push((self.reading.resolve_link)(&dest_url));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let target = self.links.pop().unwrap_or_default();
                self.push(&format!(" ({target})"), span);
            }
            Event::End(TagEnd::Heading(level)) => self.finish_heading(level),
            Event::End(TagEnd::HtmlBlock)
                if self.reading.removes_comments && is_blank_but_for_comments(&self.words) =>
            {
                (self.words, self.span) = (String::new(), None);
            }
            Event::Start(Tag::TableCell | Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::TableCell | TagEnd::Emphasis | TagEnd::Strong) => {}
            Event::Start(_) | Event::End(_) => self.finish_passage(),
            _ => {}
        }
    }

    fn push(&mut self, text: &str, span: Span) {
        let skipped = self.reading.skipped_lines;
        if skipped
            .get(skipped.partition_point(|line| line.end <= span.start))
            .is_some_and(|line| line.contains(&span.start))
        {
            return;
        }
        self.words.push_str(text);
        self.span.get_or_insert(span.clone()).end = span.end;
    }

    fn take_words(&mut self) -> String {
        std::mem::take(&mut self.words)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn finish_passage(&mut self) {
        let text = self.take_words();
        if let Some(span) = self.span.take().filter(|_| !text.is_empty()) {
            self.passages.push(Passage {
                text,
                span,
                section: self.section.clone(),
            });
        }
    }

    fn finish_heading(&mut self, level: HeadingLevel) {
        let title = self.take_words();
        self.span = None;
        self.headings.retain(|(outer, _)| *outer < level);
        self.headings.push((level, title));
        self.section = self.headings.iter().map(|(_, title)| title.clone()).collect();
    }
}
