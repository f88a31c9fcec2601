//! Finds the documents that have a block in common. A block is a paragraph, a list item or a code block.

use rustc_hash::FxHashMap;

use super::MIN_REPEATED_TEXT_BYTES;
use crate::analysis::index::fingerprint;
use crate::db::View;
use crate::model::RealPath;
use crate::syntax::limits;

/// An index of the blocks that occur in several documents: for each block's hash, the sorted files that have it.
pub struct BlockIndex(FxHashMap<u64, Vec<RealPath>>);

impl BlockIndex {
    /// Indexes the blocks of `files`, which must not contain duplicates.
    pub fn of<'a>(view: &View, files: impl Iterator<Item = &'a RealPath>) -> Self {
        let mut occurrences = Vec::new();
        for file in files {
            let blocks = &fingerprint::of_file(view, file).blocks;
            occurrences.extend(blocks.iter().map(|(hash, _)| (*hash, file)));
        }
        occurrences.sort_unstable();
        let shared_blocks = occurrences
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|files_with_block| files_with_block.len() > 1);
        let entry = |block: &[(u64, &RealPath)]| (block[0].0, block.iter().map(|(_, file)| (*file).clone()).collect());
        Self(shared_blocks.map(entry).collect())
    }

    /// Returns the documents that share the block with this hash.
    pub fn files_with_block(&self, hash: u64) -> impl ExactSizeIterator<Item = &RealPath> {
        self.0.get(&hash).map_or(&[][..], Vec::as_slice).iter()
    }

    /// Returns the hash of the rarest block that `file` shares with other documents, or `None` if the file shares too
    /// little text to be a duplicate.
    pub fn rarest_shared_block_if_candidate(&self, view: &View, file: &RealPath) -> Option<u64> {
        let fingerprints = fingerprint::of_file(view, file);
        let shared_blocks: Vec<_> = fingerprints
            .blocks
            .iter()
            .filter(|(hash, _)| self.files_with_block(*hash).len() > 0)
            .collect();
        let (rarest_hash, _) = shared_blocks
            .iter()
            .min_by_key(|(hash, _)| self.files_with_block(*hash).len())?;
        let shared_bytes: usize = shared_blocks.iter().map(|(_, block_bytes)| *block_bytes as usize).sum();
        // A short document may be wholly contained in this one.
        let is_contained_in_file = |other: &RealPath| {
            let blocks = &fingerprint::of_file(view, other).blocks;
            other != file && blocks.iter().all(|(hash, _)| fingerprints.has_block(*hash))
        };
        let contains_another_document = || {
            let mut files_by_block = shared_blocks.iter().map(|(hash, _)| self.files_with_block(*hash));
            files_by_block.any(|files_with_block| {
                files_with_block
                    .take(limits::SIMILAR_DOCUMENTS)
                    .any(is_contained_in_file)
            })
        };
        (2 * shared_blocks.len() > fingerprints.blocks.len()
            || shared_bytes >= MIN_REPEATED_TEXT_BYTES
            || contains_another_document())
        .then_some(*rarest_hash)
    }
}
