//! Reads a `README.md` outside `.ai/`. It joins the tree of context documents if its front matter declares it to be
//! one, and one of its `tracks` patterns matches the file itself.

use std::rc::Rc;

use super::context::{self, Context};
use super::schemas::{CONTEXT, CONTEXT_IDS};
use super::tree::{self, references};
use super::{READER, RESOLVES_NOTHING, TOP, manifest};
use crate::db::{Part, Parts, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Kind, Message, Refusal, Severity};
use crate::syntax::{front_matter, lines, path};
use crate::tools::loader::structure_part;
use crate::tools::readers::{front_matter_mistakes, ids};

pub const NAME: &str = "README.md";

/// How the `README.md` of a folder outside `.ai/` relates to the tree.
pub enum Beside {
    /// The folder has no context document.
    Nothing,
    /// The file declares itself a context document, but does not join the tree. It may be a template.
    Apart(Rc<Document>),
    /// The file is part of the tree.
    Joined {
        context: Rc<Context>,
        problems: Vec<Diagnostic>,
    },
}

impl Parts for Beside {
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
pub fn in_folder(view: &View, folder: &str, part: Part) -> Rc<Beside> {
    view.memo_part(part, (), folder, classify_readme)
}

fn classify_readme(view: &View, (): (), folder: &str) -> Beside {
    let context = view.memo(folder, context_in);
    let Some(context) = context.as_ref() else {
        let misplaced = (!path::contains(TOP, folder)).then(|| context::misplaced(view, &path::join(folder, NAME)));
        return misplaced.flatten().map_or(Beside::Nothing, Beside::Apart);
    };
    let tree = tree::get(view);
    if context.document.source.is_none() {
        return Beside::Apart(context.document.clone());
    }
    if !tracks_itself(context) {
        return Beside::Apart(Rc::new(report_not_joined(view, context, &tree)));
    }
    let outer = path::lineage(folder).filter(|outer| *outer != folder);
    let above: Vec<_> = outer
        .filter_map(|outer| Option::clone(&view.memo(outer, context_in)))
        .filter(|c| tracks_itself(c))
        .collect();
    let possible_duplicates = tree
        .by_id
        .get(context.name())
        .into_iter()
        .chain(&above)
        .chain([context]);
    let mut problems = ids::duplicates(
        possible_duplicates.map(|other| &*other.document),
        CONTEXT_IDS,
        RESOLVES_NOTHING,
    );
    problems.retain(|problem| problem.path == context.document.path);
    problems.extend(references::check(view, &tree, &above, context));
    problems.extend(references::cycles(std::slice::from_ref(context)));
    Beside::Joined {
        context: context.clone(),
        problems,
    }
}

fn context_in(view: &View, folder: &str) -> Option<Rc<Context>> {
    let file = path::join(folder, NAME);
    let is_context = !path::contains(TOP, folder) && view.looks_like(&file, context::declares_contract);
    is_context.then(|| {
        Rc::new(context::read(
            READER.open(view, Kind::Context, &file),
            &manifest::layer(view),
        ))
    })
}

fn tracks_itself(context: &Context) -> bool {
    context.tracks.find(&context.document.path).is_some()
}

fn report_not_joined(view: &View, context: &Context, tree: &tree::Tree) -> Document {
    let cause = "outside `.ai/`, a document joins only if one of its `tracks` covers the document itself";
    let mut document = READER.misplaced_file(view, &context.document.path, cause);
    document.schema = Some(&CONTEXT);
    let text = context.document.text();
    // The front matter may not parse, which may be why the document does not join.
    let line_of = |wanted| {
        front_matter::find(text)
            .and_then(|found| front_matter_mistakes::top_keys(text, found.inner).find(|(key, _)| *key == wanted))
    };
    let has_unique_id = line_of("id").is_some_and(|(_, line)| {
        !tree
            .by_id
            .contains_key(context.id.as_ref().map_or(&text[line.value], |id| &id.text))
    });
    let (severity, span) = match line_of("tracks")
        .and_then(|(_, line)| line.key)
        .filter(|_| has_unique_id)
    {
        Some(key) => (Severity::Warning, key),
        None => (Severity::Hint, lines::line_at(text, 0)),
    };
    let may_prevent_joining = |fault: &&Diagnostic| {
        if context.is_whole {
            fault.code == Code::MisreadValue && context.tracks.items.is_empty()
        } else {
            fault.is_error()
        }
    };
    for fault in context.document.diagnostics.iter().filter(may_prevent_joining) {
        let message = match &fault.message.cause {
            Some(cause) => Message::new("Majordomus cannot read this header", cause),
            None => fault.message.clone(),
        };
        document.diagnostics.push(Diagnostic {
            severity,
            message,
            ..fault.clone()
        });
    }
    let own_folder = if context.folder().is_empty() {
        "."
    } else {
        context.folder()
    };
    let help = format!(
        "write {}, unless this is a template",
        code(&format!("tracks: [{own_folder}]"))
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
