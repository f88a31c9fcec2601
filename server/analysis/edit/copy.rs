//! Adapts a document's text for another location. Only its front matter, its stamp and its relative links change.

use super::text::{edited, trimmed, without_lines};
use crate::analysis::index::fingerprint::link_target;
use crate::db::View;
use crate::model::{Document, Edit, RealPath};
use crate::syntax::markdown::sections::{self, Options, Role, Section};
use crate::syntax::markdown::{boundaries, destinations, links, stamp};
use crate::syntax::{Span, lines, path};

/// The whole text of a document, with the imported texts to inline for a tool that has no imports.
#[derive(Clone)]
pub struct DocumentCopy {
    /// The file that the text's links are relative to.
    pub home: RealPath,
    /// The text, with `\n` line endings.
    pub text: String,
    /// The imports to inline, in order, each with the offset of its `@` in `text`.
    pub imports: Vec<(usize, DocumentCopy)>,
}

impl DocumentCopy {
    pub fn of_text(home: RealPath, text: String) -> Self {
        Self {
            home,
            text,
            imports: Vec::new(),
        }
    }

    /// Copies the part of a document that its tool sends to the model.
    ///
    /// An import that precedes all other text is left out if `is_dropped` accepts the imported file.
    pub fn of_document(view: &View, document: &Document, is_dropped: &dyn Fn(&RealPath) -> bool) -> Self {
        let text = document.text();
        let start = document.body.max(lines::after_bom(text));
        let mut dropped = Vec::from_iter(stamp::find(text).map(|found| lines::line_at(text, found.line.start)));
        if !document.imports.is_empty() {
            let leading = parse(text, &document.real)
                .into_iter()
                .filter(|section| section.role == Role::Import);
            let leading: Vec<usize> = leading.map(|section| section.span.start).collect();
            for (span, file) in imported_files(view, document) {
                let line = lines::line_at(text, span.start);
                dropped.extend((leading.binary_search(&line.start).is_ok() && is_dropped(&file)).then_some(line));
            }
        }
        dropped.retain(|line| line.start >= start);
        dropped.sort_by_key(|line| line.start);
        let in_body: Vec<Span> = dropped
            .iter()
            .map(|line| line.start - start..line.end - start)
            .collect();
        Self::of_text(document.real.clone(), trimmed(&without_lines(&text[start..], &in_body)))
    }

    /// Returns the files that the text names after an `@`, each with the offset of that sign.
    pub fn mentions(&self, view: &View) -> Vec<(usize, RealPath)> {
        let imports = links::find(&self.text).into_iter().filter(|link| link.is_import);
        let with_file = |link: links::Link| {
            let target = link_target(&self.home, &link, &|file| view.has(file))?;
            Some((link.span.start, view.real_place(&target.file)))
        };
        imports.filter_map(with_file).collect()
    }

    /// Returns the files whose text the copy contains, starting with its own.
    pub fn sources(&self) -> Vec<RealPath> {
        let imported = self.imports.iter().flat_map(|(_, copy)| copy.sources());
        std::iter::once(self.home.clone()).chain(imported).collect()
    }

    /// Returns the text to write to the file `to`. Each import is inlined after the line that names it.
    pub fn written_for(&self, view: &View, to: &str) -> String {
        let mut edits = link_edits(view, &self.text, &self.home, to);
        let sections = if self.imports.is_empty() {
            Vec::new()
        } else {
            parse(&self.text, &self.home)
        };
        for (offset, import) in &self.imports {
            let next_line = lines::line_at(&self.text, *offset).end + 1;
            let text = import.written_for(view, to);
            let has_headings = parse(&text, to).iter().any(|section| section.heading.is_some());
            let headings = match has_headings {
                true => headings_to_repeat(view, self, &sections, next_line, to),
                false => Vec::new(),
            };
            let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
            edits.push(Edit {
                span: next_line..next_line,
                text: boundaries::expanded_import(&import.home, &text, &headings),
            });
        }
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        edited(&self.text, &edits)
    }
}

/// Returns the files that a document imports, each with the span of its import.
pub fn imported_files<'a>(view: &'a View, document: &'a Document) -> impl Iterator<Item = (Span, RealPath)> + 'a {
    let imports = document.imports.iter();
    imports.filter_map(|import| Some((import.span.clone(), view.real_place(import.target.as_ref().ok()?))))
}

