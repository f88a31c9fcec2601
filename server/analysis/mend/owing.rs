//! What one tool is owed of another's documents, and where it goes.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::placing::{Draft, Placer, Unit, Unplaced};
use super::sources::{Probe, Side, Source, sources};
use super::{copying, skills};
use crate::analysis::absence::chain_for;
use crate::analysis::{config, drift, prints};
use crate::loaders::{ImportForm, Role};
use crate::model::{Filters, LeftOut, NamedPath, Query, RealPath, Reason, Target};
use crate::syntax::glob::Shape;
use crate::syntax::passages::Passage;
use crate::syntax::path;

/// We add a hop, and no tool follows fewer than four.
const MOST_HOPS: usize = 3;

#[derive(Default)]
pub struct Owed {
    pub drafts: BTreeMap<String, Draft>,
    pub import_lines: BTreeMap<String, Vec<String>>,
    pub unplaced: BTreeMap<RealPath, Unplaced>,
    /// For each source with patterns, made-up paths on which its copy should agree with it.
    pub samples: BTreeMap<RealPath, Vec<String>>,
}

/// What the target lacks of one source.
struct Need {
    shapes: Vec<Shape>,
    /// The passages that it has for every file, if they are too much to give again.
    had: FxHashSet<u64>,
    /// Its document that has much of the text, for only some of the files.
    partial_copy: Option<NamedPath>,
}

struct Planner<'a> {
    from: Side<'a>,
    to: Side<'a>,
    sources: &'a [Source],
    /// What is placed so far: the shapes, and the passages.
    given: Vec<(Vec<Shape>, FxHashSet<u64>)>,
}

pub fn owed(from: Side, to: Side) -> Owed {
    let sources = sources(from, to);
    let files: BTreeSet<&str> = sources
        .iter()
        .flat_map(|source| [source.entry.document.real.as_str(), source.entry.document.path.as_str()])
        .collect();
    let is_source = |file: &str| files.contains(file) || files.contains(to.view.real_place(file).as_str());
    let (mut owed, Some(mut placer)) = (Owed::default(), Placer::new(to.view, to.loader, &is_source)) else {
        return Owed::default();
    };
    let mut planner = Planner {
        from,
        to,
        sources: &sources,
        given: Vec::new(),
    };
    for source in &sources {
        let Some(need) = planner.need(source).filter(|_| !planner.is_unwanted(source)) else {
            continue;
        };
        if let Err(why) = planner.give(source, need, &mut placer) {
            owed.unplaced.insert(source.entry.document.real.clone(), why);
        } else if !source.is_by_place {
            owed.samples
                .insert(source.entry.document.real.clone(), samples_around(source));
        }
    }
    Owed {
        drafts: placer.drafts.into_iter().chain(skills::drafts(from, to)).collect(),
        import_lines: placer.import_lines,
        ..owed
    }
}

impl<'a> Planner<'a> {
    fn has(&self, probe: &Probe, passage: u64) -> bool {
        let is_given = |(shapes, passages): &(Vec<Shape>, FxHashSet<u64>)| {
            passages.contains(&passage) && shapes.iter().any(|shape| shape.matches(&probe.file))
        };
        probe.told.passages.contains(&passage) || self.given.iter().any(is_given)
    }

    fn need(&self, source: &Source) -> Option<Need> {
        let prints = prints::delivered(self.from.view, &source.entry);
        let lacks_some = |probe: &&Probe| prints.all.iter().any(|print| !self.has(probe, print.hash));
        let lacking: Vec<&Probe> = source.probes.iter().filter(lacks_some).collect();
        // A file that only its letter case brings in fits no shape, and is left to the proof.
        let shapes = source
            .shapes
            .iter()
            .filter(|shape| lacking.iter().any(|probe| shape.matches(&probe.file)));
        let shapes = Some(shapes.cloned().collect::<Vec<_>>()).filter(|shapes| !shapes.is_empty())?;
        let probes: Vec<&Probe> = source
            .probes
            .iter()
            .filter(|probe| shapes.iter().any(|shape| shape.matches(&probe.file)))
            .collect();

        let is_repeat = |passages: &FxHashSet<u64>, probe: &Probe| {
            let bytes: usize = prints
                .all
                .iter()
                .filter(|print| passages.contains(&print.hash))
                .map(|print| print.span().len())
                .sum();
            let is_within = |own: &prints::Prints| {
                !own.all.is_empty() && own.all.iter().all(|print| passages.contains(&print.hash))
            };
            let is_given_within = self
                .given
                .iter()
                .any(|(_, own)| !own.is_empty() && own.is_subset(passages));
            bytes >= drift::REPEAT_BYTES
                || passages.len() == prints.all.len()
                || is_given_within
                || probe.told.documents.iter().any(|(_, own)| is_within(own))
        };
        let had_at = |probe: &Probe| {
            prints
                .all
                .iter()
                .map(|print| print.hash)
                .filter(|hash| self.has(probe, *hash))
                .collect::<FxHashSet<_>>()
        };
        let had = probes
            .iter()
            .map(|probe| had_at(probe))
            .reduce(|all, own| &all & &own)
            .filter(|had| is_repeat(had, probes[0]))
            .unwrap_or_default();
        let partial_copy = probes.iter().find_map(|probe| {
            let further: FxHashSet<u64> = (&had_at(probe) - &had)
                .into_iter()
                .filter(|hash| probe.told.passages.contains(hash))
                .collect();
            let holds = |(_, own): &&(NamedPath, std::rc::Rc<prints::Prints>)| {
                own.all.iter().any(|print| further.contains(&print.hash))
            };
            let holder = probe
                .told
                .documents
                .iter()
                .rfind(holds)
                .filter(|_| is_repeat(&(&further | &had), probe))?;
            Some(holder.0.clone())
        });
        Some(Need {
            shapes,
            had,
            partial_copy,
        })
    }

