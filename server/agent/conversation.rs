//! Tracks which documents a conversation has received. This module uses neither the disk nor the clock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The documents delivered to one conversation with an agent. The map's key is a document's absolute path, and its
/// value is the version last delivered. A version is a digest of the document's text.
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
            Some(delivered_version) if delivered_version == version => Need::Nothing,
            Some(_) => Need::Replacement,
            // The same text under another path would only waste context.
            None if self.0.values().any(|delivered_version| delivered_version == version) => Need::Nothing,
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

    fn conversation_with_api_v1() -> Conversation {
        let mut conversation = Conversation::default();
        conversation.receive("api.md".into(), "v1".into());
        conversation
    }

    #[test]
    fn a_document_is_delivered_only_once() {
        assert_eq!(Conversation::default().need("api.md", "v1"), Need::First);
        assert_eq!(
            [
                conversation_with_api_v1().need("api.md", "v1"),
                conversation_with_api_v1().need("copy.md", "v1")
            ],
            [Need::Nothing; 2]
        );
    }

    #[test]
    fn an_edited_or_reverted_document_is_delivered_as_a_replacement() {
        let mut conversation = conversation_with_api_v1();
        assert_eq!(conversation.need("api.md", "v2"), Need::Replacement);
        conversation.receive("api.md".into(), "v2".into());
        assert_eq!(conversation.need("api.md", "v1"), Need::Replacement);
    }

    #[test]
    fn a_restored_conversation_remembers_its_deliveries() {
        let resumed: Conversation =
            serde_json::from_str(&serde_json::to_string(&conversation_with_api_v1()).unwrap()).unwrap();
        assert_eq!(resumed.need("api.md", "v1"), Need::Nothing);
    }

    #[test]
    fn a_document_is_delivered_again_after_a_compaction() {
        let mut conversation = conversation_with_api_v1();
        conversation.forget();
        assert_eq!(conversation.need("api.md", "v1"), Need::First);
    }
}
