//! Places some text among one tool's files: as an import if possible, and otherwise as a copy.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::copy::{self, DocumentCopy};
use crate::analysis::index::generated;
use crate::analysis::resolve::absence::chain_for;
use crate::db::{EntryKind, View};
use crate::model::{Kind, NamedPath, RealPath};
use crate::syntax::glob::Shape;
use crate::syntax::markdown::{self, boundaries};
use crate::syntax::path;
use crate::tools::{Loader, SyncTarget};

/// The most folders that a scope may name and still be treated as a set of whole folders.
const MOST_FOLDERS: usize = 32;

/// A request to give some text to the files that match some shapes, which are tool-independent patterns.
pub struct Request<'a> {
    pub copy: &'a DocumentCopy,
    /// The name for a file of its own, without folder or extension.
    pub name: &'a str,
    pub shapes: &'a [Shape],
    /// Whether the text's scope comes from its location, and not from patterns.
    pub is_by_place: bool,
    /// Whether the copy's home file contains just this text, and the tool would import it safely.
    pub is_importable: bool,
    /// For imported text, a line that names the headings above its import. It is `None` for any other text.
    ///
    /// A copy of imported text must name its path, and start with this line unless it is empty.
    pub import_context: Option<String>,
}

/// The reason why a tool cannot be given some text.
#[derive(Clone, Debug, PartialEq)]
pub enum Unplaced {
    /// The tool has no way to give text to just these files.
    CannotScope,
    /// The tool's only place for the text is this document, which must stay as it is.
    PlaceIsTaken(String),
    /// The tool reads this document in place of the one that would hold the text.
    PlaceIsHidden(NamedPath),
    /// The text is not valid UTF-8, so a copy would lose characters such as accented letters.
    NotUtf8,
    /// The text leaves a code block open, which would swallow the text that is joined after it.
    OpenCodeBlock,
    /// The tool has this copy for some of the files, and would get a second.
    PartlyThere(NamedPath),
    /// The tool has this hand-written copy, which differs.
    HasOwnCopy(NamedPath),
    /// The text is private to one person.
    Private,
    /// `sync` generated the text from the tool's own documents.
    CameFromIt,
    /// `sync` generated the text from a source that has changed since.
    Stale,
    /// Majordomus means the text for other readers.
    NotForIt,
}

/// A file that is to be written whole.
#[derive(Clone, Default)]
pub struct NewFile {
    /// The file's front matter, which may be empty.
    pub header: String,
    pub parts: Vec<Part>,
}

/// The text that one source contributes to a [`NewFile`].
#[derive(Clone)]
pub struct Part {
    /// The source, followed by the imported files that are inlined in `text`.
    pub sources: Vec<RealPath>,
    pub text: String,
    pub kind: PartKind,
}

/// The way in which a [`Part`] provides the text of its source.
#[derive(Clone, Copy, PartialEq)]
pub enum PartKind {
    Import,
    Copy,
    /// A copy that starts with the name of its source even where it is alone in its file.
    NamedCopy,
}

impl NewFile {
    /// Joins the parts into the file's body. Copies that share a file each start with a line that names their source.
    pub fn body(&self) -> String {
        let written = |part: &Part| match part.kind {
            PartKind::Import => part.text.clone(),
            PartKind::Copy if self.parts.len() == 1 => part.text.clone(),
            _ => format!("{}\n{}", boundaries::document_start(&part.sources[0]), part.text),
        };
        self.parts.iter().map(written).collect::<Vec<_>>().join("\n")
    }

    pub fn sources(&self) -> impl Iterator<Item = &RealPath> {
        self.parts.iter().flat_map(|part| &part.sources)
    }

    /// Whether the file contains copied text, and does not only import its sources.
    pub fn is_copy(&self) -> bool {
        self.parts.iter().any(|part| part.kind != PartKind::Import)
    }

    /// Adds the parts of `other`, another tool's plan for the same file, that this file lacks.
    pub fn absorb(&mut self, other: &Self) {
        let known: FxHashSet<RealPath> = self.sources().cloned().collect();
        let new = other.parts.iter().filter(|part| !known.contains(&part.sources[0]));
        self.parts.extend(new.cloned());
    }
}

