//! Reports symbolic links that git checked out as text files, so that a tool finds a path instead of a document.

use std::rc::Rc;

use crate::analysis::finding::Finding;
use crate::analysis::index::{detect, inventory};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Cause, Code, Diagnostic, NamedPath, Severity};
use crate::syntax::path;
use crate::tools::{Loader, RESTORE_LINKS};

/// Whether the tool would read `link` as a document, or search it as a folder of rules or skills, if it were a real
/// symbolic link.
pub fn is_read_by_tool(view: &View, loader: &dyn Loader, link: &str) -> bool {
    let is_link_at_or_above = |folder: &str| {
        path::folders_from_root(folder)
            .skip(1)
            .any(|ancestor| path::ends_with_segments(link, ancestor))
    };
    let is_link_inside =
        |folder: &&str| path::folders_from_root(link).any(|ancestor| path::ends_with_segments(ancestor, folder));
    let is_link_directly_inside = |folder: &&str| path::ends_with_segments(path::parent(link), folder);
    let (rule_folders, skill_folders) = (loader.rule_folders(), loader.skill_folders());
    let is_document = || {
        let documents = inventory::documents_at(view, link);
        documents.iter().any(|document| document.tool == loader.tool())
    };
    rule_folders
        .iter()
        .chain(&skill_folders)
        .any(|folder| is_link_at_or_above(folder))
        || rule_folders.iter().any(is_link_inside)
        || skill_folders.iter().any(is_link_directly_inside)
        || is_document()
}

/// Reports each link that is checked out as text, and drops the findings that come from reading its target path as a
/// document.
pub fn report_links_checked_out_as_text(view: &View, findings: &mut Vec<Rc<Finding>>) {
    for warning in view.memo("", warnings).iter() {
        let is_on_link = |finding: &Rc<Finding>| finding.diagnostic.path == warning.diagnostic.path;
        findings.retain(|finding| !is_on_link(finding) || finding.diagnostic.cause == Cause::LinkAsText);
        if !findings.iter().any(is_on_link) {
            findings.push(warning.clone());
        }
    }
}

/// Returns a warning for each link that is checked out as text and affects some tool. The unused parameter is the key
/// that `View::memo` passes to every query.
fn warnings(view: &View, _: &str) -> Vec<Rc<Finding>> {
    let affects_a_tool = |link: &String| {
        // The link may stand for a tool's whole folder, such as `.cursor`. The tool is then not detected, so the link
        // is recognized by its name.
        let is_tool_folder =
            path::name(link).starts_with('.') && inventory::is_name_that_tools_look_for(view, path::name(link));
        let active_tools = detect::active(view, path::parent(link));
        is_tool_folder
            || active_tools
                .into_iter()
                .any(|loader| is_read_by_tool(view, loader, link))
    };
    let links = view.links_checked_out_as_text().into_iter().filter(affects_a_tool);
    links.filter_map(|link| warning(view, &link)).collect()
}

fn warning(view: &View, link: &str) -> Option<Rc<Finding>> {
    let target = view.text(link).filter(|source| !source.text.contains('\n'))?;
    let message = format!(
        "Agents do not find {} here: this is a link that git checked out as text",
        code(&target.text)
    );
    let mut diagnostic = Diagnostic::new(
        NamedPath::new(link),
        0..0,
        Severity::Warning,
        Code::NeverLoaded,
        message,
    );
    diagnostic.caused_by(Cause::LinkAsText).help(RESTORE_LINKS);
    Some(Finding::new(view, diagnostic))
}
