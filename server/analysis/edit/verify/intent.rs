//! Defines what each kind of plan is meant to change.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::steps::PlannedChanges;
use crate::analysis::compare::diff::{ChangeCause, ChangeKind, ComparisonOptions, SectionChange, SnapshotComparison};
use crate::analysis::compare::{ComparisonKind, Side};
use crate::analysis::index::generated;
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{self, RealPath, Reason, Tool};
use crate::syntax::Span;
use crate::syntax::glob::PatternIndex;
use crate::syntax::markdown::sections::{self, Section, SectionRole};
use crate::tools::Loader;

/// The intended effect of a plan.
pub enum Intent<'a> {
    /// Agents get what the source tool, whose rules are being synced, gets for the same files. They lose only generated
    /// text that the source tool no longer gets.
    Sync {
        source: &'static dyn Loader,
        /// The project without the files that were generated from the source tool.
        source_view: &'a View,
        /// The files whose present text may be lost: generated files, and files that `--force` would overwrite.
        replaced: &'a BTreeSet<RealPath>,
        /// The files that only update text that an earlier `sync` already gave a tool.
        refreshed: &'a BTreeSet<RealPath>,
    },
    /// The files outside the scope lose some sections of one document, and nothing else changes.
    Split {
        /// The path of the document that is split, and the paths of its hard links.
        document: &'a BTreeSet<RealPath>,
        /// The byte range of the sections that move.
        sections: Span,
        /// The patterns of the files that keep the sections.
        scope: &'a PatternIndex,
    },
    /// Text moves between documents, and each agent still gets every paragraph for every file for which it did.
    Unify {
        /// The files of which the user chose against some text or patterns, or that only pointed at another file.
        may_lose_text: &'a BTreeSet<RealPath>,
        /// The files that repeat a section on purpose, because a file in between overrides it or it has another title.
        overriding: &'a BTreeSet<RealPath>,
        /// A cache of the paragraphs of each text after the plan, by the text's id.
        received_after: RefCell<FxHashMap<usize, FxHashSet<String>>>,
    },
    /// Paths change in the text, and no file loses a section.
    Rename,
    /// Front matter changes, and with it the files that the edited documents govern.
    Fix(&'a PlannedChanges),
}

