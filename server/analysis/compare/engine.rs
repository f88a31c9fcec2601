//! The comparison engine, which finds the sections that some sides give to a group of files and others do not.
//!
//! A group is a set of files that have the same chain on every side. Parameters named `side` and `group` are indexes
//! into the sides and groups of the [`Partition`].

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Partition;
use super::texts::{Text, Texts};
use crate::analysis::index::fingerprint::{self, Excerpt, Fingerprint, ParsedText, ReceivedSectionBytes};
use crate::model::{Chain, Document, Entry, Extent, Kind};
use crate::syntax::Span;
use crate::syntax::markdown::sections::SectionRole;

/// The kind of sides that a comparison has, which decides what text is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum ComparisonKind {
    /// A comparison of the same tool in two snapshots. All text that the tool passes to its model is compared.
    SameTool,
    /// Different tools. Comments and front matter are not compared, since only some tools pass them to the model.
    AcrossTools,
}

/// The choice of which document a difference names when several contain the section.
#[derive(Clone, Copy, PartialEq)]
pub enum Attribution {
    /// Every document that contains the section gets a difference.
    EveryDocumentWithSection,
    /// Only the document with the widest scope gets a difference. The longest document wins a tie.
    OnlyWidestScopedDocument,
}

/// A bit set of sides. Each bit is a position in the `sides` argument of [`Comparison::differences`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SideSet(u64);

/// A document as one side gives it to the model for some files: its chain entry, its text and the range that is loaded.
#[derive(Clone)]
pub struct Delivery {
    pub entry: Entry,
    pub text: Rc<Text>,
    /// The byte range of the document that the model receives.
    span: Span,
}

/// Sections of one document that some sides give to some files, and others do not.
pub struct Difference {
    pub delivery: Delivery,
    /// How narrowly the document is scoped for these files, such as everywhere or by folder.
    pub extent: Extent,
    /// Indexes into the sections of the delivery's text.
    pub sections: Vec<usize>,
    /// The sides that give the sections.
    pub sides_with_text: SideSet,
    /// The sides that do not give the sections.
    pub sides_without_text: SideSet,
    /// The groups of files that are affected, as indexes into the `groups` of the comparison's partition.
    pub groups: Vec<usize>,
}

/// A comparison of any number of sides on one partition of the files.
pub struct Comparison {
    pub partition: Partition,
    pub texts: Texts,
    pub kind: ComparisonKind,
    /// The documents that each side gives to the model, indexed by side and then by file class.
    received: Vec<Vec<OnceCell<Received>>>,
    /// The text of each document, keyed by the document's address. The partition keeps the documents alive.
    text_of_document: RefCell<FxHashMap<*const Document, Rc<Text>>>,
}

/// Everything that one side gives the files of one class.
struct Received {
    deliveries: Vec<Delivery>,
    /// The key of each delivery, for quick membership tests.
    keys: FxHashSet<DeliveryKey>,
    /// The loaded part of each delivery, computed on first use.
    excerpts: OnceCell<Vec<Excerpt>>,
    /// How much of each section the model receives, by section id. This index is built only for long chains.
    amounts: OnceCell<FxHashMap<u64, ReceivedSectionBytes>>,
}

/// The [`Text::id`] of a document, and the byte range of it that the model receives.
type DeliveryKey = (usize, Span);

impl SideSet {
    pub fn has(self, position: usize) -> bool {
        self.0 & (1 << position) != 0
    }

    fn add(&mut self, position: usize) {
        self.0 |= 1 << position;
    }
}

impl Delivery {
    pub fn document(&self) -> &Rc<Document> {
        &self.entry.document
    }

    /// Returns the part of the document that the model receives.
    pub fn excerpt(&self) -> Excerpt {
        Excerpt {
            fingerprints: self.text.fingerprints().clone(),
            span: self.span.clone(),
        }
    }

    fn key(&self) -> DeliveryKey {
        (self.text.id, self.span.clone())
    }
}

