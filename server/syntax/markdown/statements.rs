//! Extracts the opening statements of a document, each with its heading and the sentence that introduces its list.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{is_word_in_brackets, start_of};

/// A paragraph, a list item or a table row, as plain text with code spans in backticks.
pub struct Statement {
    pub text: String,
    /// The statement directly before the list that contains this one.
    pub lead_in: Option<String>,
    pub heading: Option<String>,
}

/// Returns the first `count` statements of `body`.
pub fn opening(body: &str, count: usize) -> Vec<Statement> {
    let (body, mut reader) = (start_of(body), StatementCollector::default());
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        reader.take(event, &body[span], body);
        if reader.found.len() == count {
            break;
        }
    }
    reader.found
}

#[derive(Default)]
struct StatementCollector {
    found: Vec<Statement>,
    words: String,
    is_skipping: bool,
    heading: Option<String>,
    /// The last statement, which introduces a list if one follows. A heading or the end of a list clears it.
    previous: Option<String>,
    /// For each open list, the statement that introduces it.
    lead_ins: Vec<Option<String>>,
}

impl StatementCollector {
    fn take(&mut self, event: Event, source: &str, body: &str) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead | Tag::Image { .. }) => self.is_skipping = true,
            Event::End(TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::Image) => self.is_skipping = false,
            _ if self.is_skipping => {}
            Event::Text(text) => self.words.push_str(&text),
            Event::InlineHtml(tag) if is_word_in_brackets(&tag, body) => self.words.push_str(&tag),
            Event::Code(code) => self.words.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => self.words.push(' '),
            // `__init__` is a name, and not bold.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if source.starts_with('_') && !source.contains(' ') =>
            {
                self.words.push_str("__");
            }
            Event::Start(Tag::TableCell) if !self.words.is_empty() => self.words.push_str(" – "),
            Event::End(TagEnd::Heading(_)) => (self.heading, self.previous) = (self.take_words(), None),
            Event::Start(Tag::List(_)) => {
                self.finish_statement();
                self.lead_ins.push(self.previous.take());
            }
            Event::End(TagEnd::List(_)) => {
                self.lead_ins.pop();
                self.previous = None;
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => self.finish_statement(),
            _ => {}
        }
    }

    fn take_words(&mut self) -> Option<String> {
        Some(std::mem::take(&mut self.words).trim().to_owned()).filter(|words| !words.is_empty())
    }

    fn finish_statement(&mut self) {
        if let Some(text) = self.take_words() {
            self.previous = Some(text.clone());
            self.found.push(Statement {
                text,
                lead_in: self.lead_ins.last().cloned().flatten(),
                heading: self.heading.clone(),
            });
        }
    }
}
