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
    /// Where `<!-- whichrules-ignore drift -->` covers it: how many of those headings lead to the comment's section.
    /// That is none for a comment that opens the document.
    pub accepts_drift: Option<usize>,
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
        is_after_marker: false,
        accepts_drift: None,
    };
    for (event, span) in Parser::new_ext(&text[within.clone()], Options::ENABLE_TABLES).into_offset_iter() {
        cutter.take(event, within.start + span.start..within.start + span.end);
    }
    cutter.finish_passage();
    cutter.passages
}

/// Whether these are plain words with one space between them, as most passages are.
fn is_normal(words: &str) -> bool {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && byte != b'@';
    words.bytes().fold(true, |all, byte| all & is_plain(byte)) && !words.contains("  ") && words.trim() == words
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
    is_after_marker: bool,
    accepts_drift: Option<usize>,
}

impl Cutter<'_> {
    fn take(&mut self, event: Event, span: Span) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.push(&text, span),
            // A copy has backticks around what its tool would take for an import.
            Event::Code(code) if code.starts_with('@') => self.push(&code, span),
            Event::Code(code) => ["`", &code, "`"]
                .into_iter()
                .for_each(|piece| self.push(piece, span.clone())),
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
            Event::End(TagEnd::HtmlBlock) if is_blank_but_for_comments(&self.words) => self.finish_comment(),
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
        if is_normal(&self.words) {
            let text = self.words.clone();
            self.words.clear();
            return text;
        }
        let mut text = String::with_capacity(self.words.len());
        for word in self.words.split_whitespace() {
            // An import in a sentence is the same one from a deeper folder.
            let import = word
                .strip_prefix("@.")
                .map(|way| way.trim_start_matches(['.', '/']))
                .filter(|_| word.contains('/'));
            text.push_str(if text.is_empty() { "" } else { " " });
            text.extend(import.map_or(["", word], |way| ["@", way]));
        }
        self.words.clear();
        text
    }

    /// One that speaks to whichrules is no rule, even where the model gets it.
    fn finish_comment(&mut self) {
        let mut words = self
            .words
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .map(|word| word.trim_matches('-'))
            .filter(|word| !word.is_empty());
        let first = words.next().unwrap_or_default();
        if first == "whichrules-ignore" && words.any(|word| word == "drift") {
            self.is_after_marker = true;
            if self.passages.is_empty() && self.headings.is_empty() {
                self.accepts_drift = Some(0);
            }
        }
        if self.reading.removes_comments || first.starts_with("whichrules") {
            (self.words, self.span) = (String::new(), None);
        }
        self.finish_passage();
    }

    fn finish_passage(&mut self) {
        let text = self.take_words();
        if let Some(span) = self.span.take().filter(|_| !text.is_empty()) {
            self.passages.push(Passage {
                text,
                span,
                section: self.section.clone(),
                accepts_drift: self.accepts_drift,
            });
            self.is_after_marker = false;
        }
    }

    fn finish_heading(&mut self, level: HeadingLevel) {
        let title = self.take_words();
        self.span = None;
        self.headings.retain(|(outer, _)| *outer < level);
        let still_accepted = self.accepts_drift.filter(|depth| *depth <= self.headings.len());
        self.headings.push((level, title));
        let newly_accepted = std::mem::take(&mut self.is_after_marker).then_some(self.headings.len());
        self.accepts_drift = still_accepted.or(newly_accepted);
        self.section = self.headings.iter().map(|(_, title)| title.clone()).collect();
    }
}
