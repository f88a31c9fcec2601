//! Defines the JSON output of the `drift` command.

use serde::Serialize;

use super::shared::tool_ids;
use crate::analysis::compare::drift::skills::SkillGap;
use crate::analysis::compare::drift::{Drift, Gap};
use crate::analysis::compare::duplicates::DifferingCopies;
use crate::render::misses::Missed;
use crate::render::reports::skill_gaps;

/// The output of `drift`.
#[derive(Serialize)]
pub struct DriftJson {
    gaps: Vec<GapJson>,
    copies: Vec<CopiesJson>,
    repeats: Vec<RepeatJson>,
}

/// A text or a skill that some tools load and others do not.
#[derive(Serialize)]
struct GapJson {
    document: String,
    /// `skill` for a skill, and absent for the text of a document.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    section: Option<String>,
    /// The ids of the tools that load the text or skill.
    reaches: Vec<&'static str>,
    /// The ids of the tools that do not load it.
    misses: Vec<&'static str>,
    /// The number of project files for which the tools differ. `examples` names a few of those files.
    files: usize,
    examples: Vec<String>,
    cause: String,
    /// Whether the gap makes `drift --check` fail.
    fails_check: bool,
}

/// Two copies of a text that have drifted apart.
#[derive(Serialize)]
struct CopiesJson {
    documents: [String; 2],
    differing_lines: usize,
    /// The ids of the tools that load both copies.
    loaded_together: Vec<&'static str>,
    /// The numbers of the differing lines in each of the two `documents`.
    lines: [Vec<usize>; 2],
}

/// A text that one tool loads from two documents.
#[derive(Serialize)]
struct RepeatJson {
    tool: &'static str,
    documents: [String; 2],
    bytes: usize,
}

pub fn report(drift: &Drift) -> DriftJson {
    let mut gaps: Vec<GapJson> = drift.gaps.iter().map(text_gap).collect();
    gaps.sort_by_key(|gap| !gap.fails_check);
    gaps.extend(drift.skill_gaps.iter().map(|gap| skill_gap(drift, gap)));
    let repeats = drift.duplicates.repeats.iter().flat_map(|repeat| {
        repeat.tools.iter().map(move |tool| RepeatJson {
            tool: tool.id,
            documents: repeat.documents.each_ref().map(|file| file.to_string()),
            bytes: repeat.bytes,
        })
    });
    DriftJson {
        gaps,
        copies: drift.duplicates.drifted_copies.iter().map(copies).collect(),
        repeats: repeats.collect(),
    }
}

fn text_gap(gap: &Gap) -> GapJson {
    let causes = gap.misses.iter().map(|miss| {
        let missed = Missed {
            tool: miss.tool,
            document: &gap.document,
            kind: gap.kind,
            sync: None,
            cause: &miss.cause,
        };
        format!("{}: {}", miss.tool.name, missed.why())
    });
    GapJson {
        document: gap.document.to_string(),
        kind: None,
        section: gap.section.clone(),
        reaches: tool_ids(&gap.receiving_tools),
        misses: gap.misses.iter().map(|miss| miss.tool.id).collect(),
        files: gap.files.count,
        examples: gap.files.examples.clone(),
        cause: causes.collect::<Vec<_>>().join("; "),
        fails_check: gap.fails_check(),
    }
}

fn skill_gap(drift: &Drift, gap: &SkillGap) -> GapJson {
    let files = drift.files_below(&gap.folder);
    let causes = gap
        .misses
        .iter()
        .map(|miss| format!("{}: {}", miss.tool.name, skill_gaps::cause(gap, miss)));
    GapJson {
        document: gap.document.to_string(),
        kind: Some("skill"),
        section: None,
        reaches: tool_ids(&gap.listing_tools),
        misses: gap.misses.iter().map(|miss| miss.tool.id).collect(),
        files: files.count,
        examples: files.examples,
        cause: causes.collect::<Vec<_>>().join("; "),
        fails_check: gap.fails_check(),
    }
}

fn copies(copies: &DifferingCopies) -> CopiesJson {
    let lines = [0, 1].map(|side: usize| {
        let mut numbers = Vec::from_iter(copies.hunks.iter().flat_map(|hunk| &hunk[side]).map(|line| line.number));
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    });
    CopiesJson {
        documents: copies.documents.each_ref().map(|file| file.to_string()),
        differing_lines: lines[0].len() + lines[1].len(),
        loaded_together: tool_ids(&copies.loaded_together),
        lines,
    }
}
