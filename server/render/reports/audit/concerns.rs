//! Sorts what the audit found into kinds of problem, each with all its cases.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::describe_usage;
use crate::analysis::compare::drift::Drift;
use crate::analysis::compare::drift::losses::{self, DocumentLoss, Loss};
use crate::analysis::compare::drift::skills::SkillGap;
use crate::analysis::report::audit::{Audit, BudgetUse};
use crate::analysis::report::list::Listed;
use crate::db::View;
use crate::model::words::{code, count, format_token_estimate, series, singular_or_plural};
use crate::model::{Diagnostic, Exclusion, LeftOut, Severity};
use crate::render::reports::{drift, skill_gaps};
use crate::render::{agents, misses, reasons};
use crate::syntax::lines::{LineIndex, Unit};

/// The percentage of a size limit at which its use is reported as a concern.
const NEARLY_FULL_PERCENT: u64 = 75;

/// A kind of problem that the audit reports.
pub struct Concern {
    /// The stable name of this kind of problem in the JSON output.
    pub kind: &'static str,
    /// The number of findings, documents or skills that have this problem.
    pub count: usize,
    pub headline: String,
    /// The places that have the problem, the worst first. Never empty.
    pub cases: Vec<Case>,
    /// The command that lists every case.
    pub command: String,
    /// What the command shows beyond the cases, if anything.
    pub command_shows: Option<&'static str>,
    /// How much text agents do not get because of the problem.
    lost_bytes: u64,
}

/// A place that has a problem.
pub struct Case {
    pub file: String,
    pub line: usize,
    pub detail: String,
    pub advice: Option<String>,
}

/// Returns the audit's concerns. Those that lose the most text come first.
pub fn all(audit: &Audit) -> Vec<Concern> {
    let view = &audit.drift.view;
    let mut concerns: Vec<Concern> = [
        errors(view, &audit.errors),
        unreached_rules(&audit.unreached),
        cuts(view, &audit.truncation_findings),
        missed_text(&audit.drift),
        drifted_copies(&audit.drift),
        missed_skills(&audit.drift),
        repeated_text(&audit.drift),
        Concern::of_findings(
            view,
            "warnings",
            &audit.warnings,
            count(audit.warnings.len(), "warning"),
        ),
    ]
    .into();
    // A budget without a key is the tool's own limit. If a tool truncates documents, the `cut` concern covers that.
    let is_reported = |budget: &&BudgetUse| {
        budget.percent() >= NEARLY_FULL_PERCENT
            && (budget.whichrules_toml_key.is_some() || audit.truncation_findings.is_empty())
    };
    concerns.extend(audit.budgets.iter().filter(is_reported).map(nearly_full));
    concerns.retain(|concern| !concern.cases.is_empty());
    concerns.sort_by_key(|concern| (concern.kind != "errors", Reverse(concern.lost_bytes)));
    concerns
}

impl Concern {
    fn new(kind: &'static str, headline: String, cases: Vec<Case>, command: &str) -> Self {
        Self {
            kind,
            count: cases.len(),
            headline,
            cases,
            command: command.into(),
            command_shows: None,
            lost_bytes: 0,
        }
    }

    fn of_findings(view: &View, kind: &'static str, findings: &[Diagnostic], headline: String) -> Self {
        let mut cases = Vec::new();
        for same_file in findings.chunk_by(|a, b| a.path == b.path) {
            let text = view.inspect_text(&same_file[0].path, str::to_owned).unwrap_or_default();
            let lines = LineIndex::new(&text, Unit::Byte);
            cases.extend(same_file.iter().map(|finding| Case {
                file: finding.path.to_string(),
                line: lines.position(finding.span.start).0 + 1,
                detail: finding.message.to_string(),
                advice: finding.help.clone(),
            }));
        }
        // Only the first few cases are shown at once, so each kind of finding gets a turn before any gets a second.
        let mut seen_codes = BTreeSet::new();
        let is_repeat = |finding: &Diagnostic| !seen_codes.insert(finding.code.name());
        let mut in_turns: Vec<(bool, Case)> = findings.iter().map(is_repeat).zip(cases).collect();
        in_turns.sort_by_key(|(is_repeat, _)| *is_repeat);
        let cases = in_turns.into_iter().map(|(_, case)| case).collect();
        Self::new(kind, headline, cases, "whichrules check")
    }
}

