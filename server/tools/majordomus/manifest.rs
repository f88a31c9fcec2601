//! Reads Majordomus's `.ai/manifest.yaml`, which says where each part of `.ai/` is, and the policy file that it names.
//!
//! Majordomus calls each such part a section. The policy file lists the providers, which are the coding agents that
//! receive documents. A context document is a Markdown file with `context/v1` front matter.

use std::rc::Rc;

use super::fields::Fields;
use super::schemas::{MANIFEST, PROVIDERS};
use super::{AI_FOLDER, LOADS_NO_DOCUMENTS_OUTCOME, READER};
use crate::db::View;
use crate::model::words::{code, series_in_backticks};
use crate::model::{Code, Document, Kind, NamedPath, Symbol, SymbolDetails, Values};
use crate::syntax::{lines, path, yaml_lines};
use crate::tools::readers::front_matter_mistakes;

pub const PATH: &str = ".ai/manifest.yaml";
/// The folder for a user's personal files, unless the manifest names another.
const DEFAULT_LOCAL_FOLDER: &str = ".ai/local";
const SCHEMA_VERSION: &str = "ai-repository/v1";

/// The settings of a Majordomus layer, with defaults for whatever the manifest omits.
pub struct Layer {
    /// The manifest and the policy, where they exist.
    pub manifest_and_policy_documents: Vec<Rc<Document>>,
    pub has_manifest: bool,
    /// The folder for the files that the team shares, usually `.ai/repo`.
    pub shared_folder: String,
    /// The folder for a user's personal files, usually `.ai/local`. Documents in it are ignored.
    pub personal_folder: String,
    /// Each `sections.*` key of the manifest, with the path of the folder or file that it names.
    pub sections: Vec<(&'static str, String)>,
    /// The names, such as `README.md`, that make a file anywhere in `.ai/` need the front matter of a context document.
    pub context_file_names: Vec<String>,
    /// The providers that the policy names, or `None` if there is no valid policy.
    pub providers: Option<Vec<String>>,
}

impl Layer {
    /// Returns the path of the section with this manifest key, or `.ai` for an unknown key.
    pub fn section_path(&self, key: &str) -> &str {
        self.sections
            .iter()
            .find(|(name, _)| *name == key)
            .map_or(AI_FOLDER, |(_, path)| path)
    }
}

/// Returns the layer's settings, which are memoised.
pub fn layer(view: &View) -> Rc<Layer> {
    view.memo("", read_layer)
}

/// Whether the manifest is Majordomus's, even if the rest of it does not parse.
pub fn declares_layer(view: &View) -> bool {
    let Some(source) = view.text(PATH) else { return false };
    let text = &source.text;
    yaml_lines::line_shapes(text, lines::after_bom(text)..text.len()).any(|line| {
        line.key.is_some_and(|key| &text[key] == "schema")
            && text[line.value]
                .trim_start_matches(['"', '\''])
                .starts_with("ai-repository/")
    })
}

fn read_layer(view: &View, _: &str) -> Layer {
    let fields = view
        .has(PATH)
        .then(|| parse_and_check(READER.open_unlimited(view, Kind::Settings, PATH)));
    let path_for_key = |key: &str| {
        let configured_path = fields
            .as_ref()
            .and_then(|fields| path::resolve_lexically(AI_FOLDER, fields.text(key)?))
            .filter(|resolved| resolved != AI_FOLDER);
        configured_path.unwrap_or_else(|| match MANIFEST.key(key).map(|key| key.values) {
            Some(Values::TextWithUsualValue(default_path)) => path::join(AI_FOLDER, default_path),
            _ => AI_FOLDER.into(),
        })
    };
    let sections = MANIFEST.keys.iter().filter(|key| key.name.starts_with("sections."));
    let mut layer = Layer {
        manifest_and_policy_documents: Vec::new(),
        has_manifest: fields.is_some(),
        shared_folder: path_for_key("repo.path"),
        personal_folder: path_for_key("local.path"),
        sections: sections.map(|key| (key.name, path_for_key(key.name))).collect(),
        context_file_names: fields
            .iter()
            .flat_map(|fields| fields.list("context.documents"))
            .map(|item| item.text)
            .collect(),
        providers: None,
    };
    let fields = fields.map(|fields| check_paths_exist(view, fields, &layer));
    layer.manifest_and_policy_documents.extend(fields.map(|fields| {
        Rc::new(Document {
            schema: Some(&MANIFEST),
            ..fields.document
        })
    }));
    if view.has(layer.section_path("sections.policy")) {
        let policy = read_policy(view, layer.section_path("sections.policy"));
        layer.providers = policy
            .loads()
            .then(|| policy.symbols.iter().map(|symbol| symbol.name.clone()).collect());
        layer.manifest_and_policy_documents.push(Rc::new(policy));
    }
    layer
}

fn parse_and_check(document: Document) -> Fields {
    let mut fields = Fields::of_file(document, LOADS_NO_DOCUMENTS_OUTCOME, Code::InvalidManifest);
    match fields.scalar_with_span("schema") {
        _ if fields.document.contents.is_none() => return fields,
        Some(schema) if schema.text != SCHEMA_VERSION => {
            // Nothing else is checked, because another version may have other keys.
            fields
                .error(
                    schema.span,
                    format!("the manifest's `schema` is {}", code(&schema.text)),
                )
                .help(format!("write `schema: {SCHEMA_VERSION}`"));
            return fields;
        }
        None if fields.is_missing_and_unreported(&MANIFEST, "schema") => {
            fields
                .error(fields.first_line_span.clone(), "the manifest has no `schema`")
                .help(format!("add `schema: {SCHEMA_VERSION}`"));
            return fields;
        }
        _ => fields.check_misreads(&MANIFEST),
    }
    for field in fields.fields_not_in_schema(&MANIFEST) {
        if field.key.starts_with("sections.") {
            let intended_key = MANIFEST
                .intended_key(&field.key)
                .filter(|key| fields.root.get(key.name).is_none());
            let help = intended_key.map_or("remove it, unless your release knows it".into(), |_| {
                front_matter_mistakes::unknown_key_help(&MANIFEST, intended_key)
            });
            let message = format!(
                "Majordomus may not load this manifest: {} is not a section that whichrules knows",
                code(&field.key)
            );
            fields
                .document
                .warn(Code::InvalidManifest, field.key_span, message)
                .help(help);
        } else {
            fields.report_unknown(&MANIFEST, &field, Code::InvalidManifest);
        }
    }
    let required = MANIFEST.keys.iter().filter(|key| key.required).map(|key| key.name);
    let missing: Vec<_> = required
        .filter(|key| fields.is_missing_and_unreported(&MANIFEST, key))
        .collect();
    if !missing.is_empty() {
        let message = format!(
            "Majordomus itself will not load this manifest: it lacks {}",
            series_in_backticks(missing, "and")
        );
        fields
            .document
            .warn(Code::InvalidManifest, fields.first_line_span.clone(), message)
            .help("add them; until then whichrules assumes the usual values");
    }
    fields
}

/// Warns if the shared folder or the policy file does not exist.
///
/// Only paths that the manifest names are reported, because a missing key already has a finding.
fn check_paths_exist(view: &View, mut fields: Fields, layer: &Layer) -> Fields {
    let policy = layer.section_path("sections.policy");
    let (key, missing_path, help) = if !view.is_folder(&layer.shared_folder) {
        (
            "repo.path",
            path::show_folder(&layer.shared_folder),
            "name the folder that holds the sections",
        )
    } else if !view.has(policy) {
        (
            "sections.policy",
            policy.to_owned(),
            "create it, with `version: 1` at least",
        )
    } else {
        return fields;
    };
    if let Some(item) = fields.scalar_with_span(key).filter(|_| fields.document.loads()) {
        let message = format!("Majordomus itself fails here: there is no {}", code(&missing_path));
        fields
            .document
            .warn(Code::InvalidManifest, item.span, message)
            .help(help);
    }
    fields
}

/// Opens a file whose path comes from a manifest.
///
/// A manifest in a cloned repository can name any file, including a private one. So if the view is guarded, which means
/// that its output is for other people, a private file is replaced by a placeholder.
pub fn open_file_named_by_manifest(view: &View, kind: Kind, file: &str) -> Document {
    let named_path = NamedPath::new(file);
    let is_in_shared_tree = path::contains(AI_FOLDER, file) && !path::contains(DEFAULT_LOCAL_FOLDER, file);
    let why_private = || view.why_private_if_reached_through([PATH], &view.real_path(&named_path));
    match (view.refuses_private_files() && !is_in_shared_tree)
        .then(why_private)
        .flatten()
    {
        Some(why) => Document::withheld(READER.tool, kind, named_path, why),
        None if kind == Kind::Settings => READER.open_unlimited(view, kind, file),
        None => Document {
            is_named_by_setting: !is_in_shared_tree,
            ..READER.open(view, kind, file)
        },
    }
}

/// Reads the policy file, and declares a symbol for each provider in its `projections` list.
///
/// A projection is a file, such as `AGENTS.md`, that Majordomus generates for a provider.
fn read_policy(view: &View, file: &str) -> Document {
    let fields = Fields::of_file(
        open_file_named_by_manifest(view, Kind::Settings, file),
        LOADS_NO_DOCUMENTS_OUTCOME,
        Code::InvalidManifest,
    );
    let provider_symbol = |index| {
        let name = fields.scalar_with_span(&format!("projections.{index}.provider"))?;
        let target = fields.text(&format!("projections.{index}.target"));
        let about = target
            .map(|target| format!("A provider whose generated file is {}.", code(target)))
            .into_iter()
            .collect();
        Some(Symbol {
            namespace: PROVIDERS.into(),
            name: name.text,
            span: name.span,
            declaration_details: Some(SymbolDetails::Lines(about)),
        })
    };
    Document {
        symbols: (0..).map_while(provider_symbol).collect(),
        ..fields.document
    }
}
