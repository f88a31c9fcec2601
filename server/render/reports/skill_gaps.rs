//! Renders the part of the `drift` report about skills that some agents miss.

use std::collections::BTreeMap;

use super::summary::{group_by_value, tool_ids};
use crate::analysis::compare::drift::Drift;
use crate::analysis::compare::drift::skills::{SkillGap, SkillMiss};
use crate::model::NamedPath;
use crate::model::words::count;
use crate::render::page::{Block, Cell, Page};
use crate::render::reasons::exclusion_detail;
use crate::syntax::path;

/// Describes why a tool misses a skill.
pub fn cause(gap: &SkillGap, miss: &SkillMiss) -> String {
    // The first two segments of the path are the folder that holds the skills, such as `.claude/skills`.
    let skill_dir: Vec<&str> = path::relative(&gap.folder, &gap.document)
        .unwrap_or_default()
        .splitn(3, '/')
        .take(2)
        .collect();
    miss.why.as_ref().map_or_else(
        || format!("it does not read `{}/`", skill_dir.join("/")),
        exclusion_detail,
    )
}

/// Renders one row for each cause of missed skills, or an empty page if no active tool misses any.
pub fn page(drift: &Drift) -> Page {
    let mut by_cause = BTreeMap::<_, Vec<&SkillGap>>::new();
    let mut tools = BTreeMap::new();
    for gap in &drift.skill_gaps {
        for miss in gap.misses.iter().filter(|miss| miss.is_active) {
            tools.insert(miss.tool.id, miss.tool);
            by_cause.entry((miss.tool.id, cause(gap, miss))).or_default().push(gap);
        }
    }
    // Tools share a row if they have the same first missed skill, number of missed skills and cause.
    let row_key_and_tool = |((tool, cause), gaps): (&(&str, String), &Vec<&SkillGap>)| {
        ((gaps[0].document.clone(), gaps.len(), cause.clone()), tools[tool])
    };
    let row = |((first_skill, skill_count, cause), tools): ((NamedPath, usize, String), Vec<_>)| {
        let others_suffix = if skill_count > 1 {
            format!(" and {}", count(skill_count - 1, "other"))
        } else {
            String::new()
        };
        vec![
            Cell::Text(tool_ids(&tools)),
            Cell::file(&first_skill, 1).labelled(&format!("{first_skill}{others_suffix}")),
            Cell::Faint(cause),
        ]
    };
    let rows: Vec<_> = group_by_value(by_cause.iter().map(row_key_and_tool))
        .into_iter()
        .map(row)
        .collect();
    if rows.is_empty() {
        return Page::new();
    }
    vec![
        Block::Heading("Skills that some agents miss".into()),
        Block::List { numbered: false, rows },
    ]
}
