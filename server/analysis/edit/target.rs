//! Plans the files that make one tool, the target, load some text: an import if possible, and otherwise a copy.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::copy::{self, DocumentCopy};
use crate::analysis::index::generated;
use crate::analysis::resolve::absence::chain_for;
use crate::db::{EntryKind, View};
use crate::model::{Kind, NamedPath, RealPath};
use crate::syntax::glob::Shape;
use crate::syntax::markdown::{self, embedded_documents};
use crate::syntax::path;
use crate::tools::{Loader, SyncTarget};

/// The most folders that a scope may name and still be treated as a set of whole folders.
const MAX_FOLDERS: usize = 32;

/// A request to make a tool load some text for certain project files.
pub struct LoadRequest<'a> {
    /// The text to load.
    pub copy: &'a DocumentCopy,
    /// The file name to use if the text gets a file of its own, without folder or extension.
    pub name: &'a str,
    /// The tool-independent patterns of the project files for which the text must load.
    pub shapes: &'a [Shape],
    /// Whether the text's scope comes from the folder that its document is in, and not from patterns.
    pub is_scoped_by_folder: bool,
    /// Whether the file that the text comes from contains only this text, and the tool would import that file safely.
    pub is_importable: bool,
    /// If the text is from a file that another document imports, a line that names the headings above that import. The
    /// line is empty if there is nothing to name. For any other text, this is `None`.
    ///
    /// A copy of imported text starts with the path of its source, followed by this line.
    pub import_context: Option<String>,
}

/// The reason why a tool cannot be given some text.
#[derive(Clone, Debug, PartialEq)]
pub enum WhyToolCannotGetText {
    /// The tool has no way to load text for only the requested files.
    CannotScope,
    /// The text is in a folder file, which the tool reads only when it starts in that folder.
    NeedsStartInFolder,
    /// The text could only go into the file at this path, and that file must not be changed.
    PlaceIsTaken(String),
    /// The tool reads this document instead of the file that would hold the text.
    DestinationShadowedBy(NamedPath),
    /// The text is not valid UTF-8, so a copy would lose characters such as accented letters.
    NotUtf8,
    /// The text leaves a code block open, which would swallow the text that is joined after it.
    OpenCodeBlock,
    /// This document already gives the tool the text for some of the files, which would then get the text twice.
    AlreadyLoadedForSomeFiles(NamedPath),
    /// The tool already has this hand-written version of the text, with different wording.
    HasOwnCopy(NamedPath),
    /// The text is private to one person.
    Private,
    /// `sync` generated the text from the target tool's own documents.
    GeneratedFromTarget,
    /// `sync` generated the text from a source that has changed since.
    Stale,
    /// The text is in a Majordomus document that is limited to other providers or audiences.
    NotMeantForTool,
}

/// A file whose entire content the plan generates.
#[derive(Clone, Default)]
pub struct NewFile {
    /// The file's front matter, which may be empty.
    pub front_matter: String,
    pub parts: Vec<Contribution>,
}

/// The text that one source contributes to a [`NewFile`].
#[derive(Clone)]
pub struct Contribution {
    /// The source, followed by the imported files that are inlined in `text`.
    pub sources: Vec<RealPath>,
    pub text: String,
    pub kind: PartKind,
}

/// The way in which a [`Contribution`] provides the text of its source.
#[derive(Clone, Copy, PartialEq)]
pub enum PartKind {
    Import,
    Copy,
    /// A copy that starts with the path of its source, even if it is the only part of its file.
    NamedCopy,
}

impl NewFile {
    /// Joins the parts into the file's body. Copies that share a file each start with a line that names their source.
    pub fn body(&self) -> String {
        let part_text = |part: &Contribution| match part.kind {
            PartKind::Import => part.text.clone(),
            PartKind::Copy if self.parts.len() == 1 => part.text.clone(),
            _ => format!(
                "{}\n{}",
                embedded_documents::document_start(&part.sources[0]),
                part.text
            ),
        };
        self.parts.iter().map(part_text).collect::<Vec<_>>().join("\n")
    }

