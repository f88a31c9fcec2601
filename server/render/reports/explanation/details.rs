//! Renders the parts of an explanation that few readers need: what else exists, the load order, and our sources.

use rustc_hash::FxHashSet;

use crate::analysis::answer::Answer;
use crate::analysis::compare::drift::one_path::MissedDocument;
use crate::analysis::resolve::explain::Explanation;
use crate::model::words::{count, format_token_estimate, series, tokens_and_size};
use crate::model::{Chain, Entry, Evidence, Exclusion, LeftOut, Target};
use crate::render::page::{Block, Cell, Length, Medium, Page};
use crate::render::reasons::{self, exclusion_detail};
use crate::render::reports::summary::load_time_label;
use crate::render::{agents, personal};
use crate::syntax::glob::Pattern;
use crate::syntax::path;
use crate::tools;

/// Lists the documents that no agent loads for the path, and that the page has not named yet, each once.
pub fn left_out_blocks(answer: &Answer, missed: &[MissedDocument], medium: Medium, length: Length) -> Page {
    /// The most rules for other files that a short page lists. If there are more, it lists only those that nearly match.
    const MAX_LISTED_MISMATCHES: usize = 3;
    const MAX_NAMES_IN_A_SHORT_LINE: usize = 4;
    let mut named: FxHashSet<&str> = answer
        .chains
        .iter()
        .flat_map(|chain| answer.received_entries(chain))
        .map(|entry| entry.document.path.as_str())
        .collect();
    named.extend(answer.problems.iter().map(|problem| problem.path.as_str()));
    named.extend(missed.iter().map(|miss| miss.entry.document.path.as_str()));
    let excluded = answer.chains_to_show().into_iter().flat_map(|chain| &chain.excluded);
    let mut exclusions: Vec<&Exclusion> = excluded
        .filter(|exclusion| named.insert(&exclusion.document.path))
        .collect();
    let all_count = exclusions.len();
    let is_mismatch = |exclusion: &Exclusion| matches!(exclusion.reason, LeftOut::NoMatch(_));
    if length == Length::Short
        && exclusions.iter().filter(|exclusion| is_mismatch(exclusion)).count() > MAX_LISTED_MISMATCHES
    {
        exclusions.retain(|exclusion| !is_mismatch(exclusion) || is_near_miss(exclusion, &answer.target));
    }
    let mut described: Vec<(String, &Exclusion)> = exclusions
        .iter()
        .map(|exclusion| (describe_exclusion(exclusion), *exclusion))
        .collect();
    described.sort_by_cached_key(|(why, exclusion)| {
        (
            !exclusion.reason.is_refused_or_uncertain(),
            is_mismatch(exclusion),
            why.clone(),
        )
    });
    let mut blocks = Page::new();
    for same_reason in described.chunk_by(|a, b| a.0 == b.0) {
        let max_names = if length == Length::Short {
            MAX_NAMES_IN_A_SHORT_LINE
        } else {
            usize::MAX
        };
        let mut cells: Vec<Cell> = same_reason
            .iter()
            .take(max_names)
            .map(|(_, exclusion)| Cell::exclusion(exclusion))
            .collect();
        let omitted = same_reason.len() - cells.len();
        cells.extend((omitted > 0).then(|| Cell::Faint(format!("and {omitted} more"))));
        blocks.extend([
            Block::Paragraph(cells),
            Block::Detail(vec![Cell::Faint(same_reason[0].0.clone())]),
        ]);
    }
    let unlisted = all_count - described.len();
    blocks.extend((unlisted > 0).then(|| Block::faint(format!("{} for other files.", count(unlisted, "document")))));
    let who = match answer.chains_to_show()[..] {
        [only] => format!("{} does not load", only.tool.name),
        _ => "no agent loads".into(),
    };
    let summary = format!("{} that {who} here", count(all_count, "other document"));
    match medium {
        _ if blocks.is_empty() => blocks,
        Medium::Terminal => [Block::Heading(summary)].into_iter().chain(blocks).collect(),
        Medium::Editor => vec![Block::Fold { summary, blocks }],
    }
}

/// Says why a document is left out. If the agent refuses it or may refuse it, the text names that agent.
fn describe_exclusion(exclusion: &Exclusion) -> String {
    let (why, tool) = (exclusion_detail(exclusion), exclusion.document.tool.name);
    match exclusion.reason.is_refused_or_uncertain() && !why.contains(tool) {
        true => format!("{tool}: {why}"),
        false => why,
    }
}

/// Returns whether a non-matching document is still worth listing for `target`.
///
/// A document qualifies if it has diagnostics or no patterns, or if a pattern starts with a folder that contains the
/// target or ends in the target's file name.
fn is_near_miss(exclusion: &Exclusion, target: &Target) -> bool {
    let Some(patterns) = exclusion
        .document
        .scope
        .patterns()
        .filter(|patterns| !patterns.items.is_empty())
    else {
        return true;
    };
    let is_near = |pattern: &Pattern| {
        let fixed_prefix = path::join(exclusion.document.scope.folder(), &pattern.literal_folder);
        !pattern.literal_folder.is_empty() && path::contains(&fixed_prefix, &target.path)
            || path::name(&pattern.text).eq_ignore_ascii_case(path::name(&target.path))
    };
    !exclusion.document.diagnostics.is_empty() || patterns.items.iter().any(is_near)
}

