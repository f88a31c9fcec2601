//! Plans that mend: `sync`, `split`, and following renames. Each is tried on a snapshot before it is written.

mod copying;
mod owing;
mod placing;
pub mod proof;
mod readers;
pub mod renames;
pub mod sections;
mod skills;
mod sources;
pub mod split;
#[cfg(test)]
mod split_tests;
pub mod sync;
#[cfg(test)]
mod sync_tests;

pub use placing::Unplaced;

use crate::syntax::{lines, markdown};

/// `text` with the line ends and the byte-order mark of `model`.
fn saved_like(text: &str, model: &str) -> String {
    [
        &model[..lines::after_bom(model)],
        &text.replace('\n', lines::line_ending(model)),
    ]
    .concat()
}

/// After a blank line and outside any code block, in the file's own line ends.
fn appended(text: &str, addition: &str) -> String {
    let (ending, bare) = (lines::line_ending(text), text.trim_end_matches(['\r', '\n']));
    let gap = if bare.trim_start_matches(lines::BOM).is_empty() {
        String::new()
    } else {
        ending.repeat(2)
    };
    let fence = markdown::open_fence(bare).map_or(String::new(), |fence| [ending, fence].concat());
    [bare, &fence, &gap, &addition.replace('\n', ending)].concat()
}
