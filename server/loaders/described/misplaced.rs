//! A project's only folder file, kept in a folder of settings where it governs nothing else.

use crate::model::words::code;
use crate::model::{Code, Document, Fix};
use crate::project::View;
use crate::syntax::path;

const SETTINGS_FOLDERS: &[&str] = &[".agent", ".agents", ".ai", ".cursor", ".github"];
/// A root file that names it, or links to it, passes it on.
const ROOT_FILES: &[&str] = &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md"];

pub fn check(view: &View, document: &mut Document) {
    let (folder, name) = (path::parent(&document.path), path::name(&document.path).to_owned());
    let is_usual_name = ROOT_FILES.contains(&name.as_str());
    if !SETTINGS_FOLDERS.contains(&folder) || !is_usual_name || document.scope.folder() != folder || view.has(&name) {
        return;
    }
    let leads_here = |file: &&str| {
        let source = view.text(file);
        source.is_some_and(|source| source.real == document.real || source.text.contains(document.path.as_str()))
    };
    if document.loads() && !ROOT_FILES.iter().any(leads_here) {
        let message = format!(
            "Agents get this file only for work inside {}, and the root has no {}",
            code(&path::show_folder(folder)),
            code(&name)
        );
        document
            .warn(Code::NeverLoaded, 0..0, message)
            .help("move it to the root")
            .fix(Fix::moving(name));
    }
}
