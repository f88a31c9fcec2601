//! Finds a plan's harms.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Harm, HarmKind, Step, after_steps, other_names};
use crate::analysis::comparison::{Comparison, Difference, Direction, Outcome, Shift, Side};
use crate::analysis::inventory::Inventory;
use crate::analysis::matches::{FirstMatches, LonePattern};
use crate::analysis::{detect, passages, reach, rot};
use crate::loaders::{self, Loader};
use crate::model::{Code, Diagnostic, Document, FileChange, Kind, RealPath, Severity, Target, Tool};
use crate::project::{Pace, Paused, View};
use crate::syntax::{front_matter, path};

pub struct Trial {
    before: Rc<View>,
    steps: BTreeMap<RealPath, Step>,
    /// Without the walk, documents are compared and their reach is not.
    may_walk: bool,
    progress: Option<Progress>,
}

struct Progress {
    after: Rc<View>,
    /// The folders whose surveys hold a touched file, on each side.
    inventories: [Inventory; 2],
    /// For the patterns of the touched files, on both sides.
    matches: FirstMatches,
    pending: Vec<(&'static Tool, Comparison)>,
    harms: Vec<Harm>,
}

impl Trial {
    /// `before` is a view [`super::for_every_tool`].
    pub fn new(before: &Rc<View>, steps: impl IntoIterator<Item = Step>, may_walk: bool) -> Self {
        let steps = steps.into_iter().map(|step| (step.change.file.clone(), step)).collect();
        Self {
            before: before.clone(),
            steps,
            may_walk,
            progress: None,
        }
    }

    /// The plan may be applied if this is empty.
    pub fn run(&mut self, pace: &Pace) -> Result<Vec<Harm>, Paused> {
        let mut progress = match self.progress.take() {
            Some(progress) => progress,
            None => self.start(pace)?,
        };
        let outcome = self.advance(&mut progress, pace);
        self.progress = Some(progress);
        outcome
    }

    fn start(&mut self, pace: &Pace) -> Result<Progress, Paused> {
        let parents = self.steps.keys().map(|file| path::parent(file));
        let mut inventory = match self.may_walk {
            true => Inventory::take_paced(&self.before, parents, pace)?,
            false => Inventory::along(&self.before, parents),
        };
        for step in self.steps.clone().into_values() {
            for file in other_names(&self.before, &inventory, &step.change.file) {
                let change = FileChange {
                    file: file.clone(),
                    ..step.change.clone()
                };
                self.steps.entry(file).or_insert(Step {
                    change,
                    moves_to: None,
                    meant_for: step.meant_for.clone(),
                });
            }
        }
        let new_files: Vec<_> = self
            .steps
            .values()
            .filter(|step| step.change.before.is_none())
            .collect();
        inventory.reports.retain(|report| {
            let is_touched = |document: &Rc<Document>| self.steps.contains_key(&document.real);
            report.documents.iter().any(is_touched)
                || new_files
                    .iter()
                    .any(|step| path::contains(&report.folder, &step.change.file))
        });
        let after = after_steps(&self.before, self.steps.values());
        let folders = || inventory.reports.iter().map(|report| report.folder.as_str());
        let inventories = [
            Inventory::along(&self.before, folders()),
            Inventory::along(&after, folders()),
        ];

        let touched: Vec<_> = inventories.iter().flat_map(|side| self.touched(side)).collect();
        let patterns = touched
            .iter()
            .flat_map(|document| rot::globs::checked_patterns(document))
            .map(|(_, lone)| lone);
        let creates = self.creates();
        let implied = self.implied_readers(&inventories[0]);
        let is_concerned = |loader: &&&dyn Loader| {
            creates || implied.contains(&loader.tool()) || touched.iter().any(|document| document.tool == loader.tool())
        };
        let compare = |loader: &&'static dyn Loader| {
            let side = if implied.contains(&loader.tool()) {
                Side::everywhere
            } else {
                Side::new
            };
            let comparison = Comparison::new(side(&self.before, *loader), side(&after, *loader), BTreeMap::new());
            (loader.tool(), comparison)
        };
        Ok(Progress {
            matches: FirstMatches::new(patterns.collect::<FxHashSet<_>>().into_iter().collect()),
            pending: loaders::ALL
                .iter()
                .rev()
                .filter(|_| self.may_walk)
                .filter(is_concerned)
                .map(compare)
                .collect(),
            harms: self.changed_readings(&inventories),
            after,
            inventories,
        })
    }