    pub fn sources(&self) -> impl Iterator<Item = &RealPath> {
        self.parts.iter().flat_map(|part| &part.sources)
    }

    /// Whether the file contains copied text, and does not only import its sources.
    pub fn is_copy(&self) -> bool {
        self.parts.iter().any(|part| part.kind != PartKind::Import)
    }

    /// Adds the parts of `other` that this file lacks. `other` is the same file as planned for another tool.
    pub fn absorb(&mut self, other: &Self) {
        let known_sources: FxHashSet<RealPath> = self.sources().cloned().collect();
        let new_parts = other
            .parts
            .iter()
            .filter(|part| !known_sources.contains(&part.sources[0]));
        self.parts.extend(new_parts.cloned());
    }
}

/// A tool that is to be given some text, with the files and import lines planned for it so far.
pub struct TargetTool<'a> {
    view: &'a View,
    loader: &'static dyn Loader,
    /// The kinds of file that can be written for the tool, with their locations and formats.
    pub sync_target: &'static SyncTarget,
    /// Returns whether a path is forbidden for new files.
    is_reserved: &'a dyn Fn(&str) -> bool,
    /// The files to generate, by path.
    pub files: BTreeMap<String, NewFile>,
    /// The import lines to add to hand-written documents, by the document's path.
    pub import_lines: BTreeMap<String, String>,
    /// The paths of `files` in lower case.
    lowercase_paths: FxHashSet<String>,
}

impl<'a> TargetTool<'a> {
    /// Creates a target without planned files. Returns `None` for a tool that whichrules does not write files for.
    pub fn new(view: &'a View, loader: &'static dyn Loader, is_reserved: &'a dyn Fn(&str) -> bool) -> Option<Self> {
        Some(Self {
            view,
            loader,
            sync_target: loader.sync_target()?,
            is_reserved,
            files: BTreeMap::new(),
            import_lines: BTreeMap::new(),
            lowercase_paths: FxHashSet::default(),
        })
    }

    /// Returns the path of a rule with this name, before any number is added to avoid a clash.
    pub fn rule_path(&self, name: &str) -> Option<String> {
        let rule_format = self.sync_target.rules.as_ref()?;
        // A project that still uses the tool's legacy rule folder gets its new rules there too.
        let folder = (rule_format.legacy_folder)(self.view).unwrap_or(rule_format.folder);
        Some(format!("{folder}/{name}{}", rule_format.suffix))
    }

    /// Plans the files that give the tool the requested text, and returns whether the text is imported or copied.
    pub fn place(&mut self, request: &LoadRequest) -> Result<PartKind, WhyToolCannotGetText> {
        let SyncTarget {
            folder_file,
            rules,
            imports,
        } = self.sync_target;
        let path_in_each_folder = |name: &str| {
            let folders = whole_folders(self.view, request.shapes)?;
            Some(folders.iter().map(|folder| path::join(folder, name)).collect())
        };
        // The tool's folder file in each folder of the scope, or `None` if folder files cannot express the scope.
        let files: Option<Vec<String>> = folder_file.and_then(path_in_each_folder);
        let may_import = request.is_importable && request.is_scoped_by_folder;
        let is_for_all_files = request.shapes.iter().any(Shape::is_everything);
        if !is_for_all_files && !self.loader.can_scope() {
            return Err(WhyToolCannotGetText::CannotScope);
        }
        let source_file = &request.copy.source_file;
        match (rules, imports, files) {
            // The tool has both rules and imports, and an import in its folder files is enough.
            (Some(_), Some(_), Some(files)) if may_import && files.iter().all(|file| self.can_add_import(file)) => {
                Ok(self.add_import(&files, source_file, source_file))
            }
            // The tool has rules, so the text gets a rule of its own.
            (Some(form), ..) => {
                let folder = (form.legacy_folder)(self.view).unwrap_or(form.folder);
                let file = self.unused_path(folder, request.name, form.suffix);
                // A tool loads a rule's imports regardless of the rule's patterns, so only a rule for all files may
                // import the text.
                match may_import && imports.is_some() && is_for_all_files {
                    true => Ok(self.add_import(&[file], source_file, source_file)),
                    false => self.add_copy(&file, form.front_matter_for(request.shapes), request),
                }
            }
            // The tool has imports but no rules, so its folder files import the source or a copy of the source.
            (None, Some(form), Some(files)) => {
                if let Some(taken_path) = files
                    .iter()
                    .find(|file| self.view.has(file) && !is_hand_written(self.view, file))
                {
                    return Err(WhyToolCannotGetText::PlaceIsTaken(taken_path.clone()));
                }
                let Some(folder) = form.folder_for_imported_rule_copies.filter(|_| !request.is_importable) else {
                    return Ok(self.add_import(&files, source_file, source_file));
                };
                let copy = self.unused_path(folder, request.name, ".md");
                self.add_import(&files, &copy, source_file);
                self.add_copy(&copy, String::new(), request)
            }
            // The tool has neither rules nor imports, so the text is copied into its folder files.
            (None, None, Some(files)) if request.is_scoped_by_folder || is_for_all_files => {
                let mut affected_files = files
                    .iter()
                    .flat_map(|file| self.folder_files_beside(file).into_iter().chain([file.clone()]));
                let is_taken =
                    |file: &String| (self.is_reserved)(file) || self.view.kind(file) == Some(EntryKind::Link);
                if let Some(taken_path) = affected_files.find(is_taken) {
                    return Err(WhyToolCannotGetText::PlaceIsTaken(taken_path));
                }
                files
                    .iter()
                    .try_fold(PartKind::Copy, |_, file| self.add_copy(file, String::new(), request))
            }
            _ => Err(WhyToolCannotGetText::CannotScope),
        }
    }

