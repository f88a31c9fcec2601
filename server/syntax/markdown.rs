//! What we read from a document's body.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Span;

/// How much of a body is searched for its opening lines.
const OPENING_BYTES: usize = 4096;

/// The first paragraphs or list items of `body`, as plain text with code spans in backticks.
pub fn opening(body: &str, count: usize) -> Vec<String> {
    let mut found = Vec::new();
    let mut current = String::new();
    let mut skipping = false;
    for event in Parser::new_ext(&body[..body.floor_char_boundary(OPENING_BYTES)], Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::Table(_) | Tag::Image { .. }) => {
                skipping = true
            }
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table | TagEnd::Image) => skipping = false,
            _ if skipping => {}
            Event::Text(text) => current.push_str(&text),
            Event::Code(code) => current.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => current.push(' '),
            Event::Start(Tag::List(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                found.extend(Some(current.trim().to_owned()).filter(|line| !line.is_empty()));
                current.clear();
                if found.len() == count {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

/// Each link's destination, with the span of the whole link.
pub fn links(text: &str) -> Vec<(String, Span)> {
    let link = |(event, span)| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some((dest_url.into_string(), span)),
        _ => None,
    };
    Parser::new(text).into_offset_iter().filter_map(link).collect()
}

pub fn is_blank_but_for_comments(body: &str) -> bool {
    let mut rest = body.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    rest.is_empty()
}