fn file_count(findings: &[Diagnostic]) -> usize {
    findings
        .iter()
        .flat_map(Diagnostic::files)
        .collect::<BTreeSet<_>>()
        .len()
}

fn errors(view: &View, findings: &[Diagnostic]) -> Concern {
    let files = file_count(findings);
    let headline = format!(
        "{} {} an error that stops loading",
        count(files, "file"),
        singular_or_plural(files, "has", "have")
    );
    Concern::of_findings(view, "errors", findings, headline)
}

fn cuts(view: &View, findings: &[Diagnostic]) -> Concern {
    let files = file_count(findings);
    let headline = format!(
        "{} {} too long, so an agent stops reading early",
        count(files, "document"),
        singular_or_plural(files, "is", "are")
    );
    let bytes_after_cut = |finding: &Diagnostic| {
        view.text(&finding.path)
            .map_or(0, |source| source.text.len().saturating_sub(finding.span.start))
    };
    // A finding of severity `Info` is about a tool that is not in use, so its bytes do not count as lost.
    let for_agents_in_use = findings.iter().filter(|finding| finding.severity <= Severity::Warning);
    Concern {
        lost_bytes: for_agents_in_use.map(bytes_after_cut).sum::<usize>() as u64,
        ..Concern::of_findings(view, "cut", findings, headline)
    }
}

/// Reports the rules that were meant to load but govern no file.
fn unreached_rules(rules: &[Listed]) -> Concern {
    let case = |Listed {
                    document,
                    why_left_out: state,
                    ..
                }: &Listed| {
        let exclusion = Exclusion {
            document: document.clone(),
            reason: state.clone()?,
        };
        let is_dead_pattern =
            matches!(exclusion.reason, LeftOut::NoMatch(_)) && exclusion.misread_front_matter_diagnostic().is_none();
        let (detail, advice) = match is_dead_pattern {
            true => (
                format!("No file matches {}", code(&reasons::scope(document))),
                Some("correct the pattern, or delete the rule".into()),
            ),
            false => (
                agents::capitalized(&reasons::exclusion_detail(&exclusion)),
                misses::advice_for_exclusion(&exclusion),
            ),
        };
        Some(Case {
            file: document.path.to_string(),
            line: exclusion.line_of_cause(),
            detail,
            advice,
        })
    };
    let headline = format!(
        "{} {} for any file",
        count(rules.len(), "rule document"),
        singular_or_plural(rules.len(), "does not load", "do not load")
    );
    Concern {
        lost_bytes: rules.iter().map(|listed| listed.document.bytes).sum(),
        ..Concern::new(
            "unreached",
            headline,
            rules.iter().filter_map(case).collect(),
            "whichrules list --unreached",
        )
    }
}

/// Reports the text that some agents load and others do not, with one case for each agent.
fn missed_text(drift: &Drift) -> Concern {
    let mut losses = losses::by_agent(drift);
    // What an agent cannot load in any way is no mistake of the project's.
    for loss in &mut losses {
        loss.documents.retain(|document| document.cause.can_be_closed());
    }
    losses.retain(|loss| loss.tool_is_active_or_loads_pointer && !loss.documents.is_empty());
    losses.sort_by_cached_key(|loss| Reverse(loss.bytes()));
    let case = |loss: &Loss| {
        let (largest, documents) = (&loss.documents[0], loss.document_count());
        let (gap, tool) = (largest.gaps[0], loss.tool.name);
        let describe =
            |document: &DocumentLoss| drift::why_and_advice(drift, document.gaps[0], loss.tool, document.cause);
        let (why, advice) = describe(largest);
        let alike = loss.documents.iter().filter(|document| describe(document).0 == why);
        let alike: BTreeSet<_> = alike.map(|document| &document.gaps[0].document).collect();
        let what = match documents {
            1 if gap.covers_whole_document => "this document".into(),
            1 => "the sections that only this document has".into(),
            _ => format!("this and {}", count(documents - 1, "more document")),
        };
        let mut detail = format!("{tool} misses {what} ({}). ", format_token_estimate(loss.bytes()));
        detail += &match alike.len() {
            all if all == documents => agents::capitalized(&why),
            some => format!("For {some} of them, {why}. `whichrules drift` has the other causes"),
        };
        Case {
            file: gap.document.to_string(),
            line: gap.line,
            detail,
            advice,
        }
    };
    let names = series(losses.iter().map(|loss| loss.tool.name), "and");
    let headline = format!(
        "{names} {} rules that other agents get",
        singular_or_plural(losses.len(), "misses", "miss")
    );
    let documents = losses
        .iter()
        .flat_map(|loss| &loss.documents)
        .map(|document| &document.gaps[0].document);
    let count = documents.collect::<BTreeSet<_>>().len();
    Concern {
        count,
        command_shows: (count > losses.len()).then_some("every document that each agent misses"),
        lost_bytes: losses.first().map_or(0, Loss::bytes),
        ..Concern::new("gaps", headline, losses.iter().map(case).collect(), "whichrules drift")
    }
}

