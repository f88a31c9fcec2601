//! Test helpers that build small in-memory projects and format query results as short strings.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::check;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::resolve::{catalog, resolve};
use crate::db::memory::{Item, MemoryDisk};
use crate::db::{Personal, ToolChoice, View};
use crate::host::changes::Changes;
use crate::model::{Chain, Code, Diagnostic, Filters, Severity, Target};
use crate::render::reports::summary::tool_ids;
use crate::syntax::lines::line_number;
use crate::syntax::path;

/// An in-memory project for tests, built by chaining methods.
#[derive(Default)]
pub struct Sample {
    pub disk: MemoryDisk,
    tool: Option<&'static str>,
    pub filters: Filters,
    /// The whole disk, on which the project is at `/project` and the home folder is at `/home`.
    outside: MemoryDisk,
}

/// Cloning copies the project's disk, so that edits to the clone do not affect the original.
impl Clone for Sample {
    fn clone(&self) -> Self {
        let disk = MemoryDisk {
            is_macos: self.disk.is_macos,
            ..MemoryDisk::default()
        };
        disk.items.lock().unwrap().clone_from(&self.disk.items.lock().unwrap());
        Self {
            disk,
            tool: self.tool,
            filters: self.filters.clone(),
            outside: self.outside.clone(),
        }
    }
}

impl Sample {
    /// Creates an empty project that is analyzed for one tool only.
    pub fn of(tool: &'static str) -> Self {
        Self {
            tool: Some(tool),
            ..Self::default()
        }
    }

    pub fn with(self, path: &str, item: Item) -> Self {
        self.disk.items.lock().unwrap().insert(path.into(), item);
        self
    }

    pub fn file(self, path: &str, text: impl AsRef<[u8]>) -> Self {
        self.with(path, Item::File(text.as_ref().to_vec()))
    }

    /// Writes a file in place, so that existing views share the changed disk.
    pub fn put(&self, path: &str, text: impl AsRef<[u8]>) {
        self.disk
            .items
            .lock()
            .unwrap()
            .insert(path.into(), Item::File(text.as_ref().to_vec()));
    }

    /// Moves a file, or a folder with all its contents.
    pub fn moved(self, from: &str, to: &str) -> Self {
        let items = std::mem::take(&mut *self.disk.items.lock().unwrap());
        let renamed = |old: String| {
            path::relative(from, &old)
                .map(|rest| path::join(to, rest))
                .unwrap_or(old)
        };
        self.disk
            .items
            .lock()
            .unwrap()
            .extend(items.into_iter().map(|(old, item)| (renamed(old), item)));
        self
    }

    /// Adds a file with placeholder text for each whitespace-separated path.
    pub fn files(self, paths: &str) -> Self {
        paths.split_whitespace().fold(self, |sample, path| {
            sample.file(path, format!("The text of {path}, in short.\n"))
        })
    }

    /// Adds a file outside the project, at a path that starts with `~/` or `/`. Queries then include personal files.
    pub fn own(mut self, path: &str, text: &str) -> Self {
        let key = path.replace("~/", "/home/")[1..].to_owned();
        self.outside.items.lock().unwrap().insert(key, Item::File(text.into()));
        self.filters.is_personal = true;
        self
    }

    /// Returns the catalog's names for `path`. An item that is left out has a `-` prefix and its reason.
    pub fn catalog(&self, path: &str) -> Vec<String> {
        let view = self.view();
        let answer = resolve(&view, &Target::file(path), &self.filters);
        let name = |item: &crate::model::Item| match &item.left_out {
            None => item.name.clone(),
            Some(reason) => format!("-{} {}", item.name, reason.name()),
        };
        catalog::for_answer(&view, &answer, &self.filters)[0]
            .items
            .iter()
            .map(name)
            .collect()
    }

    pub fn link(self, path: &str, target: &str) -> Self {
        self.with(path, Item::Link(target.into()))
    }

    pub fn without(self, path: &str) -> Self {
        self.disk.items.lock().unwrap().remove(path);
        self
    }

    /// Applies the changes of a plan.
    pub fn changed(self, changes: &[crate::model::FileChange]) -> Self {
        changes.iter().fold(self, |sample, change| match change.removes {
            true => sample.without(&change.file),
            false => sample.file(&change.file, &change.after),
        })
    }

    /// Builds the change set from this project to `after`, treating every path of either as changed.
    pub fn changes_to(&self, after: &Self, renames: &BTreeMap<String, String>) -> Changes {
        let paths: BTreeSet<String> = self.paths().into_iter().chain(after.paths()).collect();
        Changes::of_views(self.view(), after.view(), paths.into_iter().collect(), renames.clone())
    }

    pub fn paths(&self) -> Vec<String> {
        self.disk.items.lock().unwrap().keys().cloned().collect()
    }

    pub fn text(&self, path: &str) -> String {
        self.view().look_at(path, str::to_owned).unwrap_or_default()
    }

