//! Leaves one hand-written copy of each rule, in the format of the source agent.

use std::collections::{BTreeMap, BTreeSet};

use super::decisions::{Choice, Disagreement, Version};
use super::draft::{self, Contents, Draft, HandWritten, WhyKept};
use super::folder_files::{SHARED_FILE, importing_file_name};
use super::merge::Merged;
use super::parts;
use super::{markup, titles};
use crate::analysis::compare::duplicates::Duplicates;
use crate::analysis::compare::hunks;
use crate::analysis::edit::copy;
use crate::analysis::edit::sync::shapes_of_pattern;
use crate::analysis::edit::target::{is_hand_written, slug};
use crate::analysis::index::inventory;
use crate::db::View;
use crate::model::{Document, Kind, RealPath};
use crate::syntax::glob::{PatternEffect, Shape};
use crate::syntax::{front_matter, path};
use crate::tools::Loader;

/// A hand-written rule that its own agent loads.
struct Rule<'a> {
    file: &'a HandWritten,
    document: &'a Document,
    /// The path inside its rule folder, without the suffix.
    name: String,
    shapes: Vec<Shape>,
}

impl<'a> Rule<'a> {
    fn of(view: &View, file: &'a HandWritten) -> Option<Self> {
        let document = file.own_document().filter(|document| document.kind == Kind::Rule)?;
        let folder = document.scope.folder();
        let shapes = match document.scope.patterns() {
            Some(patterns) => patterns
                .without_exclusions()
                .flat_map(|pattern| shapes_of_pattern(view, document, pattern))
                .collect(),
            None => vec![Shape::below(folder)],
        };
        let in_rule_folder = path::relative(folder, &document.path)?.splitn(3, '/').last()?;
        let name = [".md", ".mdc", ".instructions"]
            .iter()
            .fold(in_rule_folder, |name, suffix| name.trim_end_matches(suffix));
        let name = if folder.is_empty() {
            name.into()
        } else {
            slug(&format!("{folder} {name}"))
        };
        Some(Self {
            file,
            document,
            name,
            shapes,
        })
    }

    /// Whether the two rules have the same patterns, or apply to the same sample paths.
    fn has_scope_of(&self, other: &Self) -> bool {
        let covers = |wide: &Self, narrow: &Self| {
            let mut samples = narrow.shapes.iter().flat_map(Shape::samples);
            samples.all(|sample| wide.shapes.iter().any(|shape| shape.matches(&sample)))
        };
        // Agents read one pattern in slightly different ways, and its author meant the same by it.
        let written = |rule: &Self| {
            let scope = &rule.document.scope;
            let texts = scope
                .patterns()
                .map(|patterns| BTreeSet::from_iter(patterns.items.iter().map(|pattern| pattern.text.clone())));
            (scope.folder().to_owned(), texts)
        };
        written(self) == written(other) || covers(self, other) && covers(other, self)
    }

    fn why_kept(&self) -> Option<WhyKept> {
        if self.file.is_linked()
            || self
                .file
                .documents
                .iter()
                .any(|document| document.kind == Kind::Imported)
        {
            return Some(WhyKept::ReachedByLinkOrImport);
        }
        let (text, scope) = (self.document.text(), &self.document.scope);
        let mut patterns = scope.patterns().into_iter().flat_map(|patterns| &patterns.items);
        let has_exclusion = patterns.any(|pattern| pattern.effect != PatternEffect::Selects);
        let is_misread = self.document.has_misread_patterns() || scope.is_unparsed() || self.shapes.is_empty();
        (has_exclusion || is_misread || text[..front_matter::body_start(text)].contains("excludeAgent"))
            .then_some(WhyKept::CannotBeTranslated)
    }
}

