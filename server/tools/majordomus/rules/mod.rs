//! Resolves Majordomus's rules as a dependency graph. The resulting rule set governs every file.
//!
//! Vendored rules are copied into the project from Majordomus's own package, and project rules are written by the team.
//! A rule's identity is its `id@version`, by which other rules depend on it.

mod fleet;
mod rule;
#[cfg(test)]
mod tests;
mod vendor;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::Scalar;
use super::schemas::RULE_IDS;
use super::{TOOL, manifest, tree};
use crate::db::{EntryKind, View};
use crate::model::graph::Graph;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Kind, Message, NamedPath, RuleSetRule, RuleSetState, Severity, Source};
use crate::syntax::path;
use crate::tools::readers::ids;

pub use rule::{Mode, Rule};

/// The start of the message for any error that makes the whole rule set invalid.
const LOADS_NO_RULES_OUTCOME: &str = "Majordomus loads no rules";

/// The vendored and project rules of a Majordomus layer, and the problems found among them.
#[derive(Default)]
pub struct RuleSet {
    /// The rules that are not deprecated, each after its dependencies. Empty if the set is invalid.
    pub rules: Vec<Rc<Rule>>,
    /// Every file of the rule set, including broken rules and the vendored package's manifest.
    pub documents: Vec<Rc<Document>>,
    /// Errors that involve more than one file.
    pub problems: Vec<Diagnostic>,
    /// Errors for vendored files that differ from what was shipped. They do not invalidate the set.
    pub modified_vendored_file_errors: Vec<Diagnostic>,
}

impl RuleSet {
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.documents
            .iter()
            .flat_map(|document| &document.diagnostics)
            .chain(&self.problems)
            .filter(|diagnostic| diagnostic.is_error())
    }

    pub fn is_valid(&self) -> bool {
        self.problems.is_empty() && !self.documents.iter().any(|document| document.is_refused_or_uncertain())
    }

    /// Returns the rules, with the project's own first, or else the first error.
    pub(super) fn state(&self) -> RuleSetState {
        if let Some(first) = self.errors().next() {
            return Err(Box::new(first.clone()));
        }
        let set_rule = |rule: &Rc<Rule>| RuleSetRule {
            path: rule.document.path.clone(),
            line: rule.statement_line,
            title: rule.title.clone(),
            statement: rule.statement.clone(),
            is_blocking: rule.class == "blocking",
            is_vendored: rule.is_vendored,
        };
        let mut rules: Vec<RuleSetRule> = self.rules.iter().map(set_rule).collect();
        rules.sort_by_key(|rule| rule.is_vendored);
        Ok(rules)
    }
}

/// Returns the rule set, or `None` if there is no Majordomus layer.
pub fn rule_set(view: &View) -> Option<Rc<RuleSet>> {
    tree::exists(view).then(|| view.memo("", build))
}

/// Returns the active rules' statements as one document, whose path is the rules folder.
pub fn statements(view: &View) -> Option<Rc<Document>> {
    let set = rule_set(view).filter(|set| !set.rules.is_empty())?;
    let statement_line = |rule: &Rc<Rule>| format!("- {} ({}): {}\n", rule.id, rule.class, rule.statement);
    // The project's own rules come first, because a model cannot guess them.
    let (vendored, project_rules): (Vec<_>, Vec<_>) = set.rules.iter().partition(|rule| rule.is_vendored);
    let text: String = project_rules.into_iter().chain(vendored).map(statement_line).collect();
    let folder = NamedPath::new(&path::show_folder(manifest::layer(view).section_path("sections.rules")));
    Some(Rc::new(Document {
        bytes: text.len() as u64,
        contents: Some(Rc::new(Source {
            real: folder.assume_real(),
            text,
        })),
        ..Document::new(&TOOL, Kind::MajordomusRule, folder)
    }))
}

