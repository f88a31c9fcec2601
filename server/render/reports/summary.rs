//! Renders the short forms of an answer, such as the code lens title and the output of `resolve`.

use std::collections::BTreeSet;

use crate::analysis::answer::{Answer, Row};
use crate::model::words::{self, code, count, size, with_thousands_commas};
use crate::model::{Activation, Chain, EffectKind, Entry, Exclusion, Tool};
use crate::render::page::{Block, Cell, Page};
use crate::render::{personal, reasons};
use crate::tools::{self, Loader};

/// The estimated bytes per token. Agents use different tokenizers, and rule documents measure 3.8 to 4.8.
const BYTES_PER_TOKEN: u64 = 4;

/// Returns the name of an activation in words, such as `on touch`.
pub fn activation_label(activation: Activation) -> String {
    activation.name().replace('-', " ")
}

/// Returns the label for a document that was meant to load but does not.
///
/// The label is `refused` or `uncertain` if something is wrong with the document itself, and otherwise `not loaded`.
pub fn rejection_label(exclusion: &Exclusion) -> &'static str {
    if exclusion.reason.is_refused_or_uncertain() {
        exclusion.reason.name()
    } else {
        "not loaded"
    }
}

/// Counts rejected documents by label, as in `2 refused`. Counts of zero are omitted.
fn rejection_counts(rejected_documents: &[&Exclusion]) -> Vec<String> {
    let counts = ["refused", "not loaded", "uncertain"].map(|label| {
        (
            rejected_documents
                .iter()
                .filter(|exclusion| rejection_label(exclusion) == label)
                .count(),
            label,
        )
    });
    counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, label)| format!("{number} {label}"))
        .collect()
}

/// Joins the ids of `tools` with commas.
pub fn tool_ids(tools: &[&Tool]) -> String {
    tools.iter().map(|tool| tool.id).collect::<Vec<_>>().join(", ")
}

/// Summarizes an answer's size, as in `4 documents, 3.1 KiB (about 790 tokens)`.
///
/// If the tools load different documents, each tool gets its own size, since no agent receives the combined total.
pub fn describe_total_size(answer: &Answer) -> String {
    // `received_entries` returns a chain's documents, followed by those that `whichrules hook` adds.
    let nonempty_chains = || {
        answer
            .chains
            .iter()
            .filter(|chain| answer.received_entries(chain).next().is_some())
    };
    let sizes = group_by_value(nonempty_chains().map(|chain| {
        (
            answer.received_entries(chain).map(Entry::bytes).sum::<u64>(),
            chain.tool,
        )
    }));
    let documents = answer.all_rows().len();
    let all_load_every_document = nonempty_chains().all(|chain| answer.received_entries(chain).count() == documents);
    let documents = count(documents, "document");
    match &sizes[..] {
        [(bytes, _)] if all_load_every_document => format!("{documents}, {}", size_with_tokens(*bytes)),
        _ => {
            let size_phrases = sizes
                .iter()
                .map(|(bytes, tools)| format!("{} {}", tool_ids(tools), size_with_tokens(*bytes)));
            format!("{documents}: {}", size_phrases.collect::<Vec<_>>().join("; "))
        }
    }
}

/// Formats each tool's size, as in `claude 3.1 KiB; codex, cursor 800 B`. Returns `None` if no agent loads anything.
pub fn describe_sizes_by_tool(answer: &Answer) -> Option<String> {
    let nonempty_chains = answer
        .chains
        .iter()
        .filter(|chain| answer.received_entries(chain).next().is_some());
    let size_of = |chain: &Chain| {
        let is_cut = chain.documents.iter().any(|entry| entry.truncated_to_bytes.is_some());
        size(answer.received_entries(chain).map(Entry::bytes).sum())
            + if is_cut { " (⚠ the rest is cut)" } else { "" }
    };
    let size_phrases: Vec<_> = group_by_value(nonempty_chains.map(|chain| (size_of(chain), chain.tool)))
        .iter()
        .map(|(size, tools)| format!("{} {size}", tool_ids(tools)))
        .collect();
    (!size_phrases.is_empty()).then(|| size_phrases.join("; "))
}

