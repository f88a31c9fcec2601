//! OpenAI Codex: one file from each folder on the way to where it starts, within one shared budget of bytes.

use std::rc::Rc;

use super::common::files::{Reader, SizeRule};
use super::common::{cut, names, strings};
use super::{Loader, Survey};
use crate::model::words::{code, grouped};
use crate::model::{Activation, Chain, Diagnostic, Document, LeftOut, Query, Severity, Tool};
use crate::project::{Fault, Kind, Listing, View};
use crate::syntax::node::Value;
use crate::syntax::{path, toml};

pub struct Codex;

static TOOL: Tool = Tool {
    id: "codex",
    name: "Codex",
    models: "Codex 0.177.3, in a trusted project",
    detected_by: "`.codex/`",
    edits: "An edit takes effect in the next session.",
    reads_beyond_project: true,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::Own);

const LOCAL: &str = "AGENTS.local.md";

impl Loader for Codex {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, _: &View, _: &str, listing: &Listing) -> bool {
        matches!(listing.kind(".codex"), Some(Kind::Folder | Kind::Link))
    }

    fn name_endings(&self, view: &View) -> Vec<String> {
        [names::endings("AGENTS"), strings(&[".codex", LOCAL]), view.memo("", settings).names.clone()].concat()
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        Survey {
            documents: files_in(view, folder, folder).to_vec(),
            diagnostics: cut_in(view, folder).into_iter().collect(),
        }
    }

    fn undetected(&self, view: &View, folder: &str) -> Vec<Diagnostic> {
        cut_in(view, folder).map(|cut| Diagnostic { severity: Severity::Info, ..cut }).into_iter().collect()
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        let from = &query.filters.from;
        let mut chain = launch(view, from);
        for folder in path::lineage(query.target.folder()).filter(|folder| !path::contains(folder, from)) {
            for document in files_in(view, folder, from).iter() {
                if !chain.set_aside(document) {
                    chain.exclude(
                        document,
                        LeftOut::StartFolder,
                        format!("only when Codex starts in or below {folder}/"),
                    );
                }
            }
        }
        chain
    }
}

struct Settings {
    budget: u64,
    /// The names to try in each folder, in order.
    names: Vec<String>,
    /// The nearest folder whose configuration counts.
    origin: String,
}

/// The settings for a start in `from`. A deeper `.codex/config.toml` wins.
fn settings(view: &View, from: &str) -> Settings {
    let mut settings =
        Settings { budget: 32 * 1024, names: strings(&["AGENTS.override.md", "AGENTS.md"]), origin: String::new() };
    for folder in path::lineage(from) {
        let Some(config) =
            view.text(&path::join(folder, ".codex/config.toml")).and_then(|source| toml::parse(&source.text).ok())
        else {
            continue;
        };
        if let Some(Value::Number(bytes)) = config.get("project_doc_max_bytes").map(|node| &node.value) {
            settings.budget = bytes.parse().unwrap_or(settings.budget);
        }
        if let Some(fallbacks) = config.get("project_doc_fallback_filenames") {
            settings.names.truncate(2);
            for (name, _) in fallbacks.texts().take(32).filter(|(name, _)| !name.trim().is_empty()) {
                settings.names.extend(Some(name.trim().to_owned()).filter(|name| !settings.names.contains(name)));
            }
            settings.origin = folder.to_owned();
        }
    }
    settings
}

/// The files of `folder`, for a start in `from`.
fn files_in(view: &View, folder: &str, from: &str) -> Rc<Vec<Rc<Document>>> {
    let wanted = view.memo(from, settings);
    if wanted.origin == view.memo(folder, settings).origin {
        view.memo(folder, |view, folder| read_folder(view, folder, &view.memo(folder, settings)))
    } else {
        Rc::new(read_folder(view, folder, &wanted))
    }
}

fn read_folder(view: &View, folder: &str, settings: &Settings) -> Vec<Rc<Document>> {
    // It passes over whatever is no regular file.
    let is_file = |name: &&str| match view.locate(&path::join(folder, name)) {
        Ok(place) => place.kind == Kind::File,
        Err(fault) => matches!(fault, Fault::LinkOutside { .. }),
    };
    let all: Vec<_> = settings.names.iter().map(String::as_str).collect();
    let present: Vec<_> = all.iter().copied().filter(is_file).collect();
    let mut files = names::first_of(view, READER, folder, &present, |file| READER.open_for(view, file, folder));
    files.extend(names::near_misses(view, READER, folder, "AGENTS.md", &all));
    if view.list(folder).has(LOCAL) && !all.contains(&LOCAL) {
        let help = "use `AGENTS.override.md`, which replaces `AGENTS.md`";
        files.push(Rc::new(READER.near_miss(
            view,
            &path::join(folder, LOCAL),
            Severity::Hint,
            "it does not know this name",
            help,
        )));
    }
    files.extend(names::one_folder_too_deep(view, READER, folder, ".codex/AGENTS.md"));
    files
}

fn launch(view: &View, from: &str) -> Chain {
    let mut chain = Chain::new(&TOOL);
    let mut room = view.memo(from, settings).budget;
    for folder in path::lineage(from) {
        for document in files_in(view, folder, from).iter() {
            let kept = document.bytes.min(room);
            let is_blank =
                document.source.is_some() && document.text().as_bytes()[..kept as usize].trim_ascii().is_empty();
            if chain.set_aside(document) {
                continue;
            } else if kept < document.bytes && (kept == 0 || is_blank) {
                chain.exclude(document, LeftOut::OverBudget, "the files above it use up the budget");
            } else if is_blank {
                chain.exclude(document, LeftOut::NeverLoaded, "it has no text");
            } else if let Some(entry) = chain.add_for_folder(document, folder, Activation::Always) {
                entry.loaded_bytes = (kept < document.bytes).then_some(kept);
                room -= kept;
            }
        }
    }
    chain
}

/// Where Codex cuts this folder's file when it starts here.
fn cut_in(view: &View, folder: &str) -> Option<Diagnostic> {
    let budget = Some(view.memo(folder, settings).budget).filter(|budget| *budget > 0)?;
    let chain = launch(view, folder);
    let cut = chain.documents.iter().filter_map(|entry| Some((&entry.document, entry.loaded_bytes?)));
    let lost = chain.excluded.iter().filter(|out| out.reason == LeftOut::OverBudget).map(|out| (&out.document, 0));
    let (document, loaded) = cut.chain(lost).find(|(document, _)| document.scope.folder == folder)?;
    let why = match budget - loaded {
        0 => format!("it reads {} bytes in all", grouped(budget)),
        above => format!(
            "started in {}, it reads {} bytes in all, and the files above take {}",
            code(folder),
            grouped(budget),
            grouped(above)
        ),
    };
    let mut diagnostic = cut::diagnostic(document, loaded, &why)?;
    diagnostic.help("shorten these files, or raise `project_doc_max_bytes` in `.codex/config.toml`");
    Some(diagnostic)
}
