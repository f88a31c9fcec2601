//! What a document reaches: its lens, its list of files, and the hover on a pattern.

use std::collections::BTreeSet;
use std::time::Duration;

use tower_lsp_server::ls_types::{CodeLens, Command, Range, Uri};

use crate::analysis::governed::Search;
use crate::analysis::{check, matches};
use crate::lsp::outbox::Outbox;
use crate::lsp::projects::Project;
use crate::lsp::workspace::Workspace;
use crate::model::Role;
use crate::model::words::count;
use crate::render::{markdown, reach};
use crate::syntax::Span;
use crate::syntax::glob::Pathspec;

pub const GOVERNED: &str = "whichrules.governed";
/// A small project is walked within this. In a large one the answer goes out without what needs the walk.
const MOMENT: Duration = Duration::from_millis(25);

impl Workspace {
    pub fn governs_lens(&mut self, uri: &Uri) -> Option<CodeLens> {
        let outbox = self.outbox.clone();
        let (project, target) = self.subject(uri)?;
        let documents = check::documents_at(&project.view, &target.path);
        documents.iter().find(|document| document.role == Role::Instructions && document.left_out.is_none())?;
        let title = format!("governs {}", count(project.governed_count(&target.path, MOMENT, &outbox)?, "file"));
        Some(CodeLens {
            range: Range::default(),
            command: Some(Command::new(title, GOVERNED.into(), Some(vec![uri.as_str().into()]))),
            data: None,
        })
    }

    pub(super) fn governed_markdown(&mut self, uri: &Uri) -> Option<String> {
        const LISTED: usize = 1000;
        let (project, target) = self.subject(uri).filter(|(project, _)| project.may_walk())?;
        let mut search = Search::new(&project.view, &target.path, LISTED)?;
        search.run(&project.view, || true);
        search.files.sort_unstable();
        Some(markdown::write(&reach::governed(&target.path, &search.files, search.count), &|path, line| {
            project.link(path, line)
        }))
    }
}

impl Project {
    pub(super) fn pattern_hover(&mut self, path: &str, offset: usize, outbox: &Outbox) -> Option<String> {
        const LISTED: usize = 5;
        let is_here = |span: &Span| (span.start..=span.end).contains(&offset);
        let documents = check::documents_at(&self.view, path);
        let mut own = documents.iter().filter(|document| !document.is_borrowed);
        let pattern = own.find_map(|document| {
            Some((document, document.scope.patterns.as_ref()?.items.iter().find(|pattern| is_here(&pattern.span))?))
        });
        let pathspec = documents
            .iter()
            .flat_map(|document| &document.scope.pathspecs)
            .find(|(_, span)| is_here(span))
            .map(|(text, _)| text);
        let text = pattern.map(|(_, pattern)| &pattern.text).or(pathspec)?;
        if !self.has_tree_within(MOMENT, outbox) {
            return Some("The project's files are still being listed.".into());
        }
        let tree = self.view.tree();
        let files: BTreeSet<String> = match pattern {
            Some((document, pattern)) => matches::of_pattern(&tree, document, pattern).collect(),
            None => matches::of_pathspec(&tree, &Pathspec::parse(text)?).collect(),
        };
        let first: Vec<_> = files.iter().take(LISTED).cloned().collect();
        Some(markdown::write(&reach::pattern(text, &first, files.len()), &|path, line| self.link(path, line)))
    }
}
