//! Writes a page as Markdown in which nothing from a project can become a link, an image or HTML.

use super::page::{Block, Cell};
use super::terminal::escape;

/// A function that returns the URI of a line in a root-relative path, or an empty string to omit the link.
pub type Linker<'a> = &'a dyn Fn(&str, usize) -> String;

/// Renders a page for a pull request comment or a job summary, with no links and with smaller headings.
pub fn for_comment(page: &[Block]) -> String {
    with_headings(page, &|_, _| String::new(), "###")
}

/// Renders a page as Markdown, using `linker` for links to files.
pub fn write(page: &[Block], linker: Linker) -> String {
    with_headings(page, linker, "#")
}

fn with_headings(page: &[Block], linker: Linker, title_marker: &str) -> String {
    let join = |cells: &[Cell], separator| {
        let written = cells
            .iter()
            .map(|item| cell(item, linker))
            .filter(|text| !text.is_empty());
        written.collect::<Vec<_>>().join(separator)
    };
    let block = |block: &Block| match block {
        Block::Title(text) => format!("{title_marker} {}", prose(text)),
        Block::Heading(text) => format!("{title_marker}# {}", prose(text)),
        Block::Paragraph(cells) => join(cells, " "),
        Block::Detail(cells) => format!("- {}", join(cells, " · ")),
        Block::Line { label, text, .. } => format!("  - {} {}", cell(label, linker), code(&text.replace('\t', "    "))),
        Block::Closing(text) => prose(text),
        Block::List { numbered, rows } => {
            let marker = |at: usize| if *numbered { format!("{}.", at + 1) } else { "-".into() };
            rows.iter()
                .enumerate()
                .map(|(at, row)| format!("{} {}", marker(at), join(row, " · ")))
                .collect::<Vec<_>>()
                .join("\n")
        }
        Block::Table { header, rows } => {
            // An unescaped `|` ends a table cell, even inside a code span.
            let line = |cells: Vec<String>| {
                format!(
                    "| {} |",
                    cells
                        .iter()
                        .map(|c| c.replace('|', "\\|"))
                        .collect::<Vec<_>>()
                        .join(" | ")
                )
            };
            let head = [
                line(header.iter().map(|title| prose(title)).collect()),
                line(vec!["---".into(); header.len()]),
            ];
            let body = rows
                .iter()
                .map(|row| line(row.iter().map(|item| cell(item, linker)).collect()));
            head.into_iter().chain(body).collect::<Vec<_>>().join("\n")
        }
    };
    let runs = page.chunk_by(|a, b| matches!((a, b), (Block::Line { .. }, Block::Line { .. })));
    let runs = runs.map(|run| run.iter().map(block).collect::<Vec<_>>().join("\n"));
    runs.collect::<Vec<_>>().join("\n\n") + "\n"
}

fn cell(cell: &Cell, linker: Linker) -> String {
    match cell {
        Cell::Text(text) | Cell::Faint(text) => prose(text),
        Cell::Alert(text) | Cell::Strong(text) => format!("**{}**", prose(text)),
        Cell::Name(name) => code(name),
        Cell::Link { label, path, line } => match linker(path, *line) {
            uri if uri.is_empty() => code(label),
            uri => format!("[{}]({uri})", code(label)),
        },
    }
}

/// Wraps `text` in a code span whose fence is longer than any run of backticks in the text.
pub fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", escape(text))
}

/// Escapes Markdown syntax in `text`, except that pairs of backticks remain code spans.
pub fn prose(text: &str) -> String {
    let pieces: Vec<_> = text.split('`').collect();
    if pieces.len() % 2 == 0 || text.contains("``") {
        return escaped(text, true);
    }
    let piece = |(at, piece): (usize, &&str)| {
        if at % 2 == 1 {
            code(piece)
        } else {
            escaped(piece, at == 0)
        }
    };
    pieces.iter().enumerate().map(piece).collect()
}

fn escaped(text: &str, starts_line: bool) -> String {
    let text = escape(text);
    let mut out = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let may_be_block_marker = starts_line && before.trim_start().bytes().all(|byte| byte.is_ascii_digit());
        let is_markup = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' | '@' => true,
            '#' | '-' | '+' | '=' => may_be_block_marker,
            // Bare URLs would become links.
            ':' => after.starts_with("//"),
            '.' | ')' => before.ends_with("www") || may_be_block_marker && !before.is_empty() && after.starts_with(' '),
            _ => false,
        };
        out.extend(is_markup.then_some('\\').into_iter().chain([character]));
    }
    out
}
