//! Computes the identity of a section, on which every comparison is based.
//!
//! Two sections are the same if their headings, the headings above them and their normalised text are the same. The
//! document's title is not among the headings above. Nothing else makes two texts equal.

pub mod link_target;
mod parsed;

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, RandomState};
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxBuildHasher;

use crate::db::View;
use crate::model::{Document, Entry, RealPath, Source};
use crate::parallel;
use crate::syntax::markdown::links;
use crate::syntax::markdown::sections::{self, DriftIgnoreScope, Section, SectionRole};
use crate::syntax::{Span, front_matter, lines};

pub use link_target::{likeliest_target_path, link_target};
pub use parsed::ParsedText;

/// The identity of one section.
pub struct Fingerprint {
    /// A hash of the section's heading, the headings above it other than the document's title, and its text.
    pub id: u64,
    /// The id with the document's title among the headings. Adding a second top-level heading turns the title into an
    /// ordinary heading, and this id keeps the sections equal across that edit.
    pub id_with_title: u64,
    span: Range<u32>,
    /// What the section is in its document, such as front matter, the title or ordinary text.
    pub role: SectionRole,
    /// Whether the section is only a heading.
    pub is_only_heading: bool,
    /// What a `whichrules-ignore drift` comment exempts from `drift`: this section, or its whole document.
    pub drift_marker: Option<DriftIgnoreScope>,
}

/// The fingerprints of one text. They are small enough to keep for every document of a project.
#[derive(Default)]
pub struct Fingerprints {
    /// The fingerprint of each section, in the order of the text.
    pub sections: Box<[Fingerprint]>,
    /// Each section id in the text, with its index in `sections`. Sorted by id.
    index: Box<[(u64, u32)]>,
    /// The hash and the size in bytes of each paragraph, list item and code block, sorted by hash. Blocks are used to
    /// measure how similar two texts are, and never to decide that they are equal.
    pub blocks: Box<[(u64, u32)]>,
}

/// How much of a section an agent receives, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReceivedSectionBytes {
    /// Only this many bytes from the start of the section.
    Start(usize),
    Whole,
}

/// The part of one text that an agent receives.
#[derive(Clone)]
pub struct Excerpt {
    /// The fingerprints of the whole text.
    pub fingerprints: Rc<Fingerprints>,
    /// The byte range that the agent receives.
    pub span: Span,
}

impl Fingerprint {
    pub fn span(&self) -> Span {
        self.span.start as usize..self.span.end as usize
    }

    /// Whether the section is instruction text, rather than front matter, an import, or a bare heading that only names
    /// the file.
    pub fn is_instruction_text(&self) -> bool {
        match self.role {
            SectionRole::Text | SectionRole::Title => true,
            SectionRole::FileName => !self.is_only_heading,
            SectionRole::FrontMatter | SectionRole::Import => false,
        }
    }
}

impl Fingerprints {
    pub fn of(sections: &[Section]) -> Self {
        let (mut fingerprints, mut index, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        // For each section, the hash of the headings above its subsections: without the title, and with it.
        let mut heading_hashes: Vec<[u64; 2]> = Vec::new();
        for (section_index, section) in sections.iter().enumerate() {
            let parent_headings = section.parent.map_or([0; 2], |parent| heading_hashes[parent]);
            let with_own_heading = match &section.heading {
                Some(heading) => parent_headings.map(|above| keyed_hash((above, &heading.text))),
                None => parent_headings,
            };
            // A heading that only names the file, such as `# CLAUDE.md`, is left out of `id`. The hash 0 means no
            // heading.
            let id_headings = if section.role == SectionRole::FileName {
                [0, with_own_heading[1]]
            } else {
                with_own_heading
            };
            let is_title = matches!(section.role, SectionRole::Title | SectionRole::FileName);
            heading_hashes.push(if is_title {
                [0, with_own_heading[1]]
            } else {
                with_own_heading
            });

            let body = (!section.lines.is_empty()).then(|| keyed_hash(sections::unwrapped(&section.lines)));
            let ids = |body: Option<u64>| id_headings.map(|headings| keyed_hash((headings, body)));
            let [id, id_with_title] = ids(body);
            // A text that has a heading with a body also counts as having the bare heading.
            index.extend(
                [id, id_with_title]
                    .into_iter()
                    .chain(ids(None))
                    .map(|id| (id, section_index as u32)),
            );
            // The offsets fit in `u32`, since a document is far below 4 GiB.
            fingerprints.push(Fingerprint {
                id,
                id_with_title,
                span: section.span.start as u32..section.span.end as u32,
                role: section.role,
                is_only_heading: body.is_none(),
                drift_marker: section.drift_marker,
            });
            if fingerprints[section_index].is_instruction_text() {
                blocks.extend(section.blocks().filter_map(block_hash));
            }
        }
        index.sort_unstable();
        index.dedup();
        blocks.sort_unstable();
        blocks.dedup_by_key(|(hash, _)| *hash);
        Self {
            sections: fingerprints.into(),
            index: index.into(),
            blocks: blocks.into(),
        }
    }

    /// The index of the first section with this id.
    pub fn find(&self, id: u64) -> Option<usize> {
        let (found, section) = self.index.get(self.index.partition_point(|(other, _)| *other < id))?;
        (*found == id).then_some(*section as usize)
    }

    /// Returns each section id in the text, with its index in `sections`.
    pub fn ids(&self) -> impl Iterator<Item = (u64, usize)> {
        self.index.iter().map(|(id, section)| (*id, *section as usize))
    }

    pub fn has_block(&self, hash: u64) -> bool {
        self.blocks.binary_search_by_key(&hash, |(hash, _)| *hash).is_ok()
    }

    /// Whether the two texts share more than half of the blocks of the longer one.
    pub fn resemble(&self, other: &Self) -> bool {
        let shared = self.blocks.iter().filter(|(hash, _)| other.has_block(*hash));
        2 * shared.count() > self.blocks.len().max(other.blocks.len())
    }
}

impl Excerpt {
    /// Returns the excerpt that a chain entry gives its agent, in the form used to compare different tools.
    pub fn of(view: &View, entry: &Entry) -> Self {
        let document = &entry.document;
        let fingerprints = match reading_start(document) {
            0 => of_file(view, &document.real),
            start => ParsedText::from_offset(view, &document.real, start).fingerprints,
        };
        Self {
            fingerprints,
            span: received_span(entry),
        }
    }