/// Returns a line that names the headings above an import and its lead-in, the last line before it that ends with a
/// colon. The result is empty if there are neither.
pub fn context_of_import(importer: &Document, offset: usize) -> String {
    let (text, sections) = (importer.text(), parse(importer.text(), &importer.real));
    let Some(section_index) = sections.iter().rposition(|section| section.span.start <= offset) else {
        return String::new();
    };
    let above = sections::ancestry(&sections, section_index).map(|index| &sections[index]);
    let mut context: Vec<&str> = above
        .filter(|section| section.role != Role::FileName)
        .flat_map(Section::title)
        .collect();
    context.reverse();
    let preceding_lines = sections[section_index]
        .lines
        .iter()
        .filter(|line| line.span.start <= offset);
    let mut preceding_lines = preceding_lines.map(|line| text[line.span.start..line.span.end.min(offset)].trim());
    context.extend(preceding_lines.rfind(|line| line.ends_with(':') && !line.starts_with("<!--")));
    if context.is_empty() {
        String::new()
    } else {
        boundaries::import_context(&context)
    }
}

/// Returns the lines of the headings that the text from `offset` on is under, outermost first.
fn headings_to_repeat(view: &View, copy: &DocumentCopy, sections: &[Section], offset: usize, to: &str) -> Vec<String> {
    let next_start = copy.text.len() - copy.text[offset..].trim_start().len();
    let is_next = |section: &Section| section.role != Role::Import && section.span.end > next_start;
    let Some(next) = sections.iter().position(is_next) else {
        return Vec::new();
    };
    let headings = sections::ancestry(sections, next).filter_map(|index| sections[index].heading.as_ref());
    let mut above: Vec<_> = headings.filter(|heading| heading.span.start < offset).collect();
    above.reverse();
    let written = above
        .iter()
        .map(|heading| relinked(view, &copy.text[heading.span.clone()], &copy.home, to));
    written
        .flat_map(|heading| Vec::from_iter(heading.lines().map(String::from)))
        .collect()
}

/// Divides a text into sections, treating every `@` word as an import.
pub fn parse(text: &str, file: &str) -> Vec<Section> {
    let options = Options {
        file,
        keeps_comments: true,
        resolve: &|link| link.is_import.then(|| format!("@{}", link.destination)),
    };
    sections::parse(text, 0, &options)
}

/// Rewrites the relative links and imports of a text that moves from the file `from` to the file `to`.
pub fn relinked(view: &View, text: &str, from: &str, to: &str) -> String {
    edited(text, &link_edits(view, text, from, to))
}

fn link_edits(view: &View, text: &str, from: &str, to: &str) -> Vec<Edit> {
    let exists = |file: &str| view.has(file);
    let edit = |link: links::Link| {
        let target = link_target(from, &link, &exists)
            .filter(|_| !link.destination.starts_with('/'))?
            .file;
        // Only Cursor knows that `mdc:` is relative to the root.
        let without_mdc_prefix = link.destination.strip_prefix("mdc:");
        if without_mdc_prefix.is_none() && path::parent(from) == path::parent(to)
            || without_mdc_prefix.is_some() && to.ends_with(".mdc")
        {
            return None;
        }
        let text = match link.is_import {
            true => import_line(to, &target),
            false => destinations::link_to(
                without_mdc_prefix.unwrap_or(&link.destination),
                &way_between(to, &target),
            ),
        };
        let ends_with_slash = link.destination.ends_with('/') && !text.ends_with('/');
        Some(Edit {
            span: link.span,
            text: if ends_with_slash { text + "/" } else { text },
        })
    };
    links::find(text).into_iter().filter_map(edit).collect()
}

/// Returns the relative path from a document to a file. In a hidden folder it starts with `./` or `../`, so that no
/// tool reads it as relative to the root.
pub fn way_between(document: &str, target: &str) -> String {
    let relative = path::relative_path(path::parent(document), target);
    let is_in_hidden_folder = path::parent(document).split('/').any(|name| name.starts_with('.'));
    if is_in_hidden_folder && !relative.starts_with("../") {
        format!("./{relative}")
    } else {
        relative
    }
}

/// Returns the `@` import by which `document` imports `target`.
pub fn import_line(document: &str, target: &str) -> String {
    let relative = path::relative_path(path::parent(document), target).replace(' ', "\\ ");
    if relative.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.') {
        format!("@{relative}")
    } else {
        format!("@./{relative}")
    }
}
