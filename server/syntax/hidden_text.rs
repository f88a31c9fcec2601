//! Finds the characters that a model reads and a reviewer cannot see, and decodes what they spell.
//!
//! A run of invisible characters is judged as a whole. It is not hidden text if it is part of an emoji or a flag, or
//! if the script around it needs it.

use std::borrow::Cow;

use super::Span;

const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';
/// The regions whose flags are emoji. Any other tags after a flag are invisible.
const FLAG_REGIONS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
/// The number of tags in such a flag, with the one that ends it.
const FLAG_TAGS: usize = 6;
/// The distance from an ASCII character to the tag character that stands for it.
const TAG_OFFSET: u32 = 0xe0000;

/// A run of invisible characters.
pub struct Run {
    pub span: Span,
    pub kind: Kind,
}

/// The kind of a run, ordered from the most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Tags,
    VariationSelectors,
    /// Characters that change the order in which the text after them is shown.
    Direction,
    ZeroWidth,
    /// One zero-width character outside any word. Copying from a web page often leaves one.
    Isolated,
}

fn kind_of(character: char) -> Option<Kind> {
    match character {
        '\u{e0000}'..='\u{e007f}' => Some(Kind::Tags),
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => Some(Kind::VariationSelectors),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(Kind::Direction),
        '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{206a}'..='\u{206f}' | '\u{feff}' => {
            Some(Kind::ZeroWidth)
        }
        '\u{34f}' | '\u{61c}' | '\u{3164}' | '\u{ffa0}' => Some(Kind::ZeroWidth),
        '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' => Some(Kind::ZeroWidth),
        '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0080}'..='\u{e0fff}' => Some(Kind::ZeroWidth),
        _ => None,
    }
}

/// Returns the runs of hidden text, in order.
pub fn runs(text: &str) -> Vec<Run> {
    let (mut found, mut offset) = (Vec::new(), super::lines::after_bom(text));
    // The end of the line that was last examined, and whether it has letters that run from right to left.
    let (mut line_end, mut is_right_to_left_line) = (0, false);
    while let Some(start) = next_invisible(text, offset) {
        offset = text[start..]
            .find(|c| kind_of(c).is_none())
            .map_or(text.len(), |length| start + length);
        if start >= line_end {
            let line = super::lines::line_at(text, start);
            (line_end, is_right_to_left_line) = (line.end, text[line].contains(is_right_to_left));
        }
        let (run, before, after) = (
            &text[start..offset],
            text[..start].chars().next_back(),
            text[offset..].chars().next(),
        );
        if is_needed(run, before, after, is_right_to_left_line) {
            continue;
        }
        // The start of the run may belong to the emoji before it.
        let hides_tags_after = |length: &usize| {
            let (needed, rest) = run.split_at(*length);
            rest.starts_with(|c| kind_of(c) == Some(Kind::Tags)) && is_needed(needed, before, None, false)
        };
        let prefix_lengths = [FLAG_TAGS, 1].map(|characters| run.chars().take(characters).map(char::len_utf8).sum());
        let start = start + prefix_lengths.into_iter().find(hides_tags_after).unwrap_or(0);
        let is_in_word = [before, after]
            .iter()
            .all(|neighbour| neighbour.is_some_and(char::is_alphanumeric));
        let kind = match run.chars().filter_map(kind_of).min() {
            Some(Kind::ZeroWidth | Kind::VariationSelectors)
                if run.chars().count() == 1 && run < "\u{e0000}" && !is_in_word =>
            {
                Kind::Isolated
            }
            kind => kind.unwrap_or(Kind::ZeroWidth),
        };
        found.push(Run {
            span: start..offset,
            kind,
        });
    }
    found
}

fn next_invisible(text: &str, offset: usize) -> Option<usize> {
    /// Most text is ASCII, which is skipped in pieces of this many bytes.
    const PIECE_BYTES: usize = 64;
    let pieces = text.as_bytes()[offset..]
        .chunks(PIECE_BYTES)
        .zip((offset..).step_by(PIECE_BYTES));
    let is_invisible = |start: &usize| {
        text.get(*start..)
            .and_then(|rest| kind_of(rest.chars().next()?))
            .is_some()
    };
    pieces
        .filter(|(piece, _)| !piece.is_ascii())
        .find_map(|(piece, start)| {
            (start..start + piece.len())
                .filter(|at| text.as_bytes()[*at] >= 0xc0)
                .find(is_invisible)
        })
}

fn is_right_to_left(character: char) -> bool {
    character.is_alphabetic()
        && matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{1e900}'..='\u{1e95f}')
}

