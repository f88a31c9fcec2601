//! Finds the headings, paragraphs, code and links of one Markdown document, and normalises its lines with them.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{Heading, Joint, Line, Options};
use crate::syntax::markdown::{imports, is_blank_but_for_comments, links};
use crate::syntax::{Span, lines};

/// One piece of a document.
pub enum Item {
    Heading(Heading),
    Text(Line),
    /// A line that holds only an import of a file that exists.
    Import(Line),
    /// A line of a block-level HTML comment.
    Comment(Line),
    /// A `whichrules-ignore drift` comment.
    DriftMarker,
}

/// What the parser found in a document.
pub struct Layout<'a> {
    text: &'a str,
    keeps_comments: bool,
    /// The blocks, in order. A line outside all of them is kept as it is.
    blocks: Vec<(Span, Block)>,
    /// The bullets and links, in order, each with its normalised spelling.
    replacements: Vec<(Span, String)>,
    /// The offsets of the lines that hold only an import, in order.
    import_lines: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Block {
    Heading {
        level: usize,
    },
    Paragraph {
        follows_paragraph: bool,
        quote_depth: usize,
    },
    Code,
    Comment,
}

impl<'a> Layout<'a> {
    /// Parses `text`. If `is_yaml`, the text is front matter and not Markdown, so nothing in it is normalised.
    pub fn of(text: &'a str, options: &Options, is_yaml: bool) -> Self {
        let mut layout = Self {
            text,
            keeps_comments: options.keeps_comments,
            blocks: Vec::new(),
            replacements: Vec::new(),
            import_lines: Vec::new(),
        };
        if is_yaml {
            return layout;
        }
        layout.find_blocks();
        for link in links::find(text) {
            let Some(target) = (options.resolve)(&link) else {
                continue;
            };
            let import_line = link.is_import.then(|| imports::line_without_words(text, &link.span));
            layout.import_lines.extend(import_line.flatten().map(|line| line.start));
            layout.replacements.push((link.span, target));
        }
        layout.replacements.sort_by_key(|(span, _)| span.start);
        layout
    }

