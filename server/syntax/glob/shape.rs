//! Shapes: the sets of paths that patterns select, in a normal form that is relative to the project root and
//! independent of any glob dialect. Patterns of different tools can be compared and translated through their shapes.

use std::rc::Rc;

use super::tokens::{Token, tokenize};
use super::{Dialect, Glob, Pattern, PatternEffect, PatternIndex, Patterns};
use crate::syntax::path;

const SLASH: Token = Token::Literal('/');
/// The most alternatives that one pattern may expand to.
const MAX_ALTERNATIVES: usize = 64;

/// A set of paths, as a case-sensitive glob relative to the project root.
///
/// [`Token::AnyTextAcrossFolders`] occurs only as a whole last segment.
#[derive(Debug)]
pub struct Shape {
    tokens: Vec<Token>,
    glob: Glob,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

impl Clone for Shape {
    fn clone(&self) -> Self {
        Self::new(self.tokens.clone())
    }
}

impl Shape {
    fn new(tokens: Vec<Token>) -> Self {
        Self {
            glob: Glob::of_tokens(tokens.clone()),
            tokens,
        }
    }

    /// Returns the shape of everything in and below `folder`.
    pub fn below(folder: &str) -> Self {
        Self::new([folder_prefix_tokens(folder), vec![Token::AnyTextAcrossFolders]].concat())
    }

    /// Returns the shape of the files directly in `folder`.
    pub fn directly_in(folder: &str) -> Self {
        Self::new([folder_prefix_tokens(folder), vec![Token::Star]].concat())
    }

    /// Parses a pattern whose only wildcards are `*`, `**` and `?`.
    pub fn parse(pattern: &str) -> Vec<Self> {
        normalized_shapes(tokenize(pattern, Dialect::PLAIN))
    }

    /// Returns the shapes that `pattern` selects, or none if it is a pattern that removes paths.
    ///
    /// `pattern` is one of `patterns`, which are relative to the folder `base`. `is_folder` says whether a shape
    /// matches an existing folder.
    pub fn of(patterns: &Patterns, pattern: &Pattern, base: &str, is_folder: &dyn Fn(&Self) -> bool) -> Vec<Self> {
        match pattern.effect {
            PatternEffect::Selects | PatternEffect::SelectsNonMatching => {
                shapes_of_pattern(pattern, base, patterns.like_gitignore, is_folder)
            }
            _ => Vec::new(),
        }
    }