/// The files of one tool, as a plan adds to them.
pub struct Target<'a> {
    view: &'a View,
    loader: &'static dyn Loader,
    /// The places where the tool's files are written.
    pub places: &'static SyncTarget,
    /// Whether a path is one that no new file may take.
    is_reserved: &'a dyn Fn(&str) -> bool,
    /// The files to write whole, by path.
    pub files: BTreeMap<String, NewFile>,
    /// The import lines to add to each of the user's own documents.
    pub import_lines: BTreeMap<String, String>,
    /// The paths of `files` in lower case.
    taken_names: FxHashSet<String>,
}

impl<'a> Target<'a> {
    /// Creates a target without planned files. Returns `None` for a tool that whichrules does not write files for.
    pub fn new(view: &'a View, loader: &'static dyn Loader, is_reserved: &'a dyn Fn(&str) -> bool) -> Option<Self> {
        Some(Self {
            view,
            loader,
            places: loader.sync_target()?,
            is_reserved,
            files: BTreeMap::new(),
            import_lines: BTreeMap::new(),
            taken_names: FxHashSet::default(),
        })
    }

    /// Returns the path of a rule with this name, before any number is added to avoid a clash.
    pub fn rule_path(&self, name: &str) -> Option<String> {
        let form = self.places.rules.as_ref()?;
        let folder = (form.older_folder)(self.view).unwrap_or(form.folder);
        Some(format!("{folder}/{name}{}", form.ending))
    }

    /// Gives the tool some text, and returns whether it is imported or copied.
    pub fn place(&mut self, request: &Request) -> Result<PartKind, Unplaced> {
        let SyncTarget {
            folder_file,
            rules,
            imports,
        } = self.places;
        let in_folders = |name: &str| {
            let folders = whole_folders(self.view, request.shapes)?;
            Some(folders.iter().map(|folder| path::join(folder, name)).collect())
        };
        let files: Option<Vec<String>> = folder_file.and_then(in_folders);
        let may_import = request.is_importable && request.is_by_place;
        let is_for_all_files = request.shapes.iter().any(Shape::is_everything);
        if !is_for_all_files && !self.loader.can_scope() {
            return Err(Unplaced::CannotScope);
        }
        let home = &request.copy.home;
        match (rules, imports, files) {
            (Some(_), Some(_), Some(files)) if may_import && files.iter().all(|file| self.can_import_in(file)) => {
                Ok(self.import_in(&files, home, home))
            }
            (Some(form), ..) => {
                let folder = (form.older_folder)(self.view).unwrap_or(form.folder);
                let file = self.free_name(folder, request.name, form.ending);
                // An import does not inherit a rule's patterns.
                match may_import && imports.is_some() && is_for_all_files {
                    true => Ok(self.import_in(&[file], home, home)),
                    false => self.copy_to(&file, form.front_matter_for(request.shapes), request),
                }
            }
            (None, Some(form), Some(files)) => {
                if let Some(taken) = files
                    .iter()
                    .find(|file| self.view.has(file) && !is_hand_written(self.view, file))
                {
                    return Err(Unplaced::PlaceIsTaken(taken.clone()));
                }
                let Some(folder) = form.copies_folder.filter(|_| !request.is_importable) else {
                    return Ok(self.import_in(&files, home, home));
                };
                let copy = self.free_name(folder, request.name, ".md");
                self.import_in(&files, &copy, home);
                self.copy_to(&copy, String::new(), request)
            }
            (None, None, Some(files)) if request.is_by_place || is_for_all_files => {
                let mut affected_files = files
                    .iter()
                    .flat_map(|file| self.folder_files_beside(file).into_iter().chain([file.clone()]));
                let is_taken =
                    |file: &String| (self.is_reserved)(file) || self.view.kind(file) == Some(EntryKind::Link);
                if let Some(taken) = affected_files.find(is_taken) {
                    return Err(Unplaced::PlaceIsTaken(taken));
                }
                files
                    .iter()
                    .try_fold(PartKind::Copy, |_, file| self.copy_to(file, String::new(), request))
            }
            _ => Err(Unplaced::CannotScope),
        }
    }

    /// Whether an import can be added to a folder file.
    ///
    /// A new folder file must not make the tool ignore another one, as a new one at the root would in every folder.
    fn can_import_in(&self, file: &str) -> bool {
        match self.view.has(file) {
            true => is_hand_written(self.view, file),
            false => file.contains('/') && self.folder_files_beside(file).is_empty(),
        }
    }

    fn folder_files_beside(&self, file: &str) -> Vec<String> {
        let entries = chain_for(self.view, self.loader, file).documents.into_iter();
        let beside = entries.filter(|entry| {
            entry.document.kind == Kind::FolderFile && entry.document.scope.folder() == path::parent(file)
        });
        beside.map(|entry| entry.document.path.to_string()).collect()
    }

