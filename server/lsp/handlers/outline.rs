//! Builds the outline that the editor's side panel shows: what each agent loads and leaves out for a file. Also builds
//! the full text that one agent receives.

use super::subject::Subject;
use super::{chain, mentions};
use crate::analysis::answer::Answer;
use crate::analysis::compare::drift::one_path;
use crate::analysis::ide::title::title;
use crate::analysis::resolve::agent_text;
use crate::lsp::project::OpenProject;
use crate::lsp::protocol::{
    AgentName, AgentText, CatalogItem, LeftOutDocument, Outline, OutlineAgent, OutlineCatalog, OutlineDocument,
    OutlineHeading, RulePlace, TextPart,
};
use crate::model::words::{format_token_estimate, tokens_and_size};
use crate::model::{Catalog, Chain, Entry, Exclusion, Item, LeftOut, Outside, RuleSetRule};
use crate::render::reports::{explanation, summary};
use crate::render::{self, personal, reasons};
use crate::syntax::lines::{LineIndex, Unit};
use crate::syntax::{front_matter, markdown};

/// Returns the result of `whichrules/outline` for `subject`, the file that the request is about.
pub fn outline(subject: &mut Subject) -> Outline {
    let answer = subject.answer();
    let catalogs = subject.catalogs(&answer);
    let mentions = mentions::for_outline(subject);
    let missed = one_path::missed_documents(subject.view(), &answer);
    let mut chains = answer.chains_to_show();
    chains.sort_by_key(|chain| !answer.is_tool_active(chain.tool));
    let agent = |chain: &Chain| {
        let catalog = catalogs.iter().find(|catalog| catalog.tool == chain.tool)?;
        let missed_count = missed.iter().filter(|miss| miss.tool == chain.tool).count();
        Some(outline_agent(subject.project, &answer, chain, catalog, missed_count))
    };
    Outline {
        path: answer.target.display_path().to_owned(),
        problems: chain::problem_list(subject.project, &answer),
        mentions,
        agents: chains.into_iter().filter_map(agent).collect(),
    }
}

/// Builds one agent's part of the outline. `answer` holds the chains of all tools, including `chain`.
fn outline_agent(
    project: &OpenProject,
    answer: &Answer,
    chain: &Chain,
    catalog: &Catalog,
    missed_count: usize,
) -> OutlineAgent {
    // `received_entries` yields the chain's documents, followed by those that our hook delivers to the agent.
    let indexed_entries = answer.received_entries(chain).enumerate();
    let documents = indexed_entries
        .map(|(position, entry)| outline_document(project, entry, summary::load_time_label(chain, position, entry)));
    // Whether the user's personal files or settings are what keeps the document out.
    let is_off_for_user = |exclusion: &Exclusion| {
        answer
            .effects_of_personal_files
            .iter()
            .any(|effect| effect.tool == chain.tool && effect.document.real == exclusion.document.real)
    };
    let is_fault = |exclusion: &Exclusion| is_fault(exclusion) || is_off_for_user(exclusion);
    let mut excluded: Vec<&Exclusion> = chain.excluded.iter().collect();
    // Documents with problems come first, and those whose patterns merely do not match come last.
    excluded.sort_by_key(|exclusion| (!is_fault(exclusion), matches!(exclusion.reason, LeftOut::NoMatch(_))));
    let rule_place = |rule: &RuleSetRule| RulePlace {
        path: rule.path.to_string(),
        uri: project.uri(&rule.path),
        line: rule.line,
        detail: rule.statement.clone(),
    };
    let bytes = answer.received_entries(chain).map(Entry::total_bytes).sum();
    OutlineAgent {
        id: chain.tool.id,
        name: chain.tool.name,
        valid: chain.is_resolvable,
        bytes,
        size: format_token_estimate(bytes),
        is_in_use: answer.is_tool_active(chain.tool),
        missed_count,
        documents: documents.collect(),
        blocking_rules: set_rules(answer, chain)
            .filter(|rule| rule.is_blocking)
            .map(rule_place)
            .collect(),
        left_out: excluded
            .into_iter()
            .map(|exclusion| left_out_document(project, exclusion, is_fault(exclusion)))
            .collect(),
        catalog: outline_catalog(project, catalog),
    }
}

/// Returns the tool's rule set (Majordomus's rules that govern every file), or nothing if it has no valid one.
fn set_rules<'a>(answer: &'a Answer, chain: &'a Chain) -> impl Iterator<Item = &'a RuleSetRule> {
    let states = answer.rule_sets.iter().filter(|(tool, _)| *tool == chain.tool);
    states.flat_map(|(_, state)| state.iter().flatten())
}

