//! Renders the questions and the outcome of `unify`.

use crate::analysis::compare::diff::StartupBytes;
use crate::analysis::edit::sync::Conflict;
use crate::analysis::edit::unify::decisions::Disagreement;
use crate::analysis::edit::unify::{UnifyPlan, UnifyRefusal, WhyKept};
use crate::model::words::{code, count, format_token_estimate};
use crate::model::{FileChange, RealPath};
use crate::render::hunks;
use crate::render::page::{Block, Cell, Page};
use crate::syntax::markdown::stamp;
use crate::tools;

pub fn refusal(refusal: &UnifyRefusal) -> String {
    match refusal {
        UnifyRefusal::NoAgents => "this project shows no sign of any agent: name yours with `--tool`".into(),
        UnifyRefusal::SourceRulesAreUnknown(tool, why) => super::sync::obstacle(why, tool),
    }
}

/// Returns a sentence for each conflict, and for each file that would lose text that git does not have.
pub fn obstacles(plan: &UnifyPlan, uncommitted: &[&RealPath]) -> Vec<String> {
    let conflicts = plan.conflicts.iter().map(|(file, why)| conflict(file, why));
    conflicts
        .chain(uncommitted.iter().map(|file| not_committed(file)))
        .collect()
}

pub fn not_committed(file: &str) -> String {
    format!("Git does not have the current text of {}. Commit it first.", code(file))
}

fn conflict(file: &str, conflict: &Conflict) -> String {
    match conflict {
        Conflict::NotGenerated => format!(
            "{} is where `unify` must write, and no agent in use loads it as a shared rule. Rename it.",
            code(file)
        ),
        Conflict::Edited => format!(
            "{} was edited since it was generated. Move the edit to its source, or delete its `whichrules-sync` line.",
            code(file)
        ),
        other => super::sync::conflict(file, other, /* is_forced */ false),
    }
}

/// Shows the lines in which two versions differ. `newer` is the index of the one that git says was changed last.
pub fn disagreement(disagreement: &Disagreement, newer: Option<usize>) -> Page {
    let [one, other] = disagreement.versions.each_ref().map(|version| code(&version.file));
    let age = newer.map_or("Git does not show which is newer.".into(), |newer| {
        format!("{} is newer.", [&one, &other][newer])
    });
    let mut page = vec![Block::Heading(format!(
        "{one} and {other} disagree on {}. {age}",
        disagreement.subject
    ))];
    page.extend(differing_lines(disagreement, [0, 1]));
    page
}

/// Renders the differing lines. `order` has the index of the version to mark with `-`, and then of that with `+`.
fn differing_lines(disagreement: &Disagreement, order: [usize; 2]) -> Page {
    let sides = order.map(|side| hunks::LabelledText {
        name: &disagreement.versions[side].file,
        file: Some(&disagreement.versions[side].file),
    });
    let lines = Vec::from_iter(
        disagreement
            .hunks
            .iter()
            .map(|hunk| order.map(|side| hunk[side].clone())),
    );
    hunks::render_line_pairs(&lines, sides, usize::MAX)
}

/// Says what the user chose against, what stays where it is, and what each agent loads before and after.
pub fn outcome(plan: &UnifyPlan) -> Page {
    let mut page = Page::new();
    for (disagreement, kept) in &plan.settled {
        let order = [1 - kept, *kept];
        let [dropped, kept] = order.map(|side| code(&disagreement.versions[side].file));
        page.push(Block::Heading(format!(
            "For {}, the version of {kept} (+) stays. Git still has that of {dropped} (-).",
            disagreement.subject
        )));
        page.extend(differing_lines(disagreement, order));
    }
    if !plan.kept.is_empty() {
        let row = |(file, why): (&RealPath, &WhyKept)| vec![Cell::file(file, 1), Cell::Text(why_kept(why))];
        page.extend([
            Block::Heading("Left as it is".into()),
            Block::list(plan.kept.iter().map(row).collect()),
        ]);
    }
    let row = |startup: &StartupBytes| {
        let [before, after] = [startup.before, startup.after].map(|bytes| Cell::Text(format_token_estimate(bytes)));
        vec![Cell::Text(startup.tool.name.into()), before, after]
    };
    let agents = plan
        .startup_bytes_by_tool
        .iter()
        .filter(|startup| !tools::is_convention(startup.tool));
    page.push(Block::Heading("What each agent always loads".into()));
    page.push(Block::Table {
        header: ["Agent", "Before", "After"].map(String::from).into(),
        rows: agents.map(row).collect(),
    });
    page.extend(closing_sentences(plan).into_iter().map(Block::Closing));
    page
}

/// Says how much less there is to keep by hand, where to edit from now on, and whether the agents still differ.
pub fn closing_sentences(plan: &UnifyPlan) -> Vec<String> {
    let mut sentences = Vec::new();
    let line_count = |text: &str| {
        if stamp::find(text).is_some() {
            0
        } else {
            text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).count()
        }
    };
    let documents = || {
        plan.changes
            .iter()
            .filter(|change| change.file.as_str() != crate::db::CONFIG_FILE)
    };
    let total = |text_of: fn(&FileChange) -> &str| documents().map(|change| line_count(text_of(change))).sum::<usize>();
    let lines_before = total(|change| change.before.as_deref().unwrap_or_default());
    let saved_lines = lines_before.saturating_sub(total(|change| &change.after));
    let mut summary = Vec::from_iter(
        (saved_lines > 0).then(|| format!("That is {} less to keep by hand.", count(saved_lines, "line"))),
    );
    if !plan.changes.is_empty() {
        let shared_file = if plan.has_shared_file { "`AGENTS.md` and " } else { "" };
        summary.push(format!(
            "From now on, edit {shared_file}{}'s rules, and run `whichrules sync`.",
            plan.source.name
        ));
        sentences.push(summary.join(" "));
    }
    sentences.extend(
        plan.leaves_drift
            .then(|| "The agents still differ in some rules: `whichrules drift` says which, and why.".into()),
    );
    sentences
}

fn why_kept(why: &WhyKept) -> String {
    let reason = match why {
        WhyKept::ByAnotherProgram => "another program generates it",
        WhyKept::ReachedByLinkOrImport => "a link or an import leads to it, or takes its place",
        WhyKept::NotUtf8 => "it is not UTF-8",
        WhyKept::UnclosedCodeBlock => "it has a code block that is never closed",
        WhyKept::WouldBreakMarkup => "a merge would break a footnote, a link label or a generated block",
        WhyKept::CannotBeTranslated => "another format cannot express its patterns, keys or variables",
        WhyKept::HasUnmovableFile(file) => &format!(
            "{} is binary, huge, ignored or a link: move the skill with `git mv`",
            code(file)
        ),
        WhyKept::HasDifferingFile(file) => &format!(
            "{} differs from the other copy in text or mode: make the two equal",
            code(file)
        ),
        WhyKept::HasScript => "its script would no longer be executable: move it with `git mv`",
        WhyKept::UsedBy(file) => &format!(
            "{} may use its files: move it with `git mv`, and update that file",
            code(file)
        ),
        WhyKept::HeldByRelativePath(file) => &format!("a move would break a path with `../` in {}", code(file)),
        WhyKept::OnlyOnRequest => "it is used only on request, which each agent records in its own way",
        WhyKept::OnlyForOtherAgent(tool) => &format!("it is for {}, which is not among the agents in use", tool.name),
        WhyKept::NestedSkill => "it is not directly in a skills folder at the root",
    };
    reason.to_owned()
}
