//! The root file, and the `AGENTS.md` of each folder below it. Both are plain text.

use std::rc::Rc;

use super::{READER, root_for};
use crate::loaders::common::{header, names};
use crate::model::{Document, Severity};
use crate::project::View;
use crate::syntax::path;

const ROOT_NAMES: &[&str] = &["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const FOLDER_NAMES: &[&str] = &["AGENTS.md"];

pub fn in_folder(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let is_root = root_for(view, folder) == folder;
    let reads = if is_root { ROOT_NAMES } else { FOLDER_NAMES };
    let mut files = names::first_of(view, READER, folder, reads, |path| open(view, path, folder));
    files.extend(names::near_misses(view, READER, folder, "AGENTS.md", reads));
    let nested_override = path::join(folder, ROOT_NAMES[0]);
    if is_root {
        files.extend(names::near_misses(view, READER, folder, "CLAUDE.md", reads));
    } else if view.has(&nested_override) {
        let (cause, help) = ("below the root it reads only `AGENTS.md`", "put what Elowen needs in `AGENTS.md`");
        files.push(Rc::new(READER.near_miss(view, &nested_override, Severity::Hint, cause, help)));
    }
    files
}

fn open(view: &View, path: &str, folder: &str) -> Document {
    let mut document = READER.open_for(view, path, folder);
    header::check_plain_text(&mut document, ".elowen/rules/");
    document
}
