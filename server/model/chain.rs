use std::borrow::Cow;
use std::rc::Rc;

use super::{Code, Document, Target, Tool};
use crate::syntax::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activation {
    Always,
    OnTouch,
    OnRequest,
}

/// Why a document is in a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Root,
    Unconditional,
    Folder,
    Pattern,
    Tracks,
    Import,
}

/// Why a document is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOut {
    Shadowed,
    NoMatch,
    Refused(Code),
    NeverLoaded,
    Deprecated,
    Provider,
    Audience,
    Superseded,
    /// The model is told of it, and may ask for it.
    Offered,
    Manual,
    /// It loads only when the agent starts elsewhere.
    StartFolder,
    OverBudget,
    /// By a setting.
    Excluded,
    OutsideRoot,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub document: Rc<Document>,
    pub activation: Activation,
    pub reason: Reason,
    pub detail: Cow<'static, str>,
    /// The offset of what makes it apply.
    pub at: usize,
    /// Set where the tool cuts the document.
    pub loaded_bytes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Exclusion {
    pub document: Rc<Document>,
    pub reason: LeftOut,
    pub detail: Cow<'static, str>,
    /// The offset of what keeps it out.
    pub at: usize,
}

/// What one tool loads for one path, in order, and what it leaves out.
#[derive(Clone, Debug)]
pub struct Chain {
    pub tool: &'static Tool,
    pub documents: Vec<Entry>,
    pub excluded: Vec<Exclusion>,
    /// False where problems keep the tool from resolving anything. `excluded` then lists them.
    pub valid: bool,
}

impl Chain {
    pub fn new(tool: &'static Tool) -> Self {
        Self { tool, documents: Vec::new(), excluded: Vec::new(), valid: true }
    }

    /// Appends a document that applies, unless the tool cannot load it.
    pub fn add(
        &mut self,
        document: &Rc<Document>,
        activation: Activation,
        reason: Reason,
        detail: impl Into<Cow<'static, str>>,
    ) -> Option<&mut Entry> {
        if self.set_aside(document) {
            return None;
        }
        Some(self.documents.push_mut(Entry {
            document: document.clone(),
            activation,
            reason,
            detail: detail.into(),
            at: 0,
            loaded_bytes: None,
        }))
    }

    /// Appends a document that applies because of the folder that it governs.
    pub fn add_for_folder(
        &mut self,
        document: &Rc<Document>,
        folder: &str,
        activation: Activation,
    ) -> Option<&mut Entry> {
        match folder {
            "" => self.add(document, activation, Reason::Root, "root file"),
            _ => self.add(document, activation, Reason::Folder, format!("folder {folder}/")),
        }
    }

    /// Appends a document if one of its patterns matches the target.
    pub fn add_if_matching(&mut self, document: &Rc<Document>, target: &Target) -> Option<&mut Entry> {
        self.add_if_matching_in(&document.scope.folder, document, target)
    }

    /// The same, with the patterns taken from `base`.
    pub fn add_if_matching_in(&mut self, base: &str, document: &Rc<Document>, target: &Target) -> Option<&mut Entry> {
        if self.set_aside(document) {
            return None;
        }
        let probe = target.probe();
        let relative = path::relative(base, &probe);
        let Some(pattern) = relative.and_then(|relative| document.scope.patterns.as_ref()?.find(relative)) else {
            let detail = if target.is_folder { "no pattern takes every file here" } else { "no pattern matches" };
            self.exclude(document, LeftOut::NoMatch, detail);
            return None;
        };
        let entry = self.add(document, Activation::OnTouch, Reason::Pattern, format!("matches {}", pattern.text))?;
        entry.at = pattern.span.start;
        Some(entry)
    }

    pub fn exclude(&mut self, document: &Rc<Document>, reason: LeftOut, detail: impl Into<Cow<'static, str>>) {
        let first_pattern = || Some(document.scope.patterns.as_ref()?.items.first()?.span.start);
        let at = document.first_error().map(|error| error.span.start).or_else(first_pattern).unwrap_or(0);
        self.excluded.push(Exclusion { document: document.clone(), reason, detail: detail.into(), at });
    }

    /// Lists a document as left out if the tool loads it for no path, and says whether it did.
    pub fn set_aside(&mut self, document: &Rc<Document>) -> bool {
        let Some((reason, detail)) = &document.left_out else { return false };
        self.exclude(document, *reason, detail.clone());
        true
    }
}

impl Entry {
    /// What the model is given.
    pub fn text(&self) -> &str {
        let text = self.document.text();
        let end = self.loaded_bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(text.len());
        &text[self.document.body..text.floor_char_boundary(end).max(self.document.body)]
    }

    /// Whether the pattern that brings it in would take any file of the project.
    pub fn matches_everything(&self) -> bool {
        let scope = &self.document.scope;
        let mut patterns =
            scope.patterns.iter().flat_map(|patterns| &patterns.items).filter(|pattern| pattern.span.start == self.at);
        scope.folder.is_empty() && patterns.any(|pattern| ["**", "**/*"].contains(&pattern.text.as_str()))
    }

    pub fn bytes(&self) -> u64 {
        self.loaded_bytes.unwrap_or(self.document.bytes)
    }
}

impl Activation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::OnTouch => "on-touch",
            Self::OnRequest => "on-request",
        }
    }
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Unconditional => "unconditional",
            Self::Folder => "folder",
            Self::Pattern => "pattern",
            Self::Tracks => "tracks",
            Self::Import => "import",
        }
    }
}

impl LeftOut {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shadowed => "shadowed",
            Self::NoMatch => "no-match",
            Self::Refused(_) => "refused",
            Self::NeverLoaded => "never-loaded",
            Self::Deprecated => "deprecated",
            Self::Provider => "provider",
            Self::Audience => "audience",
            Self::Superseded => "superseded",
            Self::Offered => "offered",
            Self::Manual => "manual",
            Self::StartFolder => "start-folder",
            Self::OverBudget => "over-budget",
            Self::Excluded => "excluded",
            Self::OutsideRoot => "outside-root",
        }
    }

    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Refused(_))
    }
}
