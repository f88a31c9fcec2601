//! Writes `[sync]` into `whichrules.toml`.

use toml_edit::{Array, DocumentMut, Item, Value};

use super::draft::Draft;
use crate::analysis::config;
use crate::db::CONFIG_FILE;
use crate::tools::Loader;

/// Plans the table, unless the file already says the same. The rest of the file stays as it is.
pub fn record_sync(draft: &mut Draft, source: &'static dyn Loader, targets: &[&'static dyn Loader]) {
    let (config, from) = (config::get(draft.view), source.tool().id);
    let to: Vec<&str> = targets.iter().map(|target| target.tool().id).collect();
    let has_same_targets =
        config.sync_to.len() == to.len() && config.sync_to.iter().all(|id| to.contains(&id.as_str()));
    if to.is_empty() || config.sync_from.as_deref() == Some(from) && has_same_targets {
        return;
    }
    let old_text = draft
        .view
        .text(CONFIG_FILE)
        .map_or(String::new(), |source| source.text.clone());
    // `check` reports a file that is not TOML.
    let Ok(mut document) = old_text.parse::<DocumentMut>() else {
        return;
    };
    let Some(table) = document
        .entry("sync")
        .or_insert_with(toml_edit::table)
        .as_table_like_mut()
    else {
        return;
    };
    for (key, mut value) in [("from", Value::from(from)), ("to", Value::from_iter(to))] {
        match table.get_mut(key).and_then(Item::as_value_mut) {
            // An array is edited in place, which keeps the comments between its items.
            Some(Value::Array(old_ids)) if let Some(new_ids) = value.as_array() => {
                let has = |ids: &Array, id: &Value| ids.iter().any(|other| other.as_str() == id.as_str());
                old_ids.retain(|id| has(new_ids, id));
                let added = Vec::from_iter(new_ids.iter().filter(|id| !has(old_ids, id)).filter_map(Value::as_str));
                old_ids.extend(added);
            }
            Some(old_value) => {
                *value.decor_mut() = old_value.decor().clone();
                *old_value = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        }
    }
    let new_text = document.to_string().replace("\r\n", "\n");
    draft.write(&draft.view.real_path_even_if_missing(CONFIG_FILE), &new_text, "");
}
