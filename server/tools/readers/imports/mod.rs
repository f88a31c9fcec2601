//! Resolves and follows `@` imports. A mention is an `@path` in a document's text, which may or may not be an import.

pub mod unseen;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::files::{mark_over_whichrules_limit, report_absent_submodule};
use crate::db::{EntryKind, Lookalike, ReadError, View};
use crate::model::words::{code, with_thousands_commas};
use crate::model::{
    Code, Diagnostic, Document, Import, Kind, LeftOut, Message, NamedPath, Origin, Outside, Reason, Severity, Status,
    Uncertainty,
};
use crate::syntax::markdown::imports::{PUNCTUATION, WrittenImport, in_prose};
use crate::syntax::{Span, limits, path};
use unseen::existing_path_with_spaces;

/// How a tool traverses imports.
#[derive(Clone, Copy, PartialEq)]
pub struct ImportWalk {
    /// The maximum number of imports that the tool follows in a row (hops), or `None` for no limit.
    pub hops: Option<usize>,
    /// Whether a document's imports are visited in reverse order.
    pub visits_in_reverse_order: bool,
    pub skips: SkippedImports,
}

/// Which imports a tool skips while it inlines those of one document.
#[derive(Clone, Copy, PartialEq)]
pub enum SkippedImports {
    /// Imports of the document, or of a file that has been inlined already.
    Repeats,
    /// Imports of the document, or of a file that led to the import.
    Cycles,
    /// Imports of an imported file that led to the import. The document can therefore import itself once.
    CyclesAmongImportedFiles,
}

impl ImportWalk {
    pub const fn with_max_import_depth(hops: usize) -> Self {
        Self {
            hops: Some(hops),
            visits_in_reverse_order: false,
            skips: SkippedImports::Repeats,
        }
    }
}

/// What the path of an import resolves to.
pub enum Destination {
    /// An existing file in the project.
    File(String),
    /// A file that git has not checked out, and the reason.
    NotCheckedOut(String, Uncertainty),
    /// A path that would name a file without its trailing punctuation.
    FileWithTrailingPunctuation,
    /// A file whose stored name differs from the path, for example in letter case, so that only some systems find it.
    Misspelled(Lookalike),
    /// A folder, or a path that does not exist.
    MissingOrFolder(String),
    /// A path that leaves the project, directly or through a link.
    Outside,
}

/// Resolves the `import_path` of a document in `folder`.
pub fn destination(view: &View, folder: &str, import_path: &str) -> Destination {
    let import_path = &*view.normalize_unicode(import_path);
    let target = match import_path.strip_prefix("~/") {
        Some(relative_path) => view
            .home()
            .and_then(|home| path::resolve_lexically(home, relative_path)),
        None if path::is_absolute(import_path) => path::strip_absolute_folder(&view.absolute_root(), import_path)
            .and_then(|relative_path| path::resolve_lexically("", relative_path)),
        None => path::resolve_lexically(folder, import_path),
    };
    match target.map(|target| (view.resolve_links(&target), target)) {
        None | Some((Err(ReadError::LinkOutside { .. }), _)) => Destination::Outside,
        Some((Ok(located), target)) if located.kind != EntryKind::Folder => Destination::File(target),
        Some((Err(_), target))
            if import_path.ends_with(PUNCTUATION)
                && view
                    .resolve_links(target.trim_end_matches(PUNCTUATION))
                    .is_ok_and(|located| located.kind == EntryKind::File) =>
        {
            Destination::FileWithTrailingPunctuation
        }
        Some((Err(_), target)) if path::extension(&target).is_some() && view.is_sparse_excluded(&target) => {
            Destination::NotCheckedOut(target, Uncertainty::OutsideSparseCheckout)
        }
        Some((Err(_), target)) if let Some(submodule) = view.absent_submodule_containing(&target) => {
            Destination::NotCheckedOut(target, Uncertainty::InAbsentSubmodule(submodule))
        }
        Some((Err(_), target))
            if path::extension(&target).is_some()
                && let Some(lookalike) = view.existing_path_ignoring_case_and_encoding(&target) =>
        {
            Destination::Misspelled(lookalike)
        }
        Some((_, target)) => Destination::MissingOrFolder(target),
    }
}

