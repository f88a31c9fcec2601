//! Renders the part of the `drift` report about skills that some agents miss.

use crate::analysis::compare::drift::Drift;
use crate::analysis::compare::drift::skills::{SkillGap, SkillMiss};
use crate::model::words::count;
use crate::render::misses;
use crate::render::page::{Block, Cell, Length, Page};
use crate::render::reasons::exclusion_detail;
use crate::syntax::path;
use crate::tools;

/// Describes why a tool misses a skill.
pub fn cause(gap: &SkillGap, miss: &SkillMiss) -> String {
    // The first two segments of the path are the folder that holds the skills, such as `.claude/skills`.
    let skill_dir: Vec<&str> = path::relative(&gap.folder, &gap.document)
        .unwrap_or_default()
        .splitn(3, '/')
        .take(2)
        .collect();
    miss.why.as_ref().map_or_else(
        || format!("{} does not read `{}/`", miss.tool.name, skill_dir.join("/")),
        exclusion_detail,
    )
}

/// Returns the line of the gap's skill that makes a tool miss it, or 1 if the cause is elsewhere.
pub fn line_of_cause(gap: &SkillGap, miss: &SkillMiss) -> usize {
    let in_same_file = miss.why.as_ref().filter(|why| why.document.path == gap.document);
    in_same_file.map_or(1, |why| why.line_of_cause())
}

/// Returns what would give a tool a skill that it misses.
pub fn advice(gap: &SkillGap, miss: &SkillMiss) -> Option<String> {
    let source_tool = tools::tool_to_copy_from(&gap.document, &gap.listing_tools).filter(|_| gap.folder.is_empty());
    let sync = source_tool.map(|source| format!("run `whichrules sync --from {} --to {}`", source.id, miss.tool.id));
    match &miss.why {
        None => sync,
        Some(exclusion) => misses::advice_for_exclusion(exclusion),
    }
}

/// Returns the skills that some active tool misses.
pub fn missed(drift: &Drift) -> Vec<&SkillGap> {
    drift
        .skill_gaps
        .iter()
        .filter(|gap| gap.misses.iter().any(|miss| miss.is_active))
        .collect()
}

/// Renders the skills that each active tool misses, grouped by cause.
pub fn page(drift: &Drift, length: Length) -> Page {
    let mut page = Page::new();
    for (tool, _) in &drift.tools {
        let row = |gap: &SkillGap| {
            let miss = gap.misses.iter().find(|miss| miss.tool == *tool && miss.is_active)?;
            Some(misses::Row {
                link: Cell::file(&gap.document, line_of_cause(gap, miss)),
                // Rows are sorted by size, and every skill counts the same.
                bytes: 1,
                why: cause(gap, miss),
                advice: advice(gap, miss),
            })
        };
        let rows: Vec<misses::Row> = drift.skill_gaps.iter().filter_map(row).collect();
        page.extend(
            (!rows.is_empty()).then(|| Block::Heading(format!("{} misses {}", tool.name, count(rows.len(), "skill")))),
        );
        page.extend(misses::blocks(rows.into_iter(), length));
    }
    page
}
