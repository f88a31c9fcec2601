//! A document's sections, each with the scope that the paths in its text suggest.

use std::collections::BTreeMap;

use crate::analysis::rot::references;
use crate::model::words::code;
use crate::project::View;
use crate::syntax::{Span, front_matter, lines, markdown, path};

const MOST_SUGGESTED: usize = 4;

pub struct Section {
    pub title: String,
    pub level: usize,
    /// From its heading to the next that is not below it. A comment of ours above a heading belongs to that.
    pub span: Span,
    pub line: usize,
}

pub fn sections(text: &str) -> Vec<Section> {
    let start = front_matter::body_start(text).max(lines::after_bom(text));
    let mut headings = markdown::headings(&text[start..]);
    let line_start = |heading: &markdown::Heading| lines::line_at(text, start + heading.at).start.max(start);
    // One in a list or a quotation cannot be cut out.
    headings.retain(|heading| !heading.is_nested);
    let start_of = |heading: &markdown::Heading| with_marker(text, line_start(heading)).max(start);
    let index = lines::LineIndex::new(text, lines::Unit::Byte);
    let section = |(number, heading): (usize, &markdown::Heading)| {
        let next = headings[number + 1..].iter().find(|next| next.level <= heading.level);
        Section {
            title: heading.text.trim().to_owned(),
            level: heading.level,
            span: start_of(heading)..next.map_or(text.len(), start_of),
            line: index.position(start + heading.at).0 + 1,
        }
    };
    headings.iter().enumerate().map(section).collect()
}

/// The start of the `whichrules-ignore` comment that stands right above a line, or else that of the line.
fn with_marker(text: &str, line_start: usize) -> usize {
    let above = lines::line_at(text, text[..line_start].trim_end().len());
    let comment = text[above.clone()].trim().strip_prefix("<!--");
    let is_marker = comment
        .and_then(|comment| comment.split_once("-->"))
        .is_some_and(|(words, rest)| words.trim_start().starts_with("whichrules-ignore") && rest.is_empty());
    // One that opens the document is for all of it.
    let earlier = &text[front_matter::body_start(text).min(above.start)..above.start];
    if is_marker && !earlier.trim().is_empty() {
        above.start
    } else {
        line_start
    }
}

/// Globs from the root: the folders that the text names most, and its patterns.
pub fn suggested_scope(view: &View, document: &str, text: &str) -> Vec<String> {
    let (bases, tree) = (references::bases_of(document), view.tree());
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
        .chain(links.filter_map(|link| references::destination(&link.text)))
    {
        let (literal, is_pattern) = written
            .split_once(['*', '{', '<'])
            .map_or((written.as_str(), false), |(start, _)| (path::parent(start), true));
        let found = references::readings(&bases, literal)
            .into_iter()
            .find(|place| view.has(place));
        let glob = match found {
            _ if written.starts_with("*.") && !written.contains('/') => format!("**/{written}"),
            _ if written.starts_with("**/") => written.clone(),
            Some(place) if is_pattern && !written.contains('<') && tree.has(&place) => {
                format!("{place}{}", &written[literal.len()..])
            }
            Some(place) if tree.has(&place) => format!("{place}/**"),
            Some(place) if place.contains('/') && tree.has(path::parent(&place)) && !is_document(&place) => {
                format!("{}/**", path::parent(&place))
            }
            _ => continue,
        };
        *counts.entry(glob).or_default() += 1;
    }
    let outermost = |glob: &String| {
        let around = path::lineage(path::parent(glob))
            .skip(1)
            .map(|folder| format!("{folder}/**"));
        around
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
    globs.into_iter().take(MOST_SUGGESTED).map(|(glob, _)| glob).collect()
}

/// By its title, with or without `#`, or by its line where two have one title.
pub fn named<'a>(all: &'a [Section], heading: &str) -> Result<&'a Section, String> {
    let bare = |title: &str| {
        title
            .replace(['`', '*'], "")
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
    };
    let mut found: Vec<&Section> = all
        .iter()
        .filter(|section| bare(&section.title) == bare(heading))
        .collect();
    if found.is_empty() {
        found.extend(all.iter().filter(|section| heading.parse() == Ok(section.line)));
    }
    match found[..] {
        [only] => Ok(only),
        [] => Err(format!("no section is called {}", code(heading))),
        _ => Err(format!(
            "several sections are called {}, so give the line of one",
            code(heading)
        )),
    }
}