/// Reports the skills that some tools list for their model and others do not.
fn missed_skills(drift: &Drift) -> Concern {
    let gaps = skill_gaps::missed(drift);
    let case = |gap: &&SkillGap| {
        let miss = gap.misses.iter().find(|miss| miss.is_active)?;
        let tools = series(
            gap.misses
                .iter()
                .filter(|miss| miss.is_active)
                .map(|miss| miss.tool.name),
            "and",
        );
        let detail = format!("{tools} cannot use it: {}", skill_gaps::cause(gap, miss));
        Some(Case {
            file: gap.document.to_string(),
            line: skill_gaps::line_of_cause(gap, miss),
            detail,
            advice: skill_gaps::advice(gap, miss),
        })
    };
    let headline = format!(
        "{} {} not available to every agent",
        count(gaps.len(), "skill"),
        singular_or_plural(gaps.len(), "is", "are")
    );
    Concern::new(
        "skills",
        headline,
        gaps.iter().filter_map(case).collect(),
        "whichrules drift --all",
    )
}

/// Reports the pairs of documents that are copies of each other but differ in some lines.
fn drifted_copies(drift: &Drift) -> Concern {
    let mut pairs: Vec<_> = drift
        .duplicates
        .drifted_copies
        .iter()
        .map(|copies| (copies.differing_line_count(), copies))
        .collect();
    pairs.sort_by_key(|(differing_lines, _)| Reverse(*differing_lines));
    let cases = pairs.iter().map(|(differing_lines, copies)| Case {
        file: copies.documents[0].to_string(),
        line: 1,
        detail: format!(
            "It differs from {} in {}",
            code(&copies.documents[1]),
            count(*differing_lines, "line")
        ),
        advice: Some(drift::copy_advice(copies)),
    });
    let headline = format!(
        "{} of copies no longer {}",
        count(pairs.len(), "pair"),
        singular_or_plural(pairs.len(), "agrees", "agree")
    );
    Concern {
        command_shows: Some("the lines"),
        ..Concern::new("copies", headline, cases.collect(), "whichrules drift")
    }
}

/// Reports the pairs of documents from which a tool loads the same text twice.
fn repeated_text(drift: &Drift) -> Concern {
    let mut repeats = Vec::from_iter(&drift.duplicates.repeats);
    repeats.sort_by_key(|repeat| Reverse(repeat.bytes));
    let cases = repeats.iter().map(|repeat| Case {
        file: repeat.documents[0].to_string(),
        line: 1,
        detail: format!(
            "It shares {} with {}, and both are loaded by {}",
            format_token_estimate(repeat.bytes as u64),
            code(&repeat.documents[1]),
            agents::names(&repeat.tools)
        ),
        advice: Some(drift::REPEAT_ADVICE.into()),
    });
    Concern::new(
        "repeats",
        "Some text loads twice".into(),
        cases.collect(),
        "whichrules drift --all",
    )
}

fn nearly_full(budget: &BudgetUse) -> Concern {
    let state = if budget.used > budget.bytes { "over" } else { "close to" };
    let case = Case {
        file: budget.largest.to_string(),
        line: 1,
        detail: format!(
            "{}, and this is the largest document",
            describe_usage(budget, budget.tool.name)
        ),
        advice: Some(misses::advice_to_shorten(&budget.largest)),
    };
    let headline = format!("{} is {state} a size limit", budget.tool.name);
    Concern::new(
        "budget",
        headline,
        vec![case],
        &format!("whichrules map --tool {}", budget.tool.id),
    )
}
