//! Formats numbers, lists, paths and other text for use in messages.

/// Formats a count with its noun: `1 file`, `2,000 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        with_thousands_commas(number as u64),
        if number == 1 { "" } else { "s" }
    )
}

/// Formats a number with commas between the thousands.
pub fn with_thousands_commas(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_thousands_commas(number / 1000), number % 1000)
    }
}

/// Formats a byte count in binary units, such as `1.5 KiB`.
pub fn size(bytes: u64) -> String {
    let units = [(1_u64 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) if bytes.is_multiple_of(unit) => format!("{} {name}", bytes / unit),
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}

/// Formats a byte count as an estimate of tokens with two significant digits, such as `≈3,600 tokens`.
pub fn format_token_estimate(bytes: u64) -> String {
    /// Sample rule documents gave 3.8 to 4.8, and no one tokenizer fits every agent.
    const BYTES_PER_TOKEN: u64 = 4;
    let tokens = bytes.div_ceil(BYTES_PER_TOKEN);
    let precision = 10_u64.pow(tokens.max(1).ilog10().saturating_sub(1));
    match (tokens + precision / 2) / precision * precision {
        0 => "0 tokens".into(),
        rounded => format!("≈{}", count(rounded as usize, "token")),
    }
}

/// Formats a byte count as tokens and as bytes, such as `≈3,600 tokens (14.2 KiB)`.
pub fn tokens_and_size(bytes: u64) -> String {
    format!("{} ({})", format_token_estimate(bytes), size(bytes))
}

/// Returns `singular` if `number` is 1, and otherwise `plural`.
pub fn singular_or_plural(number: usize, singular: &'static str, plural: &'static str) -> &'static str {
    if number == 1 { singular } else { plural }
}

/// Joins items as an English list: `a`, `a or b`, `a, b or c`.
pub fn series(items: impl IntoIterator<Item = impl Into<String>>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(Into::into).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Joins names as an English list, each in backticks.
pub fn series_in_backticks(items: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    series(items.into_iter().map(|item| code(item.as_ref())), conjunction)
}

/// Puts a user's text in backticks for a message. Long text loses its middle, but a path stays whole, so that it can be pasted.
pub fn code(text: &str) -> String {
    const KEPT_AT_START: usize = 40;
    const KEPT_AT_END: usize = 80;
    const MAX_PATH_BYTES: usize = 1024;
    if text.len() <= MAX_PATH_BYTES && text.contains('/') {
        return format!("`{text}`");
    }
    let cut_start = text.char_indices().nth(KEPT_AT_START).map(|(at, _)| at);
    let cut_end = text.char_indices().nth_back(KEPT_AT_END - 1).map(|(at, _)| at);
    match cut_start.zip(cut_end) {
        Some((from, to)) if from < to => format!("`{}…{}`", &text[..from], &text[to..]),
        _ => format!("`{text}`"),
    }
}

/// Quotes a path as one argument of a command that the user may paste.
pub fn quoted_shell_argument(path: &str) -> String {
    if path.chars().all(|c| c.is_alphanumeric() || "/._-+:@".contains(c)) {
        path.to_owned()
    } else if path.contains(['$', '`', '"', '!']) {
        format!("'{}'", path.replace('\'', r"'\''"))
    } else {
        // Double quotes are the only ones that every Windows shell also understands.
        format!("\"{path}\"")
    }
}

/// Truncates `text` to `max_characters`, and appends `…` if anything was removed.
pub fn shortened(text: &str, max_characters: usize) -> String {
    match text.char_indices().nth(max_characters) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .map(|first| first.to_uppercase().chain(characters).collect())
        .unwrap_or_default()
}

/// Whether `word` is in `list`, whose entries are separated by spaces.
pub fn is_listed(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::code;

    #[test]
    fn a_path_stays_whole_unless_no_system_could_open_it() {
        let path = |letters: usize| format!("docs/{}/AGENTS.md", "é".repeat(letters));
        assert_eq!(code(&path(300)), format!("`{}`", path(300)));
        let truncated = format!("`docs/{}…{}/AGENTS.md`", "é".repeat(35), "é".repeat(70));
        assert_eq!([code(&path(600)), code(&path(5000))], [truncated.as_str(); 2]);
    }
}
