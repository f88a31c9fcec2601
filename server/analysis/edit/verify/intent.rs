//! Defines what each kind of plan is meant to change.

use std::collections::BTreeSet;

use super::steps::Steps;
use crate::analysis::compare::diff::{Kind, Revisions, SectionChange, Setup};
use crate::analysis::compare::{Basis, Side};
use crate::analysis::index::generated;
use crate::analysis::resolve::file_classes::FileClasses;
use crate::db::View;
use crate::model::{self, RealPath, Reason, Tool};
use crate::syntax::Span;
use crate::syntax::glob::PatternIndex;
use crate::tools::Loader;

/// The intended effect of a plan.
pub enum Intent<'a> {
    /// Agents get what the source tool gets for the same files. They lose only generated text that the source tool no
    /// longer gets.
    Sync {
        source: &'static dyn Loader,
        /// The project without the files that were generated from the source tool.
        source_view: &'a View,
        /// The files whose present text may be lost: generated ones, and those in a conflict.
        replaced: &'a BTreeSet<RealPath>,
        /// The files that only bring up to date what an earlier `sync` gave a tool.
        refreshed: &'a BTreeSet<RealPath>,
    },
    /// The files outside the scope lose some sections of one document, and nothing else changes.
    Split {
        /// The document, under each of its names.
        document: &'a BTreeSet<RealPath>,
        sections: Span,
        scope: &'a PatternIndex,
    },
    /// Paths change in the text, and no file loses a section.
    Rename,
    /// Front matter changes, and with it the files that the edited documents govern.
    Fix(&'a Steps),
}

impl<'a> Intent<'a> {
    pub(super) fn setup(&self) -> Setup<'a> {
        let mut setup = Setup::new(Basis::AcrossTools);
        match self {
            Self::Sync {
                source, source_view, ..
            } => {
                setup.reference = Some(Side {
                    view: source_view,
                    file_classes: FileClasses::at_widest(*source),
                    is_before: true,
                });
            }
            Self::Split { scope, .. } => setup.scope = Some(scope),
            Self::Rename | Self::Fix(_) => {}
        }
        setup
    }

    /// Whether the plan is meant to make this change for a group's files.
    pub(super) fn allows(&self, revisions: &Revisions, change: &SectionChange, group: usize) -> bool {
        let (comparison, delivery) = (&revisions.comparison, &change.delivery);
        let (document, is_loss) = (delivery.document(), change.version == 0);
        let is_imported = matches!(delivery.entry.reason, Reason::Import { .. });
        match self {
            Self::Sync { replaced, .. } => {
                let source_gets_it = comparison.holds(0, group, &delivery.excerpt(), change.section);
                let is_replaced = replaced.contains(&document.real);
                if is_loss {
                    return !source_gets_it && (is_replaced || is_imported);
                }
                let id = delivery.text.fingerprints().sections[change.section].id;
                let had_document = || {
                    let mut earlier = comparison
                        .deliveries(revisions.agents[change.agent].sides[0], group)
                        .iter();
                    earlier.any(|earlier| earlier.text.file == delivery.text.file)
                };
                // A document is copied whole, even where the source tool reads only its start.
                let is_truncated_by_source = || {
                    let mut truncated = comparison
                        .deliveries(0, group)
                        .iter()
                        .filter(|source_delivery| source_delivery.entry.loaded_bytes.is_some());
                    truncated.any(|source_delivery| source_delivery.text.fingerprints().find(id).is_some())
                };
                source_gets_it || is_replaced && had_document() || is_truncated_by_source()
            }
            Self::Split {
                document: names,
                sections,
                ..
            } => {
                let start = delivery.text.fingerprints().sections[change.section].span().start;
                let is_moved = names.contains(&document.real) && sections.contains(&start);
                // The section's imports go with it, unless they have their own scope, like another tool's root file.
                let moves_with_section = || {
                    let mut readings = revisions.readings(0).of_file(&document.real).iter();
                    readings.all(|reading| reading.kind == model::Kind::Imported)
                        && generated::stamp_of(revisions.view(0), &document.real).is_none()
                };
                is_loss
                    && !comparison.partition.groups[group].is_in_scope
                    && (is_moved || is_imported && moves_with_section())
            }
            Self::Rename => change.kind != Kind::Lost,
            Self::Fix(steps) => steps.allows(revisions, change, group),
        }
    }

    /// Whether the plan is meant to let a tool get the same text from these two files.
    pub(super) fn allows_repeat(&self, tool: &Tool, files: &[RealPath; 2]) -> bool {
        match self {
            // A source tool that also reads the target's files cannot be kept from reading its own copies.
            Self::Sync { source, refreshed, .. } => {
                source.tool() == tool || files.iter().any(|file| refreshed.contains(file))
            }
            _ => false,
        }
    }
}
