//! Judges from its English wording what kind of statement a text is: an instruction, a description or filler.

use crate::model::words::is_listed;
use crate::syntax::markdown::statements::sentences;

/// Returns the lower-case words of `text` outside code spans.
pub fn words(text: &str) -> Vec<String> {
    let prose = text.split('`').step_by(2).collect::<Vec<_>>().join(" ");
    let lower_case = prose.to_lowercase().replace('’', "'");
    let words = lower_case.split(|c: char| !c.is_alphabetic() && c != '\'');
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Whether any of `words` is in `list`, whose entries are separated by spaces.
pub fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_listed(word, list))
}

/// Whether a heading says only that conventions follow, as "Code style" does.
pub fn is_style_heading(heading: &str) -> bool {
    has_any(
        &words(heading),
        "style conventions convention standards quality practices principles coding guidelines rules",
    )
}

/// Whether a heading is just the name of a Markdown file.
pub fn is_file_name(heading: &str) -> bool {
    heading.to_lowercase().ends_with(".md") && !heading.contains(' ')
}

/// Whether a heading or the start of a list turns what follows into things not to do, as "Never do these:" does.
pub fn negates(text: &str) -> bool {
    const NEGATING_WORDS: &str = "never not no cannot can't mustn't shouldn't don't don'ts dont avoid bad wrong incorrect forbidden prohibited banned anti mistakes deprecated";
    text.contains('❌') || has_any(&words(text), NEGATING_WORDS)
}

/// Whether a text says that something is no longer so, or is to be replaced.
pub fn describes_outdated_practice(text: &str) -> bool {
    has_any(
        &words(text),
        "old outdated obsolete previously formerly before instead replace replacement",
    )
}

/// Whether a text starts by limiting when something holds, as "When you add a table" and "In tests" do.
pub fn is_condition(text: &str) -> bool {
    let words = words(text);
    words
        .first()
        .is_some_and(|first| is_listed(first, "when if for before after in to unless inside only"))
        && !has_any(&words, "particular example")
}

/// Whether a text starts by saying that it is about tests, as "Tests should ..." and "When testing ..." do.
pub fn starts_with_tests(text: &str) -> bool {
    let first_words: Vec<String> = words(text).into_iter().take(4).collect();
    has_any(&first_words, "test tests testing") && !has_any(&first_words, "outside except non not")
}

/// Whether a file may hold tests, going by its path. Rust keeps tests in any file.
pub fn may_hold_tests(file: &str) -> bool {
    let lower_case = file.to_lowercase();
    ["test", "spec", "e2e", "mock", "fixture"]
        .iter()
        .any(|word| lower_case.contains(word))
        || file.ends_with(".rs")
}

/// Whether a sentence tells the reader what to do: one of its clauses starts with a verb such as "use", or it has a
/// word such as "must".
pub fn is_instruction(sentence: &str) -> bool {
    const WORDS_ANYWHERE: &str = "must never always should shouldn't mustn't instead prefer avoid";
    const VERBS: &str = "add annotate assert call check choose colocate convert create declare define delete do don't document ensure \
        export extract favor favour follow give group handle implement import include inject keep let limit log make mark minimize \
        mock move name no only pass place preserve put raise read register remove rename return reuse run set sort split store throw \
        treat update use validate verify wrap write";
    let starts_with_verb = |clause: &str| {
        let clause = clause.trim_start_matches(|c: char| !c.is_alphabetic() && c != '`');
        // "Import order: ..." and "Check: ..." are labels, and a verb needs an object.
        let (first, rest) = clause.split_once(' ').unwrap_or_default();
        is_listed(&first.to_lowercase().replace('’', "'"), VERBS) && !rest.is_empty()
    };
    let after_label = sentence
        .split_once(": ")
        .filter(|(label, _)| label.split(' ').count() <= 5);
    let main_part = after_label.map_or(sentence, |(_, rest)| rest);
    if after_label.is_some_and(|(label, _)| has_any(&words(label), "reason why rationale")) {
        return false;
    }
    has_any(&words(sentence), WORDS_ANYWHERE)
        || main_part.split(['(', '—', ',']).any(|clause| {
            ["do not ", "don't "]
                .iter()
                .any(|start| clause.trim_start().starts_with(start))
        })
        || main_part.split("; ").any(starts_with_verb)
        || is_condition(sentence) && sentence.split(", ").skip(1).any(starts_with_verb)
}

/// Whether a statement only describes the document or its reader, or points to another document.
pub fn is_filler(text: &str) -> bool {
    const SELF_DESCRIBING_STARTS: [&str; 16] = [
        "this file ",
        "this block ",
        "this document ",
        "this guide ",
        "this rule ",
        "this section ",
        "these rules ",
        "these instructions ",
        "these guidelines ",
        "guidance for ",
        "guidelines for ",
        "instructions for ",
        "you are a",
        "last updated",
        "see ",
        "refer to ",
    ];
    let lower_case = text.to_lowercase();
    let is_filler_sentence = |sentence: &&str| {
        SELF_DESCRIBING_STARTS.iter().any(|start| sentence.starts_with(start))
            || [" @", "agents.md", "claude.md", "skill.md", "readme.md"]
                .iter()
                .any(|name| sentence.contains(name))
                && sentence.contains(".md")
            || sentence.starts_with('@') && !sentence.contains(' ')
    };
    sentences(&lower_case).iter().all(is_filler_sentence) || !text.contains(' ') && text.is_ascii()
}
