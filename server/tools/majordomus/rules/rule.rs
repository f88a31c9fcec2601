//! Reads and validates one Majordomus rule.

use std::rc::Rc;

use super::VOID;
use crate::db::View;
use crate::model::words::{code, names};
use crate::model::{About, Code, Document, Kind, LeftOut, Symbol};
use crate::tools::majordomus::fields::{Fields, Item, is_digits};
use crate::tools::majordomus::manifest::open_named;
use crate::tools::majordomus::schemas::{RULE, RULE_IDS};

/// A rule in the Majordomus rule set.
pub struct Rule {
    pub document: Rc<Document>,
    pub id: String,
    pub version: String,
    /// The rule's `id@version`, or an empty string if either part is invalid.
    pub identity: String,
    pub title: String,
    pub statement: String,
    pub class: String,
    pub is_vendored: bool,
    pub is_deprecated: bool,
    pub mode: Mode,
    pub depends_on: Vec<Item>,
}

/// How a rule is enforced.
pub enum Mode {
    /// The commands that run the rule's validator.
    Dispatched(Vec<String>),
    /// The tests that enforce the rule.
    Gated(Vec<String>),
    Reviewed,
    None,
}

impl Mode {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Dispatched(_) => "dispatched",
            Self::Gated(_) => "gated",
            Self::Reviewed => "reviewed",
            Self::None => "none",
        }
    }
}

/// Reads one of the project's own rules.
pub fn read_own(view: &View, file: &str) -> Rule {
    read(view, file, false)
}

pub fn read_vendored(view: &View, file: &str) -> Rule {
    read(view, file, true)
}

fn read(view: &View, file: &str, is_vendored: bool) -> Rule {
    let document = Document {
        schema: Some(&RULE),
        ..open_named(view, Kind::SetRule, file)
    };
    let mut fields = Fields::of_front_matter(document, VOID, "give it a rule's header, or move it out of this folder");
    // `depends_on` is required, but may be an empty list.
    let may_be_empty: &[&str] = if fields.root.get("depends_on").is_some() {
        &["depends_on"]
    } else {
        &[]
    };
    fields.validate(&RULE, may_be_empty);
    let id = checked_id(&mut fields, is_vendored);
    if let Some(negative) = fields
        .item("version")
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
    let written_id = text("id");
    let identity = id
        .as_ref()
        .filter(|_| is_digits(&version))
        .map(|id| format!("{}@{version}", id.text))
        .unwrap_or_default();
    let statement = text("statement");
    let (about, depends_on) = (
        Some(About::Lines(vec![title.clone(), statement.clone()])),
        fields.list("depends_on"),
    );

    let mut document = fields.document;
    let symbol = |name: &str, item: &Item, about| Symbol {
        namespace: RULE_IDS.into(),
        name: name.into(),
        span: item.span.clone(),
        about,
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
        id: written_id,
        version,
        identity,
        title,
        statement,
        class,
        is_vendored,
        is_deprecated,
        mode,
        depends_on,
    }
}

fn checked_id(fields: &mut Fields, is_vendored: bool) -> Option<Item> {
    let id = fields.item("id")?;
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
            .error_of(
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
    let texts = |fields: &Fields, name| {
        fields
            .list(&full_key(name))
            .into_iter()
            .map(|item| item.text)
            .collect::<Vec<_>>()
    };
    let has = |fields: &Fields, name: &str| match name {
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
    if has(fields, "validator") {
        let missing: Vec<_> = ["category", "exit_code", "enforced_by", "tests"]
            .into_iter()
            .filter(|name| fields.lacks(&RULE, &full_key(name)))
            .collect();
        if has(fields, "reviewed_because") {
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
                    format!("a validator needs {}", names(missing, "and")),
                )
                .help("complete the block");
        }
        return Mode::Dispatched(texts(fields, "enforced_by"));
    }
    let lacks_key = |fields: &Fields, name| fields.lacks(&RULE, &full_key(name));
    if let Some(orphan_key) = ["enforced_by", "category", "exit_code"]
        .into_iter()
        .find(|name| has(fields, name) && lacks_key(fields, "validator"))
    {
        fields
            .error(
                fields.key_span(&full_key(orphan_key)),
                format!("`{orphan_key}` needs a `validator`"),
            )
            .help("add one, or remove this key");
    } else if has(fields, "tests") {
        return Mode::Gated(texts(fields, "tests"));
    } else if has(fields, "reviewed_because") {
        return Mode::Reviewed;
    } else if fields.is_whole && !fields.unknown(&RULE).iter().any(|field| in_block(&field.key)) {
        fields
            .error(first_key_span, "`x-majordomus` names no validator, test or reason")
            .help("add `tests` or `reviewed_because`, or remove the block");
    }
    Mode::None
}
