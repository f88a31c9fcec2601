//! Stores which documents each conversation of an agent session has received, in the user's private cache folder.
//!
//! Every hook call is a new process, so this state must be on disk.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::time::{Duration, Instant, SystemTime};

use super::conversation::Conversation;
use crate::host::cache;
use crate::syntax::digest;

/// The stored conversations of one agent session. The file stays locked until drop, so parallel calls take turns.
pub struct Record {
    file: File,
    /// The file's contents when it was opened.
    original_bytes: Vec<u8>,
    /// The conversations, keyed by the digest of the sub-agent's ID, or of the empty string for the main conversation.
    pub conversations: BTreeMap<String, Conversation>,
}

impl Record {
    /// Opens and locks the record of an agent session, creating it if needed.
    pub fn open(tool: &str, session: &str) -> io::Result<Self> {
        let folder = cache::private_folder("conversations")?;
        // The ID is untrusted input, so the file name uses only its digest.
        let mut file = cache::open_private(&folder.join(format!("{tool}-{}.json", digest(session))))?;
        lock(&file)?;
        let mut original_bytes = Vec::new();
        file.read_to_end(&mut original_bytes)?;
        // A new session is the occasion to delete the records of old ones.
        if original_bytes.is_empty() {
            cache::prune(&folder);
        }
        // A corrupt record is treated as empty, which at worst delivers documents twice.
        Ok(Self {
            conversations: serde_json::from_slice(&original_bytes).unwrap_or_default(),
            original_bytes,
            file,
        })
    }

    /// Returns the conversation of a sub-agent, or the main conversation for `None`.
    pub fn conversation(&mut self, agent_id: Option<&str>) -> &mut Conversation {
        self.conversations
            .entry(digest(agent_id.unwrap_or_default()))
            .or_default()
    }

    /// Writes the record. If it is unchanged, only updates the modification time, so that it is not deleted as old.
    pub fn save(mut self) -> io::Result<()> {
        let new_bytes = serde_json::to_vec(&self.conversations)?;
        if new_bytes == self.original_bytes {
            return self.file.set_modified(SystemTime::now());
        }
        self.file.rewind()?;
        self.file.write_all(&new_bytes)?;
        self.file.set_len(new_bytes.len() as u64)
    }
}

/// Locks the file, waiting at most three seconds, because a hook must not stall the agent.
fn lock(file: &File) -> io::Result<()> {
    let deadline = Instant::now() + Duration::from_secs(3);
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
            outcome => return outcome.map_err(io::Error::from),
        }
    }
}