    /// Returns how much of a section the excerpt contains, or `None` if the section is outside it.
    pub fn received_amount_of_section(&self, section: usize) -> Option<ReceivedSectionBytes> {
        let span = self.fingerprints.sections[section].span();
        match span.end <= self.span.end {
            _ if span.start < self.span.start || span.start >= self.span.end => None,
            true => Some(ReceivedSectionBytes::Whole),
            false => Some(ReceivedSectionBytes::Start(self.span.end - span.start)),
        }
    }

    /// The indexes of the sections that are instruction text, and that the agent receives at least in part.
    pub fn instruction_section_indexes(&self) -> impl Iterator<Item = usize> {
        let is_rule = |section: &usize| self.fingerprints.sections[*section].is_instruction_text();
        (0..self.fingerprints.sections.len())
            .filter(move |section| is_rule(section) && self.received_amount_of_section(*section).is_some())
    }

    /// Whether this excerpt contains at least as much of a section as `other` does. `section` is an index into the
    /// sections of `other`.
    pub fn covers_section(&self, other: &Self, section: usize) -> bool {
        other.is_section_covered(section, |id| {
            self.received_amount_of_section(self.fingerprints.find(id)?)
        })
    }

    /// Whether other texts contain at least as much of this excerpt's section at index `section` as the excerpt does.
    /// `amount_of` takes a section id, and returns how much of that section the other texts contain.
    pub fn is_section_covered(&self, section: usize, amount_of: impl Fn(u64) -> Option<ReceivedSectionBytes>) -> bool {
        let fingerprint = &self.fingerprints.sections[section];
        let needed_amount = if fingerprint.is_only_heading {
            Some(ReceivedSectionBytes::Start(0))
        } else {
            self.received_amount_of_section(section)
        };
        amount_of(fingerprint.id) >= needed_amount
            || fingerprint.id_with_title != fingerprint.id && amount_of(fingerprint.id_with_title) >= needed_amount
    }
}

/// Returns a file's memoised fingerprints. They leave out comments, so that different tools can be compared.
pub fn of_file(view: &View, file: &str) -> Rc<Fingerprints> {
    Rc::clone(&view.memo(file, compute_fingerprints))
}

fn compute_fingerprints(view: &View, file: &str) -> Rc<Fingerprints> {
    ParsedText::of_file(view, file).fingerprints
}

/// Computes the fingerprints of these files on other threads, while `work` goes on.
pub fn compute_during<'a, T>(view: &View, files: impl Iterator<Item = &'a RealPath>, work: impl FnOnce() -> T) -> T {
    let not_memoised: BTreeSet<&RealPath> = files
        .filter(|file| !view.is_memoised(file, compute_fingerprints))
        .collect();
    let sources: Vec<Rc<Source>> = not_memoised.into_iter().filter_map(|file| view.text(file)).collect();
    // Texts with links are skipped, since resolving a link needs the view, which other threads cannot use.
    let without_links = sources.iter().filter(|source| !links::may_have_links(&source.text));
    let texts: Vec<(&str, &str)> = without_links.map(|source| (&*source.real, &*source.text)).collect();
    let fingerprints = |(file, text): &(&str, &str)| {
        let options = sections::Options {
            file,
            keeps_comments: false,
            normalise_link: &|_| None,
        };
        Fingerprints::of(&sections::parse(text, 0, &options))
    };
    let (computed, result) = parallel::map_during(&texts, fingerprints, work);
    for ((file, _), fingerprints) in texts.iter().zip(computed) {
        view.memo_precomputed(file, compute_fingerprints, Rc::new(fingerprints));
    }
    result
}

/// Returns the offset to parse a document from. This is normally 0. If the document's tool and our parser disagree on
/// where the front matter ends, it is the offset at which the tool starts the body.
pub fn reading_start(document: &Document) -> usize {
    let text = document.text();
    let parser_agrees =
        document.body_start <= lines::after_bom(text) || document.body_start == front_matter::body_start(text);
    if parser_agrees { 0 } else { document.body_start }
}

/// Returns the byte range of a document that its agent receives. It ends at `usize::MAX` unless the tool cuts the document.
pub fn received_span(entry: &Entry) -> Span {
    let end = entry.truncated_to_bytes.and_then(|bytes| bytes.try_into().ok());
    entry.document.body_start..end.unwrap_or(usize::MAX)
}

/// Hashes with a random key, so that nobody can craft two sections with one id. Ids therefore differ between runs, and
/// no output may depend on their order.
fn keyed_hash(value: impl Hash) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(value)
}

/// Returns a block's hash and size. The hash ignores leading bullets and numbers.
/// Returns `None` for a block without words, such as the separator under a table's header row.
pub fn block_hash(block: &[sections::SectionLine]) -> Option<(u64, u32)> {
    let text = sections::unwrapped(block);
    let words = text.trim_start_matches(|character: char| !character.is_alphabetic());
    (!words.is_empty()).then(|| (FxBuildHasher.hash_one(words), text.len() as u32))
}
