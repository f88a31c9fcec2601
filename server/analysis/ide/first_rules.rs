//! Picks the few statements that represent a document in a hover.
//!
//! A statement is a short piece of Markdown, such as a list item or a table row. Here a "rule" is a statement that
//! gives an instruction, and not a file in a rule folder.

use crate::syntax::markdown::statements::{Statement, opening};

/// How many statements from the start of a document are considered.
const MOST_STATEMENTS_READ: usize = 40;
/// How many statements are picked.
const MOST_RULES: usize = 3;
/// The most characters in a short statement. A longer first statement is more often an introduction than a rule.
const SHORT_STATEMENT_CHARACTERS: usize = 100;

/// Returns the statements that sound most like instructions, in text order.
///
/// A statement is prefixed with the text that negates it, as in "Never do these: Use floats.", or else with its
/// heading, unless that is `title` or the heading of the previous statement.
pub fn first_rules(prose: &str, title: Option<&str>) -> Vec<String> {
    let mut statements = opening(prose, MOST_STATEMENTS_READ);
    statements.retain(|statement| !is_filler(&statement.text));
    let is_likely_rule = |index: usize| {
        let statement = &statements[index];
        is_instruction(&statement.text)
            || negating_context(statement).is_some()
            || index == 0 && statement.text.chars().count() <= SHORT_STATEMENT_CHARACTERS
    };
    let mut chosen: Vec<usize> = (0..statements.len()).collect();
    chosen.sort_by_key(|index| !is_likely_rule(*index));
    chosen.truncate(MOST_RULES);
    chosen.sort_unstable();

    let (mut rules, mut previous_heading) = (Vec::new(), title);
    for statement in chosen.into_iter().map(|index| &statements[index]) {
        let heading = statement.heading.as_deref();
        let is_new_heading = |heading: &&str| Some(*heading) != previous_heading && !is_file_name(heading);
        rules.push(match negating_context(statement).or(heading.filter(is_new_heading)) {
            Some(context) => format!("{}: {}", context.trim_end_matches(':'), statement.text),
            None => statement.text.clone(),
        });
        previous_heading = heading;
    }
    rules
}

/// Whether a heading is just the name of a Markdown file.
pub fn is_file_name(heading: &str) -> bool {
    heading.to_lowercase().ends_with(".md") && !heading.contains(' ')
}

/// Returns the text above a statement that turns it into something not to do, such as "Never do these:". This is the
/// statement's lead-in, which is the text that introduces its list, or else its heading.
fn negating_context(statement: &Statement) -> Option<&str> {
    const NEGATING_WORDS: [&str; 14] = [
        "never",
        "not",
        "don't",
        "don'ts",
        "dont",
        "avoid",
        "bad",
        "wrong",
        "incorrect",
        "forbidden",
        "prohibited",
        "banned",
        "anti",
        "mistakes",
    ];
    let is_label = |text: &&str| text.split_whitespace().count() <= 5 && !text.ends_with('.');
    let lead_in = statement
        .lead_in
        .as_deref()
        .filter(|text| text.ends_with(':') || is_label(text));
    let last_sentence = lead_in.and_then(|text| text.rsplit(". ").next());
    let negates =
        |text: &&str| text.contains('❌') || words(text).iter().any(|word| NEGATING_WORDS.contains(&word.as_str()));
    let heading = statement.heading.as_deref().filter(is_label);
    last_sentence.filter(negates).or(heading.filter(negates))
}

/// Whether a statement only describes the document, points to another, or introduces a list.
fn is_filler(text: &str) -> bool {
    const SELF_DESCRIBING_PREFIXES: [&str; 13] = [
        "this file ",
        "this block ",
        "this document ",
        "this guide ",
        "this rule ",
        "these rules ",
        "these instructions ",
        "these guidelines ",
        "guidance for ",
        "guidelines for ",
        "instructions for ",
        "you are an ",
        "last updated",
    ];
    let (lower_case, word_count) = (text.to_lowercase(), text.split_whitespace().count());
    let mentions: Vec<&str> = lower_case
        .split_whitespace()
        .filter(|word| word.starts_with('@'))
        .collect();
    // A statement such as "See @AGENTS.md" only points elsewhere, unless it has many words besides the mentions.
    let most_other_words = if mentions.iter().any(|word| word.contains(".md")) {
        14
    } else {
        5
    };
    let only_names_files = !mentions.is_empty() && word_count - mentions.len() <= most_other_words;
    let is_about_itself = SELF_DESCRIBING_PREFIXES
        .iter()
        .any(|prefix| lower_case.starts_with(prefix));
    let only_introduces = text.ends_with(':') && !text.contains(". ");
    only_names_files || is_about_itself || only_introduces || word_count < 2 && text.is_ascii()
}

/// Whether a statement starts with a word such as "use", or contains one such as "must".
fn is_instruction(text: &str) -> bool {
    const WORDS_ANYWHERE: [&str; 6] = ["must", "never", "always", "should", "don't", "every"];
    const FIRST_WORDS: [&str; 14] = [
        "use", "do", "prefer", "avoid", "keep", "no", "all", "write", "run", "follow", "add", "put", "make", "ensure",
    ];
    let words = words(text);
    words.first().is_some_and(|first| FIRST_WORDS.contains(&first.as_str()))
        || words.iter().any(|word| WORDS_ANYWHERE.contains(&word.as_str()))
}

fn words(text: &str) -> Vec<String> {
    let lower_case = text.to_lowercase().replace('’', "'");
    let words = lower_case.split(|c: char| !c.is_alphabetic() && c != '\'');
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::first_rules;

    #[test]
    fn a_rule_keeps_the_context_that_gives_it_its_meaning() {
        for (text, expected) in [
            (
                "Never do these:\n\n- Use floats.\n- Log cards.",
                "Never do these: Use floats.|Never do these: Log cards.",
            ),
            (
                "## Don’t\n- Use floats.\n## Do\n- Use cents.",
                "Don’t: Use floats.|Do: Use cents.",
            ),
            (
                "- **Bad**\n  - Use floats.\n- Use cents.",
                "Bad: Use floats.|Use cents.",
            ),
            (
                "# Pay\nUse cents.\n## Tests\n- Run them.\n- Keep them.",
                "Use cents.|Tests: Run them.|Keep them.",
            ),
            ("| Kind | Rule |\n|-|-|\n| Money | In cents |", "Money – In cents"),
            ("Keep __init__.py **quite** empty.", "Keep __init__.py quite empty."),
            ("All working instructions live in @AGENTS.md - follow it.", ""),
        ] {
            assert_eq!(first_rules(text, Some("Pay")).join("|"), expected);
        }
    }
}
