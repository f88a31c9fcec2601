//! Finds `@path` imports, with one function for each syntax that tools use.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::syntax::{Span, limits, lines, path};

/// Sentence punctuation that may follow an import's path.
pub const PUNCTUATION: [char; 7] = ['.', ',', ';', ':', '!', '?', ')'];

/// An import as it is written in a document.
#[derive(Debug, PartialEq)]
pub struct WrittenImport {
    pub path: String,
    /// The span of the whole import, including the `@`.
    pub span: Span,
}

/// Returns the import's line if the line serves only to import a file.
///
/// Returns `None` if the line could also be meant as prose. Examples are the package name `@acme/ui`, and the item
/// `- @package.json` in a list of files.
pub fn import_only_line(text: &str, import: &Span) -> Option<Span> {
    let line = own_line(text, import)?;
    let Some(import_path) = text[import.clone()]
        .strip_prefix('@')
        .filter(|rest| !rest.starts_with('['))
    else {
        return Some(line);
    };
    let (name, is_list_item) = (
        path::name(import_path),
        text[line.start..import.start].contains(['-', '*']),
    );
    let is_document = [".md", ".mdc", ".txt"]
        .iter()
        .any(|suffix| path::ends_with_any_case(name, suffix));
    let looks_like_file = import_path.starts_with(['.', '~', '/'])
        || path::extension(name).is_some()
        // Some files have no extension, such as `Makefile` and `LICENSE`.
        || name.ends_with("file")
        || name.bytes().all(|byte| byte.is_ascii_uppercase());
    (is_document || looks_like_file && !is_list_item).then_some(line)
}

/// Returns the import's line if that line holds nothing else, apart from a list bullet and a `#fragment`.
pub fn own_line(text: &str, import: &Span) -> Option<Span> {
    // Search outwards from the import, since one long line may hold thousands of imports.
    let before = text[..import.start].trim_end_matches(['-', '*', ' ', '\t', lines::BOM]);
    let after = &text[import.end..];
    let after = after
        .strip_prefix('#')
        .map_or(after, |fragment| {
            fragment.trim_start_matches(|c: char| c.is_alphanumeric() || c == '-')
        })
        .trim_start_matches([' ', '\t']);
    let is_line_boundary = |character: Option<char>| matches!(character, None | Some('\n' | '\r'));
    (is_line_boundary(before.chars().next_back()) && is_line_boundary(after.chars().next()))
        .then(|| lines::line_at(text, import.start))
}

/// Finds the imports in Markdown prose from the offset `body` on, skipping code, HTML and comments. A `#fragment` is
/// dropped. Trailing punctuation is dropped only after `.md`.
pub fn in_prose(text: &str, body: usize) -> Vec<WrittenImport> {
    if !text[body..].contains('@') {
        return Vec::new();
    }
    let mut text_runs: Vec<Span> = Vec::new();
    let mut is_code = false;
    let mut options = Options::ENABLE_TABLES;
    // pulldown-cmark would read the text between two `~/` paths as strikethrough, which the tools' parsers do not.
    options.set(Options::ENABLE_STRIKETHROUGH, !text.contains("~/"));
    for (event, span) in Parser::new_ext(&text[body..], options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            // The parser splits one run of text into several events.
            Event::Text(_) if !is_code => match text_runs.last_mut() {
                Some(run) if run.end == body + span.start => run.end = body + span.end,
                // The tools that use this syntax treat a byte-order mark as white space.
                _ => text_runs.push((body + span.start).max(lines::after_bom(text))..body + span.end),
            },
            _ => {}
        }
    }
    let mention_at = |run: &Span, at: usize| {
        let rest = &text[at + 1..run.end];
        let ends_word = |(end, character): &(usize, char)| character.is_whitespace() && !rest[..*end].ends_with('\\');
        let word = &rest[..rest.char_indices().find(ends_word).map_or(rest.len(), |(end, _)| end)];
        let word = word.split('#').next()?;
        let word = Some(word.trim_end_matches(PUNCTUATION))
            .filter(|without_punctuation| path::ends_with_any_case(without_punctuation, ".md"))
            .unwrap_or(word);
        let is_path =
            word.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-/".contains(c)) || word.starts_with("~/");
        (is_path && word != "/" && !text[..at].ends_with('\\')).then(|| WrittenImport {
            path: word.replace("\\ ", " "),
            span: at..at + 1 + word.len(),
        })
    };
    text_runs
        .iter()
        .flat_map(|run| at_sign_offsets(text, run.clone()).filter_map(|at| mention_at(run, at)))
        .collect()
}

