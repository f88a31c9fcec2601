//! Splits a line of shell into commands and words.
//!
//! Nothing is expanded or run. A word that has a variable or a placeholder in it is never taken for a name.

use super::Span;

/// A word of a command, without its quotes.
#[derive(Clone)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// Returns the commands in `text[line]`. Each starts with its program, and ends before any redirection. The
/// line is read no further than a command substitution.
pub fn commands(text: &str, line: Span) -> Vec<Vec<Word<'_>>> {
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let (mut offset, mut is_redirected) = (line.start, false);
    while let Some(skipped) = text[offset..line.end].find(|c: char| !c.is_whitespace()) {
        let start = offset + skipped;
        let rest = &text[start..line.end];
        if rest.starts_with('#') {
            break;
        } else if rest.starts_with(['&', '|', ';', '(', ')']) {
            commands.push(std::mem::take(&mut words));
            (offset, is_redirected) = (start + 1, false);
            continue;
        }
        let span = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                start + 1..rest[1..].find(quote).map_or(line.end, |length| start + 1 + length)
            }
            _ => {
                start
                    ..rest
                        .find(|c: char| c.is_whitespace() || "&|;)".contains(c))
                        .map_or(line.end, |length| start + length)
            }
        };
        offset = line.end.min(span.end + (span.start - start));
        let word = &text[span.clone()];
        if word.contains("$(") || word.contains('`') {
            // The option may say where the command runs.
            if word.starts_with('-') || words.last().is_some_and(|last: &Word| last.text.starts_with('-')) {
                words.clear();
            }
            break;
        }
        is_redirected |= word.trim_start_matches(['1', '2']).starts_with('>');
        let is_before_program =
            words.is_empty() && (word.contains('=') || ["$", "sudo", "time", "env"].contains(&word));
        if !is_redirected && !is_before_program {
            words.push(Word { text: word, span });
        }
    }
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    commands
}

/// Whether a word is a name as it stands, with no variable, wildcard or placeholder in it.
pub fn is_literal(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase() || c == '@' || c == '_')
        && word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:@/.".contains(c))
}
