//! Finds the other version of a section: what an old one became, or what a new one was.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Revisions;
use crate::analysis::compare::pairing::{Pairs, Place};
use crate::analysis::compare::texts::Text;
use crate::analysis::index::fingerprint::{self, Fingerprint, ParsedText};
use crate::model::{RealPath, Tool};
use crate::syntax::path;

/// The extensions of prose files. Text that moves to such a file is still in the project, even if no tool reads it.
const PROSE_EXTENSIONS: [&str; 5] = [".md", ".mdc", ".mdx", ".markdown", ".txt"];

/// A section of one of the comparison's texts.
#[derive(Clone)]
pub struct SectionRef {
    pub text: Rc<Text>,
    pub section: usize,
}

/// The old and the new version of each file that changed, with their sections paired.
pub struct Versions<'a> {
    revisions: &'a Revisions<'a>,
    keeps_comments: bool,
    changed: Vec<[Option<Rc<Text>>; 2]>,
    /// Indexes into `changed`, by the file's newest path.
    index_by_file: FxHashMap<RealPath, usize>,
    pairs: Pairs,
    /// For each snapshot, a few of the sections with each id, from any document. These are the holders of that id.
    holders: [OnceCell<FxHashMap<u64, Vec<SectionRef>>>; 2],
}

impl SectionRef {
    pub fn parsed(&self) -> (&ParsedText, usize) {
        (self.text.parsed(), self.section)
    }

    /// Returns the section's id, without and with the document's title.
    pub fn ids(&self) -> [u64; 2] {
        let fingerprint = &self.text.fingerprints().sections[self.section];
        [fingerprint.id, fingerprint.id_with_title]
    }

    /// Whether the two sections share an id.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.ids().iter().any(|id| other.ids().contains(id))
    }
}

impl<'a> Versions<'a> {
    pub fn new(revisions: &'a Revisions, keeps_comments: bool) -> Self {
        let is_prose_or_document = |file: &&String| {
            PROSE_EXTENSIONS
                .iter()
                .any(|ending| path::ends_with_any_case(file, ending))
                || (0..2).any(|version| !revisions.readings(version).of_file(file).is_empty())
        };
        let mut by_file = BTreeMap::<RealPath, [Option<Rc<Text>>; 2]>::new();
        for file in revisions.changes.paths.iter().filter(is_prose_or_document) {
            for version in 0..2 {
                if let Some(text) = read(revisions, version, file, keeps_comments) {
                    let versions = by_file.entry(text.file.clone()).or_default();
                    versions[version] = Some(text);
                }
            }
        }
        by_file.retain(|_, [old, new]| {
            old.as_ref()
                .zip(new.as_ref())
                .is_none_or(|(old, new)| !Rc::ptr_eq(old, new))
        });
        let index_by_file = by_file.keys().cloned().zip(0..).collect();
        let changed: Vec<_> = by_file.into_values().collect();
        let parsed = changed
            .iter()
            .map(|texts| texts.each_ref().map(|text| text.as_deref().map(Text::parsed)));
        Self {
            pairs: Pairs::of(&parsed.collect::<Vec<_>>()),
            revisions,
            keeps_comments,
            changed,
            index_by_file,
            holders: Default::default(),
        }
    }

    pub fn has_changed(&self, text: &Text) -> bool {
        self.index_by_file.contains_key(&text.file)
    }

    /// Returns the other version of a section of the old snapshot (0) or the new one (1).
    pub fn partner(&self, version: usize, wanted: &SectionRef) -> Option<SectionRef> {
        let Some(&document) = self.index_by_file.get(&wanted.text.file) else {
            return Some(wanted.clone());
        };
        let paired = self.changed[document][version].as_ref()?;
        // Tools may disagree on where the front matter ends. `wanted` may then come from a different parse than the one
        // that was paired, so its section is looked up by id.
        let section = match Rc::ptr_eq(paired, &wanted.text) {
            true => wanted.section,
            false => paired.fingerprints().find(wanted.ids()[0])?,
        };
        let other = self.pairs.partner(version, Place { document, section })?;
        Some(SectionRef {
            text: self.changed[other.document][1 - version].clone()?,
            section: other.section,
        })
    }

    /// Finds an identical section in any document of a snapshot, preferring a document that `tool` knows of.
    pub fn holder(&self, version: usize, wanted: &SectionRef, tool: &Tool) -> Option<SectionRef> {
        /// The most holders kept for one id, since a section may be in every document.
        const MAX_HOLDERS: usize = 16;
        let readings = self.revisions.readings(version);
        // A deleted bare heading is removed rather than lost, even if another document has the same heading.
        let is_indexed = |found: &Fingerprint| found.is_rule() && (version == 0 || !found.is_empty);
        let holders = self.holders[version].get_or_init(|| {
            let mut holders = FxHashMap::<u64, Vec<SectionRef>>::default();
            let files: BTreeSet<&RealPath> = readings.files().collect();
            let texts = files
                .into_iter()
                .filter_map(|file| read(self.revisions, version, file, self.keeps_comments));
            for text in texts {
                let sections = text.fingerprints().sections.iter().enumerate();
                for (section, fingerprint) in sections.filter(|(_, found)| is_indexed(found)) {
                    let known = holders.entry(fingerprint.id).or_default();
                    let text = text.clone();
                    known.extend((known.len() < MAX_HOLDERS).then_some(SectionRef { text, section }));
                }
            }
            holders
        });
        let mut candidates = holders.get(&wanted.ids()[0])?.iter();
        let is_found_by_tool = |holder: &&SectionRef| readings.by(tool, &holder.text.file).is_some();
        let has_same_file_name = |holder: &&SectionRef| path::name(&holder.text.file) == path::name(&wanted.text.file);
        let preferred = candidates
            .clone()
            .find(is_found_by_tool)
            .or_else(|| candidates.clone().find(has_same_file_name));
        preferred.or(candidates.next()).cloned()
    }
}

/// Reads a file of a snapshot. Returns `None` unless `file` is the real path of a file there.
fn read(revisions: &Revisions, version: usize, file: &str, keeps_comments: bool) -> Option<Rc<Text>> {
    let view = revisions.view(version);
    view.locate(file).ok().filter(|end| end.real.as_str() == file)?;
    let readings = revisions.readings(version).of_file(file).iter();
    let start = readings.map(|reading| fingerprint::reading_start(reading)).max();
    let texts = &revisions.comparison.texts;
    Some(texts.get(ParsedText::read(view, file), start.unwrap_or(0), keeps_comments))
}
