//! Gemini CLI: every file of a configured name on the way to a path, with its imports inlined.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::common::files::{Reader, SizeRule, read_json};
use super::common::imports::{self, Course, Destination};
use super::common::{names, strings};
use super::{Loader, Survey};
use crate::model::words::code;
use crate::model::{Activation, Chain, Code, Document, Import, LeftOut, Query, Reason, Tool};
use crate::project::{Listing, View};
use crate::syntax::imports::outside_backticks;
use crate::syntax::node::Node;
use crate::syntax::{lines, path};

pub struct Gemini;

static TOOL: Tool = Tool {
    id: "gemini",
    name: "Gemini CLI",
    models: "Gemini CLI 0.72.0, in a trusted folder",
    detected_by: "`GEMINI.md` or `.gemini/`",
    edits: "An edit takes effect in the next session, or at the first touch for a document that is not loaded yet.",
    reads_beyond_project: true,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::Unlimited);
const NAME: &str = "GEMINI.md";

impl Loader for Gemini {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, _: &View, _: &str, listing: &Listing) -> bool {
        listing.has(NAME) || listing.has(".gemini")
    }

    fn name_endings(&self, view: &View) -> Vec<String> {
        let configured = view
            .memo("", settings)
            .names
            .iter()
            .map(|name| name.split('/').next().unwrap_or(name).to_owned())
            .collect();
        [names::endings("GEMINI"), strings(&[".gemini"]), configured].concat()
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        let settings = view.memo("", settings);
        let mut survey = Survey::of(&files_in(view, folder, &settings));
        survey.documents.extend(imports::closure(&survey.documents, settings.course, |file| view.memo(file, imported)));
        survey
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        let from = &query.filters.from;
        let settings = view.memo(from, settings);
        let found = |folder| files_in(view, folder, &settings).into_iter().map(move |document| (folder, document));
        let mut loading =
            Loading { view, course: settings.course, chain: Chain::new(&TOOL), depths: FxHashMap::default() };
        let mut at_launch: Vec<(&str, Rc<Document>)> = Vec::new();
        for (folder, document) in path::lineage(from).flat_map(found) {
            if at_launch.iter().all(|(_, earlier)| earlier.identity() != document.identity()) {
                at_launch.push((folder, document));
            }
        }
        at_launch.sort_by(|(_, a), (_, b)| a.path.cmp(&b.path));
        at_launch.iter().for_each(|(folder, document)| loading.load(document, folder, Activation::Always));
        for (folder, document) in
            path::lineage(query.target.folder()).filter(|folder| !path::contains(folder, from)).flat_map(found)
        {
            if path::contains(from, folder) {
                loading.load(&document, folder, Activation::OnTouch);
            } else {
                loading.chain.exclude(&document, LeftOut::StartFolder, format!("Gemini CLI starts in {from}/"));
            }
        }
        let is_loaded =
            |document: &Document| document.left_out.is_none() && loading.depths.contains_key(document.identity());
        loading.chain.excluded.retain(|out| !is_loaded(&out.document));
        loading.chain
    }
}

struct Settings {
    names: Vec<String>,
    course: Course,
}

fn settings(view: &View, from: &str) -> Settings {
    let root = read_json(view, &path::join(from, ".gemini/settings.json"));
    let context = |key| root.as_ref()?.get("context")?.get(key);
    let configured = context("fileName")
        .into_iter()
        .flat_map(|node| node.as_text().into_iter().chain(node.texts().map(|(name, _)| name)));
    let mut names: Vec<String> = Vec::new();
    // The setting adds names, and never replaces the usual one.
    for name in configured.take(32).chain([NAME]).filter_map(|name| path::follow("", name.trim())) {
        names.extend(Some(name).filter(|name| !name.is_empty() && !names.contains(name)));
    }
    Settings {
        names,
        course: if context("importFormat").and_then(Node::as_text) == Some("flat") {
            Course { hops: None, last_first: true }
        } else {
            Course::hops(5)
        },
    }
}

