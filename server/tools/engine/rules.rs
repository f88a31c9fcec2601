//! Reads a tool's rule folders, and indexes their rules by pattern.

use std::cell::OnceCell;
use std::rc::Rc;

use super::settings;
use crate::db::{Part, Parts, View};
use crate::model::{Document, Kind, Severity, Unscoped};
use crate::syntax::glob::PatternIndex;
use crate::syntax::path;
use crate::tools::loader::structure_differences;
use crate::tools::readers::rule_folder::{self, RuleFiles, RuleFolder};
use crate::tools::readers::settings::Settings;
use crate::tools::spec::{Level, Source, ToolSpec};

type SpecAndRuleFolder = (&'static ToolSpec, &'static RuleFolder);

/// The rules of one rule folder and its near misses (files that were meant as rules but do not load), in path order.
pub struct RuleGroup {
    pub documents: Vec<Rc<Document>>,
    /// The setting that turns these rules off.
    pub switch: Option<&'static str>,
    lookup: OnceCell<RuleLookup>,
}

/// An index that finds the rules that can apply to a file without testing each one.
pub struct RuleLookup {
    /// The indices of the rules that can affect every file, because they have no patterns or have imports.
    pub constant: Vec<usize>,
    pub index: Rc<PatternIndex>,
    /// For each member of `index`, the position of its rule in the group.
    scoped: Vec<usize>,
}

impl Parts for RuleGroup {
    fn differences(&self, earlier: &Self) -> Vec<Part> {
        structure_differences(self.documents.iter(), earlier.documents.iter())
    }
}

impl RuleGroup {
    /// Returns the group's lookup, building it on first use. Patterns are relative to the folder `owner`.
    pub fn lookup(&self, owner: &str) -> &RuleLookup {
        self.lookup.get_or_init(|| {
            let (mut constant, mut scoped, mut members) = (Vec::new(), Vec::new(), Vec::new());
            for (number, rule) in self.documents.iter().enumerate().filter(|(_, rule)| rule.loads()) {
                if let Some(patterns) = rule.scope.patterns() {
                    scoped.push(number);
                    members.push((owner.to_owned(), patterns.clone()));
                }
                if rule.scope.patterns().is_none() || !rule.imports.is_empty() {
                    constant.push(number);
                }
            }
            RuleLookup {
                constant,
                scoped,
                index: Rc::new(PatternIndex::new(members)),
            }
        })
    }

    /// Returns the rules that can affect `file`, in their original order.
    pub fn candidates_for(&self, owner: &str, file: &str) -> Vec<Rc<Document>> {
        let lookup = self.lookup(owner);
        let matching = lookup
            .index
            .matches(file)
            .into_iter()
            .map(|found| lookup.scoped[found.member]);
        let mut numbers: Vec<usize> = matching.chain(lookup.constant.iter().copied()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
            .into_iter()
            .map(|number| self.documents[number].clone())
            .collect()
    }
}

/// Reads the rule folders that `source` defines for `folder`.
pub fn groups(
    view: &View,
    spec: &'static ToolSpec,
    source: &'static Source,
    folder: &str,
    settings: &Settings,
    part: Part,
) -> Vec<Rc<RuleGroup>> {
    let Source::Rules(level, default_folders) = source else {
        return Vec::new();
    };
    if !spec.counts_in(view, *level, folder) {
        return Vec::new();
    }
    let may_exist = |location: &str| {
        let first = rule_folder::literal_start(location)
            .split('/')
            .next()
            .unwrap_or_default();
        first.is_empty() || view.kind_in(folder, first).is_some()
    };
    let present = configured(default_folders, settings)
        .into_iter()
        .filter(|(location, _)| may_exist(location));
    present
        .map(|(location, rules)| view.memo_part(part, (spec, rules), &path::join(folder, location), rule_group))
        .collect()
}

/// Reads a rule folder outside the project, through the view of the whole disk.
pub fn outside(disk: &View, spec: &'static ToolSpec, rules: &'static RuleFolder, location: &str) -> Vec<Rc<Document>> {
    match disk.has(location) {
        true => disk
            .memo_part(Part::WHOLE, (spec, rules), location, rule_group)
            .documents
            .clone(),
        false => Vec::new(),
    }
}

/// Returns the default rule folders with the settings' additions and removals, each with how it is read.
fn configured<'a>(
    default_folders: &'static [RuleFolder],
    settings: &'a Settings,
) -> Vec<(&'a str, &'static RuleFolder)> {
    let mut folders: Vec<(&str, &RuleFolder)> = default_folders.iter().map(|rules| (rules.path, rules)).collect();
    for (location, is_on) in &settings.rule_folders {
        folders.retain(|(known, _)| known != location);
        let rules = default_folders
            .iter()
            .find(|rules| rules.path == location)
            .or(default_folders.first());
        folders.extend(rules.filter(|_| *is_on).map(|rules| (location.as_str(), rules)));
    }
    folders
}

