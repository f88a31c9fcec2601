//! Checks the editing commands and `diff` independently, by comparing raw lines.
//!
//! No line of the user's text may be lost or end up under another heading, and every change to the lines that an
//! agent receives must be reported. `PROPTEST_CASES` sets the number of action sequences, and `WHICHRULES_DOCUMENTS`
//! names a folder of real documents.

mod generate;
mod raw_lines;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;

use super::{Sample, config_with_case_count};
use crate::analysis::compare::diff;
use crate::analysis::edit::rename::{self, Moves};
use crate::analysis::edit::split::{self, outline};
use crate::analysis::edit::sync;
use crate::analysis::edit::unify::{self, decisions::Choice, decisions::Choices};
use crate::analysis::edit::verify::{self, RegressionSeverity};
use crate::analysis::resolve::resolve;
use crate::model::{Filters, Target};
use crate::syntax::path;
use crate::tools;
use generate::{Action, any_actions, any_markdown, any_project};
use raw_lines::{LineWithHeadings, Title, lines_with_headings};

/// Whether `text` has the stamp that `sync` writes.
fn is_generated(text: &str) -> bool {
    text.contains("<!-- whichrules-sync 1 ")
}

/// Returns the text of each Markdown file, by path.
fn documents(sample: &Sample) -> BTreeMap<String, String> {
    let paths = sample
        .paths()
        .into_iter()
        .filter(|file| file.ends_with(".md") || file.ends_with(".mdc"));
    paths.map(|file| (file.clone(), sample.text(&file))).collect()
}

/// Runs an action as the command line would without `--force`. Returns the resulting project, and a map from the old to
/// the new path of each moved file. Returns `None` if the action is refused or has nothing to do.
fn run_action(before: &Sample, action: &Action) -> Option<(Sample, BTreeMap<String, String>)> {
    let view = before.view();
    let mut hand_written = documents(before);
    hand_written.retain(|file, text| !is_generated(text) && !file.ends_with("guide.md"));
    let hand_written = Vec::from_iter(hand_written);
    let after = match action {
        Action::Edit { document, edit, at } => {
            let (file, text) = document.get(&hand_written);
            before.clone().file(file, edit.apply(text, *at))
        }
        Action::Sync { from, to } => {
            let targets: Vec<_> = to
                .iter()
                .filter(|id| *id != from)
                .flat_map(|id| tools::by_id(id))
                .collect();
            let plan = sync::sync(&view, tools::by_id(from)?, &targets).ok()?;
            // `RegressionSeverity::Notice` means that no side effect of the plan is serious enough to need `--force`.
            let would_be_written =
                plan.conflicts.is_empty() && verify::worst(&plan.regressions) == RegressionSeverity::Notice;
            (would_be_written && !plan.changes.is_empty()).then(|| before.clone().changed(&plan.changes))?
        }
        Action::Split {
            document,
            section,
            scope,
        } => {
            let (file, text) = document.get(&hand_written);
            let sections =
                Some(outline::sections_with_subsections(file, text)).filter(|sections| !sections.is_empty())?;
            let scopes = split::parse_scope_globs(&view, &[scope.to_string()])?;
            // As for `sync`, the severity `Notice` means that the plan does not need `--force`.
            let plan = split::split(&view, &*view.text(file)?, section.get(&sections), scopes).ok()?;
            (plan.worst_severity() == RegressionSeverity::Notice).then(|| before.clone().changed(&plan.changes))?
        }
        Action::Rename { from, to } if view.has(from) && !view.has(to) => {
            let reference_updates =
                rename::plan_reference_updates(&Moves::planned(&view, &[(from.to_string(), to.to_string())]), &|_| {
                    true
                });
            let renamed = |old: String| Some((old.clone(), path::join(to, path::relative(from, &old)?)));
            let renames = before.paths().into_iter().filter_map(renamed).collect();
            return Some((
                before.clone().moved(from, to).changed(&reference_updates.changes),
                renames,
            ));
        }
        Action::Rename { .. } => return None,
    };
    Some((after, BTreeMap::new()))
}

/// Returns the lines of `texts` that none of `others` has under the same headings.
fn missing_lines<'a>(
    texts: impl Iterator<Item = &'a String>,
    others: &BTreeMap<String, String>,
) -> Vec<LineWithHeadings> {
    let known: BTreeSet<LineWithHeadings> = others
        .values()
        .flat_map(|text| lines_with_headings(text, Title::Counts))
        .collect();
    texts
        .flat_map(|text| lines_with_headings(text, Title::Counts))
        .filter(|line| !known.contains(line))
        .collect()
}

