//! Finds `@path` imports, with one function for each syntax that tools use.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::syntax::{Span, limits, lines, path};

/// Sentence punctuation that may follow an import's path.
pub const PUNCTUATION: [char; 7] = ['.', ',', ';', ':', '!', '?', ')'];

/// An import as it is written in a document.
#[derive(Debug, PartialEq)]
pub struct Mention {
    pub path: String,
    /// The span of the whole import, including the `@`.
    pub span: Span,
}

/// Returns the import's line if the line serves only to import a file. Returns `None` if it also reads as prose, as the
/// package name `@acme/ui` does, or `- @package.json` in a list of files to leave alone.
pub fn line_without_words(text: &str, import: &Span) -> Option<Span> {
    let line = own_line(text, import)?;
    let Some(written) = text[import.clone()]
        .strip_prefix('@')
        .filter(|rest| !rest.starts_with('['))
    else {
        return Some(line);
    };
    let (name, is_item) = (path::name(written), text[line.start..import.start].contains(['-', '*']));
    let is_document = [".md", ".mdc", ".txt"]
        .iter()
        .any(|ending| path::ends_with_any_case(name, ending));
    let is_file = written.starts_with(['.', '~', '/'])
        || path::extension(name).is_some()
        || name.ends_with("file")
        || name.bytes().all(|byte| byte.is_ascii_uppercase());
    (is_document || is_file && !is_item).then_some(line)
}

/// Returns the line that holds only this import, possibly as a list item.
pub fn own_line(text: &str, import: &Span) -> Option<Span> {
    // Search outwards from the import, since one long line may hold thousands of them.
    let before = text[..import.start].trim_end_matches(['-', '*', ' ', '\t', lines::BOM]);
    let after = text[import.end..].trim_start_matches([' ', '\t']);
    let is_line_boundary = |character: Option<char>| matches!(character, None | Some('\n' | '\r'));
    (is_line_boundary(before.chars().next_back()) && is_line_boundary(after.chars().next()))
        .then(|| lines::line_at(text, import.start))
}

/// Finds the imports in Markdown prose, skipping code, HTML and comments. A `#fragment` is dropped. Trailing
/// punctuation is dropped only after `.md`.
pub fn in_prose(text: &str, body: usize) -> Vec<Mention> {
    if !text[body..].contains('@') {
        return Vec::new();
    }
    let mut runs: Vec<Span> = Vec::new();
    let mut is_code = false;
    let mut options = Options::ENABLE_TABLES;
    // Our parser would read two `~/` paths as strikethrough, and the tool's does not.
    options.set(Options::ENABLE_STRIKETHROUGH, !text.contains("~/"));
    for (event, span) in Parser::new_ext(&text[body..], options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            // The parser splits one run of text into several events.
            Event::Text(_) if !is_code => match runs.last_mut() {
                Some(run) if run.end == body + span.start => run.end = body + span.end,
                // The tools that use this syntax treat a byte-order mark as white space.
                _ => runs.push((body + span.start).max(lines::after_bom(text))..body + span.end),
            },
            _ => {}
        }
    }
    let mention = |run: &Span, at: usize| {
        let rest = &text[at + 1..run.end];
        let ends_word = |(end, character): &(usize, char)| character.is_whitespace() && !rest[..*end].ends_with('\\');
        let word = &rest[..rest.char_indices().find(ends_word).map_or(rest.len(), |(end, _)| end)];
        let word = word.split('#').next()?;
        let word = Some(word.trim_end_matches(PUNCTUATION))
            .filter(|bare| path::ends_with_any_case(bare, ".md"))
            .unwrap_or(word);
        let is_path =
            word.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-/".contains(c)) || word.starts_with("~/");
        (is_path && word != "/" && !text[..at].ends_with('\\')).then(|| Mention {
            path: word.replace("\\ ", " "),
            span: at..at + 1 + word.len(),
        })
    };
    runs.iter()
        .flat_map(|run| at_sign_offsets(text, run.clone()).filter_map(|at| mention(run, at)))
        .collect()
}

