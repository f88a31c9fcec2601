//! What is only this user's, and what that does to the team's documents.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::loaders::{self, Loader};
use crate::model::{Chain, Document, Filters, LeftOut, Query, Target, Tool};
use crate::project::View;

/// A document of the project that the user's own files or settings switch on or off.
pub struct Effect {
    pub tool: &'static Tool,
    pub document: Rc<Document>,
    pub change: Change,
}

pub enum Change {
    /// With the reason, if the chain still lists it.
    Lost(Option<LeftOut>),
    Gained,
    CutOtherwise,
}

/// `own` is the chain under `filters`.
pub fn effects(
    view: &View,
    loader: &'static dyn Loader,
    target: &Target,
    filters: &Filters,
    own: &Chain,
) -> Vec<Effect> {
    if !filters.is_personal || !own.tool.reads_beyond_project {
        return Vec::new();
    }
    let shared = Filters {
        is_personal: false,
        ..filters.clone()
    };
    let team = loader.chain(view, Query::full(target, &shared));
    let cut_in = |chain: &Chain, document: &Document| {
        Some(
            chain
                .documents
                .iter()
                .find(|entry| entry.document.real == document.real)?
                .loaded_bytes,
        )
    };
    let effect = |document: &Rc<Document>, change| Effect {
        tool: own.tool,
        document: document.clone(),
        change,
    };
    let mut effects = Vec::new();
    for entry in &team.documents {
        let reason = || {
            Some(
                own.excluded
                    .iter()
                    .find(|out| out.document.real == entry.document.real)?
                    .reason
                    .clone(),
            )
        };
        match cut_in(own, &entry.document) {
            None => effects.push(effect(&entry.document, Change::Lost(reason()))),
            Some(cut) if cut != entry.loaded_bytes => effects.push(effect(&entry.document, Change::CutOtherwise)),
            Some(_) => {}
        }
    }
    let gained = own
        .documents
        .iter()
        .filter(|entry| !entry.document.path.is_personal() && cut_in(&team, &entry.document).is_none());
    effects.extend(gained.map(|entry| effect(&entry.document, Change::Gained)));
    effects
}

/// The user's and the administrator's documents for these tools, and those above the root.
pub fn documents(view: &View, loaders: &[&'static dyn Loader]) -> Vec<Rc<Document>> {
    let (root, filters) = (
        Target::folder_at(""),
        Filters {
            is_personal: true,
            ..Filters::default()
        },
    );
    let mut all = Vec::new();
    for loader in loaders.iter().filter(|_| view.personal().is_some()) {
        let chain = loader.chain(view, Query::full(&root, &filters));
        let in_chain = chain
            .documents
            .into_iter()
            .map(|entry| entry.document)
            .chain(chain.excluded.into_iter().map(|out| out.document));
        let mut seen = FxHashSet::default();
        let found = in_chain.chain(loader.personal_documents(view));
        all.extend(found.filter(|document| document.path.is_personal() && seen.insert(document.path.clone())));
    }
    all
}

/// Whether the view's root is, or lies in, a folder where the user keeps some tool's files, and so is no project.
pub fn is_users_folder(view: &View) -> bool {
    *view.memo_steady("", find_users_folder)
}

fn find_users_folder(view: &View, _: &str) -> bool {
    view.personal().is_some() && loaders::ALL.iter().any(|loader| loader.is_users_folder(view))
}

/// The documents in such a folder, as their tools read them there.
pub fn in_users_folder(view: &View) -> Vec<Rc<Document>> {
    let owners = loaders::ALL.iter().filter(|loader| loader.is_users_folder(view));
    let documents = owners.flat_map(|loader| loader.personal_documents(view));
    documents.filter(|document| !document.path.is_personal()).collect()
}
