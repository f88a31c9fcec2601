//! Reads and validates one Majordomus rule.

use std::rc::Rc;

use super::LOADS_NO_RULES_OUTCOME;
use crate::db::View;
use crate::model::words::{code, series_in_backticks};
use crate::model::{Code, Document, Kind, LeftOut, Symbol, SymbolDetails};
use crate::tools::majordomus::fields::{Fields, Scalar, is_digits};
use crate::tools::majordomus::manifest::open_file_named_by_manifest;
use crate::tools::majordomus::schemas::{RULE, RULE_IDS};

/// A rule in the Majordomus rule set.
pub struct Rule {
    pub document: Rc<Document>,
    pub id: String,
    pub version: String,
    /// The rule's `id@version`, or an empty string if either part is invalid.
    pub id_and_version: String,
    pub title: String,
    /// The rule itself, as one line of text.
    pub statement: String,
    /// The line of the statement in the document, from 1.
    pub statement_line: usize,
    /// Whether breaking the rule stops the work: `blocking` if it does, and `advisory` if not.
    pub class: String,
    /// Whether the rule was copied from Majordomus's own package, rather than written for the project.
    pub is_vendored: bool,
    pub is_deprecated: bool,
    pub mode: Mode,
    /// The rules that must come before this one, each as `id@version`.
    pub depends_on: Vec<Scalar>,
}

/// How a rule is enforced.
pub enum Mode {
    /// A validator checks the rule. The values are the commands that run the validator.
    CheckedByCommands(Vec<String>),
    /// Tests check the rule. The values are the paths of those tests.
    CheckedByTests(Vec<String>),
    /// A human reviewer checks the rule.
    Reviewed,
    /// The rule does not say how it is enforced.
    None,
}

impl Mode {
    pub fn name(&self) -> &'static str {
        match self {
            Self::CheckedByCommands(_) => "dispatched",
            Self::CheckedByTests(_) => "gated",
            Self::Reviewed => "reviewed",
            Self::None => "none",
        }
    }
}

/// Reads one of the project's own rules.
pub fn read_project_rule(view: &View, file: &str) -> Rule {
    read(view, file, /* is_vendored */ false)
}

pub fn read_vendored(view: &View, file: &str) -> Rule {
    read(view, file, /* is_vendored */ true)
}

fn read(view: &View, file: &str, is_vendored: bool) -> Rule {
    let document = Document {
        schema: Some(&RULE),
        ..open_file_named_by_manifest(view, Kind::MajordomusRule, file)
    };
    let mut fields = Fields::of_front_matter(
        document,
        LOADS_NO_RULES_OUTCOME,
        "give it a rule's front matter, or move it out of this folder",
    );
    // `depends_on` is required, but may be an empty list.
    let keys_allowed_empty: &[&str] = if fields.root.get("depends_on").is_some() {
        &["depends_on"]
    } else {
        &[]
    };
    fields.validate(&RULE, keys_allowed_empty);
    let id = checked_id(&mut fields, is_vendored);
    if let Some(negative) = fields
        .scalar_with_span("version")
        .filter(|version| version.text.strip_prefix('-').is_some_and(is_digits))
    {
        fields
            .error(negative.span, "a version cannot be negative")
            .help("write digits alone");
    }
    let mode = mode(&mut fields);
    let text = |key| fields.text(key).unwrap_or_default().to_owned();
    let (version, title, class, is_deprecated) = (
        text("version"),
        text("title"),
        text("class"),
        text("status") == "deprecated",
    );
    let unvalidated_id = text("id");
    let identity = id
        .as_ref()
        .filter(|_| is_digits(&version))
        .map(|id| format!("{}@{version}", id.text))
        .unwrap_or_default();
    let statement = text("statement");
    let statement_line = fields.document.line(
        fields
            .scalar_with_span("statement")
            .map_or(0, |scalar| scalar.span.start),
    );
    let (about, depends_on) = (
        Some(SymbolDetails::Lines(vec![title.clone(), statement.clone()])),
        fields.list("depends_on"),
    );

    let mut document = fields.document;
    // A symbol with `declaration_details` declares a rule, and a symbol without them refers to a rule.
    let symbol = |name: &str, item: &Scalar, about| Symbol {
        namespace: RULE_IDS.into(),
        name: name.into(),
        span: item.span.clone(),
        declaration_details: about,
    };
    document.symbols.extend(
        id.as_ref()
            .filter(|_| !identity.is_empty())
            .map(|id| symbol(&identity, id, about)),
    );
    document
        .symbols
        .extend(depends_on.iter().map(|item| symbol(&item.text, item, None)));
    if is_deprecated && document.loads() {
        document.leave_out(LeftOut::Deprecated);
    }
    Rule {
        document: Rc::new(document),
        id: unvalidated_id,
        version,
        id_and_version: identity,
        title,
        statement,
        statement_line,
        class,
        is_vendored,
        is_deprecated,
        mode,
        depends_on,
    }
}

