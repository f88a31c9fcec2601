//! Draws the chart of how much each agent loads, with one segment for each document.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{cell, cells, escape};
use crate::model::words::format_token_estimate;
use crate::render::markdown::Linker;
use crate::render::page::{Bar, Cell, Segment};

/// How many of the largest documents get a colour of their own. The style sheet has as many, and a grey for the rest.
const COLOURS: usize = 6;

pub fn chart(bars: &[Bar], linker: Linker) -> String {
    let mut sizes = FxHashMap::<&str, u64>::default();
    for segment in bars.iter().flat_map(|bar| &bar.segments) {
        let size = sizes.entry(&segment.path).or_default();
        *size = segment.bytes.max(*size);
    }
    let mut largest: Vec<(&str, u64)> = sizes.into_iter().collect();
    largest.sort_by_key(|(path, bytes)| (Reverse(*bytes), *path));
    let has_others = largest
        .split_off(COLOURS.min(largest.len()))
        .iter()
        .any(|(_, bytes)| *bytes > 0);
    let scale = Bar::scale(bars);
    let percent = |bytes: u64| 100.0 * bytes as f64 / scale as f64;
    let segment = |Segment {
                       path,
                       bytes,
                       is_always_loaded,
                   }: &Segment| {
        let colour = largest.iter().position(|(large, _)| large == path).unwrap_or(COLOURS);
        format!(
            "<span class=\"segment colour{colour}{}\" style=\"width:{:.2}%\" title=\"{}\"></span>",
            if *is_always_loaded { "" } else { " striped" },
            percent(*bytes),
            escape(&format!("{path}: {}", format_token_estimate(*bytes)))
        )
    };
    let limit = |(bytes, name): &(u64, String)| {
        // The CSS class `early` marks a limit in the left half of the chart.
        let side = if percent(*bytes) < 50.0 { " early" } else { "" };
        format!(
            "<span class=\"limit{side}\" style=\"left:{:.2}%\"><span>{}</span></span>",
            percent(*bytes),
            escape(name)
        )
    };
    let bar = |bar: &Bar| {
        format!(
            "<div class=\"bar\"><strong>{}</strong><div class=\"track\" aria-hidden=\"true\">{}{}</div><p>{}</p></div>\n",
            escape(&bar.label),
            bar.segments.iter().map(segment).collect::<String>(),
            bar.limits
                .iter()
                .filter(|(bytes, _)| *bytes <= scale)
                .map(limit)
                .collect::<String>(),
            cells(&bar.caption, " ", linker)
        )
    };
    let key = |class: &str, label: &str| format!("<li><span class=\"swatch {class}\"></span>{label}</li>");
    let document_key = |(colour, (path, _)): (usize, &(&str, u64))| {
        key(&format!("colour{colour}"), &cell(&Cell::file(path, 1), linker))
    };
    let mut legend: String = largest.iter().enumerate().map(document_key).collect();
    legend.extend(has_others.then(|| key(&format!("colour{COLOURS}"), "other documents")));
    let has_stripes = bars
        .iter()
        .flat_map(|bar| &bar.segments)
        .any(|segment| !segment.is_always_loaded);
    legend.extend(has_stripes.then(|| {
        key(
            &format!("colour{COLOURS} striped"),
            "striped: loads only for some files",
        )
    }));
    format!(
        "{}<ul class=\"legend\">{legend}</ul>",
        bars.iter().map(bar).collect::<String>()
    )
}
