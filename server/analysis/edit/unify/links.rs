//! Points the links to a removed file at the file that now has its text.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Contents;
use super::{parts, skill_paths};
use crate::analysis::edit::target::is_hand_written;
use crate::analysis::edit::text::with_edits;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Edit, RealPath};
use crate::syntax::markdown::destinations::{base_folders_of, destination, resolve_against_bases, with_path_replaced};
use crate::syntax::markdown::{self, links};
use crate::syntax::{front_matter, lines, path};

/// Returns the new text of each hand-written Markdown file that names a removed file. The views show the project before
/// and after the plan. `successors` has the file that takes each file's text. `skill_folders` has each skill's new folder.
pub fn updated_texts(
    [before, after]: [&View; 2],
    successors: &BTreeMap<RealPath, RealPath>,
    skill_folders: &BTreeMap<String, String>,
) -> BTreeMap<RealPath, String> {
    let existing_successor = |file: &RealPath| {
        let chain = std::iter::successors(successors.get(file), |next| successors.get(*next));
        chain.take(successors.len()).find(|next| after.has(next))
    };
    let removed = successors.keys().filter(|file| !after.has(file));
    let mut anchors_by_file = BTreeMap::new();
    let mut moves = Moves::new();
    for (file, successor) in removed.filter_map(|file| Some((file, existing_successor(file)?))) {
        let anchors = anchors_by_file
            .entry(successor)
            .or_insert_with(|| section_anchors(after, successor));
        let title = links::anchor_of(parts::title_of(&Contents::read(before, file, file).parts));
        let fragment = match anchors.contains(&title) {
            true => format!("#{title}"),
            false => String::new(),
        };
        moves.insert(
            file,
            Successor {
                path: successor,
                fragment,
            },
        );
    }
    if moves.is_empty() {
        return BTreeMap::new();
    }
    let inventory = Inventory::of_project_and_extra_folders(after, []);
    let documents: BTreeSet<&str> = inventory.documents().map(|document| document.real.as_str()).collect();
    let mut files: BTreeSet<String> = documents.iter().map(|file| (*file).to_owned()).collect();
    for folder in after.walked_folders().below("") {
        let listing = after.list(folder);
        let markdown_files = listing.files().filter(|name| skill_paths::is_markdown(name));
        files.extend(
            markdown_files
                .map(|name| path::join(folder, name))
                .filter(|file| !after.is_ignored(file)),
        );
    }
    let mut texts = BTreeMap::new();
    for source in files.iter().filter_map(|file| after.text(file)) {
        let mut edits = link_edits(after, &source.real, &source.text, &moves);
        edits.extend(skill_paths::edits(after, &source.real, &source.text, skill_folders));
        if documents.contains(source.real.as_str()) {
            edits.extend(code_span_edits(after, &source.real, &source.text, &moves));
        }
        if !edits.is_empty() && is_hand_written(after, &source.real) {
            texts.insert(source.real.clone(), with_edits(&source.text, edits));
        }
    }
    texts
}

/// The new place of each removed file's text.
type Moves<'a> = BTreeMap<&'a str, Successor<'a>>;

/// The place of a removed file's text.
struct Successor<'a> {
    path: &'a str,
    /// The `#fragment` of the section that has the removed file's title, or nothing.
    fragment: String,
}

/// Returns the anchors of a file's headings, except for the first.
fn section_anchors(view: &View, file: &RealPath) -> BTreeSet<String> {
    let contents = Contents::read(view, file, file);
    let headings = contents.parts.iter().filter_map(|part| part.section.title());
    headings.skip(1).map(links::anchor_of).collect()
}

fn link_edits(after: &View, file: &str, text: &str, moves: &Moves) -> Vec<Edit> {
    let bases = base_folders_of(file);
    let edit = |link: links::Link| {
        let written_path = destination(&link.destination).filter(|_| !link.is_import)?;
        let candidates = resolve_against_bases(&bases, &written_path);
        let target = candidates
            .iter()
            .find(|target| moves.contains_key(target.as_str()) || after.has(target))?;
        let successor = moves.get(target.as_str())?;
        let new_path = match written_path.starts_with('/') {
            true => format!("/{}", successor.path),
            false => path::relative_path(path::parent(file), successor.path),
        };
        let mut text = with_path_replaced(&link.destination, &new_path);
        if !text.contains('#') {
            text.push_str(&successor.fragment);
        }
        Some(Edit { span: link.span, text })
    };
    links::find(text).into_iter().filter_map(edit).collect()
}

/// Returns the edits for the code spans that hold only a removed file's path. A line that also names the successor is
/// about the two files, and stays.
fn code_span_edits(after: &View, file: &str, text: &str, moves: &Moves) -> Vec<Edit> {
    let edit = |reference: markdown::Reference| {
        let successor = moves
            .get(reference.text.as_str())
            .filter(|_| !reference.is_link && reference.text.contains('/'))
            .filter(|_| !skill_paths::is_relative_to_nested_folder(after, file, &reference.text))?;
        let start = reference.span.start + text[reference.span].find(&reference.text)?;
        (!text[lines::line_at(text, start)].contains(successor.path)).then(|| Edit {
            span: start..start + reference.text.len(),
            text: [successor.path, &successor.fragment].concat(),
        })
    };
    markdown::references(text, front_matter::body_start(text))
        .into_iter()
        .filter_map(edit)
        .collect()
}
