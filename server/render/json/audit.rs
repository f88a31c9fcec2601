//! Defines the JSON output of the `audit` command.

use serde::Serialize;

use super::answer::{self, ChainJson};
use crate::analysis::report::audit::{Audit, Budget, Load};
use crate::render::reports::audit::{Concern, concerns};

/// The output of `audit`.
#[derive(Serialize)]
pub struct AuditJson {
    documents: usize,
    tools: Vec<LoadJson>,
    budgets: Vec<BudgetJson>,
    findings: Vec<FindingJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    personal: Option<Vec<ChainJson>>,
}

/// The bytes that one tool loads at startup, and the most that it loads for any one file.
#[derive(Serialize)]
struct LoadJson {
    tool: &'static str,
    detected: bool,
    launch: u64,
    most: u64,
    heaviest: String,
    listed: usize,
    listing: u64,
}

/// One of a tool's size limits, and how much of it is used.
#[derive(Serialize)]
struct BudgetJson {
    tool: &'static str,
    key: Option<&'static str>,
    bytes: u64,
    used: u64,
    path: String,
}

/// One kind of problem, with its first case.
#[derive(Serialize)]
struct FindingJson {
    kind: &'static str,
    count: usize,
    message: String,
    path: String,
    detail: String,
    command: String,
}

pub fn report(audit: &Audit) -> AuditJson {
    AuditJson {
        documents: audit.documents,
        tools: audit.loads.iter().map(load).collect(),
        budgets: audit.budgets.iter().map(budget).collect(),
        findings: concerns(audit).into_iter().map(finding).collect(),
        personal: audit
            .personal
            .as_ref()
            .map(|personal| answer::report(personal, &[]).chains),
    }
}

fn load(load: &Load) -> LoadJson {
    LoadJson {
        tool: load.tool.id,
        detected: load.is_active,
        launch: load.at_start,
        most: load.at_most,
        heaviest: load.heaviest.clone(),
        listed: load.catalog.listed().count(),
        listing: load.catalog.launch_bytes(),
    }
}

fn budget(budget: &Budget) -> BudgetJson {
    BudgetJson {
        tool: budget.tool.id,
        key: budget.key,
        bytes: budget.bytes,
        used: budget.used,
        path: budget.target.shown().to_owned(),
    }
}

fn finding(concern: Concern) -> FindingJson {
    FindingJson {
        kind: concern.kind,
        count: concern.count,
        message: concern.headline,
        path: concern.file,
        detail: concern.detail,
        command: concern.command,
    }
}
