//! Describes a plan's regressions, which are its unintended effects.

use std::collections::BTreeMap;

use super::diff;
use crate::analysis::compare::diff::{Change, Kind};
use crate::analysis::edit::Unplaced;
use crate::analysis::edit::verify::{Regression, RegressionKind, Weight};
use crate::model::words::{capitalized, code, count, series, shortened, size};
use crate::model::{Code, RealPath, Tool};
use crate::tools;

/// The maximum number of regressions of one weight to describe, unless the user has to accept each of them.
const MOST_SHOWN: usize = 8;

/// Describes a regression in a clause, which refers to the file `edited` as "it".
pub fn clause(regression: &Regression, edited: Option<&RealPath>) -> String {
    let document_name = if Some(&regression.document) == edited {
        "it".to_owned()
    } else {
        code(&regression.document)
    };
    match &regression.kind {
        RegressionKind::Text(change) => changed_text(change, &document_name),
        RegressionKind::Cut { tool, bytes } => {
            format!(
                "{} would read only the first {} of {document_name}",
                tool.name,
                size(*bytes)
            )
        }
        RegressionKind::LoadedTwice(repeat) => format!(
            "{} would get the same text twice, from {} and {}",
            names(&repeat.tools),
            code(&repeat.documents[0]),
            code(&repeat.documents[1])
        ),
        RegressionKind::Ignored => format!("git ignores {document_name}, so no teammate would get its text"),
        RegressionKind::ByAnotherProgram => {
            format!("another program generates {document_name}, and would overwrite the edit")
        }
        RegressionKind::LeavesLeadIn(line) => format!(
            "“{}” introduces the section, and would stay in {document_name}",
            shortened(line, 60)
        ),
        RegressionKind::BreaksLink(link) => {
            format!(
                "the link to {} in {document_name} would no longer lead to its heading",
                code(link)
            )
        }
        RegressionKind::StopsLoading(tool) => format!("{} would no longer load {document_name}", tool.name),
        RegressionKind::LosesScope(tool) => format!("{} would load {document_name} for every file", tool.name),
        RegressionKind::GovernsNothing { tool, files, .. } => {
            format!(
                "{} would load {document_name} for no file, down from {files}",
                tool.name
            )
        }
        RegressionKind::Unproven(tool) => {
            format!(
                "{} would load {document_name} only for matching files, and there may be none",
                tool.name
            )
        }
        RegressionKind::NewFinding(found) => {
            format!(
                "{document_name} would get a new {} ({})",
                found.severity.name(),
                found.message
            )
        }
    }
}

fn changed_text(change: &Change, document_name: &str) -> String {
    let (tools, files) = (names(&change.tools), count(change.files.count, "file"));
    let has_new_lines = change.hunks.iter().any(|[_, new]| !new.is_empty());
    let received = shortened(&change.excerpt, 60);
    match change.kind {
        Kind::Lost => format!("{tools} would lose {document_name} for {files}"),
        Kind::Gained => format!("{tools} would start to load {document_name} for {files}"),
        _ if has_new_lines => format!("{tools} would newly be told \"{received}\" by {document_name}"),
        _ => format!("{tools} would no longer be told \"{received}\" by {document_name}"),
    }
}

fn names(tools: &[&Tool]) -> String {
    series(tools.iter().map(|tool| tool.name), "and")
}

/// Describes the regressions of one weight in a `sync` or `split` plan, each with its cause and remedy.
///
/// Each `Weight::Cost` regression is listed, since `--force` accepts only those that the user was shown.
/// `unplaced` says why a tool was given no file.
pub fn sentences(regressions: &[Regression], weight: Weight, unplaced: &BTreeMap<&str, Unplaced>) -> Vec<String> {
    let wanted = regressions.iter().filter(|regression| regression.weight == weight);
    let (ignored, others): (Vec<_>, Vec<_>) =
        wanted.partition(|regression| matches!(regression.kind, RegressionKind::Ignored));
    let mut all: Vec<String> = others
        .into_iter()
        .flat_map(|regression| sentence(regression, unplaced))
        .collect();
    all.extend(match ignored[..] {
        [] => Vec::new(),
        [only] => sentence(only, unplaced),
        [first, ..] => vec![format!(
            "Git ignores {} of the files to write, such as {}, so no teammate would get their text. Take them out of the ignore file.",
            ignored.len(),
            code(&first.document)
        )],
    });
    if weight == Weight::Cost { all } else { first_few(all) }
}

fn first_few(mut sentences: Vec<String>) -> Vec<String> {
    let more = sentences.split_off(MOST_SHOWN.min(sentences.len())).len();
    sentences.extend((more > 0).then(|| format!("And {more} more like these.")));
    sentences
}

