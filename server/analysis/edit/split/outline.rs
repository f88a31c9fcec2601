//! Lists the sections of a document that can be moved, each with the scope that the paths in its text suggest.

use rustc_hash::FxHashMap;

use crate::analysis::index::inventory::Inventory;
use crate::model::Document;
use crate::syntax::markdown::stamp;
use std::collections::BTreeMap;

use crate::analysis::edit::text::is_ignore_comment;
use crate::db::View;
use crate::syntax::markdown::sections::{self, Options, SectionRole};
use crate::syntax::markdown::{self, destinations};
use crate::syntax::{Span, front_matter, lines, path};

const MAX_SUGGESTED_GLOBS: usize = 4;

/// A heading, with its text and all of its subsections.
pub struct Subtree {
    pub title: String,
    pub level: usize,
    /// The span from the heading to the next heading that is not one of its subsections.
    ///
    /// A `whichrules-ignore` comment above a heading belongs to that heading.
    pub span: Span,
    /// The 1-based line number of the heading.
    pub line: usize,
    /// The span and level of each enclosing heading, outermost first. A heading that is only the file's name is left
    /// out.
    pub parents: Vec<(Span, usize)>,
}

/// Returns one subtree for each heading of a document, in order.
pub fn sections_with_subsections(file: &str, text: &str) -> Vec<Subtree> {
    let options = Options {
        file,
        keeps_comments: true,
        normalise_link: &|_| None,
    };
    let body_start = front_matter::body_start(text);
    let (sections, index) = (
        sections::parse(text, body_start, &options),
        lines::LineIndex::new(text, lines::Unit::Byte),
    );
    let (mut subtrees, mut open_subtrees) = (Vec::<Subtree>::new(), Vec::<usize>::new());
    for section in &sections {
        let Some(heading) = &section.heading else { continue };
        let start = start_with_ignore_comment(text, body_start, heading.span.start);
        while let Some(closed) = open_subtrees.pop_if(|last| subtrees[*last].level >= heading.level) {
            subtrees[closed].span.end = start;
        }
        let ancestors = section
            .parent
            .into_iter()
            .flat_map(|parent| sections::ancestry(&sections, parent));
        let ancestors = ancestors
            .map(|index| &sections[index])
            .filter(|outer| outer.role != SectionRole::FileName);
        let mut parents: Vec<_> = ancestors
            .flat_map(|outer| &outer.heading)
            .map(|outer_heading| (outer_heading.span.clone(), outer_heading.level))
            .collect();
        parents.reverse();
        open_subtrees.push(subtrees.len());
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
fn start_with_ignore_comment(text: &str, body_start: usize, line_start: usize) -> usize {
    let previous_line = lines::line_at(text, text[..line_start].trim_end().len());
    // A comment that opens the document applies to the whole document, so it does not belong to the heading.
    let opens_document = text[body_start.min(previous_line.start)..previous_line.start]
        .trim()
        .is_empty();
    if is_ignore_comment(&text[previous_line.clone()]) && !opens_document {
        previous_line.start
    } else {
        line_start
    }
}

/// Suggests a scope for `text`, a section of the file `document`, as globs relative to the root. The globs are the
/// folders and patterns that the text mentions most often.
pub fn suggested_scope(view: &View, document: &str, text: &str) -> Vec<String> {
    let (bases, tree) = (destinations::base_folders_of(document), view.walked_folders());
    let mut mention_counts = BTreeMap::<String, usize>::new();
    let is_markdown_file = |file: &str| path::extension(file).is_some_and(|extension| extension.starts_with("md"));
    let code_spans = text
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(|code| !code.contains(char::is_whitespace) && code.contains(['/', '*']));
    let links = markdown::references(text, 0)
        .into_iter()
        .filter(|reference| reference.is_link);
    for mention in code_spans
        .map(String::from)
        .chain(links.filter_map(|link| destinations::destination(&link.text)))
    {
        let (literal_prefix, is_pattern) = mention
            .split_once(['*', '{', '<'])
            .map_or((mention.as_str(), false), |(start, _)| (path::parent(start), true));
        let existing_path = destinations::resolve_against_bases(&bases, literal_prefix)
            .into_iter()
            .find(|named_path| view.has(named_path));
        let has_placeholder = mention.contains('<') || mention.contains('{') && !mention.contains(',');
        let glob = match existing_path {
            _ if mention.starts_with("*.") && !mention.contains('/') => format!("**/{mention}"),
            _ if mention.starts_with("**/") => mention.clone(),
            _ if literal_prefix.is_empty() => continue,
            // In prose, `apps/*` means the folders in `apps`.
            Some(named_path) if is_pattern && !has_placeholder && !mention.ends_with("/*") && tree.has(&named_path) => {
                format!("{named_path}{}", &mention[literal_prefix.len()..])
            }
            Some(named_path) if tree.has(&named_path) => format!("{named_path}/**"),
            Some(named_path)
                if named_path.contains('/')
                    && tree.has(path::parent(&named_path))
                    && !is_markdown_file(&named_path) =>
            {
                format!("{}/**", path::parent(&named_path))
            }
            _ => continue,
        };
        *mention_counts.entry(glob).or_default() += 1;
    }
    let outermost_glob = |glob: &String| {
        let enclosing_globs = path::folders_from_root(path::parent(glob))
            .skip(1)
            .map(|folder| format!("{folder}/**"));
        enclosing_globs
            .into_iter()
            .find(|outer| mention_counts.contains_key(outer))
            .unwrap_or_else(|| glob.clone())
    };
    let mut merged_counts = BTreeMap::<String, usize>::new();
    for (glob, count) in &mention_counts {
        *merged_counts.entry(outermost_glob(glob)).or_default() += count;
    }
    let mut globs: Vec<(String, usize)> = merged_counts.into_iter().collect();
    globs.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    globs
        .into_iter()
        .take(MAX_SUGGESTED_GLOBS)
        .map(|(glob, _)| glob)
        .collect()
}

/// Returns the name by which [`find`] finds `subtree`: its title if that is unique, and otherwise `LINE: TITLE`. A line
/// number alone could refer to another subtree after an edit.
pub fn name_of(all_subtrees: &[Subtree], subtree: &Subtree) -> String {
    match find(all_subtrees, &subtree.title) {
        Ok(found) if found.line == subtree.line => subtree.title.clone(),
        _ => format!("{}: {}", subtree.line, subtree.title),
    }
}

/// Finds a subtree by its title, with or without `#`, by its line, or by both as `LINE: TITLE`.
pub fn find<'a>(all_subtrees: &'a [Subtree], name: &str) -> Result<&'a Subtree, SectionError> {
    let normalized = |title: &str| {
        title
            .replace(['`', '*'], "")
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
    };
    let wanted_title = normalized(name);
    let mut matching_subtrees: Vec<&Subtree> = all_subtrees
        .iter()
        .filter(|subtree| normalized(&subtree.title) == wanted_title)
        .collect();
    if matching_subtrees.is_empty() {
        let is_at_line = |subtree: &&Subtree| {
            name.parse() == Ok(subtree.line) || name == format!("{}: {}", subtree.line, subtree.title)
        };
        matching_subtrees.extend(all_subtrees.iter().filter(is_at_line));
    }
    match matching_subtrees[..] {
        [only] => Ok(only),
        [] => Err(SectionError::Missing(name.into())),
        _ => Err(SectionError::Ambiguous(name.into())),
    }
}