/// Returns the sections that each tool loads for `file`, as their headings and words.
fn loaded_sections(sample: &Sample, file: &str) -> BTreeMap<&'static str, BTreeSet<(Vec<String>, String)>> {
    let answer = resolve(&sample.view(), &Target::file(file), &Filters::default());
    let sections_of = |text: &str| {
        let mut lines = lines_with_headings(text, Title::DoesNotCount);
        lines.retain(|placed| !placed.line.starts_with("<!--") && !placed.line.starts_with('['));
        let words = |section: &[LineWithHeadings]| {
            let words = section.iter().filter(|placed| !placed.line.starts_with("# "));
            let words = words.flat_map(|placed| placed.line.split_whitespace());
            (
                section[0].headings.clone(),
                words.filter(|word| !["-", "*", "+"].contains(word)).collect::<String>(),
            )
        };
        let sections = lines.chunk_by(|one, next| one.headings == next.headings && !next.line.starts_with("# "));
        sections
            .map(words)
            .filter(|(_, words)| !words.is_empty())
            .collect::<Vec<_>>()
    };
    let tool_and_sections = |chain: &crate::model::Chain| {
        let texts = chain
            .documents
            .iter()
            .map(|entry| &entry.document.text()[..entry.loaded_span().end]);
        (chain.tool.id, texts.flat_map(sections_of).collect())
    };
    answer.chains.iter().map(tool_and_sections).collect()
}

/// Runs `actions` in turn, and checks after each that no line was lost or misplaced and that `diff` reports the
/// changes.
fn check(mut before: Sample, actions: &[Action]) -> Result<(), TestCaseError> {
    for action in actions {
        let Some((after, renames)) = run_action(&before, action) else {
            continue;
        };
        let (mut old, mut new) = (documents(&before), documents(&after));
        // A rename rewrites the paths in documents. Restore the old name, so that those lines compare equal.
        if let Action::Rename { from, to } = action {
            for text in old.values_mut().chain(new.values_mut()) {
                *text = text.replace(path::name(to), path::name(from));
            }
        }
        let failure_context = || format!("{action:?}\nfrom {old:#?}\nto {new:#?}");
        if !matches!(action, Action::Edit { .. }) {
            let lost = missing_lines(old.values().filter(|text| !is_generated(text)), &new);
            prop_assert!(lost.is_empty(), "lost {lost:?} in {}", failure_context());
            let misplaced = missing_lines(new.values(), &old);
            prop_assert!(misplaced.is_empty(), "misplaced {misplaced:?} in {}", failure_context());
        }
        let changes = diff::diff(&before.changes_to(&after, &renames)).by_section;
        for file in before.paths().iter().filter(|file| !old.contains_key(*file)) {
            let (sections_before, sections_after) = (
                loaded_sections(&before, file),
                loaded_sections(&after, renames.get(file).unwrap_or(file)),
            );
            for (tool, sections_before) in sections_before.iter().filter(|(tool, sections_before)| {
                sections_after
                    .get(*tool)
                    .is_some_and(|sections_after| sections_after != *sections_before)
            }) {
                let is_reported = changes
                    .iter()
                    .any(|change| change.tools.iter().any(|known| known.id == *tool));
                let changed: Vec<_> = sections_before.symmetric_difference(&sections_after[tool]).collect();
                prop_assert!(
                    is_reported,
                    "unreported for {tool} and {file}: {changed:?} in {}",
                    failure_context()
                );
            }
        }
        before = after;
    }
    Ok(())
}

/// Unifies a project, keeping both versions wherever copies disagree. Returns `None` if the plan is refused.
fn unified(before: &Sample) -> Option<Sample> {
    let mut choices = Choices::new();
    loop {
        let plan = unify::unify(&before.view(), None, &choices).ok()?;
        if plan.unsettled.iter().any(|disagreement| !disagreement.can_keep_both) {
            return None;
        } else if plan.unsettled.is_empty() {
            let would_be_written =
                plan.conflicts.is_empty() && verify::worst(&plan.regressions) == RegressionSeverity::Notice;
            return would_be_written.then(|| before.clone().changed(&plan.changes));
        }
        choices.extend(
            plan.unsettled
                .into_iter()
                .map(|disagreement| (disagreement.versions, Choice::KeepBoth)),
        );
    }
}

