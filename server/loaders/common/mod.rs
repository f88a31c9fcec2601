//! What several tools do alike.

pub mod card;
pub mod cut;
pub mod files;
pub mod header;
pub mod ids;
pub mod imports;
pub mod lenient_header;
pub mod mistakes;
pub mod names;
pub mod patterns;
pub mod pointer;
pub mod prose_imports;
pub mod rule_folder;
pub mod settings_file;
mod spelling;
pub mod trigger;
pub mod unseen_imports;
pub mod yaml_header;