fn rule_files(view: &View, spec: &'static ToolSpec, location: &str) -> RuleFiles {
    rule_folder::list_location(view, spec.reader, location)
}

fn rule_group(view: &View, (spec, rules): SpecAndRuleFolder, location: &str) -> RuleGroup {
    let reader = spec.reader;
    let listed = view.memo_for(spec, location, rule_files);
    let unsearched = spec.unsearched(view, owner(view, (spec, rules), &path::join(location, "any")));
    let has_rules = listed.files.iter().any(|file| file.ends_with(rules.suffix));
    let is_folder = !location.is_empty() && view.is_folder(location);
    let named_like_rules = listed.files.iter().filter(|file| file.ends_with(rules.suffix));
    view.prefetch_files(named_like_rules.map(String::as_str));
    let mut documents = Vec::new();
    for file in listed.files.iter().filter(|file| {
        let first = path::relative(location, file).and_then(|inner| inner.split('/').next());
        !rules.skips.contains(&path::name(file)) && !first.is_some_and(|first| rules.skips.contains(&first))
    }) {
        let too_deep = rules
            .max_depth
            .filter(|(deepest, _)| is_folder && path::depth(path::parent(file)) - path::depth(location) > *deepest);
        let has_ending = file.ends_with(rules.suffix)
            || rules
                .other_suffixes
                .iter()
                .any(|ending| path::ends_with_any_case(file, ending))
            || rules.any_case_at_root && location == rules.path && path::ends_with_any_case(file, rules.suffix);
        if !has_ending && !rules.also_named.contains(&path::name(file)) {
            if !rules.is_borrowed && (is_folder || file == location) {
                documents.extend(rule_folder::wrong_suffix_near_miss(
                    view,
                    reader,
                    file,
                    rules.suffix,
                    has_rules,
                ));
            }
        } else if let Some(why) = &unsearched {
            let cause = why.to_string();
            let help = format!("move it to the root's `{}`", rules.path);
            documents.push(Rc::new(reader.near_miss(view, file, Severity::Hint, &cause, &help)));
        } else if let Some((max_depth, max_depth_in_words)) = too_deep {
            let cause = if max_depth == 0 {
                "it does not look in subfolders here".into()
            } else {
                format!("it searches {max_depth_in_words} folders deep")
            };
            // A file without scoping front matter in a subfolder may be reference material that the rules link to.
            let is_rule = max_depth > 0 || rule_folder::has_scoping_front_matter(view, file);
            documents.push(Rc::new(reader.near_miss(
                view,
                file,
                if is_rule { Severity::Warning } else { Severity::Info },
                &cause,
                "move it up",
            )));
        } else {
            documents.push(view.memo_for((spec, rules), file, rule));
        }
    }
    documents.extend_from_slice(&listed.obstacles);
    RuleGroup {
        documents,
        switch: rules.switch,
        lookup: OnceCell::new(),
    }
}

fn rule(view: &View, (spec, rules): SpecAndRuleFolder, file: &str) -> Document {
    let folder = owner(view, (spec, rules), file);
    let is_configured = !path::contains(&path::join(folder, rules.path), file);
    if view.is_guarded()
        && is_configured
        && let Some(placeholder) = settings::withheld(view, spec, folder, Kind::Rule, file)
    {
        return placeholder;
    }
    let mut document = spec.reader.open_for(view, Kind::Rule, file, folder);
    document.scope.set_unscoped(Unscoped::NoFrontMatter);
    document.scope.set_folder(spec.pattern_base(folder));
    document.is_borrowed = rules.is_borrowed;
    document.is_named_by_setting = is_configured;
    document.schema =
        Some(rules.front_matter_format.schema).filter(|schema| !rules.is_borrowed && !schema.keys.is_empty());
    (rules.front_matter_format.read)(view, &mut document, rules.front_matter_format);
    document
}

/// Returns the folder that a rule file belongs to.
fn owner<'a>(view: &View, (spec, rules): SpecAndRuleFolder, file: &'a str) -> &'a str {
    let is_at_root = |source: &Source| matches!(source, Source::Rules(Level::Root, all) if all.iter().any(|other| std::ptr::eq(other, rules)));
    if spec.sources.iter().any(is_at_root) {
        return spec.root_for(view, path::parent(file));
    }
    format!("{file}/")
        .rfind(&format!("{}/", rules.path))
        .map_or("", |at| file[..at].trim_end_matches('/'))
}
