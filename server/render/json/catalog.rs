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
    /// Whether the tool lists the item for its model. If not, `reason` and `detail` say why.
    listed: bool,
    /// When the item is listed, such as always or on touch.
    activation: &'static str,
    /// The size of the item's entry in the list that the model sees.
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    /// Whether the tool truncates the item's description in that list.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shortened: bool,
    /// Where a personal item comes from. Absent for one of the team's.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'static str>,
}

pub fn item(item: &Item) -> ItemJson {
    let exclusion = item.exclusion();
    ItemJson {
        kind: item.document.kind.catalog_kind_name(),
        name: item.name.clone(),
        path: item.document.path.to_string(),
        listed: item.left_out.is_none(),
        activation: item.activation.name(),
        bytes: item.bytes,
        reason: exclusion.as_ref().map(|exclusion| exclusion.reason.name()),
        detail: exclusion.as_ref().map(reasons::exclusion_reason),
        shortened: exclusion.is_none() && item.is_shortened,
        origin: origin(&item.document),
    }
}
