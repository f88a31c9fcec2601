//! The analyses behind the editor's features: completion, and the rules that matter in a file.

pub mod completion;
pub mod key_rules;
mod lead_ins;
pub mod mentions;
pub mod rules;
#[cfg(test)]
mod tests;
pub mod title;
mod wording;