    /// The project excludes it, or the target's own settings do.
    fn is_unwanted(&self, source: &Source) -> bool {
        let document = &source.entry.document;
        let chain = source
            .probes
            .first()
            .map(|probe| chain_for(self.to.view, self.to.loader, &probe.file));
        let mut excluded = chain
            .iter()
            .flat_map(|chain| &chain.excluded)
            .filter(|out| out.document.real == document.real);
        config::get(self.from.view).excludes(&document.path)
            || excluded.any(|out| matches!(out.reason, LeftOut::Listed(_) | LeftOut::SwitchedOff(_)))
    }

    fn give(&mut self, source: &'a Source, need: Need, placer: &mut Placer) -> Result<(), Unplaced> {
        let (document, name) = (&source.entry.document, source.name());
        if self.is_private(source) {
            return Err(Unplaced::Private);
        }
        if !self.is_for_target(source) {
            return Err(Unplaced::NotForIt);
        }
        if self.from.view.text(&document.real).is_none() {
            return Err(Unplaced::NotUtf8);
        }
        // A twin under the same name is in the way, and so becomes a conflict.
        let own_place = placer
            .places()
            .rules
            .as_ref()
            .map(|form| format!("{}/{name}{}", form.folder, form.ending));
        if let Some(copy) = need
            .partial_copy
            .filter(|copy| own_place.as_deref() != Some(copy.as_str()) || copy.is(&document.real))
        {
            return Err(Unplaced::PartlyThere(copy));
        }
        let body = copying::body_of(&source.entry);
        let along = placer
            .places()
            .imports
            .as_ref()
            .filter(|_| need.had.is_empty())
            .and_then(|form| self.brought_along(source, form, 0));
        let unit = Unit {
            home: document.real.clone(),
            text: if need.had.is_empty() {
                body
            } else {
                self.without_what_it_has(source, &body, &need.had)
            },
            name,
            shapes: need.shapes,
            is_by_place: source.is_by_place,
            is_importable: along.is_some(),
            keeps_imports: false,
        };
        let is_imported = placer.place(&unit)?;
        for given in along.filter(|_| is_imported).unwrap_or_else(|| vec![source]) {
            let passages = prints::delivered(self.from.view, &given.entry)
                .all
                .iter()
                .map(|print| print.hash)
                .collect();
            self.given.push((unit.shapes.clone(), passages));
        }
        Ok(())
    }

    /// A line means something else under another heading, so there it goes only with all of its section.
    fn without_what_it_has(&self, source: &Source, body: &str, had: &FxHashSet<u64>) -> String {
        let with_title = |passage: &Passage| {
            let title = passage.section.last().map(|title| title.to_lowercase());
            (prints::hash(&passage.text), title)
        };
        let home = &source.entry.document.real;
        let told = source.probes.iter().flat_map(|probe| &probe.told.documents);
        let others = self.sources.iter().map(|other| &other.entry.document.real);
        let holders: BTreeSet<(&str, bool)> = told
            .map(|(file, _)| (file.as_str(), true))
            .chain(others.filter(|file| *file != home).map(|file| (file.as_str(), false)))
            .collect();
        let side = |is_targets: bool| if is_targets { self.to.view } else { self.from.view };
        let known: FxHashSet<_> = holders
            .into_iter()
            .flat_map(|(file, is_targets)| prints::passages_of(side(is_targets), file))
            .map(|passage| with_title(&passage))
            .collect();
        let is_had = |passage: &Passage| had.contains(&prints::hash(&passage.text));
        copying::leaving_out(body, home, &|passage, all| {
            let mut section = all.iter().filter(|other| other.section == passage.section);
            is_had(passage) && (known.contains(&with_title(passage)) || section.all(is_had))
        })
    }

