//! Checks the links and file paths in a document's body. Most of this code suppresses false positives, which would
//! otherwise be nine findings in ten.
//!
//! A relative reference may start from several base folders. It is valid if it exists from any of them.

use crate::db::{Lookalike, ReadError, View};
use crate::model::words::{self, code};
use crate::model::{Cause, Code, Diagnostic, Severity, Source};
use crate::syntax::markdown::destinations::{base_folders_of, destination, resolve_against_bases};
use crate::syntax::markdown::{self, Reference};
use crate::syntax::{Span, front_matter, limits, path};

/// Words that authors use as placeholders for a name.
const PLACEHOLDERS: &[&str] = &[
    "foo", "bar", "baz", "example", "my", "your", "some", "xxx", "xyz", "yyyy", "name", "new",
];

/// Returns the findings for the broken links and stale paths in `file`.
///
/// The findings are reported on the file that symbolic links resolve to, so that each problem is reported once.
pub fn stale(view: &View, file: &str) -> Vec<Diagnostic> {
    stale_among(view, file, |_| true)
}

/// Returns the findings for the broken links in `file`, without checking the paths in code spans.
pub fn broken_links(view: &View, file: &str) -> Vec<Diagnostic> {
    match view.text(file) {
        Some(source) if markdown::may_link_to_files(&source.text) => {
            stale_among(view, file, |reference| reference.is_link)
        }
        _ => Vec::new(),
    }
}

/// Returns the findings for the references in `file` that pass `is_checked`.
fn stale_among(view: &View, file: &str, is_checked: fn(&Reference) -> bool) -> Vec<Diagnostic> {
    let Some(source) = view.text(file).filter(|_| is_markdown(file)) else {
        return Vec::new();
    };
    let references = markdown::references(&source.text, front_matter::body_start(&source.text));
    if references.is_empty() {
        return Vec::new();
    }
    let bases = base_folders(file, &source);
    let finding_for = |Reference { text, span, is_link }| {
        let (severity, code, message, missing_path) = if is_link {
            check_link(view, &bases, &text, is_in_example(&source.text, &span))?
        } else {
            check_path(view, &bases, &text).filter(|_| !is_to_be_created(&source.text, &span))?
        };
        let mut finding = Diagnostic::new((&source.real).into(), span, severity, code, message);
        finding.caused_by(Cause::MissingFile(missing_path.as_str().into()));
        match resolve_against_bases(&bases, &missing_path)
            .iter()
            .find_map(|old| view.moved_to(old))
        {
            Some(new) => {
                finding.severity = Severity::Warning;
                finding.help(format!("it moved to {}", words::code(&new)))
            }
            None => finding.help(
                same_name_hint(view, &missing_path)
                    .unwrap_or_else(|| "update it, or silence it with `<!-- whichrules-ignore -->`".into()),
            ),
        };
        Some(finding)
    };
    references
        .into_iter()
        .filter(is_checked)
        .filter_map(finding_for)
        .take(limits::SIMILAR_FINDINGS_PER_DOCUMENT)
        .collect()
}

/// Returns the span and target of each link in a document whose target exists.
pub fn existing_links(view: &View, file: &str) -> Vec<(Span, String)> {
    let Some(source) = view.text(file).filter(|_| is_markdown(file)) else {
        return Vec::new();
    };
    let bases = base_folders(file, &source);
    let links = markdown::references(&source.text, front_matter::body_start(&source.text))
        .into_iter()
        .filter(|reference| reference.is_link);
    links
        .filter_map(|link| {
            Some((
                link.span,
                resolve_against_bases(&bases, &destination(&link.text)?)
                    .into_iter()
                    .find(|target| view.resolve_links(target).is_ok())?,
            ))
        })
        .collect()
}

fn is_markdown(file: &str) -> bool {
    path::extension(file).is_none_or(|extension| {
        ["md", "mdc"]
            .iter()
            .any(|markdown_extension| markdown_extension.eq_ignore_ascii_case(extension))
    })
}

/// Returns the folders that a reference may be relative to. For a symbolic link, its target's folder counts too.
fn base_folders(file: &str, source: &Source) -> Vec<String> {
    let mut bases = base_folders_of(file).to_vec();
    bases.insert(1, path::parent(&source.real).to_owned());
    bases.dedup();
    bases
}

/// Whether any of the paths that a reference could mean may exist.
///
/// A path is assumed to exist if it cannot be checked: it is behind a link that leaves the project, ignored by git,
/// inside an empty folder, or left out by a sparse checkout.
fn may_be_valid(view: &View, candidate_paths: &[String]) -> bool {
    let may_exist = |target: &String| {
        !matches!(
            view.resolve_links(target),
            Err(ReadError::Missing | ReadError::BrokenLink { .. })
        )
    };
    // The folder of a submodule that is not checked out is empty.
    let is_in_empty_folder = |target: &String| {
        path::folders_from_root(path::parent(target))
            .skip(1)
            .any(|folder| view.is_folder(folder) && view.list(folder).iter().next().is_none())
    };
    candidate_paths.iter().any(may_exist)
        || candidate_paths
            .iter()
            .any(|target| view.is_ignored(target) || is_in_empty_folder(target) || view.is_sparse_excluded(target))
}

/// A finding's severity, code and message, and the missing path.
type StaleReference = (Severity, Code, String, String);

