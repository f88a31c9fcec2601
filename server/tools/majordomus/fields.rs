//! Reads Majordomus front matter or a YAML file, and checks it against its schema.

use crate::model::words::{code, series_in_backticks};
use crate::model::{Arity, Code, Diagnostic, Document, Key, Schema, Values};
use crate::syntax::front_matter::{self, FrontMatter};
use crate::syntax::node::{Field, Node, Value};
use crate::syntax::yaml::line_based::{self, Misread};
use crate::syntax::{Span, lines};
use crate::tools::readers::files::mark_over_whichrules_limit;
use crate::tools::readers::{front_matter_mistakes, ids};

/// A scalar value and its span.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub text: String,
    pub span: Span,
}

/// A Majordomus file that is being validated: its parsed keys, and the document that collects its diagnostics.
pub struct Fields {
    pub document: Document,
    /// The parsed keys, as one flat map. A nested key has a dotted name, such as `children.exempt`.
    pub root: Node,
    /// Whether every line parsed, so that an absent key is really missing.
    pub is_fully_parsed: bool,
    /// The span of the file's first line, which is where diagnostics about the front matter as a whole are shown.
    pub first_line_span: Span,
    /// What Majordomus does about an error in this document, such as "Majordomus loads no rules".
    outcome: &'static str,
    /// The default code for errors.
    code: Code,
    /// The values that Majordomus's line-based parser reads differently from standard YAML.
    pub(super) misreads: Vec<Misread>,
}

impl Fields {
    /// Parses the whole file as YAML. Its errors get `code`, and their messages start with `outcome`.
    pub fn of_file(document: Document, outcome: &'static str, code: Code) -> Self {
        let whole_text = document.body_start..document.text().len();
        let mut fields = Self::new(document, outcome, code);
        fields.check_encoding(None);
        fields.parse(whole_text);
        fields
    }

    /// Parses the front matter. If there is none, reports an error with `help`. Error messages start with `outcome`.
    pub fn of_front_matter(document: Document, outcome: &'static str, help: &str) -> Self {
        let mut fields = Self::new(document, outcome, Code::InvalidFrontMatter);
        let text = fields.document.text();
        match front_matter::find(text) {
            _ if fields.document.contents.is_none() => {}
            Some(block) if block.closing.is_none() => {
                fields
                    .error(block.opening, "this front matter is never closed")
                    .help("end it with a `---` line");
            }
            Some(block) if !block.inner.is_empty() => {
                fields.document.body_start = block.body_start;
                fields.check_encoding(Some(&block));
                fields.parse(block.inner);
            }
            _ => match front_matter_mistakes::find_misplaced(text, &["kind", "schema", "id"]) {
                Some((span, fix)) => {
                    fields
                        .error(span, "this front matter is not on line 1")
                        .help("move it to the very top")
                        .fix(fix);
                }
                None => {
                    fields
                        .error(fields.first_line_span.clone(), "this file has no front matter")
                        .help(help);
                }
            },
        }
        fields
    }

    fn new(document: Document, outcome: &'static str, code: Code) -> Self {
        let (root, start) = (
            Node {
                span: 0..0,
                value: Value::Null,
            },
            lines::line_at(document.text(), 0),
        );
        Self {
            document,
            root,
            is_fully_parsed: false,
            first_line_span: start,
            outcome,
            code,
            misreads: Vec::new(),
        }
    }

    fn parse(&mut self, yaml_span: Span) {
        let parsed = line_based::parse(self.document.text(), yaml_span);
        (self.root, self.misreads, self.is_fully_parsed) = (parsed.root, parsed.misreads, parsed.errors.is_empty());
        for error in parsed.errors {
            if error.over_limit {
                mark_over_whichrules_limit(&mut self.document, error.span, &error.message);
            } else {
                self.error(error.span, error.message)
                    .help(error.help.unwrap_or("correct this line"));
            }
        }
    }

    /// Warns about a byte-order mark, CR line ends or a space after `---`, each of which Majordomus rejects.
    ///
    /// `block` is the front matter, or `None` if the whole file is YAML.
    fn check_encoding(&mut self, block: Option<&FrontMatter>) {
        let text = self.document.text();
        let mut fences = block
            .into_iter()
            .flat_map(|block| [Some(&block.opening), block.closing.as_ref()])
            .flatten();
        let (span, cause) = if text.starts_with(lines::BOM) {
            (self.first_line_span.clone(), "it starts with a byte-order mark")
        } else if text[..block.map_or(text.len(), |block| block.body_start)].contains('\r') {
            (self.first_line_span.clone(), "its lines end with CRLF or CR")
        } else if let Some(fence) = fences.find(|fence| fence.len() > "---".len()) {
            (fence.clone(), "a space follows `---`")
        } else {
            return;
        };
        let message = format!("Majordomus itself will not read this file, though whichrules does: {cause}");
        let mut help =
            "save it as UTF-8 without a byte-order mark, with LF line endings and nothing after `---`".to_owned();
        if text.contains("\r\n") {
            help += ". If git made them CRLF, put `* text=auto eol=lf` in `.gitattributes`";
        }
        self.document.warn(Code::Encoding, span, message).help(help);
    }

    /// Refuses the document, with the default error code.
    pub fn error(&mut self, span: Span, cause: impl AsRef<str>) -> &mut Diagnostic {
        self.error_with_code(self.code, span, cause)
    }

    /// Refuses the document, with the given error code.
    pub fn error_with_code(&mut self, code: Code, span: Span, cause: impl AsRef<str>) -> &mut Diagnostic {
        self.document.refuse_saying(self.outcome, code, span, cause.as_ref())
    }