/// Lists each agent's documents in the order in which it loads them. Agents with the same list share it.
pub fn load_order(answer: &Answer) -> Block {
    let blocks_and_tool = |chain: &Chain| {
        let entries = answer.received_entries(chain).enumerate();
        let rows: Vec<_> = entries
            .map(|(position, entry)| entry_cells(chain, position, entry))
            .collect();
        let mut blocks = vec![if rows.is_empty() {
            Block::text("Nothing loads.")
        } else {
            Block::List { numbered: true, rows }
        }];
        blocks.extend(answer.hook_of(chain.tool).map(|hooked| {
            let added = count(hooked.documents.len(), "document");
            Block::Paragraph(vec![
                Cell::Faint(format!("The whichrules hook adds {added}. It is set up in")),
                Cell::file(&hooked.settings, 1),
            ])
        }));
        (blocks, chain.tool)
    };
    let groups = agents::group_by_value(answer.chains_to_show().into_iter().map(blocks_and_tool));
    let with_heading =
        |(blocks, tools): (Page, Vec<_>)| [Block::Heading(agents::names(&tools))].into_iter().chain(blocks);
    Block::Fold {
        summary: "Load order, and why each document applies".into(),
        blocks: groups.into_iter().flat_map(with_heading).collect(),
    }
}

/// Describes a document that an agent receives. `position` is the entry's index in `Answer::received_entries`.
pub fn entry_cells(chain: &Chain, position: usize, entry: &Entry) -> Vec<Cell> {
    let document = &entry.document;
    let link_note = if document.is_link() {
        format!(", a link to {}", document.real)
    } else {
        String::new()
    };
    vec![
        Cell::entry(entry),
        Cell::Text(load_time_label(chain, position, entry).into()),
        match entry.truncated_to_bytes {
            Some(_) => Cell::Alert(describe_entry_size(entry)),
            None => Cell::Faint(describe_entry_size(entry)),
        },
        Cell::Text(format!(
            "{}{link_note}{}",
            reasons::inclusion_reason_in_prose(entry),
            personal::label_suffix(document)
        )),
    ]
}

/// Formats an entry's size, including how much of it loads if the tool truncates it, or how often if it is repeated.
pub fn describe_entry_size(entry: &Entry) -> String {
    match entry.truncated_to_bytes {
        Some(loaded) => format!(
            "cut after {} of {}",
            tokens_and_size(loaded),
            format_token_estimate(entry.document.bytes)
        ),
        None if entry.copies.total() > 1 => format!(
            "{}, sent {} times",
            format_token_estimate(entry.document.bytes),
            entry.copies.total()
        ),
        None => format_token_estimate(entry.document.bytes),
    }
}

/// Says what the answer rests on, when an edit takes effect, and which agents it leaves out.
pub fn about(explanation: &Explanation, root: &str, medium: Medium) -> Block {
    let answer = &explanation.answer;
    let mut blocks = vec![Block::text(format!(
        "The project's root is {root}. Tokens are an estimate, at four bytes each."
    ))];
    if answer.chains.iter().any(|chain| chain.tool.reads_beyond_project) {
        blocks.push(Block::text(match (explanation.filters.is_personal, medium) {
            (true, _) => {
                "Your own files and settings count here. A path that starts with `~/`, `../` or `/` is only yours."
            }
            (false, Medium::Terminal) => {
                "Your own files, outside the project, may change this answer. `--personal` includes them."
            }
            (false, Medium::Editor) => {
                "Your own files, outside the project, may change this answer. The setting `personal` includes them."
            }
        }));
    }
    let evidence_line = |chain: &Chain| {
        let evidence = match chain.tool.evidence {
            Evidence::ComparedWithRealProgram => "Checked against",
            Evidence::Source => "Based on the source code of",
            Evidence::Documentation => "Based on",
            Evidence::Reports => "Based only on",
        };
        let tool = chain.tool;
        let text = format!("{} {evidence} {}.", tool.when_edits_apply, tool.modelled_version);
        Block::Paragraph(vec![Cell::Strong(format!("{}:", tool.name)), Cell::Text(text)])
    };
    blocks.extend(answer.chains_to_show().into_iter().map(evidence_line));
    let absent: Vec<&str> = explanation
        .inactive
        .iter()
        .filter(|tool| !tools::is_convention(tool))
        .map(|tool| tool.name)
        .collect();
    if !absent.is_empty() {
        // If the user named the tools, no detection ran, so the other tools may still be in the project.
        let label = if explanation.tools_were_chosen_by_user {
            "Not asked for"
        } else {
            "Not found in this project"
        };
        let advice = match medium {
            Medium::Terminal => "Ask for one with `--tool NAME`",
            Medium::Editor => "To see one, choose it as your agent",
        };
        blocks.push(Block::text(format!(
            "{label}: {}. {advice}, or list it under `tools` in `whichrules.toml`.",
            series(absent, "and")
        )));
    }
    Block::Fold {
        summary: "About this answer".into(),
        blocks,
    }
}
