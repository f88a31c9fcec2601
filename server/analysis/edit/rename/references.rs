//! Updates the links, imports and paths in a document's text after a move, keeping the form in which each is written.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Moves;
use crate::analysis::edit::copy::import_line;
use crate::analysis::finding::ignore_comment;
use crate::model::{Code, Document, Edit, Import, Kind};
use crate::syntax::markdown::destinations::{bases_of, destination, link_to};
use crate::syntax::markdown::{self, Reference, links};
use crate::syntax::{front_matter, limits, lines, path};

/// Returns the edits for a document whose path changes from `old` to `new`, which may be equal. `readings` are the file
/// as each tool read it before the moves.
pub fn edits(moves: &Moves, old: &str, new: &str, readings: &[&Rc<Document>]) -> Vec<Edit> {
    let (text, mut edits) = (readings[0].text(), Vec::new());
    let imports = readings
        .iter()
        .flat_map(|reading| reading.imports.iter().map(move |import| (reading, import)));
    for (reading, import) in imports {
        // `@[label](path)` is a link too, and is updated with the other links below.
        if text[import.span.clone()].starts_with("@[") {
            continue;
        }
        if !text[import.span.clone()].starts_with('@') {
            edits.extend(
                import
                    .target
                    .as_ref()
                    .ok()
                    .and_then(|target| root_import_edit(moves, text, import, target)),
            );
            continue;
        }
        let Ok(old_target) = &import.target else { continue };
        let written = &text[import.span.clone()];
        let target_from = |file: &str| path::follow(path::parent(file), &written[1..].replace("\\ ", " "));
        // Some tools resolve imports relative to a link to the document, and others relative to the document itself.
        let (old_importer, new_importer) = match reading.path.as_str() {
            link if target_from(old).as_ref() != Some(old_target) => {
                (link, moves.files.get(link).map_or(link, String::as_str))
            }
            _ => (old, new),
        };
        let needs_edit = |target: &String| {
            (old_importer, old_target) != (new_importer, target)
                && target_from(new_importer).as_ref() != Some(target)
                && !written.starts_with("@/")
        };
        if let Some(target) = moves.new_place(old_target).filter(needs_edit) {
            let line = import_line(new_importer, &target);
            let keeps_dot = written.starts_with("@./") && !line.starts_with("@.");
            edits.push(Edit {
                span: import.span.clone(),
                text: if keeps_dot { format!("@./{}", &line[1..]) } else { line },
            });
        }
    }
    let is_prose = readings.iter().any(|reading| reading.kind != Kind::Settings)
        && path::extension(old).is_none_or(|extension| extension.starts_with("md"));
    if !is_prose {
        return edits;
    }
    let mut references = markdown::references_and_definitions(text, front_matter::body_start(text));
    if links::has_html_link(text) {
        references.extend(links::html_links(text).into_iter().map(|link| Reference {
            text: link.destination,
            span: link.span,
            is_link: true,
        }));
    }
    let bases = [bases_of(old), bases_of(new)];
    let original = std::cell::LazyCell::new(|| moves.original.text(old));
    let original_lines = std::cell::LazyCell::new(|| {
        let lines = original
            .iter()
            .flat_map(|source| source.text.trim_start_matches(lines::BOM).lines());
        lines.map(str::trim).collect::<FxHashSet<&str>>()
    });
    for reference in references.iter().take(limits::IMPORTS) {
        let path_edits = reference_edits(moves, text, reference, &bases);
        // A line may name the old path on purpose, if it was written after the move or also names the new path.
        let may_rewrite_prose = || {
            let line = &text[lines::line_at(text, reference.span.start)];
            let names_new_path =
                |edit: &Edit| line.contains(&format!("`{}", edit.text)) && !reference.text.contains(&edit.text);
            original_lines.contains(line.trim())
                && !path_edits.iter().any(names_new_path)
                && !ignore_comment::silences(text, reference.span.start, Code::StalePath)
        };
        if !path_edits.is_empty() && (reference.is_link || may_rewrite_prose()) {
            edits.extend(path_edits);
        }
    }
    edits
}

/// Returns the edit for an import that names its target by the path from the root.
fn root_import_edit(moves: &Moves, text: &str, import: &Import, target: &str) -> Option<Edit> {
    let start = import.span.start + text[import.span.clone()].find(target)?;
    Some(Edit {
        span: start..start + target.len(),
        text: moves.new_place(target).filter(|new| new != target)?,
    })
}