    /// The tools that somebody may well use, and that read a touched rule.
    fn implied_readers(&self, inventory: &Inventory) -> Vec<&'static Tool> {
        let mut readers = Vec::new();
        for folder in inventory.reports.iter().map(|report| report.folder.as_str()) {
            for loader in detect::implied(&self.before, folder) {
                let is_touched = |rule: &Rc<Document>| rule.kind == Kind::Rule && self.steps.contains_key(&rule.real);
                if loader.survey(&self.before, folder).documents.iter().any(is_touched) {
                    readers.push(loader.tool());
                }
            }
        }
        readers
    }

    fn advance(&self, progress: &mut Progress, pace: &Pace) -> Result<Vec<Harm>, Paused> {
        if self.may_walk {
            progress.matches.run(&self.before, pace)?;
        }
        while let Some((tool, comparison)) = progress.pending.last_mut() {
            let outcome = comparison.run(pace)?;
            let harms = self.changed_reach(tool, &outcome, &progress.after, &progress.inventories);
            progress.harms.extend(harms);
            progress.pending.pop();
        }
        // A tool that is newly set up may well find fault with files that were there.
        let findings = if self.creates() {
            Vec::new()
        } else {
            self.new_findings(progress)
        };
        Ok([progress.harms.clone(), findings].concat())
    }

    fn creates(&self) -> bool {
        self.steps
            .values()
            .any(|step| step.change.before.is_none() || step.moves_to.is_some())
    }

    fn touched<'a>(&'a self, inventory: &'a Inventory) -> impl Iterator<Item = &'a Rc<Document>> {
        inventory
            .documents()
            .filter(|document| self.steps.contains_key(&document.real))
    }

    fn is_moved(&self, file: &RealPath) -> bool {
        self.steps.get(file).is_some_and(|step| step.moves_to.is_some())
    }

    fn is_walked(&self, folder: &str) -> bool {
        self.may_walk && self.before.tree().has(folder)
    }

    fn is_meant_for(&self, file: &RealPath, tool: &Tool) -> bool {
        self.steps.get(file).is_some_and(|step| step.meant_for.contains(&tool))
    }

    /// What shows in the documents themselves, even where no file of today would feel it.
    fn changed_readings(&self, [before, after]: &[Inventory; 2]) -> Vec<Harm> {
        let later: BTreeMap<_, _> = self
            .touched(after)
            .map(|new| ((new.tool.id, &new.path, new.kind), new))
            .collect();
        let mut harms = Vec::new();
        // What a move does shows in the passages that the files are told.
        for old in self
            .touched(before)
            .filter(|old| old.loads() && !self.is_moved(&old.real))
        {
            let new = later.get(&(old.tool.id, &old.path, old.kind)).filter(|new| new.loads());
            let kind = match (old.scope.patterns(), new.map(|new| new.scope.patterns())) {
                (_, None) => HarmKind::StopsLoading(old.tool),
                (Some(_), Some(None)) if !self.is_meant_for(&old.real, old.tool) => HarmKind::LosesScope(old.tool),
                (None, Some(Some(_))) if !self.is_walked(old.scope.folder()) => HarmKind::Unproven(old.tool),
                _ => continue,
            };
            harms.push(Harm {
                document: old.real.clone(),
                kind,
            });
        }
        harms
    }

    fn changed_reach(
        &self,
        tool: &'static Tool,
        outcome: &Outcome,
        after: &View,
        inventories: &[Inventory; 2],
    ) -> Vec<Harm> {
        let own = inventories.each_ref().map(|side| {
            self.touched(side)
                .filter(|document| document.tool == tool)
                .map(|document| (&document.real, document))
                .collect::<BTreeMap<_, _>>()
        });
        let is_rule = |file: &RealPath| own[1].get(file).is_some_and(|document| document.kind == Kind::Rule);
        // Mending one document may let a tool load others again.
        let may_gain = self.steps.values().any(|step| step.meant_for.contains(&tool));
        let mut harms = Vec::new();
        for (document, Shift { first, second, both }) in &outcome.shifts {
            let kind = match self.steps.contains_key(document) {
                true if self.is_moved(document) => continue,
                // A new rule that another tool reads too, through a linked folder.
                true if self.creates() && is_rule(document) && !self.is_meant_for(document, tool) => {
                    HarmKind::Gained { tool, files: *second }
                }
                // A scope that its author wrote may narrow a rule, but not to nothing, nor to its own file.
                true if *second == 0 || *second == 1 && *first > 1 && governs_itself(after, tool, document) => {
                    HarmKind::GovernsNothing {
                        tool,
                        files: *first,
                        is_meant_for_it: self.is_meant_for(document, tool),
                    }
                }
                false if first > both => HarmKind::Lost {
                    tool,
                    files: first - both,
                },
                false if second > both && !may_gain => HarmKind::Gained {
                    tool,
                    files: second - both,
                },
                _ => continue,
            };
            harms.push(Harm {
                document: document.clone(),
                kind,
            });
        }
        for alike in outcome
            .differences
            .chunk_by(|a, b| (&a.document().path, a.direction) == (&b.document().path, b.direction))
        {
            let (document, direction) = (alike[0].document(), &alike[0].direction);
            let other_side = own[usize::from(*direction == Direction::Lost)].get(&document.real);
            let is_cut = *direction == Direction::Lost
                && (!self.steps.contains_key(&document.real) || self.is_moved(&document.real));
            let passage = match other_side {
                Some(other) => first_passage_not_in(alike, other),
                None if is_cut => alike[0].passages.first().map(|passage| passage.text.clone()),
                None => None,
            };
            let kind = passage.map(|passage| HarmKind::TextChanges {
                tool,
                direction: *direction,
                passage,
            });
            harms.extend(kind.map(|kind| Harm {
                document: document.real.clone(),
                kind,
            }));
        }
        harms
    }

    fn new_findings(&self, progress: &Progress) -> Vec<Harm> {
        let dead: FxHashSet<&LonePattern> = progress
            .matches
            .results()
            .filter(|(_, file)| self.may_walk && file.is_none())
            .map(|(pattern, _)| pattern)
            .collect();
        let [before, after] = &progress.inventories;
        let mut earlier = BTreeMap::<_, usize>::new();
        for found in self.unfiltered(&self.before, before, &dead) {
            *earlier.entry(kind_of(&found)).or_default() += 1;
        }
        let mut harms = Vec::new();
        for found in self.unfiltered(&progress.after, after, &dead) {
            match earlier.get_mut(&kind_of(&found)).filter(|left| **left > 0) {
                Some(left) => *left -= 1,
                // A spare pattern was the author's before it could be read.
                None if (found.code, found.severity) == (Code::DeadGlob, Severity::Hint) => {}
                None => harms.push(Harm {
                    document: progress.after.real_path(&found.path),
                    kind: HarmKind::NewFinding(Box::new(found)),
                }),
            }
        }
        harms
    }

    /// Stale references in the text are left out: no fix makes one, though it may let a tool read on to it.
    fn unfiltered(&self, view: &View, inventory: &Inventory, dead: &FxHashSet<&LonePattern>) -> Vec<Diagnostic> {
        let mut found = inventory.cross_check(view);
        found.extend(inventory.reports.iter().flat_map(|report| &report.diagnostics).cloned());
        found.extend(
            inventory
                .documents()
                .flat_map(|document| &document.diagnostics)
                .cloned(),
        );
        for document in self.touched(inventory) {
            let patterns = rot::globs::checked_patterns(document)
                .into_iter()
                .filter(|(_, lone)| dead.contains(lone));
            found.extend(patterns.filter_map(|(pattern, _)| rot::globs::report(&self.before, document, pattern)));
        }
        found
    }
}

fn governs_itself(view: &View, tool: &Tool, file: &RealPath) -> bool {
    let chains = reach::outlines(view, &Target::file(file.as_str()), "");
    let mut entries = chains
        .iter()
        .filter(|chain| chain.tool == tool)
        .flat_map(|chain| &chain.documents);
    entries.any(|entry| entry.document.real == *file)
}

/// Findings of one kind are told apart by their number alone, since an edit moves them.
fn kind_of(found: &Diagnostic) -> impl Ord + use<> {
    (
        found.path.clone(),
        found.code,
        found.severity,
        found.tools.first().map(|tool| tool.id),
    )
}

/// A header that some tool takes for text is what a fix is there to change.
fn first_passage_not_in(differences: &[Difference], other: &Document) -> Option<String> {
    let kept: FxHashSet<String> = passages::of(other, other.body..other.text().len())
        .into_iter()
        .map(|passage| passage.text)
        .collect();
    let header_end = front_matter::end_of_intended_header(differences.first()?.document().text());
    let mut changed = differences.iter().flat_map(|difference| &difference.passages);
    changed
        .find(|passage| passage.span.start >= header_end && !kept.contains(&passage.text))
        .map(|passage| passage.text.clone())
}