    /// Whether an import can be added to the folder file at `file`, which is created if it is missing.
    ///
    /// Creating a folder file can make the tool ignore a folder file with another name in the same folder, or in every
    /// folder if the new file is at the root. No file is created in those cases.
    fn can_add_import(&self, file: &str) -> bool {
        match self.view.has(file) {
            true => is_hand_written(self.view, file),
            false => file.contains('/') && self.folder_files_beside(file).is_empty(),
        }
    }

    /// Returns the folder files that the tool loads from the folder that contains `file`.
    fn folder_files_beside(&self, file: &str) -> Vec<String> {
        let entries = chain_for(self.view, self.loader, file).documents.into_iter();
        let in_same_folder = entries.filter(|entry| {
            entry.document.kind == Kind::FolderFile && entry.document.scope.folder() == path::parent(file)
        });
        in_same_folder.map(|entry| entry.document.path.to_string()).collect()
    }

    /// Plans a line that imports `imported_path` in each of `files`. `source` is the file that the text originally
    /// comes from.
    fn add_import(&mut self, files: &[String], imported_path: &str, source: &RealPath) -> PartKind {
        for file in files {
            let text = copy::import_line(file, imported_path) + "\n";
            if self.view.has(file) && Some(path::name(file)) == self.sync_target.folder_file {
                self.import_lines.entry(file.clone()).or_default().push_str(&text);
            } else {
                self.new_file(file).parts.push(Contribution {
                    sources: vec![source.clone()],
                    text,
                    kind: PartKind::Import,
                });
            }
        }
        PartKind::Import
    }

    /// Plans a copy of the requested text in `file`, and sets that file's front matter.
    fn add_copy(
        &mut self,
        file: &str,
        front_matter: String,
        request: &LoadRequest,
    ) -> Result<PartKind, WhyToolCannotGetText> {
        let context = request.import_context.iter().filter(|line| !line.is_empty());
        let part = Contribution {
            sources: request.copy.sources(),
            text: context
                .map(|line| format!("{line}\n"))
                .chain([request.copy.text_for_destination(self.view, file)])
                .collect(),
            kind: if request.import_context.is_some() {
                PartKind::NamedCopy
            } else {
                PartKind::Copy
            },
        };
        let new_file = self.new_file(file);
        // A text that leaves a code block open can only come last.
        let has_open_fence = |part: &Contribution| markdown::open_fence(&part.text).is_some();
        let last_has_open_fence = new_file.parts.last().is_some_and(has_open_fence);
        if last_has_open_fence && has_open_fence(&part) {
            return Err(WhyToolCannotGetText::OpenCodeBlock);
        }
        let (kind, position) = (part.kind, new_file.parts.len() - usize::from(last_has_open_fence));
        new_file.front_matter = front_matter;
        new_file.parts.insert(position, part);
        Ok(kind)
    }

