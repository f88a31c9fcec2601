//! Renders a workflow, which is a graph of tasks for the tool Elowen, as a table or as a Mermaid flowchart. The table
//! groups the tasks into stages, whose tasks can run in parallel.

use crate::model::words::{count, shortened};
use crate::render::page::{Block, Cell, Page};
use crate::tools::elowen::workflow::{Task, Workflow};

/// Returns the ids that a task depends on, in order and without duplicates.
pub fn deps(task: &Task) -> Vec<&str> {
    let mut seen = std::collections::BTreeSet::new();
    task.deps
        .iter()
        .map(|(id, _)| id.as_str())
        .filter(|id| seen.insert(*id))
        .collect()
}

pub fn page(workflow: &Workflow) -> Page {
    let mut rows = Vec::new();
    for (stage_index, stage) in workflow.stages.iter().enumerate() {
        for (position, task) in stage.iter().map(|task| &workflow.tasks[*task]).enumerate() {
            let stage = if position == 0 {
                (stage_index + 1).to_string()
            } else {
                String::new()
            };
            let first_line = shortened(task.text.trim().lines().next().unwrap_or_default(), 60);
            rows.push(vec![
                Cell::Text(stage),
                Cell::Text(task.id.clone()),
                Cell::Text(deps(task).join(", ")),
                Cell::Faint(first_line),
            ]);
        }
    }
    let (nodes, stages) = (
        count(workflow.tasks.len(), "node"),
        count(workflow.stages.len(), "stage"),
    );
    vec![
        Block::Title(
            workflow
                .title
                .clone()
                .unwrap_or_else(|| workflow.document.path.to_string()),
        ),
        Block::Table {
            header: ["Stage", "Node", "After", "Task"].map(String::from).into(),
            rows,
        },
        Block::text(format!(
            "{nodes} in {stages}. The nodes of one stage can run side by side."
        )),
    ]
}

/// Renders a workflow as a Mermaid flowchart. Ids appear only as escaped labels, so none is read as Mermaid syntax.
pub fn mermaid(workflow: &Workflow) -> String {
    let escape_character = |c: char| {
        if c.is_alphanumeric() || " -_.".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    let mut chart = String::from("flowchart LR\n");
    for (index, task) in workflow.tasks.iter().enumerate() {
        chart += &format!(
            "  n{index}[\"{}\"]\n",
            task.id.chars().map(escape_character).collect::<String>()
        );
    }
    for (index, task) in workflow.tasks.iter().enumerate() {
        let deps = deps(task);
        for (dependency_index, _) in workflow
            .tasks
            .iter()
            .enumerate()
            .filter(|(_, other_task)| deps.contains(&&*other_task.id))
        {
            chart += &format!("  n{dependency_index} --> n{index}\n");
        }
    }
    chart
}