    fn find_blocks(&mut self) {
        let (mut depth, mut quote_depth) = (0_usize, 0_usize);
        // A tight list has no events for its paragraphs, so a paragraph is found as a run of inline events.
        let (mut is_in_paragraph, mut follows_paragraph) = (false, false);
        let mut skipped_until = 0;
        for (event, span) in Parser::new_ext(self.text, pulldown_cmark::Options::ENABLE_TABLES).into_offset_iter() {
            if is_inline(&event) {
                match self.blocks.last_mut() {
                    _ if span.start < skipped_until => {}
                    Some((paragraph, _)) if is_in_paragraph => paragraph.end = paragraph.end.max(span.end),
                    _ => {
                        let block = Block::Paragraph {
                            follows_paragraph,
                            quote_depth,
                        };
                        self.blocks.push((span, block));
                        (is_in_paragraph, follows_paragraph) = (true, true);
                    }
                }
                continue;
            }
            is_in_paragraph = false;
            let follows_dropped_comment =
                !self.keeps_comments && matches!(self.blocks.last(), Some((_, Block::Comment)));
            match event {
                Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) | Event::Html(_) => continue,
                Event::End(TagEnd::HtmlBlock) if follows_dropped_comment && span.start < skipped_until => continue,
                Event::Start(Tag::HtmlBlock) if self.is_comment(&span) => {
                    skipped_until = span.end;
                    self.blocks.push((span, Block::Comment));
                    continue;
                }
                Event::Start(Tag::Heading { level, .. }) => {
                    skipped_until = span.end;
                    let level = level as usize;
                    self.blocks
                        .extend((depth == 0).then_some((span, Block::Heading { level })));
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    skipped_until = span.end;
                    self.blocks.push((span, Block::Code));
                }
                Event::Start(Tag::Table(_) | Tag::HtmlBlock) => skipped_until = span.end,
                Event::Start(Tag::Item) => {
                    depth += 1;
                    self.note_bullet(span.start);
                }
                Event::Start(Tag::BlockQuote(_)) => (depth, quote_depth) = (depth + 1, quote_depth + 1),
                Event::End(TagEnd::Item) => depth -= 1,
                Event::End(TagEnd::BlockQuote(_)) => (depth, quote_depth) = (depth - 1, quote_depth - 1),
                _ => {}
            }
            follows_paragraph = false;
        }
    }

    /// Whether an HTML block is only a comment. One that follows a bullet or a `>` on its line counts as text.
    fn is_comment(&self, html: &Span) -> bool {
        let line_start = lines::line_at(self.text, html.start).start.min(html.start);
        is_blank_but_for_comments(&self.text[line_start..html.end])
    }

    fn note_bullet(&mut self, item: usize) {
        let marked = self.text[item..].trim_start_matches([' ', '\t']);
        if let Some(rest) = marked.strip_prefix(['-', '*', '+']) {
            let end = self.text.len() - rest.trim_start_matches([' ', '\t']).len();
            self.replacements
                .push((self.text.len() - marked.len()..end, "- ".into()));
        }
    }

    /// Returns the document's pieces in order. `original` maps a span of this text to a span of the file.
    pub fn items(&self, original: impl Fn(Span) -> Span) -> Vec<Item> {
        let (mut items, mut blocks) = (Vec::new(), self.blocks.iter().peekable());
        for lines::Line { span, .. } in lines::lines(self.text, 0..self.text.len()) {
            if self.text[span.clone()].trim().is_empty() {
                continue;
            }
            while blocks.next_if(|(block, _)| block.end <= span.start).is_some() {}
            let block = blocks.peek().filter(|(block, _)| block.start < span.end);
            let is_first = block.is_none_or(|(block, _)| block.start >= span.start);
            let line = |joint, start: usize| Line {
                span: original(span.clone()),
                text: self.normalised(start..span.end),
                joint,
            };
            let (joint, start) = match block {
                Some((whole, Block::Heading { level })) => {
                    if is_first {
                        items.push(Item::Heading(self.heading(span.start..whole.end, *level, &original)));
                    }
                    continue;
                }
                Some((whole, Block::Comment)) => {
                    items.extend((is_first && is_drift_marker(&self.text[whole.clone()])).then_some(Item::DriftMarker));
                    items.extend(
                        self.keeps_comments
                            .then(|| Item::Comment(line(Joint::Block, span.start))),
                    );
                    continue;
                }
                Some(&&(
                    _,
                    Block::Paragraph {
                        follows_paragraph,
                        quote_depth,
                    },
                )) if follows_paragraph || !is_first => {
                    let joint = if is_first { Joint::Paragraph } else { Joint::Wrapped };
                    (joint, self.after_indentation(span.clone(), quote_depth))
                }
                Some((_, Block::Code)) if !is_first => (Joint::Code, span.start),
                _ => (Joint::Block, span.start),
            };
            items.push(match self.import_lines.binary_search(&span.start) {
                Ok(_) => Item::Import(line(joint, start)),
                Err(_) => Item::Text(line(joint, start)),
            });
        }
        items
    }

    fn heading(&self, span: Span, level: usize, original: &impl Fn(Span) -> Span) -> Heading {
        let span = span.start..span.start + self.text[span].trim_end().len();
        Heading {
            title: without_heading_marks(&self.text[span.clone()]),
            text: without_heading_marks(&self.normalised(span.clone())),
            span: original(span),
            level,
        }
    }

    fn after_indentation(&self, line: Span, quote_depth: usize) -> usize {
        let mut rest = self.text[line.clone()].trim_start_matches([' ', '\t']);
        for _ in 0..quote_depth {
            rest = rest.strip_prefix('>').unwrap_or(rest).trim_start_matches([' ', '\t']);
        }
        line.end - rest.len()
    }

    fn normalised(&self, span: Span) -> String {
        let first = self
            .replacements
            .partition_point(|(replaced, _)| replaced.start < span.start);
        let inside = self.replacements[first..].iter();
        let (mut text, mut copied) = (String::with_capacity(span.len()), span.start);
        for (replaced, replacement) in inside.take_while(|(replaced, _)| replaced.end <= span.end) {
            if replaced.start >= copied {
                text.extend([&self.text[copied..replaced.start], replacement]);
                copied = replaced.end;
            }
        }
        text.push_str(&self.text[copied..span.end]);
        text.truncate(text.trim_end_matches([' ', '\t']).len());
        text
    }
}

fn is_inline(event: &Event) -> bool {
    match event {
        Event::Start(tag) => is_inline_tag(tag.to_end()),
        Event::End(tag) => is_inline_tag(*tag),
        Event::Html(_) | Event::Rule => false,
        _ => true,
    }
}

fn is_inline_tag(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}

/// A heading's text without its `#` signs or its underline.
fn without_heading_marks(heading: &str) -> String {
    let mut lines: Vec<&str> = heading.lines().map(str::trim).collect();
    if lines.len() > 1 {
        lines.pop();
        return lines.join(" ");
    }
    let text = heading.trim().trim_start_matches('#');
    let without_closing = Some(text.trim_end_matches('#')).filter(|rest| rest.ends_with([' ', '\t']));
    without_closing.unwrap_or(text).trim().to_owned()
}

fn is_drift_marker(comment: &str) -> bool {
    let mut words = comment
        .split(|character: char| !character.is_alphanumeric() && character != '-')
        .map(|word| word.trim_matches('-'))
        .filter(|word| !word.is_empty());
    words.next() == Some("whichrules-ignore") && words.any(|word| word == "drift")
}
