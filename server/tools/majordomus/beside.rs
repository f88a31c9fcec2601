//! Reads a `README.md` that is beside the code, which means outside Majordomus's `.ai/` folder.
//!
//! Such a file joins the tree of context documents (Markdown files with `context/v1` front matter) if it has that front
//! matter, and if its `tracks` key, which lists the files that it governs, matches the `README.md` itself.

use std::rc::Rc;

use super::context::{self, Context};
use super::schemas::{CONTEXT, CONTEXT_IDS};
use super::tree::{self, references};
use super::{AI_FOLDER, LOADS_NO_DOCUMENTS_OUTCOME, READER, manifest};
use crate::db::{Part, Parts, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Kind, Message, Refusal, Severity};
use crate::syntax::{front_matter, lines, path};
use crate::tools::loader::structure_part;
use crate::tools::readers::{front_matter_mistakes, ids};

/// The only file name that a context document outside `.ai/` can have.
pub const NAME: &str = "README.md";

/// How the `README.md` of a folder outside `.ai/` relates to the tree.
pub enum ReadmeRelationToTree {
    /// The folder has no context document.
    NoContextDocument,
    /// The file declares itself a context document, but does not join the tree. It may be a template.
    NotJoinedToTree(Rc<Document>),
    /// The file is part of the tree.
    Joined {
        context: Rc<Context>,
        /// The errors that involve other files, such as a duplicate id or a broken reference.
        problems: Vec<Diagnostic>,
    },
}

impl Parts for ReadmeRelationToTree {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        let is_same = match (self, earlier) {
            (
                Self::Joined { context, problems },
                Self::Joined {
                    context: earlier,
                    problems: earlier_problems,
                },
            ) => {
                context.has_same_structure(earlier)
                    && problems
                        .iter()
                        .map(Refusal::of)
                        .eq(earlier_problems.iter().map(Refusal::of))
            }
            (Self::Joined { .. }, _) | (_, Self::Joined { .. }) => false,
            _ => true,
        };
        if is_same { Vec::new() } else { vec![structure_part()] }
    }
}

/// Returns how the `README.md` in `folder` relates to the tree. The caller depends only on `part` of the result.
pub fn in_folder(view: &View, folder: &str, part: Part) -> Rc<ReadmeRelationToTree> {
    view.memo_part(part, (), folder, classify_readme)
}

fn classify_readme(view: &View, (): (), folder: &str) -> ReadmeRelationToTree {
    let context = view.memo(folder, read_readme_as_context);
    let Some(context) = context.as_ref() else {
        let misplaced =
            (!path::contains(AI_FOLDER, folder)).then(|| context::misplaced(view, &path::join(folder, NAME)));
        return misplaced.flatten().map_or(
            ReadmeRelationToTree::NoContextDocument,
            ReadmeRelationToTree::NotJoinedToTree,
        );
    };
    let tree = tree::get(view);
    if context.document.contents.is_none() {
        return ReadmeRelationToTree::NotJoinedToTree(context.document.clone());
    }
    if !tracks_itself(context) {
        return ReadmeRelationToTree::NotJoinedToTree(Rc::new(report_not_joined(view, context, &tree)));
    }
    let ancestors = path::folders_from_root(folder).filter(|ancestor| *ancestor != folder);
    let ancestor_contexts: Vec<_> = ancestors
        .filter_map(|ancestor| Option::clone(&view.memo(ancestor, read_readme_as_context)))
        .filter(|candidate| tracks_itself(candidate))
        .collect();
    let possible_duplicates = tree
        .by_id
        .get(context.id_or_empty())
        .into_iter()
        .chain(&ancestor_contexts)
        .chain([context]);
    let mut problems = ids::duplicates(
        possible_duplicates.map(|other| &*other.document),
        CONTEXT_IDS,
        LOADS_NO_DOCUMENTS_OUTCOME,
    );
    problems.retain(|problem| problem.path == context.document.path);
    problems.extend(references::check(view, &tree, &ancestor_contexts, context));
    problems.extend(references::cycles(std::slice::from_ref(context)));
    ReadmeRelationToTree::Joined {
        context: context.clone(),
        problems,
    }
}

/// Reads the `README.md` in `folder`, if it is outside `.ai/` and declares itself a context document.
fn read_readme_as_context(view: &View, folder: &str) -> Option<Rc<Context>> {
    let file = path::join(folder, NAME);
    let is_context = !path::contains(AI_FOLDER, folder) && view.text_satisfies(&file, context::declares_contract);
    is_context.then(|| {
        Rc::new(context::read(
            READER.open(view, Kind::Context, &file),
            &manifest::layer(view),
        ))
    })
}

fn tracks_itself(context: &Context) -> bool {
    context
        .tracks
        .index_of_selecting_pattern(&context.document.path)
        .is_some()
}

/// Returns a document that never loads, with findings that explain why `context` is not part of the tree.
fn report_not_joined(view: &View, context: &Context, tree: &tree::ContextTree) -> Document {
    let cause = "outside `.ai/`, a document loads only if one of its `tracks` covers the document itself";
    let mut document = READER.misplaced_file(view, &context.document.path, cause);
    document.schema = Some(&CONTEXT);
    let text = context.document.text();
    // Keys are found line by line, because a syntax error may be the reason why the document does not join.
    let find_key_line = |wanted_key| {
        front_matter::find(text)
            .and_then(|block| front_matter_mistakes::top_keys(text, block.inner).find(|(key, _)| *key == wanted_key))
    };
    let has_unique_id = find_key_line("id").is_some_and(|(_, line)| {
        !tree
            .by_id
            .contains_key(context.id.as_ref().map_or(&text[line.value], |id| &id.text))
    });
    // A file with `tracks` and an id of its own was probably meant to join. Any other file may be a template.
    let (severity, span) = match find_key_line("tracks")
        .and_then(|(_, line)| line.key)
        .filter(|_| has_unique_id)
    {
        Some(key) => (Severity::Warning, key),
        None => (Severity::Hint, lines::line_at(text, 0)),
    };
    let may_prevent_joining = |diagnostic: &&Diagnostic| {
        if context.is_fully_parsed {
            diagnostic.code == Code::MisreadValue && context.tracks.items.is_empty()
        } else {
            diagnostic.is_error()
        }
    };
    for diagnostic in context.document.diagnostics.iter().filter(may_prevent_joining) {
        let message = match &diagnostic.message.cause {
            Some(cause) => Message::new("Majordomus cannot read this front matter", cause),
            None => diagnostic.message.clone(),
        };
        document.diagnostics.push(Diagnostic {
            severity,
            message,
            ..diagnostic.clone()
        });
    }
    let document_folder = if context.folder().is_empty() {
        "."
    } else {
        context.folder()
    };
    let help = format!(
        "write {}, unless this is a template",
        code(&format!("tracks: [{document_folder}]"))
    );
    document
        .report(
            severity,
            Code::NeverLoaded,
            span,
            format!("Majordomus never loads this file: {cause}"),
        )
        .help(help);
    document
}
