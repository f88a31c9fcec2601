//! Splits a document into statements, each with its headings and the statement that introduces its list.

use std::rc::Rc;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::is_text_mistaken_for_html;
use crate::syntax::Span;

/// A paragraph, a list item or a table row.
#[derive(Default)]
pub struct Statement {
    /// The plain text, with code spans in backticks.
    pub text: String,
    /// The offset in the document at which the text starts.
    pub offset: usize,
    /// The content of each code span.
    pub code_spans: Vec<String>,
    /// The index of the statement directly before the list or table that contains this one.
    pub introducing_statement_index: Option<usize>,
    /// The index of the statement directly before this one, unless a heading, a list's edge or code is between them.
    pub previous: Option<usize>,
    /// The name of the XML-style tag that was last opened around the statement, such as `important`.
    pub enclosing_tag: Option<Rc<str>>,
    /// The headings above the statement, outermost first.
    pub headings: Rc<[Rc<str>]>,
    /// The code block that directly follows the statement.
    pub following_code_block: Option<String>,
    /// The column titles, joined as the cells of a row are, if the statement is a table row.
    pub table_head: Option<Rc<str>>,
    /// Whether the statement is between a generator's marker comments, such as `<!-- BEGIN:name -->` and its `END`.
    pub is_generated: bool,
}

/// Returns the statements of `text` from the offset `body_start` on.
pub fn parse(text: &str, body_start: usize) -> Vec<Statement> {
    let mut collector = StatementCollector::default();
    collector.read(&text[body_start..], body_start, /* reads_html_blocks */ true);
    collector.statements
}

#[derive(Default)]
struct StatementCollector {
    statements: Vec<Statement>,
    /// The statement or heading that is being read.
    pending: Statement,
    /// Whether the parser is in an image or in deleted text, which are in no statement.
    is_skipping: bool,
    /// Whether the pending statement is a label such as `**Do:**` that Markdown takes for the end of a list item.
    is_label_in_list: bool,
    table_head: Option<Rc<str>>,
    enclosing_tag: Option<Rc<str>>,
    /// The text so far of the code block that is being read.
    code_block: Option<String>,
    heading_levels: Vec<HeadingLevel>,
    headings: Rc<[Rc<str>]>,
    /// The index of the last statement, which introduces a list or a code block if one follows.
    previous: Option<usize>,
    /// For each open list, the index of the statement that introduces it.
    lead_ins: Vec<Option<usize>>,
    /// The number of statements before the last marker comment that opens a generated part, until that part is closed.
    generated_from: Option<usize>,
}

