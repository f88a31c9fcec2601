//! Chains: the documents that one tool loads for one path, and those that it leaves out.

use std::rc::Rc;

use super::{
    Code, Diagnostic, Document, Extent, LayerRoute, LeftOut, Mismatch, Reason, ReasonKind, Severity, Target, Tool,
};
use crate::syntax::glob::{Pattern, PatternEffect, Patterns};
use crate::syntax::{Span, path};

/// When a tool loads a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activation {
    /// The document loads when the agent starts.
    Always,
    /// The document loads when the agent reads or edits a file that the document applies to.
    OnTouch,
    /// The document loads only when the model or the user asks for it.
    OnRequest,
}

/// A document in a chain, with when and why it loads.
#[derive(Clone, Debug)]
pub struct Entry {
    pub document: Rc<Document>,
    pub activation: Activation,
    pub reason: Reason,
    /// The offset of the text that makes the document apply, such as the matching pattern.
    pub cause_offset: usize,
    /// How many bytes load, if the tool truncates the document.
    pub truncated_to_bytes: Option<u64>,
    /// How often the agent gets the text. A tool that inlines imports may send it several times.
    pub copies: Copies,
}

/// The number of times that an agent gets a document's text, by when it gets it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Copies {
    pub at_start: u64,
    pub later: u64,
}

impl Copies {
    pub fn one(activation: Activation) -> Self {
        let mut copies = Self::default();
        copies.add_one(activation);
        copies
    }

    pub fn add_one(&mut self, activation: Activation) {
        match activation {
            Activation::Always => self.at_start += 1,
            Activation::OnTouch | Activation::OnRequest => self.later += 1,
        }
    }

    pub fn total(self) -> u64 {
        self.at_start + self.later
    }
}

/// A document that is left out of a chain, with the reason.
#[derive(Clone, Debug)]
pub struct Exclusion {
    pub document: Rc<Document>,
    pub reason: LeftOut,
}

/// What one tool loads for one path, in order, and what it leaves out.
#[derive(Clone, Debug)]
pub struct Chain {
    pub tool: &'static Tool,
    pub documents: Vec<Entry>,
    pub excluded: Vec<Exclusion>,
    /// Whether the chain could be resolved. It is false if errors make the tool refuse all of its documents, and
    /// `excluded` then lists the documents with those errors.
    pub is_resolvable: bool,
}

impl Chain {
    pub fn new(tool: &'static Tool) -> Self {
        Self {
            tool,
            documents: Vec::new(),
            excluded: Vec::new(),
            is_resolvable: true,
        }
    }

    /// Appends a document and returns its entry. If the tool never loads the document, lists it as left out instead and
    /// returns `None`.
    pub fn add(&mut self, document: &Rc<Document>, activation: Activation, reason: Reason) -> Option<&mut Entry> {
        if self.exclude_if_never_loaded(document) {
            return None;
        }
        let mut entry = Entry {
            document: document.clone(),
            activation,
            reason,
            cause_offset: 0,
            truncated_to_bytes: document.cut_at,
            copies: Copies::one(activation),
        };
        entry.cause_offset = entry.pattern().map_or(0, |pattern| pattern.span.start);
        Some(self.documents.push_mut(entry))
    }

    /// Appends a document if one of its patterns, relative to the folder `base`, matches the target. Otherwise lists it
    /// as left out. Returns whether the document was appended.
    pub fn add_if_matching(&mut self, document: &Rc<Document>, base: &str, target: &Target) -> bool {
        if self.exclude_if_never_loaded(document) {
            return false;
        }
        let path_to_match = target.path_to_match();
        match path::relative(base, &path_to_match)
            .and_then(|relative| document.scope.patterns()?.index_of_selecting_pattern(relative))
        {
            Some(pattern_index) => self
                .add(document, Activation::OnTouch, Reason::Pattern(pattern_index))
                .is_some(),
            None => {
                let mismatch = if target.is_folder {
                    Mismatch::Folder
                } else {
                    Mismatch::File
                };
                self.exclude(document, LeftOut::NoMatch(mismatch));
                false
            }
        }
    }

    /// Returns how many bytes load before any file is touched.
    pub fn bytes_loaded_at_start(&self) -> u64 {
        self.documents.iter().map(Entry::bytes_at_start).sum()
    }