/// Converts a catalog for the outline. Items with problems come first, then the items that the tool lists for its
/// model, and then the rest.
fn outline_catalog(project: &OpenProject, catalog: &Catalog) -> OutlineCatalog {
    let has_fault = |item: &Item| item.exclusion().is_some_and(|exclusion| is_fault(&exclusion));
    let row = |item: &Item| {
        let (document, exclusion) = (&item.document, item.exclusion());
        let listing_detail = format!(
            "{}, {}{}",
            summary::activation_label(item.activation),
            format_token_estimate(item.bytes),
            personal::label_suffix(document)
        );
        CatalogItem {
            name: item.name.clone(),
            kind: document.kind.catalog_kind_name(),
            path: document.path.to_string(),
            uri: project.uri(&document.path),
            line: document.line(exclusion.as_ref().map_or(0, Exclusion::cause_offset)),
            detail: exclusion.as_ref().map_or(listing_detail, |exclusion| {
                format!("not available: {}", reasons::exclusion_detail(exclusion))
            }),
            is_listed: exclusion.is_none(),
            is_fault: has_fault(item),
        }
    };
    let mut items: Vec<&Item> = catalog.items.iter().collect();
    items.sort_by_key(|item| {
        (
            !has_fault(item),
            item.left_out.is_some(),
            std::cmp::Reverse(item.activation),
        )
    });
    let listed_summary = match catalog.listed().next() {
        Some(_) => format!(
            "{} · {}",
            render::catalog::describe_counts(catalog.listed()),
            format_token_estimate(catalog.listed().map(|item| item.bytes).sum())
        ),
        None => "none available".into(),
    };
    OutlineCatalog {
        summary: listed_summary,
        items: items.into_iter().map(row).collect(),
    }
}

/// Converts a loaded document for the outline. `when` is a label that says when the tool loads it.
fn outline_document(project: &OpenProject, entry: &Entry, when: &'static str) -> OutlineDocument {
    const MAX_HEADINGS: usize = 500;
    let (document, loaded_span) = (&entry.document, entry.loaded_span());
    let start = loaded_span.start.max(front_matter::body_start(document.text()));
    let index = LineIndex::new(document.text(), Unit::Byte);
    let headings = markdown::headings(&document.text()[start..]);
    let headings = headings.into_iter().take(MAX_HEADINGS).map(|heading| {
        let heading_offset = start + heading.at;
        OutlineHeading {
            text: heading.text,
            level: heading.level,
            line: index.position(heading_offset).0 + 1,
            is_cut: heading_offset >= loaded_span.end,
        }
    });
    OutlineDocument {
        path: document.path.to_string(),
        uri: project.uri(&document.path),
        line: document.line(entry.cause_offset),
        title: title(entry),
        when,
        detail: match document.is_link() {
            true => format!("{}, a link to {}", reasons::inclusion_reason(entry), document.real),
            false => reasons::inclusion_reason(entry),
        },
        is_personal: document.path.is_personal(),
        bytes: entry.bytes(),
        size: explanation::describe_entry_size(entry),
        is_cut: entry.truncated_to_bytes.is_some(),
        headings: headings.collect(),
    }
}

/// Whether a document is left out because of a problem, and not by design.
fn is_fault(exclusion: &Exclusion) -> bool {
    exclusion.reason.is_refused_or_uncertain() || exclusion.is_mistaken()
}

/// Converts a left-out document for the outline. `is_fault` says whether the cause is a problem.
fn left_out_document(project: &OpenProject, exclusion: &Exclusion, is_fault: bool) -> LeftOutDocument {
    let document = &exclusion.document;
    // The server does not open files outside the project, so link to the document that imports this one.
    let link_path = match &exclusion.reason {
        LeftOut::OutsideRoot(Outside::ImportedBy(importer)) => importer,
        _ => &document.path,
    };
    LeftOutDocument {
        path: document.path.to_string(),
        uri: project.uri(link_path),
        line: exclusion.line_of_cause(),
        reason: exclusion.reason.name(),
        detail: reasons::exclusion_detail(exclusion),
        is_fault,
    }
}

/// Returns the text that one agent receives for a file. The agent is the first selected one that receives any text, or
/// else simply the first selected one.
pub fn text(subject: &mut Subject) -> Option<AgentText> {
    let answer = subject.answer();
    let chains = answer.chains_to_show();
    let has_text = |chain: &&&Chain| answer.received_entries(chain).next().is_some();
    let chain = *chains.iter().find(has_text).or(chains.first())?;
    let set_rule_part = |rule: &RuleSetRule| TextPart {
        path: rule.path.to_string(),
        uri: subject.project.uri(&rule.path),
        line: rule.line,
        detail: format!(
            "{} rule of the rule set",
            if rule.is_blocking { "blocking" } else { "advisory" }
        ),
        text: Some(rule.statement.clone()),
        is_cut: false,
    };
    let part = |agent_text::Piece { entry, span }| {
        let document = &entry.document;
        let untrimmed = &document.text()[span.clone()];
        let text = untrimmed.trim_start_matches(['\r', '\n']);
        TextPart {
            path: document.path.to_string(),
            uri: subject.project.uri(&document.path),
            line: document.line(span.end - text.len()),
            detail: reasons::inclusion_reason(entry) + personal::label_suffix(document),
            text: document
                .contents
                .as_ref()
                .map(|_| text.trim_end_matches(['\r', '\n']).to_owned()),
            is_cut: entry.truncated_to_bytes.is_some() && span.end == entry.loaded_span().end,
        }
    };
    Some(AgentText {
        path: answer.target.display_path().to_owned(),
        agent: AgentName {
            id: chain.tool.id,
            name: chain.tool.name,
        },
        size: tokens_and_size(answer.received_entries(chain).map(Entry::total_bytes).sum()),
        parts: agent_text::pieces(subject.view(), &answer, chain)
            .into_iter()
            .map(part)
            .chain(set_rules(&answer, chain).map(set_rule_part))
            .collect(),
    })
}
