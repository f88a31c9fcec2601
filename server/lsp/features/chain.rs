//! Which documents govern a file: the hover, the lens, the explanation, and the plug-ins' requests.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{CodeAction, CodeLens, Command, Range, Uri};

use super::subject::Subject;
use crate::analysis::answer::Row;
use crate::analysis::explain::explain;
use crate::analysis::inventory;
use crate::lsp::commands::EXPLAIN;
use crate::model::{Exclusion, Filters};
use crate::render::page::Page;
use crate::render::{self, explanation, reasons, summary};

fn explain_command(title: String, uri: &Uri) -> Command {
    Command::new(title, EXPLAIN.into(), Some(vec![uri.as_str().into()]))
}

pub fn hover(subject: &mut Subject) -> Option<Page> {
    render::hover::chain(&subject.project.answer(&subject.target))
}

pub fn lens(subject: &mut Subject) -> Option<CodeLens> {
    let title = summary::lens_title(&subject.project.answer(&subject.target))?;
    Some(CodeLens {
        range: Range::default(),
        command: Some(explain_command(title, subject.uri)),
        data: None,
    })
}

pub fn explain_action(subject: &mut Subject) -> Option<CodeAction> {
    let title = "Explain context: which agent rules govern this file";
    let answer = subject.project.answer(&subject.target);
    let has_news = answer
        .chains
        .iter()
        .any(|chain| !chain.documents.is_empty() || !chain.excluded.is_empty());
    has_news.then(|| CodeAction {
        title: title.into(),
        command: Some(explain_command(title.into(), subject.uri)),
        ..Default::default()
    })
}

pub fn answer_json(subject: &mut Subject) -> Value {
    render::json::answer(&subject.project.answer(&subject.target))
}

/// What a status line or a picker needs.
pub fn summary_json(Subject { project, target, .. }: &mut Subject) -> Value {
    let answer = project.answer(target);
    let document = |Row { entry, tools }: &Row| {
        let path = entry.document.path.as_str();
        json!({
            "path": path,
            "uri": project.uri(path),
            "line": entry.document.line(entry.at),
            "when": summary::when(entry.activation),
            "detail": reasons::included(entry),
            "tools": summary::tool_ids(tools),
        })
    };
    let problem = |out: &Exclusion| {
        let path = out.document.path.as_str();
        json!({"path": path, "uri": project.uri(path), "line": out.document.line(out.at()), "detail": reasons::left_out(out)})
    };
    let problems = answer.invalid().map(|(_, first)| first).chain(answer.troubled());
    json!({
        "root": project.uri(""),
        "path": target.shown(),
        "isDocument": !inventory::documents_at(&project.view, &target.path).is_empty(),
        "documents": answer.rows().iter().map(document).collect::<Value>(),
        "problems": problems.map(problem).collect::<Value>(),
    })
}

pub fn page(subject: &Subject) -> String {
    let explanation = explain(subject.view(), &subject.target, &Filters::default());
    subject.markdown(&explanation::page(&explanation, &subject.project.root.describe()))
}