/// Formats a size with an estimate of its tokens, rounded to two significant digits.
fn size_with_tokens(bytes: u64) -> String {
    let tokens = bytes.div_ceil(BYTES_PER_TOKEN);
    let precision = 10_u64.pow(tokens.max(1).ilog10().saturating_sub(1));
    let rounded = (tokens + precision / 2) / precision * precision;
    let unit = if rounded == 1 { "token" } else { "tokens" };
    format!("{} (about {} {unit})", size(bytes), with_thousands_commas(rounded))
}

/// Groups the tools that load a row's document by when and why they load it.
fn tools_by_time_and_reason(answer: &Answer, row: &Row) -> Vec<((String, String), Vec<&'static Tool>)> {
    let time_and_reason = |chain: &Chain| {
        let (index, entry) = answer
            .received_entries(chain)
            .enumerate()
            .find(|(_, entry)| entry.document.real == row.entry.document.real)?;
        let reason = reasons::inclusion_reason(entry) + personal::label_suffix(&entry.document);
        Some(((load_time_label(chain, index, entry), reason), chain.tool))
    };
    group_by_value(answer.chains.iter().filter_map(time_and_reason))
}

/// Returns a label that says when an agent receives an entry, such as `on touch`.
///
/// `index` is the entry's position in the chain's documents followed by the documents that `whichrules hook` adds.
pub fn load_time_label(chain: &Chain, index: usize, entry: &Entry) -> String {
    if index < chain.documents.len() {
        activation_label(entry.activation)
    } else {
        "by hook".into()
    }
}

/// Groups `(value, member)` pairs by value, in order of first appearance and without duplicates in a group.
///
/// For example, `(1, a), (2, b), (1, c)` gives `(1, [a, c]), (2, [b])`.
pub fn group_by_value<Value: PartialEq, Member: PartialEq>(
    pairs: impl Iterator<Item = (Value, Member)>,
) -> Vec<(Value, Vec<Member>)> {
    let mut groups: Vec<(Value, Vec<Member>)> = Vec::new();
    for (value, member) in pairs {
        match groups.iter_mut().find(|(group_value, _)| *group_value == value) {
            Some((_, members)) if members.contains(&member) => {}
            Some((_, members)) => members.push(member),
            None => groups.push((value, vec![member])),
        }
    }
    groups
}

/// Returns the document count followed by any alerts, or nothing if there is nothing to report.
///
/// `unintended_exclusions` are the documents that were meant for the path but do not load.
fn count_and_alerts(
    answer: &Answer,
    unintended_exclusions: &[&Exclusion],
    format_count: impl Fn(usize) -> String,
    alert_prefix: &str,
) -> Vec<String> {
    let invalid: Vec<_> = answer
        .tools_with_invalid_chains()
        .map(|(tool, _)| format!("{} tree invalid", tool.name))
        .collect();
    let documents = answer.rows().len();
    // If errors keep a tool from resolving anything, the number of rules is unknown, so do not report it as zero.
    let shows_count = documents > 0 || invalid.is_empty() && !unintended_exclusions.is_empty();
    let lost_by_personal_files = answer
        .effects
        .iter()
        .filter(|effect| matches!(effect.change, EffectKind::Lost(_)));
    let lost_by_personal_files = lost_by_personal_files
        .map(|effect| &effect.document.real)
        .collect::<BTreeSet<_>>()
        .len();
    let alerts = invalid
        .into_iter()
        .chain(rejection_counts(unintended_exclusions))
        .chain((lost_by_personal_files > 0).then(|| format!("{lost_by_personal_files} off for you")))
        .map(|alert| format!("{alert_prefix}{alert}"));
    shows_count
        .then(|| format_count(documents))
        .into_iter()
        .chain(alerts)
        .collect()
}