    /// Returns the value of `key`, if it is a non-empty scalar.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.root.get(key)?.as_text().filter(|text| !text.is_empty())
    }

    /// Returns the value of `key` with its span, if it is a non-empty scalar.
    pub fn scalar_with_span(&self, key: &str) -> Option<Scalar> {
        Some(Scalar {
            text: self.text(key)?.to_owned(),
            span: self.span(key),
        })
    }

    /// Returns the non-empty items of the list at `key`. A scalar reads as an empty list.
    pub fn list(&self, key: &str) -> Vec<Scalar> {
        let items = self
            .root
            .get(key)
            .into_iter()
            .flat_map(Node::texts)
            .filter(|(text, _)| !text.is_empty());
        items
            .map(|(text, span)| Scalar {
                text: text.to_owned(),
                span,
            })
            .collect()
    }

    /// Returns the span of a key's value, or of the first line if the key is absent.
    pub fn span(&self, key: &str) -> Span {
        self.root
            .get(key)
            .map_or(self.first_line_span.clone(), |node| node.span.clone())
    }

    /// Returns the span of the key itself, or of the first line if the key is absent.
    pub fn key_span(&self, key: &str) -> Span {
        self.root
            .field(key)
            .map_or(self.first_line_span.clone(), |field| field.key_span.clone())
    }

    /// Returns the fields whose key is not in the schema, or that hold a list where the schema expects one value.
    pub fn fields_not_in_schema(&self, schema: &Schema) -> Vec<Field> {
        let is_known = |field: &&Field| {
            schema
                .key(&field.key)
                .is_some_and(|key| key.arity == Arity::List || field.node.items().is_empty())
        };
        self.root
            .fields()
            .iter()
            .filter(|field| !is_known(field))
            .cloned()
            .collect()
    }

    /// Whether the key is really missing, rather than hidden by a typo or syntax error that is already reported.
    pub fn is_missing_and_unreported(&self, schema: &Schema, name: &str) -> bool {
        let is_attempt_at_key =
            |field: &Field| field.key == name || schema.intended_key(&field.key).is_some_and(|key| key.name == name);
        let is_empty = self.text(name).is_none() || schema.key(name).is_some_and(|key| key.arity == Arity::List);
        self.is_fully_parsed
            && is_empty
            && self.list(name).is_empty()
            && !self.fields_not_in_schema(schema).iter().any(is_attempt_at_key)
    }

    /// Reports a field that [`Self::fields_not_in_schema`] returned.
    pub fn report_unknown(&mut self, schema: &Schema, field: &Field, error_code: Code) {
        if schema.key(&field.key).is_some() {
            let cause = format!("{} is read as a list, and must be one value", code(&field.key));
            self.error_with_code(error_code, field.node.span.clone(), cause)
                .help("write one value, in quotes if it has brackets");
            return;
        }
        let intended_key = schema
            .intended_key(&field.key)
            .filter(|key| self.root.get(key.name).is_none());
        let parent = |name: &str| name.rsplit_once('.').map(|(parent, _)| parent.to_owned());
        let fix = intended_key
            .filter(|key| parent(key.name) == parent(&field.key))
            .map(|key| front_matter_mistakes::rename_key_fix(field.key_span.clone(), key));
        let cause = format!("{} is not a key it knows", code(&field.key));
        self.error_with_code(error_code, field.key_span.clone(), cause)
            .help(front_matter_mistakes::unknown_key_help(schema, intended_key))
            .fix(fix);
    }

    /// Reports unknown keys, misread values and invalid values.
    ///
    /// Also reports all missing required keys as one error, except for those in `exempt_keys`.
    pub fn validate(&mut self, schema: &'static Schema, exempt_keys: &[&str]) {
        for field in self.fields_not_in_schema(schema) {
            self.report_unknown(schema, &field, Code::UnknownKey);
        }
        self.check_misreads(schema);
        let required = schema
            .keys
            .iter()
            .filter(|key| key.required && !exempt_keys.contains(&key.name));
        let missing: Vec<_> = required
            .map(|key| key.name)
            .filter(|name| self.is_missing_and_unreported(schema, name))
            .collect();
        if let Some(first) = missing.first() {
            let span = if missing.len() == 1 {
                self.key_span(first)
            } else {
                self.first_line_span.clone()
            };
            let help = match missing[..] {
                [only] if self.text(only).is_some() => "write it as a list, with nothing after the `]`",
                [_] => "give it a value",
                _ => "add each with a value",
            };
            self.error(
                span,
                format!("this front matter lacks {}", series_in_backticks(missing, "and")),
            )
            .help(help);
        }
        for key in schema.keys {
            self.check_values(key);
        }
    }

    /// Reports each value of `key` that is not one of its allowed words, or not an integer where one is required.
    fn check_values(&mut self, key: &Key) {
        let items = if key.arity == Arity::List {
            self.list(key.name)
        } else {
            self.scalar_with_span(key.name).into_iter().collect()
        };
        for Scalar { text, span } in items {
            let allowed = match key.values {
                Values::OneOf(allowed) => allowed,
                Values::Boolean => &["true", "false"],
                Values::Integer if !is_digits(text.strip_prefix('-').unwrap_or(&text)) => {
                    self.error(
                        span,
                        format!("{} is {}, not a whole number", code(key.name), code(&text)),
                    )
                    .help("write digits alone");
                    continue;
                }
                _ => continue,
            };
            if !allowed.contains(&text.as_str()) {
                let source = self.document.contents.clone();
                let help = format!("write {}", series_in_backticks(allowed, "or"));
                let error = self.error(span, format!("{} cannot be {}", code(key.name), code(&text)));
                ids::suggest(
                    error,
                    source.as_ref().map_or("", |source| &source.text),
                    &text,
                    allowed.iter().copied(),
                    &help,
                );
            }
        }
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
