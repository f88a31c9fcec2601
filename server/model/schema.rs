//! What a header or settings file may hold. Declared once, for validation, completion, key hover and the docs.

use crate::syntax::closest;

#[derive(Debug)]
pub struct Schema {
    /// What the files of this kind are called.
    pub title: &'static str,
    pub format: Format,
    pub keys: &'static [Key],
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// Between `---` fences at the top of a Markdown file.
    FrontMatter,
    /// The same, but read line by line, so that quotes do harm.
    Lines,
    Yaml,
    /// Objects in a list. `outer` describes the object that may hold the list.
    Json {
        outer: Option<&'static Schema>,
    },
}

#[derive(Debug)]
pub struct Key {
    /// Dotted where it is nested.
    pub name: &'static str,
    pub shape: Shape,
    pub values: Values,
    pub required: bool,
    /// What other tools call it.
    pub aliases: &'static [&'static str],
    pub about: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One,
    List,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Values {
    Text,
    /// Any text; this is the usual one.
    Usually(&'static str),
    Integer,
    Boolean,
    OneOf(&'static [&'static str]),
    /// Patterns, relative to the document's scope.
    Patterns,
    /// Paths from the root.
    Paths,
    /// Symbols of this namespace.
    Ids(&'static str),
    /// Symbols of the same file.
    OwnIds,
}

impl Key {
    pub const fn one(name: &'static str, values: Values, about: &'static str) -> Self {
        Self { name, shape: Shape::One, values, required: false, aliases: &[], about }
    }

    pub const fn list(name: &'static str, values: Values, about: &'static str) -> Self {
        Self { shape: Shape::List, ..Self::one(name, values, about) }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

impl Schema {
    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    /// The key that an unknown one was probably meant to be.
    pub fn meant(&self, unknown: &str) -> Option<&'static Key> {
        let by_alias = self.keys.iter().find(|key| key.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(unknown)));
        by_alias.or_else(|| self.key(closest(unknown, self.keys.iter().map(|key| key.name))?))
    }
}
