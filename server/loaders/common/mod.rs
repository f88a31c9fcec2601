//! What several tools do alike.

pub mod cut;
pub mod files;
pub mod header;
pub mod ids;
pub mod imports;
pub mod names;
pub mod patterns;
pub mod rule_folder;

pub fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}
