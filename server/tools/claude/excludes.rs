//! Claude Code's `claudeMdExcludes` setting, whose patterns are matched against absolute paths.

use std::rc::Rc;

use crate::model::words::code;
use crate::model::{Code, Document};
use crate::syntax::glob::{Dialect, Glob, expand_braces};
use crate::syntax::node::Node;
use crate::syntax::{Span, limits};
use crate::tools::readers::settings::Settings;

pub const KEY: &str = "claudeMdExcludes";

/// Returns the exclusion patterns with their spans, or `None` if the settings file lacks the key.
fn exclusion_patterns(root: &Node) -> Option<Vec<(String, Span)>> {
    let patterns_within_size_limit = root
        .get(KEY)?
        .texts()
        .filter(|(pattern, _)| pattern.len() <= limits::PATTERN_BYTES);
    Some(
        patterns_within_size_limit
            .map(|(pattern, span)| (pattern.to_owned(), span))
            .collect(),
    )
}

/// Adds a settings file's exclusion patterns to `settings`, with their braces expanded.
pub fn read(root: &Node, settings: &mut Settings) {
    for (pattern, _) in exclusion_patterns(root).unwrap_or_default() {
        let remaining_pattern_allowance = limits::PATTERNS.saturating_sub(settings.excludes.len());
        let expanded = expand_braces(&pattern, remaining_pattern_allowance).unwrap_or_default();
        settings.excludes.extend(
            expanded
                .iter()
                .map(|pattern| (KEY, Rc::new(Glob::new(pattern, Dialect::SHELL)))),
        );
    }
}

/// Reports patterns that cannot match an absolute path, and returns whether the settings file has the key.
pub fn check(root: &Node, document: &mut Document) -> bool {
    let Some(patterns) = exclusion_patterns(root) else {
        return false;
    };
    for (pattern, span) in patterns {
        // A pattern with a `:` may start with a Windows drive letter.
        if !pattern.starts_with(['/', '*', '{']) && !pattern.contains(':') {
            let message = format!(
                "Claude Code excludes nothing with {}: it matches patterns against absolute paths",
                code(&pattern)
            );
            document
                .warn(Code::UnsupportedGlob, span, message)
                .help("start the pattern with `**/`");
        }
    }
    true
}
