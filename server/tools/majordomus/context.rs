//! Reads one context document, and runs the checks that do not depend on other documents.
//!
//! A context document is a Markdown file whose front matter follows Majordomus's `context/v1` schema. Majordomus calls
//! that schema the contract, and refuses the whole tree of documents in `.ai/` if one of them breaks it.

use std::rc::Rc;

use super::fields::{Fields, Scalar};
use super::manifest::Layer;
use super::schemas::{CONTEXT, CONTEXT_IDS, PROVIDERS};
use super::{AI_FOLDER, LOADS_NO_DOCUMENTS_OUTCOME, READER};
use crate::db::View;
use crate::model::words::{code, series_in_backticks};
use crate::model::{Code, Document, Kind, LayerArea, Layering, LeftOut, Scope, Symbol, SymbolDetails};
use crate::syntax::glob::{Pattern, Patterns};
use crate::syntax::{front_matter, lines, path, yaml_lines};
use crate::tools::readers::patterns::{self, WrittenPattern};
use crate::tools::readers::{front_matter_mistakes, ids};

const SCHEMA_VERSION: &str = "context/v1";

/// A parsed context document. A broken one keeps whatever could be read, to avoid follow-on errors.
pub struct Context {
    pub document: Rc<Document>,
    /// The value of `id`, if it is valid.
    pub id: Option<Scalar>,
    pub scope: ContextScope,
    /// How the document combines with the others in a chain: `extend`, `replace` or `final`.
    pub composition: String,
    /// The document's position among those at the same folder depth, lowest first.
    pub order: i64,
    /// The coding agents that receive the document. `*` stands for all of them.
    pub providers: Vec<Scalar>,
    /// Who the document is for: `human`, `agent`, or both if the list is empty.
    pub audience: Vec<Scalar>,
    /// The folders in `.ai/` that the document governs, if it has `scope: explicit`.
    pub paths: Vec<Scalar>,
    /// The ids of the documents that this document removes from a chain.
    pub supersedes: Vec<Scalar>,
    /// The git pathspecs of the source files that the document governs.
    pub tracks: Rc<Patterns>,
    /// The value of `children.require_contract`, which says whether each folder below needs a context document.
    pub require_contract: Option<Scalar>,
    /// The items of `children.exempt`: the folders below that need no context document.
    pub exempt_folders: Vec<Scalar>,
    /// Whether the front matter parsed completely, under a supported schema.
    pub is_fully_parsed: bool,
}

/// The folders inside `.ai/` that a context document applies to, from its `scope` key.
#[derive(Clone, Copy, PartialEq)]
pub enum ContextScope {
    /// The document's folder alone.
    Directory,
    /// The document's folder and all folders below it.
    Subtree,
    /// The folders in the `paths` key, and all folders below them.
    Explicit,
}

impl Context {
    pub fn folder(&self) -> &str {
        path::parent(&self.document.path)
    }

    /// Returns the id, or an empty string if the document has no valid id.
    pub fn id_or_empty(&self) -> &str {
        self.id.as_ref().map_or("", |id| &id.text)
    }

    /// Whether the two are equal in everything that determines which chains include them.
    pub fn has_same_structure(&self, other: &Self) -> bool {
        let (document, other) = (&self.document, &other.document);
        document.has_same_structure(other) && document.text()[..document.body_start] == other.text()[..other.body_start]
    }

    /// Whether the document is outside `.ai/`.
    pub fn is_outside_ai_folder(&self) -> bool {
        !path::contains(AI_FOLDER, &self.document.path)
    }
}

/// Whether the front matter says that the file is a context document.
pub fn declares_contract(text: &str) -> bool {
    front_matter_entries(text)
        .any(|(key, value)| key == "kind" && value == "context" || key == "schema" && value.starts_with("context/"))
}

/// Returns a document that never loads, for a file that would be a context document if its front matter were on line 1.
pub fn misplaced(view: &View, file: &str) -> Option<Rc<Document>> {
    let source = view.text(file)?;
    let block = front_matter::find_misplaced(&source.text, &["schema", "kind"])?;
    declares_contract(&source.text[block.opening.start..]).then(|| {
        let mut document = READER.misplaced_file(view, file, "its front matter is not on line 1");
        front_matter_mistakes::check_misplaced(&mut document, &["schema", "kind"], "never loads this file");
        Rc::new(document)
    })
}

/// Whether the front matter has keys that only a context document would have.
pub fn has_context_keys(text: &str) -> bool {
    front_matter_entries(text).any(|(key, _)| matches!(key, "composition" | "tracks"))
}

