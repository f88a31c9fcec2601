//! Extracts the opening statements of a document, each with its heading and the sentence that introduces its list.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{is_text_mistaken_for_html, truncated_for_search};

/// A paragraph, a list item or a table row, as plain text with code spans in backticks.
pub struct Statement {
    pub text: String,
    /// The statement directly before the list that contains this one.
    pub lead_in: Option<String>,
    /// The nearest heading above the statement.
    pub heading: Option<String>,
}

/// Returns the first `count` statements of `body`.
pub fn opening(body: &str, count: usize) -> Vec<Statement> {
    let (body, mut collector) = (truncated_for_search(body), StatementCollector::default());
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        collector.handle_event(event, &body[span], body);
        if collector.statements.len() == count {
            break;
        }
    }
    collector.statements
}

#[derive(Default)]
struct StatementCollector {
    statements: Vec<Statement>,
    /// The text so far of the statement or heading that is being read.
    pending_text: String,
    /// Whether the parser is in a code block, a table's head or an image, whose text is in no statement.
    is_skipping: bool,
    heading: Option<String>,
    /// The last statement, which introduces a list if one follows. A heading or the end of a list clears it.
    previous_statement: Option<String>,
    /// For each open list, the statement that introduces it.
    lead_ins: Vec<Option<String>>,
}

impl StatementCollector {
    /// Handles one parser event. `event_source` is the Markdown of that event, and `body` is all the parsed text.
    fn handle_event(&mut self, event: Event, event_source: &str, body: &str) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead | Tag::Image { .. }) => self.is_skipping = true,
            Event::End(TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::Image) => self.is_skipping = false,
            _ if self.is_skipping => {}
            Event::Text(text) => self.pending_text.push_str(&text),
            Event::InlineHtml(tag) if is_text_mistaken_for_html(&tag, body) => self.pending_text.push_str(&tag),
            Event::Code(code) => self.pending_text.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => self.pending_text.push(' '),
            // Keep the underscores of a name such as `__init__`, which Markdown reads as bold text.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if event_source.starts_with('_') && !event_source.contains(' ') =>
            {
                self.pending_text.push_str("__");
            }
            Event::Start(Tag::TableCell) if !self.pending_text.is_empty() => self.pending_text.push_str(" – "),
            Event::End(TagEnd::Heading(_)) => {
                (self.heading, self.previous_statement) = (self.take_pending_text(), None)
            }
            Event::Start(Tag::List(_)) => {
                self.finish_statement();
                self.lead_ins.push(self.previous_statement.take());
            }
            Event::End(TagEnd::List(_)) => {
                self.lead_ins.pop();
                self.previous_statement = None;
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => self.finish_statement(),
            _ => {}
        }
    }

    fn take_pending_text(&mut self) -> Option<String> {
        Some(std::mem::take(&mut self.pending_text).trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn finish_statement(&mut self) {
        if let Some(text) = self.take_pending_text() {
            self.previous_statement = Some(text.clone());
            self.statements.push(Statement {
                text,
                lead_in: self.lead_ins.last().cloned().flatten(),
                heading: self.heading.clone(),
            });
        }
    }
}
