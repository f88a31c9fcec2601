//! Chooses the few rules that matter most for a file, which the hover on its first line shows.
//!
//! Here a rule is one statement of a document, with its heading and the text that introduces its list.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mention;
use super::rules::{GoverningRules, Rule, RuleId, RuleSource};
use super::wording::{self, has_any};
use crate::model::words::shortened;
use crate::syntax::markdown::statements::{Statement, sentences};
use crate::syntax::{code_names, path};

const MAX_RULES: usize = 5;
/// How many rules of one document are chosen before the next document gets its turn.
const RULES_PER_DOCUMENT: usize = 3;
/// How many rules of each document are considered, besides those that name something in the file.
const RULES_READ_PER_DOCUMENT: usize = 400;
/// The length above which only some sentences of a statement are shown.
const EXCERPT_CHARACTERS: usize = 170;

/// The extensions of each language, and the words by which a rule says that it is about that language.
const LANGUAGES: [(&str, &str); 9] = [
    ("proto", "protobuf grpc"),
    ("py pyi", "python pytest pydantic django alembic celery"),
    (
        "ts tsx mts cts js jsx mjs cjs vue svelte",
        "typescript javascript react jsx tsx eslint vitest jest",
    ),
    ("rs", "rust clippy crate crates"),
    ("go", "golang goroutine goroutines"),
    ("rb", "ruby rails rspec"),
    ("java kt", "java kotlin"),
    ("sql prisma", "migration migrations"),
    ("css scss tsx jsx vue svelte html", "css tailwind styling"),
];
const TEST_WORDS: &str = "test tests testing mock mocks mocking fixture fixtures";
/// Words about the work around the code, of which nothing can be followed inside one file.
const PROCESS_WORDS: &str = "commit commits pr prs pull branch branches changeset changesets changelog release releases git ci \
    install setup commands command workflow deploy deployment docker run running review verify verifying verification playbook playbooks checklist skill skills ask plan \
    maintainer agent agents read reading docs documentation";

/// Two rules that start with this many equal characters count as copies.
const COMPARED_CHARACTERS: usize = 100;
/// The index of the last rule that even a narrow popup shows without scrolling.
const LAST_PLACE_IN_VIEW: usize = 1;

/// A chosen rule, with the part of its text to show.
pub struct KeyRule {
    pub id: RuleId,
    pub text: String,
    /// The rule's heading, if it says what the rule is for and the text does not.
    pub heading: Option<Rc<str>>,
}

/// The groups in which rules are ranked, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// An instruction that names something in the file.
    NamingInstruction,
    /// An instruction that can be followed in the file.
    Instruction,
    /// A description of something that the file names.
    NamingDescription,
    /// An instruction about other kinds of file, or about the process.
    OtherInstruction,
    Description,
    Generated,
}

/// Returns the rules to show for `file`: those that name something in it, then those of the most specific documents.
pub fn choose(rules: &GoverningRules, mentions: &[Mention], file: &str) -> Vec<KeyRule> {
    // Only the best rule for each name counts as naming it, so that one name does not take every place.
    let mut seen_names = FxHashSet::default();
    let naming: FxHashSet<RuleId> = mentions
        .iter()
        .filter(|mention| seen_names.insert(&mention.name))
        .map(|mention| mention.rule)
        .collect();
    // An id is the index of the rule's document, and the rule's index in that document.
    let considered = rules.all().filter(|(id, rule)| {
        naming.contains(id)
            || id.1 < RULES_READ_PER_DOCUMENT
                && !rule.statement.text.ends_with(':')
                && !wording::is_filler(&rule.statement.text)
    });
    let mut ranked: Vec<_> = considered
        .map(|(id, rule)| {
            let (source, score) = (rules.get(id).0, relevance(rule, file));
            (
                tier(source, rule, naming.contains(&id), score),
                Reverse(source.specificity),
                !source.is_blocking,
                Reverse(score),
                id,
            )
        })
        .collect();
    ranked.sort_unstable();

    let (mut chosen, mut seen_texts) = (Vec::new(), FxHashSet::default());
    for same_tier in ranked.chunk_by(|a, b| a.0 == b.0) {
        // Generated text is shown only if there is nothing else.
        if same_tier[0].0 == Tier::Generated && !chosen.is_empty() {
            break;
        }
        let mut taken_by_source = FxHashMap::<usize, usize>::default();
        let mut in_turns: Vec<(bool, RuleId)> = Vec::new();
        for (.., id) in same_tier {
            let rule = rules.get(*id).1;
            if seen_texts.insert((&rule.lead_in, shortened(&rule.statement.text, COMPARED_CHARACTERS))) {
                let taken = taken_by_source.entry(id.0).or_default();
                *taken += 1;
                in_turns.push((*taken > RULES_PER_DOCUMENT, *id));
            }
        }
        in_turns.sort_by_key(|(is_beyond_share, _)| *is_beyond_share);
        chosen.extend(in_turns.into_iter().map(|(_, id)| id));
    }
    // The nearest document may be about one subsystem only. A rule that surely holds for the file stays in view.
    let names_something = |id: &RuleId| naming.contains(id) && rules.get(*id).1.is_instruction;
    let surely_holds = |id: &RuleId| names_something(id) || is_general(rules.get(*id).1, file);
    if let Some(position) = chosen
        .iter()
        .position(surely_holds)
        .filter(|position| *position > LAST_PLACE_IN_VIEW)
    {
        chosen[LAST_PLACE_IN_VIEW..=position].rotate_right(1);
    }
    // The team's first blocking rule keeps a place, however many rules rank above it.
    let is_own_blocking = |id: &RuleId| rules.get(*id).0.is_blocking && !rules.get(*id).1.statement.is_generated;
    if let Some(position) = chosen
        .iter()
        .position(is_own_blocking)
        .filter(|position| *position >= MAX_RULES)
    {
        chosen.swap(MAX_RULES - 1, position);
    }
    let key_rule = |id: RuleId| {
        let name = mentions
            .iter()
            .find(|mention| mention.rule == id)
            .map(|mention| mention.name.as_str());
        KeyRule {
            id,
            heading: telling_heading(rules.get(id).1),
            text: excerpt(rules.get(id).1, name),
        }
    };
    chosen.into_iter().take(MAX_RULES).map(key_rule).collect()
}

