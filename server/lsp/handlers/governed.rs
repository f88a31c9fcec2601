//! The code lens that counts the files to which a document applies (which it "governs"), and the page that lists them.
//! Both need the walk.

use tower_lsp_server::ls_types::{CodeLens, Command, Range};

use super::subject::Subject;
use crate::analysis::index::inventory;
use crate::analysis::report::governed;
use crate::lsp::commands::GOVERNED;
use crate::render::page::Page;
use crate::render::reports;
use crate::syntax::path;

/// Returns the lens that counts the files that a document governs, or `None` if no tool loads it as instructions.
/// `subject` is the document's file.
pub fn lens(subject: &Subject) -> Option<CodeLens> {
    if !subject.project.may_walk() {
        return None;
    }
    let (view, documents) = (
        subject.view(),
        inventory::documents_at(subject.view(), &subject.target.path),
    );
    let loaded_documents = || {
        documents
            .iter()
            .filter(|document| document.kind.is_instructions() && document.loads())
    };
    let file = &loaded_documents().next()?.real;
    let title = match subject.agent.map(|agent| agent.tool()) {
        Some(agent) => reports::governed::lens_title_for(agent, &governed::count_for(view, agent, file)),
        None => reports::governed::lens_title(
            &governed::count(view, file),
            loaded_documents().map(|document| document.tool),
        ),
    };
    Some(CodeLens {
        range: Range::default(),
        command: Some(Command::new(
            title,
            GOVERNED.into(),
            Some(vec![subject.uri.as_str().into()]),
        )),
        data: None,
    })
}

/// Returns the page that lists the files that a document governs.
pub fn page(subject: &Subject) -> Option<Page> {
    const MAX_LISTED_FILES: usize = 1000;
    if !subject.project.may_walk() {
        return None;
    }
    let file = &subject.target.path;
    let inventory = subject.project.inventory([path::parent(file)]);
    let mut files = governed::files(subject.view(), &inventory, file, subject.agent)?;
    let count = files.len();
    files.truncate(MAX_LISTED_FILES);
    files.sort_unstable();
    let agent = subject.agent.map(|agent| agent.tool());
    Some(reports::governed::governed(file, agent, &files, count))
}
