//! One cause is one finding: those that merely follow from another file are counted there.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::finding::Finding;
use crate::model::words::{code, count};
use crate::model::{Cause, Diagnostic, NamedPath, Related, Severity};
use crate::project::View;
use crate::syntax::path;

pub fn fold(view: &View, mut findings: Vec<Rc<Finding>>) -> Vec<Rc<Finding>> {
    fold_spent_budgets(&mut findings);
    fold_turned_off_names(view, &mut findings);
    findings
}

fn consequence(path: &NamedPath) -> Related {
    Related {
        path: path.clone(),
        span: 0..0,
        label: "never read",
        is_folded: true,
    }
}

/// The document at which a budget runs out speaks for all below it.
fn fold_spent_budgets(findings: &mut Vec<Rc<Finding>>) {
    let mut causes = BTreeMap::new();
    for (number, Finding { diagnostic, .. }) in findings.iter().map(Rc::as_ref).enumerate() {
        if let Cause::Named(limit) = diagnostic.cause {
            causes.insert(
                (diagnostic.code, limit, path::parent(&diagnostic.path).to_owned()),
                number,
            );
        }
    }
    let cause_of = |Diagnostic { code, cause, path, .. }: &Diagnostic| {
        let Cause::SpentAbove(limit) = cause else { return None };
        path::lineage(path::parent(path))
            .rev()
            .find_map(|folder| causes.get(&(*code, *limit, folder.to_owned())).copied())
    };
    let mut consequences = BTreeMap::<usize, Vec<Related>>::new();
    for Finding { diagnostic, .. } in findings.iter().map(Rc::as_ref) {
        if let Some(cause) = cause_of(diagnostic) {
            consequences
                .entry(cause)
                .or_default()
                .push(consequence(&diagnostic.path));
        }
    }
    for (number, related) in consequences {
        let mut cause = Finding::clone(&findings[number]);
        let more = count(related.len(), "more document");
        cause.diagnostic.message = format!("{}. So it never reads {more} below", cause.diagnostic.message).into();
        cause.diagnostic.related = related;
        findings[number] = Rc::new(cause);
    }
    findings.retain(|finding| cause_of(&finding.diagnostic).is_none());
}

/// A file that hides several others gets one finding for them all.
fn fold_turned_off_names(view: &View, findings: &mut Vec<Rc<Finding>>) {
    let mut hidden = BTreeMap::<NamedPath, Vec<Rc<Finding>>>::new();
    for finding in findings.extract_if(.., |finding| matches!(finding.diagnostic.cause, Cause::TurnedOffBy(_))) {
        if let Cause::TurnedOffBy(hiding) = &finding.diagnostic.cause
            && finding.is_shown()
        {
            hidden.entry(hiding.clone()).or_default().push(finding.clone());
        }
    }
    for (hiding, mut alike) in hidden {
        let [first, _, ..] = &alike[..] else {
            findings.append(&mut alike);
            continue;
        };
        let first = &first.diagnostic;
        let (tool, name) = (
            first.tools.first().map_or("", |tool| tool.name),
            path::name(&first.path),
        );
        let message = format!(
            "{tool} never sees {} named {}, such as {}: this file turns off its reading of them",
            count(alike.len(), "file"),
            code(name),
            code(&first.path)
        );
        let folded = Diagnostic {
            path: hiding,
            severity: Severity::Info,
            message: message.into(),
            help: first.help.as_ref().map(|help| format!("for each of them, {help}")),
            related: alike
                .iter()
                .map(|finding| consequence(&finding.diagnostic.path))
                .collect(),
            ..first.clone()
        };
        findings.push(Finding::new(view, folded));
    }
}
