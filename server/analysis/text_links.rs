//! Links to folders that git checked out as text, so that a tool finds a file where it looks for its documents.
//! A link to one document is reported with that document.

use super::inventory;
use crate::loaders::RESTORE_LINKS;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, NamedPath, Severity};
use crate::project::View;
use crate::syntax::path;

pub fn check(view: &View) -> Vec<Diagnostic> {
    let is_in_tools_folder = |link: &String| {
        let mut names = link.split('/');
        names.any(|name| name.starts_with('.') && inventory::is_of_interest(view, name))
    };
    let links = view.links_as_text().into_iter().filter(is_in_tools_folder);
    links.filter_map(|link| warning(view, &link)).collect()
}

fn warning(view: &View, link: &str) -> Option<Diagnostic> {
    let written = view.text(link)?;
    let folder = path::follow(path::parent(link), &written.text).filter(|target| view.is_folder(target))?;
    let message = format!(
        "Agents do not find {} here: this is a link that git checked out as text",
        code(&path::show_folder(&folder))
    );
    let mut found = Diagnostic::new(
        NamedPath::new(link),
        0..0,
        Severity::Warning,
        Code::NeverLoaded,
        message,
    );
    found.help(RESTORE_LINKS);
    Some(found)
}
