//! Schemas of front matter and settings files, declared once for validation, completion, key hovers and the docs.

use super::words;
use crate::syntax::likely_intended_spelling;

/// The keys that one kind of front matter or settings file may hold.
#[derive(Debug)]
pub struct Schema {
    /// The name by which the manual and messages refer to files of this kind.
    pub title: &'static str,
    pub format: Format,
    pub keys: &'static [Key],
}

/// The syntax in which a schema's keys are written.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// YAML between `---` fences at the top of a Markdown file.
    FrontMatter,
    /// Front matter that the tool reads line by line, so that quotes become part of a value.
    Lines,
    Yaml,
    /// A JSON list of objects, each with the schema's keys. If the file may wrap the list in a top-level object,
    /// `outer` is that object's schema.
    Json {
        outer: Option<&'static Schema>,
    },
}

/// One key of a schema.
#[derive(Debug)]
pub struct Key {
    /// The key's name, with dots if it is nested.
    pub name: &'static str,
    pub arity: Arity,
    pub values: Values,
    /// Whether [`Schema::template`] includes the key, even if the tool can do without it.
    pub required: bool,
    /// The names that other tools use for the key.
    pub aliases: &'static [&'static str],
    /// The value that [`Schema::template`] writes, in place of the default for the key's kind of value.
    pub example: Option<&'static str>,
    /// The key's documentation for users.
    pub about: &'static str,
}

/// Whether a key takes one value or a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arity {
    One,
    List,
}

/// The values that a key accepts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    Text,
    /// Any text, with this as the usual value.
    TextWithUsualValue(&'static str),
    Integer,
    Boolean,
    OneOf(&'static [&'static str]),
    /// Glob patterns, relative to the folder that the document governs.
    Patterns,
    /// Paths, relative to the root.
    Paths,
    /// Ids that documents declare in the namespace with this name.
    Ids(&'static str),
    /// Ids that are declared in the same file.
    IdsDeclaredInSameFile,
}

impl Key {
    /// Creates a key that takes a single value.
    pub const fn one(name: &'static str, values: Values, about: &'static str) -> Self {
        Self {
            name,
            arity: Arity::One,
            values,
            required: false,
            aliases: &[],
            example: None,
            about,
        }
    }

    /// Creates a key that takes a list of values.
    pub const fn list(name: &'static str, values: Values, about: &'static str) -> Self {
        Self {
            arity: Arity::List,
            ..Self::one(name, values, about)
        }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self {
            example: Some(example),
            ..self
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

impl Schema {
    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    /// Returns the name of the key that holds patterns, or an empty string if there is none.
    pub fn patterns_key(&self) -> &'static str {
        let key = self.keys.iter().find(|key| key.values == Values::Patterns);
        key.map_or("", |key| key.name)
    }

    /// Returns the smallest valid front matter for a new `file_name`, or the whole text of a settings file.
    pub fn template(&self, file_name: &str) -> String {
        let stem = file_name.split('.').find(|part| !part.is_empty()).unwrap_or_default();
        let name_words = stem
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty() && *word != "README");
        let name_words: Vec<_> = name_words.map(str::to_lowercase).collect();
        let example_value = |key: &Key| match (key.example, key.values) {
            (Some("*"), _) => "\"*\"".into(),
            (Some(example), _) | (_, Values::TextWithUsualValue(example) | Values::OneOf(&[example, ..])) => {
                example.to_owned()
            }
            (_, Values::Patterns) if matches!(self.format, Format::Lines) => "**/*".into(),
            (_, Values::Patterns) => "\"**/*\"".into(),
            (_, Values::Boolean) => "false".into(),
            (_, Values::Text) if key.name == "id" => name_words.join("."),
            (_, Values::Text) => words::capitalized(name_words.last().map_or("", String::as_str)),
            _ => String::new(),
        };
        let (mut lines, mut previous_outer_key) = (String::new(), "");
        for key in self.keys.iter().filter(|key| key.required) {
            let value_text = if key.arity == Arity::List {
                format!("[{}]", example_value(key))
            } else {
                example_value(key)
            };
            lines += &match key.name.split_once('.') {
                _ if matches!(self.format, Format::Json { .. }) => format!("\"{}\": \"{value_text}\", ", key.name),
                Some((outer_key, name)) if outer_key == previous_outer_key => format!("  {name}: {value_text}\n"),
                Some((outer_key, name)) => format!("{outer_key}:\n  {name}: {value_text}\n"),
                None => format!("{}: {value_text}\n", key.name),
            };
            previous_outer_key = key
                .name
                .split_once('.')
                .map_or(previous_outer_key, |(outer_key, _)| outer_key);
        }
        match self.format {
            Format::FrontMatter | Format::Lines => format!("---\n{lines}---\n"),
            Format::Yaml => lines,
            Format::Json { .. } => format!("[\n  {{ {} }}\n]\n", lines.trim_end_matches(", ")),
        }
    }

    /// Returns the key that the author probably intended by the unknown key: one with that alias, or a similar name.
    pub fn intended_key(&self, unknown: &str) -> Option<&'static Key> {
        let by_alias = self
            .keys
            .iter()
            .find(|key| key.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(unknown)));
        by_alias.or_else(|| self.key(likely_intended_spelling(unknown, self.keys.iter().map(|key| key.name))?))
    }
}
