//! Describes a plan's regressions, which are its unintended effects. Of the severities, `Fatal`
//! always blocks the plan, `NeedsForce` blocks it unless `--force` is given, and `Notice` is only a warning.

use std::collections::BTreeMap;

use super::diff;
use crate::analysis::compare::diff::{Change, ChangeKind};
use crate::analysis::edit::WhyToolCannotGetText;
use crate::analysis::edit::verify::{Regression, RegressionKind, RegressionSeverity};
use crate::model::words::{code, count, series, shortened, tokens_and_size};
use crate::model::{Code, RealPath, Tool};
use crate::render::agents;
use crate::tools;

/// The maximum number of regressions of one severity to describe, unless the user has to accept each of them.
const MAX_DESCRIBED_REGRESSIONS: usize = 8;

/// Describes a regression in a clause. If the regression is in `edited_file`, the clause calls that file "it".
pub fn clause(regression: &Regression, edited_file: Option<&RealPath>) -> String {
    let document_name = if Some(&regression.document) == edited_file {
        "it".to_owned()
    } else {
        code(&regression.document)
    };
    match &regression.kind {
        RegressionKind::ReceivedTextChanges(change) => text_change_clause(change, &document_name),
        RegressionKind::Cut { tool, bytes } => {
            format!(
                "{} would read only the first {} of {document_name}",
                tool.name,
                tokens_and_size(*bytes)
            )
        }
        RegressionKind::LoadedTwice(repeat) => format!(
            "{} would get the same text twice, from {} and {}",
            tool_names(&repeat.tools),
            code(&repeat.documents[0]),
            code(&repeat.documents[1])
        ),
        RegressionKind::IgnoredByGit => format!("git ignores {document_name}, so no teammate would get its text"),
        RegressionKind::ByAnotherProgram => {
            format!("another program generates {document_name}, and would overwrite the edit")
        }
        RegressionKind::CopiesHiddenText => format!("{document_name} would get hidden text from its source"),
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
        RegressionKind::BreaksYaml(tool) => format!(
            "{document_name} would have invalid YAML in its front matter, which {} reads too",
            tool.name
        ),
        RegressionKind::LosesScope(tool) => format!("{} would load {document_name} for every file", tool.name),
        RegressionKind::GovernsNothing { tool, files, .. } => {
            format!(
                "{} would load {document_name} for no file, down from {files}",
                tool.name
            )
        }
        RegressionKind::PatternsUnverifiable(tool) => {
            format!(
                "{} would load {document_name} only for matching files, and there may be none",
                tool.name
            )
        }
        RegressionKind::NewFinding(diagnostic) => {
            format!(
                "{document_name} would get a new {} ({})",
                diagnostic.severity.name(),
                diagnostic.message
            )
        }
    }
}

fn text_change_clause(change: &Change, document_name: &str) -> String {
    let (tools, files) = (tool_names(&change.tools), count(change.files.count, "file"));
    let has_new_lines = change.hunks.iter().any(|[_, new]| !new.is_empty());
    let excerpt = shortened(&change.excerpt, 60);
    match change.kind {
        ChangeKind::Lost | ChangeKind::Narrowed => format!("{tools} would lose {document_name} for {files}"),
        ChangeKind::Gained => format!("{tools} would start to load {document_name} for {files}"),
        _ if has_new_lines => format!("{tools} would start to get \"{excerpt}\" from {document_name}"),
        _ => format!("{tools} would no longer get \"{excerpt}\" from {document_name}"),
    }
}

fn tool_names(tools: &[&Tool]) -> String {
    series(tools.iter().map(|tool| tool.name), "and")
}

