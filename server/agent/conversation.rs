//! Tracks which documents a conversation has received. This module uses neither the disk nor the clock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The documents delivered to one conversation, as a map from absolute path to the digest of the last version.
#[derive(Default, Serialize, Deserialize)]
pub struct Conversation(BTreeMap<String, String>);

/// The kind of delivery that a conversation needs for a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// The conversation already has this text.
    Nothing,
    /// The conversation has not received the document.
    First,
    /// The conversation has a different version of the document.
    Replacement,
}

impl Conversation {
    /// Decides whether this version of a document must be delivered.
    pub fn need(&self, document: &str, version: &str) -> Need {
        match self.0.get(document) {
            Some(known) if known == version => Need::Nothing,
            Some(_) => Need::Replacement,
            // The same text under another path would only waste context.
            None if self.0.values().any(|known| known == version) => Need::Nothing,
            None => Need::First,
        }
    }

    /// Records that this version of a document was delivered.
    pub fn receive(&mut self, document: String, version: String) {
        self.0.insert(document, version);
    }

    /// Forgets all deliveries. After the agent compacts (summarizes) its context, any document may be gone.
    pub fn forget(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::{Conversation, Need};

    fn having_read() -> Conversation {
        let mut conversation = Conversation::default();
        conversation.receive("api.md".into(), "v1".into());
        conversation
    }

    #[test]
    fn a_document_is_read_at_the_first_touch_only() {
        assert_eq!(Conversation::default().need("api.md", "v1"), Need::First);
        assert_eq!(
            [having_read().need("api.md", "v1"), having_read().need("copy.md", "v1")],
            [Need::Nothing; 2]
        );
    }

    #[test]
    fn an_edit_arrives_as_a_replacement_and_so_does_its_undoing() {
        let mut conversation = having_read();
        assert_eq!(conversation.need("api.md", "v2"), Need::Replacement);
        conversation.receive("api.md".into(), "v2".into());
        assert_eq!(conversation.need("api.md", "v1"), Need::Replacement);
    }

    #[test]
    fn a_restart_attaches_nothing_twice() {
        let resumed: Conversation = serde_json::from_str(&serde_json::to_string(&having_read()).unwrap()).unwrap();
        assert_eq!(resumed.need("api.md", "v1"), Need::Nothing);
    }

    #[test]
    fn after_a_compaction_it_attaches_again() {
        let mut conversation = having_read();
        conversation.forget();
        assert_eq!(conversation.need("api.md", "v1"), Need::First);
    }
}
