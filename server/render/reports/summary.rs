//! Renders the short forms of an answer: the code lens title, the status and the output of `resolve`.

use crate::analysis::answer::{Answer, Row};
use crate::analysis::resolve::hook_chain;
use crate::model::words::{code, count, format_token_estimate, quoted_shell_argument, series, singular_or_plural};
use crate::model::{Activation, Chain, Entry, Tool};
use crate::render::page::{Block, Cell, Page};
use crate::render::{agents, personal, problems, reasons};
use crate::tools::{self, Loader};

/// Says when an agent loads a document.
pub fn activation_label(activation: Activation) -> &'static str {
    match activation {
        Activation::Always => "always",
        Activation::OnTouch => "with this file",
        Activation::OnRequest => "on request",
    }
}

/// Says when an agent receives an entry. `position` is the entry's index in `Answer::received_entries`.
pub fn load_time_label(chain: &Chain, position: usize, entry: &Entry) -> &'static str {
    if position < chain.documents.len() {
        activation_label(entry.activation)
    } else if crate::tools::by_id(chain.tool.id).is_some_and(|loader| hook_chain::is_too_large(loader, entry.text())) {
        "named by hook (too large)"
    } else {
        "by hook"
    }
}

/// Counts the documents that govern the answer's path, as in `4 rule documents`.
pub fn document_count(answer: &Answer) -> String {
    count(answer.documents_of_active_tools().len(), "rule document")
}

/// Returns the sentence that says how many documents apply, and how many problems there are.
pub fn verdict(answer: &Answer) -> Block {
    let (documents, target) = (
        answer.documents_of_active_tools().len(),
        code(answer.target.display_path()),
    );
    let applying = match documents {
        0 => format!("No rule document applies to {target}."),
        _ => format!(
            "{} {} to {target}.",
            document_count(answer),
            singular_or_plural(documents, "applies", "apply")
        ),
    };
    let counts = problems::counts(&answer.problems);
    let alert = (!counts.is_empty()).then(|| Cell::Alert(format!("⚠ {}.", counts.join(", "))));
    Block::Paragraph([Cell::Strong(applying)].into_iter().chain(alert).collect())
}

/// Returns the document count followed by the counts of problems, or nothing if there is nothing to report.
fn count_and_alerts(answer: &Answer, count_suffix: &str, alert_prefix: &str) -> Vec<String> {
    // If a tool's whole chain is invalid, the number of documents is unknown, so it is not given as zero.
    let is_counted = !answer.documents_of_active_tools().is_empty() || answer.is_valid() && !answer.problems.is_empty();
    let alerts = problems::counts(&answer.problems)
        .into_iter()
        .map(|alert| format!("{alert_prefix}{alert}"));
    is_counted
        .then(|| document_count(answer) + count_suffix)
        .into_iter()
        .chain(alerts)
        .collect()
}

/// Returns the title of a file's code lens, or `None` if there is nothing to report.
pub fn lens_title(answer: &Answer, agent: Option<&Tool>) -> Option<String> {
    let mut suffix = agent.map(|agent| format!(" for {}", agent.name)).unwrap_or_default();
    let personal_count = answer
        .documents_of_active_tools()
        .iter()
        .filter(|row| row.entry.document.path.is_personal())
        .count();
    suffix.extend((personal_count > 0).then(|| format!(" ({personal_count} yours)")));
    let mut parts = count_and_alerts(answer, &suffix, "⚠ ");
    // The choice of agent may be the reason that no document applies, so say which agent it is.
    if parts.is_empty() && agent.is_some() {
        parts.push(format!("No rule document{suffix}"));
    }
    (!parts.is_empty()).then(|| format!("{} · explain context", parts.join(" · ")))
}

/// Returns a short status such as `4 rule documents, 1 not loaded`, or an empty string if there is nothing to report.
pub fn status(answer: &Answer) -> String {
    count_and_alerts(answer, "", "").join(", ")
}

/// Names the agents that load a row's document.
pub fn loading_agents(answer: &Answer, row: &Row) -> String {
    let shown = answer
        .chains_to_show()
        .into_iter()
        .map(|chain| chain.tool)
        .filter(|tool| row.tools.contains(tool))
        .filter(|tool| {
            answer.is_tool_active(tool)
                || tools::successor(tool).is_none_or(|successor| !row.tools.contains(&successor))
        });
    let names: Vec<String> = shown
        .map(|tool| agents::name_with_state(tool, answer.is_tool_active(tool)))
        .collect();
    if names.is_empty() {
        "none of this project's agents".into()
    } else {
        names.join(", ")
    }
}

/// Renders the output of `resolve` for one path. `typed` is the path as the user gave it.
pub fn resolution(answer: &Answer, typed: &str) -> Page {
    let mut page = vec![verdict(answer)];
    let problem_row = |problem: &crate::analysis::answer::Problem| {
        vec![
            Cell::Alert("⚠".into()),
            Cell::file_and_line(&problem.path, problem.line),
            Cell::Text(problems::detail(problem)),
        ]
    };
    page.push(Block::list(answer.problems.iter().map(problem_row).collect()));
    let document_row = |row: &Row| {
        vec![
            Cell::entry(row.entry),
            Cell::Text(reasons::inclusion_reason(row.entry) + personal::label_suffix(&row.entry.document)),
            Cell::Faint(loading_agents(answer, row)),
        ]
    };
    let rows = answer.documents_of_all_tools();
    page.push(Block::list(rows.iter().map(document_row).collect()));
    page.extend(personal::harmless_effect_blocks(&answer.effects_of_personal_files));
    let size_and_tool = |chain: &Chain| {
        let bytes: u64 = answer.received_entries(chain).map(Entry::total_bytes).sum();
        (bytes > 0 && answer.is_tool_active(chain.tool)).then(|| (format_token_estimate(bytes), chain.tool))
    };
    let sizes = agents::grouped(answer.chains_to_show().into_iter().filter_map(size_and_tool));
    let sizes: Vec<String> = sizes
        .iter()
        .map(|(size, tools)| format!("{size} for {}", series(tools.iter().map(|tool| tool.name), "and")))
        .collect();
    page.extend((!sizes.is_empty()).then(|| Block::text(format!("In all: {}.", sizes.join("; ")))));
    if !answer.problems.is_empty() || rows.is_empty() && !answer.chains.is_empty() {
        let command = code(&format!("whichrules explain {}", quoted_shell_argument(typed)));
        page.push(Block::text(format!("{command} says why, and what to do.")));
    }
    page
}

/// Builds the page for a project, or a part of one, in which no tool is active. The page lists what was looked for.
///
/// `location_phrase` says where the search was made, and starts with a preposition such as "in".
pub fn nothing_found(location_phrase: &str) -> Page {
    let row = |loader: &&dyn Loader| {
        vec![
            Cell::Text(format!("  {}", loader.tool().name)),
            Cell::Faint(loader.detected_by()),
        ]
    };
    vec![
        Block::text(format!("Found no rule documents {location_phrase}. Looked for:")),
        Block::List {
            numbered: false,
            rows: tools::ALL.iter().map(row).collect(),
        },
        Block::text("To start, create an `AGENTS.md` there: most agents read it."),
    ]
}
