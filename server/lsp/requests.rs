//! The entry points that run on a workspace. Each finds the subject, which is the file that the request is about, and
//! calls the handlers with it.

use tower_lsp_server::ls_types::*;

use super::handlers::{authoring, chain, duplicates, fixes, governed, hover, ids, mentions, outline, plans};
use super::page_format::PageFormat;
use super::protocol::{AgentText, NameUse, Outline, Summary};
use super::reports::ReportKind;
use super::workspace::Workspace;
use super::{convert, pages};
use crate::db::cancel::{Cancelled, ShouldCancel, cancellable};
use crate::model::Symbol;
use crate::render::json::answer::AnswerJson;
use crate::tools;

/// The kinds of page that the server renders.
#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageKind {
    /// Which documents each tool loads for a file, and why.
    #[default]
    Explain,
    /// The files to which a document applies.
    Governed,
    /// An overview of all of the project's documents.
    Audit,
    /// How the uncommitted changes affect what the tools load.
    Diff,
    /// Where the tools load different text for the same file.
    Drift,
    /// What the agents' transcripts show for the project.
    Usage,
    /// What loaded in the last conversation that touched a file.
    Recorded,
}

impl PageKind {
    /// Returns the report for this kind, or `None` for a page that needs no background task.
    pub fn report(self) -> Option<ReportKind> {
        match self {
            Self::Explain | Self::Governed => None,
            Self::Audit => Some(ReportKind::Audit),
            Self::Diff => Some(ReportKind::Diff),
            Self::Drift => Some(ReportKind::Drift),
            Self::Usage => Some(ReportKind::Usage),
            Self::Recorded => Some(ReportKind::Recorded),
        }
    }
}

/// Returns each tool's chain for a file, as JSON.
pub fn answer(workspace: &mut Workspace, uri: &Uri) -> Option<AnswerJson> {
    Some(chain::answer_json(&mut workspace.agents_subject(uri)?))
}

pub fn summary(workspace: &mut Workspace, uri: &Uri) -> Option<Summary> {
    Some(chain::summary_json(&mut workspace.agents_subject(uri)?))
}

pub fn outline(workspace: &mut Workspace, uri: &Uri) -> Option<Outline> {
    Some(outline::outline(&mut workspace.agents_subject(uri)?))
}

/// Returns the text that an agent receives for a file. `agent` overrides the chosen agent.
pub fn text(workspace: &mut Workspace, uri: &Uri, agent: Option<&str>) -> Option<AgentText> {
    let mut subject = workspace.agents_subject(uri)?;
    if let Some(id) = agent {
        subject.agent = Some(tools::by_id(id)?);
    }
    outline::text(&mut subject)
}

pub fn completions(workspace: &mut Workspace, uri: &Uri, position: Position) -> Option<Vec<CompletionItem>> {
    authoring::completions(&workspace.request_subject(uri)?, position)
}

pub fn links(workspace: &mut Workspace, uri: &Uri) -> Option<Vec<DocumentLink>> {
    page_links(workspace, uri).or_else(|| authoring::document_links(&workspace.request_subject(uri)?))
}

/// Returns the links of a Markdown page that the server wrote, or `None` unless the file is such a page and is open.
fn page_links(workspace: &Workspace, uri: &Uri) -> Option<Vec<DocumentLink>> {
    let path = convert::file_path(uri).filter(|path| workspace.pages.contains(path))?;
    Some(pages::links(
        &workspace.open.get(&path)?.buffer.text.to_string(),
        workspace.client_support.column_unit,
    ))
}

/// The parameters of a hover, after the settings are applied.
#[derive(Clone)]
pub struct HoverRequest {
    pub uri: Uri,
    pub position: Position,
    /// Whether the file may be a document, with front matter keys, patterns or ids to describe.
    pub may_be_in_document: bool,
    /// Whether to check if the cursor is on a name, such as an identifier, that one of the file's rules mentions.
    pub may_be_on_mention: bool,
    /// Whether to show the rules that matter most for the file.
    pub shows_key_rules: bool,
}

