//! Provides completion and hover for the keys in front matter, YAML and JSON, from the schemas that validation uses.

use std::rc::Rc;

use crate::analysis::index::detect;
use crate::analysis::index::inventory::{self, Inventory};
use crate::db::View;
use crate::model::{Arity, Format, Key, Schema, Source, SymbolDetails, Tool, Values};
use crate::syntax::completion_context::{self, Cursor, CursorSlot};
use crate::syntax::{Span, front_matter, lines, path, yaml};
use crate::tools;

/// A completion item.
pub struct Suggestion {
    pub label: String,
    pub kind: SuggestionKind,
    /// The range that `text` replaces.
    pub span: Span,
    pub text: String,
    /// What the editor matches the replaced text against, if that is not the label.
    pub filter: Option<String>,
    /// The documentation to show with the item. It may be empty.
    pub about: String,
}

/// The kind of thing that a suggestion inserts.
#[derive(Clone, Copy)]
pub enum SuggestionKind {
    FrontMatter,
    Key,
    Value,
    Folder,
}

/// A file with the schema that lists its allowed keys, according to a tool that is in use.
pub struct SchemaFile {
    path: String,
    pub source: Rc<Source>,
    schema: &'static Schema,
    /// The folder that the file's patterns are relative to.
    base: String,
    /// The tool whose schema it is, or `None` if no tool reads the file as a document yet.
    tool: Option<&'static Tool>,
}

impl SchemaFile {
    /// Returns `file` with its schema, or `None` if it has no schema or cannot be read as text.
    pub fn of(view: &View, file: &str) -> Option<Self> {
        let schema_of_document = inventory::documents_at(view, file)
            .iter()
            .find_map(|document| Some((document.schema?, document.scope.folder().to_owned())));
        let schema_expected_at_path = || {
            detect::active(view, path::parent(file))
                .iter()
                .find_map(|loader| Some((loader.expected_schema(view, file)?, String::new())))
        };
        let (schema, base) = schema_of_document.or_else(schema_expected_at_path)?;
        let documents = inventory::documents_at(view, file);
        let tool = documents
            .iter()
            .find(|document| document.schema.is_some())
            .map(|document| document.tool);
        Some(Self {
            tool,
            path: file.to_owned(),
            source: view.text(file)?,
            schema,
            base,
        })
    }

