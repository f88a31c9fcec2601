//! What a document governs: its lens, and its list of files.

use tower_lsp_server::ls_types::{CodeLens, Command, Range};

use super::subject::{Progress, Subject};
use crate::analysis::index::inventory;
use crate::analysis::report::governed::Search;
use crate::db::{Pace, Paused};
use crate::lsp::commands::GOVERNED;
use crate::render::reports::governed;
use crate::syntax::path;

/// `None` too while the first count takes long. The client is told when that is finished.
pub fn lens(subject: &mut Subject, progress: &Progress<()>, pace: &Pace) -> Result<Option<CodeLens>, Paused> {
    // Finding out takes every document at the root, skills too. The first lens on a source file does not wait for that.
    let is_likely_document = matches!(path::extension(&subject.target.path), None | Some("md" | "mdc" | "txt"));
    if !subject.project.may_walk() || !is_likely_document && !subject.view().is_walked() {
        return Ok(None);
    }
    let documents = inventory::documents_at(subject.view(), &subject.target.path);
    let loading = || {
        documents
            .iter()
            .filter(|document| document.kind.is_instructions() && document.loads())
    };
    let Some(document) = loading().next() else {
        return Ok(None);
    };
    let agent = subject.agent.map(|agent| agent.tool());
    let files = match subject
        .project
        .counts
        .get(&subject.project.view, &document.real, agent, pace)
    {
        Err(Paused) if progress.is_overdue() => return Ok(None),
        files => files?,
    };
    let command = Command::new(
        match agent {
            Some(agent) => governed::lens_title_for(agent, &files),
            None => governed::lens_title(&files, loading().map(|document| document.tool)),
        },
        GOVERNED.into(),
        Some(vec![subject.uri.as_str().into()]),
    );
    Ok(Some(CodeLens {
        range: Range::default(),
        command: Some(command),
        data: None,
    }))
}

pub fn page(subject: &Subject, progress: &mut Progress<Search>, pace: &Pace) -> Result<Option<String>, Paused> {
    const LISTED: usize = 1000;
    if !subject.project.may_walk() {
        return Ok(None);
    }
    let (view, file) = (subject.view(), &subject.target.path);
    let kept = progress.kept_for(view);
    if kept.is_none() {
        *kept = Search::new(
            view,
            &subject.project.inventory([path::parent(file)], pace)?,
            file,
            LISTED,
        );
        if let Some(agent) = subject.agent {
            *kept = kept.take().map(|search| search.for_agent(agent));
        }
    }
    let Some(search) = kept else { return Ok(None) };
    search.run(view, pace)?;
    search.files.sort_unstable();
    Ok(Some(subject.markdown(&governed::governed(
        file,
        subject.agent.map(|agent| agent.tool()),
        &search.files,
        search.count,
    ))))
}
