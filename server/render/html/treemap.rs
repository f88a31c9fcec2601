//! Draws the project's folders as rectangles. Area shows the number of files, and colour how much an agent loads there.

use super::escape;
use crate::analysis::report::folder_loads::Tile;
use crate::model::words::{count, format_token_estimate};
use crate::syntax::path;

/// The number of shades in the style sheet.
const SHADES: u64 = 5;
/// The ratio of the picture's width to its height, for which the tiles are made square.
const ASPECT_RATIO: f64 = 1.6;

/// A rectangle in a picture whose height is 1.
#[derive(Clone, Copy)]
struct Rectangle {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

pub fn picture(root: &Tile) -> String {
    let mut placed = Vec::new();
    let whole = Rectangle {
        left: 0.0,
        top: 0.0,
        width: ASPECT_RATIO,
        height: 1.0,
    };
    place(root, whole, &mut placed);
    let least = placed.iter().map(|(tile, _)| tile.bytes).min().unwrap_or(0);
    let range = root.bytes - least;
    let draw = |(tile, area): &(&Tile, Rectangle)| {
        let folder = path::show_folder(&tile.folder);
        let (name, short_name) = match (tile.is_remainder_of_folder, path::name(&tile.folder)) {
            (true, "") => ("other files".to_owned(), "other files".to_owned()),
            (true, short_name) => (format!("the rest of {folder}"), format!("rest of {short_name}/")),
            (false, _) => (folder, last_two_folders(&tile.folder)),
        };
        format!(
            "<div class=\"tile shade{}\" style=\"left:{:.2}%;top:{:.2}%;width:{:.2}%;height:{:.2}%\" title=\"{}\"><span>{}<br>{}</span></div>\n",
            (tile.bytes - least) * SHADES / (range + 1),
            100.0 * area.left / ASPECT_RATIO,
            100.0 * area.top,
            100.0 * area.width / ASPECT_RATIO,
            100.0 * area.height,
            escape(&format!(
                "{name}: {}, up to {}",
                count(tile.files, "file"),
                format_token_estimate(tile.bytes)
            )),
            escape(&short_name),
            format_token_estimate(tile.bytes).trim_end_matches(" tokens")
        )
    };
    let swatches: String = (0..SHADES)
        .map(|shade| format!("<span class=\"swatch shade{shade}\"></span>"))
        .collect();
    let scale = match range {
        0 => format!("Every folder loads {}.", format_token_estimate(least)),
        _ => format!(
            "{} {swatches} {}",
            format_token_estimate(least),
            format_token_estimate(root.bytes)
        ),
    };
    format!(
        "<div class=\"treemap\">\n{}</div>\n<p class=\"scale\">{scale}</p>",
        placed.iter().map(draw).collect::<String>()
    )
}

fn last_two_folders(folder: &str) -> String {
    path::show_folder(&path::join(path::name(path::parent(folder)), path::name(folder)))
}

/// Gives each undivided tile its part of `area`, by the squarified layout: strips of tiles along the shorter side.
fn place<'a>(tile: &'a Tile, mut area: Rectangle, placed: &mut Vec<(&'a Tile, Rectangle)>) {
    if tile.parts.is_empty() {
        return placed.push((tile, area));
    }
    let area_per_file = area.width * area.height / tile.files as f64;
    let area_of = |tiles: &[Tile]| area_per_file * tiles.iter().map(|part| part.files).sum::<usize>() as f64;
    let mut remaining = &tile.parts[..];
    while !remaining.is_empty() {
        let (is_column, side) = (area.width >= area.height, area.width.min(area.height));
        // The aspect ratio of the least square tile in a strip of the first `length` tiles, which are sorted by size.
        let worst_ratio = |length: usize| {
            let square = (area_of(&remaining[..length]) / side).powi(2);
            (area_of(&remaining[..1]) / square).max(square / area_of(&remaining[length - 1..length]))
        };
        let length = (1..remaining.len()).find(|length| worst_ratio(length + 1) > worst_ratio(*length));
        let (strip, rest) = remaining.split_at(length.unwrap_or(remaining.len()));
        let (thickness, mut offset) = (area_of(strip) / side, 0.0);
        for part in strip {
            let extent = area_per_file * part.files as f64 / thickness;
            let rectangle = match is_column {
                true => Rectangle {
                    top: area.top + offset,
                    width: thickness,
                    height: extent,
                    ..area
                },
                false => Rectangle {
                    left: area.left + offset,
                    width: extent,
                    height: thickness,
                    ..area
                },
            };
            place(part, rectangle, placed);
            offset += extent;
        }
        match is_column {
            true => (area.left, area.width) = (area.left + thickness, area.width - thickness),
            false => (area.top, area.height) = (area.top + thickness, area.height - thickness),
        }
        remaining = rest;
    }
}