/// Whether a hover is on a pattern. Such a hover needs the directory walk, so the worker answers it.
pub fn is_on_pattern(workspace: &mut Workspace, request: &HoverRequest) -> bool {
    let subject = request
        .may_be_in_document
        .then(|| workspace.request_subject(&request.uri))
        .flatten();
    subject.is_some_and(|subject| hover::pattern_at(&subject, request.position).is_some())
}

pub fn hover(workspace: &mut Workspace, request: &HoverRequest) -> Option<Hover> {
    let mut subject = workspace.agents_subject(&request.uri)?;
    if let Some(page) = request
        .may_be_in_document
        .then(|| hover::in_document(&subject, request.position))
        .flatten()
    {
        return Some(subject.hover(&page, None));
    }
    let mention = request
        .may_be_on_mention
        .then(|| mentions::hover(&mut subject, request.position))
        .flatten();
    let key_rules = request.shows_key_rules.then(|| chain::hover(&mut subject)).flatten();
    match (mention, key_rules) {
        (Some((page, range)), None) => Some(subject.hover(&page, Some(range))),
        (Some((page, range)), Some(key_rules)) => {
            Some(subject.hover(&[&page[..], &key_rules[..]].concat(), Some(range)))
        }
        (None, key_rules) => key_rules.map(|page| subject.hover(&page, None)),
    }
}

/// Returns each use in a file of a name that a rule names.
pub fn name_uses(workspace: &mut Workspace, uri: &Uri) -> Option<Vec<NameUse>> {
    Some(mentions::uses(&mut workspace.agents_subject(uri)?))
}

/// Returns the lens for the file's chain, and the lenses that open the sources of a generated file.
pub fn lenses(workspace: &mut Workspace, uri: &Uri) -> (Option<CodeLens>, Vec<CodeLens>) {
    let Some(mut subject) = workspace.agents_subject(uri) else {
        return (None, Vec::new());
    };
    (chain::lens(&mut subject), plans::source_lenses(&subject))
}

/// Returns the lens that counts the files that a document governs.
pub fn count_lens(
    workspace: &mut Workspace,
    uri: &Uri,
    should_cancel: &ShouldCancel,
) -> Result<Option<CodeLens>, Cancelled> {
    let subject = workspace.request_subject(uri);
    cancellable(should_cancel, || governed::lens(&subject?))
}

/// The kinds of code action that a client wants for a file.
pub struct ActionRequest {
    pub uri: Uri,
    /// The range to offer quick fixes for, if they are wanted.
    pub quick_fix_range: Option<Range>,
    /// Whether to offer the action that explains the file's rules.
    pub wants_explain_action: bool,
    /// The line of a heading whose section may be moved into a rule, and whether the client explicitly asked for
    /// refactorings. This is `None` if the action is not wanted.
    pub split_line_and_is_asked_for: Option<(u32, bool)>,
}

/// Returns the quick fixes and, separately, the other code actions.
pub fn actions(workspace: &mut Workspace, request: &ActionRequest) -> (Option<fixes::QuickFixes>, CodeActionResponse) {
    let version = convert::file_path(&request.uri).and_then(|path| Some(workspace.open.get(&path)?.version));
    let duplicate_findings = request
        .quick_fix_range
        .and_then(|_| workspace.duplicates_of(&request.uri))
        .unwrap_or_default();
    let Some(mut subject) = workspace.request_subject(&request.uri) else {
        return (None, Vec::new());
    };
    let takes_literals = subject.client_support.takes_action_literals;
    let quick_fixes = request
        .quick_fix_range
        .filter(|_| takes_literals)
        .map(|range| fixes::quick_fixes(&subject, range, version));
    let mut actions = Vec::new();
    if let Some(range) = request.quick_fix_range {
        actions.extend(duplicates::actions(&subject, &duplicate_findings, range));
    }
    if subject.project.may_walk() {
        actions.extend(
            request
                .quick_fix_range
                .into_iter()
                .flat_map(|range| fixes::stale_name_fixes(&subject, range, version)),
        );
        actions.extend(
            request
                .quick_fix_range
                .and_then(|range| plans::sync_action(&subject, range)),
        );
        actions.extend(
            request
                .split_line_and_is_asked_for
                .and_then(|(line, is_asked_for)| plans::split_action(&subject, line, is_asked_for)),
        );
    }
    if request.wants_explain_action {
        actions.extend(chain::explain_action(&mut subject));
    }
    let in_supported_form = |action: CodeAction| match takes_literals {
        true => Some(action.into()),
        false => action.command.map(Into::into),
    };
    (quick_fixes, actions.into_iter().filter_map(in_supported_form).collect())
}

