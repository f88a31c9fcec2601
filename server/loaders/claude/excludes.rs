//! `claudeMdExcludes`, in the settings of the folder where Claude Code starts.

use std::rc::Rc;

use super::READER;
use crate::loaders::common::files::read_json;
use crate::model::words::code;
use crate::model::{Code, Document};
use crate::project::View;
use crate::syntax::glob::{Dialect, Glob, expand_braces};
use crate::syntax::{limits, path};

#[derive(Default)]
pub struct Excludes {
    /// They are tested against absolute paths.
    globs: Vec<Glob>,
    location: String,
    /// The settings files that have the key.
    pub documents: Vec<Rc<Document>>,
}

impl Excludes {
    pub fn takes(&self, document: &Document) -> bool {
        self.globs.iter().any(|glob| {
            [&document.path, document.identity()].iter().any(|file| glob.matches(&path::join(&self.location, file)))
        })
    }
}

pub fn read(view: &View, folder: &str) -> Excludes {
    let mut excludes = Excludes { location: view.location(), ..Excludes::default() };
    for file in [".claude/settings.json", ".claude/settings.local.json"].map(|name| path::join(folder, name)) {
        let Some(list) = read_json(view, &file).and_then(|root| root.get("claudeMdExcludes").cloned()) else {
            continue;
        };
        let mut document = READER.open_settings(view, &file);
        for (pattern, span) in list.texts().filter(|(pattern, _)| pattern.len() <= limits::PATTERN_BYTES) {
            if !pattern.starts_with(['/', '*', '{']) && !pattern.contains(':') {
                let message = format!("Claude Code excludes nothing by {}: it tests absolute paths", code(pattern));
                document.warn(Code::UnsupportedGlob, span, message).help("start the pattern with `**/`");
            }
            let expanded =
                expand_braces(pattern, limits::PATTERNS.saturating_sub(excludes.globs.len())).unwrap_or_default();
            excludes.globs.extend(expanded.iter().map(|pattern| Glob::new(pattern, Dialect::SHELL)));
        }
        excludes.documents.push(Rc::new(document));
    }
    excludes
}