    /// Returns the declaration of the key at `offset`.
    pub fn key_at(&self, offset: usize) -> Option<&'static Key> {
        let text = &self.source.text;
        if !matches!(self.schema.format, Format::Json { .. }) {
            return self.schema.key(&completion_context::yaml_key_at(
                text,
                self.yaml_region(offset)?,
                offset,
            )?);
        }
        let Cursor {
            slot: CursorSlot::Key { is_outer, .. },
            word,
            is_quoted: true,
        } = completion_context::in_json(text, offset)?
        else {
            return None;
        };
        self.schema_for(is_outer).key(text[word.start..].split('"').next()?)
    }

    /// Returns the completions for a cursor at the byte `offset`.
    pub fn suggestions(&self, view: &View, offset: usize) -> Vec<Suggestion> {
        let text = &self.source.text;
        let start = lines::after_bom(text);
        // A file that is empty, or has only the first dashes of front matter, is offered a whole template.
        if text[start..].trim().chars().all(|c| c == '-') && text.len() < 16 {
            let template = self.schema.template(&self.path).replace('\n', lines::line_ending(text));
            let typed_span = lines::line_at(text, offset).start.min(offset)..offset;
            return vec![Suggestion {
                label: format!("--- {}", self.schema.title),
                kind: SuggestionKind::FrontMatter,
                span: typed_span,
                filter: None,
                about: template.clone(),
                text: template,
            }];
        }
        if let Some(subfolders) = self.subfolder_suggestions(view, offset) {
            return subfolders;
        }
        let cursor = match self.schema.format {
            Format::Json { .. } => completion_context::in_json(text, offset),
            _ => self
                .yaml_region(offset)
                .and_then(|region| completion_context::in_yaml(text, region, offset)),
        };
        let mut suggestions = match cursor.as_ref().map(|cursor| (cursor, &cursor.slot)) {
            Some((
                cursor,
                CursorSlot::Key {
                    parent,
                    siblings,
                    is_outer,
                },
            )) => self.key_suggestions(cursor, self.schema_for(*is_outer), parent, siblings),
            Some((
                cursor,
                CursorSlot::Value {
                    key,
                    is_in_list,
                    is_outer,
                },
            )) => self
                .schema_for(*is_outer)
                .key(key)
                .map(|key| self.value_suggestions(view, cursor, key, *is_in_list))
                .unwrap_or_default(),
            None => Vec::new(),
        };
        // A value that directly follows a colon needs a space before it.
        for suggestion in suggestions
            .iter_mut()
            .filter(|suggestion| text[..suggestion.span.start].ends_with(':'))
        {
            suggestion.text.insert(0, ' ');
        }
        suggestions
    }

    /// Returns the part of the file that holds YAML keys, if the offset is in it.
    fn yaml_region(&self, offset: usize) -> Option<Span> {
        let text = &self.source.text;
        if matches!(self.schema.format, Format::Yaml) {
            return Some(lines::after_bom(text)..text.len());
        }
        let block = front_matter::find(text)?;
        (offset > block.opening.end && (offset < block.inner.end || block.closing.is_none())).then_some(block.inner)
    }

    /// Returns the schema for the object at the cursor. Some JSON formats allow a wrapper object around their list of
    /// items, as in `{"nodes": [...]}`. `is_outer` says that the cursor is directly in that wrapper.
    fn schema_for(&self, is_outer: bool) -> &'static Schema {
        match self.schema.format {
            Format::Json { outer: Some(outer) } if is_outer => outer,
            _ => self.schema,
        }
    }

    /// Suggests the keys that may be nested under `parent`, except for `siblings`, which are already there.
    /// A schema names a nested key with dots, as in `local.tracked`, and `parent` is a prefix of such a name.
    fn key_suggestions(&self, cursor: &Cursor, schema: &Schema, parent: &str, siblings: &[String]) -> Vec<Suggestion> {
        let has_colon = self.source.text[cursor.word.end..]
            .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_')
            .starts_with(':');
        let mut suggestions: Vec<Suggestion> = Vec::new();
        for (key, name_below_parent) in schema
            .keys
            .iter()
            .filter_map(|key| Some((key, key.name.strip_prefix(parent)?)))
        {
            let name = name_below_parent.split('.').next().unwrap_or(name_below_parent);
            let text = match schema.format {
                _ if cursor.is_quoted || has_colon => name.into(),
                Format::Json { .. } => format!("\"{name}\": "),
                _ if name == name_below_parent => format!("{name}: "),
                _ => format!("{name}:"),
            };
            if !siblings.iter().any(|sibling| sibling == name)
                && suggestions.iter().all(|earlier| earlier.label != name)
            {
                let about = if name == name_below_parent {
                    key.about.into()
                } else {
                    String::new()
                };
                suggestions.push(Suggestion {
                    label: name.into(),
                    kind: SuggestionKind::Key,
                    span: cursor.word.clone(),
                    filter: None,
                    text,
                    about,
                });
            }
        }
        suggestions
    }

    /// Suggests values for `key`. `is_in_list` says whether the cursor is already inside a list.
    fn value_suggestions(&self, view: &View, cursor: &Cursor, key: &Key, is_in_list: bool) -> Vec<Suggestion> {
        let without_documentation = |values: &[&str]| {
            values
                .iter()
                .map(|value| ((*value).to_owned(), String::new()))
                .collect()
        };
        // Each pair is a value and its documentation.
        let values: Vec<(String, String)> = match key.values {
            Values::Patterns => return self.pattern_suggestions(view, cursor, key, is_in_list),
            Values::Paths => return self.folder_suggestions(view, cursor, ""),
            Values::Text | Values::Integer => Vec::new(),
            Values::TextWithUsualValue(value) => without_documentation(&[value]),
            Values::OneOf(values) => without_documentation(values),
            Values::Boolean => without_documentation(&["true", "false"]),
            // The ids that this same file declares.
            Values::IdsDeclaredInSameFile => {
                without_documentation(&completion_context::json_values(&self.source.text, "id"))
            }
            Values::Ids(namespace) => {
                let inventory = Inventory::of_folders_and_ancestors(view, [path::parent(&self.path)]);
                let symbols_of_other_files = inventory
                    .documents()
                    .filter(|document| document.path.as_str() != self.path)
                    .flat_map(|document| &document.symbols);
                let declared_ids = symbols_of_other_files
                    .filter(|symbol| symbol.namespace == namespace)
                    .filter_map(|symbol| match &symbol.declaration_details {
                        Some(SymbolDetails::Lines(lines)) => Some((symbol.name.clone(), lines.join("\n"))),
                        _ => None,
                    });
                key.example
                    .filter(|example| *example == "*")
                    .map(|wildcard| (wildcard.into(), "Every one.".into()))
                    .into_iter()
                    .chain(declared_ids)
                    .collect()
            }
        };
        let suggestion = |(value, about): (String, String)| {
            let needs_quotes =
                matches!(self.schema.format, Format::Json { .. }) && key.values != Values::Boolean || value == "*";
            let text = if needs_quotes && !cursor.is_quoted {
                yaml::quote(&value)
            } else {
                value.clone()
            };
            let text = if key.arity == Arity::List && !is_in_list && !cursor.is_quoted {
                format!("[{text}]")
            } else {
                text
            };
            Suggestion {
                label: value,
                kind: SuggestionKind::Value,
                span: cursor.word.clone(),
                filter: None,
                text,
                about,
            }
        };
        values.into_iter().map(suggestion).collect()
    }

    /// Suggests folders for a pattern. Accepting one leaves a whole value that the tool accepts, such as `["src/**"]`.
    fn pattern_suggestions(&self, view: &View, cursor: &Cursor, key: &Key, is_in_list: bool) -> Vec<Suggestion> {
        let text = &self.source.text;
        let (before, after) = (
            text[..cursor.word.start].trim_end_matches(' '),
            &text[cursor.word.end..],
        );
        if !cursor.is_quoted && before.ends_with(['"', '\'']) {
            return Vec::new();
        }
        let is_inside_pattern = after.starts_with(|next: char| !"\"'], \t\r\n".contains(next));
        // In the middle of a folder's name, the suggestion replaces the whole name.
        let name_end = after.find(|next: char| !next.is_alphanumeric() && !"-_.".contains(next));
        let rest_of_folder = name_end
            .filter(|end| *end > 0 && after[*end..].starts_with('/'))
            .map_or(0, |end| end + 1);
        let is_whole_value = before.ends_with([':', '-']) || is_in_list && before.ends_with(['[', ',']);
        // In front matter that is read line by line, a quote would become part of the pattern.
        let needs_quotes = is_whole_value && !cursor.is_quoted && !matches!(self.schema.format, Format::Lines);
        let rule_format = self
            .tool
            .and_then(|tool| tools::by_id(tool.id)?.sync_target()?.rules.as_ref());
        let mut suggestions = self.folder_suggestions(view, cursor, &self.base);
        for suggestion in &mut suggestions {
            if let Some(rule_format) = rule_format {
                suggestion.text = rule_format.dialect.escape(&suggestion.text);
            }
            if is_inside_pattern {
                suggestion.span.end += rest_of_folder;
                continue;
            }
            suggestion.text.push_str("**");
            if needs_quotes {
                let typed_folder = &text[cursor.word.start..suggestion.span.start];
                let pattern = yaml::quote(&[typed_folder.trim_start_matches("./"), &suggestion.text].concat());
                suggestion.text = if key.arity == Arity::List && !is_in_list {
                    format!("[{pattern}]")
                } else {
                    pattern
                };
                (suggestion.span, suggestion.filter) =
                    (cursor.word.clone(), Some([typed_folder, &suggestion.label].concat()));
            }
        }
        suggestions
    }

    /// Suggests the next level of folders, if the cursor is just after a pattern that a completion has written.
    fn subfolder_suggestions(&self, view: &View, offset: usize) -> Option<Vec<Suggestion>> {
        let before_cursor = &self.source.text[..offset];
        let ending = &["/**\"]", "/**\"", "/**"]
            .into_iter()
            .find(|ending| before_cursor.ends_with(ending))?[1..];
        let mut suggestions = self.suggestions(view, offset - ending.len());
        suggestions.retain(|suggestion| matches!(suggestion.kind, SuggestionKind::Folder));
        for suggestion in &mut suggestions {
            suggestion.span.end = offset;
            suggestion.text.push_str(ending);
            suggestion.filter = Some(format!("{ending}{}", suggestion.label));
        }
        Some(suggestions)
    }

    /// Suggests the existing folders that can continue the typed path.
    fn folder_suggestions(&self, view: &View, cursor: &Cursor, base: &str) -> Vec<Suggestion> {
        const MOST_FOLDERS: usize = 1000;
        let typed = self.source.text[cursor.word.clone()].trim_start_matches('!');
        let Some(folder) = path::resolve_lexically(base, path::parent(typed)) else {
            return Vec::new();
        };
        let span = cursor.word.end - path::name(typed).len()..cursor.word.end;
        let listing = view.list(&folder);
        let names = listing.folders().filter(|name| {
            *name != ".git" && !name.contains(['"', '\n']) && !view.is_ignored(&path::join(&folder, name))
        });
        let suggestion = |name| Suggestion {
            label: format!("{name}/"),
            kind: SuggestionKind::Folder,
            span: span.clone(),
            text: format!("{name}/"),
            filter: None,
            about: String::new(),
        };
        names.take(MOST_FOLDERS).map(suggestion).collect()
    }
}