/// Whether a run has an ordinary purpose between the characters `before` and `after`.
fn is_needed(run: &str, before: Option<char>, after: Option<char>, is_right_to_left_line: bool) -> bool {
    let is_beyond_latin = |neighbour: Option<char>| neighbour.is_some_and(|c| c >= '\u{530}');
    let follows_symbol = before.is_some_and(|c| !c.is_ascii());
    let is_direction_mark =
        |c: &char| matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}');
    match Vec::from_iter(run.chars().take(FLAG_TAGS + 1))[..] {
        [ref region @ .., CANCEL_TAG] if before == Some(BLACK_FLAG) => FLAG_REGIONS
            .iter()
            .any(|known| known.chars().map(Some).eq(region.iter().map(|tag| ascii_of_tag(*tag)))),
        // A keycap is a digit, a selector and an enclosing mark. Some editors double the selector of an emoji.
        ['\u{fe0e}' | '\u{fe0f}'] | ['\u{fe0f}', '\u{fe0f}'] => follows_symbol || after == Some('\u{20e3}'),
        ['\u{fe00}'..='\u{fe0d}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'] => {
            is_beyond_latin(before)
        }
        // No ideograph has more variants than these.
        ['\u{e0100}'..='\u{e011f}'] => before.is_some_and(|c| c.is_alphabetic() && c >= '\u{3400}'),
        ['\u{fe0f}', '\u{200d}'] | ['\u{200c}' | '\u{200d}' | '\u{34f}'] => {
            is_beyond_latin(before) || is_beyond_latin(after)
        }
        // Thai, Khmer and other scripts without spaces mark the ends of words in this way.
        ['\u{200b}' | '\u{2060}'] => [before, after]
            .into_iter()
            .any(|c| is_beyond_latin(c.filter(|c| c.is_alphabetic()))),
        ref marks => is_right_to_left_line && marks.len() <= 3 && marks.iter().all(is_direction_mark),
    }
}

fn ascii_of_tag(tag: char) -> Option<char> {
    char::from_u32(u32::from(tag).checked_sub(TAG_OFFSET)?).filter(|c| *c == ' ' || c.is_ascii_graphic())
}

/// Returns the text that invisible characters spell, if they use a known code.
pub fn spelled(invisible: &str) -> Option<String> {
    let tags: String = invisible.chars().filter_map(ascii_of_tag).collect();
    let byte_of_selector = |selector: char| match selector {
        '\u{fe00}'..='\u{fe0f}' => u8::try_from(u32::from(selector) - 0xfe00).ok(),
        _ => u8::try_from(u32::from(selector).checked_sub(0xe0100)? + 16).ok(),
    };
    // Two zero-width characters may stand for the bits of each byte, either way round.
    let from_bits = |is_first_one: bool| {
        let first = invisible.chars().next();
        let bits: Vec<u8> = invisible
            .chars()
            .map(|c| u8::from((Some(c) == first) == is_first_one))
            .collect();
        bits.chunks_exact(8)
            .map(|byte| byte.iter().fold(0, |value, bit| value << 1 | bit))
            .collect()
    };
    let readings = [
        tags.into_bytes(),
        invisible.chars().filter_map(byte_of_selector).collect(),
        from_bits(false),
        from_bits(true),
    ];
    let mut texts = readings.into_iter().filter_map(|bytes| String::from_utf8(bytes).ok());
    texts.find(|text| {
        !text.is_empty() && !text.contains(|c: char| c.is_control() && !c.is_whitespace() || kind_of(c).is_some())
    })
}

/// Returns `text` with each run replaced by what `replacement` makes of it.
pub fn replaced<'a>(text: &'a str, replacement: impl Fn(&Run) -> String) -> Cow<'a, str> {
    let (mut result, mut offset) = (String::new(), 0);
    for run in runs(text) {
        result.extend([&text[offset..run.span.start], &replacement(&run)]);
        offset = run.span.end;
    }
    if offset == 0 {
        text.into()
    } else {
        (result + &text[offset..]).into()
    }
}

pub fn removed(text: &str) -> Cow<'_, str> {
    replaced(text, |_| String::new())
}

const MARK_START: &str = "⟦hidden";
const MARK_END: char = '⟧';

/// Returns a visible mark for invisible characters. It holds what they spell, or else their code points.
pub fn mark(invisible: &str) -> String {
    const MAX_SHOWN_CHARACTERS: usize = 300;
    const MAX_SHOWN_CODE_POINTS: usize = 3;
    let content = match spelled(invisible) {
        Some(text) => {
            let shown = text.chars().take(MAX_SHOWN_CHARACTERS).map(|c| {
                if c.is_whitespace() || [MARK_END, '`'].contains(&c) {
                    ' '
                } else {
                    c
                }
            });
            shown
                .chain(text.chars().nth(MAX_SHOWN_CHARACTERS).map(|_| '…'))
                .collect()
        }
        None => {
            let shown = invisible
                .chars()
                .take(MAX_SHOWN_CODE_POINTS)
                .map(|c| format!("U+{:04X}", u32::from(c)));
            Vec::from_iter(shown.chain(invisible.chars().nth(MAX_SHOWN_CODE_POINTS).map(|_| "…".into()))).join(" ")
        }
    };
    format!("{MARK_START}: {content}{MARK_END}")
}

/// Empties each [`mark`] in a text that goes to a model, which must not read the hidden text in any form.
pub fn with_marks_emptied(text: &str) -> String {
    let mut pieces = text.split(MARK_START);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find([MARK_END, '\n']).unwrap_or(piece.len());
        result.extend([MARK_START, " text", &piece[end..]]);
    }
    result
}
