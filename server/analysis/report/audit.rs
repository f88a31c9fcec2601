//! Gathers an overview of a project's documents for someone who sees it for the first time.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::list::{self, Listed};
use crate::analysis::answer::Answer;
use crate::analysis::compare::drift::Drift;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::unmodelled::{self, Unmodelled};
use crate::analysis::index::{not_understood, personal};
use crate::analysis::resolve::catalog;
use crate::analysis::resolve::file_classes::{self, Detection};
use crate::analysis::resolve::other_checkouts::{self, OtherCheckouts};
use crate::analysis::{check, config, finding};
use crate::db::View;
use crate::model::{
    Catalog, Chain, Code, Diagnostic, Entry, Kind, LeftOut, NamedPath, Offer, Severity, Shadow, Target, Tool, Unread,
};
use crate::tools::{self, Loader};

/// An overview of what each tool loads in a project, and of what is wrong.
pub struct Audit {
    /// The number of distinct document files.
    pub document_count: usize,
    /// How much text each tool loads, active tools first.
    pub loads: Vec<ProjectLoad>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// The findings about text that a tool drops because of its own size limit.
    pub truncation_findings: Vec<Diagnostic>,
    /// The rules that were meant to load but govern no file, except those that already have an error.
    pub unreached: Vec<Listed>,
    /// The size limits, starting with the one of which the largest percentage is used.
    pub budgets: Vec<BudgetUse>,
    pub drift: Drift,
    /// What the user's own files add and change for an agent that starts at the root, if requested.
    pub personal: Option<Answer>,
    pub other_checkouts: OtherCheckouts,
    /// The files that look as if they were meant for an agent, and that are no document.
    pub not_understood: Vec<String>,
    pub unmodelled: Vec<Unmodelled>,
}

