//! Renders the short forms of an answer, such as the code lens title and the output of `resolve`.

use std::collections::BTreeSet;

use crate::analysis::answer::{Answer, Row};
use crate::model::words::{self, code, count, grouped, size};
use crate::model::{Activation, Chain, Change, Entry, Exclusion, Tool};
use crate::render::page::{Block, Cell, Page};
use crate::render::{personal, reasons};
use crate::tools::{self, Loader};

/// The estimated bytes per token. Sample rule documents gave 3.8 to 4.8, and no one tokenizer fits every agent.
const BYTES_PER_TOKEN: u64 = 4;

/// Returns the name of an activation in words, such as `on touch`.
pub fn when(activation: Activation) -> String {
    activation.name().replace('-', " ")
}

/// Returns a label for an exclusion: `refused`, `uncertain`, or `not loaded` if a mistake keeps it out.
pub fn trouble_name(out: &Exclusion) -> &'static str {
    if out.reason.is_trouble() {
        out.reason.name()
    } else {
        "not loaded"
    }
}

/// Counts rejected documents by label, as in `2 refused`. Counts of zero are omitted.
fn trouble_counts(rejected_documents: &[&Exclusion]) -> Vec<String> {
    let counts = ["refused", "not loaded", "uncertain"].map(|name| {
        (
            rejected_documents
                .iter()
                .filter(|out| trouble_name(out) == name)
                .count(),
            name,
        )
    });
    counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, state)| format!("{number} {state}"))
        .collect()
}

/// Joins the ids of `tools` with commas.
pub fn tool_ids(tools: &[&Tool]) -> String {
    tools.iter().map(|tool| tool.id).collect::<Vec<_>>().join(", ")
}

/// Summarizes an answer's size, as in `4 documents, 3.1 KiB (about 790 tokens)`.
///
/// If the tools load different documents, each tool gets its own size, since no agent receives the combined total.
pub fn total(answer: &Answer) -> String {
    let loading = || {
        answer
            .chains
            .iter()
            .filter(|chain| answer.given(chain).next().is_some())
    };
    let sizes = group_by_value(loading().map(|chain| (answer.given(chain).map(Entry::bytes).sum::<u64>(), chain.tool)));
    let documents = answer.all_rows().len();
    let is_shared = loading().all(|chain| answer.given(chain).count() == documents);
    let documents = count(documents, "document");
    match &sizes[..] {
        [(bytes, _)] if is_shared => format!("{documents}, {}", size_with_tokens(*bytes)),
        _ => {
            let each = sizes
                .iter()
                .map(|(bytes, tools)| format!("{} {}", tool_ids(tools), size_with_tokens(*bytes)));
            format!("{documents}: {}", each.collect::<Vec<_>>().join("; "))
        }
    }
}

/// Formats each tool's size, as in `claude 3.1 KiB; codex, cursor 800 B`. Returns `None` if no agent loads anything.
pub fn sizes(answer: &Answer) -> Option<String> {
    let loading = answer
        .chains
        .iter()
        .filter(|chain| answer.given(chain).next().is_some());
    let size_of = |chain: &Chain| {
        let is_cut = chain.documents.iter().any(|entry| entry.loaded_bytes.is_some());
        size(answer.given(chain).map(Entry::bytes).sum()) + if is_cut { " (⚠ the rest is cut)" } else { "" }
    };
    let each: Vec<_> = group_by_value(loading.map(|chain| (size_of(chain), chain.tool)))
        .iter()
        .map(|(size, tools)| format!("{} {size}", tool_ids(tools)))
        .collect();
    (!each.is_empty()).then(|| each.join("; "))
}

fn size_with_tokens(bytes: u64) -> String {
    let tokens = bytes.div_ceil(BYTES_PER_TOKEN);
    let precision = 10_u64.pow(tokens.max(1).ilog10().saturating_sub(1));
    let rounded = (tokens + precision / 2) / precision * precision;
    let unit = if rounded == 1 { "token" } else { "tokens" };
    format!("{} (about {} {unit})", size(bytes), grouped(rounded))
}

/// Groups the tools that load a row's document by when and why they load it.
fn tools_by_time_and_reason(answer: &Answer, row: &Row) -> Vec<((String, String), Vec<&'static Tool>)> {
    let time_and_reason = |chain: &Chain| {
        let (number, entry) = answer
            .given(chain)
            .enumerate()
            .find(|(_, entry)| entry.document.real == row.entry.document.real)?;
        let reason = reasons::included(entry) + personal::mark(&entry.document);
        Some(((load_time_label(chain, number, entry), reason), chain.tool))
    };
    group_by_value(answer.chains.iter().filter_map(time_and_reason))
}