/// Whether a rule is for all code like `file`: it has no condition, and names no subsystem, path or identifier.
fn is_general(rule: &Rule, file: &str) -> bool {
    let Statement {
        text,
        headings,
        code_spans,
        ..
    } = &rule.statement;
    let has_general_heading = headings.len() <= 1 || rule.heading.as_deref().is_some_and(wording::is_style_heading);
    let first_sentence = sentences(text).first().copied().unwrap_or_default();
    has_general_heading
        && rule.lead_in.is_none()
        && rule.names.is_empty()
        && wording::is_instruction(first_sentence)
        && !wording::is_condition(first_sentence)
        && !code_spans.iter().any(|span| span.contains('/'))
        && relevance(rule, file) > 0
}

fn telling_heading(rule: &Rule) -> Option<Rc<str>> {
    const MAX_HEADING_CHARACTERS: usize = 40;
    let has_own_label =
        rule.lead_in.is_some() || rule.statement.text.split(' ').take(3).any(|word| word.ends_with(':'));
    // A document's only heading is its title, which says no more than the link to it does.
    let is_telling = |heading: &Rc<str>| {
        rule.statement.headings.len() > 1
            && heading.chars().count() <= MAX_HEADING_CHARACTERS
            && !wording::is_style_heading(heading)
    };
    rule.heading
        .clone()
        .filter(|heading| !has_own_label && is_telling(heading))
}

fn tier(source: &RuleSource, rule: &Rule, names_something: bool, relevance: i32) -> Tier {
    match (rule.is_instruction, names_something) {
        (true, true) => Tier::NamingInstruction,
        (false, true) => Tier::NamingDescription,
        _ if rule.statement.is_generated => Tier::Generated,
        (true, false) if relevance >= 0 || source.is_blocking => Tier::Instruction,
        (true, false) => Tier::OtherInstruction,
        (false, false) => Tier::Description,
    }
}

