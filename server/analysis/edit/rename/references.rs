//! Updates the links, imports and paths in a document's text after a move, keeping the form in which each is written.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Moves;
use crate::analysis::check::stale::moved_paths::MovedPaths;
use crate::analysis::edit::copy::import_line;
use crate::analysis::finding::ignore_comment;
use crate::model::{Code, Document, Edit, Import, Kind};
use crate::syntax::markdown::destinations::{base_folders_of, destination, with_path_replaced};
use crate::syntax::markdown::{self, Reference, code, links};
use crate::syntax::{front_matter, limits, lines, path};

/// Returns the edits for a file that moves from `old_path` to `new_path`, which may be equal. `documents` are the file
/// as each tool read it before the moves.
pub fn edits(moves: &Moves, old_path: &str, new_path: &str, documents: &[&Rc<Document>]) -> Vec<Edit> {
    let (text, mut edits) = (documents[0].text(), Vec::new());
    let imports = documents
        .iter()
        .flat_map(|document| document.imports.iter().map(move |import| (document, import)));
    for (document, import) in imports {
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
        let import_text = &text[import.span.clone()];
        let resolve_import_from =
            |file: &str| path::resolve_lexically(path::parent(file), &import_text[1..].replace("\\ ", " "));
        // Some tools resolve imports relative to a symbolic link to the document, and others relative to the real file.
        let (old_importer, new_importer) = match document.path.as_str() {
            symlink_path if resolve_import_from(old_path).as_ref() != Some(old_target) => (
                symlink_path,
                moves.files.get(symlink_path).map_or(symlink_path, String::as_str),
            ),
            _ => (old_path, new_path),
        };
        let needs_edit = |target: &String| {
            (old_importer, old_target) != (new_importer, target)
                && resolve_import_from(new_importer).as_ref() != Some(target)
                && !import_text.starts_with("@/")
        };
        if let Some(target) = moves.new_file_or_folder_path(old_target).filter(needs_edit) {
            let line = import_line(new_importer, &target);
            let keeps_dot_slash = import_text.starts_with("@./") && !line.starts_with("@.");
            edits.push(Edit {
                span: import.span.clone(),
                text: if keeps_dot_slash {
                    format!("@./{}", &line[1..])
                } else {
                    line
                },
            });
        }
    }
    let is_prose = documents.iter().any(|document| document.kind != Kind::Settings)
        && path::extension(old_path).is_none_or(|extension| extension.starts_with("md"));
    if is_prose {
        let is_skill = documents.iter().any(|document| document.skill_metadata.is_some());
        add_prose_edits(moves, [old_path, new_path], text, is_skill, &mut edits);
    }
    edits
}

/// Returns the edits for one of a skill's reference files. In a subfolder, a path that may be relative to
/// `skill_folder` stays.
pub fn edits_in_reference_file(moves: &Moves, old_path: &str, skill_folder: &str) -> Vec<Edit> {
    let Some(source) = moves
        .before
        .text(old_path)
        .filter(|source| source.real.as_str() == old_path)
    else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    let paths = [old_path, moves.new_path(old_path)];
    add_prose_edits(moves, paths, &source.text, /* is_skill */ true, &mut edits);
    edits.retain(|edit| {
        let written = source.text[edit.span.clone()].trim_start_matches("./");
        let first_name = written.split('/').next().unwrap_or_default();
        let is_in = |folder| moves.before.kind_in(folder, first_name).is_some();
        is_in(path::parent(old_path)) || !is_in(skill_folder)
    });
    edits
}