impl StatementCollector {
    /// Collects the statements of `body`, which starts at the offset `start` of the document.
    fn read(&mut self, body: &str, start: usize, reads_html_blocks: bool) {
        for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
            if self.pending.text.is_empty() {
                self.pending.offset = start + span.start;
            }
            match event {
                Event::Start(Tag::HtmlBlock) if reads_html_blocks => {
                    self.read_html_block(&body[span.clone()], start + span.start)
                }
                event => self.handle_event(event, span, body),
            }
        }
    }

    /// Reads the text between tags such as `<important>`, which Markdown takes for HTML but a model reads as rules.
    fn read_html_block(&mut self, html: &str, start: usize) {
        let opening = html.trim_start();
        if ["<!", "<?", "<script", "<style", "<pre"]
            .iter()
            .any(|tag| opening.starts_with(tag))
        {
            return self.handle_marker_comment(html);
        }
        self.finish_statement();
        let mut text_start = 0;
        for (tag, name) in tags_at_line_edges(html) {
            self.read(&html[text_start..tag.start], start + text_start, false);
            match name.strip_prefix('/') {
                Some(closed) => _ = self.enclosing_tag.take_if(|open| **open == *closed),
                None => self.enclosing_tag = Some(name.into()),
            }
            text_start = tag.end;
        }
        self.read(&html[text_start..], start + text_start, false);
    }

    /// Handles one parser event, whose Markdown is at `span` of `body`.
    fn handle_event(&mut self, event: Event, span: Span, body: &str) {
        let (before, event_source, after) = (&body[..span.start], &body[span.clone()], &body[span.end..]);
        match event {
            Event::Start(Tag::Image { .. }) => self.is_skipping = true,
            Event::End(TagEnd::Image) => self.is_skipping = false,
            Event::InlineHtml(tag) if ["<del>", "<s>", "</del>", "</s>"].contains(&&*tag) => {
                self.is_skipping = !tag.starts_with("</");
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) => self.finish_statement(),
            Event::End(TagEnd::TableCell | TagEnd::Heading(_)) if std::mem::take(&mut self.is_skipping) => {
                self.handle_event(event, span, body)
            }
            _ if self.is_skipping => {}
            Event::Start(Tag::CodeBlock(_)) => {
                self.finish_statement();
                self.code_block = Some(String::new());
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = self.code_block.take();
                if let Some(previous) = self.previous.take() {
                    self.statements[previous].following_code_block = code;
                }
            }
            Event::Text(text) => self
                .code_block
                .as_mut()
                .unwrap_or(&mut self.pending.text)
                .push_str(&text),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.pending.text.push(' '),
            Event::InlineHtml(tag) if is_text_mistaken_for_html(&tag, body) => self.pending.text.push_str(&tag),
            Event::Code(code) => {
                self.pending.text.extend(["`", &code, "`"]);
                self.pending.code_spans.push(code.into_string());
            }
            Event::SoftBreak | Event::HardBreak => self.pending.text.push(' '),
            // Keep the underscores of a name such as `__init__`, which Markdown reads as bold text.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if event_source.starts_with('_') && !event_source.contains(' ') =>
            {
                self.pending.text.push_str("__");
            }
            // Keep the asterisks of `2*3*4` too.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if before.ends_with(char::is_alphanumeric) => {
                self.pending.text.push('*');
            }
            Event::Start(Tag::Strong) if !self.lead_ins.is_empty() && is_label_line(before, event_source, after) => {
                self.finish_statement();
                self.is_label_in_list = true;
            }
            Event::End(TagEnd::TableHead) => self.table_head = Some(std::mem::take(&mut self.pending).text.into()),
            Event::Start(Tag::TableCell) if !self.pending.text.is_empty() => self.pending.text.push_str(" – "),
            Event::Start(Tag::Heading { .. } | Tag::Paragraph) => self.finish_statement(),
            Event::End(TagEnd::Heading(level)) => self.finish_heading(level),
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.finish_statement();
                self.lead_ins.push(self.previous.take());
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => {
                self.lead_ins.pop();
                (self.previous, self.table_head) = (None, None);
            }
            Event::End(TagEnd::TableRow) => self.finish_statement(),
            _ => {}
        }
    }

    fn handle_marker_comment(&mut self, html: &str) {
        const MAX_MARKER_BYTES: usize = 100;
        let first_line = html.trim_start().lines().next().unwrap_or_default();
        if !first_line.starts_with("<!--") || first_line.len() > MAX_MARKER_BYTES {
            return;
        }
        let has_word = |wanted: &str| {
            let mut words = first_line.split(|c: char| !c.is_alphabetic());
            words.any(|word| word.eq_ignore_ascii_case(wanted))
        };
        if has_word("begin") || has_word("start") {
            self.generated_from = Some(self.statements.len());
        } else if let Some(first) = self.generated_from.take_if(|_| has_word("end")) {
            self.statements[first..]
                .iter_mut()
                .for_each(|statement| statement.is_generated = true);
        }
    }

    fn finish_heading(&mut self, level: HeadingLevel) {
        let heading = std::mem::take(&mut self.pending).text;
        self.heading_levels.retain(|outer| *outer < level);
        let outer_headings = self.headings[..self.heading_levels.len()].iter().cloned();
        self.headings = outer_headings.chain([heading.trim().into()]).collect();
        self.heading_levels.push(level);
        self.previous = None;
    }

    fn finish_statement(&mut self) {
        self.is_skipping = false;
        let statement = std::mem::take(&mut self.pending);
        if statement.text.trim().is_empty() {
            return;
        }
        let index = self.statements.len();
        let mut lead_in = self.lead_ins.last().copied().flatten();
        if let Some(of_later_items) = self.lead_ins.last_mut().filter(|_| self.is_label_in_list) {
            (*of_later_items, lead_in, self.is_label_in_list) = (Some(index), None, false);
        }
        self.statements.push(Statement {
            text: statement.text.trim().to_owned(),
            introducing_statement_index: lead_in,
            previous: self.previous.replace(index),
            headings: self.headings.clone(),
            table_head: self.table_head.clone(),
            enclosing_tag: self.enclosing_tag.clone(),
            ..statement
        });
    }
}

/// Whether `bold` is a label such as `**Do:**` that has a whole line to itself, without indentation.
fn is_label_line(before: &str, bold: &str, after: &str) -> bool {
    let rest = after.strip_prefix(':').unwrap_or(after);
    before.ends_with('\n') && rest.starts_with(['\r', '\n']) && (bold.ends_with(":**") || after.starts_with(':'))
}

/// Returns the span and the name of each tag that starts or ends a line. A closing tag's name starts with `/`.
fn tags_at_line_edges(html: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut previous_end = 0;
    html.match_indices('<').filter_map(move |(start, _)| {
        let rest = &html[start + 1..];
        let length = rest
            .find(['<', '>', '\n'])
            .filter(|length| rest[*length..].starts_with('>'))?;
        let (before, after) = (
            html[..start].trim_end_matches(' '),
            rest[length + 1..].trim_start_matches(' '),
        );
        let starts_line = before.len() <= previous_end || before.ends_with('\n');
        let ends_line = rest.starts_with('/') && (after.is_empty() || after.starts_with(['\r', '\n', '<']));
        let name = rest[..length].split(' ').next()?;
        (starts_line || ends_line).then(|| {
            previous_end = start + length + 2;
            (start..previous_end, name)
        })
    })
}

/// Splits a statement's text into sentences. A full stop inside a code span or after "e.g" ends none.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut is_in_code) = (Vec::new(), 0, false);
    for (offset, character) in text.char_indices() {
        is_in_code ^= character == '`';
        let (before, after) = (&text[..offset], &text[offset + character.len_utf8()..]);
        let is_abbreviation = || ["e.g", "i.e", "etc", "vs"].iter().any(|word| before.ends_with(word));
        if !is_in_code && matches!(character, '.' | '!' | '?') && after.starts_with(' ') && !is_abbreviation() {
            sentences.push(text[start..=offset].trim());
            start = offset + 1;
        }
    }
    sentences.push(text[start..].trim());
    sentences
}