/// Estimates how well a rule can be followed in `file`. A negative result means that it is about something else.
fn relevance(rule: &Rule, file: &str) -> i32 {
    const MAX_SCORED_CHARACTERS: usize = 600;
    let statement = &rule.statement;
    let text_words = wording::words(&rule.with_lead_in(&shortened(&statement.text, MAX_SCORED_CHARACTERS)));
    // The first of several headings is the document's title, which is the same for all its rules.
    let headings = statement
        .headings
        .iter()
        .skip(usize::from(statement.headings.len() > 1));
    let heading_words: Vec<String> = headings
        .flat_map(|heading| wording::words(&shortened(heading, 100)))
        .collect();
    let is_about = |list: &str| has_any(&text_words, list) || has_any(&heading_words, list);
    let extension = path::extension(file).unwrap_or_default();
    let mut score = 0;
    let is_file_language = |extensions: &str| extensions.split(' ').any(|listed| listed == extension);
    let languages: Vec<_> = LANGUAGES.iter().filter(|(_, words)| is_about(words)).collect();
    if !languages.is_empty() {
        score += if languages.iter().any(|(extensions, _)| is_file_language(extensions)) {
            2
        } else {
            -6
        };
    }
    let file_words = wording::words(file);
    if is_about(TEST_WORDS) || heading_words.iter().any(|word| word.ends_with("tests")) {
        score += if file_words
            .iter()
            .any(|word| word.ends_with("test") || ["tests", "spec", "specs"].contains(&word.as_str()))
        {
            4
        } else {
            -6
        };
    }
    for code_span in statement.code_spans.iter().take(20) {
        let folder = code_span.trim_start_matches("./").trim_end_matches(['/', '*']);
        let is_path = code_span.contains('/') && !code_span.starts_with(['@', '~']) && !code_span.contains(' ');
        score += match is_path {
            _ if code_names::is_command(code_span) => -6,
            true if !folder.is_empty() && file.contains(folder) => 2,
            true => -2,
            false => 0,
        };
    }
    // A heading about one subsystem limits its rules, unless the file's path names that subsystem.
    let is_named_by_path = heading_words
        .iter()
        .any(|word| word.len() > 3 && file_words.contains(word));
    score +=
        3 * i32::from(rule.heading.as_deref().is_some_and(wording::is_style_heading)) + 2 * i32::from(is_named_by_path);
    // A rule about a name that the file does not use matters less than a general one.
    score += i32::from(has_any(&text_words, "never always must")) + i32::from(rule.names.is_empty());
    score -= 4 * i32::from(has_any(&heading_words, PROCESS_WORDS)) + 4 * i32::from(has_any(&text_words, PROCESS_WORDS));
    // A rule for one kind of task, and an instruction deep inside a description, seldom concern the open file.
    let first_sentence = sentences(&statement.text).first().copied().unwrap_or_default();
    let is_indirect = rule.lead_in.is_none() && !wording::is_instruction(first_sentence);
    score -= 2 * i32::from(wording::is_condition(first_sentence) || is_indirect);
    score - i32::from(statement.text.len() > EXCERPT_CHARACTERS) - 2 * i32::from(statement.table_head.is_some())
}

/// Returns a rule's text. Of a long one, returns whole sentences, from the one that holds `name` or the instruction.
fn excerpt(rule: &Rule, name: Option<&str>) -> String {
    /// The length at which even a single sentence is cut.
    const MAX_SENTENCE_CHARACTERS: usize = 400;
    let full_text = rule.full_text();
    if full_text.chars().count() <= EXCERPT_CHARACTERS {
        // The example that a colon announces is not shown.
        return if full_text.ends_with(':') {
            full_text + " …"
        } else {
            full_text
        };
    }
    let text = &rule.statement.text;
    let sentences = sentences(text);
    let has_name = |sentence: &&str| name.is_some_and(|name| sentence.contains(name));
    let instruction = sentences
        .iter()
        .position(|sentence| has_name(sentence) && wording::is_instruction(sentence));
    let instruction = instruction.or_else(|| sentences.iter().position(|sentence| wording::is_instruction(sentence)));
    let first = instruction
        .into_iter()
        .chain(sentences.iter().position(has_name))
        .min()
        .unwrap_or(0);
    // The sentence before may take back what follows it, as "The old handbook said this." does.
    let takes_back = |sentence: &str| wording::negates(sentence) || wording::describes_outdated_practice(sentence);
    let first = first
        .checked_sub(1)
        .filter(|before| takes_back(sentences[*before]))
        .unwrap_or(first);
    let (mut shown, mut next) = (sentences[first].to_owned(), first + 1);
    while next < sentences.len()
        && (Some(next) <= instruction || shown.len() + sentences[next].len() < EXCERPT_CHARACTERS)
    {
        shown = format!("{shown} {}", sentences[next]);
        next += 1;
    }
    if next == sentences.len() && !rule.introduced_list_items.is_empty() {
        shown = format!("{shown} {}", rule.introduced_list_items.join("; "));
    }
    let mut shown = shortened(&shown, MAX_SENTENCE_CHARACTERS);
    // A cut inside a code span would leave its backtick open.
    shown.extend((shown.matches('`').count() % 2 == 1).then_some('`'));
    let marks = [first > 0, next < sentences.len()].map(|is_cut| if is_cut { "…" } else { "" });
    rule.with_lead_in(format!("{} {shown} {}", marks[0], marks[1]).trim())
}