/// Describes the regressions of one severity in a `sync` or `split` plan, each with its cause and remedy.
///
/// Each `RegressionSeverity::NeedsForce` regression is listed, since `--force` accepts only those that the user was shown.
/// `skip_reasons` says, by tool id, why the plan writes no file for a tool.
pub fn sentences(
    regressions: &[Regression],
    weight: RegressionSeverity,
    skip_reasons: &BTreeMap<&str, WhyToolCannotGetText>,
) -> Vec<String> {
    let matching_regressions = regressions.iter().filter(|regression| regression.severity == weight);
    let (git_ignored, others): (Vec<_>, Vec<_>) =
        matching_regressions.partition(|regression| matches!(regression.kind, RegressionKind::IgnoredByGit));
    let mut descriptions: Vec<String> = others
        .into_iter()
        .flat_map(|regression| sentences_with_remedy(regression, skip_reasons))
        .collect();
    descriptions.extend(match git_ignored[..] {
        [] => Vec::new(),
        [only] => sentences_with_remedy(only, skip_reasons),
        [first, ..] => vec![format!(
            "Git ignores {} of the files to write, such as {}, so no teammate would get their text. Remove them from the ignore file.",
            git_ignored.len(),
            code(&first.document)
        )],
    });
    if weight == RegressionSeverity::NeedsForce {
        descriptions
    } else {
        truncate_sentences(descriptions)
    }
}

fn truncate_sentences(mut sentences: Vec<String>) -> Vec<String> {
    let omitted_count = sentences
        .split_off(MAX_DESCRIBED_REGRESSIONS.min(sentences.len()))
        .len();
    sentences.extend((omitted_count > 0).then(|| format!("And {omitted_count} more like these.")));
    sentences
}

fn sentences_with_remedy(regression: &Regression, skip_reasons: &BTreeMap<&str, WhyToolCannotGetText>) -> Vec<String> {
    let remedy = match &regression.kind {
        RegressionKind::ReceivedTextChanges(change) => {
            return text_change_sentences(change, regression.severity, skip_reasons);
        }
        RegressionKind::StopsLoading(tool) if regression.severity == RegressionSeverity::Notice => &format!(
            " If you use it, add `{}` to `to` under `[sync]`, and run `whichrules sync`.",
            tool.id
        ),
        RegressionKind::LoadedTwice(_) if regression.severity == RegressionSeverity::Notice => "",
        RegressionKind::LoadedTwice(_) => " Keep the text in one file that all of them read, such as `AGENTS.md`.",
        RegressionKind::Cut { .. } => " Shorten the text first, or move a part of it with `whichrules split`.",
        RegressionKind::NewFinding(diagnostic) if diagnostic.code == Code::BrokenImport => {
            " Put it in backticks in the source."
        }
        RegressionKind::LeavesLeadIn(_) => {
            " Move the section that holds that line, or make the line a part of its heading."
        }
        RegressionKind::BreaksLink(_) => " Update it after the move.",
        RegressionKind::CopiesHiddenText => " `whichrules check` shows it, and `whichrules check --fix` removes it.",
        RegressionKind::IgnoredByGit => " Remove it from the ignore file.",
        RegressionKind::ByAnotherProgram => " Edit that program's source instead.",
        _ => "",
    };
    vec![format!("{}.{remedy}", agents::capitalized(&clause(regression, None)))]
}

