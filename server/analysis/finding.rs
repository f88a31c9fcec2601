//! From what the checks report to what the user is shown: the configuration, silencing, and one finding for one cause.

use std::rc::Rc;

use super::config;
use crate::loaders;
use crate::model::{Code, Diagnostic, RealPath, Severity};
use crate::project::View;
use crate::syntax::{CURLY_QUOTES, lines};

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
    let first_tool = |found: &Diagnostic| found.tools.first().map(|tool| loaders::rank(tool));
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

/// By a comment on its line, or alone on the line above. An error cannot be: the document would still not load.
fn is_silenced(view: &View, diagnostic: &Diagnostic) -> bool {
    let Some(source) = (!diagnostic.is_error()).then(|| view.text(&diagnostic.path)).flatten() else {
        return false;
    };
    let (text, own) = (&source.text, lines::line_at(&source.text, diagnostic.span.start));
    let before = text[..own.start]
        .strip_suffix("\r\n")
        .or_else(|| text[..own.start].strip_suffix(['\n', '\r']));
    let above = before
        .map(|before| text[lines::line_at(text, before.len())].trim_start())
        .filter(|line| line.starts_with("<!--") || line.starts_with("# whichrules"));
    above
        .into_iter()
        .chain([&text[own]])
        .filter_map(|line| line.split_once("whichrules-ignore"))
        .any(|(start, rest)| {
            let opens_comment = start.trim_end().ends_with("<!--") || start.trim_end().ends_with('#');
            opens_comment && covers(rest.split("-->").next().unwrap_or_default(), diagnostic.code)
        })
}

/// Words that name no code are a reason, `drift` among them, and a comment that names none covers all.
fn covers(comment: &str, code: Code) -> bool {
    let named: Vec<Code> = comment.split([' ', ',', ':']).filter_map(Code::from_name).collect();
    named.is_empty() || named.contains(&code)
}