/// How much text one tool loads in a project.
pub struct ProjectLoad {
    pub tool: &'static Tool,
    /// Whether the user chose the tool or the project shows a sign of its use.
    pub is_active: bool,
    /// The bytes loaded when the agent starts at the root.
    pub at_start: u64,
    /// The bytes in the largest chain for any file.
    pub largest_chain_bytes: u64,
    /// A file for which the tool loads the most.
    pub file_with_largest_chain: String,
    /// The documents that the tool loads for that file.
    pub heaviest_documents: Vec<Entry>,
    /// Each size limit in bytes, with its key in `whichrules.toml`, or `None` for the tool's own limit.
    pub limits: Vec<(Option<&'static str>, u64)>,
    /// The skills, commands and sub-agents that are listed to the agent when it starts.
    pub catalog: Catalog,
}

/// A limit on the size of the loaded text, and its highest use in the project.
pub struct BudgetUse {
    pub tool: &'static Tool,
    /// The budget's key in `whichrules.toml`, or `None` for the tool's own limit.
    pub whichrules_toml_key: Option<&'static str>,
    /// The limit in bytes.
    pub bytes: u64,
    /// The bytes that count against the limit at `target`.
    pub used: u64,
    /// The file or folder for which the most of the limit is used.
    pub target: Target,
    /// The largest document that counts against the budget at `target`.
    pub largest: NamedPath,
}

impl BudgetUse {
    pub fn percent(&self) -> u64 {
        self.used.saturating_mul(100) / self.bytes.max(1)
    }
}

pub fn audit(view: &Rc<View>) -> Audit {
    view.prefetch_history();
    let personal = personal::at_root(view).map(|(answer, _)| answer);
    let other_checkouts = other_checkouts::at_root(view, None);
    let drift = Drift::of(view);
    let view = &drift.view;
    let inventory = Inventory::of_project_and_extra_folders(view, []);
    let mut findings = check::findings(view, &inventory);
    findings.extend(drift.findings());
    let (mut errors, mut warnings, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
    for diagnostic in finding::merge(&findings) {
        match (diagnostic.severity, diagnostic.code) {
            (Severity::Error, _) => errors.push(diagnostic),
            (Severity::Warning | Severity::Info, Code::OverBudget) if !config::is_configured_budget(&diagnostic) => {
                cuts.push(diagnostic)
            }
            (Severity::Warning, _) => warnings.push(diagnostic),
            _ => {}
        }
    }

    let classes = drift.classes().map(|(class, _)| class);
    let entries = classes.flat_map(|class| {
        class
            .chain
            .documents
            .iter()
            .map(|entry| (class.chain.tool.id, &entry.document.real))
    });
    let governing_by_tool: FxHashSet<_> = entries.collect();
    let listed = list::list_inventory(view, &inventory, &|document| {
        governing_by_tool.contains(&(document.tool.id, &document.real))
    });
    let documents: FxHashSet<_> = listed.iter().map(|listed| listed.document.real.clone()).collect();
    let governing_files: FxHashSet<_> = governing_by_tool.into_iter().map(|(_, file)| file).collect();
    let paths_with_error: FxHashSet<_> = errors.iter().map(|error| &error.path).collect();
    let is_unreached = |listed: &Listed| {
        let (path, real) = (&listed.document.path, &listed.document.real);
        is_meant_to_load(listed)
            && !governing_files.contains(real)
            && !paths_with_error.contains(path)
            && !config::get(view).excludes(path)
    };
    let unreached: Vec<Listed> = listed.into_iter().filter(is_unreached).collect();
    // A warning about a rule that loads for no file goes last, because the report has named that rule already.
    let unreached_paths: FxHashSet<_> = unreached.iter().map(|listed| &listed.document.path).collect();
    warnings.sort_by_key(|warning| unreached_paths.contains(&warning.path));

    let (mut loads, mut budgets) = (loads(&drift), Vec::new());
    for load in &mut loads {
        let of_tool = self::budgets(view, &inventory, load);
        load.limits = of_tool
            .iter()
            .map(|budget| (budget.whichrules_toml_key, budget.bytes))
            .collect();
        budgets.extend(of_tool);
    }
    budgets.sort_by_key(|budget| std::cmp::Reverse(budget.percent()));
    // A limit from `whichrules.toml` applies to every tool. Keep it only for the tool that uses the most of it.
    let mut seen_limits = FxHashSet::default();
    budgets.retain(|budget| seen_limits.insert(budget.whichrules_toml_key.unwrap_or(budget.tool.id)));
    Audit {
        document_count: documents.len(),
        other_checkouts,
        not_understood: not_understood::files(view, &inventory),
        unmodelled: unmodelled::in_folders(
            view,
            inventory.folder_reports.iter().map(|report| report.folder.as_str()),
        ),
        loads,
        errors,
        warnings,
        truncation_findings: cuts,
        unreached,
        budgets,
        drift,
        personal,
    }
}

/// Whether a document is left out although its author seems to expect it to load.
fn is_meant_to_load(
    Listed {
        document,
        why_left_out: state,
        ..
    }: &Listed,
) -> bool {
    let has_warning = || {
        document
            .diagnostics
            .iter()
            .any(|found| found.severity <= Severity::Warning)
    };
    match state {
        _ if !document.kind.is_instructions() => false,
        Some(LeftOut::NoMatch(_) | LeftOut::Refused(_)) => true,
        // Another file takes precedence, or turns off the reading of files with this name.
        Some(LeftOut::Shadowed(shadow)) => matches!(shadow, Shadow::ComesFirst(_) | Shadow::FileNameDisabledBy(_)),
        Some(LeftOut::NeverLoaded(Unread::Blank) | LeftOut::Offered(Offer::SwitchedOff(_))) => false,
        Some(LeftOut::NeverLoaded(_)) => document.kind != Kind::Misplaced || has_warning(),
        Some(LeftOut::Offered(_) | LeftOut::OnlyWhenUserInvokes) => has_warning(),
        _ => false,
    }
}

fn total_bytes(chain: &Chain) -> u64 {
    chain.documents.iter().map(Entry::total_bytes).sum()
}

/// Measures how much each tool loads. `drift` supplies the file classes, which it has already computed.
fn loads(drift: &Drift) -> Vec<ProjectLoad> {
    let mut loads: Vec<ProjectLoad> = Vec::new();
    for (class, files) in drift.classes() {
        let (tool, bytes) = (class.chain.tool, total_bytes(&class.chain));
        let index = loads.iter().position(|load| load.tool == tool).unwrap_or(loads.len());
        if index == loads.len() {
            let bytes_at_start = |loader| {
                file_classes::chain_structure(&drift.view, loader, &Target::folder_at(""), "", "")
                    .bytes_loaded_at_start()
            };
            loads.push(ProjectLoad {
                tool,
                is_active: false,
                at_start: tools::by_id(tool.id).map_or(0, bytes_at_start),
                largest_chain_bytes: bytes,
                file_with_largest_chain: files.examples[0].clone(),
                heaviest_documents: class.chain.documents.clone(),
                limits: Vec::new(),
                catalog: tools::by_id(tool.id)
                    .map_or(Catalog::empty(tool), |loader| catalog::at_root(&drift.view, loader)),
            });
        }
        let load = &mut loads[index];
        load.is_active |= class.detection == Detection::Active;
        if bytes > load.largest_chain_bytes {
            (load.largest_chain_bytes, load.file_with_largest_chain) = (bytes, files.examples[0].clone());
            load.heaviest_documents = class.chain.documents.clone();
        }
    }
    loads.sort_by_key(|load| (!load.is_active, tools::rank(load.tool)));
    loads
}

/// Returns the use of each limit that applies to a tool: those in `whichrules.toml`, and the tool's built-in limit.
fn budgets(view: &View, inventory: &Inventory, load: &ProjectLoad) -> Vec<BudgetUse> {
    let config = config::get(view);
    let Some(loader) = tools::by_id(load.tool.id) else {
        return Vec::new();
    };
    // Each tuple has the key, the limit, the bytes used, and the target that uses them.
    let configured = [
        (
            config::ALWAYS_BYTES,
            config.always_bytes,
            load.at_start,
            Target::folder_at(""),
        ),
        (
            config::CHAIN_BYTES,
            config.chain_bytes,
            load.largest_chain_bytes,
            Target::file(&load.file_with_largest_chain),
        ),
    ];
    let configured = configured
        .into_iter()
        .filter(|_| load.is_active)
        .filter_map(|(key, bytes, used, target)| {
            let (bytes, chain) = (
                bytes?,
                file_classes::chain_structure(view, loader, &target, target.folder(), ""),
            );
            Some(BudgetUse {
                tool: load.tool,
                whichrules_toml_key: Some(key),
                bytes,
                used,
                largest: chain
                    .documents
                    .iter()
                    .max_by_key(|entry| entry.bytes())?
                    .document
                    .path
                    .clone(),
                target,
            })
        });
    configured.chain(built_in_budget(view, inventory, loader)).collect()
}

/// Returns the tool's built-in size limit, measured in the start folder that uses the most of it.
fn built_in_budget(view: &View, inventory: &Inventory, loader: &'static dyn Loader) -> Option<BudgetUse> {
    let budget_at = |folder: &str| {
        let (bytes, target) = (
            loader.budget(view, folder).filter(|bytes| *bytes > 0)?,
            Target::folder_at(folder),
        );
        let chain = file_classes::chain_with_exclusions(view, loader, &target, folder, folder);
        let dropped_over_budget = chain
            .excluded
            .iter()
            .filter(|exclusion| exclusion.reason == LeftOut::OverBudget)
            .map(|exclusion| &exclusion.document);
        let counted_documents = chain
            .documents
            .iter()
            .map(|entry| &entry.document)
            .chain(dropped_over_budget);
        Some(BudgetUse {
            tool: loader.tool(),
            whichrules_toml_key: None,
            bytes,
            largest: counted_documents
                .clone()
                .max_by_key(|document| document.bytes)?
                .path
                .clone(),
            used: counted_documents.map(|document| document.bytes).sum(),
            target,
        })
    };
    let budgets = inventory
        .folder_reports
        .iter()
        .rev()
        .filter_map(|report| budget_at(&report.folder));
    budgets.max_by_key(|budget| (budget.percent(), budget.used))
}
