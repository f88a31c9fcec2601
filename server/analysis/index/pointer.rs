//! Recognizes a document that states no rule, and only sends its reader to another rule document.

use crate::model::Document;
use crate::syntax::front_matter;
use crate::syntax::markdown::statements;

const MAX_POINTER_BYTES: usize = 800;
const DOCUMENT_NAMES: [&str; 5] = [
    "agents.md",
    "claude.md",
    "gemini.md",
    "copilot-instructions.md",
    "qwen.md",
];
/// The words of sentences such as "See `AGENTS.md` for all instructions", or "This file provides guidance to Claude Code".
const POINTER_WORDS: &str = "a about agent agents ai all also and any are as assistant assistants at be before behaviour by canonical \
    claude code codebase codex coding complete consult contains context conventions copilot cursor defined details directory do documentation \
    doing everything file files first folder follow for found from full gemini guidance guide guidelines here in information instead \
    instruction instructions is it its kept live lives located look main maintained moved of on only our please primary project \
    provides read refer repo repository root rules s same see shared single source start starting task that the them there these this to \
    truth use we when with work working you your";

/// Whether the document names another rule document, and has no words beyond those needed to point at it.
pub fn is_pointer(document: &Document) -> bool {
    let text = document.text();
    if text.len() > MAX_POINTER_BYTES {
        return false;
    }
    let lower_case = text[front_matter::body_start(text)..].to_lowercase();
    let is_document_name = |word: &str| DOCUMENT_NAMES.iter().any(|name| word.contains(name));
    let is_pointer_text = |text: &str| {
        let other_words = text.split_whitespace().filter(|word| !is_document_name(word));
        let mut words = other_words.flat_map(|word| word.split(|c: char| !c.is_alphanumeric()));
        words.all(|word| word.is_empty() || POINTER_WORDS.split_ascii_whitespace().any(|listed| listed == word))
    };
    let statements = statements::parse(&lower_case, 0);
    // The first heading is a title. Any other heading, and any code, may be a rule.
    let heading_count = lower_case.lines().filter(|line| line.starts_with('#')).count();
    heading_count <= 1
        && !lower_case.contains("```")
        && statements.iter().any(|statement| is_document_name(&statement.text))
        && statements
            .iter()
            .all(|statement| statement.example.is_none() && is_pointer_text(&statement.text))
}
