//! Reads Elowen workflow files, each of which describes a graph of sub-agent tasks in JSON.

mod keys;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::READER;
use crate::db::View;
use crate::model::graph::{Graph, NamedGraph};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Kind, Message, Severity, Symbol, SymbolDetails};
use crate::syntax::json::{self, Comments};
use crate::syntax::node::{Node, Value};
use crate::syntax::{Span, path};
use crate::tools::readers::files::mark_over_whichrules_limit;
use crate::tools::readers::ids;

pub use keys::NODE_SCHEMA;

/// The name of a workflow file. The name may also have a prefix, as in `ship.workflow.json`.
pub const FILE_NAME: &str = "workflow.json";
/// The opening words of each error that makes a workflow invalid.
const REFUSAL_OUTCOME: &str = "Elowen will not load this workflow";
/// The most nodes, which are tasks, that Elowen accepts in one workflow.
const MAX_NODES: usize = 128;

/// A parsed Elowen workflow file.
pub struct Workflow {
    pub document: Rc<Document>,
    pub title: Option<String>,
    pub tasks: Vec<Task>,
    /// Groups of indices into `tasks` that can run in parallel, earliest first. Empty if the workflow is refused.
    pub stages: Vec<Vec<usize>>,
}

/// One node of a workflow: a task for a sub-agent.
pub struct Task {
    pub id: String,
    id_span: Span,
    /// The sub-agent's instructions, from the node's `task` key.
    pub text: String,
    /// The ids of the tasks that must finish first, with their spans.
    pub deps: Vec<(String, Span)>,
}

/// Returns the Elowen workflows among the folder's `workflow.json` and `*.workflow.json` files.
pub fn workflows_in_folder(view: &View, folder: &str) -> Vec<Rc<Document>> {
    let listing = view.list(folder);
    let workflow_names = listing.files().filter(|name| {
        name.strip_suffix(FILE_NAME)
            .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
    });
    workflow_names
        .filter_map(|name| {
            Some(
                Option::as_ref(&view.memo(&path::join(folder, name), read))?
                    .document
                    .clone(),
            )
        })
        .collect()
}

/// Whether the file looks like a workflow that its author has just started to write. A file with no `task` key could
/// belong to any tool, so it is assumed to be Elowen's only while it is nearly empty.
pub fn looks_newly_started(view: &View, file: &str) -> bool {
    file.ends_with(FILE_NAME) && view.text(file).is_some_and(|source| source.text.trim().len() < 64)
}

/// Parses and checks a workflow file. Returns `None` if the file is not Elowen's: other programs also
/// name their files `workflow.json`.
pub fn read(view: &View, file: &str) -> Option<Workflow> {
    let mut document = Document {
        schema: Some(&NODE_SCHEMA),
        ..READER.open_unlimited(view, Kind::Workflow, file)
    };
    let mentions_task = view.text_satisfies(file, |text| text.contains("\"task\""));
    let Some(source) = document.contents.clone() else {
        return mentions_task.then(|| Workflow {
            document: Rc::new(document),
            title: None,
            tasks: Vec::new(),
            stages: Vec::new(),
        });
    };
    let mut tasks = Vec::new();
    let mut title = None;
    match json::parse(&source.text, Comments::Refused) {
        Err(_) if !mentions_task => return None,
        Err(error) if error.over_limit => mark_over_whichrules_limit(&mut document, error.span, &error.message),
        Err(error) => {
            refuse(
                &mut document,
                error.span,
                format!("it is not valid JSON ({})", error.message),
            )
            .help("correct it here");
        }
        Ok(root) => {
            let nodes = root.get("nodes").unwrap_or(&root).items();
            // If no node has a `task`, the file belongs to another program.
            nodes.iter().find(|node| node.get("task").is_some())?;
            keys::check_top_level_keys(&mut document, &root);
            title = root.get("title").and_then(Node::as_text).map(str::to_owned);
            if let Some(first_excess) = nodes.get(MAX_NODES) {
                let cause = format!("it has {} nodes, and the limit is {MAX_NODES}", nodes.len());
                refuse(
                    &mut document,
                    first_excess.get("id").unwrap_or(first_excess).span.clone(),
                    cause,
                )
                .help("split it into several workflows");
            }
            // Nodes past the limit are checked too, but only so many that a huge file stays cheap.
            tasks.extend(
                nodes
                    .iter()
                    .take(MAX_NODES * 8)
                    .filter_map(|node| read_task(&mut document, node)),
            );
        }
    }
    let dependencies = build_graph(&mut document, &tasks);
    let stages = if document.loads() {
        dependencies.graph.stages()
    } else {
        Vec::new()
    };
    Some(Workflow {
        document: Rc::new(document),
        title,
        tasks,
        stages,
    })
}

