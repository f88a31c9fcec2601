//! The hand-written files of a plan as they are being decided, and the documents that the plan may change.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::decisions::Decisions;
use super::parts::{self, Part};
use super::skill_paths::is_skill_material;
use crate::analysis::config;
use crate::analysis::edit::{copy, preview, text};
use crate::analysis::index::generated;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Document, FileChange, Kind, RealPath, Tool};
use crate::syntax::markdown::{self, stamp};
use crate::syntax::{front_matter, lines, path};
use crate::tools::Loader;

/// Why a document stays as it is, although it is not in the one place.
#[derive(Clone, Debug, PartialEq)]
pub enum WhyKept {
    ByAnotherProgram,
    /// A link or an import leads to the document, or to one of a skill's files.
    ReachedByLinkOrImport,
    NotUtf8,
    /// A code block is never closed, so it would swallow any text that is appended.
    UnclosedCodeBlock,
    /// A merge would change what a footnote or link label means, or put text into a generated block.
    WouldBreakMarkup,
    /// The document's patterns, keys or variables cannot be written in the source's format.
    CannotBeTranslated,
    /// This file of a skill is ignored, a link, too large, or not UTF-8 text.
    HasUnmovableFile(String),
    /// This file of a skill differs from that of another copy, in its text or by being executable.
    HasDifferingFile(String),
    /// A skill has a script, and the file system cannot make the new file executable.
    HasScript,
    /// This file, which no plan updates, may use one of a skill's files.
    UsedBy(String),
    /// Moving a skill would break a relative path in this file.
    HeldByRelativePath(String),
    /// A skill is used only on request, which each agent records in its own way.
    OnlyOnRequest,
    /// A skill is in a nested project or in a subfolder, which not every agent searches.
    NestedSkill,
    /// No agent in use reads a skill, and this agent does.
    OnlyForOtherAgent(&'static Tool),
}

/// A hand-written file, as each tool in use reads it.
pub struct HandWritten {
    pub file: RealPath,
    pub documents: Vec<Rc<Document>>,
}

impl HandWritten {
    /// Returns the document as its intended tool reads it, if that tool loads it.
    pub fn own_document(&self) -> Option<&Rc<Document>> {
        let own = self
            .documents
            .iter()
            .filter(|document| document.loads() && !document.belongs_to_another_tool);
        own.min_by_key(|document| {
            (
                document.kind == Kind::Imported,
                document.is_link(),
                document.scope.folder().len(),
            )
        })
    }

    pub fn is_linked(&self) -> bool {
        self.documents.iter().any(|document| document.is_link())
    }
}

/// Returns the files that people maintain, without those that are excluded, wholly meant for one agent, or a skill's
/// own material, such as a template named `AGENTS.md`.
pub fn hand_written(view: &View) -> Vec<HandWritten> {
    let mut by_file = BTreeMap::<RealPath, Vec<Rc<Document>>>::new();
    for document in Inventory::of_project_and_extra_folders(view, []).documents() {
        by_file.entry(document.real.clone()).or_default().push(document.clone());
    }
    // A page such as `docs/agents.md` is about agents, although some of them load it.
    let is_ordinary_page = |file: &str| {
        let is_other_case = |name: &&str| name.eq_ignore_ascii_case(path::name(file)) && *name != path::name(file);
        ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].iter().any(is_other_case)
    };
    by_file.retain(|file, documents| {
        let is_instructions = !is_ordinary_page(file) || documents.iter().any(|document| document.kind == Kind::Rule);
        is_instructions
            && !is_skill_material(view, file)
            && !config::get(view).excludes(file)
            && view.text_satisfies(file, |text| {
                stamp::find(text).is_none() && !copy::is_marked_for_own_agent(file, text)
            })
    });
    by_file
        .into_iter()
        .map(|(file, documents)| HandWritten { file, documents })
        .collect()
}

pub struct Draft<'a> {
    pub view: &'a Rc<View>,
    /// The agents in use.
    pub agents: &'a [&'static dyn Loader],
    /// The text that each changed file is to have, or `None` for a file to remove.
    pub texts: BTreeMap<RealPath, Option<String>>,
    pub decisions: Decisions,
    /// The files whose text may be missing afterwards, because the user chose against some of it or it only pointed at
    /// another document.
    pub may_lose_text: BTreeSet<RealPath>,
    pub kept: BTreeMap<RealPath, WhyKept>,
    /// The file that takes the text of each file that gives text away.
    pub successors: BTreeMap<RealPath, RealPath>,
    /// The files that repeat a section of an `AGENTS.md` above them on purpose.
    pub overriding: BTreeSet<RealPath>,
    /// The new folder of each moved skill, by its old folder.
    pub moved_skill_folders: BTreeMap<String, String>,
    /// The old and new paths of the executable files that move.
    pub executables: BTreeSet<RealPath>,
}