fn sentence(regression: &Regression, unplaced: &BTreeMap<&str, Unplaced>) -> Vec<String> {
    let remedy = match &regression.kind {
        RegressionKind::Text(change) => return text_sentences(change, regression.weight, unplaced),
        RegressionKind::LoadedTwice(_) if regression.weight == Weight::Notice => "",
        RegressionKind::LoadedTwice(_) => " Keep the text in one file that all of them read, such as `AGENTS.md`.",
        RegressionKind::Cut { .. } => " Shorten the text first, or move a part of it with `whichrules split`.",
        RegressionKind::NewFinding(found) if found.code == Code::BrokenImport => " Put it in backticks in the source.",
        RegressionKind::LeavesLeadIn(_) => {
            " Move the section that holds that line, or make the line a part of its heading."
        }
        RegressionKind::BreaksLink(_) => " Update it after the move.",
        RegressionKind::Ignored => " Take it out of the ignore file.",
        RegressionKind::ByAnotherProgram => " Edit that program's source instead.",
        _ => "",
    };
    vec![format!("{}.{remedy}", capitalized(&clause(regression, None)))]
}

fn text_sentences(change: &Change, weight: Weight, unplaced: &BTreeMap<&str, Unplaced>) -> Vec<String> {
    let text_name = match diff::sections(&change.sections).filter(|_| !change.is_whole) {
        Some(sections) => format!("“{sections}” of {}", code(&change.document)),
        None => code(&change.document),
    };
    let example = change
        .files
        .examples
        .first()
        .map(|file| format!(", such as {}", code(file)));
    let files = count(change.files.count, "file") + &example.unwrap_or_default();
    let subject = |tools: &[&Tool]| match (change.is_for_active_tool, tools.len()) {
        (true, _) => names(tools),
        (false, 1) => format!("{}, if it is used,", names(tools)),
        (false, _) => format!("{}, if they are used,", names(tools)),
    };
    if change.hunks.iter().any(|[_, new]| !new.is_empty()) {
        let remedy = if weight == Weight::Notice {
            ""
        } else {
            " Use patterns that every tool reads alike, such as `**/*.sql`."
        };
        return vec![format!(
            "{} would also get {text_name} for {files}.{remedy}",
            subject(&change.tools)
        )];
    }
    let (unplaced_tools, others): (Vec<&Tool>, Vec<&Tool>) =
        change.tools.iter().partition(|tool| unplaced.contains_key(tool.id));
    let unplaced_sentence = |tool: &Tool| {
        let why = why_unplaced(&unplaced[tool.id], tool);
        format!(
            "{} would lose {text_name} for {files}: {why}.{}",
            subject(&[tool]),
            hook_advice(tool)
        )
    };
    let cause = diff::cause(change)
        .map(|cause| format!(": {cause}"))
        .unwrap_or_default();
    let remedy = if weight == Weight::Fatal {
        " Shorten the text first, or raise the limit."
    } else {
        ""
    };
    let other_tools_sentence = (!others.is_empty()).then(|| {
        format!(
            "{} would lose {text_name} for {files}{cause}.{remedy}",
            subject(&others)
        )
    });
    unplaced_tools
        .into_iter()
        .map(unplaced_sentence)
        .chain(other_tools_sentence)
        .collect()
}

/// Returns a sentence that suggests the hook, with a leading space, or an empty string if the tool has no hook.
pub fn hook_advice(tool: &Tool) -> String {
    let hook = tools::by_id(tool.id).and_then(|loader| loader.hook());
    hook.map_or(String::new(), |_| {
        format!(" Set up `whichrules hook {}` to deliver it.", tool.id)
    })
}

/// Returns a clause that says why a plan could not give some text to `tool`.
pub fn why_unplaced(why: &Unplaced, tool: &Tool) -> String {
    match why {
        Unplaced::CannotScope => format!("{} cannot scope text to these files", tool.name),
        Unplaced::PlaceIsTaken(file) => {
            format!(
                "its only place is {}, which is a source, a link or generated: move the text there",
                code(file)
            )
        }
        Unplaced::PlaceIsHidden(file) => {
            format!(
                "it reads {} in place of the file that would hold it: move the text there, or delete that",
                code(file)
            )
        }
        Unplaced::NotUtf8 => "it is not valid UTF-8, so a copy would be garbled: save it as UTF-8".into(),
        Unplaced::OpenCodeBlock => {
            "it leaves a code block open, which would swallow the next document: close it".into()
        }
        Unplaced::PartlyThere(copy) => {
            format!(
                "{} has the text for other files: widen that, since a copy would load twice",
                code(copy)
            )
        }
        Unplaced::HasOwnCopy(copy) => format!("it has its own version in {}", code(copy)),
        Unplaced::Private => "it is private, so it is no source".into(),
        Unplaced::CameFromIt => format!("it was generated from {}'s own rules, so it is no source", tool.name),
        Unplaced::Stale => "it is a stale generated file: sync that first".into(),
        Unplaced::NotForIt => "it is meant for another provider or audience".into(),
    }
}

/// Describes the losses that moving files causes and that no edit can prevent, in one sentence each.
pub fn unavoidable_losses(losses: &[Regression]) -> Vec<String> {
    let sentence = |loss: &Regression| match &loss.kind {
        RegressionKind::Text(change) => format!(
            "{} no longer reaches {} for {}: {}.",
            code(&change.document),
            count(change.files.count, "file"),
            names(&change.tools),
            diff::cause(change).unwrap_or_default()
        ),
        _ => format!("{}.", capitalized(&clause(loss, None))),
    };
    first_few(losses.iter().map(sentence).collect())
}