/// Records an error that makes Elowen refuse the whole workflow.
fn refuse(document: &mut Document, span: Span, cause: String) -> &mut Diagnostic {
    document.refuse_saying(REFUSAL_OUTCOME, Code::InvalidWorkflow, span, cause)
}

/// Checks one node and converts it to a task. Returns `None` if the node is not a JSON object.
fn read_task(document: &mut Document, node: &Node) -> Option<Task> {
    if !matches!(node.value, Value::Map(_)) {
        refuse(document, node.span.clone(), format!("a node is {}", node.kind()))
            .help("write an object with `id` and `task`");
        return None;
    }
    keys::check_node(document, node);
    let text_of = |key| node.get(key).and_then(Node::as_text).unwrap_or_default().to_owned();
    let deps = node
        .get("deps")
        .into_iter()
        .flat_map(Node::texts)
        .map(|(id, span)| (id.to_owned(), span))
        .collect();
    Some(Task {
        id: text_of("id"),
        id_span: node.get("id").unwrap_or(node).span.clone(),
        text: text_of("task"),
        deps,
    })
}

/// Builds the dependency graph, checks it for duplicate ids, unknown ids and cycles, and records the ids as symbols.
fn build_graph(document: &mut Document, tasks: &[Task]) -> Rc<NamedGraph> {
    let tasks_with_id = || tasks.iter().enumerate().filter(|(_, task)| !task.id.trim().is_empty());
    // The order is reversed so that, of several tasks with the same id, the first one stays in the map.
    let index_by_id: FxHashMap<&str, usize> = tasks_with_id().rev().map(|(index, task)| (&*task.id, index)).collect();
    let dependency_indices = |task: &Task| {
        task.deps
            .iter()
            .filter_map(|(id, _)| index_by_id.get(&**id).copied())
            .collect()
    };
    let graph = Graph::new(tasks.iter().map(dependency_indices).collect());
    let workflow = Rc::new(NamedGraph {
        graph,
        names: tasks.iter().map(|task| task.id.clone()).collect(),
    });
    let details_of = |node| {
        Some(SymbolDetails::Task {
            workflow: workflow.clone(),
            node,
        })
    };
    let namespace = document.path.to_string();
    let symbol = |name: &str, span: &Span, about| Symbol {
        namespace: namespace.clone().into(),
        name: name.into(),
        span: span.clone(),
        declaration_details: about,
    };
    document
        .symbols
        .extend(tasks_with_id().map(|(index, task)| symbol(&task.id, &task.id_span, details_of(index))));
    // An id in `deps` is only a reference to a task, so its symbol has no details.
    document.symbols.extend(
        tasks
            .iter()
            .flat_map(|task| &task.deps)
            .map(|(id, span)| symbol(id, span, None)),
    );

    let mut problems = ids::duplicates(std::iter::once(&*document), &namespace, REFUSAL_OUTCOME);
    let problem = |code, span: &Span, cause: String| {
        document.new_unrecorded_diagnostic(
            Severity::Error,
            code,
            span.clone(),
            Message::new(REFUSAL_OUTCOME, cause),
        )
    };
    for task in tasks {
        for (id, span) in task.deps.iter().filter(|(id, _)| !index_by_id.contains_key(&**id)) {
            let unknown_id_error = problems.push_mut(problem(
                Code::BrokenReference,
                span,
                format!("no node has the id {}", code(id)),
            ));
            let other_ids = tasks_with_id()
                .map(|(_, other)| &*other.id)
                .filter(|other| *other != task.id);
            ids::suggest(
                unknown_id_error,
                document.text(),
                id,
                other_ids,
                "correct the id, or remove it",
            );
        }
    }
    for cycle in workflow.graph.cycles() {
        // The error is placed on the `deps` entry by which the cycle's first task depends on its second.
        let cause = format!("`deps` forms a cycle, {}", cycle.show(|node| &tasks[node].id));
        if let Some((_, span)) = tasks[cycle.start_node()]
            .deps
            .iter()
            .find(|(id, _)| *id == tasks[cycle.second_node()].id)
        {
            problems
                .push_mut(problem(Code::Cycle, span, cause))
                .help("remove one of these dependencies");
        }
    }
    for problem in problems {
        document.refuse_for(problem);
    }
    workflow
}
