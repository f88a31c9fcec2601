//! Where a tool can be given text, and in which form.

use crate::db::View;
use crate::syntax::glob::Shape;
use crate::syntax::yaml;
use crate::tools::readers::patterns::GlobDialect;
use crate::tools::readers::rule_folder::RuleFolder;

pub struct SyncTarget {
    /// The name of its file for a whole folder, where we may write one.
    pub folder_file: Option<&'static str>,
    pub rules: Option<RuleForm>,
    pub imports: Option<ImportForm>,
}

pub struct RuleForm {
    pub folder: &'static str,
    /// For a project where a rule in that folder would hide those that it has.
    pub older_folder: fn(&View) -> Option<&'static str>,
    pub ending: &'static str,
    pub dialect: &'static GlobDialect,
    /// With no patterns, for a rule that always loads.
    pub header: fn(&[String]) -> String,
}

pub struct ImportForm {
    /// How the name of a file that it imports may end.
    pub endings: &'static [&'static str],
    /// For a tool without rules: where to keep a copy for it to import.
    pub copies_folder: Option<&'static str>,
}

impl RuleForm {
    pub const fn of(folder: &'static RuleFolder, header: fn(&[String]) -> String) -> Self {
        Self {
            folder: folder.path,
            older_folder: |_| None,
            ending: folder.ending,
            dialect: &folder.header.dialect,
            header,
        }
    }

    /// For rules that have no header, and always load.
    pub const fn plain(folder: &'static RuleFolder) -> Self {
        Self::of(folder, |_| String::new())
    }

    pub fn front_matter_for(&self, shapes: &[Shape]) -> String {
        let patterns = if shapes.iter().any(Shape::is_everything) {
            Vec::new()
        } else {
            self.dialect.spell(shapes)
        };
        (self.header)(&patterns)
    }
}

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
