//! Compiles the wildcard part of a glob with regex-automata.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::rc::{Rc, Weak};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use super::tokens::Token;

/// The size at which a lazy DFA clears its cache of states. A state is built only when a matched path reaches it.
const CACHE_BYTES: usize = 64 * 1024;

/// A lazy DFA that matches a sequence of glob tokens.
#[derive(Debug)]
pub struct Automaton {
    dfa: DFA,
    cache: RefCell<Cache>,
}

thread_local! {
    /// The compiled automata, keyed by regular expression. Globs that differ only in their literal prefix and suffix
    /// share an automaton.
    static COMPILED: RefCell<HashMap<String, Weak<Automaton>>> = RefCell::default();
}

impl Automaton {
    /// Returns the automaton for `tokens`, reusing one that this thread has already compiled.
    pub fn shared(tokens: &[Token]) -> Option<Rc<Self>> {
        let expression = to_regex(tokens);
        COMPILED.with_borrow_mut(|compiled| {
            if let Some(existing) = compiled.get(&expression).and_then(Weak::upgrade) {
                return Some(existing);
            }
            let automaton = Rc::new(Self::compile(&expression)?);
            // Remove the entries of dropped automata before the map has to grow.
            if compiled.len() == compiled.capacity() {
                compiled.retain(|_, automaton| automaton.strong_count() > 0);
            }
            compiled.insert(expression, Rc::downgrade(&automaton));
            Some(automaton)
        })
    }

    fn compile(expression: &str) -> Option<Self> {
        let dfa = DFA::builder()
            .configure(
                DFA::config()
                    .cache_capacity(CACHE_BYTES)
                    .skip_cache_capacity_check(true),
            )
            .syntax(syntax::Config::new().utf8(false))
            .thompson(thompson::Config::new().utf8(false))
            .build(expression)
            .ok()?;
        Some(Self {
            cache: RefCell::new(dfa.create_cache()),
            dfa,
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        let input = Input::new(text).anchored(Anchored::Yes);
        matches!(
            self.dfa.try_search_fwd(&mut self.cache.borrow_mut(), &input),
            Ok(Some(_))
        )
    }
}

/// Translates tokens to a regular expression.
///
/// Runs of characters are matched as bytes, which gives a far smaller automaton that accepts the same paths.
fn to_regex(tokens: &[Token]) -> String {
    let mut expression = String::new();
    for token in tokens {
        match token {
            Token::Literal(character) => push_character(&mut expression, *character),
            Token::Star => expression.push_str("(?-u:[^/])*"),
            Token::AnyTextAcrossFolders => expression.push_str("(?s-u:.)*"),
            Token::ZeroOrMoreFolders => expression.push_str("(?s-u:.*/)?"),
            Token::CharacterClass {
                ranges,
                negated,
                or_slash,
                is_one_byte,
            } => {
                let (flags, members) = match is_one_byte {
                    true => ("-u", byte_members(ranges)),
                    false => ("u", character_members(ranges)),
                };
                let _ = write!(expression, "(?{flags}:{})", class(&members, *negated, *or_slash));
            }
        }
    }
    expression + r"\z"
}

fn push_character(expression: &mut String, character: char) {
    let _ = write!(expression, r"\x{{{:x}}}", u32::from(character));
}

/// Returns a class of `members`, which can match `/` only if `may_match_slash` is true.
///
/// No class matches the zero byte. A query about a folder uses that byte as the name of an imaginary file, which only
/// `*` and `**` should match.
fn class(members: &str, negated: bool, may_match_slash: bool) -> String {
    let (negation, slash) = (if negated { "^" } else { "" }, if may_match_slash { "" } else { "/" });
    format!(r"[[{negation}\x00{members}]--[\x00{slash}]]")
}

fn character_members(ranges: &[RangeInclusive<char>]) -> String {
    let mut members = String::new();
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        push_character(&mut members, *range.start());
        members.push('-');
        push_character(&mut members, *range.end());
    }
    members
}

/// Returns the members of a class that is read as bytes. Each byte is a member, and a range reaches from the last byte
/// of its first character to the first byte of its last character.
fn byte_members(ranges: &[RangeInclusive<char>]) -> String {
    let mut members = String::new();
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        let [first, last] = [range.start(), range.end()].map(|character| character.to_string().into_bytes());
        let between = (range.start() != range.end()).then(|| first[first.len() - 1]..=last[0]);
        for byte in first.into_iter().chain(last).chain(between.into_iter().flatten()) {
            let _ = write!(members, r"\x{byte:02x}");
        }
    }
    members
}