/// Returns the top-level keys of the front matter with their unquoted values, whether or not it parses.
fn front_matter_entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const SEARCHED_LINES: usize = 200;
    let inner = front_matter::find(text).map_or(0..0, |found| found.inner);
    let end = lines::lines(text, inner.clone())
        .nth(SEARCHED_LINES)
        .map_or(inner.end, |line| line.span.start);
    front_matter_mistakes::top_keys(text, inner.start..end).map(|(key, line)| {
        let value = &text[yaml_lines::without_comment(text, line.value)];
        (key, yaml_lines::unquoted(value).unwrap_or(value))
    })
}

/// Parses and validates `document` as a context document.
pub fn read(document: Document, layer: &Layer) -> Context {
    let help = format!(
        "add context front matter (`schema: context/v1`): every {} in `.ai/` needs it",
        code(path::name(&document.path))
    );
    let mut fields = Fields::of_front_matter(
        Document {
            schema: Some(&CONTEXT),
            ..document
        },
        LOADS_NO_DOCUMENTS_OUTCOME,
        &help,
    );
    let has_supported_schema = check_schema(&mut fields);
    if has_supported_schema {
        let checked_separately: &[&str] = if declares_contract(fields.document.text()) {
            &["schema"]
        } else {
            &[]
        };
        fields.validate(&CONTEXT, checked_separately);
        check_id(&mut fields);
        check_list_requires_value(&mut fields, "paths", "scope", "explicit");
        check_list_requires_value(&mut fields, "supersedes", "composition", "replace");
        check_children_keys(&mut fields);
        check_providers(&mut fields, layer);
    }
    let list_if_supported = |fields: &Fields, key| {
        if has_supported_schema {
            fields.list(key)
        } else {
            Vec::new()
        }
    };
    // Even under another schema, `tracks` shows whether a document outside `.ai/` is meant to be part of the tree.
    let mut tracks = fields.list("tracks");
    let written_patterns: Vec<_> = tracks
        .iter()
        .map(|item| WrittenPattern::from_yaml_value(fields.document.text(), &item.text, item.span.clone()))
        .collect();
    if !patterns::within_limits(&mut fields.document, &written_patterns) {
        tracks.clear();
    }
    let exempt = list_if_supported(&fields, "children.exempt");
    fields.check_path_items(&tracks, &exempt);
    let order = fields.text("order").unwrap_or("0");
    let context = Context {
        id: fields.scalar_with_span("id").filter(|id| is_valid_id(&id.text)),
        scope: match fields.text("scope") {
            Some("directory") => ContextScope::Directory,
            Some("explicit") => ContextScope::Explicit,
            _ => ContextScope::Subtree,
        },
        composition: fields.text("composition").unwrap_or_default().to_owned(),
        order: order
            .parse()
            .unwrap_or(if order.starts_with('-') { i64::MIN } else { i64::MAX }),
        providers: fields.list("providers"),
        audience: fields.list("audience"),
        paths: if fields.text("scope") == Some("explicit") {
            list_if_supported(&fields, "paths")
        } else {
            Vec::new()
        },
        supersedes: list_if_supported(&fields, "supersedes"),
        tracks: Rc::new(Patterns::any_of(
            tracks
                .into_iter()
                .map(|item| Pattern::pathspec(&item.text, item.span))
                .collect(),
        )),
        require_contract: fields.scalar_with_span("children.require_contract"),
        exempt_folders: exempt,
        is_fully_parsed: fields.is_fully_parsed && has_supported_schema,
        // This placeholder is replaced below, because `into_document` needs the other fields first.
        document: Rc::new(Document::new(
            fields.document.tool,
            Kind::Context,
            fields.document.path.clone(),
        )),
    };
    Context {
        document: Rc::new(into_document(fields, &context)),
        ..context
    }
}

/// Fills in the status, symbols, layering and scope that the shared analyses need.
fn into_document(fields: Fields, context: &Context) -> Document {
    let hover_lines = ["title", "description"]
        .iter()
        .filter_map(|key| fields.text(key).map(str::to_owned))
        .collect();
    let is_deprecated = fields.text("status") == Some("deprecated");
    let mut document = fields.document;
    if is_deprecated && document.loads() {
        document.leave_out(LeftOut::Deprecated);
    }
    // A symbol with an `about` declares a name, and a symbol without one refers to a name.
    let symbol = |namespace: &'static str, item: &Scalar, about| Symbol {
        namespace: namespace.into(),
        name: item.text.clone(),
        span: item.span.clone(),
        declaration_details: about,
    };
    document.symbols.extend(
        context
            .id
            .as_ref()
            .map(|id| symbol(CONTEXT_IDS, id, Some(SymbolDetails::Lines(hover_lines)))),
    );
    document
        .symbols
        .extend(context.supersedes.iter().map(|id| symbol(CONTEXT_IDS, id, None)));
    document
        .symbols
        .extend(context.providers.iter().map(|name| symbol(PROVIDERS, name, None)));
    document.layering = Some(Layering {
        id: context.id_or_empty().into(),
        composition: context.composition.clone(),
        order: context.order,
    });
    let area = match context.scope {
        _ if context.is_outside_ai_folder() => LayerArea::Nothing,
        ContextScope::Subtree if context.folder() == AI_FOLDER => LayerArea::Everywhere,
        ContextScope::Subtree => LayerArea::Subtree(context.folder().to_owned()),
        ContextScope::Directory => LayerArea::FolderAlone(context.folder().to_owned()),
        ContextScope::Explicit => LayerArea::Listed(context.paths.iter().map(|item| item.text.clone()).collect()),
    };
    document.scope = Scope::Layer {
        area,
        tracks: context.tracks.clone(),
    };
    document
}

