//! Defines the JSON form of skills, commands and sub-agents.

use serde::Serialize;

use super::shared::origin;
use crate::model::Item;
use crate::render::reasons;

/// A skill, command or sub-agent in a tool's catalog.
#[derive(Serialize)]
pub struct ItemJson {
    kind: Option<&'static str>,
    name: String,
    path: String,
    listed: bool,
    activation: &'static str,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shortened: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'static str>,
}

pub fn item(item: &Item) -> ItemJson {
    let out = item.exclusion();
    ItemJson {
        kind: item.document.kind.skill_name(),
        name: item.name.clone(),
        path: item.document.path.to_string(),
        listed: item.left_out.is_none(),
        activation: item.activation.name(),
        bytes: item.bytes,
        reason: out.as_ref().map(|out| out.reason.name()),
        detail: out.as_ref().map(reasons::left_out),
        shortened: out.is_none() && item.is_shortened,
        origin: origin(&item.document),
    }
}
