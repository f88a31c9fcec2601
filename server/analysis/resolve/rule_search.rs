//! Finds the documents whose path or text contains a phrase, and what each tool does with them for one path.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::file_classes;
use crate::analysis::answer::Answer;
use crate::analysis::index::inventory::Inventory;
use crate::db::View;
use crate::model::{Chain, Diagnostic, Document, Entry, Exclusion, LeftOut, RealPath, StartFolder, Target, Tool};
use crate::tools;

/// A document that matches the search.
pub struct RuleMatch<'a> {
    pub document: Rc<Document>,
    /// What each tool does with the document, in the order of the answer's chains.
    pub outcomes: Vec<(&'static Tool, LoadOutcome<'a>)>,
}

/// What one tool does with a document for the answer's path.
pub enum LoadOutcome<'a> {
    /// The tool loads the document by itself.
    Loads(&'a Entry),
    /// The tool leaves the document out. The string is advice, usually from the most severe related diagnostic.
    LeftOut(&'a Exclusion, Option<String>),
    /// The tool reads the document, but for another part of the project.
    Elsewhere(Rc<Document>),
    /// The tool does not treat the file as a document.
    Unread,
    /// `whichrules hook` gives the document to the agent.
    Hooked(&'a Entry),
}

/// Returns the documents whose path or text contains `phrase`, sorted by path.
///
/// The match ignores letter case, asterisks, backticks and the positions of line breaks.
pub fn search<'a>(view: &View, answer: &'a Answer, phrase: &str) -> Vec<RuleMatch<'a>> {
    let normalized = |text: &str| {
        let without_markup = text.replace(['`', '*'], "").to_lowercase();
        without_markup.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let phrase = normalized(phrase);
    let inventory = Inventory::of_project_and_extra_folders(view, [answer.target.folder()]);
    let in_chains = answer
        .chains
        .iter()
        .flat_map(|chain| &chain.documents)
        .map(|entry| &entry.document);
    let mut documents_by_file = BTreeMap::<&RealPath, Vec<&Rc<Document>>>::new();
    for document in inventory
        .documents()
        .chain(in_chains)
        .filter(|document| document.kind.is_instructions())
    {
        documents_by_file.entry(&document.real).or_default().push(document);
    }
    let contains_phrase = |document: &&Rc<Document>| {
        [document.path.as_str(), document.real.as_str(), document.text()]
            .iter()
            .any(|text| normalized(text).contains(&phrase))
    };
    let search_result = |documents: Vec<&Rc<Document>>| RuleMatch {
        outcomes: answer
            .chains
            .iter()
            .map(|chain| (chain.tool, load_outcome(view, answer, chain, &documents)))
            .collect(),
        document: Rc::clone(
            documents
                .iter()
                .find(|document| !document.is_link())
                .unwrap_or(&documents[0]),
        ),
    };
    documents_by_file
        .into_values()
        .filter(|documents| documents.iter().any(contains_phrase))
        .map(search_result)
        .collect()
}

/// The advice for a document that would not load even if the agent started in the document's folder.
const OVER_BUDGET_ADVICE: &str = "even there the files above it use up the budget, so shorten them";

/// Whether the document would still not load if the agent started in the document's own folder.
fn is_left_out_in_own_folder(view: &View, exclusion: &Exclusion) -> bool {
    let LeftOut::StartFolder(StartFolder::OnlyInOrBelow(folder)) = &exclusion.reason else {
        return false;
    };
    let chain = tools::by_id(exclusion.document.tool.id)
        .map(|loader| file_classes::chain_structure(view, loader, &Target::folder_at(folder), folder, folder));
    chain.is_some_and(|chain| {
        chain
            .documents
            .iter()
            .all(|entry| entry.document.real != exclusion.document.real)
    })
}

/// Returns what the chain's tool does with a file. `documents` must not be empty, and must all be of that file.
fn load_outcome<'a>(view: &View, answer: &'a Answer, chain: &'a Chain, documents: &[&Rc<Document>]) -> LoadOutcome<'a> {
    let file = &documents[0].real;
    let tool_documents = || documents.iter().filter(|document| document.tool == chain.tool);
    if let Some(entry) = chain.documents.iter().find(|entry| entry.document.real == *file) {
        return LoadOutcome::Loads(entry);
    }
    if let Some(entry) = answer
        .received_entries(chain)
        .find(|entry| entry.document.real == *file)
    {
        return LoadOutcome::Hooked(entry);
    }
    if let Some(exclusion) = chain.excluded.iter().find(|exclusion| exclusion.document.real == *file) {
        // A diagnostic is related if it is about the whole file (an empty span), or is where the reason points.
        let is_related = |diagnostic: &&Diagnostic| {
            diagnostic.span == (0..0) || exclusion.reason.problem_offset() == Some(diagnostic.span.start)
        };
        let related_diagnostics = tool_documents()
            .flat_map(|document| &document.diagnostics)
            .filter(is_related);
        let most_severe = || {
            related_diagnostics
                .filter(|_| !matches!(exclusion.reason, LeftOut::NoMatch(_)))
                .min_by_key(|diagnostic| diagnostic.severity)
        };
        let help = exclusion
            .misread_front_matter_diagnostic()
            .or_else(most_severe)
            .and_then(|diagnostic| diagnostic.help.clone());
        return LoadOutcome::LeftOut(
            exclusion,
            help.or_else(|| is_left_out_in_own_folder(view, exclusion).then(|| OVER_BUDGET_ADVICE.into())),
        );
    }
    tool_documents().next().map_or(LoadOutcome::Unread, |document| {
        LoadOutcome::Elsewhere(Rc::clone(document))
    })
}