/// Returns the problem with a Markdown link, if its target is missing.
fn check_link(view: &View, bases: &[String], link: &str, is_in_example: bool) -> Option<StaleReference> {
    let target = destination(link).filter(|target| target.contains('/') || path::extension(target).is_some())?;
    let candidate_paths = resolve_against_bases(bases, &target);
    // A target with a `$` is skipped, because it may be a web route such as `$id.tsx` or contain a variable. So is a
    // target outside the project.
    if target.contains('$')
        || path::resolve_lexically(&bases[0], &target).is_none()
        || may_be_valid(view, &candidate_paths)
    {
        return None;
    }
    // A target with no extension may be a page of a website.
    let is_surely_a_file = (path::extension(&target).is_some() || !target.starts_with('/'))
        && !looks_like_placeholder(&target)
        && !is_in_example;
    let message = match candidate_paths
        .iter()
        .find_map(|candidate| view.existing_path_ignoring_case_and_encoding(candidate))
    {
        Some(Lookalike { path, systems }) => {
            format!("This link works only on {systems}: the file is spelled {}", code(&path))
        }
        None => format!(
            "This link leads nowhere: there is no {}",
            code(candidate_paths.first()?)
        ),
    };
    Some((
        if is_surely_a_file {
            Severity::Warning
        } else {
            Severity::Hint
        },
        Code::BrokenLink,
        message,
        target,
    ))
}

/// Returns the problem with an inline code span, if it looks like the path of a file that is missing.
fn check_path(view: &View, bases: &[String], code_span: &str) -> Option<StaleReference> {
    let written_path = code_span.split_once([':', '#']).map_or(code_span, |(file, _)| file);
    let (first_folder, _) = written_path
        .split_once('/')
        .filter(|(first_folder, _)| !first_folder.is_empty() && !first_folder.starts_with('.'))?;
    let extension = path::extension(written_path)?;
    let looks_like_a_path = written_path.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
        && !code_span.contains(' ')
        && !written_path.contains("..")
        && extension.len() <= 8
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    if !looks_like_a_path || bases.iter().any(|base| view.has(&path::join(base, written_path))) {
        return None;
    }
    // Asking git is slow, so first check that some folder has a file of that name.
    let has_moved = |base: &str| {
        !view.folders_holding(path::name(written_path)).is_empty()
            && view.moved_to(&path::join(base, written_path)).is_some()
    };
    let candidate_paths: Vec<_> = bases
        .iter()
        .filter(|base| view.is_folder(&path::join(base, first_folder)) || has_moved(base))
        .map(|base| path::join(base, written_path))
        .collect();
    if candidate_paths.is_empty()
        || may_be_valid(view, &candidate_paths)
        || is_suffix_of_existing_path(view, written_path)
    {
        return None;
    }
    let is_in_existing_subfolder = path::depth(path::parent(written_path)) >= 2
        && candidate_paths
            .iter()
            .any(|candidate| view.is_folder(path::parent(candidate)));
    let severity = if is_in_existing_subfolder && !looks_like_placeholder(path::name(written_path)) {
        Severity::Warning
    } else {
        Severity::Hint
    };
    Some((
        severity,
        Code::StalePath,
        format!("This path refers to a file that does not exist: {}", code(written_path)),
        written_path.into(),
    ))
}

/// Whether a path looks like a placeholder, such as `path/to/file.ts` or `MyComponent.tsx`.
fn looks_like_placeholder(reference: &str) -> bool {
    let name = path::name(reference);
    let first_word = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let first_camel_case_word = first_word
        .char_indices()
        .skip(1)
        .find(|(_, c)| c.is_uppercase())
        .map_or(first_word, |(offset, _)| &first_word[..offset]);
    reference.contains("path/to")
        || first_word.ends_with("Name")
        || [first_word, first_camel_case_word].iter().any(|word| {
            PLACEHOLDERS
                .iter()
                .any(|placeholder| placeholder.eq_ignore_ascii_case(word))
        })
}

/// Whether the text before `span` on the same line introduces it as an example.
fn is_in_example(text: &str, span: &Span) -> bool {
    // Look only at the nearest part of a very long line, or each of its links would scan the whole line.
    let preceding_text = &text[text.floor_char_boundary(span.start.saturating_sub(limits::PATTERN_BYTES))..span.start];
    let before = preceding_text
        .rsplit(['\n', '\r'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let before = before.replace(['*', '_'], "");
    before.contains("example:") || before.contains("examples:")
}

/// Whether the word before `span` tells the agent to create the file.
fn is_to_be_created(text: &str, span: &Span) -> bool {
    let word = text[..span.start].split_whitespace().next_back().unwrap_or_default();
    word.split(['*', '_', '/'])
        .any(|part| part.eq_ignore_ascii_case("create"))
}

/// Whether the path of some existing file ends with `suffix`.
fn is_suffix_of_existing_path(view: &View, suffix: &str) -> bool {
    view.folders_holding(path::name(suffix))
        .iter()
        .any(|folder| path::ends_with_segments(folder, path::parent(suffix)))
}

/// Returns help that names the file with the same name as the missing one, if there is exactly one.
fn same_name_hint(view: &View, missing: &str) -> Option<String> {
    let name = path::name(missing);
    let [folder] = &view.folders_holding(name)[..] else {
        return None;
    };
    Some(format!("it may have moved to {}", code(&path::join(folder, name))))
}
