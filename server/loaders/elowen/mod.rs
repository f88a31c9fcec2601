//! Elowen: one root file, modules in `.elowen/rules`, and an `AGENTS.md` for each folder.

mod context_files;
pub mod module;
mod rules_folder;
#[cfg(test)]
mod tests;
pub mod workflow;

use super::common::files::{Reader, SizeRule};
use super::common::{names, strings};
use super::{Loader, Survey};
use crate::model::{Activation, Chain, LeftOut, Query, Reason, Schema, Tool, words};
use crate::project::{Kind, Listing, View};
use crate::syntax::path;

pub struct Elowen;

static TOOL: Tool = Tool {
    id: "elowen",
    name: "Elowen",
    models: "Elowen's user manual of 2026",
    detected_by: "`.elowen/`, or `AGENTS.MD` or `CLAUDE.MD` at the root",
    edits: "An edit to a module or a folder file takes effect at the next touch. An edit to the root file waits for \
            a new conversation, a model switch, a restart or about 30 idle minutes.",
    reads_beyond_project: false,
};
const READER: Reader = Reader { tool: &TOOL, size: SizeRule::RefusesAbove(256 * 1024), refuses_outside_links: true };
const FOLDER: &str = ".elowen";

impl Loader for Elowen {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, _: &View, folder: &str, listing: &Listing) -> bool {
        holds_elowen(listing) || folder.is_empty() && (listing.has("AGENTS.MD") || listing.has("CLAUDE.MD"))
    }

    fn name_endings(&self, _: &View) -> Vec<String> {
        [names::endings("AGENTS"), strings(&[FOLDER, "AGENTS.override.md", workflow::NAME])].concat()
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        let mut survey = Survey::of(&view.memo(folder, context_files::in_folder));
        survey.documents.extend_from_slice(&view.memo(folder, rules_folder::modules));
        survey.documents.extend(workflow::in_folder(view, folder));
        survey
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        let mut chain = Chain::new(&TOOL);
        let root = root_for(view, query.target.folder());
        let modules = view.memo(root, rules_folder::modules);
        let (scoped, unconditional): (Vec<_>, Vec<_>) =
            modules.iter().partition(|module| module.scope.patterns.is_some());
        for document in view.memo(root, context_files::in_folder).iter() {
            chain.add(document, Activation::Always, Reason::Root, "root file");
        }
        for module in unconditional {
            let detail = if module.text()[..module.body].contains("---") { "empty header" } else { "no header" };
            chain.add(module, Activation::Always, Reason::Unconditional, detail);
        }
        for folder in path::lineage(query.target.folder()).filter(|folder| *folder != root) {
            for document in view.memo(folder, context_files::in_folder).iter() {
                if folder.len() < root.len() {
                    chain.exclude(document, LeftOut::NeverLoaded, format!("above Elowen's root, {root}/"));
                } else {
                    chain.add_for_folder(document, folder, Activation::OnTouch);
                }
            }
            for stray in view.memo(folder, rules_folder::modules).iter() {
                chain.set_aside(stray);
            }
        }
        for module in scoped {
            chain.add_if_matching(module, query.target);
        }
        chain
    }

    fn expected_schema(&self, view: &View, file: &str) -> Option<&'static Schema> {
        // Until it has a `task` it could be any tool's, so only a file that is just begun is taken for ours.
        let is_begun = || view.text(file).is_some_and(|source| source.text.trim().len() < 64);
        (file.ends_with(workflow::NAME) && is_begun()).then_some(&workflow::SCHEMA)
    }

    fn starter(&self) -> Vec<(&'static str, String)> {
        let text = "# General\n\n- Keep each change small, and run the tests before you finish.\n";
        vec![(".elowen/rules/general.md", text.into())]
    }

    fn notes(&self, view: &View, query: Query, _: &Chain) -> Vec<String> {
        let root = Some(root_for(view, query.target.folder())).filter(|root| !root.is_empty());
        let note = |root| {
            format!("Elowen's root is taken to be {}, the outermost folder that holds `.elowen/`.", words::code(root))
        };
        root.map(note).into_iter().collect()
    }
}

fn holds_elowen(listing: &Listing) -> bool {
    matches!(listing.kind(FOLDER), Some(Kind::Folder | Kind::Link))
}

/// An Elowen project is any folder that its user registered. We take the outermost one that holds `.elowen/`.
fn root_for<'a>(view: &View, folder: &'a str) -> &'a str {
    path::lineage(folder).find(|folder| holds_elowen(&view.list(folder))).unwrap_or("")
}
