//! Reads the rule package that Majordomus copies (vendors) into a project, and checks that its files are unchanged.
//!
//! The package's `manifest.yaml` lists each rule file with its id, version and hash.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::LOADS_NO_RULES_OUTCOME;
use super::rule::{self, Rule};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Kind, Message, Severity};
use crate::syntax::{digest, path};
use crate::tools::majordomus::fields::Fields;
use crate::tools::majordomus::manifest::open_file_named_by_manifest;

const RESTORE_HELP: &str =
    "restore it with `majordomus rules vendor update --force`, and keep your own rules in `project/`";

/// The start of the message about a vendored rule that differs from what the manifest records.
const ALTERED_OUTCOME: &str = "Majordomus loads this rule, but `majordomus doctor` fails";

/// The vendored rules, and the problems found in their files.
#[derive(Default)]
pub struct Package {
    /// The rules, in the manifest's order.
    pub rules: Vec<Rc<Rule>>,
    /// The manifest, and the files that it does not list.
    pub documents: Vec<Rc<Document>>,
    /// Errors for files that differ from what the manifest records.
    pub modified_vendored_file_errors: Vec<Diagnostic>,
    /// Whether the manifest is valid and lists exactly the rule files that exist.
    pub has_all_listed_rules_and_no_others: bool,
}

/// Reads the package in `folder`, and refuses each rule file that the manifest does not list.
pub fn read(view: &View, folder: &str) -> Package {
    let mut package = Package::default();
    let manifest = path::join(folder, "manifest.yaml");
    let (listed_files, unlisted_cause) = match view.has(&manifest) {
        true => (
            read_manifest(view, &manifest, &mut package),
            "the vendor's manifest does not list this file",
        ),
        false => (Some(BTreeSet::new()), "the vendor's `manifest.yaml` is missing"),
    };
    let Some(listed_files) = listed_files else {
        return package;
    };
    let rules_folder = path::join(folder, "rules");
    let listing = view.list(&rules_folder);
    let files_on_disk = listing
        .files()
        .filter(|name| name.ends_with(".md"))
        .map(|name| path::join(&rules_folder, name));
    for unlisted_file in files_on_disk.filter(|file| !listed_files.contains(file)) {
        let mut document = open_file_named_by_manifest(view, Kind::MajordomusRule, &unlisted_file);
        document
            .refuse_saying(LOADS_NO_RULES_OUTCOME, Code::VendorModified, 0..0, unlisted_cause)
            .help(RESTORE_HELP);
        package.documents.push(Rc::new(document));
    }
    package.has_all_listed_rules_and_no_others = package.documents.iter().all(|document| document.loads());
    package
}

/// Adds the manifest and its rules to `package`. Returns the listed files, or `None` if the manifest has an error.
fn read_manifest(view: &View, manifest: &str, package: &mut Package) -> Option<BTreeSet<String>> {
    let mut fields = Fields::of_file(
        open_file_named_by_manifest(view, Kind::Settings, manifest),
        LOADS_NO_RULES_OUTCOME,
        Code::VendorModified,
    );
    if fields.is_fully_parsed && fields.text("format") != Some("ai-rules/v1") {
        fields
            .error(fields.span("format"), "the vendor's `format` is not `ai-rules/v1`")
            .help(RESTORE_HELP);
    }
    let is_manifest_valid = fields.document.loads();
    let root = fields.root.clone();
    let values: FxHashMap<&str, _> = root.fields().iter().map(|field| (&*field.key, &field.node)).collect();
    let mut listed_files = BTreeSet::new();
    for index in (0..).take_while(|_| is_manifest_valid) {
        let entry = |key| values.get(&*format!("rules.{index}.{key}"));
        let text = |key| entry(key).and_then(|node| node.as_text()).unwrap_or_default();
        let Some(file_node) = entry("file") else { break };
        let Some(file) = path::resolve_lexically(path::parent(manifest), text("file")).filter(|file| view.has(file))
        else {
            fields
                .error(
                    file_node.span.clone(),
                    format!("{} is listed, but does not exist", code(text("file"))),
                )
                .help(RESTORE_HELP);
            continue;
        };
        let rule = view.memo(&file, rule::read_vendored);
        package.modified_vendored_file_errors.extend(check_integrity(
            &rule,
            text("sha256"),
            &format!("{}@{}", text("id"), text("version")),
        ));
        package.rules.push(rule);
        listed_files.insert(file);
    }
    package.documents.push(Rc::new(fields.document));
    is_manifest_valid.then_some(listed_files)
}

/// Returns an error if the rule differs from the `hash` or the `identity` (`id@version`) that the manifest records.
fn check_integrity(rule: &Rule, hash: &str, identity: &str) -> Option<Diagnostic> {
    let text = &rule.document.contents.as_ref()?.text;
    let (cause, help) = if digest(text) == hash {
        let differs = !rule.id_and_version.is_empty() && rule.id_and_version != identity;
        (
            differs.then(|| format!("the vendor's manifest lists this file as {}", code(identity)))?,
            RESTORE_HELP,
        )
    } else if digest(&text.replace("\r\n", "\n")) == hash {
        (
            "this vendored file no longer matches its hash, since its line endings became CRLF".into(),
            "mark the folder `-text` in `.gitattributes`, and check it out again",
        )
    } else {
        ("this vendored file no longer matches its hash".into(), RESTORE_HELP)
    };
    let mut problem = rule.document.new_unrecorded_diagnostic(
        Severity::Error,
        Code::VendorModified,
        0..0,
        Message::new(ALTERED_OUTCOME, cause),
    );
    problem.help(help);
    Some(problem)
}