/// The reason why a name does not identify exactly one section. Each variant holds the name.
#[derive(Debug)]
pub enum SectionError {
    Missing(String),
    Ambiguous(String),
}

/// Returns each rule with patterns that has a section's text word for word, with those patterns, by the section's index.
pub fn scoped_rules_with_sections(
    view: &View,
    text: &str,
    subtrees: &[Subtree],
) -> BTreeMap<usize, (String, Vec<String>)> {
    let inventory = Inventory::of_project_and_extra_folders(view, []);
    let mut rules_by_line = FxHashMap::<&str, &Document>::default();
    for rule in inventory
        .documents()
        .filter(|rule| rule.loads() && rule.scope.patterns().is_some() && stamp::find(rule.text()).is_none())
    {
        rules_by_line.extend(rule.body_text().lines().map(|line| (line, &**rule)));
    }
    let with_rule = |(index, subtree): (usize, &Subtree)| {
        let section = text[subtree.span.clone()].trim();
        let rule = rules_by_line
            .get(section.lines().skip(1).max_by_key(|line| line.len())?)
            .filter(|rule| rule.text().contains(section))?;
        let patterns = rule
            .scope
            .patterns()?
            .without_exclusions()
            .map(|pattern| path::join(rule.scope.folder(), &pattern.text));
        Some((index, (rule.path.to_string(), patterns.collect())))
    };
    subtrees.iter().enumerate().filter_map(with_rule).collect()
}
