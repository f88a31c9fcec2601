//! Cursor: `.mdc` rules in any `.cursor/rules`, a few Markdown names, and the legacy `.cursorrules`.

pub mod mdc;

use std::rc::Rc;

use super::common::files::{Reader, SizeRule};
use super::common::{cut, rule_folder, strings};
use super::{Loader, Survey};
use crate::model::{Chain, Document, LeftOut, Query, Reason, Severity, Tool};
use crate::project::{Listing, View};
use crate::syntax::path;

pub struct Cursor;

static TOOL: Tool = Tool {
    id: "cursor",
    name: "Cursor",
    models: "the loader in `@cursor/sdk` 1.5.3 and Cursor's documentation; not run",
    detected_by: "`.cursor/` or `.cursorrules`",
    edits: "When Cursor reads an edit is not documented; a new chat is the safe assumption.",
    reads_beyond_project: true,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::Unlimited);
const MARKDOWN_READER: Reader = Reader::new(&TOOL, SizeRule::Own);
const MARKDOWN_NAMES: &[&str] = &["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"];
const MARKDOWN_BYTES: u64 = 102_400;
const LEGACY: &str = ".cursorrules";
const SKIPPED: &str = "node_modules .git .turbo .next .cache .pnpm .yarn dist build out target .vscode .idea venv __pycache__ logs tmp temp";

impl Loader for Cursor {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, _: &View, _: &str, listing: &Listing) -> bool {
        listing.has(".cursor") || listing.has(LEGACY)
    }

    fn name_endings(&self, _: &View) -> Vec<String> {
        [strings(MARKDOWN_NAMES), strings(&[".cursor", LEGACY])].concat()
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        Survey::of(&[&view.memo(folder, markdown_files)[..], &view.memo(folder, rules)].concat())
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        let mut chain = Chain::new(&TOOL);
        for folder in path::lineage(query.target.folder()) {
            let activation = query.activation_in(folder);
            for document in view.memo(folder, markdown_files).iter() {
                if let Some(entry) = chain.add_for_folder(document, folder, activation) {
                    entry.loaded_bytes = loaded_bytes(document);
                }
            }
            for rule in view.memo(folder, rules).iter() {
                match folder {
                    _ if rule.scope.patterns.is_some() => chain.add_if_matching(rule, query.target),
                    "" if rule.path != LEGACY => chain.add(rule, activation, Reason::Unconditional, "alwaysApply"),
                    _ => chain.add_for_folder(rule, folder, activation),
                };
            }
        }
        chain
    }
}

/// Why the search for nested files does not reach this folder, if it does not.
fn unsearched(view: &View, folder: &str) -> Option<String> {
    match folder.split('/').find(|name| SKIPPED.split(' ').any(|skipped| skipped == *name)) {
        Some(name) => Some(format!("it does not search folders named `{name}`")),
        None => (!folder.is_empty() && !view.is_in_git())
            .then(|| "it searches subfolders only inside a git repository".into()),
    }
}

fn loaded_bytes(document: &Document) -> Option<u64> {
    let on_boundary =
        |source: &Rc<crate::model::Source>| source.text.floor_char_boundary(MARKDOWN_BYTES as usize) as u64;
    (document.bytes > MARKDOWN_BYTES).then(|| document.source.as_ref().map_or(MARKDOWN_BYTES, on_boundary))
}

fn markdown_files(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let listing = view.list(folder);
    let mut files: Vec<Rc<Document>> = Vec::new();
    for file in MARKDOWN_NAMES.iter().filter(|name| listing.has(name)).map(|name| path::join(folder, name)) {
        let mut document = MARKDOWN_READER.open_for(view, &file, folder);
        let above: Vec<_> = path::lineage(folder)
            .filter(|outer| *outer != folder)
            .map(|outer| view.memo(outer, markdown_files))
            .collect();
        let is_twin = |other: &&Rc<Document>| {
            other.left_out.is_none()
                && other.source.is_some()
                && other.body_text().trim() == document.body_text().trim()
        };
        let twin = above
            .iter()
            .flat_map(|files| files.iter())
            .chain(&files)
            .find(is_twin)
            .filter(|_| document.source.is_some());
        let hidden =
            view.is_listed_in(".cursorignore", &file).then(|| (LeftOut::Excluded, "by `.cursorignore`".into()));
        let absent = unsearched(view, folder).map(|cause| (LeftOut::NeverLoaded, cause));
        if let Some((reason, cause)) =
            absent.or(hidden).or_else(|| Some((LeftOut::Shadowed, format!("the same text as {}", twin?.path))))
        {
            document = MARKDOWN_READER.unread(view, &file, reason, cause);
        } else if let Some(cut) = loaded_bytes(&document)
            .and_then(|loaded| cut::diagnostic(&document, loaded, "it reads 102,400 bytes of a file"))
        {
            document.record(cut).help("shorten the file");
        }
        files.push(Rc::new(document));
    }
    files
}

fn rules(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let (listing, mut rules) = (view.list(folder), Vec::new());
    if listing.has(LEGACY) && !view.is_folder(&path::join(folder, LEGACY)) {
        rules.push(view.memo(&path::join(folder, LEGACY), |view, file| match file {
            LEGACY => READER.open_for(view, file, ""),
            _ => READER.near_miss(
                view,
                file,
                Severity::Hint,
                "`.cursorrules` counts only at the root",
                "move its text to an `AGENTS.md` here",
            ),
        }));
    }
    if listing.has(".cursor") {
        let listed =
            view.memo(folder, |view, folder| rule_folder::list(view, READER, &path::join(folder, ".cursor/rules")));
        let cause = unsearched(view, folder);
        rules.extend(listed.files.iter().filter_map(|file| match &cause {
            _ if !file.ends_with(".mdc") => rule_folder::wrong_ending(view, READER, file, ".mdc"),
            Some(cause) => Some(Rc::new(READER.near_miss(
                view,
                file,
                Severity::Hint,
                cause,
                "move it to the root's `.cursor/rules`",
            ))),
            None => Some(view.memo(file, mdc::read)),
        }));
        rules.extend(listed.obstacles.iter().cloned());
        rules.extend(rule_folder::beside(view, READER, &path::join(folder, ".cursor"), ".mdc", "rules"));
    }
    rules
}