/// Says when an agent receives an entry. `number` is the entry's index in `Answer::given`, where hook entries are last.
pub fn load_time_label(chain: &Chain, number: usize, entry: &Entry) -> String {
    if number < chain.documents.len() {
        when(entry.activation)
    } else {
        "by hook".into()
    }
}

/// Groups holders by equal value, in order of first appearance and without duplicates in a group.
pub fn group_by_value<Value: PartialEq, Holder: PartialEq>(
    values: impl Iterator<Item = (Value, Holder)>,
) -> Vec<(Value, Vec<Holder>)> {
    let mut groups: Vec<(Value, Vec<Holder>)> = Vec::new();
    for (value, holder) in values {
        match groups.iter_mut().find(|(known, _)| *known == value) {
            Some((_, holders)) if holders.contains(&holder) => {}
            Some((_, holders)) => holders.push(holder),
            None => groups.push((value, vec![holder])),
        }
    }
    groups
}

/// Returns the document count followed by any alerts, or nothing if there is nothing to report.
///
/// `troubles` are the documents that were meant for the path but do not load.
fn count_and_alerts(
    answer: &Answer,
    troubles: &[&Exclusion],
    format_count: impl Fn(usize) -> String,
    alert_prefix: &str,
) -> Vec<String> {
    let invalid: Vec<_> = answer
        .invalid()
        .map(|(tool, _)| format!("{} tree invalid", tool.name))
        .collect();
    let documents = answer.rows().len();
    // With an invalid tree the number of rules is unknown, so do not report it as zero.
    let is_counted = documents > 0 || invalid.is_empty() && !troubles.is_empty();
    let lost = answer
        .effects
        .iter()
        .filter(|effect| matches!(effect.change, Change::Lost(_)));
    let lost = lost.map(|effect| &effect.document.real).collect::<BTreeSet<_>>().len();
    let alerts = invalid
        .into_iter()
        .chain(trouble_counts(troubles))
        .chain((lost > 0).then(|| format!("{lost} off for you")))
        .map(|alert| format!("{alert_prefix}{alert}"));
    is_counted
        .then(|| format_count(documents))
        .into_iter()
        .chain(alerts)
        .collect()
}

/// Returns the title of a file's code lens, or `None` if there is nothing to report.
pub fn lens_title(answer: &Answer, troubles: &[&Exclusion], agent: Option<&Tool>) -> Option<String> {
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
        troubles,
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
pub fn status(answer: &Answer, troubles: &[&Exclusion]) -> String {
    count_and_alerts(answer, troubles, |documents| count(documents, "rule"), "").join(", ")
}

/// Builds a notice that a tool resolves nothing, with a link to its first problem.
pub fn invalid_notice(tool: &Tool, first: &Exclusion) -> Block {
    let alert = Cell::Alert(format!("{} resolves nothing: its tree is invalid.", tool.name));
    Block::Paragraph(vec![
        alert,
        Cell::Text("See".into()),
        Cell::exclusion(first),
        Cell::Text(format!("({}).", reasons::left_out(first))),
    ])
}

pub fn invalid_notices(answer: &Answer) -> impl Iterator<Item = Block> {
    answer.invalid().map(|(tool, first)| invalid_notice(tool, first))
}

/// Renders the output of `resolve` for one path. `typed` is the path as the user gave it.
pub fn resolution(answer: &Answer, typed: &str) -> Page {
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
        0 => format!("No document governs {}.", code(answer.target.shown())),
        _ => format!("{}.", total(answer)),
    })];
    let command = code(&format!("whichrules explain {}", words::argument(typed)));
    let troubles = trouble_counts(&answer.rejected_documents());
    if !troubles.is_empty() {
        closing.push(Cell::Alert(format!("{}: run {command}.", troubles.join(" and "))));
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
pub fn nothing_found(place: &str) -> Page {
    let row = |loader: &&dyn Loader| {
        vec![
            Cell::Text(format!("  {}", loader.tool().id)),
            Cell::Faint(loader.detected_by()),
        ]
    };
    vec![
        Block::text(format!("Found no instruction documents {place}. Looked for:")),
        Block::List {
            numbered: false,
            rows: tools::ALL.iter().map(row).collect(),
        },
        Block::text("To start, create an `AGENTS.md` there: most agents read it."),
    ]
}
