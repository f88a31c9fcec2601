//! Finds the place for some text among one tool's files: an import if it can, else a copy.

use std::collections::BTreeMap;

use super::copying;
use crate::analysis::absence::chain_for;
use crate::loaders::{Loader, Places};
use crate::model::{Kind, NamedPath, RealPath};
use crate::project::{EntryKind, View};
use crate::syntax::glob::Shape;
use crate::syntax::path;

/// A pattern that names more folders than this is no folder's scope.
const MOST_FOLDERS: usize = 32;

/// Text that is to reach the files of some shapes.
pub struct Unit {
    /// The document that its links count from.
    pub home: RealPath,
    /// For a file of its own, without folder or ending.
    pub name: String,
    pub shapes: Vec<Shape>,
    pub text: String,
    /// Its scope comes from where it lies, and not from patterns.
    pub is_by_place: bool,
    /// `home` is just this text, and the tool would import it safely.
    pub is_importable: bool,
    /// Its own imports are to go on working.
    pub keeps_imports: bool,
}

/// Why a tool cannot be given some text.
#[derive(Clone, Debug, PartialEq)]
pub enum Unplaced {
    CannotScope,
    /// Its only place is this document, which must stay as it is.
    PlaceIsTaken(String),
    /// It reads this document, and so not the one that would hold the text.
    PlaceIsHidden(NamedPath),
    /// A copy would have gaps where its accents are.
    NotUtf8,
    /// It has this copy for some of the files, and would get a second.
    PartlyThere(NamedPath),
    /// Git ignores it or does not track it, so its text is not ours to spread.
    Private,
    /// Majordomus means it for other readers.
    NotForIt,
}

/// A file that is to be written whole.
#[derive(Clone, Default)]
pub struct Draft {
    pub header: String,
    pub parts: Vec<String>,
    pub sources: Vec<RealPath>,
    /// Otherwise it only imports them.
    pub is_copy: bool,
}

impl Draft {
    pub fn body(&self) -> String {
        self.parts.join("\n")
    }

    /// Adds what another tool needs in the same file.
    pub fn absorb(&mut self, other: &Self) {
        for part in &other.parts {
            if !self.parts.contains(part) {
                self.parts.push(part.clone());
            }
        }
        for source in &other.sources {
            if !self.sources.contains(source) {
                self.sources.push(source.clone());
            }
        }
        self.is_copy |= other.is_copy;
    }
}

pub struct Placer<'a> {
    view: &'a View,
    loader: &'static dyn Loader,
    places: &'static Places,
    /// Whether a file is one that no draft may take the place of.
    is_reserved: &'a dyn Fn(&str) -> bool,
    pub drafts: BTreeMap<String, Draft>,
    /// For the user's own documents.
    pub import_lines: BTreeMap<String, Vec<String>>,
}

impl<'a> Placer<'a> {
    pub fn new(view: &'a View, loader: &'static dyn Loader, is_reserved: &'a dyn Fn(&str) -> bool) -> Option<Self> {
        Some(Self {
            view,
            loader,
            places: loader.places()?,
            is_reserved,
            drafts: BTreeMap::new(),
            import_lines: BTreeMap::new(),
        })
    }

