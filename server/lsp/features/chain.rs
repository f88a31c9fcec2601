//! Which documents govern a file: the hover, the lens, the explanation, and the plug-ins' requests.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use crate::analysis::check;
use crate::analysis::explain::explain;
use crate::analysis::resolve::Row;
use crate::lsp::workspace::Workspace;
use crate::lsp::{convert, pages};
use crate::model::{Exclusion, Filters};
use crate::render::{self, explanation, hover, markdown, summary};

pub const EXPLAIN: &str = "whichrules.explain";
pub const OPEN: &str = "whichrules.open";

#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageKind {
    #[default]
    Explain,
    Governed,
}

fn explain_command(title: String, uri: &Uri) -> Command {
    Command::new(title, EXPLAIN.into(), Some(vec![uri.as_str().into()]))
}

impl Workspace {
    pub fn chain_hover(&mut self, uri: &Uri) -> Option<String> {
        let (project, target) = self.subject(uri)?;
        let answer = project.answer(&target);
        hover::chain(&answer, &|path, line| project.link(path, line))
    }

    pub fn chain_lens(&mut self, uri: &Uri) -> Option<CodeLens> {
        let (project, target) = self.subject(uri)?;
        let title = summary::lens_title(&project.answer(&target))?;
        Some(CodeLens { range: Range::default(), command: Some(explain_command(title, uri)), data: None })
    }

    pub fn explain_action(&mut self, uri: &Uri) -> Option<CodeAction> {
        let (project, target) = self.subject(uri)?;
        let title = "Explain context: which agent rules govern this file";
        let has_news = project
            .answer(&target)
            .chains
            .iter()
            .any(|chain| !chain.documents.is_empty() || !chain.excluded.is_empty());
        has_news.then(|| CodeAction {
            title: title.into(),
            command: Some(explain_command(title.into(), uri)),
            ..Default::default()
        })
    }

    pub fn answer_json(&mut self, uri: &Uri) -> Option<Value> {
        let (project, target) = self.subject(uri)?;
        Some(render::json::answer(&project.answer(&target)))
    }

    /// What a status line or a picker needs.
    pub fn summary_json(&mut self, uri: &Uri) -> Option<Value> {
        let (project, target) = self.subject(uri)?;
        let answer = project.answer(&target);
        let document = |Row { entry, tools }: &Row| {
            let path = &entry.document.path;
            let (when, tools) = (summary::when(entry.activation), summary::tool_ids(tools));
            json!({"path": path, "uri": project.uri(path), "line": entry.document.line(entry.at), "when": when, "detail": entry.detail, "tools": tools})
        };
        let problem = |out: &Exclusion| {
            let path = &out.document.path;
            json!({"path": path, "uri": project.uri(path), "line": out.document.line(out.at), "detail": out.detail})
        };
        let problems = answer.invalid().map(|(_, first)| first).chain(answer.refused());
        Some(json!({
            "root": project.uri(""),
            "path": target.shown(),
            "isDocument": !check::documents_at(&project.view, &target.path).is_empty(),
            "documents": answer.rows().iter().map(document).collect::<Value>(),
            "problems": problems.map(problem).collect::<Value>(),
        }))
    }

    pub fn page_markdown(&mut self, uri: &Uri, kind: PageKind) -> Option<String> {
        if kind == PageKind::Governed {
            return self.governed_markdown(uri);
        }
        let (project, target) = self.subject(uri)?;
        let page = explanation::page(&explain(&project.view, &target, &Filters::default()), &project.root.describe());
        Some(markdown::write(&page, &|path, line| project.link(path, line)))
    }

    pub fn page_file(&mut self, uri: &Uri, kind: PageKind) -> Result<Uri, String> {
        let no_project = || format!("{} is not a file in a project", uri.as_str());
        let (subject, page) = convert::file_path(uri).zip(self.page_markdown(uri, kind)).ok_or_else(no_project)?;
        let failed = |error| {
            format!("Cannot write the explanation ({error}): make the cache folder writable, or set XDG_CACHE_HOME.")
        };
        let name = if kind == PageKind::Governed { "files-of" } else { "rules-for" };
        convert::uri(&self.pages.write(name, &subject, &page).map_err(failed)?).ok_or_else(no_project)
    }

    /// `None` unless the file is an open explanation.
    pub fn page_links(&self, uri: &Uri) -> Option<Vec<DocumentLink>> {
        let path = convert::file_path(uri).filter(|path| self.pages.holds(path))?;
        Some(pages::links(&self.open.get(&path)?.text.to_string(), self.unit))
    }

    /// Anywhere on an entry's line, going to the definition opens its document.
    pub fn page_jump(&self, uri: &Uri, position: Position) -> Option<Location> {
        let target = self.page_links(uri)?.into_iter().find(|link| link.range.start.line == position.line)?.target?;
        let (file, line) = target.as_str().rsplit_once("#L")?;
        let start = Position::new(line.parse::<u32>().ok()?.saturating_sub(1), 0);
        Some(Location::new(file.parse().ok()?, Range::new(start, start)))
    }
}