/// The cause and the remedy for an import that leaves a nested repository, in a tool that refuses it.
pub const OUTSIDE_REPOSITORY: (&str, &str) = (
    "it leads outside this file's repository",
    "copy the file into that repository",
);

/// Whether `folder` is in a nested repository, such as a submodule, and `file` is not in it.
pub fn leaves_nested_repository(view: &View, folder: &str, file: &str) -> bool {
    view.nested_repository_containing(folder)
        .is_some_and(|repository| !path::contains(repository, file))
}

/// Returns `mentions` if they are within the import limit. Otherwise marks the document uncertain and returns none.
pub fn within_limit(document: &mut Document, mentions: Vec<WrittenImport>) -> Vec<WrittenImport> {
    let Some(extra) = mentions.get(limits::IMPORTS) else {
        return mentions;
    };
    mark_over_whichrules_limit(
        document,
        extra.span.clone(),
        &format!(
            "{} imports in a document",
            with_thousands_commas(limits::IMPORTS as u64)
        ),
    );
    Vec::new()
}

/// Records an import that leaves the project. The tool may follow it, but whichrules does not.
pub fn record_outside(document: &mut Document, mention: WrittenImport) {
    let message = format!(
        "{} may load {}, but whichrules does not read it: it is outside the project",
        document.tool.name,
        code(&mention.path)
    );
    document.report(Severity::Hint, Code::RefusedPath, mention.span.clone(), message);
    let mut placeholder = Document::new(document.tool, Kind::Imported, NamedPath::outside(&mention.path));
    placeholder.leave_out(LeftOut::OutsideRoot(Outside::ImportedBy(document.path.clone())));
    document.imports.push(Import {
        span: mention.span,
        target: Err(Rc::new(placeholder)),
    });
}

/// Records an import of a file that git has not checked out.
pub fn record_not_checked_out(document: &mut Document, mention: WrittenImport, file: &str, why: Uncertainty) {
    if let Uncertainty::InAbsentSubmodule(submodule) = &why {
        report_absent_submodule(document, mention.span.clone(), Code::BrokenImport, submodule);
    }
    let mut placeholder = Document::new(document.tool, Kind::Imported, NamedPath::new(file));
    placeholder.status = Status::Uncertain(why);
    document.imports.push(Import {
        span: mention.span,
        target: Err(Rc::new(placeholder)),
    });
}

/// Warns that only some systems find the import, because the file's stored name differs, for example in letter case.
pub fn report_misspelled(document: &mut Document, mention: WrittenImport, Lookalike { path, systems }: &Lookalike) {
    let outcome = format!("{} finds this import only on {systems}", document.tool.name);
    let message = Message::new(outcome, format!("the file is spelled {}", code(path)));
    document
        .warn(Code::BrokenImport, mention.span, message)
        .help("spell the path exactly as the file's name is stored");
}

/// Records an import of a file in the project.
///
/// If the view is guarded, which means that its output is for other people, a private file is replaced by a
/// placeholder.
pub fn record(view: &View, document: &mut Document, mention: WrittenImport, file: String) {
    let named_path = NamedPath::new(&file);
    let why_private = || view.why_private_if_reached_through([document.real.as_str()], &view.real_path(&named_path));
    let target = match view.refuses_private_files().then(why_private).flatten() {
        None => Ok(file),
        Some(why) => Err(Rc::new(Document::withheld(
            document.tool,
            Kind::Imported,
            named_path,
            why,
        ))),
    };
    document.imports.push(Import {
        span: mention.span,
        target,
    });
}

/// What a tool's imports may not leave.
#[derive(Clone, Copy, PartialEq)]
pub enum Boundary {
    Project,
    /// The repository of the importing file, which may be a submodule.
    Repository,
}

