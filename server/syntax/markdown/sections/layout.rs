//! Finds the headings, paragraphs, code and links of one Markdown document, and uses their positions to normalise the
//! document's lines for comparison.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{LineRelation, Options, SectionHeading, SectionLine};
use crate::syntax::markdown::{imports, is_blank_but_for_comments, links};
use crate::syntax::{Span, lines};

/// A heading, a line or a special comment of a document.
pub enum LayoutItem {
    Heading(SectionHeading),
    Text(SectionLine),
    /// A line that holds only an import of a file that exists.
    Import(SectionLine),
    /// A line of a block-level HTML comment.
    Comment(SectionLine),
    /// A `whichrules-ignore drift` comment, which says that tools are meant to get different text here.
    DriftMarker,
}

/// The positions of a document's blocks, bullets, links and imports.
pub struct DocumentLayout<'a> {
    text: &'a str,
    /// Whether block-level HTML comments count as text.
    keeps_comments: bool,
    /// The blocks, in order. A line outside all of them is kept as it is.
    blocks: Vec<(Span, BlockKind)>,
    /// The bullets and links, in order, each with the normalised text that replaces it.
    replacements: Vec<(Span, String)>,
    /// The offsets of the lines that hold only an import, in order.
    import_lines: Vec<usize>,
}

/// A kind of Markdown block whose lines need special treatment.
#[derive(Clone, Copy)]
enum BlockKind {
    Heading {
        level: usize,
    },
    Paragraph {
        /// Whether the paragraph comes directly after another paragraph.
        follows_paragraph: bool,
        /// The number of block quotes around the paragraph.
        quote_depth: usize,
    },
    Code,
    Comment,
}