/// Returns the rule's id if it is valid. Reports an id that is malformed or reserved for vendored rules.
fn checked_id(fields: &mut Fields, is_vendored: bool) -> Option<Scalar> {
    let id = fields.scalar_with_span("id")?;
    if !id
        .text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    {
        fields
            .error(id.span, format!("{} is not a valid id", code(&id.text)))
            .help("use letters, digits, `.`, `_` and `-`");
    } else if !is_vendored && id.text.starts_with("majordomus.") {
        fields
            .error_with_code(
                Code::IllegalOverride,
                id.span,
                "ids that start with `majordomus.` are reserved",
            )
            .help("start it with `project.`");
    } else {
        return Some(id);
    }
    None
}

/// Derives the mode from the keys in the `x-majordomus` block, and reports invalid combinations.
fn mode(fields: &mut Fields) -> Mode {
    let full_key = |name: &str| format!("x-majordomus.{name}");
    let list_values = |fields: &Fields, name| {
        fields
            .list(&full_key(name))
            .into_iter()
            .map(|item| item.text)
            .collect::<Vec<_>>()
    };
    let has_value = |fields: &Fields, name: &str| match name {
        "tests" | "enforced_by" => !fields.list(&full_key(name)).is_empty(),
        _ => fields.text(&full_key(name)).is_some(),
    };
    let in_block = |key: &str| key.starts_with("x-majordomus.");
    let Some(first_key_span) = fields
        .root
        .fields()
        .iter()
        .find(|field| in_block(&field.key))
        .map(|field| field.key_span.clone())
    else {
        return Mode::None;
    };
    if has_value(fields, "validator") {
        let missing: Vec<_> = ["category", "exit_code", "enforced_by", "tests"]
            .into_iter()
            .filter(|name| fields.is_missing_and_unreported(&RULE, &full_key(name)))
            .collect();
        if has_value(fields, "reviewed_because") {
            fields
                .error(
                    fields.key_span(&full_key("reviewed_because")),
                    "a rule with a validator cannot also be reviewed",
                )
                .help("keep one of the two");
        } else if !missing.is_empty() {
            fields
                .error(
                    fields.key_span(&full_key("validator")),
                    format!("a validator needs {}", series_in_backticks(missing, "and")),
                )
                .help("complete the block");
        }
        return Mode::CheckedByCommands(list_values(fields, "enforced_by"));
    }
    let lacks_key = |fields: &Fields, name| fields.is_missing_and_unreported(&RULE, &full_key(name));
    if let Some(key_needing_validator) = ["enforced_by", "category", "exit_code"]
        .into_iter()
        .find(|name| has_value(fields, name) && lacks_key(fields, "validator"))
    {
        fields
            .error(
                fields.key_span(&full_key(key_needing_validator)),
                format!("`{key_needing_validator}` needs a `validator`"),
            )
            .help("add one, or remove this key");
    } else if has_value(fields, "tests") {
        return Mode::CheckedByTests(list_values(fields, "tests"));
    } else if has_value(fields, "reviewed_because") {
        return Mode::Reviewed;
    } else if fields.is_fully_parsed
        && !fields
            .fields_not_in_schema(&RULE)
            .iter()
            .any(|field| in_block(&field.key))
    {
        fields
            .error(first_key_span, "`x-majordomus` names no validator, test or reason")
            .help("add `tests` or `reviewed_because`, or remove the block");
    }
    Mode::None
}
