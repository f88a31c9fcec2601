//! Keeps a session's conversations between hook calls, in the user's private cache.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::time::{Duration, Instant, SystemTime};

use super::conversation::Conversation;
use crate::host::cache;
use crate::syntax::digest;

/// Locked for as long as it lives, so that parallel calls take turns.
pub struct Record {
    file: File,
    stored: Vec<u8>,
    /// By a digest of the sub-agent's id, or of nothing for the main conversation.
    pub conversations: BTreeMap<String, Conversation>,
}

impl Record {
    pub fn open(tool: &str, session: &str) -> io::Result<Self> {
        let folder = cache::private_folder("conversations")?;
        // The id comes from outside, so only its digest names the file.
        let mut file = cache::open_private(&folder.join(format!("{tool}-{}.json", digest(session))))?;
        lock(&file)?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored)?;
        if stored.is_empty() {
            cache::prune(&folder);
        }
        // A damaged record costs no more than a second delivery.
        Ok(Self {
            conversations: serde_json::from_slice(&stored).unwrap_or_default(),
            stored,
            file,
        })
    }

    pub fn conversation(&mut self, agent_id: Option<&str>) -> &mut Conversation {
        self.conversations
            .entry(digest(agent_id.unwrap_or_default()))
            .or_default()
    }

    pub fn save(mut self) -> io::Result<()> {
        let current = serde_json::to_vec(&self.conversations)?;
        if current == self.stored {
            return self.file.set_modified(SystemTime::now());
        }
        self.file.rewind()?;
        self.file.write_all(&current)?;
        self.file.set_len(current.len() as u64)
    }
}

/// Waits for its turn, but never long: a hook must not hold the agent up.
fn lock(file: &File) -> io::Result<()> {
    let deadline = Instant::now() + Duration::from_secs(3);
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
            outcome => return outcome.map_err(io::Error::from),
        }
    }
}