/// Returns how many hand-written rules are in the agent's own format.
pub fn count_in_format_of(files: &[HandWritten], agent: &'static dyn Loader) -> usize {
    let folder = agent
        .sync_target()
        .and_then(|target| target.rules.as_ref())
        .map(|format| format.folder);
    let is_in_format = |file: &&HandWritten| {
        file.own_document().is_some() && folder.is_some_and(|folder| path::has_segments(&file.file, folder))
    };
    files.iter().filter(is_in_format).count()
}

/// Merges the copies of each rule into one file in the format of `source`.
pub fn gather(draft: &mut Draft, files: &[HandWritten], source: &'static dyn Loader) {
    let Some(format) = source.sync_target().and_then(|target| target.rules.as_ref()) else {
        return;
    };
    let view = draft.view;
    let rule_folder = (format.legacy_folder)(view).unwrap_or(format.folder);
    let is_in_place = |rule: &Rule| {
        rule.file
            .documents
            .iter()
            .any(|document| path::has_segments(&document.path, rule_folder))
    };
    let mut rules: Vec<Rule> = files
        .iter()
        .filter(|file| !draft.texts.contains_key(&file.file))
        .filter_map(|file| Rule::of(view, file))
        .collect();
    rules.retain(|rule| {
        if let Some(why) = rule.why_kept().filter(|_| !is_in_place(rule)) {
            draft.kept.insert(rule.file.file.clone(), why);
            return false;
        }
        draft.may_move(&rule.file.file)
    });
    rules.sort_by_key(|rule| !is_in_place(rule));
    for copies in sets_of_copies(view, &rules)
        .into_iter()
        .filter(|copies| copies.len() > 1 || !is_in_place(copies[0]))
    {
        let first = copies[0];
        let numbered = |number| {
            if number == 1 {
                first.name.clone()
            } else {
                format!("{}-{number}", first.name)
            }
        };
        let mut paths = (1..).map(|number| {
            view.real_path_even_if_missing(&format!("{rule_folder}/{}{}", numbered(number), format.suffix))
        });
        let Some(destination) = is_in_place(first)
            .then(|| first.file.file.clone())
            .or_else(|| paths.find(|file| draft.is_free(file)))
        else {
            continue;
        };
        if markup::have_clashing_labels(
            copies
                .iter()
                .map(|rule| Contents::read(view, &rule.file.file, &destination).body()),
        ) {
            let others = copies[1..].iter().map(|rule| rule.file.file.clone());
            draft.kept.extend(others.map(|file| (file, WhyKept::WouldBreakMarkup)));
            continue;
        }
        let (mut merged, mut scoping_rule) = (Merged::default(), first);
        for copy in &copies {
            let parts = Contents::read(view, &copy.file.file, &destination).parts;
            let is_skipped = vec![false; parts.len()];
            merged.add(parts, &is_skipped, true, &mut draft.decisions);
            if copy.file.file != scoping_rule.file.file && !copy.has_scope_of(scoping_rule) {
                let disagreement =
                    front_matter_disagreement(view, [&scoping_rule.file.file, &copy.file.file], "the patterns");
                draft
                    .may_lose_text
                    .extend([scoping_rule, copy].map(|rule| rule.file.file.clone()));
                if draft.decisions.settle(disagreement) == Choice::Keep(1) {
                    scoping_rule = copy;
                }
            }
            draft.replace_with(&copy.file.file, &destination);
        }
        let front_matter = match scoping_rule.file.file == destination {
            true => Contents::read(view, &destination, &destination).front_matter,
            false => format.front_matter_for(&scoping_rule.shapes),
        };
        let front_matter = with_other_keys_as_comments(view, front_matter, &copies);
        draft.write(
            &destination,
            &draft::with_front_matter(&front_matter, &merged.text(&destination)),
            &first.file.file,
        );
        draft.may_lose_text.append(&mut merged.overruled_files);
    }
}

