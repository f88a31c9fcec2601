//! Sorts dependency graphs and finds their cycles. Nothing here recurses, so a deep graph cannot overflow the stack.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// A dependency graph. Nodes are numbered from 0, and each lists the nodes that it depends on.
#[derive(Debug)]
pub struct Graph {
    dependencies: Vec<Vec<usize>>,
}

/// A graph, and the name of each of its nodes.
#[derive(Debug)]
pub struct NamedGraph {
    pub graph: Graph,
    pub names: Vec<String>,
}

/// A path from a node back to itself.
pub struct Cycle {
    /// The nodes on the path: the start, then the dependency that leads into the cycle, and so on.
    steps: Vec<usize>,
    /// Whether `steps` is truncated, because the path is too long to show.
    is_truncated: bool,
}

impl Cycle {
    /// Returns the node at which the cycle starts.
    pub fn start_node(&self) -> usize {
        self.steps[0]
    }

    /// Returns the node that follows the start node on the cycle.
    pub fn second_node(&self) -> usize {
        self.steps[1 % self.steps.len()]
    }

    /// Formats the cycle as `a → b → a`.
    pub fn show<'a>(&self, name: impl Fn(usize) -> &'a str) -> String {
        let steps = self
            .steps
            .iter()
            .map(|node| name(*node))
            .chain(self.is_truncated.then_some("…"));
        steps.chain([name(self.start_node())]).collect::<Vec<_>>().join(" → ")
    }
}

impl Graph {
    pub fn new(mut dependencies: Vec<Vec<usize>>) -> Self {
        for list in &mut dependencies {
            list.sort_unstable();
            list.dedup();
        }
        Self { dependencies }
    }

    /// Returns the direct dependencies of `node`.
    pub fn direct_dependencies(&self, node: usize) -> Vec<usize> {
        self.dependencies[node].clone()
    }

    /// Returns the graph with every edge reversed, so that each node lists those that depend on it.
    pub fn reversed(&self) -> Self {
        let mut dependants = vec![Vec::new(); self.dependencies.len()];
        for (node, dependencies) in self.dependencies.iter().enumerate() {
            for dependency in dependencies {
                dependants[*dependency].push(node);
            }
        }
        Self::new(dependants)
    }

    /// Returns the nodes in topological order, dependencies first. Ties go to the node with the lowest number.
    ///
    /// Nodes that are on a cycle, or that depend on a cycle, are left out.
    pub fn dependency_order(&self) -> Vec<usize> {
        let dependants = self.reversed().dependencies;
        let mut unmet_dependencies: Vec<usize> = self.dependencies.iter().map(Vec::len).collect();
        let mut ready: BinaryHeap<_> = (0..unmet_dependencies.len())
            .filter(|node| unmet_dependencies[*node] == 0)
            .map(Reverse)
            .collect();
        let mut order = Vec::new();
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for dependant in &dependants[node] {
                unmet_dependencies[*dependant] -= 1;
                ready.extend((unmet_dependencies[*dependant] == 0).then_some(Reverse(*dependant)));
            }
        }
        order
    }

    /// Groups the nodes into stages. The first stage has the nodes without dependencies, and every other node is in the
    /// stage after that of its last dependency.
    pub fn stages(&self) -> Vec<Vec<usize>> {
        let mut stage_of = vec![0; self.dependencies.len()];
        let mut stages: Vec<Vec<usize>> = Vec::new();
        for node in self.dependency_order() {
            stage_of[node] = self.dependencies[node]
                .iter()
                .map(|dependency| stage_of[*dependency] + 1)
                .max()
                .unwrap_or(0);
            stages.resize(stages.len().max(stage_of[node] + 1), Vec::new());
            stages[stage_of[node]].push(node);
        }
        for stage in &mut stages {
            stage.sort_unstable();
        }
        stages
    }

    /// Returns the direct and indirect dependencies of `start`.
    pub fn reached_from(&self, start: usize) -> Vec<usize> {
        let mut is_reached = vec![false; self.dependencies.len()];
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            for dependency in &self.dependencies[node] {
                if !is_reached[*dependency] {
                    is_reached[*dependency] = true;
                    pending.push(*dependency);
                }
            }
        }
        (0..is_reached.len()).filter(|node| is_reached[*node]).collect()
    }

    /// Returns a cycle through each node that is on a cycle, in node order.
    pub fn cycles(&self) -> Vec<Cycle> {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in &self.dependencies {
            graph.add_node(());
        }
        for (node, dependencies) in self.dependencies.iter().enumerate() {
            graph.extend_with_edges(
                dependencies
                    .iter()
                    .map(|dependency| (NodeIndex::new(node), NodeIndex::new(*dependency))),
            );
        }
        let mut component_of = vec![0; self.dependencies.len()];
        for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            for member in members {
                component_of[member.index()] = number;
            }
        }
        let within_component = |(node, dependencies): (usize, &Vec<usize>)| {
            dependencies
                .iter()
                .copied()
                .filter(|dependency| component_of[*dependency] == component_of[node])
                .collect()
        };
        let edges_in_component: Vec<Vec<usize>> = self.dependencies.iter().enumerate().map(within_component).collect();
        (0..edges_in_component.len())
            .filter(|node| !edges_in_component[*node].is_empty())
            .map(|node| cycle_through(node, &edges_in_component))
            .collect()
    }
}

/// Finds the shortest cycle through `start`. `edges_in_component` lists each node's dependencies within its strongly
/// connected component.
///
/// The search is bounded, so that a huge cycle does not take quadratic time. At the bound, a truncated path is
/// returned.
fn cycle_through(start: usize, edges_in_component: &[Vec<usize>]) -> Cycle {
    const MAX_SEARCHED_EDGES: usize = 64;
    const TRUNCATED_CYCLE_LENGTH: usize = 5;
    let mut came_from = FxHashMap::default();
    let mut edges: VecDeque<_> = edges_in_component[start].iter().map(|next| (start, *next)).collect();
    for _ in 0..MAX_SEARCHED_EDGES {
        let Some((from, to)) = edges.pop_front() else { break };
        if to == start {
            let mut steps: Vec<_> = std::iter::successors(Some(from), |node| came_from.get(node).copied()).collect();
            steps.reverse();
            return Cycle {
                steps,
                is_truncated: false,
            };
        }
        if let std::collections::hash_map::Entry::Vacant(slot) = came_from.entry(to) {
            slot.insert(from);
            edges.extend(
                edges_in_component[to]
                    .iter()
                    .take(MAX_SEARCHED_EDGES)
                    .map(|next| (to, *next)),
            );
        }
    }
    let steps = std::iter::successors(Some(start), |node| edges_in_component[*node].first().copied());
    Cycle {
        steps: steps.take(TRUNCATED_CYCLE_LENGTH).collect(),
        is_truncated: true,
    }
}