    pub fn places(&self) -> &'static Places {
        self.places
    }

    /// Says whether the unit's own file is imported.
    pub fn place(&mut self, unit: &Unit) -> Result<bool, Unplaced> {
        let Places {
            folder_file,
            rules,
            imports,
        } = self.places;
        let in_folders = |name: &str| {
            Some(
                whole_folders(self.view, &unit.shapes)?
                    .iter()
                    .map(|folder| path::join(folder, name))
                    .collect(),
            )
        };
        let files: Option<Vec<String>> = folder_file.and_then(in_folders);
        let may_import = unit.is_importable && unit.is_by_place;
        let is_for_all = unit.shapes.iter().any(Shape::is_everything);
        if !is_for_all && !self.loader.can_scope() {
            return Err(Unplaced::CannotScope);
        }
        match (rules, imports, files) {
            (Some(_), Some(_), Some(files)) if may_import && files.iter().all(|file| self.can_import_in(file)) => {
                self.import_in(&files, &unit.home, unit);
                Ok(true)
            }
            (Some(form), ..) => {
                let folder = (form.older_folder)(self.view).unwrap_or(form.folder);
                let file = self.free_name(folder, &unit.name, form.ending);
                // An import does not inherit a rule's patterns.
                let is_imported = may_import && imports.is_some() && is_for_all;
                match is_imported {
                    true => self.import_in(std::slice::from_ref(&file), &unit.home, unit),
                    false => self.copy_to(&file, form.header_for(&unit.shapes), unit),
                }
                Ok(is_imported)
            }
            (None, Some(form), Some(files)) => {
                if let Some(link) = files
                    .iter()
                    .find(|file| !matches!(self.view.kind(file), None | Some(EntryKind::File)))
                {
                    return Err(Unplaced::PlaceIsTaken(link.clone()));
                }
                let copy = form
                    .copies_folder
                    .filter(|_| !unit.is_importable)
                    .map(|folder| self.free_name(folder, &unit.name, ".md"));
                if let Some(copy) = &copy {
                    self.copy_to(copy, String::new(), unit);
                }
                self.import_in(&files, copy.as_deref().unwrap_or(&unit.home), unit);
                Ok(copy.is_none())
            }
            (None, None, Some(files)) if unit.is_by_place || is_for_all => {
                let mut read_there = files
                    .iter()
                    .flat_map(|file| self.folder_files_beside(file).into_iter().chain([file.clone()]));
                if let Some(taken) =
                    read_there.find(|file| (self.is_reserved)(file) || self.view.kind(file) == Some(EntryKind::Link))
                {
                    return Err(Unplaced::PlaceIsTaken(taken));
                }
                for file in files {
                    self.copy_to(&file, String::new(), unit);
                }
                Ok(false)
            }
            _ => Err(Unplaced::CannotScope),
        }
    }

    /// A new one must hide no other, and at the root it would hide those of every folder.
    fn can_import_in(&self, file: &str) -> bool {
        match self.view.kind(file) {
            None => file.contains('/') && self.folder_files_beside(file).is_empty(),
            kind => kind == Some(EntryKind::File),
        }
    }

    fn folder_files_beside(&self, file: &str) -> Vec<String> {
        let entries = chain_for(self.view, self.loader, file).documents.into_iter();
        let beside = entries.filter(|entry| {
            entry.document.kind == Kind::FolderFile && entry.document.scope.folder() == path::parent(file)
        });
        beside.map(|entry| entry.document.path.to_string()).collect()
    }

    fn import_in(&mut self, files: &[String], target: &str, unit: &Unit) {
        for file in files {
            let line = copying::import_line(file, target) + "\n";
            if self.view.has(file) && Some(path::name(file)) == self.places.folder_file {
                self.import_lines.entry(file.clone()).or_default().push(line);
            } else {
                let draft = self.drafts.entry(file.clone()).or_default();
                draft.parts.push(line);
                draft.sources.push(unit.home.clone());
            }
        }
    }

    fn copy_to(&mut self, file: &str, header: String, unit: &Unit) {
        let text = text_at(self.view, unit, file, self.places);
        let draft = self.drafts.entry(file.to_owned()).or_default();
        (draft.header, draft.is_copy) = (header, true);
        draft.parts.push(text);
        draft.sources.push(unit.home.clone());
    }

    /// Some disks take names that differ only in case for one.
    fn free_name(&self, folder: &str, name: &str, ending: &str) -> String {
        let has_lookalike = |file: &str| {
            let other = self.view.lookalike(file);
            other.is_some_and(|other| path::name(&other.path) != path::name(file))
        };
        let is_free = |file: &String| {
            !(self.is_reserved)(file)
                && !has_lookalike(file)
                && !self.drafts.keys().any(|other| other.eq_ignore_ascii_case(file))
        };
        let numbered = (2..).map(|number| format!("{folder}/{name}-{number}{ending}"));
        let first = format!("{folder}/{name}{ending}");
        std::iter::once(first.clone())
            .chain(numbered)
            .find(is_free)
            .unwrap_or(first)
    }
}

pub fn text_at(view: &View, unit: &Unit, file: &str, places: &Places) -> String {
    let mut text = copying::relinked(view, &unit.text, &unit.home, file);
    if unit.keeps_imports {
        text = copying::reimporting(view, &text, &unit.home, file);
    }
    let is_meant = |written: &str| {
        unit.keeps_imports && path::follow(path::parent(file), written).is_some_and(|target| view.has(&target))
    };
    copying::disarmed(&text, places.imports.as_ref(), &is_meant)
}

/// The outermost of today's folders that the shapes take whole, unless they take anything else.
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

/// For a file name: lower case, with `-` between its words.
pub fn slug(text: &str) -> String {
    let lower_case = text.to_lowercase();
    let words: Vec<&str> = lower_case
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let slug = words.join("-");
    match &slug[..slug.floor_char_boundary(80)] {
        // On some disks these would be a folder's own file.
        name @ ("agents" | "claude" | "gemini" | "readme" | "copilot-instructions") => format!("from-{name}"),
        name if is_device(name) => format!("from-{name}"),
        "" => "rules".into(),
        name => name.into(),
    }
}

/// Windows has no file of such a name, whatever its extension.
fn is_device(name: &str) -> bool {
    let is_port = matches!(
        name.as_bytes(),
        [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
    is_port || ["con", "prn", "aux", "nul"].contains(&name)
}
