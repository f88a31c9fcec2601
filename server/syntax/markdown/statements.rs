//! Splits a document into statements, each with its headings and the statement that introduces its list.

use std::rc::Rc;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::is_text_mistaken_for_html;

/// A paragraph, a list item or a table row.
#[derive(Default)]
pub struct Statement {
    /// The plain text, with code spans in backticks.
    pub text: String,
    /// The offset in the document at which the text starts.
    pub offset: usize,
    /// The content of each code span.
    pub code_spans: Vec<String>,
    /// The index of the statement directly before the list that contains this one.
    pub lead_in: Option<usize>,
    /// The headings above the statement, outermost first.
    pub headings: Rc<[Rc<str>]>,
    /// The code block that directly follows the statement.
    pub example: Option<String>,
    pub is_table_row: bool,
    /// Whether the statement is between a generator's marker comments, such as `<!-- BEGIN:name -->` and its `END`.
    pub is_generated: bool,
}

/// Returns the statements of `text` from the offset `body_start` on.
pub fn parse(text: &str, body_start: usize) -> Vec<Statement> {
    let (body, mut collector) = (&text[body_start..], StatementCollector::default());
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        if collector.pending.text.is_empty() {
            collector.pending.offset = body_start + span.start;
        }
        collector.handle_event(event, &body[span], body);
    }
    collector.statements
}

#[derive(Default)]
struct StatementCollector {
    statements: Vec<Statement>,
    /// The statement or heading that is being read.
    pending: Statement,
    /// Whether the parser is in a table's head or an image, whose text is in no statement.
    is_skipping: bool,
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
    /// Handles one parser event. `event_source` is the Markdown of that event, and `body` is all the parsed text.
    fn handle_event(&mut self, event: Event, event_source: &str, body: &str) {
        match event {
            Event::Start(Tag::TableHead | Tag::Image { .. }) => self.is_skipping = true,
            Event::End(TagEnd::TableHead | TagEnd::Image) => self.is_skipping = false,
            _ if self.is_skipping => {}
            Event::Start(Tag::CodeBlock(_)) => {
                self.finish_statement();
                self.code_block = Some(String::new());
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = self.code_block.take();
                if let Some(previous) = self.previous.take() {
                    self.statements[previous].example = code;
                }
            }
            Event::Text(text) => self
                .code_block
                .as_mut()
                .unwrap_or(&mut self.pending.text)
                .push_str(&text),
            Event::Start(Tag::HtmlBlock) => self.handle_marker_comment(event_source),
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
            Event::Start(Tag::TableCell) if !self.pending.text.is_empty() => self.pending.text.push_str(" – "),
            Event::Start(Tag::Heading { .. } | Tag::Paragraph) => self.finish_statement(),
            Event::End(TagEnd::Heading(level)) => self.finish_heading(level),
            Event::Start(Tag::List(_)) => {
                self.finish_statement();
                self.lead_ins.push(self.previous.take());
            }
            Event::End(TagEnd::List(_)) => {
                self.lead_ins.pop();
                self.previous = None;
            }
            Event::End(TagEnd::TableRow) => {
                self.pending.is_table_row = true;
                self.finish_statement();
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) => self.finish_statement(),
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
        let statement = std::mem::take(&mut self.pending);
        if !statement.text.trim().is_empty() {
            self.previous = Some(self.statements.len());
            self.statements.push(Statement {
                text: statement.text.trim().to_owned(),
                lead_in: self.lead_ins.last().copied().flatten(),
                headings: self.headings.clone(),
                ..statement
            });
        }
    }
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
