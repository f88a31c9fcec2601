//! Shows the rules that name something in a source file: in the hover on a name, and as lists for the plug-ins.

use tower_lsp_server::ls_types::{Position, Range};

use super::subject::Subject;
use crate::analysis::ide::mentions::{self, Mention, Occurrence};
use crate::analysis::ide::rules::{GoverningRules, RuleId};
use crate::lsp::project::OpenProject;
use crate::lsp::protocol::{NameUse, OutlineMention, RulePlace};
use crate::model::words::shortened;
use crate::render::page::Page;
use crate::render::reports::hover;
use crate::syntax::lines;

/// The most entries in a list. A generated file can use a name many thousands of times.
const MAX_LISTED: usize = 1000;

/// Returns the hover for the name at a position, and the name's range, or `None` if no rule names it.
pub fn hover(subject: &mut Subject, position: Position) -> Option<(Page, Range)> {
    /// How much text on each side of the cursor is searched. A line of minified code can be very long.
    const WINDOW_BYTES: usize = 500;
    let answer = subject.answer();
    let rules = subject.project.rules(&answer);
    let source = mentions::searched_text(subject.view(), &answer, &rules)?;
    let (text, positions) = (&source.text, subject.positions(&source));
    let offset = positions.offset(position);
    let line = lines::line_at(text, offset);
    let start = text.floor_char_boundary(line.start.max(offset.saturating_sub(WINDOW_BYTES)));
    let end = text.floor_char_boundary(line.end.min(offset + WINDOW_BYTES)).max(start);
    let found =
        mentions::occurrences(&rules, &text[start..end]).find(|found| found.span.contains(&(offset - start)))?;
    let range = positions.range(&(start + found.span.start..start + found.span.end));
    Some((hover::mention(&found.name, &rules, &found.rules), range))
}

/// Returns the result of `whichrules/mentions`: each use of a name that a rule names.
pub fn uses(subject: &mut Subject) -> Vec<NameUse> {
    let answer = subject.answer();
    let rules = subject.project.rules(&answer);
    let Some(source) = mentions::searched_text(subject.view(), &answer, &rules) else {
        return Vec::new();
    };
    let positions = subject.positions(&source);
    let name_use = |Occurrence {
                        name, span, rules: ids, ..
                    }| NameUse {
        name,
        range: positions.range(&span),
        rule: rule_place(subject.project, &rules, ids[0]),
    };
    mentions::occurrences(&rules, &source.text)
        .take(MAX_LISTED)
        .map(name_use)
        .collect()
}

/// Returns the mentions for the side view, in which each rule appears once for each name.
pub fn for_outline(subject: &mut Subject) -> Vec<OutlineMention> {
    let answer = subject.answer();
    let rules = subject.project.rules(&answer);
    let row = |Mention { name, line, rule }| OutlineMention {
        name,
        line,
        rule: rule_place(subject.project, &rules, rule),
    };
    mentions::in_file(subject.view(), &answer, &rules)
        .into_iter()
        .take(MAX_LISTED)
        .map(row)
        .collect()
}

fn rule_place(project: &OpenProject, rules: &GoverningRules, id: RuleId) -> RulePlace {
    const MAX_CHARACTERS: usize = 1000;
    let (source, rule) = rules.get(id);
    RulePlace {
        path: source.path.to_string(),
        uri: project.uri(&source.path),
        line: rule.line,
        detail: shortened(&rule.full_text(), MAX_CHARACTERS),
    }
}
