//! Help with writing a document: completion, key hover, quick fixes, and links to follow.

use tower_lsp_server::ls_types::*;

use crate::analysis::check::{self, Inventory};
use crate::analysis::completion::{Form, Kind, Suggestion};
use crate::analysis::fix;
use crate::analysis::rot::references;
use crate::lsp::convert::Positions;
use crate::lsp::projects::Project;
use crate::lsp::workspace::Workspace;
use crate::project::View;
use crate::render::{markdown, reach};
use crate::syntax::path;

impl Workspace {
    pub fn completions(&mut self, uri: &Uri, position: Position) -> Option<Vec<CompletionItem>> {
        let unit = self.unit;
        let (project, target) = self.subject(uri)?;
        let form = Form::of(&project.view, &target.path)?;
        let positions = Positions::new(&project.view, &form.source.real, &form.source.text, unit);
        let item = |(number, Suggestion { label, kind, span, text, about }): (usize, Suggestion)| CompletionItem {
            label,
            kind: Some(match kind {
                Kind::Header => CompletionItemKind::SNIPPET,
                Kind::Key => CompletionItemKind::PROPERTY,
                Kind::Value => CompletionItemKind::ENUM_MEMBER,
                Kind::Folder => CompletionItemKind::FOLDER,
            }),
            documentation: Some(Documentation::String(about)),
            sort_text: Some(format!("{number:05}")),
            text_edit: Some(TextEdit::new(positions.range(&span), text).into()),
            ..Default::default()
        };
        Some(form.suggestions(&project.view, positions.offset(position)).into_iter().enumerate().map(item).collect())
    }

    pub fn quick_fixes(&mut self, uri: &Uri, range: Range) -> Option<Vec<CodeAction>> {
        let unit = self.unit;
        let (project, path, _) = self.cursor(uri, range.start)?;
        let source = project.view.text(&path)?;
        let positions = Positions::new(&project.view, &source.real, &source.text, unit);
        // No fault with a fix needs the walk.
        let check = |view: &View| Inventory::along(view, [path::parent(&path)]).diagnostics(view);
        let is_near = |marked: Range| marked.start.line <= range.end.line && range.start.line <= marked.end.line;
        let mut faults = check(&project.view);
        faults.retain(|fault| {
            (fault.path == path || fault.path == source.real)
                && fault.fix.is_some()
                && is_near(positions.range(&fault.span))
        });
        let sound = faults.iter().take(16).filter(|fault| fix::is_sound(&mut project.view, &check, fault));
        let actions = sound.filter_map(|fault| {
            let fix = fault.fix.as_ref()?;
            let edits =
                fix.edits.iter().map(|edit| TextEdit::new(positions.range(&edit.span), edit.text.clone())).collect();
            Some(CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![positions.diagnostic(fault)]),
                edit: Some(WorkspaceEdit::new([(uri.clone(), edits)].into())),
                is_preferred: Some(fix.certain),
                ..Default::default()
            })
        });
        Some(actions.collect())
    }

    /// The links and imports of a document.
    pub fn document_links(&mut self, uri: &Uri) -> Option<Vec<DocumentLink>> {
        let unit = self.unit;
        let (project, path, _) = self.cursor(uri, Position::default())?;
        let (documents, source) = (check::documents_at(&project.view, &path), project.view.text(&path)?);
        let imports = documents
            .iter()
            .flat_map(|document| &document.imports)
            .filter_map(|import| Some((import.span.clone(), import.target.clone().ok()?)));
        let mut links: Vec<_> = references::followable(&project.view, &path).into_iter().chain(imports).collect();
        links.sort_by_key(|(span, _)| span.start);
        links.dedup_by_key(|(span, _)| span.start);
        let positions = Positions::new(&project.view, &source.real, &source.text, unit);
        Some(
            links
                .iter()
                .map(|(span, file)| DocumentLink {
                    range: positions.range(span),
                    target: project.uri(file),
                    tooltip: None,
                    data: None,
                })
                .collect(),
        )
    }

    pub fn link_target(&mut self, uri: &Uri, position: Position) -> Option<Location> {
        let link = self
            .document_links(uri)?
            .into_iter()
            .find(|link| (link.range.start..=link.range.end).contains(&position))?;
        Some(Location::new(link.target?, Range::default()))
    }
}

impl Project {
    pub(super) fn key_hover(&self, path: &str, offset: usize) -> Option<String> {
        let key = Form::of(&self.view, path)?.key_at(offset)?;
        Some(markdown::write(&reach::key(key), &|_, _| String::new()))
    }
}
