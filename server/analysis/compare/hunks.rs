//! Finds the source lines in which two versions of a section differ.

use similar::DiffTag;

use super::pairing::identifying_headings;
use crate::analysis::index::fingerprint::ParsedText;
use crate::syntax::markdown::sections::{self, LineRelation};
use crate::syntax::{Span, lines};

/// A line of a document's source text, before any normalisation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    /// The 1-based line number.
    pub number: usize,
    pub span: Span,
    pub text: String,
}

/// A run of adjacent lines that differ: those of the first version, and those that replace them in the second.
pub type Hunk = [Vec<SourceLine>; 2];

/// A reference to a section: a parsed document, and an index into its `sections`.
pub type SectionInText<'a> = (&'a ParsedText, usize);

/// A heading, a paragraph, a list item or a code block.
struct SourceBlock {
    /// The value by which blocks are compared: the normalised text, and whether the block starts a new line once the
    /// line breaks inside paragraphs are removed.
    key: (String, bool),
    lines: Vec<Span>,
}

/// Returns the lines that differ between two versions of a section, ignoring paragraphs that were only rewrapped.
pub fn between(versions: [SectionInText; 2]) -> Vec<Hunk> {
    let section_ids = versions.map(|(text, section)| text.fingerprints.sections[section].id_with_title);
    if section_ids[0] == section_ids[1] {
        return Vec::new();
    }
    let blocks = versions.map(blocks_of);
    let keys = blocks
        .each_ref()
        .map(|blocks| Vec::from_iter(blocks.iter().map(|block| &block.key)));
    let mut hunks = Vec::new();
    for operation in lines::diff(&keys[0], &keys[1]) {
        if operation.tag() == DiffTag::Equal {
            continue;
        }
        let [old, new] = [(0, operation.old_range()), (1, operation.new_range())].map(|(version, range)| {
            let spans = blocks[version][range].iter().flat_map(|block| &block.lines);
            Vec::from_iter(spans.map(|span| source_line(versions[version].0, span)))
        });
        hunks.extend(differing_lines(&old, &new));
    }
    hunks
}

/// Returns the lines that differ, comparing their source text with no normalisation.
pub fn differing_lines(old: &[SourceLine], new: &[SourceLine]) -> Vec<Hunk> {
    let texts = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.text.as_str())));
    let operations = lines::diff(&texts[0], &texts[1]).into_iter();
    let differing = operations.filter(|operation| operation.tag() != DiffTag::Equal);
    differing
        .map(|operation| [old[operation.old_range()].to_vec(), new[operation.new_range()].to_vec()])
        .collect()
}

/// Returns a section's own heading and all of its lines.
pub fn all_lines((text, section): SectionInText) -> Vec<SourceLine> {
    let section = &text.sections[section];
    let heading = section.heading.iter().map(|heading| &heading.span);
    let spans = heading.chain(section.lines.iter().map(|line| &line.span));
    spans.map(|span| source_line(text, span)).collect()
}

/// Returns the first line of a section.
pub fn first_line((text, section): SectionInText) -> SourceLine {
    source_line(text, &text.sections[section].span)
}

/// Returns the number of differing lines. A changed line counts once.
pub fn count(hunks: &[Hunk]) -> usize {
    hunks.iter().map(|[old, new]| old.len().max(new.len())).sum()
}

/// Splits a section into blocks, starting with the enclosing headings and the section's own heading.
fn blocks_of((text, section): SectionInText) -> Vec<SourceBlock> {
    let heading = |heading: &sections::SectionHeading| SourceBlock {
        key: (format!("# {}", heading.text), true),
        lines: vec![heading.span.clone()],
    };
    let block = |lines: &[sections::SectionLine]| SourceBlock {
        key: (
            sections::unwrapped(lines),
            lines[0].relation_to_previous == LineRelation::Block,
        ),
        lines: lines.iter().map(|line| line.span.clone()).collect(),
    };
    let headings = identifying_headings(text, section).into_iter().map(heading);
    headings.chain(text.sections[section].blocks().map(block)).collect()
}

/// Returns the first line of a span.
fn source_line(text: &ParsedText, span: &Span) -> SourceLine {
    let source = &text.source.text;
    let line = lines::lines(source, span.clone()).next();
    let span = line.map_or(span.clone(), |line| line.span);
    SourceLine {
        number: text.line_number(span.start),
        text: source[span.clone()].trim_end_matches([' ', '\t']).to_owned(),
        span,
    }
}