/// Adds to `front_matter`, as comments, the lines of the copies' front matter that it lacks and that are not about scope,
/// such as a description. The agent that gets the rule may not know those keys.
fn with_other_keys_as_comments(view: &View, front_matter: String, copies: &[&Rule]) -> String {
    const SCOPE_KEYS: [&str; 7] = [
        "paths",
        "globs",
        "applyTo",
        "alwaysApply",
        "trigger",
        "inclusion",
        "fileMatchPattern",
    ];
    let mut comments = String::new();
    for copy in copies {
        let (own, mut is_about_scope) = (
            Contents::read(view, &copy.file.file, &copy.file.file).front_matter,
            false,
        );
        for line in own.lines().filter(|line| line.trim() != "---") {
            if line.starts_with(char::is_alphabetic) {
                is_about_scope = line.split(':').next().is_some_and(|key| SCOPE_KEYS.contains(&key));
            }
            // Claude Code would end the front matter at three dashes.
            let text = line.trim_start_matches(['#', ' ']).trim_end().replace("---", "—");
            let is_known = front_matter.contains(&text) || comments.contains(&text);
            if (!is_about_scope || line.starts_with('#')) && !is_known && !text.ends_with(':') {
                comments += &format!("# {text}\n");
            }
        }
    }
    match front_matter.trim_end().strip_suffix("---") {
        _ if comments.is_empty() => front_matter,
        before_closing_line => format!("{}{comments}---\n", before_closing_line.unwrap_or("---\n")),
    }
}

/// Groups the rules that have one name, or that resemble each other and have one scope. Rules of one format must be equal.
fn sets_of_copies<'a>(view: &View, rules: &'a [Rule<'a>]) -> Vec<Vec<&'a Rule<'a>>> {
    let similar = Duplicates::of(view).similar;
    let (mut sets, mut set_by_name, mut set_by_file) = (Vec::<Vec<&Rule>>::new(), BTreeMap::new(), BTreeMap::new());
    for rule in rules {
        let of_similar = similar
            .get(&rule.file.file)
            .into_iter()
            .flatten()
            .filter_map(|file| set_by_file.get(file).copied());
        let of_similar = of_similar.filter(|set: &usize| sets[*set][0].has_scope_of(rule));
        let mut candidates = set_by_name
            .get(&slug(&rule.name))
            .copied()
            .into_iter()
            .chain(of_similar);
        let set = candidates
            .find(|set| {
                sets[*set].iter().all(|other| {
                    other.document.tool != rule.document.tool
                        || other.has_scope_of(rule) && other.document.body_text() == rule.document.body_text()
                })
            })
            .unwrap_or(sets.len());
        sets.resize_with(sets.len().max(set + 1), Vec::new);
        sets[set].push(rule);
        set_by_name.entry(slug(&rule.name)).or_insert(set);
        set_by_file.insert(&rule.file.file, set);
    }
    sets
}

pub fn front_matter_disagreement(view: &View, files: [&RealPath; 2], subject: &str) -> Disagreement {
    let lines = files.map(|file| parts::source_lines(&Contents::read(view, file, file).front_matter, 1));
    let version = |side: usize| Version {
        file: files[side].clone(),
        lines: (1, lines[side].last().map_or(1, |line| line.number)),
    };
    Disagreement {
        versions: [0, 1].map(version),
        subject: subject.into(),
        hunks: hunks::differing_lines(&lines[0], &lines[1]),
        can_keep_both: false,
    }
}

