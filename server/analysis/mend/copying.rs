//! A document's text as it must read in another place.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::analysis::fix::edited;
use crate::analysis::passages;
use crate::analysis::rot::references;
use crate::loaders::ImportForm;
use crate::model::{Edit, Entry};
use crate::project::View;
use crate::syntax::passages::Passage;
use crate::syntax::{Span, front_matter, imports, lines, markdown, path, stamp};

/// What the model gets of it, with `\n`. Its imports are documents of their own, so a line that is only one goes.
pub fn body_of(entry: &Entry) -> String {
    let (text, span) = (entry.document.text(), entry.span());
    let start = span
        .start
        .max(front_matter::body_start(text))
        .max(lines::after_bom(text))
        .min(span.end);
    let mut gone = markdown::block_comments(text, start..span.end);
    gone.retain(|comment| entry.document.tool.removes_comments && !text[comment.clone()].contains("whichrules-ignore"));
    gone.extend(stamp::find(text).map(|found| found.line));
    let imports = entry.document.imports.iter();
    gone.extend(imports.filter_map(|import| imports::line_without_words(text, &import.span)));
    gone.extend([0..start, span.end..text.len()]);
    tidy(&without(text, gone))
}

fn without(text: &str, mut spans: Vec<Span>) -> String {
    spans.sort_by_key(|span| span.start);
    let deletions = spans.into_iter().map(|span| Edit {
        span,
        text: String::new(),
    });
    edited(text, &deletions.collect::<Vec<_>>())
}

/// With `\n`, no blank line at either end, and one final line end.
pub fn tidy(text: &str) -> String {
    format!(
        "{}\n",
        text.replace("\r\n", "\n")
            .replace('\r', "\n")
            .trim_start_matches('\n')
            .trim_end()
    )
}

/// Without each block or list item whose passages are all unwanted, and each heading that is left with nothing.
pub fn leaving_out(text: &str, home: &str, is_unwanted: &dyn Fn(&Passage, &[Passage]) -> bool) -> String {
    let all = passages::for_any_tool(home, text);
    let is_wanted = |block: &Block| {
        let first = all.partition_point(|passage| passage.span.start < block.span.start);
        let inside = &all[first..all.partition_point(|passage| passage.span.start < block.span.end)];
        inside.iter().any(|passage| !is_unwanted(passage, &all))
    };
    let (mut gone, mut open_headings) = (Vec::new(), Vec::<(usize, Span)>::new());
    let blocks = blocks(text);
    let mut groups = blocks.chunk_by(Block::goes_on_in).peekable();
    while let Some(group) = groups.next() {
        let (first, next) = (&group[0], groups.peek().map(|next| next[0].role));
        if let Role::Heading(level) = first.role {
            gone.extend(
                open_headings
                    .extract_if(.., |(other, _)| *other >= level)
                    .map(|(_, span)| span),
            );
            open_headings.push((level, first.span.clone()));
        } else if let ([only], Some(Role::Heading(level))) = (group, next)
            && only.role == Role::LeadIn
            && !is_wanted(only)
        {
            // It leads into those sections, as a heading above them would.
            open_headings.push((level - 1, only.span.clone()));
        } else if !group.iter().any(is_wanted) {
            gone.extend(group.iter().map(|block| block.span.clone()));
        } else {
            open_headings.clear();
            // An item of "Never do these:" would be an order without those words, and they need what they point to.
            let needs_all = first.role == Role::LeadIn && is_wanted(first);
            let can_go = |block: &&Block| !needs_all && block.role == Role::Detail && !is_wanted(block);
            gone.extend(group.iter().filter(can_go).map(|block| block.span.clone()));
        }
    }
    gone.extend(open_headings.into_iter().map(|(_, span)| span));
    let mut rest = without(text, gone);
    while rest.contains("\n\n\n\n") {
        rest = rest.replace("\n\n\n\n", "\n\n");
    }
    tidy(&rest)
}