/// Checks that `unify` keeps each line under its own heading, for people and for each agent, and leaves no work.
fn check_unify(before: &Sample) -> Result<(), TestCaseError> {
    let Some(after) = unified(before) else {
        return Ok(());
    };
    let (old, new) = (documents(before), documents(&after));
    let failure_context = || format!("\nfrom {old:#?}\nto {new:#?}");
    // A title may become a heading, and links are rewritten for their new place.
    let placed_lines = |text: &str| -> Vec<(Option<String>, String)> {
        let lines = lines_with_headings(text, Title::DoesNotCount).into_iter();
        let lines = lines.filter(|placed| {
            !placed.line.starts_with("# ") && !placed.line.contains("](") && !placed.line.contains("]: ")
        });
        lines
            .map(|placed| (placed.headings.last().cloned(), placed.line))
            .collect()
    };
    let missing = |old_texts: Vec<&str>, new_texts: Vec<&str>| {
        let known: BTreeSet<_> = new_texts.into_iter().flat_map(placed_lines).collect();
        let known_lines: BTreeSet<_> = known.iter().map(|(_, line)| line).collect();
        let is_missing = |placed: &(Option<String>, String)| {
            !(known.contains(placed) || placed.0.is_none() && known_lines.contains(&placed.1))
        };
        Vec::from_iter(old_texts.into_iter().flat_map(placed_lines).filter(is_missing))
    };
    let hand_written = new.values().filter(|text| !is_generated(text));
    let lost = missing(
        old.values().map(String::as_str).collect(),
        hand_written.map(String::as_str).collect(),
    );
    prop_assert!(lost.is_empty(), "lost {lost:?} in {}", failure_context());
    for file in before.paths().iter().filter(|file| !old.contains_key(*file)) {
        let old_answer = resolve(&before.view(), &Target::file(file), &Filters::default());
        // An agent's last file of its own may be gone, so each is asked for by name.
        let tools = Some(old_answer.chains.iter().map(|chain| chain.tool.id).collect());
        let new_answer = resolve(
            &after.view(),
            &Target::file(file),
            &Filters {
                tools,
                ..Filters::default()
            },
        );
        for old_chain in old_answer
            .chains
            .iter()
            .filter(|chain| old_answer.is_tool_active(chain.tool))
        {
            let new_chain = new_answer.chains.iter().filter(|chain| chain.tool == old_chain.tool);
            let new_texts = new_chain
                .flat_map(|chain| &chain.documents)
                .map(|entry| entry.document.text());
            let mut lost = missing(
                old_chain.documents.iter().map(|entry| entry.document.text()).collect(),
                new_texts.collect(),
            );
            // A comment must stay in the project, but `sync` gives no agent a copy of a rule that has nothing else.
            lost.retain(|(_, line)| !line.starts_with("<!--"));
            prop_assert!(
                lost.is_empty(),
                "{} lost {lost:?} for {file} in {}",
                old_chain.tool.id,
                failure_context()
            );
        }
    }
    let again = unified(&after).map(|again| documents(&again));
    prop_assert!(
        again.as_ref() == Some(&new),
        "a second run gives {again:#?} in {}",
        failure_context()
    );
    Ok(())
}

/// Picks a page of the user guides, or a file from the folder that `WHICHRULES_DOCUMENTS` names.
#[expect(clippy::disallowed_methods, reason = "the documents are input for a test")]
fn any_real_document() -> impl Strategy<Value = String> {
    let folder =
        std::env::var("WHICHRULES_DOCUMENTS").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/guides").into());
    let files: BTreeSet<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let texts: Vec<String> = files.iter().flat_map(fs::read_to_string).collect();
    prop::sample::select(texts)
}

proptest! {
    #![proptest_config(config_with_case_count(200))]

    #[test]
    fn unify_keeps_every_line(project in any_project(any_markdown())) {
        check_unify(&generate::sample(&project))?;
    }

    #[test]
    fn generated_documents_keep_their_lines(project in any_project(any_markdown()), actions in any_actions()) {
        check(generate::sample(&project), &actions)?;
    }
}

proptest! {
    #![proptest_config(config_with_case_count(30))]

    #[test]
    fn real_documents_keep_their_lines(project in any_project(any_real_document()), actions in any_actions()) {
        check(generate::sample(&project), &actions)?;
    }
}