    fn import_in(&mut self, files: &[String], imported: &str, source: &RealPath) -> PartKind {
        for file in files {
            let text = copy::import_line(file, imported) + "\n";
            if self.view.has(file) && Some(path::name(file)) == self.places.folder_file {
                self.import_lines.entry(file.clone()).or_default().push_str(&text);
            } else {
                self.new_file(file).parts.push(Part {
                    sources: vec![source.clone()],
                    text,
                    kind: PartKind::Import,
                });
            }
        }
        PartKind::Import
    }

    fn copy_to(&mut self, file: &str, header: String, request: &Request) -> Result<PartKind, Unplaced> {
        let context = request.import_context.iter().filter(|line| !line.is_empty());
        let part = Part {
            sources: request.copy.sources(),
            text: context
                .map(|line| format!("{line}\n"))
                .chain([request.copy.written_for(self.view, file)])
                .collect(),
            kind: if request.import_context.is_some() {
                PartKind::NamedCopy
            } else {
                PartKind::Copy
            },
        };
        let new_file = self.new_file(file);
        // A text that leaves a code block open can only come last.
        let has_open_fence = |part: &Part| markdown::open_fence(&part.text).is_some();
        let last_has_open_fence = new_file.parts.last().is_some_and(has_open_fence);
        if last_has_open_fence && has_open_fence(&part) {
            return Err(Unplaced::OpenCodeBlock);
        }
        let (kind, position) = (part.kind, new_file.parts.len() - usize::from(last_has_open_fence));
        new_file.header = header;
        new_file.parts.insert(position, part);
        Ok(kind)
    }

    fn new_file(&mut self, file: &str) -> &mut NewFile {
        self.taken_names.insert(file.to_lowercase());
        self.files.entry(file.to_owned()).or_default()
    }

    /// Returns an unused path for a name. Names that differ only in case clash, as they do on some file systems.
    fn free_name(&self, folder: &str, name: &str, ending: &str) -> String {
        let has_lookalike = |file: &str| {
            let other = self.view.lookalike(file);
            other.is_some_and(|other| path::name(&other.path) != path::name(file))
        };
        let is_free = |file: &String| {
            !(self.is_reserved)(file) && !self.taken_names.contains(&file.to_lowercase()) && !has_lookalike(file)
        };
        let numbered = (2..).map(|number| format!("{folder}/{name}-{number}{ending}"));
        let first = format!("{folder}/{name}{ending}");
        std::iter::once(first.clone())
            .chain(numbered)
            .find(is_free)
            .unwrap_or(first)
    }
}

/// Whether a file is plain text that neither `sync` nor another program generates.
pub fn is_hand_written(view: &View, file: &str) -> bool {
    let source = view.text(file).filter(|_| view.kind(file) == Some(EntryKind::File));
    source.is_some_and(|source| !generated::is_by_another_program(&source.text))
        && generated::stamp_of(view, file).is_none()
}

/// Returns the outermost existing folders that the shapes match entirely, or `None` if they match anything else.
pub fn whole_folders(view: &View, shapes: &[Shape]) -> Option<Vec<String>> {
    if shapes.iter().any(Shape::is_everything) {
        return Some(vec![String::new()]);
    }
    let (tree, mut found) = (view.tree(), Vec::<&str>::new());
    for shape in shapes {
        let folders = shape.folders()?;
        match folders.literal() {
            Some(folder) => found.extend(tree.below(&folder).next()),
            None => found.extend(
                tree.folders
                    .iter()
                    .map(String::as_str)
                    .filter(|folder| folders.matches(folder)),
            ),
        }
    }
    found.sort_unstable();
    found.dedup();
    let is_outermost =
        |folder: &&&str| path::lineage(path::parent(folder)).all(|outer| found.binary_search(&outer).is_err());
    let outermost: Vec<String> = found
        .iter()
        .filter(is_outermost)
        .map(|folder| (*folder).to_owned())
        .collect();
    (1..=MOST_FOLDERS).contains(&outermost.len()).then_some(outermost)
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
        name if is_device(name) => format!("from-{name}"),
        "" => "rules".into(),
        name => name.into(),
    }
}

/// Whether a name is a Windows device name, which no file can have whatever its extension.
fn is_device(name: &str) -> bool {
    let is_port = matches!(
        name.as_bytes(),
        [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
    is_port || ["con", "prn", "aux", "nul"].contains(&name)
}
