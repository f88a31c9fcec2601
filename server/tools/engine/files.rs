//! Finds a tool's documents in one folder, apart from its rule folders.
//! Rules are computed separately, so that editing a rule recomputes nothing here.
//!
//! A source is an entry of `ToolSpec::sources`. A near miss is a file that was meant to load, but has the wrong name or
//! location.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{misplaced, near_misses, settings};
use crate::db::{EntryKind, Part, Parts, PathInFolder, ReadError, View};
use crate::model::{Document, Kind, LeftOut, NamedPath, Shadow, Unread};
use crate::syntax::path;
use crate::tools::loader::structure_differences;
use crate::tools::readers::files::{Reader, apply_size_rule, offer_move};
use crate::tools::readers::imports::Repeats;
use crate::tools::readers::settings::Settings;
use crate::tools::readers::{file_names, rule_folder};
use crate::tools::spec::{AcceptedEntries, Files, LetterCase, Level, NameSelection, Source, ToolSpec};

/// The documents of one folder, each with the index of its source in the tool spec.
pub struct FolderFiles(Vec<(usize, Rc<Document>)>);

impl FolderFiles {
    /// The documents that came from the source with this index.
    pub fn found_by_source(&self, wanted_index: usize) -> impl Iterator<Item = &Rc<Document>> {
        self.0
            .iter()
            .filter(move |(source_index, _)| *source_index == wanted_index)
            .map(|(_, document)| document)
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Rc<Document>> {
        self.0.iter().map(|(_, document)| document)
    }
}

/// The parts are the documents' structure, and each document's text.
/// A query that looks for copies of a text depends only on the part for that text.
impl Parts for FolderFiles {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        let mut parts = structure_differences(self.all(), earlier.all());
        let is_same = |(current, earlier): (&Rc<Document>, &Rc<Document>)| current.text() == earlier.text();
        if !parts.is_empty() || !self.all().zip(earlier.all()).all(is_same) {
            parts.extend(self.all().chain(earlier.all()).map(|document| text_part(document)));
        }
        parts
    }
}

/// The [`Part`] that stands for this document's text. It changes when a file in the folder gains or loses that text.
fn text_part(document: &Document) -> Part {
    Part::named(document.body_text().trim())
}

/// Returns a folder's documents, under the settings that the folder inherits or else those of the root. The calling
/// query depends only on `part` of the result.
pub fn in_folder(view: &View, spec: &'static ToolSpec, folder: &str, part: Part) -> Rc<FolderFiles> {
    view.memo_part(part, spec, folder, folder_files)
}

/// Like [`in_folder`], but under the given settings, which may name other files. The memoised result is reused if the
/// names are the same.
pub fn in_folder_with_settings(
    view: &View,
    spec: &'static ToolSpec,
    folder: &str,
    settings: &Settings,
    part: Part,
) -> Rc<FolderFiles> {
    if settings.folder_file_names == settings::for_survey(view, spec, folder).folder_file_names {
        in_folder(view, spec, folder, part)
    } else {
        Rc::new(
            FileFinder {
                view,
                spec,
                folder,
                settings,
            }
            .find(),
        )
    }
}

/// Returns the files in `folder` and its ancestors that have the same text as `file`. The result is memoised on its own
/// and seldom changes, so typing in one of the files seldom causes a chain to be recomputed.
pub fn same_text_above(view: &View, spec: &'static ToolSpec, folder: &str, file: &str) -> Rc<Vec<NamedPath>> {
    view.memo_in_folder_keeping_dependents_if_equal(spec, PathInFolder { folder, path: file }, with_same_text)
}

fn with_same_text(view: &View, spec: &'static ToolSpec, key: PathInFolder) -> Vec<NamedPath> {
    let PathInFolder { folder, path: file } = key;
    let in_same_folder = in_folder(view, spec, folder, Part::WHOLE);
    let Some(document) = in_same_folder.all().find(|document| document.path.as_str() == file) else {
        return Vec::new();
    };
    let mut duplicates = Vec::new();
    for ancestor in path::folders_from_root(folder) {
        let files = in_folder(view, spec, ancestor, text_part(document));
        let with_equal_text = files
            .all()
            .filter(|other| other.contents.is_some() && other.text() == document.text());
        duplicates.extend(with_equal_text.map(|other| other.path.clone()));
    }
    duplicates
}

