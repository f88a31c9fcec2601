//! Shows which documents apply to a file: in the hover, the code lens, the explanation page and the plug-ins' requests.
//!
//! The subject is the file that a request is about, and its answer holds each tool's chain for that file.

use std::rc::Rc;

use tower_lsp_server::ls_types::{CodeAction, CodeLens, Command, Range, Uri};

use super::subject::Subject;
use crate::analysis::answer::{Answer, Problem, Row};
use crate::analysis::ide::{key_rules, mentions};
use crate::analysis::index::{detect, inventory};
use crate::analysis::resolve::explain::explain;
use crate::analysis::resolve::{agent_text, catalog};
use crate::lsp::commands::EXPLAIN;
use crate::lsp::project::OpenProject;
use crate::lsp::protocol::{Cut, ProblemPlace, Summary, SummaryAgent, SummaryDocument};
use crate::model::{Filters, Tool};
use crate::render::json::answer::AnswerJson;
use crate::render::page::{Length, Medium, Page};
use crate::render::reports::{self, explanation, summary};
use crate::render::{self, problems, reasons};
use crate::tools::{self, Loader};

fn explain_command(title: String, uri: &Uri) -> Command {
    Command::new(title, EXPLAIN.into(), Some(vec![uri.as_str().into()]))
}

/// Returns the hover with the file's key rules. The previous hover is reused while the answer is unchanged.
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
    let (catalogs, rules) = (subject.catalogs(&answer), subject.project.rules(&answer));
    let mentions = mentions::in_file(subject.view(), &answer, &rules);
    let key_rules = key_rules::choose(&rules, &mentions, &answer.target.path);
    let page = reports::hover::key_rules_hover(&answer, &rules, &key_rules, &catalog::skills_scoped_to_file(&catalogs))
        .map(Rc::new);
    subject.project.last_hover = Some((answer.clone(), page.clone()));
    page
}

/// Returns the lens that summarizes the file's documents and opens the explanation page.
pub fn lens(subject: &mut Subject) -> Option<CodeLens> {
    let answer = subject.answer();
    let agent = subject.agent.map(|agent| agent.tool());
    let title = summary::lens_title(&answer, agent)?;
    Some(CodeLens {
        range: Range::default(),
        command: Some(explain_command(title, subject.uri)),
        data: None,
    })
}

/// Returns the action that opens the explanation page, or `None` if no tool loads or leaves out any document.
pub fn explain_action(subject: &mut Subject) -> Option<CodeAction> {
    let title = "Explain context: which agent rules apply to this file";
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
    let catalogs = subject.catalogs(&answer);
    render::json::answer::with_mentions(subject.view(), &answer, &catalogs)
}

/// Returns the summary that a status line or a picker shows.
pub fn summary_json(subject: &mut Subject) -> Summary {
    let answer = subject.answer();
    let Subject { project, target, .. } = &*subject;
    let document = |row @ Row { entry, .. }: &Row| SummaryDocument {
        path: entry.document.path.to_string(),
        uri: project.uri(&entry.document.path),
        line: entry.document.line(entry.cause_offset),
        when: summary::activation_label(entry.activation),
        detail: reasons::inclusion_reason(entry) + render::personal::label_suffix(&entry.document),
        tools: summary::loading_agents(&answer, row),
    };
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
    // Plain `AGENTS.md` is a convention and not an agent, so the user can choose it only if no agent is in use.
    let has_agent = detect::active(&project.view, target.folder())
        .iter()
        .any(|loader| !tools::is_convention(loader.tool()));
    let is_offered = |loader: &&&dyn Loader| !has_agent || !tools::is_convention(loader.tool());
    let is_document = !inventory::documents_at(&project.view, &target.path).is_empty();
    let documents: Vec<SummaryDocument> = answer.documents_of_active_tools().iter().map(document).collect();
    Summary {
        root: project.uri(""),
        path: target.display_path().to_owned(),
        is_document,
        status: summary::status(&answer),
        documents,
        problems: problem_list(project, &answer),
        agent: subject.agent.as_ref().map(agent),
        agents: tools::ALL.iter().filter(is_offered).map(agent).collect(),
        cuts: if is_document {
            unread_ranges(subject)
        } else {
            Vec::new()
        },
    }
}

/// Converts an answer's problems for the summary and the outline.
pub fn problem_list(project: &OpenProject, answer: &Answer) -> Vec<ProblemPlace> {
    let convert = |problem: &Problem| ProblemPlace {
        path: problem.path.to_string(),
        uri: project.uri(&problem.path),
        line: problem.line,
        detail: problems::detail(problem),
        kind: problems::kind_name(problem),
    };
    answer.problems.iter().map(convert).collect()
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

/// Returns the explanation for a file.
pub fn page(subject: &Subject) -> Page {
    let (view, root) = (subject.view(), subject.project.root.describe());
    explanation::page(
        view,
        &explain(view, &subject.target, &subject.filters()),
        &root,
        Medium::Editor,
        Length::Whole,
    )
}
