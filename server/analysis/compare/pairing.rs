//! Pairs each section in the old version of some documents with the corresponding section in the new version.
//!
//! Similarity only decides which sections are shown side by side. Two similar sections still count as different.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::DiffTag;

use crate::analysis::index::fingerprint::ParsedText;
use crate::syntax::lines;
use crate::syntax::markdown::sections::{self, SectionRole};

/// The most candidates that one section is compared with word by word.
const MAX_WORD_COMPARISONS: usize = 32;

/// The old and the new version of a document. One of them may not exist.
pub type VersionPair<'a> = [Option<&'a ParsedText>; 2];

/// The position of a section: the index of its document, and its index within that document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionPosition {
    pub document: usize,
    pub section: usize,
}

/// The partner of each section, which is the corresponding section in the other version.
///
/// The table is indexed by version (0 for old, 1 for new), then by document, then by section.
pub struct Pairs([Vec<Vec<Option<SectionPosition>>>; 2]);

/// A section that is still to be paired.
#[derive(Clone, Copy)]
struct UnpairedSection<'a> {
    place: SectionPosition,
    text: &'a ParsedText,
}

impl Pairs {
    /// Pairs the sections of `documents`, using the strongest evidence first.
    pub fn of(documents: &[VersionPair]) -> Self {
        let empty_table = |version: usize| {
            let no_partners =
                |versions: &VersionPair| vec![None; versions[version].map_or(0, |text| text.sections.len())];
            documents.iter().map(no_partners).collect()
        };
        let mut pairs = Self([empty_table(0), empty_table(1)]);
        let accept_all = |_: UnpairedSection, _: UnpairedSection| true;
        // A key that includes the document's index pairs sections only within that document.
        pairs.pair_by(
            documents,
            |candidate| Some((candidate.place.document, candidate.ids()[0])),
            accept_all,
        );
        pairs.pair_by(
            documents,
            |candidate| Some((candidate.place.document, candidate.ids()[1])),
            accept_all,
        );
        // Across documents only sections with text are paired, since unrelated documents often share a heading.
        pairs.pair_by(
            documents,
            |candidate| candidate.has_text().then(|| candidate.ids()[0]),
            accept_all,
        );
        pairs.pair_by(
            documents,
            |candidate| candidate.has_text().then(|| candidate.ids()[1]),
            accept_all,
        );
        pairs.pair_by(
            documents,
            |candidate| Some((candidate.place.document, candidate.headings())),
            accept_all,
        );
        pairs.pair_by(
            documents,
            |candidate| Some((candidate.place.document, candidate.body()?)),
            accept_all,
        );
        pairs.pair_by(
            documents,
            |candidate| candidate.is_title().then_some(candidate.place.document),
            accept_all,
        );
        pairs.pair_by(documents, |candidate| candidate.body(), accept_all);
        pairs.pair_by(documents, |candidate| Some(candidate.place.document), is_similar);
        pairs.pair_by(documents, |candidate| candidate.heading(), is_similar);
        pairs
    }

    /// Returns the section that is paired with the one at `place` in the old (0) or new (1) `version`.
    pub fn partner(&self, version: usize, place: SectionPosition) -> Option<SectionPosition> {
        self.0[version][place.document][place.section]
    }

    /// Pairs each unpaired old section with the first unpaired new section that has the same `key` and passes
    /// `accepts`. A section whose key is `None` is skipped.
    fn pair_by<'a, Key: Eq + Hash>(
        &mut self,
        documents: &[VersionPair<'a>],
        key: impl Fn(UnpairedSection<'a>) -> Option<Key>,
        accepts: impl Fn(UnpairedSection, UnpairedSection) -> bool,
    ) {
        let [old, new] = [0, 1].map(|version| self.unpaired_sections(documents, version));
        let mut new_by_key = FxHashMap::<Key, VecDeque<UnpairedSection>>::default();
        for candidate in new.into_iter().filter(|_| !old.is_empty()) {
            if let Some(key) = key(candidate) {
                new_by_key.entry(key).or_default().push_back(candidate);
            }
        }
        for candidate in old {
            let Some(queue) = key(candidate).and_then(|key| new_by_key.get_mut(&key)) else {
                continue;
            };
            let mut nearest = queue.iter().take(MAX_WORD_COMPARISONS);
            let position = nearest.position(|other| accepts(candidate, *other));
            if let Some(UnpairedSection { place, .. }) = position.and_then(|position| queue.remove(position)) {
                self.0[0][candidate.place.document][candidate.place.section] = Some(place);
                self.0[1][place.document][place.section] = Some(candidate.place);
            }
        }
    }

    fn unpaired_sections<'a>(&self, documents: &[VersionPair<'a>], version: usize) -> Vec<UnpairedSection<'a>> {
        let mut unpaired = Vec::new();
        for (document, partners) in self.0[version].iter().enumerate() {
            for section in (0..partners.len()).filter(|section| partners[*section].is_none()) {
                let place = SectionPosition { document, section };
                unpaired.extend(documents[document][version].map(|text| UnpairedSection { place, text }));
            }
        }
        unpaired
    }
}