struct Block {
    span: Span,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Heading(usize),
    Paragraph,
    /// A paragraph that ends with a colon.
    LeadIn,
    /// A list item, a table, a code block or a quotation, which the paragraph before may introduce.
    Detail,
}

impl Block {
    fn goes_on_in(&self, next: &Self) -> bool {
        match (self.role, next.role) {
            (Role::Heading(_), _) | (_, Role::Heading(_)) => false,
            (own, next) => own == Role::LeadIn || next == Role::Detail,
        }
    }
}

/// The blocks at the top, with a list as its items unless they are numbered steps.
fn blocks(text: &str) -> Vec<Block> {
    let (mut found, mut depth) = (Vec::new(), 0_usize);
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::List(None)) | Event::End(TagEnd::List(false)) => {}
            Event::Start(tag) => {
                let has_colon = || {
                    text[span.clone()]
                        .trim_end()
                        .trim_end_matches(['*', '_'])
                        .ends_with([':', '：'])
                };
                let role = match tag {
                    Tag::Heading { level, .. } => Role::Heading(level as usize),
                    Tag::Paragraph if has_colon() => Role::LeadIn,
                    Tag::Paragraph => Role::Paragraph,
                    _ => Role::Detail,
                };
                found.extend((depth == 0).then_some(Block { span, role }));
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    found
}

/// With its relative links written for `to`, in place of `from`.
pub fn relinked(view: &View, text: &str, from: &str, to: &str) -> String {
    let mut edits = Vec::new();
    for link in markdown::references_and_definitions(text, 0)
        .into_iter()
        .filter(|link| link.is_link)
    {
        let is_relative = !link.text.starts_with('/') && !link.text.contains(':');
        let Some(written) = references::destination(&link.text).filter(|_| is_relative) else {
            continue;
        };
        let usual = passages::resolved(from, &written).strip_prefix('/').map(String::from);
        let mut readings = usual
            .iter()
            .cloned()
            .chain(references::readings(&references::bases_of(from), &written));
        if let Some(target) = readings.find(|target| view.has(target)).or(usual) {
            let text = references::link_to(&link.text, &way_between(to, &target));
            edits.push(Edit { span: link.span, text });
        }
    }
    edited(text, &edits)
}

/// Spelled so that it cannot be taken to count from anywhere but the document.
fn way_between(document: &str, target: &str) -> String {
    let way = path::way_to(path::parent(document), target);
    let is_in_hidden_folder = path::parent(document).split('/').any(|name| name.starts_with('.'));
    if is_in_hidden_folder && !way.starts_with("../") {
        format!("./{way}")
    } else {
        way
    }
}

/// With each `@path` that names a file written for `to`, in place of `from`.
pub fn reimporting(view: &View, text: &str, from: &str, to: &str) -> String {
    let edit = |mention: imports::Mention| {
        let target = path::follow(path::parent(from), &mention.path).filter(|target| view.has(target))?;
        Some(Edit {
            span: mention.span,
            text: import_line(to, &target),
        })
    };
    edited(
        text,
        &imports::in_prose(text, 0)
            .into_iter()
            .filter_map(edit)
            .collect::<Vec<_>>(),
    )
}

pub fn import_line(document: &str, target: &str) -> String {
    let way = path::way_to(path::parent(document), target).replace(' ', "\\ ");
    if way.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.') {
        format!("@{way}")
    } else {
        format!("@./{way}")
    }
}

/// With backticks around whatever the tool would take for an import, unless `is_meant` says that it is one.
pub fn disarmed(text: &str, form: Option<&ImportForm>, is_meant: &dyn Fn(&str) -> bool) -> String {
    let mentions = form
        .map(|form| (form.mentions)(text, 0))
        .unwrap_or_default()
        .into_iter();
    let quoted = |mention: imports::Mention| Edit {
        text: format!("`{}`", &text[mention.span.clone()]),
        span: mention.span,
    };
    edited(
        text,
        &mentions
            .filter(|mention| !is_meant(&mention.path))
            .map(quoted)
            .collect::<Vec<_>>(),
    )
}
