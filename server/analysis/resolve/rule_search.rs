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
pub struct Found<'a> {
    pub document: Rc<Document>,
    /// What each tool does with the document, in the order of the answer's chains.
    pub fates: Vec<(&'static Tool, LoadOutcome<'a>)>,
}

/// What one tool does with a document for the answer's path.
pub enum LoadOutcome<'a> {
    Loads(&'a Entry),
    /// The tool leaves the document out. The string is advice, usually from the most severe related diagnostic.
    LeftOut(&'a Exclusion, Option<String>),
    /// The tool reads the document, but for another part of the project.
    Elsewhere(Rc<Document>),
    Unread,
    Hooked(&'a Entry),
}

/// Returns the documents whose path or text contains `words`, sorted by path.
///
/// The match ignores letter case, asterisks, backticks and the positions of line breaks.
pub fn search<'a>(view: &View, answer: &'a Answer, words: &str) -> Vec<Found<'a>> {
    let normalized = |text: &str| {
        let bare = text.replace(['`', '*'], "").to_lowercase();
        bare.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let words = normalized(words);
    let inventory = Inventory::take(view, [answer.target.folder()]);
    let in_chains = answer
        .chains
        .iter()
        .flat_map(|chain| &chain.documents)
        .map(|entry| &entry.document);
    let mut readings = BTreeMap::<&RealPath, Vec<&Rc<Document>>>::new();
    for document in inventory
        .documents()
        .chain(in_chains)
        .filter(|document| document.kind.is_instructions())
    {
        readings.entry(&document.real).or_default().push(document);
    }
    let contains_phrase = |document: &&Rc<Document>| {
        [document.path.as_str(), document.real.as_str(), document.text()]
            .iter()
            .any(|text| normalized(text).contains(&words))
    };
    let found = |readings: Vec<&Rc<Document>>| Found {
        fates: answer
            .chains
            .iter()
            .map(|chain| (chain.tool, load_outcome(view, answer, chain, &readings)))
            .collect(),
        document: Rc::clone(
            readings
                .iter()
                .find(|reading| !reading.is_link())
                .unwrap_or(&readings[0]),
        ),
    };
    readings
        .into_values()
        .filter(|readings| readings.iter().any(contains_phrase))
        .map(found)
        .collect()
}

/// The advice for a document that would not load even if the agent started in the document's folder.
const OVER_BUDGET_ADVICE: &str = "even there the files above it use up the budget, so shorten them";

/// Whether the document would still not load if the agent started in the document's own folder.
fn is_left_out_in_own_folder(view: &View, out: &Exclusion) -> bool {
    let LeftOut::StartFolder(StartFolder::OnlyInOrBelow(folder)) = &out.reason else {
        return false;
    };
    let chain = tools::by_id(out.document.tool.id)
        .map(|loader| file_classes::chain_structure(view, loader, &Target::folder_at(folder), folder, folder));
    chain.is_some_and(|chain| {
        chain
            .documents
            .iter()
            .all(|entry| entry.document.real != out.document.real)
    })
}

/// Returns what the chain's tool does with a file. `readings` must not be empty, and must all be of that file.
fn load_outcome<'a>(view: &View, answer: &'a Answer, chain: &'a Chain, readings: &[&Rc<Document>]) -> LoadOutcome<'a> {
    let file = &readings[0].real;
    let tool_readings = || readings.iter().filter(|reading| reading.tool == chain.tool);
    if let Some(entry) = chain.documents.iter().find(|entry| entry.document.real == *file) {
        return LoadOutcome::Loads(entry);
    }
    if let Some(entry) = answer.given(chain).find(|entry| entry.document.real == *file) {
        return LoadOutcome::Hooked(entry);
    }
    if let Some(out) = chain.excluded.iter().find(|out| out.document.real == *file) {
        let is_about_the_file = |fault: &&Diagnostic| fault.span == (0..0) || out.reason.at() == Some(fault.span.start);
        let faults = tool_readings()
            .flat_map(|reading| &reading.diagnostics)
            .filter(is_about_the_file);
        let cause = || {
            faults
                .filter(|_| !matches!(out.reason, LeftOut::NoMatch(_)))
                .min_by_key(|fault| fault.severity)
        };
        let help = out.misreading().or_else(cause).and_then(|fault| fault.help.clone());
        return LoadOutcome::LeftOut(
            out,
            help.or_else(|| is_left_out_in_own_folder(view, out).then(|| OVER_BUDGET_ADVICE.into())),
        );
    }
    tool_readings().next().map_or(LoadOutcome::Unread, |reading| {
        LoadOutcome::Elsewhere(Rc::clone(reading))
    })
}
