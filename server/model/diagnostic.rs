use super::{Code, Tool, words};
use crate::syntax::Span;

/// Most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The tool refuses the document.
    Error,
    /// The tool acts otherwise than the author plainly meant.
    Warning,
    Info,
    Hint,
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Error, Self::Warning, Self::Info, Self::Hint];

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
            Self::Hint => "hint",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub path: String,
    /// Empty, at 0, for the file as a whole.
    pub span: Span,
    pub code: Code,
    pub severity: Severity,
    pub tools: Vec<&'static Tool>,
    /// What the tool will do, and why.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// In file order, without overlaps.
    pub edits: Vec<Edit>,
    /// It has one plain meaning, so it may be applied without asking.
    pub certain: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    pub fn new(path: &str, span: Span, severity: Severity, code: Code, message: String) -> Self {
        Self { path: path.to_owned(), span, code, severity, tools: Vec::new(), message, help: None, fix: None }
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// A message reads "what the tool does: why". This is the why.
    pub fn cause(&self) -> &str {
        self.message.split_once(": ").map_or(&self.message, |(_, cause)| cause)
    }

    /// The message with its remedy, for outputs that have one field.
    pub fn full_message(&self) -> String {
        match &self.help {
            Some(help) => format!("{}. {}.", self.message, words::capitalized(help)),
            None => format!("{}.", self.message),
        }
    }
}

impl Fix {
    pub fn replace(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { title: title.into(), edits: vec![Edit { span, text: text.into() }], certain: true }
    }

    pub fn and(mut self, span: Span, text: impl Into<String>) -> Self {
        self.edits.push(Edit { span, text: text.into() });
        self.edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        self
    }

    pub fn certain_if(self, certain: bool) -> Self {
        Self { certain, ..self }
    }
}