    /// Returns the simplest kind of scope (everywhere, whole folders or patterns) with which another tool could load
    /// the entry's text for the same files. An imported document is also limited by the scopes of its importers.
    pub fn extent_of(&self, entry: &Entry) -> Extent {
        let importer_of = |entry: &&Entry| match &entry.reason {
            Reason::Import { importer, .. } => self.documents.iter().find(|other| other.document.real == importer.real),
            _ => None,
        };
        let entry_and_importers = std::iter::successors(Some(entry), importer_of).take(self.documents.len());
        entry_and_importers
            .map(Entry::extent_ignoring_importers)
            .max()
            .unwrap_or(Extent::Everywhere)
    }

    pub fn exclude(&mut self, document: &Rc<Document>, reason: LeftOut) {
        self.excluded.push(Exclusion {
            document: document.clone(),
            reason,
        });
    }

    /// Lists a document as left out if the tool loads it for no path. Returns whether it did.
    pub fn exclude_if_never_loaded(&mut self, document: &Rc<Document>) -> bool {
        let Some(reason) = document.left_out() else {
            return false;
        };
        self.exclude(document, reason);
        true
    }
}

impl Entry {
    /// The part of the document that the model is given.
    pub fn loaded_span(&self) -> Span {
        let text = self.document.text();
        let end = self
            .truncated_to_bytes
            .and_then(|bytes| bytes.try_into().ok())
            .unwrap_or(text.len());
        self.document.body_start..text.floor_char_boundary(end).max(self.document.body_start)
    }

    pub fn text(&self) -> &str {
        &self.document.text()[self.loaded_span()]
    }

    /// Returns the pattern that makes the document apply.
    pub fn pattern(&self) -> Option<&Pattern> {
        self.document.scope.patterns()?.items.get(self.pattern_number()?)
    }

    /// Returns the index, in the document's scope, of the pattern that makes it apply.
    pub fn pattern_number(&self) -> Option<usize> {
        match self.reason {
            Reason::Pattern(number)
            | Reason::Layer {
                route: LayerRoute::Tracks(number),
                ..
            } => Some(number),
            _ => None,
        }
    }

    /// Whether the pattern that makes the document apply matches every file of the project.
    pub fn matches_everything(&self) -> bool {
        // A pattern that has only wildcards may still match at just one depth, as `*` and `*/*` do.
        let selects_every_file = |patterns: &Rc<Patterns>| {
            patterns
                .items
                .iter()
                .all(|pattern| pattern.effect != PatternEffect::Removes)
                && ["a", "some/other/folder/file.txt"]
                    .iter()
                    .all(|file| patterns.index_of_selecting_pattern(file).is_some())
        };
        matches!(self.reason, Reason::Pattern(_))
            && self.specificity() == (0, 0)
            && self.document.scope.patterns().is_some_and(selects_every_file)
    }

    /// Returns a rank that is higher for a narrower scope.
    ///
    /// The first number counts the path segments without wildcards in the scope's folder and in the matching pattern.
    /// The second counts the pattern's literal characters. Without a pattern, the second is 1 if the document applies
    /// because of its folder, and otherwise 0.
    pub fn specificity(&self) -> (usize, usize) {
        let folders = path::depth(self.document.scope.folder());
        let Some(pattern) = self.pattern() else {
            return (folders, usize::from(self.reason.kind() == ReasonKind::Folder));
        };
        let is_literal_segment = |segment: &&str| !segment.is_empty() && !segment.contains(['*', '?']);
        let is_literal_character = |character: &char| !"*?/".contains(*character);
        // Only one alternative of a brace group matches, so count only the first.
        let literal_characters = pattern
            .text
            .split(',')
            .next()
            .unwrap_or_default()
            .chars()
            .filter(is_literal_character);
        (
            folders + pattern.text.split('/').filter(is_literal_segment).count(),
            literal_characters.count(),
        )
    }

