//! Fuzz targets for the individual parsers. Every returned span must be inside the text, on character boundaries.

use super::choose;
use crate::syntax::file_uri::System;
use crate::syntax::json::Comments;
use crate::syntax::markdown::stamp::Stamp;
use crate::syntax::node::{Node, SyntaxError};
use crate::syntax::{self, Span, completion_context};

#[track_caller]
pub fn assert_inside(text: &str, span: &Span) {
    assert!(text.get(span.clone()).is_some(), "{span:?} is not in {text:?}");
}

fn check_node(text: &str, node: &Node) {
    assert_inside(text, &node.span);
    for item in node.items() {
        check_node(text, item);
    }
    for field in node.fields() {
        assert_inside(text, &field.key_span);
        check_node(text, &field.node);
    }
}

fn check_result(text: &str, result: Result<Node, SyntaxError>) {
    match result {
        Ok(node) => check_node(text, &node),
        Err(error) => assert_inside(text, &error.span),
    }
}

pub fn front_matter(text: &str) {
    use syntax::front_matter::*;
    for block in [find(text), find_misplaced(text, &["paths"])].into_iter().flatten() {
        for span in [block.opening, block.inner, 0..block.body_start]
            .iter()
            .chain(&block.closing)
        {
            assert_inside(text, span);
        }
    }
    assert_inside(text, &find_unopened(text, &["paths"]).unwrap_or_default());
    assert_inside(text, &(0..intended_end(text)));
    assert_inside(text, &(0..end_without_opening_fence(text)));
}

pub fn yaml(text: &str) {
    check_result(text, syntax::yaml::parse(text, 0..text.len()));
    let quoted = syntax::yaml::quote(text);
    let read_back = syntax::yaml::parse(&quoted, 0..quoted.len()).ok();
    assert_eq!(read_back.as_ref().and_then(Node::as_text), Some(text), "{quoted}");
}

/// Fuzzes the YAML parser that tolerates mistakes.
pub fn forgiving_yaml(text: &str) {
    let result = syntax::yaml::forgiving::parse(text, 0..text.len());
    if let Some(stop_span) = result
        .as_ref()
        .ok()
        .and_then(|parsed| parsed.span_where_parsing_stopped.as_ref())
    {
        assert_inside(text, stop_span);
    }
    check_result(text, result.map(|parsed| parsed.root));
}

/// Fuzzes the parser that reads YAML one line at a time, as some tools do.
pub fn line_yaml(text: &str) {
    let parsed = syntax::yaml::line_based::parse(text, 0..text.len());
    check_node(text, &parsed.root);
    parsed.errors.iter().for_each(|error| assert_inside(text, &error.span));
    parsed
        .misreads
        .iter()
        .for_each(|found| assert_inside(text, &found.span));
}

pub fn json_and_toml(text: &str) {
    for comments in [Comments::Allowed, Comments::WithoutTrailingCommas, Comments::Refused] {
        check_result(text, syntax::json::parse(text, comments));
    }
    syntax::json::without_lone_surrogates(text);
    check_result(text, syntax::toml::parse(text));
}

/// Fuzzes how completion interprets a cursor position in unfinished text.
pub fn cursor_context(input: &str) {
    // The first character picks how many eighths of the text precede the cursor.
    let (eighths, text) = choose(&[0, 1, 2, 3, 4, 5, 6, 7, 8], input);
    let (whole_text, offset) = (0..text.len(), text.floor_char_boundary(text.len() * eighths / 8));
    for found in [
        completion_context::in_yaml(text, whole_text.clone(), offset),
        completion_context::in_json(text, offset),
    ] {
        assert_inside(text, &found.map(|found| found.word).unwrap_or_default());
    }
    completion_context::yaml_key_at(text, whole_text, offset);
    completion_context::json_values(text, "id");
}

pub fn imports(text: &str) {
    use syntax::markdown::imports::*;
    // The last argument of `outside_code` says whether indented code is searched too.
    let mentions = [
        in_prose(text, 0),
        outside_code(text, &['('], true),
        outside_code(text, &[], false),
        outside_backticks(text, 0),
        mentions_between_delimiters(text, "#[[", ":", "]]"),
    ];
    for mention in mentions.iter().flatten() {
        assert_inside(text, &mention.span);
        import_only_line(text, &mention.span).inspect(|line| assert_inside(text, line));
    }
}

pub fn markdown(text: &str) {
    use syntax::markdown::*;
    let options = sections::Options {
        file: "AGENTS.md",
        keeps_comments: false,
        normalise_link: &|_| None,
    };
    let mut spans = block_comments(text, 0..text.len());
    for section in sections::parse(text, 0, &options) {
        spans.extend(section.lines.into_iter().map(|line| line.span).chain([section.span]));
    }
    spans.extend(references_and_definitions(text, 0).into_iter().map(|found| found.span));
    spans.extend(headings(text).iter().map(|heading| 0..heading.at));
    spans.iter().for_each(|span| assert_inside(text, span));
    for statement in syntax::markdown::statements::parse(text, 0) {
        syntax::markdown::statements::sentences(&statement.text);
    }
    syntax::code_names::in_code_span(text);
    syntax::code_names::in_source_line(text, |_, fits| fits(syntax::code_names::Usage::Module).then_some(()));
    open_fence(text);
}

/// Fuzzes the stamp: the comment that marks a generated file and names its sources.
pub fn stamp(text: &str) {
    if let Some(found) = syntax::markdown::stamp::find(text) {
        assert_inside(text, &found.line);
    }
    let stamp = Stamp {
        from: "claude".into(),
        to: "cursor".into(),
        sources: vec![format!("a{text}")],
        source_checksum: None,
    };
    let found = syntax::markdown::stamp::find(&stamp.stamped_file_text("", text)).expect("what we wrote has a stamp");
    assert_eq!((found.stamp.sources, found.is_edited), (stamp.sources, false));
}

/// Checks that no `file:` URI causes a panic, and that a path is unchanged by conversion to a URI and back.
pub fn uri(text: &str) {
    for system in [System::Unix, System::Windows] {
        system.path_of(&format!("file:{text}"));
    }
    let name = text.replace(['\\', '/'], "");
    for (system, root_prefix) in [
        (System::Unix, "/"),
        (System::Windows, "C:\\"),
        (System::Windows, "\\\\server\\share\\"),
    ] {
        let path = format!("{root_prefix}{name}");
        assert_eq!(system.path_of(&system.uri_of(&path)), Some(path));
    }
}

pub fn hidden_text(input: &str) {
    for run in crate::syntax::hidden_text::runs(input) {
        crate::syntax::hidden_text::mark(&input[run.span]);
    }
    assert!(crate::syntax::hidden_text::removed(input).len() <= input.len());
}

/// Fuzzes the shell parser, and the readers of the files that define scripts and targets.
pub fn commands(input: &str) {
    use crate::syntax::task_files::{Runner, TaskFile, names_defined_by_line};
    let (runner, text) = super::choose(&Runner::ALL, input);
    TaskFile::parse(runner, text);
    for line in crate::syntax::lines::lines(text, 0..text.len()) {
        names_defined_by_line(runner, &text[line.span.clone()]);
        let words = crate::syntax::shell::commands(text, line.span).into_iter().flatten();
        assert!(words.into_iter().all(|word| text.get(word.span).is_some()));
    }
}
