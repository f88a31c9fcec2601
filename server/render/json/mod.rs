//! The JSON that programs read. Its shapes are promises: add to them, and change nothing.

pub mod ci;

use serde_json::{Value, json};

use super::diagnostics::Located;
use super::{personal, reasons};
use crate::analysis::answer::Answer;
use crate::analysis::report::list::{self, Listed};
use crate::analysis::report::show::BudgetedText;
use crate::model::{Catalog, Chain, Entry, Evidence, Exclusion, LeftOut, Tool};

/// A whole output: `fields` after the format's version.
pub fn versioned(fields: Value) -> String {
    let mut output = json!({"version": 1});
    if let (Some(output), Value::Object(fields)) = (output.as_object_mut(), fields) {
        output.extend(fields);
    }
    format!("{output:#}\n")
}

pub fn answer(answer: &Answer, catalogs: &[Catalog]) -> Value {
    let with_hook = |own: &Chain| {
        let mut value = chain(own);
        let items = catalogs
            .iter()
            .filter(|catalog| catalog.tool == own.tool)
            .flat_map(|catalog| &catalog.items);
        value["catalog"] = items.map(super::catalog::json).collect();
        let effects: Vec<Value> = answer
            .effects
            .iter()
            .filter(|effect| effect.tool == own.tool)
            .map(personal::json)
            .collect();
        if !effects.is_empty() {
            value["personal_effects"] = effects.into();
        }
        if let Some(hooked) = answer.hook_of(own.tool) {
            value["hook"] = json!({"settings": *hooked.settings, "documents": hooked.documents.iter().map(entry).collect::<Value>()});
        }
        value
    };
    json!({"path": answer.target.shown(), "chains": answer.chains.iter().map(with_hook).collect::<Value>()})
}

fn chain(chain: &Chain) -> Value {
    json!({
        "tool": chain.tool.id,
        "valid": chain.valid,
        "evidence": chain.tool.evidence.name(),
        "modelled_on": chain.tool.models,
        "documents": chain.documents.iter().map(entry).collect::<Value>(),
        "excluded": chain.excluded.iter().map(exclusion).collect::<Value>(),
    })
}

fn entry(entry: &Entry) -> Value {
    let mut value = json!({
        "path": *entry.document.path,
        "activation": entry.activation.name(),
        "reason": entry.reason.kind().name(),
        "detail": reasons::included(entry),
        "bytes": entry.document.bytes,
        "line": entry.document.line(entry.at),
    });
    if let Some(loaded) = entry.loaded_bytes {
        value["loaded_bytes"] = loaded.into();
    }
    for (name, fact) in &entry.document.facts {
        value[name] = fact.clone();
    }
    if entry.document.rests_on_reports() {
        value["evidence"] = Evidence::Reports.name().into();
    }
    personal::add_origin(&mut value, &entry.document);
    value
}

fn exclusion(out: &Exclusion) -> Value {
    let mut value = json!({"path": *out.document.path, "reason": out.reason.name(), "detail": reasons::left_out(out)});
    if let LeftOut::Refused(refusal) = &out.reason {
        value["code"] = refusal.code.name().into();
    }
    personal::add_origin(&mut value, &out.document);
    value
}

pub fn tool_ids(tools: &[&Tool]) -> Value {
    tools.iter().map(|tool| tool.id).collect()
}

pub fn diagnostic(
    Located {
        diagnostic, start, end, ..
    }: &Located,
) -> Value {
    let position = |(line, column): &(usize, usize)| json!({"line": line, "column": column});
    json!({
        "path": *diagnostic.path,
        "code": diagnostic.code.name(),
        "severity": diagnostic.severity.name(),
        "tools": tool_ids(&diagnostic.tools),
        "message": diagnostic.full_message(),
        "range": {"start": position(start), "end": position(end)},
    })
}

pub fn listed(listed: &Listed) -> Value {
    let mut value = json!({
        "path": *listed.document.path,
        "tools": tool_ids(&listed.tools),
        "scope": reasons::listed_scope(listed),
        "bytes": listed.document.bytes,
        "state": list::state_name(listed.state.as_ref()),
        "other_tools": listed.others.iter().map(|(tool, reason)| json!({"tool": tool.id, "state": reason.name()})).collect::<Value>(),
    });
    if let Some((kind, metadata)) = listed.document.kind.skill_name().zip(listed.document.metadata.as_ref()) {
        (value["kind"], value["name"]) = (kind.into(), metadata.name.as_str().into());
    }
    personal::add_origin(&mut value, &listed.document);
    value
}

pub fn budgeted_text(budgeted_text: &BudgetedText) -> Value {
    let part = |entry: &&Entry| {
        let mut value = json!({"path": *entry.document.path, "text": entry.text()});
        personal::add_origin(&mut value, &entry.document);
        value
    };
    json!({
        "documents": budgeted_text.kept.iter().map(part).collect::<Value>(),
        "dropped": budgeted_text.dropped.iter().map(|entry| entry.document.path.as_str()).collect::<Value>(),
    })
}