/// Returns the index of the document's file name in the list of names that its source looks for.
pub fn file_name_index(source: &Source, settings: &Settings, document: &Document) -> usize {
    let Some(files) = source.files() else { return 0 };
    let has_name = |name: &str| path::ends_with_any_case(&document.path, name);
    let rank = match settings
        .folder_file_names
        .as_ref()
        .filter(|_| files.has_configurable_names)
    {
        Some(names) => names.iter().position(|name| has_name(name)),
        None => files.names.iter().position(|name| has_name(name)),
    };
    rank.unwrap_or(0)
}

/// Reads `files` in a folder outside the project, through the view of the whole disk.
pub fn outside_project(
    disk: &View,
    spec: &'static ToolSpec,
    folder: &str,
    settings: &Settings,
    files: &Files,
) -> Vec<Rc<Document>> {
    let settings = &Settings {
        folder_file_names: settings.folder_file_names_outside_project.clone(),
        ..settings.clone()
    };
    // These files come from no entry of `ToolSpec::sources`.
    let no_source_index = usize::MAX;
    FileFinder {
        view: disk,
        spec,
        folder,
        settings,
    }
    .read_all(no_source_index, files)
}

fn folder_files(view: &View, spec: &'static ToolSpec, folder: &str) -> FolderFiles {
    FileFinder {
        view,
        spec,
        folder,
        settings: &settings::for_survey(view, spec, folder),
    }
    .find()
}

/// The context for finding one tool's documents in one folder.
struct FileFinder<'a> {
    view: &'a View,
    spec: &'static ToolSpec,
    folder: &'a str,
    settings: &'a Settings,
}

