//! Describes what blocks a `sync`, which copies the rules of a source tool to target tools, and how the tools still
//! differ after it.

use super::regression::describe_skip_reason;
use crate::analysis::compare::drift::skills::SkillGap;
use crate::analysis::edit::WhyToolCannotGetText;
use crate::analysis::edit::sync::{
    Conflict, FutureFile, RemainingDifference, SyncPlan, TargetReport, WhySourceRulesAreUnknown,
};
use crate::analysis::resolve::absence::Absence;
use crate::model::words::{code, count, with_thousands_commas};
use crate::model::{Evidence, Extent, NamedPath, RealPath, Tool};
use crate::render::page::{Block, Cell, Page};
use crate::render::reasons::exclusion_detail;
use crate::render::{absence, reasons};
use crate::tools;

const MAX_ROWS: usize = 8;

fn truncated_list(mut rows: Vec<Vec<Cell>>) -> Page {
    let omitted_count = rows.split_off(MAX_ROWS.min(rows.len())).len();
    let list = (!rows.is_empty()).then_some(Block::List { numbered: false, rows });
    list.into_iter()
        .chain((omitted_count > 0).then(|| Block::faint(format!("And {omitted_count} more."))))
        .collect()
}

/// Describes why `sync` will not overwrite `file`, and what to do about it. `is_forced` says whether `--force` was
/// given.
pub fn conflict(file: &str, conflict: &Conflict, is_forced: bool) -> String {
    let file = code(file);
    let cause = match conflict {
        Conflict::NotGenerated => "was not written by `sync`",
        Conflict::Edited => "was edited since it was generated",
        Conflict::UnreadableSource => "holds the copy of a source that has errors or is not checked out",
        Conflict::Unreadable => return format!("{file} is in the way, and is not a text file. Move it."),
        Conflict::NearCopy { source, .. } => {
            return format!(
                "{file} is a hand-written copy of {} that differs, so the agent would get both. Make the two agree, or delete that text from {file}.",
                code(source)
            );
        }
        Conflict::ReliedOn(other) => {
            return format!(
                "{file} is generated and would lose its text, but {} imports it or links to it. Delete its `whichrules-sync` line to maintain the file by hand, or remove that import or link.",
                code(other)
            );
        }
    };
    let remedy = match is_forced {
        true => "`--force` replaces it only if git has its current text: commit it first",
        false if *conflict == Conflict::UnreadableSource => {
            "Fix or fetch that source, or discard its copy with `sync --force`"
        }
        false => "Move what you want to keep into the source, then run `sync --force`",
    };
    format!("{file} {cause}. {remedy}.")
}

/// Renders what still differs after the plan is applied, and why.
pub fn page(sync: &SyncPlan, source: &Tool) -> Page {
    let mut page: Page = sync
        .remaining_differences_by_target
        .iter()
        .flat_map(|report| target_blocks(report, source))
        .collect();
    let text_row = |text: String| vec![Cell::Text(text)];
    let kept_file_sentence = |file: &RealPath| {
        format!(
            "{} stays as it is, because its source has errors, is stale or is not checked out.",
            code(file)
        )
    };
    page.extend(truncated_list(
        sync.copies_kept_for_unreadable_sources
            .iter()
            .map(kept_file_sentence)
            .map(text_row)
            .collect(),
    ));
    let private_file_sentence =
        |file: &NamedPath| format!("Not copied: {}, which is personal, ignored or untracked.", code(file));
    page.extend(truncated_list(
        sync.private.iter().map(private_file_sentence).map(text_row).collect(),
    ));
    if sync.manual_rule_count > 0 {
        page.push(Block::faint(format!(
            "Not copied: {} that {} does not load automatically. `whichrules list` says why.",
            count(sync.manual_rule_count, "rule"),
            source.name
        )));
    }
    page
}

/// Returns one line that says whether a target tool loads the same rules as the source tool after the plan.
pub fn verdict(report: &TargetReport, source: &Tool) -> String {
    let (target, source, files) = (report.tool.name, source.name, count(report.files, "file"));
    match (
        report.differing_files,
        report.missed_skills.len() + report.differing_skills.len(),
    ) {
        (0, 0) => format!("{target} gets the same rules as {source}, for all {files}"),
        (0, skills) => format!(
            "{target} gets the same rules as {source}, for all {files}, but differs in {}",
            count(skills, "skill")
        ),
        (differing_files, _) => format!(
            "{target} still differs from {source} for {} of {files}",
            with_thousands_commas(differing_files as u64)
        ),
    }
}

