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
    let is_alone = |span: &Span| {
        text[lines::line_at(text, span.start)]
            .trim_start_matches(['-', '*', lines::BOM])
            .trim()
            == &text[span.clone()]
    };
    let imports = entry
        .document
        .imports
        .iter()
        .map(|import| &import.span)
        .filter(|span| is_alone(span));
    gone.extend(imports.map(|import| lines::line_at(text, import.start)));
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
    let (mut gone, mut open_headings) = (Vec::new(), Vec::<(usize, Span)>::new());
    for (span, level) in blocks(text) {
        let first = all.partition_point(|passage| passage.span.start < span.start);
        let inside = &all[first..all.partition_point(|passage| passage.span.start < span.end)];
        if let Some(level) = level {
            gone.extend(
                open_headings
                    .extract_if(.., |(other, _)| *other >= level)
                    .map(|(_, span)| span),
            );
            open_headings.push((level, span));
        } else if inside.iter().all(|passage| is_unwanted(passage, &all)) {
            gone.push(span);
        } else {
            open_headings.clear();
        }
    }
    gone.extend(open_headings.into_iter().map(|(_, span)| span));
    let mut rest = without(text, gone);
    while rest.contains("\n\n\n\n") {
        rest = rest.replace("\n\n\n\n", "\n\n");
    }
    tidy(&rest)
}

/// The blocks at the top, with a list as its items unless they are numbered steps. A heading has its level.
fn blocks(text: &str) -> Vec<(Span, Option<usize>)> {
    let (mut found, mut depth) = (Vec::new(), 0_usize);
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::List(None)) | Event::End(TagEnd::List(false)) => {}
            Event::Start(tag) => {
                let level = if let Tag::Heading { level, .. } = tag {
                    Some(level as usize)
                } else {
                    None
                };
                found.extend((depth == 0).then_some((span, level)));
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
        .filter(|link| link.is_link && text[link.span.clone()] == link.text)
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
