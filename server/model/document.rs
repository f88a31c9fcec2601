use std::borrow::Cow;
use std::rc::Rc;

use super::{Code, Diagnostic, LeftOut, Schema, Severity, Tool};
use crate::syntax::glob::Patterns;
use crate::syntax::{Span, lines};

/// A file's text, from the disk or from an open buffer.
#[derive(Debug, PartialEq)]
pub struct Source {
    /// The path with every link resolved.
    pub real: String,
    pub text: String,
}

/// A file as one tool reads it. A broken one is a document too, with its problems.
#[derive(Debug)]
pub struct Document {
    pub path: String,
    pub tool: &'static Tool,
    pub role: Role,
    pub bytes: u64,
    /// `None` where the file could not be read, or is too large to.
    pub source: Option<Rc<Source>>,
    /// Where the text for the model starts.
    pub body: usize,
    pub scope: Scope,
    /// Why the tool loads it for no path at all.
    pub left_out: Option<(LeftOut, Cow<'static, str>)>,
    /// The keys that the tool reads from it.
    pub schema: Option<&'static Schema>,
    /// It is another tool's file, so its patterns were not written for this one.
    pub is_borrowed: bool,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Import>,
    /// Further fields for its entry in a chain's JSON.
    pub facts: Vec<(&'static str, serde_json::Value)>,
    /// What is wrong with this file taken alone.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Text for the model, which a chain can hold.
    Instructions,
    /// One of a set of rules that governs every file, and is in no chain.
    Rule,
    Workflow,
    /// A file that steers the tool, such as a manifest.
    Settings,
}

/// The paths that a document can govern at most. Its loader's chain has the last word.
#[derive(Debug, Default)]
pub struct Scope {
    pub folder: String,
    /// Relative to `folder`.
    pub patterns: Option<Patterns>,
    /// Git pathspecs, from the root.
    pub pathspecs: Vec<(String, Span)>,
    /// The scope in words, where a folder and patterns do not tell it.
    pub described: Option<String>,
}

#[derive(Debug)]
pub struct Import {
    pub span: Span,
    /// The file's path, or a stand-in for one outside the project.
    pub target: Result<String, Rc<Document>>,
}

/// An id, where it is declared or where it is used.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Ids meet only within one namespace.
    pub namespace: Cow<'static, str>,
    pub name: String,
    pub span: Span,
    /// What there is to say about it. Only a declaration has this.
    pub about: Option<Vec<String>>,
}

impl Document {
    pub fn new(tool: &'static Tool, path: &str) -> Self {
        Self {
            path: path.to_owned(),
            tool,
            role: Role::Instructions,
            bytes: 0,
            source: None,
            body: 0,
            scope: Scope::default(),
            left_out: None,
            schema: None,
            is_borrowed: false,
            symbols: Vec::new(),
            imports: Vec::new(),
            facts: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }

    pub fn body_text(&self) -> &str {
        &self.text()[self.body..]
    }

    /// The same for every link to one file.
    pub fn identity(&self) -> &str {
        self.source.as_ref().map_or(&self.path, |source| &source.real)
    }

    /// The number, from 1, of the line that holds `offset`.
    pub fn line(&self, offset: usize) -> usize {
        if offset == 0 { 1 } else { lines::line_number(self.text(), offset) }
    }

    /// A diagnostic on this file that depends on other files too, and so is kept apart from it.
    pub fn finding(&self, severity: Severity, code: Code, span: Span, message: String) -> Diagnostic {
        Diagnostic { tools: vec![self.tool], ..Diagnostic::new(&self.path, span, severity, code, message) }
    }

    /// Records a diagnostic. The first error also leaves the document out.
    pub fn report(&mut self, severity: Severity, code: Code, span: Span, message: String) -> &mut Diagnostic {
        self.record(self.finding(severity, code, span, message))
    }

    pub fn record(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        if diagnostic.is_error() && !matches!(self.left_out, Some((LeftOut::Refused(_), _))) {
            self.leave_out(LeftOut::Refused(diagnostic.code), diagnostic.cause().to_owned());
        }
        self.diagnostics.push_mut(diagnostic)
    }

    /// Records that the tool refuses the document.
    pub fn refuse(&mut self, code: Code, span: Span, cause: impl AsRef<str>) -> &mut Diagnostic {
        let message = format!("{} will not load this file: {}", self.tool.name, cause.as_ref());
        self.report(Severity::Error, code, span, message)
    }

    pub fn warn(&mut self, code: Code, span: Span, message: String) -> &mut Diagnostic {
        self.report(Severity::Warning, code, span, message)
    }

    pub fn leave_out(&mut self, reason: LeftOut, detail: impl Into<Cow<'static, str>>) {
        self.left_out = Some((reason, detail.into()));
    }

    /// Whether it is plain text for a whole folder, as an `AGENTS.md` is.
    pub fn is_folder_file(&self) -> bool {
        self.role == Role::Instructions && self.schema.is_none() && !self.is_borrowed
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }
}