/// Adds the edits for the links and the paths in code. `edits` has those for the imports.
fn add_prose_edits(moves: &Moves, [old_path, new_path]: [&str; 2], text: &str, is_skill: bool, edits: &mut Vec<Edit>) {
    let mut references = markdown::references_and_definitions(text, front_matter::body_start(text));
    if links::has_html_link(text) {
        references.extend(links::html_links(text).into_iter().map(|link| Reference {
            text: link.destination,
            span: link.span,
            is_link: true,
        }));
    }
    references.extend(shell_lines_before_any_cd(text));
    let bases = [base_folders_of(old_path), base_folders_of(new_path)];
    // The text of the file from before the moves began, which lacks any line that was written since.
    let original_source = std::cell::LazyCell::new(|| moves.real_view_before_moves.text(old_path));
    let original_lines = std::cell::LazyCell::new(|| {
        let lines = original_source
            .iter()
            .flat_map(|source| source.text.trim_start_matches(lines::BOM).lines());
        lines.map(str::trim).collect::<FxHashSet<&str>>()
    });
    // A line is left alone if it may name the old path on purpose: it was written after the move, it also names the
    // new path, or a comment silences its stale path.
    let may_rewrite_prose = |offset: usize, old_text: &str, path_edits: &[Edit]| {
        let line = &text[lines::line_at(text, offset)];
        let names_new_path = |edit: &Edit| line.contains(&format!("`{}", edit.text)) && !old_text.contains(&edit.text);
        original_lines.contains(line.trim())
            && !path_edits.iter().any(names_new_path)
            && !ignore_comment::silences(text, offset, Code::StalePath)
    };
    for reference in references.iter().take(limits::IMPORTS) {
        let path_edits = reference_edits(moves, text, reference, &bases);
        if !path_edits.is_empty()
            && (reference.is_link || may_rewrite_prose(reference.span.start, &reference.text, &path_edits))
        {
            edits.extend(path_edits);
        }
    }
    let moved_paths = MovedPaths {
        before: &moves.before,
        after: &moves.after,
        follows_partial_paths: !is_skill,
        new_path: &|old| {
            moves
                .new_file_or_folder_path(old)
                .filter(|new| new != old && !moves.is_folder_merged(old, new))
        },
    };
    for edit in moved_paths.edits(old_path, new_path).into_iter().take(limits::IMPORTS) {
        let overlaps = |other: &Edit| other.span.start < edit.span.end && edit.span.start < other.span.end;
        let old_text = &text[edit.span.clone()];
        if !edits.iter().any(overlaps) && may_rewrite_prose(edit.span.start, old_text, std::slice::from_ref(&edit)) {
            edits.push(edit);
        }
    }
}

/// Returns the lines of the shell blocks, up to the first line in each that changes the working folder.
fn shell_lines_before_any_cd(text: &str) -> Vec<Reference> {
    let (mut found, mut block_after_cd) = (Vec::new(), None);
    for fragment in code::fragments(text, front_matter::body_start(text)) {
        let line = &text[fragment.span.clone()];
        if fragment.shell_block.is_none() || fragment.shell_block == block_after_cd {
            continue;
        }
        if line.split([' ', '(']).any(|word| ["cd", "pushd"].contains(&word)) {
            block_after_cd = fragment.shell_block;
        }
        found.push(Reference {
            text: line.into(),
            span: fragment.span,
            is_link: false,
        });
    }
    found
}

/// Returns the edit for an import that names its target by the path from the root.
fn root_import_edit(moves: &Moves, text: &str, import: &Import, target: &str) -> Option<Edit> {
    let start = import.span.start + text[import.span.clone()].find(target)?;
    Some(Edit {
        span: start..start + target.len(),
        text: moves.new_file_or_folder_path(target).filter(|new| new != target)?,
    })
}

