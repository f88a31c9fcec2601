//! Defines the JSON output of the `workflow` command.

use serde::Serialize;

use crate::render::reports::workflow::deps;
use crate::tools::elowen::workflow::{Task, Workflow};

/// The output of `workflow`, which describes a graph of tasks for the tool Elowen. Each task is a node.
#[derive(Serialize)]
pub struct WorkflowJson {
    path: String,
    valid: bool,
    title: Option<String>,
    /// The ids of the nodes, in groups that can run in parallel, earliest group first.
    stages: Vec<Vec<String>>,
    nodes: Vec<NodeJson>,
}

/// A node of a workflow, with the nodes that it depends on.
#[derive(Serialize)]
struct NodeJson {
    id: String,
    deps: Vec<String>,
}

pub fn report(workflow: &Workflow) -> WorkflowJson {
    let task_ids = |stage: &Vec<usize>| -> Vec<String> {
        let tasks = stage.iter().map(|task| &workflow.tasks[*task]);
        tasks.map(|task| task.id.clone()).collect()
    };
    let node = |task: &Task| NodeJson {
        id: task.id.clone(),
        deps: deps(task).into_iter().map(String::from).collect(),
    };
    WorkflowJson {
        path: workflow.document.path.to_string(),
        valid: workflow.document.loads(),
        title: workflow.title.clone(),
        stages: workflow.stages.iter().map(task_ids).collect(),
        nodes: workflow.tasks.iter().map(node).collect(),
    }
}
