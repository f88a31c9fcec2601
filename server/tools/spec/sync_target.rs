//! Where `sync` and `split` can write instructions for a tool, and in which format.

use crate::db::View;
use crate::syntax::glob::Shape;
use crate::syntax::yaml;
use crate::tools::readers::patterns::GlobDialect;
use crate::tools::readers::rule_folder::RuleFolder;

/// The kinds of file that `sync` and `split` can write for a tool.
pub struct SyncTarget {
    /// The name of the tool's folder file, if whichrules may write one.
    pub folder_file: Option<&'static str>,
    /// How to write a rule, or `None` if whichrules writes no rules for the tool.
    pub rules: Option<RuleFormat>,
    /// How to import a file, or `None` if whichrules writes no imports for the tool.
    pub imports: Option<ImportForm>,
}

/// Where and how to write a rule for a tool.
pub struct RuleFormat {
    pub folder: &'static str,
    /// Returns the tool's older rule folder if the project keeps its rules there. New rules then go there too, because
    /// a rule in `folder` would keep the tool from loading the existing rules.
    pub legacy_folder: fn(&View) -> Option<&'static str>,
    /// The suffix of a rule's file name, such as `.md`.
    pub suffix: &'static str,
    pub dialect: &'static GlobDialect,
    /// Renders the front matter for the given patterns. No patterns means a rule that always loads.
    pub write_front_matter: fn(&[String]) -> String,
}

/// What a tool needs in order to import a file.
pub struct ImportForm {
    /// The name suffixes that an imported file may have.
    pub suffixes: &'static [&'static str],
    /// For a tool that has no rule folder, the folder in which to write copies of rules for the tool to import.
    pub folder_for_imported_rule_copies: Option<&'static str>,
}

impl RuleFormat {
    /// Creates the format for rules in `folder`.
    pub const fn new(folder: &'static RuleFolder, write_front_matter: fn(&[String]) -> String) -> Self {
        Self {
            folder: folder.path,
            legacy_folder: |_| None,
            suffix: folder.suffix,
            dialect: &folder.front_matter_format.dialect,
            write_front_matter,
        }
    }

    /// Creates the format for rules that have no front matter and always load.
    pub const fn plain(folder: &'static RuleFolder) -> Self {
        Self::new(folder, |_| String::new())
    }

    /// Renders the front matter of a rule that applies to the files that `shapes` describe. A [`Shape`] is a pattern
    /// that is independent of any tool's glob syntax.
    pub fn front_matter_for(&self, shapes: &[Shape]) -> String {
        let patterns = if shapes.iter().any(Shape::is_everything) {
            Vec::new()
        } else {
            self.dialect.write_patterns(shapes)
        };
        (self.write_front_matter)(&patterns)
    }
}

/// Renders front matter with a `paths` list, or an empty string if there are no patterns.
pub fn paths_front_matter(patterns: &[String]) -> String {
    let items: String = patterns
        .iter()
        .map(|pattern| format!("  - {}\n", yaml::quote(pattern)))
        .collect();
    if items.is_empty() {
        items
    } else {
        format!("---\npaths:\n{items}---\n\n")
    }
}