/// Removes from each rule and folder file the sections that an `AGENTS.md` above it has word for word.
pub fn drop_repeated_sections(draft: &mut Draft) {
    let view = draft.preview();
    let mut shared_sections = BTreeMap::<RealPath, (Vec<parts::Part>, BTreeSet<_>)>::new();
    for (file, shared_files) in shared_files_above(&view) {
        let is_reached_directly = inventory::documents_at(&view, &file)
            .iter()
            .all(|document| document.kind != Kind::Imported && !document.is_link());
        if !is_reached_directly && path::name(&file) != SHARED_FILE
            || draft.kept.contains_key(&file)
            || !is_hand_written(&view, &file)
        {
            continue;
        }
        let contents = Contents::read(&view, &file, &file);
        let mut stays = vec![true; contents.parts.len()];
        for shared in &shared_files {
            let as_in_shared = Contents::read(&view, &file, shared).parts;
            let (shared_parts, known) = shared_sections.entry(shared.clone()).or_insert_with(|| {
                let parts = Contents::read(&view, shared, shared).parts;
                let identities = parts.iter().map(identity).collect();
                (parts, identities)
            });
            if titles::says_more(parts::title_of(&as_in_shared), parts::title_of(shared_parts)) {
                draft.overriding.insert(file.clone());
                continue;
            }
            let overridden = headings_overridden_between(&view, shared, &file, known);
            draft.overriding.extend((!overridden.is_empty()).then(|| file.clone()));
            for (stays, part) in stays.iter_mut().zip(&as_in_shared) {
                *stays &= !known.contains(&identity(part)) || overridden.contains(&part.key);
            }
        }
        if !stays.contains(&false) {
            continue;
        }
        let has_own_text = contents
            .parts
            .iter()
            .zip(&stays)
            .any(|(part, stays)| *stays && !part.section.lines.is_empty());
        if has_own_text {
            draft.write(
                &file,
                &draft::with_front_matter(&contents.front_matter, &parts::excerpt(&contents.parts, &stays)),
                "",
            );
        } else if let Some(shared) = shared_files.first().filter(|_| is_reached_directly) {
            remove_with_importers(draft, &view, &file, shared);
        }
    }
}

/// A section's headings and its text.
type Identity = (Vec<String>, String);

fn identity(part: &parts::Part) -> Identity {
    (part.key.clone(), part.content())
}

/// Returns the headings for which an `AGENTS.md` between `shared` and `file` has other text than `shared`.
fn headings_overridden_between(
    view: &View,
    shared: &str,
    file: &RealPath,
    known: &BTreeSet<Identity>,
) -> BTreeSet<Vec<String>> {
    path::folders_from_root(file)
        .filter(|folder| path::depth(folder) > path::depth(path::parent(shared)))
        .map(|folder| view.real_path_even_if_missing(&path::join(folder, SHARED_FILE)))
        .filter(|between| between != file)
        .flat_map(|between| Contents::read(view, &between, shared).parts)
        .filter(|part| !part.section.lines.is_empty() && !known.contains(&identity(part)))
        .map(|part| part.key)
        .collect()
}

/// Removes a file, and the files beside it that do nothing but import it. It stays if one of them does more.
fn remove_with_importers(draft: &mut Draft, view: &View, file: &RealPath, successor: &RealPath) {
    let mut importers = Vec::new();
    for name in draft.agents.iter().filter_map(|agent| importing_file_name(*agent)) {
        let importer = path::join(path::parent(file), name);
        let import = copy::import_line(&importer, file);
        match view.text(&importer) {
            Some(source) if source.text.lines().count() == 1 && source.text.starts_with(&import) => {
                importers.push(source.real.clone())
            }
            Some(source) if source.text.contains(&import) => return,
            _ => {}
        }
    }
    importers
        .iter()
        .chain([file])
        .for_each(|file| draft.replace_with(file, successor));
}

/// Returns each file that repeats text of an `AGENTS.md` in its folder or above, with those files.
fn shared_files_above(view: &View) -> BTreeMap<RealPath, BTreeSet<RealPath>> {
    let mut found = BTreeMap::<RealPath, BTreeSet<RealPath>>::new();
    for repeat in Duplicates::of(view).repeats {
        let [one, other] = repeat.documents.each_ref().map(|document| view.real_path(document));
        for (shared, file) in [(&one, &other), (&other, &one)] {
            if path::name(shared) == SHARED_FILE && shared != file && path::contains(path::parent(shared), file) {
                found.entry(file.clone()).or_default().insert(shared.clone());
            }
        }
    }
    found
}