/// Renders how one target tool differs from the source tool. A gap is text that only one of the two loads.
fn target_blocks(report: &TargetReport, source: &Tool) -> Page {
    let (tool, mut page) = (report.tool, vec![Block::Heading(verdict(report, source))]);
    let row = |verb: &str, gap: &RemainingDifference, why: String| {
        let files = count(gap.files.count, "file");
        vec![
            Cell::Text(verb.into()),
            Cell::file(&gap.document, 1),
            Cell::Text(files),
            Cell::Text(why),
        ]
    };
    let missed_text_row = |gap: &RemainingDifference| {
        // If the plan could not copy the document to this tool, give the reason for that.
        let why = match (report.why_sources_were_not_synced.get(&gap.real), &gap.why) {
            (Some(why), _) => describe_skip_reason(why, tool),
            (None, Absence::NotADocumentForTool) if !can_scope(tool) => {
                "it reads a folder's rules only when it is started there".into()
            }
            (None, Absence::NotADocumentForTool) => "no copy of it applies to these files".into(),
            (None, why) => absence::clause(why),
        };
        row("misses", gap, why)
    };
    let extra_text_row = |gap: &RemainingDifference| {
        let why = match gap.is_copy {
            true => format!("{} cannot scope it as narrowly", tool.name),
            _ if gap.why == Absence::NotADocumentForTool => format!("{} does not read it", source.name),
            _ => format!("for {}, {}", source.name, absence::clause(&gap.why)),
        };
        row("also gets", gap, why)
    };
    page.extend(truncated_list(report.missed.iter().map(missed_text_row).collect()));
    page.extend(truncated_list(report.extra.iter().map(extra_text_row).collect()));
    let skill_row =
        |verb: &str, file: &str, why: String| vec![Cell::Text(verb.into()), Cell::file(file, 1), Cell::Text(why)];
    let missed_skill_row = |gap: &SkillGap| {
        let exclusion = gap.misses.iter().find_map(|miss| miss.why.as_ref());
        let why = match exclusion {
            Some(exclusion) => exclusion_detail(exclusion),
            None if !gap.folder.is_empty() => "`sync` copies only the skills at the project's root".into(),
            None => "`sync` does not copy a skill that is private, excluded or hidden from the model".into(),
        };
        skill_row("misses", &gap.document, why)
    };
    let differing_skill_row = |[one, other]: &[RealPath; 2]| {
        skill_row(
            "differs",
            one,
            format!("the skill in {} has the same name but different text", code(other)),
        )
    };
    page.extend(truncated_list(
        report
            .missed_skills
            .iter()
            .map(missed_skill_row)
            .chain(report.differing_skills.iter().map(differing_skill_row))
            .collect(),
    ));
    // `Evidence` is ordered from the most reliable, so these tools are known only from documentation or reports.
    for untested_tool in [source, tool]
        .into_iter()
        .filter(|tool| tool.evidence > Evidence::Source)
    {
        page.push(Block::faint(format!(
            "{} itself was not tested: this result is based on {}.",
            untested_tool.name, untested_tool.modelled_version
        )));
    }
    // The tools may agree on every existing file, and yet differ on a file that is created later.
    let future_file_row = |file: &FutureFile| {
        let verb = if file.only_copy_loads { "also get" } else { "miss" };
        vec![Cell::Faint(format!(
            "A new file such as {} would {verb} {}.",
            code(&file.path),
            code(&file.source)
        ))]
    };
    page.extend(truncated_list(
        report.future_files.iter().map(future_file_row).collect(),
    ));
    if report
        .why_sources_were_not_synced
        .values()
        .any(|why| *why == WhyToolCannotGetText::CannotScope)
        || !can_scope(tool)
            && report
                .missed
                .iter()
                .any(|gap| !report.why_sources_were_not_synced.contains_key(&gap.real))
    {
        page.push(Block::text(hook_advice(tool)));
    }
    page
}

/// Whether the tool can limit a rule to a part of the project.
fn can_scope(tool: &Tool) -> bool {
    tools::by_id(tool.id).is_some_and(|loader| loader.narrowest_extent() > Extent::Everywhere)
}

/// Suggests `whichrules hook` or `whichrules mcp` for delivering the scoped rules that a tool cannot express itself.
fn hook_advice(tool: &Tool) -> String {
    match tools::by_id(tool.id).and_then(|loader| loader.hook()) {
        Some(_) => format!("Rules for only some files are not copied into its root file. The hook can deliver them: `whichrules hook {}`.", tool.id),
        None => "Rules for only some files are not copied into its root file. whichrules has no hook for it, but `whichrules mcp` can serve them.".into(),
    }
}

/// Describes why the source tool's rules cannot be synced at all.
pub fn obstacle(obstacle: &WhySourceRulesAreUnknown, source: &Tool) -> String {
    match obstacle {
        WhySourceRulesAreUnknown::SourceLoadsNoDocuments(first_problem) => format!(
            "{} loads no documents, because of {} ({}): run `whichrules check`",
            source.name,
            code(&first_problem.document.path),
            reasons::exclusion_reason(first_problem)
        ),
        WhySourceRulesAreUnknown::LinkAsText(link) => format!(
            "{} lacks some of its rules here, because {} is a link that git checked out as text: {}",
            source.name,
            code(link),
            tools::RESTORE_LINKS
        ),
    }
}