fn text_change_sentences(
    change: &Change,
    weight: RegressionSeverity,
    skip_reasons: &BTreeMap<&str, WhyToolCannotGetText>,
) -> Vec<String> {
    let text_name =
        match diff::summarize_section_titles(&change.section_headings).filter(|_| !change.covers_whole_document) {
            Some(sections) => format!("“{sections}” of {}", code(&change.document)),
            None => code(&change.document),
        };
    let example = change
        .files
        .examples
        .first()
        .map(|file| format!(", such as {}", code(file)));
    let files = count(change.files.count, "file") + &example.unwrap_or_default();
    let subject = |tools: &[&Tool]| match change.is_for_active_tool {
        _ if matches!(tools, [only] if tools::is_convention(only)) => "An agent that reads only `AGENTS.md`".into(),
        true => tool_names(tools),
        false => format!("{} (not set up)", tool_names(tools)),
    };
    if change.hunks.iter().any(|[_, new]| !new.is_empty()) {
        let remedy = if weight == RegressionSeverity::Notice {
            ""
        } else {
            " Use patterns that every agent reads the same way, such as `**/*.sql`."
        };
        return vec![format!(
            "{} would also get {text_name} for {files}.{remedy}",
            subject(&change.tools)
        )];
    }
    let (skipped_tools, other_tools): (Vec<&Tool>, Vec<&Tool>) =
        change.tools.iter().partition(|tool| skip_reasons.contains_key(tool.id));
    let skipped_tool_sentence = |tool: &Tool| {
        let why = describe_skip_reason(&skip_reasons[tool.id], tool);
        format!(
            "{} would lose {text_name} for {files}: {why}.{}",
            subject(&[tool]),
            hook_advice(tool)
        )
    };
    let cause = diff::cause(change)
        .map(|cause| format!(": {cause}"))
        .unwrap_or_default();
    let remedy = if weight == RegressionSeverity::Fatal {
        " Shorten the text first, or raise the limit."
    } else {
        ""
    };
    let other_tools_sentence = (!other_tools.is_empty()).then(|| {
        format!(
            "{} would lose {text_name} for {files}{cause}.{remedy}",
            subject(&other_tools)
        )
    });
    skipped_tools
        .into_iter()
        .map(skipped_tool_sentence)
        .chain(other_tools_sentence)
        .collect()
}

/// Returns a space and a sentence that suggests `whichrules hook`, or an empty string if the tool has no hook.
pub fn hook_advice(tool: &Tool) -> String {
    let hook = tools::by_id(tool.id).and_then(|loader| loader.hook());
    hook.map_or(String::new(), |_| {
        format!(" Set up `whichrules hook {}` to deliver it.", tool.id)
    })
}

/// Returns a clause that says why a plan could not give some text to `tool`.
pub fn describe_skip_reason(why: &WhyToolCannotGetText, tool: &Tool) -> String {
    match why {
        WhyToolCannotGetText::CannotScope => format!("{} cannot limit a rule to these files", tool.name),
        WhyToolCannotGetText::NeedsStartInFolder => {
            format!("{} reads a folder's file only when it is started there", tool.name)
        }
        WhyToolCannotGetText::PlaceIsTaken(file) => {
            format!(
                "the text could only go in {}, which is a source, a link or a generated file: move it there by hand",
                code(file)
            )
        }
        WhyToolCannotGetText::DestinationShadowedBy(file) => {
            format!(
                "it reads {} instead of the file that would hold the text: move the text there, or delete that file",
                code(file)
            )
        }
        WhyToolCannotGetText::NotUtf8 => "it is not valid UTF-8, so a copy would be garbled: save it as UTF-8".into(),
        WhyToolCannotGetText::OpenCodeBlock => {
            "it leaves a code block open, which would swallow the next document: close it".into()
        }
        WhyToolCannotGetText::AlreadyLoadedForSomeFiles(copy) => {
            format!(
                "{} already has the text for some files: widen its scope, since a copy would load twice",
                code(copy)
            )
        }
        WhyToolCannotGetText::HasOwnCopy(copy) => format!("it has its own version in {}", code(copy)),
        WhyToolCannotGetText::Private => "it is private, so it is not copied".into(),
        WhyToolCannotGetText::GeneratedFromTarget => format!(
            "it was generated from {}'s own rules, so it is not copied back",
            tool.name
        ),
        WhyToolCannotGetText::Stale => "it is a stale generated file: sync that first".into(),
        WhyToolCannotGetText::NotMeantForTool => "it is meant for another provider or audience".into(),
    }
}

/// Describes, in one sentence each, the regressions that result from moving files and that no edit can prevent.
pub fn unavoidable_losses(losses: &[Regression]) -> Vec<String> {
    let sentence = |loss: &Regression| match &loss.kind {
        RegressionKind::ReceivedTextChanges(change) => format!(
            "{} no longer reaches {} for {}: {}.",
            code(&change.document),
            count(change.files.count, "file"),
            tool_names(&change.tools),
            diff::cause(change).unwrap_or_default()
        ),
        _ => format!("{}.", agents::capitalized(&clause(loss, None))),
    };
    truncate_sentences(losses.iter().map(sentence).collect())
}