    /// Builds an index that finds the shapes which match a file.
    pub fn index(shapes: &[Self]) -> PatternIndex {
        let as_pattern_set = |shape: &Self| {
            let pattern = Pattern::new("", 0..0, vec![Glob::of_tokens(shape.tokens.clone())]);
            (String::new(), Rc::new(Patterns::any_of(vec![pattern])))
        };
        PatternIndex::new(shapes.iter().map(as_pattern_set).collect())
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn matches(&self, file: &str) -> bool {
        self.glob.matches(file)
    }

    pub fn is_everything(&self) -> bool {
        self.tokens == [Token::AnyTextAcrossFolders]
    }

    /// Returns the shape of the folders whose whole contents this shape selects, if it ends in `/**`.
    pub fn whole_folder_shape(&self) -> Option<Self> {
        Some(Self::new(
            self.tokens
                .strip_suffix(&[SLASH, Token::AnyTextAcrossFolders])?
                .to_vec(),
        ))
    }

    /// Returns the one path that the shape names, if it has no wildcard.
    pub fn literal(&self) -> Option<String> {
        let literal = |token: &Token| {
            if let Token::Literal(character) = token {
                Some(*character)
            } else {
                None
            }
        };
        self.tokens.iter().map(literal).collect()
    }

    pub fn last_segment(&self) -> &[Token] {
        self.tokens
            .rsplit(|token| matches!(token, Token::Literal('/') | Token::ZeroOrMoreFolders))
            .next()
            .unwrap_or_default()
    }

    /// Whether the last segment has an extension: true for `*.ts` and `main.rs`, false for `src` and `.github`.
    pub fn looks_like_file(&self) -> bool {
        self.last_segment()
            .iter()
            .skip(1)
            .any(|token| *token == Token::Literal('.'))
    }

    /// Returns example paths that the shape matches, shallowest first.
    pub fn samples(&self) -> Vec<String> {
        let sample = |folders: &str| {
            let sample_text = |token: &Token| match token {
                Token::Literal(character) => character.to_string(),
                Token::CharacterClass { ranges, negated, .. } => {
                    let is_in_ranges = |character: &char| ranges.iter().any(|range| range.contains(character));
                    // For a negated class, try a few arbitrary characters to find one that the class does not list.
                    let outside_class = "qz7"
                        .chars()
                        .find(|character| !is_in_ranges(character))
                        .filter(|_| *negated);
                    outside_class
                        .or(ranges.first().map(|range| *range.start()))
                        .unwrap_or('q')
                        .to_string()
                }
                Token::Star => "new".into(),
                Token::AnyTextAcrossFolders => format!("{folders}new.x"),
                Token::ZeroOrMoreFolders => folders.into(),
            };
            self.tokens.iter().map(sample_text).collect::<String>()
        };
        let mut samples = vec![sample(""), sample("some/other/")];
        samples.dedup();
        samples.retain(|sample| path::resolve_lexically("", sample).as_ref() == Some(sample) && !sample.is_empty());
        samples
    }

    /// Expands each small character class into one shape per character. Large and negated classes are kept.
    pub fn expand_small_character_classes(&self) -> Vec<Self> {
        let mut expansions = vec![Vec::new()];
        for token in &self.tokens {
            let choices: Vec<Token> = match token {
                Token::CharacterClass {
                    ranges, negated: false, ..
                } => ranges
                    .iter()
                    .cloned()
                    .flatten()
                    .take(MAX_ALTERNATIVES + 1)
                    .map(Token::Literal)
                    .collect(),
                _ => Vec::new(),
            };
            let choices = if choices.is_empty() || expansions.len() * choices.len() > MAX_ALTERNATIVES {
                vec![token.clone()]
            } else {
                choices
            };
            let with_each_choice = |prefix: &Vec<Token>| {
                choices
                    .iter()
                    .map(|choice| [prefix.clone(), vec![choice.clone()]].concat())
                    .collect::<Vec<_>>()
            };
            expansions = expansions.iter().flat_map(with_each_choice).collect();
        }
        expansions.into_iter().map(Self::new).collect()
    }

    /// Returns the shape of everything below the folders that this shape matches, by appending `/**`.
    fn folder_contents(&self) -> Self {
        Self::new([&self.tokens[..], &[SLASH, Token::AnyTextAcrossFolders]].concat())
    }
}

/// Returns the literal tokens of `folder` and its trailing `/`, or none for the root.
fn folder_prefix_tokens(folder: &str) -> Vec<Token> {
    folder
        .chars()
        .chain((!folder.is_empty()).then_some('/'))
        .map(Token::Literal)
        .collect()
}

/// Converts a pattern that is relative to the folder `base` to shapes.
///
/// In gitignore syntax and in pathspecs, a name such as `build` matches both a file and the contents of a folder. The
/// result keeps only the meanings that the author can have intended.
fn shapes_of_pattern(
    pattern: &Pattern,
    base: &str,
    like_gitignore: bool,
    is_folder: &dyn Fn(&Shape) -> bool,
) -> Vec<Shape> {
    if pattern.effect == PatternEffect::SelectsNonMatching {
        return vec![Shape::below("")];
    }
    let mut shapes: Vec<Shape> = pattern
        .globs
        .iter()
        .flat_map(|glob| normalized_shapes([folder_prefix_tokens(base), glob.tokens()].concat()))
        .collect();
    // A git pathspec such as `*.rs` also matches a file that is literally named `*.rs`. Drop the shape for that file.
    shapes.retain(|shape| {
        !shape
            .tokens
            .iter()
            .any(|token| matches!(token, Token::Literal('*' | '?')))
    });
    let is_written_as_folder = pattern.text.ends_with("/**") || pattern.text.ends_with('/');
    let mut intended_shapes = Vec::new();
    for shape in &shapes {
        let may_be_file_or_folder = like_gitignore && shape.last_segment() != [Token::AnyTextAcrossFolders]
            || shapes.contains(&shape.folder_contents());
        if shape
            .whole_folder_shape()
            .is_some_and(|folders| shapes.contains(&folders))
        {
            // This shape is `x/**`, and `x` is also in the list. The iteration for `x` handles both.
            continue;
        } else if !may_be_file_or_folder {
            intended_shapes.push(shape.clone());
        } else if is_written_as_folder || shape.literal().is_some() && is_folder(shape) {
            intended_shapes.push(shape.folder_contents());
        } else if shape.last_segment() == [Token::Star] {
            intended_shapes.push(Shape::new(
                [&shape.tokens[..shape.tokens.len() - 1], &[Token::AnyTextAcrossFolders]].concat(),
            ));
        } else {
            intended_shapes.push(shape.clone());
            intended_shapes.extend((!shape.looks_like_file() || is_folder(shape)).then(|| shape.folder_contents()));
        }
    }
    intended_shapes
}

/// Converts tokens to shapes in which [`Token::AnyTextAcrossFolders`] occurs only as a whole last segment.
fn normalized_shapes(tokens: Vec<Token>) -> Vec<Shape> {
    let (mut finished, mut pending) = (Vec::new(), vec![tokens]);
    while let Some(tokens) = pending.pop() {
        let starts_segment =
            |at: usize| at == 0 || matches!(tokens[at - 1], Token::Literal('/') | Token::ZeroOrMoreFolders);
        let is_misplaced_anything =
            |at: &usize| tokens[*at] == Token::AnyTextAcrossFolders && !(starts_segment(*at) && at + 1 == tokens.len());
        let Some(at) = (0..tokens.len()).find(is_misplaced_anything) else {
            finished.push(Shape::new(tokens));
            continue;
        };
        let replaced_with = |middle: &[Token]| [&tokens[..at], middle, &tokens[at + 1..]].concat();
        if starts_segment(at) {
            pending.push(replaced_with(&[Token::ZeroOrMoreFolders, Token::Star]));
            continue;
        }
        if finished.len() + pending.len() < MAX_ALTERNATIVES {
            pending.push(replaced_with(&[Token::Star, SLASH, Token::AnyTextAcrossFolders]));
        }
        pending.push(replaced_with(&[Token::Star]));
    }
    finished
}
