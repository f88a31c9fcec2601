//! Lists the sections of a document that can be moved, each with the scope that the paths in its text suggest.

use std::collections::BTreeMap;

use crate::analysis::edit::text::is_ignore_comment;
use crate::db::View;
use crate::syntax::markdown::sections::{self, Options, Role};
use crate::syntax::markdown::{self, destinations};
use crate::syntax::{Span, front_matter, lines, path};

const MOST_SUGGESTED_GLOBS: usize = 4;

/// A heading, with its text and all of its subsections.
pub struct Subtree {
    pub title: String,
    pub level: usize,
    /// The span from the heading to the next one that is not below it.
    ///
    /// A `whichrules-ignore` comment above a heading belongs to that heading.
    pub span: Span,
    /// The 1-based line number of the heading.
    pub line: usize,
    /// The headings above it, outermost first, each with its level. A title that is only the file's name is left out.
    pub parents: Vec<(Span, usize)>,
}

/// Returns one subtree for each heading of a document, in order.
pub fn subtrees(file: &str, text: &str) -> Vec<Subtree> {
    let options = Options {
        file,
        keeps_comments: true,
        resolve: &|_| None,
    };
    let body = front_matter::body_start(text);
    let (sections, index) = (
        sections::parse(text, body, &options),
        lines::LineIndex::new(text, lines::Unit::Byte),
    );
    let (mut subtrees, mut unclosed) = (Vec::<Subtree>::new(), Vec::<usize>::new());
    for section in &sections {
        let Some(heading) = &section.heading else { continue };
        let start = start_with_ignore_comment(text, body, heading.span.start);
        while let Some(closed) = unclosed.pop_if(|last| subtrees[*last].level >= heading.level) {
            subtrees[closed].span.end = start;
        }
        let above = section
            .parent
            .into_iter()
            .flat_map(|parent| sections::ancestry(&sections, parent));
        let above = above
            .map(|index| &sections[index])
            .filter(|outer| outer.role != Role::FileName);
        let mut parents: Vec<_> = above
            .flat_map(|outer| &outer.heading)
            .map(|outer_heading| (outer_heading.span.clone(), outer_heading.level))
            .collect();
        parents.reverse();
        unclosed.push(subtrees.len());
        subtrees.push(Subtree {
            title: heading.title.clone(),
            level: heading.level,
            span: start..text.len(),
            line: index.position(heading.span.start).0 + 1,
            parents,
        });
    }
    subtrees
}

/// Returns the start of the `whichrules-ignore` comment directly above a line, or else the start of the line.
fn start_with_ignore_comment(text: &str, body: usize, line_start: usize) -> usize {
    let above = lines::line_at(text, text[..line_start].trim_end().len());
    // A comment that opens the document applies to all of it.
    let is_first = text[body.min(above.start)..above.start].trim().is_empty();
    if is_ignore_comment(&text[above.clone()]) && !is_first {
        above.start
    } else {
        line_start
    }
}

/// Suggests globs relative to the root: the folders that the text names most, and its patterns.
pub fn suggested_scope(view: &View, document: &str, text: &str) -> Vec<String> {
    let (bases, tree) = (destinations::bases_of(document), view.tree());
    let mut counts = BTreeMap::<String, usize>::new();
    let is_document = |file: &str| path::extension(file).is_some_and(|extension| extension.starts_with("md"));
    let code_spans = text
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(|code| !code.contains(char::is_whitespace) && code.contains(['/', '*']));
    let links = markdown::references(text, 0)
        .into_iter()
        .filter(|reference| reference.is_link);
    for written in code_spans
        .map(String::from)
        .chain(links.filter_map(|link| destinations::destination(&link.text)))
    {
        let (literal, is_pattern) = written
            .split_once(['*', '{', '<'])
            .map_or((written.as_str(), false), |(start, _)| (path::parent(start), true));
        let found = destinations::readings(&bases, literal)
            .into_iter()
            .find(|named_path| view.has(named_path));
        let glob = match found {
            _ if written.starts_with("*.") && !written.contains('/') => format!("**/{written}"),
            _ if written.starts_with("**/") => written.clone(),
            _ if literal.is_empty() => continue,
            // In prose, `apps/*` means the folders in `apps`.
            Some(named_path)
                if is_pattern && !written.contains('<') && !written.ends_with("/*") && tree.has(&named_path) =>
            {
                format!("{named_path}{}", &written[literal.len()..])
            }
            Some(named_path) if tree.has(&named_path) => format!("{named_path}/**"),
            Some(named_path)
                if named_path.contains('/') && tree.has(path::parent(&named_path)) && !is_document(&named_path) =>
            {
                format!("{}/**", path::parent(&named_path))
            }
            _ => continue,
        };
        *counts.entry(glob).or_default() += 1;
    }
    let outermost = |glob: &String| {
        let enclosing_globs = path::lineage(path::parent(glob))
            .skip(1)
            .map(|folder| format!("{folder}/**"));
        enclosing_globs
            .into_iter()
            .find(|outer| counts.contains_key(outer))
            .unwrap_or_else(|| glob.clone())
    };
    let mut merged = BTreeMap::<String, usize>::new();
    for (glob, count) in &counts {
        *merged.entry(outermost(glob)).or_default() += count;
    }
    let mut globs: Vec<(String, usize)> = merged.into_iter().collect();
    globs.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    globs
        .into_iter()
        .take(MOST_SUGGESTED_GLOBS)
        .map(|(glob, _)| glob)
        .collect()
}

/// Returns a name by which [`find`] finds a subtree, and that cannot refer to another subtree after an edit.
pub fn name_of(all: &[Subtree], subtree: &Subtree) -> String {
    match find(all, &subtree.title) {
        Ok(found) if found.line == subtree.line => subtree.title.clone(),
        _ => format!("{}: {}", subtree.line, subtree.title),
    }
}

/// Finds a subtree by its title, with or without `#`, by its line, or by both as `LINE: TITLE`.
pub fn find<'a>(all: &'a [Subtree], name: &str) -> Result<&'a Subtree, SectionError> {
    let normalized = |title: &str| {
        title
            .replace(['`', '*'], "")
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
    };
    let wanted = normalized(name);
    let mut found: Vec<&Subtree> = all
        .iter()
        .filter(|subtree| normalized(&subtree.title) == wanted)
        .collect();
    if found.is_empty() {
        let is_at_line = |subtree: &&Subtree| {
            name.parse() == Ok(subtree.line) || name == format!("{}: {}", subtree.line, subtree.title)
        };
        found.extend(all.iter().filter(is_at_line));
    }
    match found[..] {
        [only] => Ok(only),
        [] => Err(SectionError::Missing(name.into())),
        _ => Err(SectionError::Ambiguous(name.into())),
    }
}

/// Why a name, which each variant holds, does not pick one section.
#[derive(Debug)]
pub enum SectionError {
    Missing(String),
    Ambiguous(String),
}