/// Checks the `schema` key. Returns false for another schema version, whose keys cannot be validated.
fn check_schema(fields: &mut Fields) -> bool {
    let help = format!("write `schema: {SCHEMA_VERSION}`");
    let is_declared = declares_contract(fields.document.text());
    match fields.scalar_with_span("schema") {
        Some(schema) if schema.text != SCHEMA_VERSION && is_declared => {
            fields
                .error_with_code(
                    Code::UnsupportedSchema,
                    schema.span,
                    format!("it does not know the schema {}", code(&schema.text)),
                )
                .help(help);
            fields.check_misreads(&CONTEXT);
            return false;
        }
        Some(schema) if schema.text != SCHEMA_VERSION => {
            fields
                .error(schema.span, "a file of this name must be a context document")
                .help(help);
            return false;
        }
        None if is_declared && fields.is_missing_and_unreported(&CONTEXT, "schema") => {
            fields
                .error_with_code(
                    Code::UnsupportedSchema,
                    fields.first_line_span.clone(),
                    "this front matter has no `schema`",
                )
                .help(help);
        }
        _ => {}
    }
    true
}

fn is_valid_id(id: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part
                .bytes()
                .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
    };
    id.starts_with(|first: char| first.is_ascii_lowercase()) && id.split('.').all(is_part)
}

fn check_id(fields: &mut Fields) {
    if let Some(id) = fields.scalar_with_span("id").filter(|id| !is_valid_id(&id.text)) {
        let help = "start with a letter, and use lower-case letters, digits and `-`, with dots between the parts";
        fields
            .error(id.span, format!("{} is not a valid id", code(&id.text)))
            .help(help);
    }
}

/// Checks that the list at `list_key` has items if and only if `key` has `value`.
fn check_list_requires_value(fields: &mut Fields, list_key: &str, key: &str, value: &str) {
    let has_error_at = |fields: &Fields, key| {
        fields
            .document
            .diagnostics
            .iter()
            .any(|diagnostic| diagnostic.is_error() && diagnostic.span == fields.span(key))
    };
    match fields.text(key) {
        Some(actual) if actual == value && fields.is_missing_and_unreported(&CONTEXT, list_key) => {
            fields
                .error(
                    fields.span(key),
                    format!("`{key}: {value}` needs a list in `{list_key}`"),
                )
                .help(format!("add `{list_key}`, or change `{key}`"));
        }
        Some(actual) if actual != value && !fields.list(list_key).is_empty() && !has_error_at(fields, key) => {
            let hint = if list_key == "paths" {
                "; source files go in `tracks`"
            } else {
                ""
            };
            fields
                .error(
                    fields.key_span(list_key),
                    format!("`{list_key}` is allowed only with `{key}: {value}`"),
                )
                .help(format!("change `{key}`, or remove `{list_key}`{hint}"));
        }
        _ => {}
    }
}

/// Reports the `children.*` keys in a document whose `scope` is not `subtree`.
fn check_children_keys(fields: &mut Fields) {
    for key in ["children.require_contract", "children.exempt"] {
        let is_set = if key.ends_with("exempt") {
            !fields.list(key).is_empty()
        } else {
            fields.text(key).is_some()
        };
        if is_set && matches!(fields.text("scope"), Some("directory" | "explicit")) {
            fields
                .error(
                    fields.key_span(key),
                    format!("`{key}` is allowed only with `scope: subtree`"),
                )
                .help("change `scope`, or remove it");
        }
    }
}

/// Reports each item of `providers` that the layer's policy file does not name.
fn check_providers(fields: &mut Fields, layer: &Layer) {
    let (Some(known_providers), Some(source)) = (&layer.providers, fields.document.contents.clone()) else {
        return;
    };
    for provider in fields
        .list("providers")
        .into_iter()
        .filter(|item| item.text != "*" && !known_providers.contains(&item.text))
    {
        let choices = series_in_backticks(known_providers.iter().map(String::as_str).chain(["\"*\""]), "or");
        let error = fields.error_with_code(
            Code::UnknownProvider,
            provider.span,
            format!("the policy names no provider {}", code(&provider.text)),
        );
        ids::suggest(
            error,
            &source.text,
            &provider.text,
            known_providers.iter().map(String::as_str),
            &format!("write {choices}"),
        );
    }
}
