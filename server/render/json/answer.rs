//! Defines the JSON form of an answer: the documents that govern one path.

use serde::Serialize;

use super::catalog::{self, ItemJson};
use super::shared::origin;
use crate::analysis::answer::Answer;
use crate::analysis::ide::mentions::{self, Mention};
use crate::analysis::ide::rules::GoverningRules;
use crate::db::View;
use crate::model::{Catalog, Chain, Effect, EffectKind, Entry, Evidence, Exclusion, LeftOut};
use crate::render::{personal, reasons};

/// The chain of each tool for one path.
#[derive(Serialize)]
pub struct AnswerJson {
    pub path: String,
    pub chains: Vec<ChainJson>,
    /// The rules that name something in the file.
    pub mentions: Vec<MentionJson>,
    /// The path with symlinks followed, if that differs from `path`, which is the path as the user typed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub real_path: Option<String>,
}

/// A name that a rule and the file share.
#[derive(Serialize)]
pub struct MentionJson {
    name: String,
    /// The first line of the file that uses the name.
    line: usize,
    document: String,
    document_line: usize,
    text: String,
}

/// What one tool loads and leaves out for a path.
#[derive(Serialize)]
pub struct ChainJson {
    tool: &'static str,
    /// Whether the tool can resolve anything. If not, `excluded` lists the problems that prevent it.
    valid: bool,
    /// The kind of evidence for our model of the tool, such as its source code or its documentation.
    evidence: &'static str,
    /// The version or source of the tool that our model follows.
    modelled_on: &'static str,
    documents: Vec<EntryJson>,
    excluded: Vec<ExclusionJson>,
    catalog: Vec<ItemJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    personal_effects: Vec<EffectJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook: Option<HookJson>,
}

/// A document that a tool loads.
#[derive(Serialize)]
struct EntryJson {
    path: String,
    /// When the document loads: always, on touch or on request.
    activation: &'static str,
    /// A stable name for the reason why the document loads. `detail` gives the reason in words.
    reason: &'static str,
    detail: String,
    bytes: u64,
    /// The line that makes the document apply, such as that of the matching pattern.
    line: usize,
    /// How many bytes load, if the tool truncates the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    loaded_bytes: Option<u64>,
    /// How often the agent gets the text, if that is more than once.
    #[serde(skip_serializing_if = "Option::is_none")]
    copies: Option<u64>,
    /// The name that the document gives itself in its front matter, if its tool uses one.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// The id of a document in a layer. Only such a document has `id`, `composition` and `order`.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    /// Whether the document extends or replaces the documents above it in the layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    composition: Option<String>,
    /// The document's declared `order`. Of the documents in one folder, a lower number loads first.
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<i64>,
    /// Present only if users' reports are the sole evidence that the tool loads the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<&'static str>,
    /// Where a personal document comes from. Absent for a team document.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'static str>,
}

/// A document that a tool leaves out, with the reason.
#[derive(Serialize)]
struct ExclusionJson {
    path: String,
    reason: &'static str,
    detail: String,
    /// The diagnostic code, if the tool refuses the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'static str>,
}

/// A change that the user's own files make to how a team document loads.
#[derive(Serialize)]
struct EffectJson {
    path: String,
    change: &'static str,
    detail: String,
}

/// The documents that `whichrules hook` adds to the chain, and the settings file that sets the hook up.
#[derive(Serialize)]
struct HookJson {
    settings: String,
    documents: Vec<EntryJson>,
}

/// Returns the answer for a path, with the mentions in its file.
pub fn with_mentions(view: &View, answer: &Answer, catalogs: &[Catalog]) -> AnswerJson {
    let rules = GoverningRules::of(view, answer);
    let mention_json = |Mention { name, line, rule }| {
        let (source, rule) = rules.get(rule);
        MentionJson {
            name,
            line,
            document: source.path.to_string(),
            document_line: rule.line,
            text: rule.full_text(),
        }
    };
    AnswerJson {
        mentions: mentions::in_file(view, answer, &rules)
            .into_iter()
            .map(mention_json)
            .collect(),
        ..report(answer, catalogs)
    }
}

/// Returns the answer for a path, without mentions.
pub fn report(answer: &Answer, catalogs: &[Catalog]) -> AnswerJson {
    AnswerJson {
        path: answer.target.display_path().to_owned(),
        chains: answer
            .chains
            .iter()
            .map(|tool_chain| chain_json(answer, tool_chain, catalogs))
            .collect(),
        mentions: Vec::new(),
        real_path: None,
    }
}

fn chain_json(answer: &Answer, chain: &Chain, catalogs: &[Catalog]) -> ChainJson {
    let items = catalogs
        .iter()
        .filter(|catalog| catalog.tool == chain.tool)
        .flat_map(|catalog| &catalog.items);
    let effects = answer
        .effects_of_personal_files
        .iter()
        .filter(|effect| effect.tool == chain.tool);
    ChainJson {
        tool: chain.tool.id,
        valid: chain.is_resolvable,
        evidence: chain.tool.evidence.name(),
        modelled_on: chain.tool.modelled_version,
        documents: chain.documents.iter().map(entry_json).collect(),
        excluded: chain.excluded.iter().map(exclusion_json).collect(),
        catalog: items.map(catalog::item).collect(),
        personal_effects: effects.map(effect_json).collect(),
        hook: answer.hook_of(chain.tool).map(|hooked| HookJson {
            settings: hooked.settings.to_string(),
            documents: hooked.documents.iter().map(entry_json).collect(),
        }),
    }
}

fn entry_json(entry: &Entry) -> EntryJson {
    let document = &entry.document;
    let layering = document.layering.as_ref();
    EntryJson {
        path: document.path.to_string(),
        activation: entry.activation.name(),
        reason: entry.reason.kind().name(),
        detail: reasons::inclusion_reason(entry),
        bytes: document.bytes,
        line: document.line(entry.cause_offset),
        loaded_bytes: entry.truncated_to_bytes,
        copies: Some(entry.copies.total()).filter(|copies| *copies > 1),
        name: document.name.clone(),
        id: layering.map(|layering| layering.id.clone()),
        composition: layering.map(|layering| layering.composition.clone()),
        order: layering.map(|layering| layering.order),
        evidence: document.is_based_on_user_reports().then_some(Evidence::Reports.name()),
        origin: origin(document),
    }
}

fn exclusion_json(excluded: &Exclusion) -> ExclusionJson {
    ExclusionJson {
        path: excluded.document.path.to_string(),
        reason: excluded.reason.name(),
        detail: reasons::exclusion_reason(excluded),
        code: match &excluded.reason {
            LeftOut::Refused(refusal) => Some(refusal.code.name()),
            _ => None,
        },
        origin: origin(&excluded.document),
    }
}

fn effect_json(effect: &Effect) -> EffectJson {
    EffectJson {
        path: effect.document.path.to_string(),
        change: match effect.change {
            EffectKind::Lost(_) => "lost",
            EffectKind::Gained => "gained",
            EffectKind::TruncatedDifferently => "cut",
        },
        detail: personal::detail(effect),
    }
}
