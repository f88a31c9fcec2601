//! The open `AGENTS.md` convention: in each folder from the root down, the override or else the file itself.

use std::rc::Rc;

use super::common::files::{Reader, SizeRule};
use super::common::names;
use super::{Loader, Survey};
use crate::model::{Chain, Code, Document, Query, Tool, words};
use crate::project::{Listing, View};
use crate::syntax::path;

pub struct AgentsMd;

static TOOL: Tool = Tool {
    id: "agents-md",
    name: "The AGENTS.md convention",
    models: "the convention as published in March 2026",
    detected_by: "`AGENTS.md` or `AGENTS.override.md`",
    edits: "Each agent decides when it reads an edit; most do when a conversation starts.",
    reads_beyond_project: false,
};
const READER: Reader = Reader::new(&TOOL, SizeRule::Own);
const NAMES: &[&str] = &["AGENTS.override.md", "AGENTS.md"];
const ADVISED_BYTES: u64 = 256 * 1024;

impl Loader for AgentsMd {
    fn tool(&self) -> &'static Tool {
        &TOOL
    }

    fn is_marked(&self, _: &View, _: &str, listing: &Listing) -> bool {
        NAMES.iter().any(|name| listing.has(name))
    }

    fn name_endings(&self, _: &View) -> Vec<String> {
        [names::endings("AGENTS"), vec![NAMES[0].into()]].concat()
    }

    fn survey(&self, view: &View, folder: &str) -> Survey {
        Survey::of(&view.memo(folder, folder_files))
    }

    fn chain(&self, view: &View, query: Query) -> Chain {
        let mut chain = Chain::new(&TOOL);
        for folder in path::lineage(query.target.folder()) {
            for document in view.memo(folder, folder_files).iter() {
                chain.add_for_folder(document, folder, query.activation_in(folder));
            }
        }
        chain
    }
}

fn folder_files(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let mut files = names::first_of(view, READER, folder, NAMES, |path| {
        let mut document = READER.open_for(view, path, folder);
        if document.bytes > ADVISED_BYTES {
            let (size, limit) = (words::grouped(document.bytes), words::size(ADVISED_BYTES));
            let message = format!("Agents may cut this file or skip it: it has {size} bytes, more than {limit}");
            document
                .warn(Code::Oversized, 0..0, message)
                .help("move the detail to files that the agent reads when it needs to");
        }
        document
    });
    files.extend(names::near_misses(view, READER, folder, "AGENTS.md", NAMES));
    files
}
