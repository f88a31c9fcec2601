//! From what the checks report to what the user is shown: the configuration, silencing, and one finding for one cause.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::config;
use crate::loaders;
use crate::model::words::count;
use crate::model::{Cause, Code, Diagnostic, RealPath, Related, Severity};
use crate::project::View;
use crate::syntax::{CURLY_QUOTES, lines, path};

/// One check's report. It is a new value whenever its file's text changes.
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
        let is_off = config.excludes(&diagnostic.path) || is_silenced(view, &diagnostic);
        let shown_as = config.severity(&diagnostic).filter(|_| !is_off);
        blame_curly_quotes(view, &mut diagnostic);
        Rc::new(Self {
            file: view.real_path(&diagnostic.path),
            diagnostic,
            shown_as,
        })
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

/// Drops each finding that follows from one in a folder above, which then counts them.
pub fn fold_consequences(mut findings: Vec<Rc<Finding>>) -> Vec<Rc<Finding>> {
    let is_consequence = |finding: &Rc<Finding>| matches!(finding.diagnostic.cause, Cause::SpentAbove(_));
    if !findings.iter().any(is_consequence) {
        return findings;
    }
    let all = findings.clone();
    let mut causes = BTreeMap::new();
    for (number, Finding { diagnostic, .. }) in all.iter().map(Rc::as_ref).enumerate() {
        if let Cause::Named(limit) = diagnostic.cause {
            causes.insert((diagnostic.code, limit, path::parent(&diagnostic.path)), number);
        }
    }
    let cause_of = |Diagnostic { code, cause, path, .. }: &Diagnostic| {
        let Cause::SpentAbove(limit) = cause else { return None };
        path::lineage(path::parent(path))
            .rev()
            .find_map(|folder| causes.get(&(*code, *limit, folder)).copied())
    };
    let mut consequences = BTreeMap::<usize, Vec<Related>>::new();
    for Finding { diagnostic, .. } in all.iter().map(Rc::as_ref) {
        if let Some(cause) = cause_of(diagnostic) {
            let (path, label) = (diagnostic.path.clone(), "never read");
            consequences.entry(cause).or_default().push(Related {
                path,
                span: 0..0,
                label,
            });
        }
    }
    for (number, related) in consequences {
        let Finding {
            diagnostic,
            file,
            shown_as,
        } = &*all[number];
        let message = format!(
            "{}. So it never reads {} below",
            diagnostic.message,
            count(related.len(), "more document")
        )
        .into();
        let diagnostic = Diagnostic {
            message,
            related,
            ..diagnostic.clone()
        };
        findings[number] = Rc::new(Finding {
            diagnostic,
            file: file.clone(),
            shown_as: *shown_as,
        });
    }
    findings.retain(|finding| cause_of(&finding.diagnostic).is_none());
    findings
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
            let mut named = rest
                .split("-->")
                .next()
                .unwrap_or_default()
                .split([' ', ',', ':'])
                .filter_map(Code::from_name)
                .peekable();
            (start.trim_end().ends_with("<!--") || start.trim_end().ends_with('#'))
                && (named.peek().is_none() || named.any(|code| code == diagnostic.code))
        })
}
