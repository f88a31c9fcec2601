//! Renders the two hovers of a source file: the key rules on its first line, and the rules about a name.

use super::summary::document_count;
use crate::analysis::answer::Answer;
use crate::analysis::ide::key_rules::KeyRule;
use crate::analysis::ide::rules::{GoverningRules, RuleId};
use crate::model::Item;
use crate::model::words::{code, count, shortened};
use crate::render::page::{Block, Cell, Page};
use crate::render::{catalog, problems};
use crate::syntax::path;

/// The number of characters of rules that fit in a popup above its last lines.
const POPUP_CHARACTERS: usize = 720;
/// How many rules are shown however long they are.
const MIN_RULES: usize = 3;
/// The most documents that the line of problems names.
const MAX_NAMED_PROBLEMS: usize = 3;

/// Builds the hover for a file's first line, or returns `None` if there is nothing to show.
pub fn key_rules_hover(
    answer: &Answer,
    rules: &GoverningRules,
    key_rules: &[KeyRule],
    skills: &[&Item],
) -> Option<Page> {
    let documents = answer.documents_of_active_tools();
    if documents.is_empty() && answer.problems.is_empty() && key_rules.is_empty() && skills.is_empty() {
        return None;
    }
    let mut page = vec![Block::Paragraph(vec![
        Cell::Strong("Agent rules for this file".into()),
        Cell::Faint(format!(
            "· {}{}",
            if key_rules.is_empty() {
                ""
            } else {
                "the main ones, from "
            },
            document_count(answer)
        )),
    ])];
    let mut used = 0;
    let fitting = key_rules.iter().enumerate().take_while(|(index, rule)| {
        used += rule.text.chars().count();
        *index < MIN_RULES || used <= POPUP_CHARACTERS
    });
    let rows: Vec<Vec<Cell>> = fitting.map(|(_, key_rule)| key_rule_cells(rules, key_rule)).collect();
    if rows.is_empty() {
        let links = documents
            .iter()
            .take(2 * MAX_NAMED_PROBLEMS)
            .map(|row| vec![Cell::entry(row.entry)]);
        page.extend((!documents.is_empty()).then(|| Block::list(links.collect())));
    } else {
        page.push(Block::list(rows));
    }
    page.extend(problem_line(answer));
    page.extend(catalog::file_skills_line(skills));
    Some(page)
}

fn key_rule_cells(rules: &GoverningRules, KeyRule { id, text, heading }: &KeyRule) -> Vec<Cell> {
    let (source, rule) = rules.get(*id);
    let label = if source.is_blocking {
        Some("Blocking")
    } else {
        heading.as_deref()
    };
    let label = label.map(|label| format!("{}: ", label.trim_end_matches(':')));
    let link = Cell::file(&source.path, rule.line).labelled(&short_path(&source.path));
    let yours = source.path.is_personal().then(|| Cell::Faint("only yours".into()));
    [Cell::Text(label.unwrap_or_default() + text), link]
        .into_iter()
        .chain(yours)
        .collect()
}

/// Returns a rule's file name, or for a name that many folders have, such as `AGENTS.md`, the name with its folder.
fn short_path(file: &str) -> String {
    let name = path::name(file);
    let is_common_name = name.chars().take(2).all(char::is_uppercase);
    if is_common_name {
        path::join(path::name(path::parent(file)), name)
    } else {
        name.to_owned()
    }
}

/// Returns one line for all of an answer's problems, or `None` if it has none.
fn problem_line(answer: &Answer) -> Option<Block> {
    let first = answer.problems.first()?;
    let mut cells = vec![Cell::Alert(format!(
        "⚠ {}:",
        problems::counts(&answer.problems).join(", ")
    ))];
    let named = answer.problems.iter().take(MAX_NAMED_PROBLEMS);
    cells.extend(named.map(|problem| Cell::file(&problem.path, problem.line).labelled(&short_path(&problem.path))));
    cells.extend(match answer.problems.len() {
        1 => Some(Cell::Text(format!("· {}", problems::detail(first)))),
        ..=MAX_NAMED_PROBLEMS => None,
        all => Some(Cell::Text(format!(
            "and {} more, which the explanation lists",
            all - MAX_NAMED_PROBLEMS
        ))),
    });
    Some(Block::Paragraph(cells))
}

/// Builds the hover for a name in a source file, from the rules that name it.
pub fn mention(name: &str, rules: &GoverningRules, ids: &[RuleId]) -> Page {
    const MAX_RULES: usize = 3;
    const MAX_EXAMPLE_LINES: usize = 8;
    /// A bound for a document without line breaks. No real statement is this long.
    const MAX_CHARACTERS: usize = 4000;
    let title = format!(
        "Agent {} about {}",
        if ids.len() == 1 { "rule" } else { "rules" },
        code(name)
    );
    let mut page = vec![Block::Paragraph(vec![Cell::Strong(title)])];
    for (source, rule) in ids.iter().take(MAX_RULES).map(|id| rules.get(*id)) {
        let mut cells = vec![Cell::Text(shortened(&rule.full_text(), MAX_CHARACTERS))];
        let example = rule
            .statement
            .following_code_block
            .as_ref()
            .filter(|_| rule.statement.text.ends_with(':'));
        let origin = rule.heading.iter().map(|heading| Cell::Faint(format!("{heading} ·")));
        let origin = [Cell::Faint("—".into())]
            .into_iter()
            .chain(origin)
            .chain([Cell::file_and_line(&source.path, rule.line)]);
        match example {
            None => cells.extend(origin),
            Some(example) => {
                let mut lines: Vec<String> = example
                    .lines()
                    .take(MAX_EXAMPLE_LINES)
                    .map(|line| shortened(line, 200))
                    .collect();
                lines.extend(example.lines().nth(MAX_EXAMPLE_LINES).map(|_| "…".into()));
                page.extend([Block::Paragraph(cells), Block::Code(lines.join("\n"))]);
                cells = origin.collect();
            }
        }
        page.push(Block::Paragraph(cells));
    }
    let omitted = ids.len().saturating_sub(MAX_RULES);
    page.extend((omitted > 0).then(|| Block::faint(format!("The explanation lists {}.", count(omitted, "more rule")))));
    page
}