fn build(view: &View, _: &str) -> RuleSet {
    let layer = manifest::layer(view);
    let mut vendored_package = vendor::read(
        view,
        &path::join(layer.section_path("sections.rules"), "vendor/majordomus"),
    );
    fleet::add_to(
        &mut vendored_package,
        view,
        &path::join(layer.section_path("sections.rules"), "vendor/fleet"),
    );
    let project_folder = path::join(layer.section_path("sections.rules"), "project");
    let listing = view.list(&project_folder);
    let project_files = listing.iter().filter(|(name, kind)| {
        *kind != EntryKind::Folder && name.ends_with(".md") && !name.starts_with('.') && *name != "README.md"
    });
    let mut all_rules = vendored_package.rules;
    all_rules
        .extend(project_files.map(|(name, _)| view.memo(&path::join(&project_folder, name), rule::read_project_rule)));

    let mut set = RuleSet {
        rules: Vec::new(),
        documents: vendored_package.documents,
        problems: Vec::new(),
        modified_vendored_file_errors: vendored_package.modified_vendored_file_errors,
    };
    set.documents.extend(all_rules.iter().map(|rule| rule.document.clone()));
    set.problems.extend(ids::duplicates(
        all_rules.iter().map(|rule| &*rule.document),
        RULE_IDS,
        LOADS_NO_RULES_OUTCOME,
    ));
    let graph = build_graph(
        &all_rules,
        vendored_package.has_all_listed_rules_and_no_others,
        &mut set.problems,
    );
    for cycle in graph.cycles() {
        let rule = &all_rules[cycle.start_node()];
        let cause = format!(
            "`depends_on` forms a cycle, {}",
            cycle.show(|node| &all_rules[node].id_and_version)
        );
        let item = rule
            .depends_on
            .iter()
            .find(|item| item.text == all_rules[cycle.second_node()].id_and_version);
        set.problems
            .extend(item.map(|item| problem(rule, item, Code::Cycle, cause, "remove one of these dependencies")));
    }
    if set.is_valid() {
        set.rules = graph
            .dependency_order()
            .into_iter()
            .map(|index| all_rules[index].clone())
            .filter(|rule| !rule.is_deprecated)
            .collect();
    }
    set
}

/// Builds the dependency graph, and reports broken dependencies.
///
/// `has_all_vendored` is false if a vendored rule could not be loaded. A missing dependency may then be that rule.
fn build_graph(rules: &[Rc<Rule>], has_all_vendored: bool, problems: &mut Vec<Diagnostic>) -> Graph {
    let index_by_identity: FxHashMap<&str, usize> = rules
        .iter()
        .enumerate()
        .rev()
        .map(|(index, rule)| (&*rule.id_and_version, index))
        .collect();
    let ids_of_broken_rules: FxHashSet<&str> = rules
        .iter()
        .filter(|rule| rule.id_and_version.is_empty())
        .map(|rule| &*rule.id)
        .collect();
    let may_have_failed_to_load = |id: &str| {
        // A rule whose id could not be read may be the missing dependency.
        ids_of_broken_rules.contains("")
            || ids_of_broken_rules.contains(id)
            || !has_all_vendored && id.starts_with("majordomus.")
    };
    let active_rule_by_id: FxHashMap<&str, &Rule> = rules
        .iter()
        .filter(|rule| !rule.is_deprecated && !rule.id_and_version.is_empty())
        .map(|rule| (&*rule.id, &**rule))
        .collect();
    let mut dependencies = vec![Vec::new(); rules.len()];
    for (rule, dependency_indices) in rules.iter().zip(&mut dependencies) {
        for item in &rule.depends_on {
            let quoted_identity = code(&item.text);
            let broken_reference = |cause, help: &str| problem(rule, item, Code::BrokenReference, cause, help);
            let (id, version) = item.text.split_once('@').unwrap_or((&item.text, ""));
            let active_version_help = active_rule_by_id
                .get(id)
                .map(|other| format!("write {}", code(&other.id_and_version)));
            match index_by_identity.get(&*item.text) {
                _ if !version.starts_with(|c: char| c.is_ascii_digit()) => {
                    problems.push(broken_reference(
                        format!("{quoted_identity} names no exact version"),
                        active_version_help.as_deref().unwrap_or("write `id@version`"),
                    ));
                }
                _ if rule.is_deprecated => {}
                Some(other) if rules[*other].is_deprecated => {
                    problems.push(broken_reference(
                        format!("{quoted_identity} is deprecated"),
                        active_version_help.as_deref().unwrap_or("depend on an active rule"),
                    ));
                }
                Some(other) => dependency_indices.push(*other),
                None if !may_have_failed_to_load(id) => {
                    let missing = problems.push_mut(broken_reference(
                        format!("there is no rule {quoted_identity}"),
                        active_version_help.as_deref().unwrap_or_default(),
                    ));
                    if active_version_help.is_none() {
                        let active = rules
                            .iter()
                            .filter(|other| !other.is_deprecated && other.id_and_version != rule.id_and_version);
                        ids::suggest(
                            missing,
                            rule.document.text(),
                            &item.text,
                            active.map(|other| &*other.id_and_version),
                            "correct it, or remove it",
                        );
                    }
                }
                None => {}
            }
        }
    }
    Graph::new(dependencies)
}

/// Creates an error at `item` in `rule` that makes the whole rule set invalid.
fn problem(rule: &Rule, item: &Scalar, code: Code, cause: String, help: &str) -> Diagnostic {
    let mut problem = rule.document.new_unrecorded_diagnostic(
        Severity::Error,
        code,
        item.span.clone(),
        Message::new(LOADS_NO_RULES_OUTCOME, cause),
    );
    problem.help(help);
    problem
}