    /// Returns the planned file at the path `file`, and first adds an empty one if there is none.
    fn new_file(&mut self, file: &str) -> &mut NewFile {
        self.lowercase_paths.insert(file.to_lowercase());
        self.files.entry(file.to_owned()).or_default()
    }

    /// Returns an unused path in `folder`, adding a number to `name` if needed. Names that differ only in letter case
    /// clash, as they do on some file systems.
    fn unused_path(&self, folder: &str, name: &str, suffix: &str) -> String {
        let exists_in_other_case = |file: &str| {
            let other = self.view.existing_path_ignoring_case_and_encoding(file);
            other.is_some_and(|other| path::name(&other.path) != path::name(file))
        };
        let is_free = |file: &String| {
            !(self.is_reserved)(file)
                && !self.lowercase_paths.contains(&file.to_lowercase())
                && !exists_in_other_case(file)
        };
        let numbered = (2..).map(|number| format!("{folder}/{name}-{number}{suffix}"));
        let unnumbered = format!("{folder}/{name}{suffix}");
        std::iter::once(unnumbered.clone())
            .chain(numbered)
            .find(is_free)
            .unwrap_or(unnumbered)
    }
}

/// Whether a file is plain text that neither `sync` nor another program generates.
pub fn is_hand_written(view: &View, file: &str) -> bool {
    let source = view.text(file).filter(|_| view.kind(file) == Some(EntryKind::File));
    source.is_some_and(|source| !generated::is_by_another_program(&source.text))
        && generated::stamp_of(view, file).is_none()
}

/// Returns the outermost existing folders that `shapes` match entirely: `src/**` gives `src`.
///
/// Returns `None` if a shape matches only some files of a folder, or if there are no such folders or too many.
pub fn whole_folders(view: &View, shapes: &[Shape]) -> Option<Vec<String>> {
    if shapes.iter().any(Shape::is_everything) {
        return Some(vec![String::new()]);
    }
    let (tree, mut matched_folders) = (view.walked_folders(), Vec::<&str>::new());
    for shape in shapes {
        let folders = shape.whole_folder_shape()?;
        match folders.literal() {
            Some(folder) => matched_folders.extend(tree.below(&folder).next()),
            None => matched_folders.extend(
                tree.folders
                    .iter()
                    .map(String::as_str)
                    .filter(|folder| folders.matches(folder)),
            ),
        }
    }
    matched_folders.sort_unstable();
    matched_folders.dedup();
    let is_outermost = |folder: &&&str| {
        path::folders_from_root(path::parent(folder)).all(|outer| matched_folders.binary_search(&outer).is_err())
    };
    let outermost: Vec<String> = matched_folders
        .iter()
        .filter(is_outermost)
        .map(|folder| (*folder).to_owned())
        .collect();
    (1..=MAX_FOLDERS).contains(&outermost.len()).then_some(outermost)
}

/// Turns a text into a file name: lower case, with `-` between its words.
pub fn slug(text: &str) -> String {
    let lower_case = text.to_lowercase();
    let words: Vec<&str> = lower_case
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let slug = words.join("-");
    match &slug[..slug.floor_char_boundary(80)] {
        // On a case-insensitive file system, a file with one of these names would be a folder file.
        name @ ("agents" | "claude" | "gemini" | "readme" | "copilot-instructions") => format!("from-{name}"),
        name if is_windows_device_name(name) => format!("from-{name}"),
        "" => "rules".into(),
        name => name.into(),
    }
}

/// Whether a name is a Windows device name, which no file can have whatever its extension.
fn is_windows_device_name(name: &str) -> bool {
    let is_port = matches!(
        name.as_bytes(),
        [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
    is_port || ["con", "prn", "aux", "nul"].contains(&name)
}
