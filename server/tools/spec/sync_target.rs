//! Where a tool can be given text, and in which form.

use crate::db::View;
use crate::syntax::glob::Shape;
use crate::syntax::yaml;
use crate::tools::readers::patterns::GlobDialect;
use crate::tools::readers::rule_folder::RuleFolder;

/// The kinds of file that `sync` and `split` can write for a tool.
pub struct SyncTarget {
    /// The name of the tool's folder file, if whichrules may write one.
    pub folder_file: Option<&'static str>,
    pub rules: Option<RuleForm>,
    pub imports: Option<ImportForm>,
}

/// Where and how to write a rule for a tool.
pub struct RuleForm {
    pub folder: &'static str,
    /// Returns the legacy rule folder to use if a new rule in `folder` would hide the project's existing rules.
    pub legacy_folder: fn(&View) -> Option<&'static str>,
    pub suffix: &'static str,
    pub dialect: &'static GlobDialect,
    /// Renders the front matter for the given patterns. No patterns means a rule that always loads.
    pub write_front_matter: fn(&[String]) -> String,
}

/// What a tool needs in order to import a file.
pub struct ImportForm {
    /// The name suffixes that an imported file may have.
    pub suffixes: &'static [&'static str],
    /// The folder for copies that the tool imports, if it has no rules.
    pub copies_folder: Option<&'static str>,
}

impl RuleForm {
    /// Creates the form for rules in `folder`, whose front matter `header` renders.
    pub const fn new(folder: &'static RuleFolder, header: fn(&[String]) -> String) -> Self {
        Self {
            folder: folder.path,
            legacy_folder: |_| None,
            suffix: folder.suffix,
            dialect: &folder.front_matter_format.dialect,
            write_front_matter: header,
        }
    }

    /// Creates the form for rules that have no front matter and always load.
    pub const fn plain(folder: &'static RuleFolder) -> Self {
        Self::new(folder, |_| String::new())
    }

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