/// Returns the target of the link or import at a position, or `None` if there is none.
pub fn link_target(workspace: &mut Workspace, uri: &Uri, position: Position) -> Option<Location> {
    match page_links(workspace, uri) {
        Some(links) => pages::link_target_on_line(links, position),
        None => authoring::link_target(&workspace.request_subject(uri)?, position),
    }
}

/// Returns the locations that define the path, command or id at a position. An id is a name by which documents refer to
/// each other.
pub fn declarations(workspace: &mut Workspace, uri: &Uri, position: Position) -> Option<Vec<Location>> {
    let subject = workspace.request_subject(uri)?;
    // A symbol without `declaration_details` is a reference to the id, and not its declaration.
    ids::occurrences(&subject, position, |symbol| symbol.declaration_details.is_some())
        .or_else(|| Some(vec![authoring::definition_of_name(&subject, position)?]))
}

pub fn references(workspace: &mut Workspace, params: &ReferenceParams) -> Option<Vec<Location>> {
    let TextDocumentPositionParams {
        text_document,
        position,
    } = &params.text_document_position;
    let is_wanted = |symbol: &Symbol| params.context.include_declaration || symbol.declaration_details.is_none();
    ids::occurrences(&workspace.request_subject(&text_document.uri)?, *position, is_wanted)
}

pub fn explanation_page(workspace: &mut Workspace, uri: &Uri, format: PageFormat) -> Option<String> {
    let subject = workspace.agents_subject(uri)?;
    Some(format.render(&chain::page(&subject), &|path, line| subject.project.link(path, line)))
}

pub fn governed_page(workspace: &mut Workspace, uri: &Uri, format: PageFormat) -> Option<String> {
    let subject = workspace.request_subject(uri)?;
    Some(format.render(&governed::page(&subject)?, &|path, line| {
        subject.project.link(path, line)
    }))
}

/// Writes `page`, the Markdown about `uri`, to a file and returns that file's URI, for a client that can only open
/// files. Fails if `page` is `None`.
pub fn page_file(workspace: &mut Workspace, uri: &Uri, kind: PageKind, page: Option<String>) -> Result<Uri, String> {
    let no_project_error = || format!("{} is not a file in a project", uri.as_str());
    let (subject_path, page) = convert::file_path(uri).zip(page).ok_or_else(no_project_error)?;
    let write_error = |error| {
        format!("Cannot write the explanation ({error}): make the cache folder writable, or set XDG_CACHE_HOME.")
    };
    let file_name_prefix = match kind {
        PageKind::Explain => "rules-for",
        PageKind::Governed => "files-of",
        PageKind::Audit => "audit-at",
        PageKind::Diff => "diff-at",
        PageKind::Drift => "drift-at",
        PageKind::Usage => "usage-at",
        PageKind::Recorded => "recorded-for",
    };
    convert::uri(
        &workspace
            .pages
            .write(file_name_prefix, &subject_path, &page)
            .map_err(write_error)?,
    )
    .ok_or_else(no_project_error)
}