/// Finds the imports after white space or one of `openers`, outside code spans and fenced blocks. The path runs to
/// the next white space. Indented code is searched only if `in_indented_code` is true.
pub fn outside_code(text: &str, openers: &[char], in_indented_code: bool) -> Vec<Mention> {
    if !text.contains('@') {
        return Vec::new();
    }
    let is_in_code = code_predicate(text, 0, !in_indented_code);
    let mention = |(at, _): (usize, &str)| {
        let follows_opener = text[..at]
            .chars()
            .next_back()
            .is_none_or(|before| before.is_whitespace() || openers.contains(&before));
        let rest = Some(&text[at + 1..]).filter(|_| follows_opener && !is_in_code(at))?;
        let word = rest[..rest.floor_char_boundary(limits::PATTERN_BYTES)]
            .split(char::is_whitespace)
            .next()?;
        word.starts_with(|c: char| c.is_alphanumeric() || "._-/".contains(c))
            .then(|| Mention {
                path: word.into(),
                span: at..at + 1 + word.len(),
            })
    };
    text.match_indices('@').filter_map(mention).collect()
}

/// Returns a test for whether an offset is in code, with `text` parsed from `start`.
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

/// Finds each path between `opening` and `closing` on one line, outside code.
///
/// If `divider` is not empty, the path follows a label and that divider.
pub fn enclosed(text: &str, opening: &str, divider: &str, closing: &str) -> Vec<Mention> {
    if !text.contains(opening) {
        return Vec::new();
    }
    let is_in_code = code_predicate(text, lines::after_bom(text), false);
    let mention = |(at, _): (usize, &str)| {
        let rest = &text[at + opening.len()..];
        let line = rest[..rest.floor_char_boundary(limits::PATTERN_BYTES)].lines().next()?;
        let start = line.find(divider)? + divider.len();
        let length = line[start..].find(closing)?;
        Some(Mention {
            path: line[start..start + length].into(),
            span: at..at + opening.len() + start + length + closing.len(),
        })
    };
    text.match_indices(opening)
        .filter(|(at, _)| !is_in_code(*at))
        .filter_map(mention)
        .collect()
}

/// Finds the imports anywhere except between equal runs of backticks. The path runs to the next white space.
pub fn outside_backticks(text: &str, body: usize) -> Vec<Mention> {
    if !text.contains('@') {
        return Vec::new();
    }
    let quoted = backtick_regions(text);
    let is_quoted = |at: &usize| {
        quoted
            .get(quoted.partition_point(|region| region.end <= *at))
            .is_some_and(|region| region.contains(at))
    };
    let mention = |at: usize| {
        let word = text[at + 1..].split([' ', '\t', '\n', '\r']).next()?;
        word.starts_with(|c: char| c.is_ascii_alphabetic() || "./".contains(c))
            .then(|| Mention {
                path: word.into(),
                span: at..at + 1 + word.len(),
            })
    };
    at_sign_offsets(text, body..text.len())
        .filter(|at| !is_quoted(at))
        .filter_map(mention)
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

/// Returns the spans from each run of backticks to the next run as long, or failing that, to a shorter one.
fn backtick_regions(text: &str) -> Vec<Span> {
    const LONGEST_FENCE: usize = 16;
    let mut regions = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find('`').map(|at| from + at) {
        let length = text[start..]
            .bytes()
            .take(LONGEST_FENCE)
            .take_while(|byte| *byte == b'`')
            .count();
        let closed = (1..=length)
            .rev()
            .find_map(|length| Some(start + 2 * length + text[start + length..].find(&text[start..start + length])?));
        from = closed.unwrap_or(start + length);
        regions.extend(closed.map(|end| start..end));
    }
    regions
}
