//! Hands a plan's edit to the client, and tells the user what it does.

use serde_json::Value;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::*;

use super::edits::Proposal;

/// Gives the URIs of the files that are now to be saved, if it was applied.
pub async fn apply(client: &Client, proposal: Result<Proposal, String>) -> Option<Value> {
    let proposal = match proposal {
        Ok(proposal) => proposal,
        Err(cause) => {
            client
                .show_message(MessageType::WARNING, format!("Nothing was changed. {cause}"))
                .await;
            return None;
        }
    };
    let harms = proposal.harms.join(" ");
    if proposal.needs_consent && !is_accepted(client, &harms).await {
        return None;
    }
    let edited = edited_files(&proposal.edit);
    let response = client.apply_edit(proposal.edit).await;
    let is_applied = response.is_ok_and(|response| response.applied);
    let (kind, message) = match is_applied {
        true if proposal.needs_consent => (MessageType::INFO, proposal.result),
        true => (MessageType::INFO, format!("{} {harms}", proposal.result)),
        false => (MessageType::WARNING, "The editor did not apply the edit.".into()),
    };
    client.show_message(kind, message.trim()).await;
    is_applied.then_some(edited)
}

fn edited_files(edit: &WorkspaceEdit) -> Value {
    let Some(DocumentChanges::Operations(operations)) = &edit.document_changes else {
        return Value::Null;
    };
    let uri = |operation: &DocumentChangeOperation| match operation {
        DocumentChangeOperation::Edit(edit) => Some(edit.text_document.uri.as_str().to_owned()),
        DocumentChangeOperation::Op(_) => None,
    };
    operations.iter().filter_map(uri).collect()
}

async fn is_accepted(client: &Client, harms: &str) -> bool {
    let yes = MessageActionItem {
        title: "Do it all the same".into(),
        properties: Default::default(),
    };
    let answer = client.show_message_request(MessageType::WARNING, harms, Some(vec![yes]));
    matches!(answer.await, Ok(Some(_)))
}

/// One edit for the moves in all projects.
pub fn joined(client: &Client, proposals: Vec<Proposal>) -> Option<WorkspaceEdit> {
    let (mut operations, mut harms) = (Vec::new(), Vec::new());
    for proposal in proposals {
        harms.extend(proposal.harms);
        if let Some(DocumentChanges::Operations(own)) = proposal.edit.document_changes {
            operations.extend(own);
        }
    }
    if !harms.is_empty() {
        let (client, message) = (client.clone(), format!("After this move, {}", harms.join(" ")));
        tokio::spawn(async move { client.show_message(MessageType::WARNING, message).await });
    }
    (!operations.is_empty()).then(|| WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        ..Default::default()
    })
}
