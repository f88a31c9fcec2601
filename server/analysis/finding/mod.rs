//! From what the checks report to what the user is shown: the configuration, silencing, and one finding for one cause.

pub mod ignore_comment;

use std::rc::Rc;

use super::config;
use crate::db::View;
use crate::model::{Diagnostic, RealPath, Severity};
use crate::syntax::CURLY_QUOTES;
use crate::tools;

/// One check's report. It is a new value whenever its file's text changes.
#[derive(Clone, PartialEq)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// Only findings in one file are ever merged.
    pub file: RealPath,
    /// `None` where the user turned it off.
    shown_as: Option<Severity>,
}

impl Finding {
    pub fn new(view: &View, mut diagnostic: Diagnostic) -> Rc<Self> {
        let config = config::get(view);
        view.depend_on_text(&diagnostic.path);
        // In a file that is not UTF-8 no place can be marked, and no edit is safe.
        if diagnostic.span != (0..0) && view.text(&diagnostic.path).is_none() {
            (diagnostic.span, diagnostic.fix) = (0..0, None);
        }
        let is_off = config.excludes(&diagnostic.path) || is_silenced(view, &diagnostic);
        let shown_as = config.severity(&diagnostic).filter(|_| !is_off);
        blame_curly_quotes(view, &mut diagnostic);
        Rc::new(Self {
            file: view.real_path(&diagnostic.path),
            diagnostic,
            shown_as,
        })
    }

    pub fn is_shown(&self) -> bool {
        self.shown_as.is_some()
    }

    /// Equal for the findings of one cause. A fault in the text is one, through however many links it was seen.
    fn identity(&self) -> impl Ord {
        let Diagnostic {
            path,
            span,
            code,
            severity,
            cause,
            ..
        } = &self.diagnostic;
        let name = (*span == (0..0)).then_some(path);
        (&self.file, name, span.start, span.end, code, severity, cause)
    }
}

/// By path and position. Each stays on the file itself if it was seen there, and names every tool that shares it.
pub fn merge<'a>(findings: impl IntoIterator<Item = &'a Rc<Finding>>) -> Vec<Diagnostic> {
    let mut findings: Vec<&Finding> = findings.into_iter().map(Rc::as_ref).collect();
    let is_link = |finding: &Finding| !finding.diagnostic.path.is(&finding.file);
    findings.sort_by(|a, b| a.identity().cmp(&b.identity()).then(is_link(a).cmp(&is_link(b))));
    let mut merged = Vec::new();
    for alike in findings.chunk_by(|a, b| a.identity() == b.identity()) {
        let Some(severity) = alike[0].shown_as else { continue };
        let mut diagnostic = Diagnostic {
            severity,
            ..alike[0].diagnostic.clone()
        };
        for tool in alike.iter().flat_map(|finding| &finding.diagnostic.tools) {
            if !diagnostic.tools.contains(tool) {
                diagnostic.tools.push(tool);
            }
        }
        merged.push(diagnostic);
    }
    let place = |found: &Diagnostic| (found.span.start, found.span.end, found.code, found.severity);
    let first_tool = |found: &Diagnostic| found.tools.first().map(|tool| tools::rank(tool));
    merged.sort_by(|a, b| (&a.path, place(a), first_tool(a)).cmp(&(&b.path, place(b), first_tool(b))));
    merged
}

/// They look like quotes, so whatever error they cause in any format is baffling without this.
fn blame_curly_quotes(view: &View, diagnostic: &mut Diagnostic) {
    let is_at_one = || {
        view.text(&diagnostic.path).is_some_and(|source| {
            source
                .text
                .get(diagnostic.span.start..)
                .is_some_and(|rest| rest.starts_with(CURLY_QUOTES))
        })
    };
    if diagnostic.is_error() && diagnostic.span != (0..0) && is_at_one() {
        diagnostic.help("replace the curly quotes with straight ones");
    }
}

/// An error cannot be silenced, since the document would still not load.
fn is_silenced(view: &View, diagnostic: &Diagnostic) -> bool {
    let source = (!diagnostic.is_error()).then(|| view.text(&diagnostic.path)).flatten();
    source.is_some_and(|source| ignore_comment::silences(&source.text, diagnostic.span.start, diagnostic.code))
}
