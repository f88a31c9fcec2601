//! Finds the context documents in `.ai/`, and gathers the problems that make the tree invalid.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::context::{self, Context};
use super::schemas::CONTEXT_IDS;
use super::{READER, RESOLVES_NOTHING, TOP, coverage, manifest, references};
use crate::loaders::common::ids;
use crate::model::{Code, Diagnostic, Document, Severity};
use crate::project::{Fault, Kind, View};
use crate::syntax::{lines, path};

pub struct Tree {
    /// By path.
    pub contexts: Vec<Rc<Context>>,
    /// The first context with each id.
    pub by_id: FxHashMap<String, Rc<Context>>,
    /// Every file with a part in the tree: settings, refused links and context documents.
    pub documents: Vec<Rc<Document>>,
    /// Errors that involve more than one file.
    pub problems: Vec<Diagnostic>,
}

pub fn get(view: &View) -> Rc<Tree> {
    view.memo("", build)
}

/// Other tools keep `.ai/` folders too.
pub fn exists(view: &View) -> bool {
    *view.memo("", |view, _| {
        let is_context = |file: &String| {
            view.text(file).is_some_and(|s| context::declares_contract(&s.text) || context::is_begun_by_hand(&s.text))
        };
        view.has(TOP) && (manifest::declares_layer(view) || view.memo("", scan).markdown.iter().any(is_context))
    })
}

#[derive(Default)]
struct Scan {
    folders: Vec<String>,
    markdown: Vec<String>,
    refused: Vec<Rc<Document>>,
}

/// Ignored and untracked files count, and links are not followed.
fn scan(view: &View, _: &str) -> Scan {
    let layer = manifest::layer(view);
    let mut scan = Scan::default();
    let mut pending = vec![TOP.to_owned()];
    while let Some(folder) = pending.pop() {
        let listing = view.list(&folder);
        if let Some(error) = &listing.error {
            let mut document = Document::new(READER.tool, &folder);
            READER.report(&mut document, &Fault::Denied(error.clone()));
            scan.refused.push(Rc::new(document));
            continue;
        }
        for (name, kind) in listing.iter() {
            let path = path::join(&folder, name);
            match kind {
                _ if path == layer.local => {}
                Kind::Folder => pending.push(path),
                Kind::Link => scan.refused.push(Rc::new(refused_link(&path))),
                _ if name.ends_with(".md") => scan.markdown.push(path),
                _ => {}
            }
        }
        scan.folders.push(folder);
    }
    scan.folders.sort_unstable();
    scan.markdown.sort_unstable();
    scan
}

fn refused_link(path: &str) -> Document {
    let mut document = Document::new(READER.tool, path);
    let message = format!("{RESOLVES_NOTHING}: this is a symbolic link, and `.ai/` may hold none");
    document.report(Severity::Error, Code::RefusedPath, 0..0, message).help("replace it with a copy of its target");
    document
}

fn context_at(view: &View, file: &str) -> Option<Rc<Context>> {
    let layer = manifest::layer(view);
    let document = READER.open(view, file);
    let is_named = layer.named.iter().any(|name| name == path::name(file));
    let is_context = view.looks_like(file, context::declares_contract)
        || !layer.has_manifest && context::is_begun_by_hand(document.text());
    (is_named || is_context).then(|| Rc::new(context::read(document, &layer)))
}

fn build(view: &View, _: &str) -> Tree {
    let (layer, scan) = (manifest::layer(view), view.memo("", scan));
    let contexts: Vec<_> =
        scan.markdown.iter().filter_map(|file| Option::clone(&view.memo(file, context_at))).collect();
    let with_ids = contexts.iter().rev().filter(|context| context.id.is_some());
    let own = contexts.iter().map(|context| &context.document);
    let mut tree = Tree {
        by_id: with_ids.map(|context| (context.name().to_owned(), context.clone())).collect(),
        documents: layer.documents.iter().chain(&scan.refused).chain(own).cloned().collect(),
        problems: Vec::new(),
        contexts,
    };
    let ignored = scan.markdown.iter().filter(|file| view.memo(file, context_at).is_none());
    tree.documents.extend(ignored.filter_map(|file| context::misplaced(view, file)));
    let mut problems = ids::duplicates(tree.documents.iter().map(Rc::as_ref), CONTEXT_IDS, RESOLVES_NOTHING);
    problems.extend(tree.contexts.iter().flat_map(|context| references::check(view, &tree, &[], context)));
    problems.extend(references::cycles(&tree.contexts));
    if layer.has_manifest {
        problems.extend(coverage::check(&tree, &layer, &scan.folders));
    } else if let Some(first) = tree.contexts.iter().min_by_key(|context| path::depth(context.folder())) {
        let (document, message) = (&first.document, format!("{RESOLVES_NOTHING}: `{}` does not exist", manifest::PATH));
        let mut missing =
            document.finding(Severity::Error, Code::InvalidManifest, lines::line_at(document.text(), 0), message);
        missing.help("create it with `whichrules init majordomus`, which keeps the files that exist");
        problems.insert(0, missing);
    }
    tree.problems = problems;
    tree
}