/// Finds the imports after white space or one of `openers`, outside code spans and fenced blocks. The path runs to
/// the next white space. Indented code is searched only if `in_indented_code` is true.
pub fn outside_code(text: &str, openers: &[char], in_indented_code: bool) -> Vec<WrittenImport> {
    if !text.contains('@') {
        return Vec::new();
    }
    let is_in_code = code_predicate(text, 0, !in_indented_code);
    let mention_at = |(at, _): (usize, &str)| {
        let follows_opener = text[..at]
            .chars()
            .next_back()
            .is_none_or(|before| before.is_whitespace() || openers.contains(&before));
        let rest = Some(&text[at + 1..]).filter(|_| follows_opener && !is_in_code(at))?;
        let word = rest[..rest.floor_char_boundary(limits::PATTERN_BYTES)]
            .split(char::is_whitespace)
            .next()?;
        word.starts_with(|c: char| c.is_alphanumeric() || "._-/".contains(c))
            .then(|| WrittenImport {
                path: word.into(),
                span: at..at + 1 + word.len(),
            })
    };
    text.match_indices('@').filter_map(mention_at).collect()
}

/// Parses `text` from the offset `start`, and returns a function that says whether an offset is in code. Indented
/// blocks count as code only if `with_indented_code` is true.
fn code_predicate(text: &str, start: usize, with_indented_code: bool) -> impl Fn(usize) -> bool + use<> {
    let is_code = |(event, _): &(Event, Span)| match event {
        Event::Start(Tag::CodeBlock(kind)) => kind.is_fenced() || with_indented_code,
        event => matches!(event, Event::Code(_)),
    };
    let code: Vec<Span> = Parser::new(&text[start..])
        .into_offset_iter()
        .filter(is_code)
        .map(|(_, span)| start + span.start..start + span.end)
        .collect();
    move |at| {
        code.get(code.partition_point(|span| span.end <= at))
            .is_some_and(|span| span.contains(&at))
    }
}

/// Finds each path between `opening` and `closing` on one line, outside code, as in `#[[file:path]]`.
///
/// If `divider` is not empty, the path follows a label and that divider, as it follows `](` in `@[label](path)`.
pub fn mentions_between_delimiters(text: &str, opening: &str, divider: &str, closing: &str) -> Vec<WrittenImport> {
    if !text.contains(opening) {
        return Vec::new();
    }
    let is_in_code = code_predicate(text, lines::after_bom(text), /* with_indented_code */ false);
    let mention_at = |(at, _): (usize, &str)| {
        let rest = &text[at + opening.len()..];
        let line = rest[..rest.floor_char_boundary(limits::PATTERN_BYTES)].lines().next()?;
        let start = line.find(divider)? + divider.len();
        let length = line[start..].find(closing)?;
        Some(WrittenImport {
            path: line[start..start + length].into(),
            span: at..at + opening.len() + start + length + closing.len(),
        })
    };
    text.match_indices(opening)
        .filter(|(at, _)| !is_in_code(*at))
        .filter_map(mention_at)
        .collect()
}

/// Finds the imports from the offset `body` on, except between equal runs of backticks. The path runs to the next white
/// space.
pub fn outside_backticks(text: &str, body: usize) -> Vec<WrittenImport> {
    if !text.contains('@') {
        return Vec::new();
    }
    let quoted = backtick_regions(text);
    let is_quoted = |at: &usize| {
        quoted
            .get(quoted.partition_point(|region| region.end <= *at))
            .is_some_and(|region| region.contains(at))
    };
    let mention_at = |at: usize| {
        let word = text[at + 1..].split([' ', '\t', '\n', '\r']).next()?;
        word.starts_with(|c: char| c.is_ascii_alphabetic() || "./".contains(c))
            .then(|| WrittenImport {
                path: word.into(),
                span: at..at + 1 + word.len(),
            })
    };
    at_sign_offsets(text, body..text.len())
        .filter(|at| !is_quoted(at))
        .filter_map(mention_at)
        .collect()
}

/// Returns the offset of each `@` at the start of `run` or after white space.
fn at_sign_offsets(text: &str, run: Span) -> impl Iterator<Item = usize> {
    let part = &text[run.clone()];
    let starts_word = move |at: &usize| part[..*at].chars().next_back().is_none_or(char::is_whitespace);
    part.match_indices('@')
        .map(|(at, _)| at)
        .filter(starts_word)
        .map(move |at| run.start + at)
}

/// Returns the spans that backticks enclose. A run of backticks is closed by the next run of the same length, or by a
/// shorter run if there is none.
fn backtick_regions(text: &str) -> Vec<Span> {
    const LONGEST_FENCE: usize = 16;
    let mut regions = Vec::new();
    let mut search_start = 0;
    while let Some(start) = text[search_start..].find('`').map(|at| search_start + at) {
        let length = text[start..]
            .bytes()
            .take(LONGEST_FENCE)
            .take_while(|byte| *byte == b'`')
            .count();
        let region_end = (1..=length)
            .rev()
            .find_map(|length| Some(start + 2 * length + text[start + length..].find(&text[start..start + length])?));
        search_start = region_end.unwrap_or(start + length);
        regions.extend(region_end.map(|end| start..end));
    }
    regions
}
