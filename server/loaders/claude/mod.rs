//! Claude Code: four kinds of file in each folder, their imports, and `AGENTS.md` where there is no `CLAUDE.md`.

mod chain;
mod excludes;
mod files;
pub mod paths;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use super::common::files::{Reader, SizeRule};
use super::common::{imports, names, strings};
use super::{Loader, Survey};
use crate::model::{Chain, Code, Document, Filters, LeftOut, Query, Severity, Target, Tool};
use crate::project::{Listing, View};

pub struct Claude;

static TOOL: Tool = Tool {
    id: "claude",
    name: "Claude Code",
    models: "Claude Code 2.1.358",
    detected_by: "`CLAUDE.md`, `CLAUDE.local.md` or `.claude/`",
    edits: "An edit takes effect in the next session, or at the first touch for a document that is not loaded yet.",
    reads_beyond_project: true,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::RefusesAbove(4 * 1024 * 1024));
const IMPORTS: imports::Course = imports::Course::hops(4);

impl Loader for Claude {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, _: &View, _: &str, listing: &Listing) -> bool {
        ["CLAUDE.md", "CLAUDE.local.md", ".claude"].iter().any(|name| listing.has(name))
    }

    fn name_endings(&self, _: &View) -> Vec<String> {
        [names::endings("CLAUDE"), strings(&["CLAUDE.local.md", ".claude", "AGENTS.md"])].concat()
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        let files = view.memo(folder, files::in_folder);
        let (rules, fallbacks) = (files::rules(view, folder), view.memo(folder, fallbacks));
        let mut survey = Survey::of(&[&files.shared[..], &rules, &files.local, &fallbacks, &files.strays].concat());
        let imported = imports::closure(&survey.documents, IMPORTS, |file| view.memo(file, files::imported));
        // A rule may import what nothing else loads.
        survey.documents.retain(|own| own.left_out.is_none() || imported.iter().all(|other| other.path != own.path));
        survey.documents.extend(imported);
        survey.documents.extend(view.memo(folder, excludes::read).documents.iter().cloned());
        survey
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        chain::resolve(view, query)
    }
}

/// The folder's `AGENTS.md` files, as they fare when Claude Code starts at the root.
fn fallbacks(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let files = view.memo(folder, files::in_folder);
    if files.fallbacks.is_empty() {
        return Vec::new();
    }
    let chain =
        chain::of_folder_files(view, Query { target: &Target::folder_at(folder), filters: &Filters::default() });
    let judge = |fallback: &Rc<Document>| {
        let hidden =
            chain.excluded.iter().find(|out| out.reason == LeftOut::Shadowed && out.document.path == fallback.path);
        let Some(cause) = hidden.map(|out| &out.detail) else { return fallback.clone() };
        let mut document = READER.unread(view, &fallback.path, LeftOut::Shadowed, cause.to_string());
        let message = format!("Claude Code never sees this file: {cause}");
        document
            .report(Severity::Hint, Code::NeverLoaded, 0..0, message)
            .help("write `@AGENTS.md` in a `CLAUDE.md` beside it");
        Rc::new(document)
    };
    files.fallbacks.iter().map(judge).collect()
}