impl Received {
    /// Whether the deliveries contain at least as much of the section at index `section` of `other` as `other` itself
    /// does. A size limit can cut a section short.
    fn holds(&self, other: &Excerpt, section: usize) -> bool {
        /// The longest chain for which searching each document is cheaper than building an index.
        const SHORT_CHAIN: usize = 16;
        let excerpts = self
            .excerpts
            .get_or_init(|| self.deliveries.iter().map(Delivery::excerpt).collect());
        if excerpts.len() <= SHORT_CHAIN {
            return excerpts.iter().any(|excerpt| excerpt.covers_section(other, section));
        }
        let amounts = self.amounts.get_or_init(|| {
            let mut amounts = FxHashMap::<u64, ReceivedSectionBytes>::default();
            for excerpt in excerpts {
                for (id, section) in excerpt.fingerprints.ids() {
                    if let Some(amount) = excerpt.received_amount_of_section(section) {
                        let largest = amounts.entry(id).or_insert(amount);
                        *largest = amount.max(*largest);
                    }
                }
            }
            amounts
        });
        other.is_section_covered(section, |id| amounts.get(&id).copied())
    }
}

impl Comparison {
    pub fn new(partition: Partition, texts: Texts, basis: ComparisonKind) -> Self {
        let empty_cells = |class_count| std::iter::repeat_with(OnceCell::new).take(class_count).collect();
        Self {
            received: partition.class_counts().map(empty_cells).collect(),
            partition,
            texts,
            kind: basis,
            text_of_document: RefCell::default(),
        }
    }

    /// Finds the differences among up to 64 of the partition's sides.
    ///
    /// A side whose snapshot does not have a group's files is left out of the comparison for that group.
    pub fn differences(&self, sides: &[usize], attribution: Attribution) -> Vec<Difference> {
        let (mut differences, mut index_by_key) = (Vec::<Difference>::new(), FxHashMap::default());
        for groups in self.groups_by_classes(sides) {
            for difference in self.differences_in_group(sides, groups[0], attribution) {
                let key = (
                    difference.delivery.key(),
                    difference.sides_with_text,
                    difference.sides_without_text,
                    difference.sections.clone(),
                );
                let index = *index_by_key.entry(key).or_insert(differences.len());
                differences.extend((index == differences.len()).then_some(difference));
                differences[index].groups.extend(&groups);
            }
        }
        differences.sort_by(|a, b| a.delivery.document().path.cmp(&b.delivery.document().path));
        differences
    }

    /// Returns the documents that a side gives to a group's files.
    pub fn deliveries(&self, side: usize, group: usize) -> &[Delivery] {
        self.received(side, group).map_or(&[], |received| &received.deliveries)
    }

    /// Whether a side gives a group's files at least as much of a section as `excerpt` has, from whichever document.
    pub fn side_has_section(&self, side: usize, group: usize, excerpt: &Excerpt, section: usize) -> bool {
        self.received(side, group)
            .is_some_and(|received| received.holds(excerpt, section))
    }

    /// Returns the indexes of the delivery's sections that are compared, which depends on the [`ComparisonKind`].
    pub fn compared_sections(&self, delivery: &Delivery) -> Vec<usize> {
        let is_compared = |section: &Fingerprint| match (self.kind, section.role) {
            // A change to a rule's front matter already shows in the files that the rule applies to.
            (ComparisonKind::SameTool, SectionRole::FrontMatter) => delivery.document().kind != Kind::Rule,
            // To a tool that does not follow it, an import is a line like any other.
            (ComparisonKind::SameTool, SectionRole::Import) => delivery.document().imports.is_empty(),
            // Otherwise skip front matter, imports, and a heading that only names the file.
            _ => section.is_instruction_text(),
        };
        let excerpt = delivery.excerpt();
        let sections = excerpt.fingerprints.sections.iter().enumerate();
        let compared = sections
            .filter(|(index, section)| is_compared(section) && excerpt.received_amount_of_section(*index).is_some());
        compared.map(|(index, _)| index).collect()
    }

    /// Partitions the group indexes into lists whose groups have the same file class on each of `sides`. Comparing the
    /// first group of a list gives the result for the whole list.
    pub fn groups_by_classes(&self, sides: &[usize]) -> Vec<Vec<usize>> {
        let (mut combined, mut index_by_classes) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
        for group in 0..self.partition.groups.len() {
            let classes = sides.iter().map(|side| self.partition.class_number(*side, group));
            let index = *index_by_classes
                .entry(classes.collect::<Vec<_>>())
                .or_insert(combined.len());
            combined.resize_with(combined.len().max(index + 1), Vec::new);
            combined[index].push(group);
        }
        combined
    }