fn files_in(view: &View, folder: &str, settings: &Settings) -> Vec<Rc<Document>> {
    let present = settings
        .names
        .iter()
        .map(|name| (name, path::join(folder, name)))
        .filter(|(_, file)| view.has(file) && !view.is_folder(file));
    let open = |(name, file): (&String, String)| match name.contains('/') {
        true => Rc::new(read(view, READER.open_for(view, &file, folder))),
        false => view.memo(&file, |view, file| read(view, READER.open_for(view, file, path::parent(file)))),
    };
    let mut files: Vec<_> = present.map(open).collect();
    let strays = view.memo(folder, |view, folder| {
        let mut strays = names::near_misses(view, READER, folder, NAME, &[NAME]);
        strays.extend(names::one_folder_too_deep(view, READER, folder, ".gemini/GEMINI.md"));
        strays
    });
    files.extend(
        strays.iter().filter(|stray| settings.names.iter().all(|name| path::join(folder, name) != stray.path)).cloned(),
    );
    files
}

fn imported(view: &View, file: &str) -> Document {
    read(view, READER.open(view, file))
}

fn read(view: &View, mut document: Document) -> Document {
    if document.source.is_some() && document.body_text().trim().is_empty() {
        document.leave_out(LeftOut::NeverLoaded, "it has no text");
    }
    let (mentions, folder) = (outside_backticks(document.text(), 0), path::parent(&document.path).to_owned());
    if document.text().starts_with("\u{feff}@") {
        let (span, message) = (
            lines::line_at(document.text(), 0),
            "Gemini CLI does not see this import: a byte-order mark comes right before it",
        );
        document.warn(Code::Encoding, span, message.into()).help("save the file as UTF-8 without a byte-order mark");
    }
    for mention in imports::within_limit(&mut document, mentions) {
        let (cause, help) = match imports::destination(view, &folder, &mention.path) {
            Destination::File(file) => {
                document.imports.push(Import { span: mention.span, target: Ok(file) });
                continue;
            }
            Destination::Outside => ("it leads outside the project", "copy the file into the project".into()),
            Destination::Punctuated => {
                ("the punctuation is read as part of the path", "put a space after the path".into())
            }
            Destination::Nothing(_) => {
                ("it is read as an import, and there is no such file", imports::remedy(view, &folder, &mention.path))
            }
        };
        let message =
            format!("Gemini CLI replaces {} with an error comment: {cause}", code(&format!("@{}", mention.path)));
        document.warn(Code::BrokenImport, mention.span, message).help(help);
    }
    document
}

struct Loading<'a> {
    view: &'a View,
    course: Course,
    chain: Chain,
    /// The fewest hops by which each real file was reached. It is listed once, however often it is inlined.
    depths: FxHashMap<String, usize>,
}

impl Loading<'_> {
    fn load(&mut self, document: &Rc<Document>, folder: &str, activation: Activation) {
        match self.depths.insert(document.identity().into(), 0) {
            None => _ = self.chain.add_for_folder(document, folder, activation),
            Some(0) => return,
            Some(_) => {}
        }
        let view = self.view;
        let too_deep = imports::follow(
            document,
            self.course,
            |file| view.memo(file, imported),
            |importer, imported, depth| {
                match self.depths.get(imported.identity()) {
                    None => {
                        _ = self.chain.add(
                            imported,
                            activation,
                            Reason::Import,
                            format!("imported by {}", importer.path),
                        )
                    }
                    Some(known) if *known <= depth || self.course.hops.is_none() => return false,
                    Some(_) => {}
                }
                self.depths.insert(imported.identity().into(), depth);
                true
            },
        );
        too_deep.iter().for_each(|imported| self.chain.exclude(imported, LeftOut::NeverLoaded, imports::TOO_DEEP));
    }
}
