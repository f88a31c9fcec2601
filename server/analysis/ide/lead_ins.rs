//! Finds the words above a statement that change its meaning, such as "Never do these" above a list.

use super::wording;
use crate::model::words::shortened;
use crate::syntax::markdown::statements::{self, Statement};

const MAX_LEAD_IN_CHARACTERS: usize = 200;

/// The lead-ins of a document's statements, which must be given to [`Self::next`] in order.
#[derive(Default)]
pub struct LeadIns {
    /// For each statement so far, what it says about the text that follows it.
    given: Vec<Given>,
}

/// What a statement says about the text that follows it.
struct Given {
    /// The words that complete the meaning of the items of its list.
    to_items: Option<String>,
    /// Whether it is a label such as "Bad:", which holds for a paragraph after it too.
    is_negating_label: bool,
    /// Whether it is a label such as "Do:", which ends what a heading such as "Don't" says.
    is_approving_label: bool,
}

impl LeadIns {
    /// Returns the lead-in of the document's next statement.
    pub fn next(&mut self, statement: &Statement) -> Option<String> {
        let text = &statement.text;
        let label_above = statement
            .previous
            .filter(|_| statement.introducing_statement_index.is_none())
            .map(|index| &self.given[index]);
        let label_above = label_above.filter(|given| given.is_negating_label || given.is_approving_label);
        let given = statement
            .introducing_statement_index
            .map(|index| &self.given[index])
            .or(label_above);
        let is_approved = approves(text) || given.is_some_and(|given| given.is_approving_label);
        let from_text = given
            .and_then(|given| given.to_items.clone())
            .filter(|_| !approves(text));
        let outer = from_text.or_else(|| negating_title(statement).filter(|_| !is_approved));
        let table_head = statement
            .table_head
            .as_deref()
            .filter(|head| wording::negates(head) || wording::describes_outdated_practice(head));
        let parts: Vec<&str> = outer.as_deref().into_iter().chain(table_head).collect();
        let lead_in = (!parts.is_empty()).then(|| shortened(&parts.join(": "), MAX_LEAD_IN_CHARACTERS));
        self.given.push(Given {
            to_items: lead_in_for_items(text, lead_in.as_deref()),
            is_negating_label: is_label(text) && wording::negates(text) && statement.code_spans.is_empty(),
            is_approving_label: approves(text),
        });
        lead_in
    }
}

/// Whether a text is a few words that name what follows, such as "Bad" or "Error handling".
fn is_label(text: &str) -> bool {
    text.split_whitespace().nth(5).is_none() && !text.ends_with('.')
}

fn approves(text: &str) -> bool {
    let words = || wording::words(text);
    is_label(text)
        && !text.contains('`')
        && words().len() <= 2
        && !wording::negates(text)
        && wording::has_any(
            &words(),
            "do dos do's good correct right better instead preferred recommended",
        )
}

/// Returns the tag or heading around a statement that turns it into something not to do.
fn negating_title(statement: &Statement) -> Option<String> {
    let headings = statement.headings.iter().rev();
    let mut titles = statement
        .enclosing_tag
        .iter()
        .chain(headings)
        .take_while(|title| !approves(title));
    let title = titles.find(|title| is_label(title) && wording::negates(title))?;
    // Under "Common mistakes", an item that says "always" or "never" is the remedy, and not the mistake.
    let is_remedy = wording::has_any(&wording::words(title), "mistakes")
        && wording::has_any(&wording::words(&statement.text), "always never must instead");
    (!is_remedy).then(|| title.trim_end_matches(':').to_owned())
}

/// Returns what a statement adds to the meaning of the items of its list. `outer` is the statement's own lead-in.
fn lead_in_for_items(text: &str, outer: Option<&str>) -> Option<String> {
    let sentences = statements::sentences(text);
    let last = sentences.last().copied().unwrap_or_default();
    let forbids_what_follows = |sentence: &&str| {
        wording::negates(sentence) && wording::has_any(&wording::words(sentence), "following these below")
    };
    // A mere label, such as "Key features:", does not change what the items say.
    let qualifies = wording::negates(last)
        || wording::is_instruction(last)
        || wording::is_condition(last)
        || last.contains('`') && is_label(last);
    let introduces = text.ends_with(':') && qualifies || is_label(text) && wording::negates(text);
    let own = sentences
        .iter()
        .copied()
        .rfind(forbids_what_follows)
        .or(introduces.then_some(last));
    // An outer "Never", or an outer condition, holds for nested items too.
    let outer = outer.filter(|outer| wording::negates(outer) || wording::is_condition(outer));
    let parts: Vec<&str> = outer
        .into_iter()
        .chain(own.map(|own| own.trim_end_matches([':', '.'])))
        .collect();
    (!parts.is_empty()).then(|| shortened(&parts.join(": "), MAX_LEAD_IN_CHARACTERS))
}