    /// The source and all that the target would import with it, unless that is anything but what it is owed.
    fn brought_along(&self, source: &'a Source, form: &ImportForm, hops: usize) -> Option<Vec<&'a Source>> {
        let document = &source.entry.document;
        let is_plain = document.real.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let is_whole = source.entry.loaded_bytes.is_none() && self.from.view.text(&document.real).is_some();
        if hops > MOST_HOPS
            || !is_plain
            || !is_whole
            || !form.endings.iter().any(|ending| document.real.ends_with(ending))
        {
            return None;
        }
        let mut all = vec![source];
        for mention in (form.mentions)(document.text(), 0) {
            let file = path::follow(path::parent(&document.real), &mention.path)?;
            let is_its_import = |other: &&Source| matches!(&other.entry.reason, Reason::Import { importer, .. } if importer.real == document.real);
            let imported = self
                .sources
                .iter()
                .filter(is_its_import)
                .find(|other| *other.entry.document.path == *file)?;
            let is_new = !self.is_private(imported)
                && self
                    .need(imported)
                    .is_some_and(|need| need.had.is_empty() && need.partial_copy.is_none());
            let further = self.brought_along(imported, form, hops + 1).filter(|_| is_new)?;
            if further
                .iter()
                .any(|other| all.iter().any(|known| std::ptr::eq(*known, *other)))
            {
                return None;
            }
            all.extend(further);
        }
        Some(all)
    }

    fn is_private(&self, source: &Source) -> bool {
        let (view, document) = (self.from.view, &source.entry.document);
        let importer = match &source.entry.reason {
            Reason::Import { importer, .. } => Some(importer),
            _ => None,
        };
        let is_own = |file: &str, kind| drift::is_personal(view, file, kind) || view.is_kept_out_of_git(file);
        // A new document that is not added yet is as good as any, but not just any file that one points at.
        let is_exposed = importer
            .is_some_and(|importer| view.exposure([importer.real.as_str()], &document.real).is_some())
            || view.exposure_by_link(&document.path).is_some();
        let is_by_own = importer.is_some_and(|importer| is_own(&importer.real, importer.kind));
        is_own(&document.real, document.kind)
            || is_by_own
            || is_exposed && (!document.real.ends_with(".md") || document.real.starts_with(".git/"))
    }

    fn is_for_target(&self, source: &Source) -> bool {
        let Some(probe) = source.probes.first().filter(|_| self.from.loader.role() == Role::Layer) else {
            return true;
        };
        let own_name = [self.to.loader.tool().id];
        let filters = Filters::for_agent("", self.to.loader.hook().map_or(&own_name[..], |hook| hook.providers));
        let chain = self
            .from
            .loader
            .chain(self.from.view, Query::full(&Target::file(&probe.file), &filters));
        let mut excluded = chain
            .excluded
            .iter()
            .filter(|out| out.document.real == source.entry.document.real);
        !excluded.any(|out| matches!(out.reason, LeftOut::Provider(_) | LeftOut::Audience(_)))
    }
}

/// Those that its patterns match, those that its exceptions do, and their neighbours.
fn samples_around(source: &Source) -> Vec<String> {
    const MOST: usize = 8;
    let own: Vec<String> = source.shapes.iter().flat_map(Shape::samples).take(MOST).collect();
    let patterns = source.entry.document.scope.patterns();
    let exceptions = patterns
        .iter()
        .flat_map(|patterns| &patterns.items)
        .filter_map(|pattern| pattern.text.strip_prefix('!'));
    let excepted: Vec<String> = exceptions
        .flat_map(Shape::parse)
        .flat_map(|shape| shape.samples())
        .take(MOST)
        .collect();
    let neighbours = |file: &String| {
        let (folder, name) = (path::parent(file), path::name(file));
        let beside = excepted.iter().map(|other| path::join(folder, path::name(other)));
        [format!("other/{file}"), path::join(folder, &format!("other/{name}"))]
            .into_iter()
            .chain(beside)
            .collect::<Vec<_>>()
    };
    own.iter()
        .chain(&excepted)
        .cloned()
        .chain(own.iter().flat_map(neighbours))
        .collect()
}