impl FileFinder<'_> {
    fn find(&self) -> FolderFiles {
        let Self { view, folder, .. } = *self;
        let reader = self.spec.reader;
        let mut found = Vec::new();
        for (source_index, source) in self.sources() {
            let documents = match source {
                Source::Rules(..) | Source::ListedInSetting(_) => Vec::new(),
                Source::Files(files) => self.read_all(source_index, files),
                Source::NearMisses(_, intended) => self.near_misses(intended),
                Source::Misplaced(misplaced_file) => {
                    let file = path::join(folder, misplaced_file.path);
                    let is_misplaced = view.has(&file)
                        && !view.is_folder(&file)
                        && !self.reads_name(misplaced_file.path)
                        && !misplaced_file
                            .unless_folder_has
                            .iter()
                            .any(|name| view.has(&path::join(folder, name)));
                    let document = is_misplaced.then(|| {
                        reader.near_miss(
                            view,
                            &file,
                            misplaced_file.severity,
                            misplaced_file.cause,
                            misplaced_file.help,
                        )
                    });
                    // If the file is misplaced in a subfolder, such as the tool's own folder, offer to move it up.
                    let document = document.map(|document| match misplaced_file.path.split_once('/') {
                        Some((_, name)) => offer_move(view, document, path::join(folder, name)),
                        None => document,
                    });
                    document.map(Rc::new).into_iter().collect()
                }
                Source::CustomSource(custom) => (custom.find)(view, folder),
            };
            found.extend(documents.into_iter().map(|document| (source_index, document)));
        }
        self.add_near_misses(&mut found);
        if self.spec.when_file_reached_twice == Repeats::LinksDropped {
            leave_out_links_to_loaded_files(&mut found);
        }
        FolderFiles(found)
    }

    /// Adds the files whose paths are almost those of a source, unless they are already found or a setting adds them.
    fn add_near_misses(&self, found: &mut Vec<(usize, Rc<Document>)>) {
        let added_folders = self.settings.rule_folders.iter().filter(|(_, is_on)| *is_on);
        let matchers: Vec<_> = added_folders
            .map(|(location, _)| rule_folder::location_matcher(location))
            .collect();
        let mut known_paths: FxHashSet<_> = found.iter().map(|(_, document)| document.path.clone()).collect();
        for (source_index, source) in self.sources() {
            for document in near_misses::of_source(self.view, self.spec, self.folder, source) {
                if !matchers.iter().any(|contains| contains(&document.path))
                    && known_paths.insert(document.path.clone())
                {
                    found.push((source_index, document));
                }
            }
        }
    }

    /// Returns the sources that apply in this folder, each with its index in the tool spec.
    fn sources(&self) -> impl Iterator<Item = (usize, &'static Source)> {
        let numbered = self.spec.sources.iter().enumerate();
        numbered.filter(|(_, source)| {
            self.spec
                .level_applies_in_folder(self.view, source.level(), self.folder)
        })
    }

    /// Returns the file names that the source looks for, which the settings may have replaced.
    fn names(&self, files: &Files) -> Vec<&str> {
        match self
            .settings
            .folder_file_names
            .as_ref()
            .filter(|_| files.has_configurable_names)
        {
            Some(configured) => configured.iter().map(String::as_str).collect(),
            None => files.names.to_vec(),
        }
    }

    /// Whether any source looks for a file with this name in this folder.
    fn reads_name(&self, name: &str) -> bool {
        self.sources()
            .filter_map(|(_, source)| source.files())
            .any(|files| self.names(files).contains(&name))
    }

    /// Returns the files in the folder whose names are almost `intended_name`.
    fn near_misses(&self, intended_name: &str) -> Vec<Rc<Document>> {
        let mut file_sources = self.sources().filter_map(|(_, source)| source.files());
        // If the tool reads only the first of several names, a file with any of them makes a near miss less severe.
        let first_only_source =
            file_sources.find(|files| files.selection != NameSelection::All && files.names.contains(&intended_name));
        let alternatives = first_only_source.map_or(vec![intended_name], |files| self.names(files));
        let mut found = file_names::near_misses(self.view, self.spec.reader, self.folder, intended_name, &alternatives);
        found.retain(|document| !self.reads_name(path::name(&document.path)));
        found
    }

    /// Returns the paths in the folder that have one of the source's names, and are a kind of entry that it accepts.
    fn existing_paths(&self, files: &Files) -> Vec<String> {
        let mut paths = Vec::new();
        for file in self.names(files).into_iter().map(|name| path::join(self.folder, name)) {
            if files.letter_case != LetterCase::Exact {
                let (folder, listing) = (path::parent(&file), self.view.list(path::parent(&file)));
                let in_any_case = listing
                    .iter()
                    .filter(|(name, _)| name.eq_ignore_ascii_case(path::name(&file)))
                    .map(|(name, _)| path::join(folder, name));
                if files.letter_case == LetterCase::FirstMatchIgnoringCase {
                    // A broken link is chosen only if nothing else matches, so that it is reported.
                    let is_broken_link = |file: &String| {
                        !matches!(
                            self.view.resolve_links(file),
                            Ok(_) | Err(ReadError::LinkOutside { .. })
                        )
                    };
                    paths.extend(in_any_case.min_by_key(is_broken_link));
                } else {
                    paths.extend(in_any_case);
                }
            } else if self.view.has(&file) {
                paths.push(file);
            }
        }
        paths.retain(|file| match files.accepted_entries {
            AcceptedEntries::AnyEntry => true,
            AcceptedEntries::NotFolder => !self.view.is_folder(file),
            AcceptedEntries::RegularFile => match self.view.resolve_links(file) {
                Ok(target) => target.kind == EntryKind::File,
                Err(read_error) => matches!(read_error, ReadError::LinkOutside { .. }),
            },
        });
        paths
    }

    /// Reads the source's files in this folder, including those that the tool leaves out.
    fn read_all(&self, source_index: usize, files: &Files) -> Vec<Rc<Document>> {
        let reader = Reader {
            size: files.size.unwrap_or(self.spec.reader.size),
            ..self.spec.reader
        };
        let mut documents: Vec<Rc<Document>> = Vec::new();
        for file in self.existing_paths(files) {
            let hides_later_files = |earlier: &&Rc<Document>| match files.selection {
                NameSelection::All => false,
                NameSelection::First => true,
                NameSelection::FirstNotBlank => !earlier.is_blank(),
            };
            if let Some(hiding_document) = documents.iter().find(hides_later_files) {
                let is_mistake = (files.is_hidden_by_mistake)(path::name(&file), path::name(&hiding_document.path));
                documents.push(Rc::new(file_names::shadowed(
                    self.view,
                    reader,
                    &file,
                    hiding_document,
                    is_mistake,
                )));
                continue;
            }
            let is_named_by_setting =
                files.has_configurable_names && files.names.iter().all(|name| path::join(self.folder, name) != file);
            // A guarded view, whose output may be shared, must not read a private file that a setting names.
            if self.view.refuses_private_files()
                && is_named_by_setting
                && let Some(placeholder) =
                    settings::placeholder_if_private(self.view, self.spec, self.folder, Kind::FolderFile, &file)
            {
                documents.push(Rc::new(placeholder));
                continue;
            }
            let mut document = reader.open_scoped_to_folder(self.view, Kind::FolderFile, &file, self.folder);
            document.is_named_by_setting = is_named_by_setting;
            // Texts are compared only in a project. The view of the user's whole disk is the one with a home folder.
            let duplicate = || {
                (files.drops_same_text && self.view.home().is_none())
                    .then(|| self.duplicate_reason(source_index, &document, &documents))
                    .flatten()
            };
            if let Some(reason) = self.reason_never_read(files, &file).or_else(duplicate) {
                document = reader.open_left_out(self.view, Kind::FolderFile, &file, reason);
            } else {
                apply_size_rule(&mut document, reader.size);
                if let Some(read) = files.read {
                    read(self.view, &mut document);
                }
                if !self.reads_name(&file) {
                    misplaced::check(self.view, &mut document);
                }
            }
            documents.push(Rc::new(document));
        }
        documents
    }

    /// Returns why the tool does not read this file, whatever its contents.
    fn reason_never_read(&self, files: &Files, file: &str) -> Option<LeftOut> {
        let unsearched = self
            .spec
            .why_folder_is_not_searched(self.view, self.folder)
            .map(|why| LeftOut::NeverLoaded(Unread::Unsearched(why)));
        let switched_off = || {
            files
                .enabling_setting
                .filter(|key| self.settings.boolean_setting(key) == Some(false))
                .map(LeftOut::SwitchedOff)
        };
        let ignored = || {
            files
                .ignore_file
                .filter(|ignore_file| self.view.is_matched_by_ignore_files(ignore_file, file))
                .map(LeftOut::ExcludedBy)
        };
        let at_root = (files.level == Level::NotRootOrStart && self.folder.is_empty())
            .then_some(LeftOut::NeverLoaded(Unread::InRootOrStart));
        unsearched.or(at_root).or_else(switched_off).or_else(ignored)
    }

    /// Returns a reason to leave out `document` if a file with the same text loads from the same source, either in an
    /// ancestor folder or in `earlier_in_folder`.
    fn duplicate_reason(
        &self,
        source_index: usize,
        document: &Document,
        earlier_in_folder: &[Rc<Document>],
    ) -> Option<LeftOut> {
        document.contents.as_ref()?;
        let (text, part) = (document.body_text().trim(), text_part(document));
        let is_duplicate =
            |other: &&Rc<Document>| other.loads() && other.contents.is_some() && other.body_text().trim() == text;
        let same_text_reason = |duplicate: &Rc<Document>| LeftOut::Shadowed(Shadow::SameText(duplicate.path.clone()));
        for ancestor in path::folders_from_root(self.folder).filter(|ancestor| ancestor.len() < self.folder.len()) {
            if let Some(duplicate) = in_folder(self.view, self.spec, ancestor, part)
                .found_by_source(source_index)
                .find(is_duplicate)
            {
                return Some(same_text_reason(duplicate));
            }
        }
        earlier_in_folder.iter().find(is_duplicate).map(same_text_reason)
    }
}

fn leave_out_links_to_loaded_files(found: &mut [(usize, Rc<Document>)]) {
    let loaded: Vec<_> = found
        .iter()
        .filter(|(_, file)| file.loads())
        .map(|(_, file)| file.path.clone())
        .collect();
    for link in found
        .iter_mut()
        .filter_map(|(_, file)| Rc::get_mut(file))
        .filter(|file| file.kind == Kind::FolderFile)
    {
        if let Some(target) = loaded
            .iter()
            .find(|target| link.is_link() && target.is_same_as(&link.real))
        {
            link.leave_out(LeftOut::Shadowed(Shadow::LinkTo(target.clone())));
        }
    }
}