/// Records the imports of a tool that leaves a failed import as plain text.
///
/// A failure is reported only if the mention is clearly meant as an import.
pub fn record_all(
    view: &View,
    document: &mut Document,
    folder: &str,
    mentions: Vec<WrittenImport>,
    boundary: Boundary,
) {
    for mention in within_limit(document, mentions) {
        let is_document = ["md", "mdc", "txt"].contains(&path::extension(&mention.path).unwrap_or_default());
        let (cause, help) = match destination(view, folder, &mention.path) {
            Destination::File(file)
                if boundary == Boundary::Repository && leaves_nested_repository(view, folder, &file) =>
            {
                (OUTSIDE_REPOSITORY.0, OUTSIDE_REPOSITORY.1.into())
            }
            Destination::File(file) => {
                record(view, document, mention, file);
                continue;
            }
            Destination::NotCheckedOut(file, why) => {
                record_not_checked_out(document, mention, &file, why);
                continue;
            }
            Destination::Misspelled(lookalike) => {
                report_misspelled(document, mention, &lookalike);
                continue;
            }
            Destination::FileWithTrailingPunctuation => (
                "the punctuation is read as part of the path",
                "put a space after the path".into(),
            ),
            Destination::Outside if is_document => {
                ("it leads outside the project", "copy the file into the project".into())
            }
            Destination::MissingOrFolder(_)
                if existing_path_with_spaces(view, document, folder, &mention).is_some() =>
            {
                (
                    "the path ends at the first space",
                    "rename the file, so that its path has none".into(),
                )
            }
            Destination::MissingOrFolder(file)
                if is_document && !file.contains(['*', '<', '{']) && !view.is_ignored(&file) =>
            {
                (
                    "there is no such file",
                    missing_import_help(view, folder, &mention.path),
                )
            }
            _ => continue,
        };
        let outcome = format!(
            "{} silently skips the import of {}",
            document.tool.name,
            code(&mention.path)
        );
        document
            .warn(Code::BrokenImport, mention.span, Message::new(outcome, cause))
            .help(help);
    }
}

/// Returns the help text for an `import_path`, in a document in `folder`, whose target does not exist.
pub fn missing_import_help(view: &View, folder: &str, import_path: &str) -> String {
    match path::resolve_lexically("", import_path).filter(|from_root| !folder.is_empty() && view.has(from_root)) {
        Some(from_root) => format!(
            "an import is relative to its own file: write {}",
            code(&format!("@{}{from_root}", "../".repeat(path::depth(folder))))
        ),
        None => "correct the path, or put it in backticks if it is not an import".into(),
    }
}

/// A document that an import leads to.
pub struct Reached<'a> {
    pub document: &'a Rc<Document>,
    /// The number of imports followed to reach the document.
    pub depth: usize,
    importer: &'a Rc<Document>,
    /// The span of the import in `importer`.
    span: &'a Span,
}

impl Reached<'_> {
    /// Returns the reason that a chain gives for including the document.
    pub fn reason(&self) -> Reason {
        Reason::Import {
            importer: self.importer.clone(),
            span: self.span.clone(),
        }
    }
}

/// Returns the imported document, read with `open`, or the placeholder of a file that whichrules does not read.
pub fn imported_document(import: &Import, open: impl Fn(&str) -> Rc<Document>) -> Rc<Document> {
    import.target.as_ref().map_or_else(Rc::clone, |file| open(file))
}

/// Traverses the imports of `start` depth first, visiting each file before its own imports.
/// `visit` returns whether to follow that file's imports.
/// Returns the documents that are one hop past the limit, each with a finding that says so.
pub fn follow(
    start: &Rc<Document>,
    walk: ImportWalk,
    open: impl Fn(&Document, &Import) -> Rc<Document>,
    mut visit: impl FnMut(Reached) -> bool,
) -> Vec<(Rc<Document>, Diagnostic)> {
    let mut too_deep = Vec::new();
    // Each entry is a document, and the index of its next import to visit.
    let mut import_stack = vec![(start.clone(), 0)];
    while let Some((importer, next_index)) = import_stack.last_mut() {
        let (importer, import_index) = (importer.clone(), std::mem::replace(next_index, *next_index + 1));
        let import = if walk.visits_in_reverse_order {
            importer.imports.iter().nth_back(import_index)
        } else {
            importer.imports.get(import_index)
        };
        let Some(import) = import else {
            import_stack.pop();
            continue;
        };
        let imported = open(&importer, import);
        if let Some(hops) = walk.hops.filter(|hops| import_stack.len() > *hops) {
            let outcome = format!("{} does not follow this import", importer.tool.name);
            let cause = format!(
                "starting from {}, it follows imports only {hops} deep",
                code(&start.path)
            );
            let mut warning = importer.new_unrecorded_diagnostic(
                Severity::Warning,
                Code::BrokenImport,
                import.span.clone(),
                Message::new(outcome, cause),
            );
            warning.help("import the file from a document that is fewer imports deep");
            too_deep.push((imported, warning));
        } else if visit(Reached {
            document: &imported,
            depth: import_stack.len(),
            importer: &importer,
            span: &import.span,
        }) {
            import_stack.push((imported, 0));
        }
    }
    too_deep
}