impl<'a> DocumentLayout<'a> {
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
            let Some(target) = (options.normalise_link)(&link) else {
                continue;
            };
            let import_line = link.is_import.then(|| imports::import_only_line(text, &link.span));
            layout.import_lines.extend(import_line.flatten().map(|line| line.start));
            layout.replacements.push((link.span, target));
        }
        layout.replacements.sort_by_key(|(span, _)| span.start);
        layout
    }

    fn find_blocks(&mut self) {
        // `container_depth` counts the open list items and block quotes. A heading inside either starts no section.
        let (mut container_depth, mut quote_depth) = (0_usize, 0_usize);
        // The parser emits no paragraph events in a list without blank lines, so a paragraph is found as a run of
        // inline events.
        let (mut is_in_paragraph, mut follows_paragraph) = (false, false);
        // Inline events before this offset are inside a heading, a table, code or HTML, and so start no paragraph.
        let mut skipped_until = 0;
        for (event, span) in Parser::new_ext(self.text, pulldown_cmark::Options::ENABLE_TABLES).into_offset_iter() {
            if is_inline(&event) {
                match self.blocks.last_mut() {
                    _ if span.start < skipped_until => {}
                    Some((paragraph, _)) if is_in_paragraph => paragraph.end = paragraph.end.max(span.end),
                    _ => {
                        let block = BlockKind::Paragraph {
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
                !self.keeps_comments && matches!(self.blocks.last(), Some((_, BlockKind::Comment)));
            match event {
                Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) | Event::Html(_) => continue,
                Event::End(TagEnd::HtmlBlock) if follows_dropped_comment && span.start < skipped_until => continue,
                Event::Start(Tag::HtmlBlock) if self.is_comment(&span) => {
                    skipped_until = span.end;
                    self.blocks.push((span, BlockKind::Comment));
                    continue;
                }
                Event::Start(Tag::Heading { level, .. }) => {
                    skipped_until = span.end;
                    let level = level as usize;
                    self.blocks
                        .extend((container_depth == 0).then_some((span, BlockKind::Heading { level })));
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    skipped_until = span.end;
                    self.blocks.push((span, BlockKind::Code));
                }
                Event::Start(Tag::Table(_) | Tag::HtmlBlock) => skipped_until = span.end,
                Event::Start(Tag::Item) => {
                    container_depth += 1;
                    self.normalise_bullet(span.start);
                }
                Event::Start(Tag::BlockQuote(_)) => {
                    (container_depth, quote_depth) = (container_depth + 1, quote_depth + 1)
                }
                Event::End(TagEnd::Item) => container_depth -= 1,
                Event::End(TagEnd::BlockQuote(_)) => {
                    (container_depth, quote_depth) = (container_depth - 1, quote_depth - 1)
                }
                _ => {}
            }
            follows_paragraph = false;
        }
    }

    /// Whether an HTML block is only a comment. A comment that follows a bullet or a `>` on its line counts as text.
    fn is_comment(&self, html: &Span) -> bool {
        let line_start = lines::line_at(self.text, html.start).start.min(html.start);
        is_blank_but_for_comments(&self.text[line_start..html.end])
    }

    /// Records that the bullet of the list item at `item_start`, with the spaces after it, is replaced by `- `.
    fn normalise_bullet(&mut self, item_start: usize) {
        let from_bullet = self.text[item_start..].trim_start_matches([' ', '\t']);
        if let Some(rest) = from_bullet.strip_prefix(['-', '*', '+']) {
            let end = self.text.len() - rest.trim_start_matches([' ', '\t']).len();
            self.replacements
                .push((self.text.len() - from_bullet.len()..end, "- ".into()));
        }
    }

    /// Returns the document's headings and lines in order. `to_file_span` maps a span of this text to a span of the
    /// file.
    pub fn items(&self, to_file_span: impl Fn(Span) -> Span) -> Vec<LayoutItem> {
        let (mut items, mut blocks) = (Vec::new(), self.blocks.iter().peekable());
        for lines::Line { span, .. } in lines::lines(self.text, 0..self.text.len()) {
            if self.text[span.clone()].trim().is_empty() {
                continue;
            }
            while blocks.next_if(|(block, _)| block.end <= span.start).is_some() {}
            let block = blocks.peek().filter(|(block, _)| block.start < span.end);
            let is_first_line = block.is_none_or(|(block, _)| block.start >= span.start);
            let line = |joint, start: usize| SectionLine {
                span: to_file_span(span.clone()),
                text: self.normalised(start..span.end),
                relation_to_previous: joint,
            };
            // `joint` says how the line relates to the previous line, and `start` is the offset of the text to keep.
            let (joint, start) = match block {
                Some((block_span, BlockKind::Heading { level })) => {
                    if is_first_line {
                        items.push(LayoutItem::Heading(self.heading(
                            span.start..block_span.end,
                            *level,
                            &to_file_span,
                        )));
                    }
                    continue;
                }
                Some((block_span, BlockKind::Comment)) => {
                    items.extend(
                        (is_first_line && is_drift_marker(&self.text[block_span.clone()]))
                            .then_some(LayoutItem::DriftMarker),
                    );
                    items.extend(
                        self.keeps_comments
                            .then(|| LayoutItem::Comment(line(LineRelation::Block, span.start))),
                    );
                    continue;
                }
                Some(&&(
                    _,
                    BlockKind::Paragraph {
                        follows_paragraph,
                        quote_depth,
                    },
                )) if follows_paragraph || !is_first_line => {
                    let joint = if is_first_line {
                        LineRelation::Paragraph
                    } else {
                        LineRelation::Wrapped
                    };
                    (joint, self.after_indentation(span.clone(), quote_depth))
                }
                Some((_, BlockKind::Code)) if !is_first_line => (LineRelation::Code, span.start),
                _ => (LineRelation::Block, span.start),
            };
            items.push(match self.import_lines.binary_search(&span.start) {
                Ok(_) => LayoutItem::Import(line(joint, start)),
                Err(_) => LayoutItem::Text(line(joint, start)),
            });
        }
        items
    }

    fn heading(&self, span: Span, level: usize, to_file_span: &impl Fn(Span) -> Span) -> SectionHeading {
        let span = span.start..span.start + self.text[span].trim_end().len();
        SectionHeading {
            title: without_heading_marks(&self.text[span.clone()]),
            text: without_heading_marks(&self.normalised(span.clone())),
            span: to_file_span(span),
            level,
        }
    }

    /// Returns the offset in `line` after its indentation and its `>` signs.
    fn after_indentation(&self, line: Span, quote_depth: usize) -> usize {
        let mut rest = self.text[line.clone()].trim_start_matches([' ', '\t']);
        for _ in 0..quote_depth {
            rest = rest.strip_prefix('>').unwrap_or(rest).trim_start_matches([' ', '\t']);
        }
        line.end - rest.len()
    }

    /// Returns the text at `span` with the replacements applied, and without trailing white space.
    fn normalised(&self, span: Span) -> String {
        let first = self
            .replacements
            .partition_point(|(replaced, _)| replaced.start < span.start);
        let later_replacements = self.replacements[first..].iter();
        let (mut text, mut copied_until) = (String::with_capacity(span.len()), span.start);
        for (replaced, replacement) in later_replacements.take_while(|(replaced, _)| replaced.end <= span.end) {
            if replaced.start >= copied_until {
                text.extend([&self.text[copied_until..replaced.start], replacement]);
                copied_until = replaced.end;
            }
        }
        text.push_str(&self.text[copied_until..span.end]);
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
