//! Finds where a project's agents differ: text that only some get (gaps), copies that are no longer equal (drifted
//! copies), and text that loads twice.

mod gaps;
pub mod losses;
pub mod one_path;
pub mod skills;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::duplicates::{self, BlockIndex, Duplicates, ReportedCopies, co_loaded};
use super::{Comparison, ComparisonKind, FileSummary, Partition, Texts};
use crate::analysis::finding::Finding;
use crate::analysis::index::inventory::{self, Inventory};
use crate::analysis::index::privacy;
use crate::analysis::resolve::absence::DocumentsByRealFile;
use crate::analysis::resolve::file_classes::{Class, Detection, FileClasses};
use crate::db::View;
use crate::model::{Private, Tool};
use crate::tools::{self, Loader, Role};

pub use gaps::{Gap, GapCause};

/// The differences between a project's agents.
pub struct Drift {
    /// The project without anyone's personal documents.
    pub view: Rc<View>,
    /// The tools that were compared, each with whether the project has a marker of that tool.
    pub tools: Vec<(&'static Tool, bool)>,
    /// The text that some agents get for a file and others do not.
    pub gaps: Vec<Gap>,
    /// The skills that some agents list and others do not.
    pub skill_gaps: Vec<skills::SkillGap>,
    pub duplicates: Duplicates,
    /// The number of rules that no tool loads automatically.
    pub unloaded_rule_count: usize,
    /// The project's files, in groups that have the same chain on every side.
    partition: Partition,
    /// The number of the partition's sides whose agent starts at the root. These sides come first.
    root_sides: usize,
}

impl Drift {
    pub fn of(view: &Rc<View>) -> Self {
        // Personal documents are dropped, because a personal document can stop a tool from loading one of the team's.
        // Git-ignored documents are kept, because generated files are often ignored. They too are dropped if the view
        // is guarded, which means that it refuses to read private files because other people will see the report.
        let (view, _) = privacy::view_without_private(view, |_, why| {
            view.refuses_private_files() || why == Private::PersonalName
        });
        let ids_in_use = inventory::tools_in_use(&view);
        let loaders: Vec<&dyn Loader> = (tools::ALL.iter().copied())
            .filter(|loader| ids_in_use.contains(loader.tool().id))
            .collect();
        // Each side is a tool and whether its agent starts at the root. A tool that reads a folder file only when
        // started in that folder gets a second side, which starts in the nearest folder with documents.
        let sides_at_root = loaders.iter().map(|loader| (*loader, true));
        let loaders_started_in_folders = loaders.iter().filter(|loader| loader.needs_start_in_folder());
        let sides: Vec<(&dyn Loader, bool)> = sides_at_root
            .chain(loaders_started_in_folders.map(|loader| (*loader, false)))
            .collect();
        let file_classes = |(loader, starts_at_root): &(&'static dyn Loader, bool)| match starts_at_root {
            true => FileClasses::where_active_or_implied(*loader),
            false => FileClasses::where_active_or_implied(*loader).started_in_nearest_document_folder(),
        };
        let partition = Partition::of_tools(
            &view,
            sides.iter().map(file_classes).collect(),
            &view.walked_folders().folders,
        );

        let inventory = Inventory::of_project_and_extra_folders(&view, []);
        let documents_by_file = DocumentsByRealFile::of(&inventory);
        let index = BlockIndex::of(&view, documents_by_file.files());
        let mut duplicates = duplicates::find_in_co_loaded(
            &view,
            &index,
            co_loaded::document_sets_in_partition(&view, &partition).iter(),
        );
        let comparison = Comparison::new(
            partition,
            Texts::new(&view, &view, BTreeMap::new()),
            ComparisonKind::AcrossTools,
        );
        let search = gaps::GapSearch {
            view: &view,
            comparison: &comparison,
            sides: &sides,
            documents_by_file: &documents_by_file,
            index: &index,
            duplicates: &duplicates,
        };
        let gaps = search.gaps();
        let partition = comparison.partition;
        let is_active = |side: usize| {
            let mut classes = (0..partition.groups.len()).filter_map(|group| partition.class(side, group));
            classes.any(|class| class.detection == Detection::Active)
        };
        let agents = loaders
            .iter()
            .enumerate()
            .filter(|(_, loader)| loader.role() != Role::Convention);
        let tools: Vec<_> = agents.map(|(side, loader)| (loader.tool(), is_active(side))).collect();
        let (skill_gaps, skill_copies) = skills::compare(&view, &tools);
        duplicates.drifted_copies.extend(skill_copies);
        Self {
            // Count the rules of every tool.
            unloaded_rule_count: inventory.count_rules_not_loaded_automatically(|_| true),
            root_sides: loaders.len(),
            view,
            tools,
            gaps,
            skill_gaps,
            duplicates,
            partition,
        }
    }

    /// Whether the drift is serious enough to make `drift --check` fail.
    pub fn fails_check(&self) -> bool {
        !self.duplicates.drifted_copies.is_empty()
            || self.gaps.iter().any(Gap::fails_check)
            || self.skill_gaps.iter().any(skills::SkillGap::fails_check)
    }

    /// Returns each tool's class for each group of files, for an agent that starts at the root.
    pub fn classes(&self) -> impl Iterator<Item = (&Class, &FileSummary)> {
        self.partition
            .groups
            .iter()
            .enumerate()
            .flat_map(move |(group_index, group)| {
                (0..self.root_sides)
                    .filter_map(move |side| Some((self.partition.class(side, group_index)?, &group.files)))
            })
    }

    /// Returns the files that any of these gaps affects.
    pub fn files_of(&self, gaps: &[&Gap]) -> FileSummary {
        self.partition
            .files_of(gaps.iter().flat_map(|gap| gap.groups.iter().copied()))
    }

    /// Returns all files in the folder `top_folder` and its subfolders.
    pub fn files_below(&self, top_folder: &str) -> FileSummary {
        if top_folder.is_empty() {
            return self.partition.files_of(0..self.partition.groups.len());
        }
        let mut files = FileSummary::default();
        for folder in self.view.walked_folders().below(top_folder) {
            files.add(folder, &self.view.list(folder).files().collect::<Vec<_>>());
        }
        files
    }

    pub fn findings(&self) -> Vec<Rc<Finding>> {
        self.duplicates
            .findings(&self.view, ReportedCopies::OnlyMostDifferingCopy)
    }
}