/// Returns the edits for one link or code span. `bases` are the folders that its paths may be relative to, before and
/// after the moves.
fn reference_edits(moves: &Moves, text: &str, reference: &Reference, bases: &[[String; 3]; 2]) -> Vec<Edit> {
    if reference.is_link {
        let new_path = destination(&reference.text).and_then(|written| new_relative_path(moves, &written, bases, true));
        let new = new_path.map(|new_path| link_to(&reference.text, &new_path));
        // `[src/a.ts](src/a.ts)` names the path twice.
        let label = text[..reference.span.start]
            .strip_suffix("](")
            .map(|before| before.trim_end_matches('`'));
        let label = label
            .and_then(|before| before.strip_suffix(&reference.text))
            .filter(|before| before.ends_with(['[', '`']))
            .map(|before| before.len()..before.len() + reference.text.len());
        let spans = label.into_iter().chain([reference.span.clone()]);
        let edit = |span| new.clone().map(|text| Edit { span, text });
        return spans.filter_map(edit).collect();
    }
    let Some(start) = text[reference.span.clone()]
        .find(&reference.text)
        .map(|at| reference.span.start + at)
    else {
        return Vec::new();
    };
    // After `cd`, a command's paths are relative to another folder.
    if reference.text.split(' ').rev().skip(2).any(|word| word == "cd") {
        return Vec::new();
    }
    let needs_no_shell_quoting = |new_path: &String| {
        !reference.text.contains(' ') || !new_path.contains(|c: char| c.is_whitespace() || "$&;()'\"".contains(c))
    };
    // A command may name several paths, and a pattern names the folder before its first star.
    let words = reference.text.split(' ').scan(start, |next, word| {
        Some((std::mem::replace(next, *next + word.len() + 1), word))
    });
    let edit = |(start, word): (usize, &str)| {
        let literal = word.split_once(['*', '<', '{']).map_or(word, |(literal, _)| {
            &literal[..literal.rfind('/').map_or(0, |at| at + 1)]
        });
        let written = literal
            .split([':', '#'])
            .next()
            .filter(|written| written.contains('/') && !word.contains("://"))?;
        Some(Edit {
            span: start..start + written.len(),
            text: new_relative_path(moves, written, bases, false).filter(needs_no_shell_quoting)?,
        })
    };
    words.filter_map(edit).collect()
}

/// Returns the new spelling of a path, or `None` if the path named nothing or still names the same thing.
fn new_relative_path(
    moves: &Moves,
    written: &str,
    [old_bases, new_bases]: &[[String; 3]; 2],
    is_link: bool,
) -> Option<String> {
    let is_from_root = written.starts_with('/');
    let resolve_from = |base: &str| {
        path::follow(if is_from_root { "" } else { base }, written).filter(|resolved| !resolved.is_empty())
    };
    let (base_index, old) = old_bases.iter().enumerate().find_map(|(base_index, base)| {
        Some((
            base_index,
            resolve_from(base).filter(|resolved| moves.before.has(resolved))?,
        ))
    })?;
    let target = moves.new_place(&old)?;
    // Text about a folder does not hold for an existing folder that its files were merged into.
    let is_folder_merged = target != old && !moves.files.contains_key(&old) && moves.original.has(&target);
    if is_folder_merged && !is_link {
        return None;
    }
    if new_bases
        .iter()
        .filter_map(|base| resolve_from(base))
        .find(|resolved| moves.after.has(resolved))
        .as_ref()
        == Some(&target)
    {
        return None;
    }
    // If a path was relative to both the document and the root, a reader assumes the root.
    let is_plain_path = !is_link && !written.starts_with('.');
    let base = if is_plain_path && old_bases[base_index].is_empty() {
        ""
    } else {
        &new_bases[base_index]
    };
    let new_path = match path::relative_path(base, &target) {
        _ if is_from_root => format!("/{target}"),
        new_path if is_plain_path && new_path.starts_with("../") => target,
        new_path if written.starts_with("./") && !new_path.starts_with("../") => format!("./{new_path}"),
        new_path => new_path,
    };
    Some(if written.ends_with('/') {
        new_path + "/"
    } else {
        new_path
    })
}