impl Draft<'_> {
    /// Plans a file's text, which has `\n` line endings. It gets those of the file, or else those of `model`.
    pub fn write(&mut self, file: &RealPath, new_text: &str, model: &str) {
        let original = self.view.text(file).or_else(|| self.view.text(model));
        let new_text = original.map_or(new_text.into(), |original| {
            text::with_line_endings_of(&original.text, new_text)
        });
        self.texts.insert(file.clone(), Some(new_text));
    }

    /// Plans texts that already have their files' line endings.
    pub fn set_texts(&mut self, texts: BTreeMap<RealPath, String>) {
        self.texts
            .extend(texts.into_iter().map(|(file, text)| (file, Some(text))));
    }

    pub fn remove(&mut self, file: &RealPath) {
        self.texts.insert(file.clone(), None);
    }

    /// Removes a file whose text goes to `successor`.
    pub fn replace_with(&mut self, file: &RealPath, successor: &RealPath) {
        self.remove(file);
        self.successors.insert(file.clone(), successor.clone());
    }

    /// Whether no file will be at this path, by the plan so far.
    pub fn is_free(&self, file: &RealPath) -> bool {
        self.texts.get(file).map_or(!self.view.has(file), Option::is_none)
    }

    pub fn changes(&self) -> Vec<FileChange> {
        let change = |(file, after): (&RealPath, &Option<String>)| {
            let before = self.view.text(file).map(|source| source.text.clone());
            let checksum = |text: &Option<String>| text.as_ref().map(|text| stamp::checksum([text.as_str()]));
            (checksum(&before) != checksum(after)).then(|| FileChange {
                is_executable: self.executables.contains(file),
                ..FileChange::of(file.clone(), before, after.clone())
            })
        };
        self.texts.iter().filter_map(change).collect()
    }

    /// Returns the project as it is with the changes so far.
    pub fn preview(&self) -> Rc<View> {
        preview::applied(self.view, &self.changes())
    }

    /// Whether a file's text may be moved. If not, the reason is recorded.
    pub fn may_move(&mut self, file: &RealPath) -> bool {
        let why = match self.view.text(file) {
            Some(source) if generated::is_by_another_program(&source.text) => WhyKept::ByAnotherProgram,
            Some(_) if self.view.hard_link_id(file).is_some() => WhyKept::ReachedByLinkOrImport,
            Some(source) if markdown::open_fence(&source.text).is_none() => return true,
            Some(_) => WhyKept::UnclosedCodeBlock,
            None => WhyKept::NotUtf8,
        };
        self.kept.insert(file.clone(), why);
        false
    }
}

/// A file's text with `\n` line endings, divided into its front matter and its sections.
pub struct Contents {
    pub front_matter: String,
    pub parts: Vec<Part>,
}

impl Contents {
    pub fn body(&self) -> String {
        self.parts.iter().map(Part::text).collect()
    }

    /// Reads a file. Its relative links are rewritten for `destination`.
    pub fn read(view: &View, file: &RealPath, destination: &str) -> Self {
        let source = view.text(file);
        Self::parse(
            view,
            file,
            source.as_ref().map_or("", |source| &source.text),
            destination,
        )
    }

    /// Like [`Self::read`], with `text` as the file's text.
    pub fn parse(view: &View, file: &RealPath, text: &str, destination: &str) -> Self {
        let source: String = lines::lines(text, lines::after_bom(text)..text.len())
            .flat_map(|line| [&text[line.span], "\n"])
            .collect();
        let is_yaml = |block: &str| {
            block
                .lines()
                .skip(1)
                .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
                .is_some_and(|line| line.contains(':') || line == "---")
        };
        let body_start = Some(front_matter::body_start(&source))
            .filter(|end| is_yaml(&source[..*end]))
            .unwrap_or(0);
        let (front_matter, body) = source.split_at(body_start);
        let body = copy::relinked(view, body, file, destination);
        Self {
            front_matter: front_matter.into(),
            parts: parts::parts(file, &body, front_matter.lines().count() + 1),
        }
    }
}

/// Puts a front matter, if there is one, and a blank line above a body.
pub fn with_front_matter(front_matter: &str, body: &str) -> String {
    if front_matter.trim().is_empty() {
        body.into()
    } else {
        format!("{}\n\n{body}", front_matter.trim_end())
    }
}
