//! Reports symbolic links that git checked out as text files, so that a tool finds a path instead of a document.

use std::rc::Rc;

use crate::analysis::finding::Finding;
use crate::analysis::index::{detect, inventory};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Cause, Code, Diagnostic, NamedPath, Severity};
use crate::syntax::path;
use crate::tools::{Loader, RESTORE_LINKS};

/// Whether the tool reads `link` as a document, or would search it as a folder.
pub fn is_in_the_way(view: &View, loader: &dyn Loader, link: &str) -> bool {
    let is_on_path_to = |folder: &str| {
        path::lineage(folder)
            .skip(1)
            .any(|ancestor| path::ends_with_segments(link, ancestor))
    };
    let is_inside = |folder: &&str| path::lineage(link).any(|outer| path::ends_with_segments(outer, folder));
    let is_skill = |folder: &&str| path::ends_with_segments(path::parent(link), folder);
    let (rules, skills) = (loader.rule_folders(), loader.skill_folders());
    let is_document = || {
        let documents = inventory::documents_at(view, link);
        documents.iter().any(|document| document.tool == loader.tool())
    };
    rules.iter().chain(&skills).any(|folder| is_on_path_to(folder))
        || rules.iter().any(is_inside)
        || skills.iter().any(is_skill)
        || is_document()
}

/// Reports each link that is checked out as text, and drops the findings that come from reading its target path as a
/// document.
pub fn replace_findings(view: &View, findings: &mut Vec<Rc<Finding>>) {
    for warning in view.memo("", warnings).iter() {
        let is_on_link = |finding: &Rc<Finding>| finding.diagnostic.path == warning.diagnostic.path;
        findings.retain(|finding| !is_on_link(finding) || finding.diagnostic.cause == Cause::LinkAsText);
        if !findings.iter().any(is_on_link) {
            findings.push(warning.clone());
        }
    }
}

fn warnings(view: &View, _: &str) -> Vec<Rc<Finding>> {
    let affects_a_tool = |link: &String| {
        // A tool's whole folder may be the link, and then nothing else shows that the tool is used.
        let is_tools_folder = path::name(link).starts_with('.') && inventory::is_of_interest(view, path::name(link));
        let active = detect::active(view, path::parent(link));
        is_tools_folder || active.into_iter().any(|loader| is_in_the_way(view, loader, link))
    };
    let links = view.links_as_text().into_iter().filter(affects_a_tool);
    links.filter_map(|link| warning(view, &link)).collect()
}

fn warning(view: &View, link: &str) -> Option<Rc<Finding>> {
    let target = view.text(link).filter(|written| !written.text.contains('\n'))?;
    let message = format!(
        "Agents do not find {} here: this is a link that git checked out as text",
        code(&target.text)
    );
    let mut found = Diagnostic::new(
        NamedPath::new(link),
        0..0,
        Severity::Warning,
        Code::NeverLoaded,
        message,
    );
    found.caused_by(Cause::LinkAsText).help(RESTORE_LINKS);
    Some(Finding::new(view, found))
}