/// Returns the title of a file's code lens, or `None` if there is nothing to report.
pub fn lens_title(answer: &Answer, unintended_exclusions: &[&Exclusion], agent: Option<&Tool>) -> Option<String> {
    let for_agent = agent.map(|agent| format!(" for {}", agent.name)).unwrap_or_default();
    let personal_count = answer
        .rows()
        .iter()
        .filter(|row| row.entry.document.path.is_personal())
        .count();
    let for_agent = if personal_count > 0 {
        format!("{for_agent} ({personal_count} yours)")
    } else {
        for_agent
    };
    let mut parts = count_and_alerts(
        answer,
        unintended_exclusions,
        |documents| count(documents, "rule document") + &for_agent,
        "⚠ ",
    );
    // The choice of agent may be the reason that no document applies, so say which agent it is.
    if parts.is_empty() && agent.is_some() {
        parts.push(format!("No rule document{for_agent}"));
    }
    (!parts.is_empty()).then(|| format!("{} · explain context", parts.join(" · ")))
}

/// Returns a short status such as `4 rules, 1 refused`, or an empty string if there is nothing to report.
pub fn status(answer: &Answer, unintended_exclusions: &[&Exclusion]) -> String {
    count_and_alerts(answer, unintended_exclusions, |documents| count(documents, "rule"), "").join(", ")
}

/// Builds a notice that errors in a tool's documents keep it from resolving anything, with a link to the first error.
pub fn invalid_notice(tool: &Tool, first_problem: &Exclusion) -> Block {
    let alert = Cell::Alert(format!("{} resolves nothing: its tree is invalid.", tool.name));
    Block::Paragraph(vec![
        alert,
        Cell::Text("See".into()),
        Cell::exclusion(first_problem),
        Cell::Text(format!("({}).", reasons::exclusion_reason(first_problem))),
    ])
}

pub fn invalid_notices(answer: &Answer) -> impl Iterator<Item = Block> {
    answer
        .tools_with_invalid_chains()
        .map(|(tool, first_problem)| invalid_notice(tool, first_problem))
}

/// Renders the output of `resolve` for one path. `typed_path` is the path as the user gave it.
pub fn resolution(answer: &Answer, typed_path: &str) -> Page {
    let rows = answer.all_rows();
    let mut lines = Vec::new();
    for row in &rows {
        for ((load_time_label, reason), tools) in tools_by_time_and_reason(answer, row) {
            lines.push(vec![
                Cell::entry(row.entry),
                Cell::Text(load_time_label),
                Cell::Text(reason),
                Cell::Faint(tool_ids(&tools)),
            ]);
        }
    }
    let mut closing = vec![Cell::Text(match lines.len() {
        0 => format!("No document governs {}.", code(answer.target.display_path())),
        _ => format!("{}.", describe_total_size(answer)),
    })];
    let command = code(&format!(
        "whichrules explain {}",
        words::quoted_shell_argument(typed_path)
    ));
    let rejection_phrases = rejection_counts(&answer.rejected_documents());
    if !rejection_phrases.is_empty() {
        closing.push(Cell::Alert(format!(
            "{}: run {command}.",
            rejection_phrases.join(" and ")
        )));
    } else if rows.is_empty() && !answer.chains.is_empty() {
        closing.push(Cell::Text(format!("Run {command} to see why.")));
    }
    let mut page = vec![
        Block::List {
            numbered: false,
            rows: lines,
        },
        Block::Paragraph(closing),
    ];
    page.extend(invalid_notices(answer));
    page.extend(personal::blocks(&answer.effects));
    page
}

/// Builds the page for a project, or a part of one, in which no tool is active. The page lists what was looked for.
///
/// `location_phrase` says where the search was made, and starts with a preposition such as "in".
pub fn nothing_found(location_phrase: &str) -> Page {
    let row = |loader: &&dyn Loader| {
        vec![
            Cell::Text(format!("  {}", loader.tool().id)),
            Cell::Faint(loader.detected_by()),
        ]
    };
    vec![
        Block::text(format!("Found no instruction documents {location_phrase}. Looked for:")),
        Block::List {
            numbered: false,
            rows: tools::ALL.iter().map(row).collect(),
        },
        Block::text("To start, create an `AGENTS.md` there: most agents read it."),
    ]
}