impl<'a> UnpairedSection<'a> {
    fn section(self) -> &'a sections::Section {
        &self.text.sections[self.place.section]
    }

    /// Returns two hashes of the section's headings and text: without the document's title, and with it.
    fn ids(self) -> [u64; 2] {
        let fingerprint = &self.text.fingerprints.sections[self.place.section];
        [fingerprint.id, fingerprint.id_with_title]
    }

    fn has_text(self) -> bool {
        self.is_instruction_text() && !self.section().lines.is_empty()
    }

    /// Whether the section is instruction text, rather than front matter, an import or a heading that only names the
    /// file.
    fn is_instruction_text(self) -> bool {
        self.text.fingerprints.sections[self.place.section].is_instruction_text()
    }

    fn is_title(self) -> bool {
        matches!(self.section().role, SectionRole::Title | SectionRole::FileName)
    }

    fn heading(self) -> Option<&'a str> {
        Some(&self.section().heading.as_ref()?.text)
    }

    /// Returns the headings that identify the section, whether it is front matter, and whether it is an import.
    ///
    /// Front matter, imports and the text above the first heading all lack headings, so only the role tells them apart.
    fn headings(self) -> (Vec<&'a str>, bool, bool) {
        let headings = identifying_headings(self.text, self.place.section).into_iter();
        let role = self.section().role;
        (
            headings.map(|heading| heading.text.as_str()).collect(),
            role == SectionRole::FrontMatter,
            role == SectionRole::Import,
        )
    }

    /// Returns the section's text without its heading, and without line breaks inside paragraphs.
    fn body(self) -> Option<String> {
        self.has_text().then(|| sections::unwrapped(&self.section().lines))
    }
}

/// Returns the headings that enclose a section, outermost first, ending with its own.
///
/// The document's title is included only for the title's own section, and a heading that only names the file never is.
pub fn identifying_headings(text: &ParsedText, section: usize) -> Vec<&sections::SectionHeading> {
    let is_identifying = |index: &usize| match text.sections[*index].role {
        SectionRole::FileName => false,
        SectionRole::Title => *index == section,
        _ => true,
    };
    let ancestry = sections::ancestry(&text.sections, section).filter(is_identifying);
    let mut headings: Vec<_> = ancestry.flat_map(|index| &text.sections[index].heading).collect();
    headings.reverse();
    headings
}

fn is_similar(one: UnpairedSection, other: UnpairedSection) -> bool {
    one.is_instruction_text() && other.is_instruction_text() && share_most_words(one.section(), other.section())
}

/// Whether two sections have more than half of their words in common. Only the start of a long section is read.
pub fn share_most_words(one: &sections::Section, other: &sections::Section) -> bool {
    /// The number of words that are read from the start of each section.
    const MAX_WORDS: usize = 200;
    let [one, other] = [one, other].map(|section| {
        let lines = section.lines.iter().map(|line| line.text.as_str());
        let words = section.title().into_iter().chain(lines).flat_map(str::split_whitespace);
        words
            .filter(|word| *word != "-")
            .take(MAX_WORDS)
            .collect::<FxHashSet<_>>()
    });
    2 * one.intersection(&other).count() > one.len().max(other.len())
}

/// Finds the sections that both versions have, but in a different order or a different number of times.
///
/// Only the sections in `compared` count. Returns their indexes in the old version and in the new.
pub fn reordered(versions: [&ParsedText; 2], compared: [Vec<usize>; 2]) -> [Vec<usize>; 2] {
    let id = |version: usize, section: &usize| versions[version].fingerprints.sections[*section].id;
    let ids_by_version =
        [0, 1].map(|version| FxHashSet::from_iter(compared[version].iter().map(|section| id(version, section))));
    let common_sections = [0, 1].map(|version| {
        let is_in_both = |section: &&usize| ids_by_version[1 - version].contains(&id(version, section));
        Vec::from_iter(compared[version].iter().filter(is_in_both).copied())
    });
    let [old, new] =
        [0, 1].map(|version| Vec::from_iter(common_sections[version].iter().map(|section| id(version, section))));
    let mut moved = [Vec::new(), Vec::new()];
    for operation in lines::diff(&old, &new) {
        if operation.tag() != DiffTag::Equal {
            moved[0].extend(&common_sections[0][operation.old_range()]);
            moved[1].extend(&common_sections[1][operation.new_range()]);
        }
    }
    moved
}
