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
            format!(
                "{tool} stops reading it at a different place for you than for your team, because of your own settings"
            )
        }
    }
}

/// Renders the effects that take no document away, and so are not among an answer's problems.
pub fn harmless_effect_blocks(effects: &[Effect]) -> Page {
    let is_harmless =
        |effect: &&Effect| !matches!(effect.change, EffectKind::Lost(_)) || !effect.document.kind.is_instructions();
    blocks(&effects.iter().filter(is_harmless).cloned().collect::<Vec<_>>())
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
            "Your own files change {} more documents in the same ways.",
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