/// Returns the files that the prose of `file` mentions with `@`.
pub fn mentioned_files(view: &View, file: &str) -> Vec<String> {
    let mentions = view
        .text(file)
        .map(|source| in_prose(&source.text, 0))
        .unwrap_or_default();
    let target = |mention: &WrittenImport| match destination(
        view,
        path::parent(file),
        mention.path.trim_end_matches(PUNCTUATION),
    ) {
        Destination::File(target) => Some(target),
        _ => None,
    };
    mentions.iter().take(limits::IMPORTS).filter_map(target).collect()
}

/// The transitive imports of a set of documents.
#[derive(Default)]
pub struct Closure {
    /// The files inside the project that are imported, directly or not.
    pub documents: Vec<Rc<Document>>,
    /// Warnings about the files that cannot be reached within the tool's hop limit.
    pub diagnostics: Vec<Diagnostic>,
}

/// Collects everything that the loaded `documents` import, directly or indirectly.
pub fn collect_transitive_imports(
    documents: &[Rc<Document>],
    walk: ImportWalk,
    repeats: Repeats,
    open: impl Fn(&str) -> Rc<Document>,
) -> Closure {
    let importers = || {
        documents
            .iter()
            .filter(|document| !document.imports.is_empty() && document.loads())
    };
    if importers().next().is_none() {
        return Closure::default();
    }
    // A document that loads and has no patterns is treated as already reached, because importing it adds nothing.
    // Importing any other document makes it load for more files.
    let unscoped = documents
        .iter()
        .filter(|document| document.loads() && document.scope.patterns().is_none());
    let mut depths: FxHashMap<NamedPath, usize> = unscoped.map(|document| (document.path.clone(), 0)).collect();
    let (mut imported_documents, mut too_deep) = (Vec::new(), Vec::new());
    for document in importers() {
        let past_limit = follow(
            document,
            walk,
            |_, import| imported_document(import, &open),
            |Reached {
                 document: imported,
                 depth,
                 ..
             }| {
                let known_depth = depths.get(&imported.path).copied();
                let is_outside = imported.path.origin == Origin::Outside
                    || matches!(imported.status, Status::LeftOut(LeftOut::OutsideRoot(_)));
                imported_documents.extend((known_depth.is_none() && !is_outside).then(|| imported.clone()));
                // A shorter path to a file leaves more hops for its imports, unless the tool enters each file once.
                let revisits = repeats == Repeats::Inlined && walk.hops.is_some();
                let follows_its_imports = known_depth.is_none_or(|known_depth| revisits && depth < known_depth);
                if follows_its_imports {
                    depths.insert(imported.path.clone(), depth);
                }
                follows_its_imports
            },
        );
        too_deep.extend(past_limit);
    }
    too_deep.retain(|(document, _)| !depths.contains_key(&document.path));
    Closure {
        documents: imported_documents,
        diagnostics: too_deep.into_iter().map(|(_, warning)| warning).collect(),
    }
}

/// What a tool does with a file that it reaches twice, through links or imports.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    /// The file loads every time.
    LoadedEveryTime,
    /// A link is dropped if its target loads from the same folder, and kept otherwise.
    LinksDropped,
    /// The file loads only the first time, from whichever folder, as in Claude Code.
    Once,
    /// The file loads once for each name, so it loads twice through two links.
    OncePerName,
    /// The file's text is inlined wherever it is imported, and the chain lists it once, as in Gemini CLI.
    Inlined,
}