    /// Returns the simplest kind of scope that selects the same files as this entry's own scope.
    fn extent_ignoring_importers(&self) -> Extent {
        let selects_whole_folder = |pattern: &Pattern| {
            let folder_prefix = pattern.text.trim_end_matches(['*', '/']);
            // Only Majordomus's `tracks` key gives a pattern with another reason. Its patterns are git pathspecs, in
            // which a folder's name selects all its contents. A name without a dot is taken to be a folder.
            let is_folder_pathspec =
                !matches!(self.reason, Reason::Pattern(_)) && !path::name(folder_prefix).contains('.');
            let selects_all_below = is_folder_pathspec || pattern.text[folder_prefix.len()..].starts_with("/**");
            pattern.effect == PatternEffect::Selects && selects_all_below && !folder_prefix.contains(['*', '?'])
        };
        match self.document.scope.patterns().filter(|_| self.pattern().is_some()) {
            _ if self.activation == Activation::Always || self.matches_everything() => Extent::Everywhere,
            Some(patterns) if !patterns.items.iter().all(selects_whole_folder) => Extent::Patterns,
            None if matches!(
                self.reason,
                Reason::Import { .. }
                    | Reason::Layer {
                        route: LayerRoute::Top,
                        ..
                    }
            ) =>
            {
                Extent::Everywhere
            }
            _ => Extent::Folders,
        }
    }

    /// Returns how many bytes of the document load, after any truncation.
    pub fn bytes(&self) -> u64 {
        self.truncated_to_bytes.unwrap_or(self.document.bytes)
    }

    /// Returns the size of all the copies that the agent gets.
    pub fn total_bytes(&self) -> u64 {
        self.bytes() * self.copies.total()
    }

    /// Returns the size of the copies that the agent gets when it starts.
    pub fn bytes_at_start(&self) -> u64 {
        self.bytes() * self.copies.at_start
    }
}

impl Exclusion {
    /// Returns the warning or error that says that the tool reads the front matter differently from how it looks, if
    /// that may be why the document is left out.
    pub fn misread_front_matter_diagnostic(&self) -> Option<&Diagnostic> {
        if !matches!(
            self.reason,
            LeftOut::NoMatch(_) | LeftOut::Offered(_) | LeftOut::OnlyWhenUserInvokes
        ) {
            return None;
        }
        self.document.diagnostics.iter().find(|diagnostic| {
            let is_in_front_matter =
                diagnostic.code == Code::MisplacedFrontMatter || diagnostic.span.start < self.document.body_start;
            is_in_front_matter && diagnostic.span != (0..0) && diagnostic.severity <= Severity::Warning
        })
    }

    /// Whether the document is left out because of a probable mistake in its front matter, name or location, for which
    /// the tool itself reports no error.
    pub fn is_mistaken(&self) -> bool {
        let is_never_loaded_warning =
            |diagnostic: &Diagnostic| diagnostic.code == Code::NeverLoaded && diagnostic.severity <= Severity::Warning;
        let is_misplaced = matches!(self.reason, LeftOut::NeverLoaded(_))
            && self.document.diagnostics.iter().any(is_never_loaded_warning);
        is_misplaced || self.misread_front_matter_diagnostic().is_some()
    }

    /// Returns the line to show for the exclusion, from 1: that of a mistake in the front matter, if one may be the cause.
    pub fn line_of_cause(&self) -> usize {
        let mistake = self.misread_front_matter_diagnostic();
        self.document
            .line(mistake.map_or(self.cause_offset(), |mistake| mistake.span.start))
    }

    /// Returns the advice of the most severe diagnostic that is about the reason for the exclusion.
    pub fn help(&self) -> Option<&str> {
        // An empty span marks a diagnostic about the whole file.
        let is_related = |diagnostic: &&Diagnostic| {
            !matches!(self.reason, LeftOut::NoMatch(_))
                && (diagnostic.span == (0..0) || self.reason.problem_offset() == Some(diagnostic.span.start))
        };
        let related = self.document.diagnostics.iter().filter(is_related);
        let most_severe = related.min_by_key(|diagnostic| diagnostic.severity);
        self.misread_front_matter_diagnostic().or(most_severe)?.help.as_deref()
    }

    /// Returns the offset of the text that causes the exclusion: the error, or else the first pattern, or else 0.
    pub fn cause_offset(&self) -> usize {
        let first_pattern = || Some(self.document.scope.patterns()?.items.first()?.span.start);
        self.reason.problem_offset().or_else(first_pattern).unwrap_or(0)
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