impl<'a> Intent<'a> {
    /// Returns the settings for comparing the project before and after the plan.
    pub(super) fn setup(&self) -> ComparisonOptions<'a> {
        let mut setup = ComparisonOptions::new(ComparisonKind::AcrossTools);
        match self {
            Self::Sync {
                source, source_view, ..
            } => {
                setup.reference = Some(Side {
                    view: source_view,
                    file_classes: FileClasses::with_start_folder_that_loads_most(*source),
                    is_before: true,
                });
            }
            Self::Split { scope, .. } => setup.scope = Some(scope),
            Self::Unify { .. } | Self::Rename | Self::Fix(_) => {}
        }
        setup
    }

    /// Whether the plan is meant to make `change` for the files of `group`, which is the index of a set of files that
    /// have the same chains.
    pub(super) fn allows(&self, revisions: &SnapshotComparison, change: &SectionChange, group: usize) -> bool {
        // A delivery is a document as one agent receives it. Version 0 is the snapshot before the plan, so a changed
        // section that is delivered in version 0 is one that the agent loses.
        let (comparison, delivery) = (&revisions.comparison, &change.delivery);
        let (document, is_loss) = (delivery.document(), change.snapshot_index == 0);
        let is_imported = matches!(delivery.entry.reason, Reason::Import { .. });
        match self {
            Self::Sync { replaced, .. } => {
                // Side 0 of the comparison is the source tool.
                let source_tool_has_section =
                    comparison.side_has_section(0, group, &delivery.excerpt(), change.section);
                let is_replaced = replaced.contains(&document.real);
                if is_loss {
                    return !source_tool_has_section && (is_replaced || is_imported);
                }
                let section_id = delivery.text.fingerprints().sections[change.section].id;
                let had_document = || {
                    let mut old_deliveries = comparison
                        .deliveries(revisions.agents[change.agent].sides[0], group)
                        .iter();
                    old_deliveries.any(|old_delivery| old_delivery.text.file == delivery.text.file)
                };
                // A document is copied whole, even where the source tool reads only its start.
                let is_truncated_by_source = || {
                    let mut truncated_deliveries = comparison
                        .deliveries(0, group)
                        .iter()
                        .filter(|source_delivery| source_delivery.entry.truncated_to_bytes.is_some());
                    truncated_deliveries
                        .any(|source_delivery| source_delivery.text.fingerprints().find(section_id).is_some())
                };
                source_tool_has_section || is_replaced && had_document() || is_truncated_by_source()
            }
            Self::Split {
                document: document_paths,
                sections,
                ..
            } => {
                let start = delivery.text.fingerprints().sections[change.section].span().start;
                let is_in_moved_sections = document_paths.contains(&document.real) && sections.contains(&start);
                // A file that the section imports moves with the section, unless a tool also loads that file directly
                // or `sync` generated it.
                let moves_with_section = || {
                    let mut documents_of_file = revisions.documents_by_file(0).of_file(&document.real).iter();
                    documents_of_file.all(|tool_document| tool_document.kind == model::Kind::Imported)
                        && generated::stamp_of(revisions.view(0), &document.real).is_none()
                };
                // The section may go from one imported `AGENTS.md` to another. That changes its context only if the new
                // file is imported after some text.
                let moves_to_leading_import = || {
                    matches!(&change.cause, Some(ChangeCause::MovedFromOtherImport(old)) if document_paths.contains(old))
                        && matches!(&delivery.entry.reason, Reason::Import { importer, span } if importer.text()[..span.start].trim().is_empty())
                };
                match comparison.partition.groups[group].is_in_scope {
                    true => moves_to_leading_import(),
                    false => is_loss && (is_in_moved_sections || is_imported && moves_with_section()),
                }
            }
            Self::Unify {
                may_lose_text,
                received_after,
                ..
            } => {
                let mut received_after = received_after.borrow_mut();
                let new_deliveries = comparison.deliveries(revisions.agents[change.agent].sides[1], group);
                let mut is_received = |paragraph: &str| {
                    new_deliveries.iter().any(|new| {
                        let paragraphs = || {
                            new.text
                                .parsed()
                                .sections
                                .iter()
                                .flat_map(Section::blocks)
                                .map(sections::unwrapped)
                                .collect()
                        };
                        received_after
                            .entry(new.text.id)
                            .or_insert_with(paragraphs)
                            .contains(paragraph)
                    })
                };
                let section = &delivery.text.parsed().sections[change.section];
                let is_replaced = may_lose_text.contains(&document.real)
                    || generated::stamp_of(revisions.view(0), &document.real).is_some();
                !is_loss
                    || is_replaced && (change.kind != ChangeKind::Lost || document.kind == model::Kind::Rule)
                    || !matches!(
                        section.role,
                        SectionRole::Text | SectionRole::Title | SectionRole::FileName
                    )
                    || section.blocks().all(|block| is_received(&sections::unwrapped(block)))
            }
            Self::Rename => change.kind != ChangeKind::Lost,
            Self::Fix(steps) => steps.allows(revisions, change, group),
        }
    }

    /// Whether it is acceptable that `tool` gets the same text from both of `files`.
    pub(super) fn allows_repeat(&self, tool: &Tool, files: &[RealPath; 2]) -> bool {
        match self {
            // If the source tool also reads another tool's files, it unavoidably reads the copies of its own rules.
            Self::Sync { source, refreshed, .. } => {
                source.tool() == tool || files.iter().any(|file| refreshed.contains(file))
            }
            Self::Unify { overriding, .. } => files.iter().any(|file| overriding.contains(file)),
            _ => false,
        }
    }
}
