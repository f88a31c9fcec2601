//! Labels the user's personal documents, and describes how personal files change the loading of the team's documents.

use super::page::{Block, Cell, Page};
use super::reasons;
use crate::model::{Document, Effect, EffectKind, Exclusion};

/// The number of effects that are described in full. The rest are only counted.
const MAX_DESCRIBED_EFFECTS: usize = 3;

/// Returns the suffix that labels a personal document, or an empty string for any other document.
pub fn label_suffix(document: &Document) -> &'static str {
    if document.path.is_personal() {
        ", only yours"
    } else {
        ""
    }
}

/// Describes an effect in a clause that refers to the document as "it".
pub fn detail(effect: &Effect) -> String {
    let tool = effect.tool.name;
    match &effect.change {
        EffectKind::Lost(Some(reason)) => {
            let why = reasons::exclusion_reason(&Exclusion {
                document: effect.document.clone(),
                reason: reason.clone(),
            });
            format!("{tool} loads it for your team, but not for you: {why}")
        }
        EffectKind::Lost(None) => format!("{tool} loads it for your team, but not with your own settings"),
        EffectKind::Gained => format!("{tool} loads it for you alone, because of your own settings or files"),
        EffectKind::TruncatedDifferently => {
            format!("{tool} cuts it otherwise for you than for your team, because of your own settings")
        }
    }
}

/// Renders a warning for each of the first few effects, and counts the rest.
pub fn blocks(effects: &[Effect]) -> Page {
    let warning = |effect: &Effect| {
        Block::Paragraph(vec![
            Cell::Alert("⚠".into()),
            Cell::link(&effect.document, 0),
            Cell::Text(format!("· {}", detail(effect))),
        ])
    };
    let omitted_note = (effects.len() > MAX_DESCRIBED_EFFECTS).then(|| {
        Block::faint(format!(
            "Your own files change {} more in such ways.",
            effects.len() - MAX_DESCRIBED_EFFECTS
        ))
    });
    effects
        .iter()
        .take(MAX_DESCRIBED_EFFECTS)
        .map(warning)
        .chain(omitted_note)
        .collect()
}