    fn differences_in_group(&self, sides: &[usize], group: usize, attribution: Attribution) -> Vec<Difference> {
        let with_chain = |(position, side): (usize, &usize)| {
            Some((
                position,
                self.received(*side, group)?,
                &self.partition.class(*side, group)?.chain,
            ))
        };
        let present_sides: Vec<(usize, &Received, &Chain)> = sides.iter().enumerate().filter_map(with_chain).collect();
        // Only a delivery that some side lacks can contain a differing section.
        let (mut candidates, mut seen_keys) = (Vec::new(), FxHashSet::default());
        for (_, received, chain) in &present_sides {
            for delivery in &received.deliveries {
                let key = delivery.key();
                if present_sides.iter().any(|(_, other, _)| !other.keys.contains(&key)) && seen_keys.insert(key) {
                    candidates.push((chain.extent_of(&delivery.entry), delivery));
                }
            }
        }
        candidates.sort_by_key(|(extent, delivery)| (*extent, Reverse(delivery.document().body_text().len())));

        let (mut differences, mut seen_sections) = (Vec::<Difference>::new(), FxHashSet::default());
        for (extent, delivery) in candidates {
            let (excerpt, key, first_of_delivery) = (delivery.excerpt(), delivery.key(), differences.len());
            for section in self.compared_sections(delivery) {
                let (mut holding, mut lacking) = (SideSet::default(), SideSet::default());
                for (position, received, _) in &present_sides {
                    match received.keys.contains(&key) || received.holds(&excerpt, section) {
                        true => holding.add(*position),
                        false => lacking.add(*position),
                    }
                }
                let id = excerpt.fingerprints.sections[section].id;
                let mut is_already_reported =
                    || attribution == Attribution::OnlyWidestScopedDocument && !seen_sections.insert((id, lacking));
                if lacking == SideSet::default() || is_already_reported() {
                    continue;
                }
                match differences[first_of_delivery..]
                    .iter_mut()
                    .find(|difference| difference.sides_without_text == lacking)
                {
                    Some(difference) => difference.sections.push(section),
                    None => differences.push(Difference {
                        delivery: delivery.clone(),
                        extent,
                        sections: vec![section],
                        sides_with_text: holding,
                        sides_without_text: lacking,
                        groups: Vec::new(),
                    }),
                }
            }
        }
        differences
    }

    fn received(&self, side: usize, group: usize) -> Option<&Received> {
        let cell = &self.received[side][self.partition.class_number(side, group)?];
        let chain = &self.partition.class(side, group)?.chain;
        Some(cell.get_or_init(|| {
            let deliver = |entry: &Entry| Delivery {
                entry: entry.clone(),
                text: self.text_of(&entry.document, chain, side),
                span: fingerprint::received_span(entry),
            };
            let deliveries: Vec<Delivery> = chain.documents.iter().map(deliver).collect();
            Received {
                keys: deliveries.iter().map(Delivery::key).collect(),
                deliveries,
                excerpts: OnceCell::new(),
                amounts: OnceCell::new(),
            }
        }))
    }

    fn text_of(&self, document: &Rc<Document>, chain: &Chain, side: usize) -> Rc<Text> {
        let read = || {
            let view = self.texts.view(self.partition.is_before(side));
            let source = document.contents.clone();
            let source = source.unwrap_or_else(|| ParsedText::read(view, &document.real));
            let keeps_comments = self.kind == ComparisonKind::SameTool && !chain.tool.removes_comments;
            self.texts
                .get(source, fingerprint::reading_start(document), keeps_comments)
        };
        // The whichrules hook gives an agent other tools' documents. Such a document is not cached, because its own
        // tool and this chain's tool may treat comments differently.
        if document.tool != chain.tool {
            return read();
        }
        let mut cache = self.text_of_document.borrow_mut();
        cache.entry(Rc::as_ptr(document)).or_insert_with(read).clone()
    }
}
