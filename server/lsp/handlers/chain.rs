//! Shows which documents apply to a file: in the hover, the code lens, the explanation page and the plug-ins' requests.
//!
//! The subject is the file that a request is about, and its answer holds each tool's chain for that file.

use std::rc::Rc;

use tower_lsp_server::ls_types::{CodeAction, CodeLens, Command, Range, Uri};

use super::subject::Subject;
use crate::analysis::answer::Row;
use crate::analysis::index::{detect, inventory};
use crate::analysis::resolve::explain::explain;
use crate::analysis::resolve::intended_scope::failed_documents_for;
use crate::analysis::resolve::{agent_text, catalog};
use crate::lsp::commands::EXPLAIN;
use crate::lsp::protocol::{Cut, Problem, Summary, SummaryAgent, SummaryDocument};
use crate::model::{EffectKind, Exclusion, Filters, Tool};
use crate::render::json::answer::AnswerJson;
use crate::render::page::{Medium, Page};
use crate::render::reports::{self, explanation, summary};
use crate::render::{self, reasons};
use crate::tools::{self, Loader};

fn explain_command(title: String, uri: &Uri) -> Command {
    Command::new(title, EXPLAIN.into(), Some(vec![uri.as_str().into()]))
}

/// Returns the hover that lists the file's documents. The previous hover is reused while the answer is unchanged.
pub fn hover(subject: &mut Subject) -> Option<Rc<Page>> {
    let answer = subject.answer();
    if let Some((_, page)) = subject
        .project
        .last_hover
        .as_ref()
        .filter(|(cached_answer, _)| Rc::ptr_eq(cached_answer, &answer))
    {
        return page.clone();
    }
    let (catalogs, failed_documents) = (subject.catalogs(&answer), failed_documents_for(subject.view(), &answer));
    let page =
        reports::hover::chain(&answer, &failed_documents, &catalog::skills_scoped_to_file(&catalogs)).map(Rc::new);
    subject.project.last_hover = Some((answer.clone(), page.clone()));
    page
}

/// Returns the lens that summarizes the file's documents and opens the explanation page.
pub fn lens(subject: &mut Subject) -> Option<CodeLens> {
    let answer = subject.answer();
    let agent = subject.agent.map(|agent| agent.tool());
    let title = summary::lens_title(&answer, &failed_documents_for(subject.view(), &answer), agent)?;
    Some(CodeLens {
        range: Range::default(),
        command: Some(explain_command(title, subject.uri)),
        data: None,
    })
}

/// Returns the action that opens the explanation page, or `None` if no tool loads or leaves out any document.
pub fn explain_action(subject: &mut Subject) -> Option<CodeAction> {
    let title = "Explain context: which agent rules govern this file";
    let answer = subject.answer();
    let has_documents = answer
        .chains
        .iter()
        .any(|chain| !chain.documents.is_empty() || !chain.excluded.is_empty());
    has_documents.then(|| CodeAction {
        title: title.into(),
        command: Some(explain_command(title.into(), subject.uri)),
        ..Default::default()
    })
}

/// Returns the result of `whichrules/explain`.
pub fn answer_json(subject: &mut Subject) -> AnswerJson {
    let answer = subject.answer();
    render::json::answer::report(&answer, &subject.catalogs(&answer))
}

/// Returns the summary that a status line or a picker shows.
pub fn summary_json(subject: &mut Subject) -> Summary {
    let answer = subject.answer();
    let Subject { project, target, .. } = &*subject;
    let document = |Row { entry, tools }: &Row| SummaryDocument {
        path: entry.document.path.to_string(),
        uri: project.uri(&entry.document.path),
        line: entry.document.line(entry.cause_offset),
        when: summary::activation_label(entry.activation),
        detail: reasons::inclusion_reason(entry) + render::personal::label_suffix(&entry.document),
        tools: summary::tool_ids(tools),
    };
    let problem = |exclusion: &Exclusion, kind: &'static str| Problem {
        path: exclusion.document.path.to_string(),
        uri: project.uri(&exclusion.document.path),
        line: exclusion.document.line(exclusion.cause_offset()),
        detail: reasons::exclusion_detail(exclusion),
        kind,
    };
    // The documents that were meant for this file, but that a tool refuses or may not load.
    let failed_documents = failed_documents_for(&project.view, &answer);
    // For each tool that cannot resolve any chain, the first problem that prevents it.
    let invalid_chain_problems = answer
        .tools_with_invalid_chains()
        .map(|(_, first_exclusion)| problem(first_exclusion, "invalid"));
    let failed_document_problems = failed_documents
        .iter()
        .map(|exclusion| problem(exclusion, summary::rejection_label(exclusion)));
    // The team's documents that do not load because of the user's personal files or settings.
    let personal_problems = answer
        .effects
        .iter()
        .filter(|effect| matches!(effect.change, EffectKind::Lost(_)))
        .map(|effect| Problem {
            path: effect.document.path.to_string(),
            uri: project.uri(&effect.document.path),
            line: 1,
            detail: render::personal::detail(effect),
            kind: "off for you",
        });
    let problems: Vec<Problem> = invalid_chain_problems
        .chain(failed_document_problems)
        .chain(personal_problems)
        .collect();
    let filters_without_agent = Filters {
        tools: subject.tools.clone(),
        is_personal: subject.filters().is_personal,
        ..Filters::default()
    };
    let tools_in_use = detect::tools_to_report(&project.view, target.folder(), &filters_without_agent);
    let agent = |loader: &&dyn Loader| {
        let is_in_use = tools_in_use.iter().any(|other| other.tool() == loader.tool());
        SummaryAgent {
            id: loader.tool().id,
            name: loader.tool().name,
            is_in_use,
        }
    };
    let is_document = !inventory::documents_at(&project.view, &target.path).is_empty();
    let documents: Vec<SummaryDocument> = answer.rows().iter().map(document).collect();
    Summary {
        root: project.uri(""),
        path: target.display_path().to_owned(),
        is_document,
        status: summary::status(&answer, &failed_documents),
        documents,
        problems,
        agent: subject.agent.as_ref().map(agent),
        agents: tools::ALL.iter().map(agent).collect(),
        cuts: if is_document {
            unread_ranges(subject)
        } else {
            Vec::new()
        },
    }
}

/// Returns, for each agent that truncates the document, the range that the agent does not read.
fn unread_ranges(subject: &Subject) -> Vec<Cut> {
    let (view, file) = (subject.view(), &subject.target.path);
    let Some(source) = view.text(file) else {
        return Vec::new();
    };
    let to_unread_range = |(tool, start): (&Tool, usize)| {
        let range = subject.positions(&source).range(&(start..source.text.len()));
        Cut {
            agent: tool.name,
            range,
        }
    };
    let selected_tools = detect::tools_to_report(view, subject.target.folder(), &subject.filters());
    agent_text::truncation_offsets(view, file, &selected_tools)
        .into_iter()
        .map(to_unread_range)
        .collect()
}

/// Returns the explanation for a file, as Markdown.
pub fn page(subject: &Subject) -> String {
    let explanation = explain(subject.view(), &subject.target, &subject.filters());
    subject.markdown(&explanation::page(
        &explanation,
        &subject.project.root.describe(),
        Medium::Editor,
    ))
}
