//! Readers and checks that several tools share: files, front matter, patterns, imports and settings.

pub mod file_names;
pub mod files;
pub mod front_matter_error;
pub mod front_matter_format;
pub mod front_matter_mistakes;
pub mod ids;
pub mod imports;
pub mod lenient_front_matter;
pub mod pattern_mistakes;
mod pattern_writer;
pub mod patterns;
pub mod pointer;
pub mod prose_imports;
pub mod rule_folder;
pub mod settings;
pub mod settings_file;
pub mod skill_metadata;
pub mod trigger_front_matter;
pub mod truncation;
pub mod yaml_front_matter;
