//! Renders a page for a terminal. Colour codes are always included, and are stripped later if colour is off.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::page::{Block, Cell};

pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PATH: Style = AnsiColor::Cyan.on_default();
const ALERT: Style = AnsiColor::Yellow.on_default().bold();

/// The maximum width of a column. A wider cell overflows, and does not widen its column.
const MAX_COLUMN_WIDTH: usize = 64;

/// Escapes the characters that could control a terminal, or break or reorder a line.
pub fn escape(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect::<String>()
        .into()
}

/// Escapes multi-line text like [`escape`], but keeps tabs and line endings.
pub fn escape_lines(text: &str) -> String {
    let escape_piece = |piece: &str| {
        let content = piece
            .strip_suffix("\r\n")
            .or_else(|| piece.strip_suffix(['\n', '\t']))
            .unwrap_or(piece);
        [&escape(content), &piece[content.len()..]].concat()
    };
    text.split_inclusive(['\n', '\t']).map(escape_piece).collect()
}

/// Escapes `text` and wraps it in the ANSI codes for `style`.
pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", escape(text))
}

/// Draws a page without colours.
pub fn plain(page: &[Block]) -> String {
    anstream::adapter::strip_str(&draw(page)).to_string()
}

/// Draws a page with ANSI colours.
pub fn draw(page: &[Block]) -> String {
    let mut out = String::new();
    let mut indent = "";
    for block in page {
        let lines = match block {
            Block::Title(text) | Block::Heading(text) => {
                out.extend([if out.is_empty() { "" } else { "\n" }, &styled(BOLD, text), "\n"]);
                indent = if matches!(block, Block::Heading(_)) { "  " } else { "" };
                continue;
            }
            Block::Closing(text) => {
                out.extend(["\n", &escape(text), "\n"]);
                continue;
            }
            Block::Paragraph(cells) => vec![join_styled(cells, " ")],
            Block::Detail(cells) => vec![format!("  {}", join_styled(cells, "  "))],
            Block::Line { label, padding, text } => {
                let (style, label) = style_and_text(label);
                vec![format!(
                    "  {}{}  {}",
                    styled(style, label),
                    " ".repeat(*padding),
                    escape(&text.replace('\t', "    "))
                )]
            }
            Block::List { numbered, rows } => {
                let numbers: Vec<_> = (1..=rows.len()).map(|number| format!("{number}.")).collect();
                let number = |index: usize| numbered.then(|| (FAINT, numbers[index].as_str()));
                columns(
                    rows.iter()
                        .enumerate()
                        .map(|(index, row)| {
                            number(index)
                                .into_iter()
                                .chain(row.iter().map(style_and_text))
                                .collect()
                        })
                        .collect(),
                )
            }
            Block::Table { header, rows } => {
                let header = header.iter().map(|title| (BOLD, title.as_str())).collect();
                columns(
                    std::iter::once(header)
                        .chain(rows.iter().map(|row| row.iter().map(style_and_text).collect()))
                        .collect(),
                )
            }
        };
        for line in &lines {
            out.extend([indent, line, "\n"]);
        }
    }
    out
}

fn join_styled(cells: &[Cell], separator: &str) -> String {
    let styled = cells
        .iter()
        .map(style_and_text)
        .map(|(style, text)| styled(style, text));
    styled.collect::<Vec<_>>().join(separator)
}

fn style_and_text(cell: &Cell) -> (Style, &str) {
    match cell {
        Cell::Text(text) => (Style::new(), text),
        Cell::Faint(text) => (FAINT, text),
        Cell::Alert(text) => (ALERT, text),
        Cell::Strong(text) => (BOLD, text),
        Cell::Name(label) | Cell::Link { label, .. } => (PATH, label),
    }
}

/// Lays out rows of styled cells as lines with aligned columns.
pub fn columns(rows: Vec<Vec<(Style, &str)>>) -> Vec<String> {
    let width = |text: &str| escape(text).width();
    // A row's last cell may overflow, so it does not count towards the column's width.
    let widest_cell = |column: usize| {
        rows.iter()
            .filter(|row| column + 1 < row.len())
            .map(|row| width(row[column].1))
            .filter(|w| *w <= MAX_COLUMN_WIDTH)
            .max()
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(|column| widest_cell(column).unwrap_or(0))
        .collect();
    let line = |row: &Vec<(Style, &str)>| {
        let cell_count = row
            .iter()
            .rposition(|(_, text)| !text.is_empty())
            .map_or(0, |last| last + 1);
        let padded =
            row[..cell_count]
                .iter()
                .zip(&widths)
                .enumerate()
                .map(|(column, ((style, text), column_width))| {
                    let padding = if column + 1 == cell_count {
                        0
                    } else {
                        column_width.saturating_sub(width(text)) + 2
                    };
                    styled(*style, text) + &" ".repeat(padding)
                });
        padded.collect()
    };
    rows.iter().map(line).collect()
}
