//! Renders the output of `explain --rule`: one verdict for each agent, and then the matching lines.

use super::summary::load_time_label;
use crate::analysis::answer::{Answer, Problem, ProblemKind};
use crate::analysis::compare::drift::GapCause;
use crate::analysis::report::rule_search::{Outcome, RuleMatch, Search, Verdict};
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{code, count, shortened};
use crate::render::misses::Missed;
use crate::render::page::{Block, Cell, Page};
use crate::render::{agents, problems};
use crate::syntax::lines;

const MAX_LISTED_MATCHES: usize = 10;

pub fn page(search: &Search, answer: &Answer, phrase: &str) -> Page {
    let (phrase, target) = (code(phrase), code(answer.target.display_path()));
    if search.matches.is_empty() {
        let unreadable = unreadable_documents(answer);
        let sentence = match unreadable.is_empty() {
            true => {
                format!("No rule document or skill has {phrase} in its path or text. `whichrules list` names them all.")
            }
            false => format!("{phrase} was not found, but it may be in a document that cannot be read:"),
        };
        return [Block::text(sentence)]
            .into_iter()
            .chain(problems::blocks(&unreadable))
            .collect();
    }
    let mut page = vec![Block::Heading(format!("Who gets {phrase} for {target}"))];
    page.extend(
        search
            .verdicts
            .is_empty()
            .then(|| Block::text("No agent is in use at this path.")),
    );
    page.extend(
        search
            .verdicts
            .iter()
            .flat_map(|verdict| verdict_blocks(verdict, &search.matches[verdict.match_index], answer)),
    );
    // A match has no `offset` if the phrase is only in its path. Such a match is listed only if there are others.
    let in_text: Vec<&RuleMatch> = search
        .matches
        .iter()
        .filter(|found| found.offset.is_some() || search.matches.len() > 1)
        .collect();
    if !in_text.is_empty() {
        page.push(Block::Heading(format!("Found in {}", count(in_text.len(), "file"))));
        page.extend(
            in_text
                .iter()
                .take(MAX_LISTED_MATCHES)
                .flat_map(|found| match_blocks(found)),
        );
        let omitted = in_text.len().saturating_sub(MAX_LISTED_MATCHES);
        page.extend((omitted > 0).then(|| {
            Block::faint(format!(
                "And {omitted} more. Give a longer phrase to narrow the search."
            ))
        }));
    }
    page
}

/// Returns the problems of the documents that an agent loads but cannot decode.
fn unreadable_documents(answer: &Answer) -> Vec<Problem> {
    let unreadable = answer
        .problems
        .iter()
        .filter(|problem| matches!(problem.kind, ProblemKind::Unreadable(_)));
    unreadable.cloned().collect()
}

fn link(found: &RuleMatch) -> Cell {
    let document = &found.documents[0];
    // `documents` holds the same file as each tool reads it. A tool that could not read the text gives line 1.
    let line_of = |offset| {
        found
            .documents
            .iter()
            .map(|reading| reading.line(offset))
            .max()
            .unwrap_or(1)
    };
    found.offset.map_or(Cell::file(&document.path, 1), |offset| {
        Cell::file_and_line(&document.path, line_of(offset))
    })
}

fn match_blocks(found: &RuleMatch) -> Page {
    const MAX_LINE_CHARACTERS: usize = 1000;
    let text = found
        .documents
        .iter()
        .map(|document| document.text())
        .find(|text| !text.is_empty())
        .unwrap_or_default();
    let line = found
        .offset
        .map(|offset| shortened(text[lines::line_at(text, offset)].trim(), MAX_LINE_CHARACTERS));
    [Block::Paragraph(vec![link(found)])]
        .into_iter()
        .chain(line.map(|line| Block::Detail(vec![Cell::Text(line)])))
        .collect()
}

fn verdict_blocks(Verdict { tool, outcome, .. }: &Verdict, found: &RuleMatch, answer: &Answer) -> Page {
    let name = Cell::Strong(format!(
        "{}:",
        agents::name_with_state(tool, answer.is_tool_active(tool))
    ));
    let yes = |text: String| vec![Block::Paragraph(vec![name.clone(), Cell::Text(text), link(found)])];
    match outcome {
        Outcome::Loads(entry, position) => {
            let mut unreadable = unreadable_documents(answer);
            unreadable.retain(|problem| problem.path == entry.document.path);
            if !unreadable.is_empty() {
                let verdict = Block::Paragraph(vec![name, Cell::Alert("no.".into())]);
                return [verdict].into_iter().chain(problems::blocks(&unreadable)).collect();
            }
            let chain = answer.chains.iter().find(|chain| chain.tool == *tool);
            yes(format!(
                "yes, {}, from",
                chain.map_or("", |chain| load_time_label(chain, *position, entry))
            ))
        }
        Outcome::HasSameText => yes("yes, from another file with the same text as".into()),
        Outcome::InListedItem => yes("only if it chooses to use".into()),
        Outcome::Missed(cause, sync_check) => {
            let document = &found.documents[0];
            let missed = Missed {
                tool,
                document: &document.path,
                kind: document.kind,
                sync: None,
                cause,
            };
            let sync = sync_check.as_ref().map(|check| {
                let force = if check.needs_force {
                    ". That has a side effect, which it lists and `--force` accepts"
                } else {
                    ""
                };
                format!(
                    "run `whichrules sync --from {} --to {}`{force}",
                    check.source_tool.id, tool.id
                )
            });
            // The hook passes on only what another agent loads for the path.
            let is_unread = matches!(
                cause,
                GapCause::Absent {
                    why: Absence::NotADocumentForTool,
                    ..
                }
            );
            let is_loaded_by_another = answer
                .documents_of_all_tools()
                .iter()
                .any(|row| row.entry.document.real == document.real);
            let advice = sync.or_else(|| missed.advice().filter(|_| !is_unread || is_loaded_by_another));
            let mut page = vec![
                Block::Paragraph(vec![
                    name,
                    Cell::Alert("no.".into()),
                    Cell::Text("It misses".into()),
                    link(found),
                ]),
                Block::Detail(vec![Cell::Text(format!("{}.", agents::capitalized(&missed.why())))]),
            ];
            page.extend(advice.as_deref().map(Block::fix));
            page
        }
    }
}
