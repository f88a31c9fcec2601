//! Finds the documents that have a paragraph, a list item or a code block in common.

use super::REPEAT_BYTES;
use crate::analysis::index::fingerprint;
use crate::db::View;
use crate::model::RealPath;
use crate::syntax::limits;

/// An index from each block that several documents share to those documents, sorted by the block's hash.
pub struct BlockIndex(Vec<(u64, RealPath)>);

impl BlockIndex {
    /// Indexes the blocks of `files`, which must not contain duplicates.
    pub fn of<'a>(view: &View, files: impl Iterator<Item = &'a RealPath>) -> Self {
        let mut all = Vec::new();
        for file in files {
            let blocks = &fingerprint::of_file(view, file).blocks;
            all.extend(blocks.iter().map(|(hash, _)| (*hash, file)));
        }
        all.sort_unstable();
        let shared = all.chunk_by(|a, b| a.0 == b.0).filter(|holders| holders.len() > 1);
        Self(shared.flatten().map(|(hash, file)| (*hash, (*file).clone())).collect())
    }

    /// Returns the documents that share the block with this hash.
    pub fn holders(&self, hash: u64) -> impl ExactSizeIterator<Item = &RealPath> {
        let start = self.0.partition_point(|(other, _)| *other < hash);
        let length = self.0[start..].partition_point(|(other, _)| *other == hash);
        self.0[start..start + length].iter().map(|(_, file)| file)
    }

    /// Returns the file's rarest shared block, or `None` if the file shares too little to be a duplicate.
    pub fn rarest_shared(&self, view: &View, file: &RealPath) -> Option<u64> {
        let own = fingerprint::of_file(view, file);
        let shared: Vec<_> = own
            .blocks
            .iter()
            .filter(|(hash, _)| self.holders(*hash).len() > 0)
            .collect();
        let (rarest, _) = shared.iter().min_by_key(|(hash, _)| self.holders(*hash).len())?;
        let bytes: usize = shared.iter().map(|(_, bytes)| *bytes as usize).sum();
        // A short document may be wholly contained in this one.
        let lies_within = |other: &RealPath| {
            let blocks = &fingerprint::of_file(view, other).blocks;
            other != file && blocks.iter().all(|(hash, _)| own.has_block(*hash))
        };
        let holds_another = || {
            let mut holders = shared.iter().map(|(hash, _)| self.holders(*hash));
            holders.any(|holders| holders.take(limits::SIMILAR_DOCUMENTS).any(lies_within))
        };
        (2 * shared.len() > own.blocks.len() || bytes >= REPEAT_BYTES || holds_another()).then_some(*rarest)
    }
}