/// Returns the edits for one link or code span. `bases` are the folders that its paths may be relative to, before and
/// after the moves.
fn reference_edits(moves: &Moves, text: &str, reference: &Reference, bases: &[[String; 3]; 2]) -> Vec<Edit> {
    if reference.is_link {
        let new_path = destination(&reference.text)
            .and_then(|written_path| new_relative_path(moves, &written_path, bases, reference.is_link));
        let new_destination = new_path.map(|new_path| with_path_replaced(&reference.text, &new_path));
        // A link such as `[src/a.ts](src/a.ts)` names the path twice, so its label is updated too.
        let label = text[..reference.span.start]
            .strip_suffix("](")
            .map(|before| before.trim_end_matches('`'));
        let label = label
            .and_then(|before| before.strip_suffix(&reference.text))
            .filter(|before| before.ends_with(['[', '`']))
            .map(|before| before.len()..before.len() + reference.text.len());
        let spans = label.into_iter().chain([reference.span.clone()]);
        let edit = |span| new_destination.clone().map(|text| Edit { span, text });
        return spans.filter_map(edit).collect();
    }
    let Some(start) = text[reference.span.clone()]
        .find(&reference.text)
        .map(|offset| reference.span.start + offset)
    else {
        return Vec::new();
    };
    // The paths that follow `cd DIR` in a command are relative to another folder, so such a command is left alone.
    if reference.text.split(' ').rev().skip(2).any(|word| word == "cd") {
        return Vec::new();
    }
    let needs_no_shell_quoting = |new_path: &String| {
        !reference.text.contains(' ') || !new_path.contains(|c: char| c.is_whitespace() || "$&;()'\"".contains(c))
    };
    // Each word is updated separately, because a command may name several paths. In a pattern, only the folder before
    // the first wildcard is updated.
    let words = reference.text.split(' ').scan(start, |next_start, word| {
        Some((std::mem::replace(next_start, *next_start + word.len() + 1), word))
    });
    let edit = |(start, word): (usize, &str)| {
        let literal_prefix = word.split_once(['*', '<', '{']).map_or(word, |(literal_prefix, _)| {
            &literal_prefix[..literal_prefix.rfind('/').map_or(0, |slash_index| slash_index + 1)]
        });
        let written_path = literal_prefix
            .split([':', '#'])
            .next()
            .filter(|written_path| written_path.contains('/') && !word.contains("://"))?;
        Some(Edit {
            span: start..start + written_path.len(),
            text: new_relative_path(moves, written_path, bases, reference.is_link).filter(needs_no_shell_quoting)?,
        })
    };
    words.filter_map(edit).collect()
}

/// Returns the text that replaces `written_path` after the moves, or `None` if that path named nothing or still names
/// the same thing. `is_link` is true for a link's destination, and false for a path in a code span.
fn new_relative_path(
    moves: &Moves,
    written_path: &str,
    [old_bases, new_bases]: &[[String; 3]; 2],
    is_link: bool,
) -> Option<String> {
    let is_from_root = written_path.starts_with('/');
    let resolve_from = |base: &str| {
        path::resolve_lexically(if is_from_root { "" } else { base }, written_path)
            .filter(|resolved| !resolved.is_empty())
    };
    let (base_index, old_target) = old_bases.iter().enumerate().find_map(|(base_index, base)| {
        Some((
            base_index,
            resolve_from(base).filter(|resolved| moves.before.has(resolved))?,
        ))
    })?;
    let new_target = moves.new_file_or_folder_path(&old_target)?;
    if !is_link && moves.is_folder_merged(&old_target, &new_target) {
        return None;
    }
    if new_bases
        .iter()
        .filter_map(|base| resolve_from(base))
        .find(|resolved| moves.after.has(resolved))
        .as_ref()
        == Some(&new_target)
    {
        return None;
    }
    // A path in a document at the root is relative to both the document and the root. A reader assumes the root, so a
    // path in a code span stays relative to the root when the document moves.
    let is_plain_path = !is_link && !written_path.starts_with('.');
    let base = if is_plain_path && old_bases[base_index].is_empty() {
        ""
    } else {
        &new_bases[base_index]
    };
    let new_path = match path::relative_path(base, &new_target) {
        _ if is_from_root => format!("/{new_target}"),
        new_path if is_plain_path && new_path.starts_with("../") => new_target,
        new_path if written_path.starts_with("./") && !new_path.starts_with("../") => format!("./{new_path}"),
        new_path => new_path,
    };
    Some(if written_path.ends_with('/') {
        new_path + "/"
    } else {
        new_path
    })
}