    pub fn view(&self) -> Rc<View> {
        let disk = || View::fixed(self.outside.clone(), ToolChoice::Usual);
        let personal = self
            .filters
            .is_personal
            .then(|| Personal::new(disk(), "home".into(), Default::default()));
        Rc::new(
            View::live(
                self.disk.clone(),
                self.tool
                    .map_or(ToolChoice::Usual, |tool| ToolChoice::Only(vec![tool.into()])),
            )
            .with_personal(personal),
        )
    }

    /// Returns the first tool's chain for `path`. A path that ends with `/` is a folder.
    pub fn chain(&self, path: &str) -> Chain {
        let target = path.strip_suffix('/').map_or(Target::file(path), Target::folder_at);
        resolve(&self.view(), &target, &self.filters).chains.remove(0)
    }

    /// Returns the space-separated paths of the documents loaded for `path`, or `invalid` if the chain is invalid.
    pub fn loads(&self, path: &str) -> String {
        let chain = self.chain(path);
        let paths: Vec<_> = chain
            .documents
            .iter()
            .map(|entry| entry.document.path.as_str())
            .collect();
        if chain.valid { paths.join(" ") } else { "invalid".into() }
    }

    /// Returns each document excluded from the chain for `path`, with its reason.
    pub fn leaves_out(&self, path: &str) -> Vec<String> {
        self.chain(path)
            .excluded
            .iter()
            .map(|out| format!("{} {}", out.document.path, out.reason.name()))
            .collect()
    }

    /// Returns the findings other than those about duplicate text, since most samples' documents share their text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.all_diagnostics()
            .into_iter()
            .filter(|found| !is_overlap(found))
            .collect()
    }

    /// Returns the findings about duplicate text.
    pub fn overlaps(&self) -> Vec<Diagnostic> {
        let overlaps = self.all_diagnostics().into_iter().filter(is_overlap);
        // A loader's hint about an import does not come from comparing texts.
        overlaps.filter(|found| found.severity != Severity::Hint).collect()
    }

    fn all_diagnostics(&self) -> Vec<Diagnostic> {
        let view = self.view();
        check::diagnostics(&view, &Inventory::take(&view, []))
    }

    /// Returns each finding's tools and full message.
    pub fn messages(&self) -> Vec<String> {
        self.diagnostics()
            .iter()
            .map(|found| format!("[{}] {}", tool_ids(&found.tools), found.full_message()))
            .collect()
    }

    /// Returns the errors and warnings, each as `severity code path:line marked text`. The tools are appended unless
    /// the sample is for one tool.
    pub fn problems(&self) -> Vec<String> {
        self.described(|severity| severity <= Severity::Warning)
    }

    /// Returns the findings that are less severe than warnings, in the format of `problems`.
    pub fn hints(&self) -> Vec<String> {
        self.described(|severity| severity > Severity::Warning)
    }

    fn described(&self, is_wanted: impl Fn(Severity) -> bool) -> Vec<String> {
        let view = self.view();
        let describe = |found: &Diagnostic| {
            // The test harness shows this output if the test fails.
            println!("{}: {}", found.path, found.full_message());
            let start = format!("{} {} {}", found.severity.name(), found.code.name(), found.path);
            let marked = match view.text(&found.path).filter(|_| found.span != (0..0)) {
                Some(source) => format!(
                    "{start}:{} {}",
                    line_number(&source.text, found.span.start),
                    &source.text[found.span.clone()]
                ),
                None => start,
            };
            if self.tool.is_some() || found.tools.is_empty() {
                marked
            } else {
                format!("{marked} [{}]", tool_ids(&found.tools))
            }
        };
        self.diagnostics()
            .iter()
            .filter(|found| is_wanted(found.severity))
            .map(describe)
            .collect()
    }
}

/// Whether a finding is about duplicate text.
pub fn is_overlap(found: &Diagnostic) -> bool {
    matches!(found.code, Code::DriftedCopy | Code::LoadedTwice)
}

// A path for one scoped document of each of these tools.
pub const MODULE: &str = ".elowen/rules/m.md";
pub const RULE: &str = ".claude/rules/r.md";
pub const MDC: &str = ".cursor/rules/r.mdc";
pub const INSTRUCTIONS: &str = ".github/instructions/r.instructions.md";
pub const CONTEXT: &str = ".ai/repo/x.md";

pub const NONE: [&str; 0] = [];

/// Returns the text of an Elowen module or a Claude rule with these patterns.
pub fn scoped(patterns: &[&str]) -> String {
    let items: String = patterns.iter().map(|pattern| format!("  - '{pattern}'\n")).collect();
    format!("---\npaths:\n{items}---\nA rule.\n")
}

/// Returns a proptest configuration that generates the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = match proptest::test_runner::Config::default().rng_seed {
        proptest::test_runner::RngSeed::Random => proptest::test_runner::RngSeed::Fixed(1),
        from_environment => from_environment,
    };
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Resolves the file at `path`, and returns its chains and catalogs as JSON.
pub fn answer_json(view: &View, path: &str, filters: &Filters) -> serde_json::Value {
    let answer = resolve(view, &Target::file(path), filters);
    let report = crate::render::json::answer::report(&answer, &catalog::for_answer(view, &answer, filters));
    serde_json::to_value(report).unwrap()
}
