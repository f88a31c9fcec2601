//! GitHub Copilot in VS Code, with its built-in Local loader. It looks at the workspace's root alone.

pub mod scoped;

use std::rc::Rc;

use super::common::files::{Reader, SizeRule, read_json};
use super::common::{rule_folder, strings};
use super::{Loader, Survey};
use crate::model::{Activation, Chain, Document, LeftOut, Query, Reason, Severity, Tool};
use crate::project::{Kind, Listing, View};
use crate::syntax::node::Value;
use crate::syntax::path;

pub struct Copilot;

static TOOL: Tool = Tool {
    id: "copilot",
    name: "Copilot",
    models: "the source of VS Code's Local loader and its documentation of October 2026; not run",
    detected_by: "`.github/copilot-instructions.md` or `.github/instructions/` at the root",
    edits: "An edit takes effect with the next request. A pattern counts when a matching file is attached to it.",
    reads_beyond_project: true,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::Unlimited);
const INSTRUCTIONS: &str = ".github/instructions";
const CLAUDE_RULES: &str = ".claude/rules";
const ENDING: &str = ".instructions.md";
/// The files that always load, each with the setting that can turn it off.
const FIXED: &[(&str, &str)] = &[
    (".github/copilot-instructions.md", "github.copilot.chat.codeGeneration.useInstructionFiles"),
    ("AGENTS.md", "chat.useAgentsMdFile"),
    ("CLAUDE.md", "chat.useClaudeMdFile"),
    ("CLAUDE.local.md", "chat.useClaudeMdFile"),
    (".claude/CLAUDE.md", "chat.useClaudeMdFile"),
];

impl Loader for Copilot {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, view: &View, folder: &str, listing: &Listing) -> bool {
        folder.is_empty() && listing.has(".github") && (view.has(FIXED[0].0) || view.has(INSTRUCTIONS))
    }

    fn name_endings(&self, _: &View) -> Vec<String> {
        strings(&[".github", "AGENTS.md"])
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        if folder.is_empty() {
            Survey::of(&[&view.memo("", scoped_files)[..], &view.memo("", fixed_files)].concat())
        } else {
            Survey::of(&view.memo(folder, nested))
        }
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        let mut chain = Chain::new(&TOOL);
        let attaches = setting(view, "chat.includeApplyingInstructions") != Some(false);
        for document in view.memo("", scoped_files).iter() {
            match &document.scope.patterns {
                _ if !attaches && document.left_out.is_none() => {
                    chain.exclude(document, LeftOut::Offered, "`chat.includeApplyingInstructions` is off")
                }
                Some(_) => _ = chain.add_if_matching(document, query.target),
                None => _ = chain.add(document, Activation::Always, Reason::Unconditional, "applies to every file"),
            }
        }
        for document in view.memo("", fixed_files).iter() {
            chain.add_for_folder(document, "", Activation::Always);
        }
        for folder in path::lineage(query.target.folder()).skip(1) {
            view.memo(folder, nested).iter().for_each(|document| _ = chain.set_aside(document));
        }
        chain
    }
}

/// A switch in the workspace's settings.
fn setting(view: &View, key: &str) -> Option<bool> {
    let settings = view.memo(".vscode/settings.json", read_json);
    if let Value::Boolean(is_on) = Option::as_ref(&settings)?.get(key)?.value { Some(is_on) } else { None }
}

fn fixed_files(view: &View, _: &str) -> Vec<Rc<Document>> {
    let mut files = Vec::new();
    for (file, switch) in FIXED {
        let (folder, listing) = (path::parent(file), view.list(path::parent(file)));
        for (name, _) in
            listing.iter().filter(|(name, kind)| *kind != Kind::Folder && name.eq_ignore_ascii_case(path::name(file)))
        {
            let file = path::join(folder, name);
            files.push(match setting(view, switch) {
                Some(false) => READER.unread(view, &file, LeftOut::Excluded, format!("`{switch}` is off")),
                _ => READER.open_for(view, &file, ""),
            });
        }
    }
    let loaded: Vec<String> =
        files.iter().filter(|file| file.left_out.is_none()).map(|file| file.path.clone()).collect();
    for file in files.iter_mut().filter(|file| file.identity() != file.path) {
        if let Some(target) = loaded.iter().find(|target| *target == file.identity()) {
            file.leave_out(LeftOut::Shadowed, format!("a link to {target}, which loads itself"));
        }
    }
    files.into_iter().map(Rc::new).collect()
}

/// The usual two, as `chat.instructionsFilesLocations` adds to them or turns them off.
fn scoped_folders(view: &View) -> Vec<String> {
    let mut folders = strings(&[INSTRUCTIONS, CLAUDE_RULES]);
    let settings = view.memo(".vscode/settings.json", read_json);
    let locations = Option::as_ref(&settings).and_then(|settings| settings.get("chat.instructionsFilesLocations"));
    for field in
        locations.iter().flat_map(|map| map.fields()).take(32).filter(|field| !field.key.starts_with(['/', '~']))
    {
        let Some(folder) = path::follow("", &field.key).filter(|folder| !folder.is_empty()) else { continue };
        folders.retain(|known| *known != folder);
        folders.extend((field.node.value == Value::Boolean(true)).then_some(folder));
    }
    folders
}

fn scoped_files(view: &View, _: &str) -> Vec<Rc<Document>> {
    const DEEPEST: usize = 5;
    let mut files = Vec::new();
    for top in &scoped_folders(view) {
        let listed = view.memo(top, |view, top| rule_folder::list(view, READER, top));
        files.extend(listed.obstacles.iter().cloned());
        files.extend(listed.files.iter().filter_map(|file| match top.as_str() {
            top if top != CLAUDE_RULES && !file.ends_with(ENDING) => {
                rule_folder::wrong_ending(view, READER, file, ENDING)
            }
            _ if !file.ends_with(".md") || path::name(file) == "README.md" => None,
            _ if path::depth(path::parent(file)) - path::depth(top) > DEEPEST => Some(Rc::new(READER.near_miss(
                view,
                file,
                Severity::Warning,
                "it searches five folders deep",
                "move it up",
            ))),
            CLAUDE_RULES => Some(view.memo(file, scoped::claude_rule)),
            _ => Some(view.memo(file, scoped::instructions)),
        }));
    }
    files.extend(rule_folder::beside(view, READER, ".github", ENDING, "instructions"));
    files
}

/// What lies below the root and looks as if it should load.
fn nested(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let mut files = Vec::new();
    let agents = path::join(folder, "AGENTS.md");
    if view.has(&agents) {
        files.push(match setting(view, "chat.useNestedAgentsMdFiles") {
            Some(true) => {
                READER.unread(view, &agents, LeftOut::Offered, "the model is told of it, and may read it".into())
            }
            _ => READER.unread(view, &agents, LeftOut::NeverLoaded, "`chat.useNestedAgentsMdFiles` is off".into()),
        });
    }
    if view.list(folder).has(".github") {
        let mut strays = rule_folder::list(view, READER, &path::join(folder, INSTRUCTIONS)).files;
        strays
            .retain(|file| file.ends_with(ENDING) && !scoped_folders(view).iter().any(|top| path::contains(top, file)));
        strays.extend(Some(path::join(folder, FIXED[0].0)).filter(|file| view.has(file)));
        let (cause, help) = (
            "only the `.github` at the workspace's root counts",
            "move it there, unless this folder is opened by itself",
        );
        files.extend(strays.iter().map(|stray| READER.near_miss(view, stray, Severity::Hint, cause, help)));
    }
    files.into_iter().map(Rc::new).collect()
}
