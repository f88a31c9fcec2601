//! Tests of the findings about Elowen workflow files.

use crate::testing::{NONE, Sample};

/// Returns a project with one workflow file. Single quotes in `text` become double quotes.
fn workflow(text: &str) -> Sample {
    Sample::of("elowen").file("ci/ship.workflow.json", text.replace('\'', "\""))
}

#[test]
fn each_mistake_is_reported_at_its_own_span() {
    for (node, problem) in [
        ("{'task':'t'}", "error invalid-workflow {"),
        ("{'id':' ','task':'t'}", "error invalid-workflow ' '"),
        ("{'id':'b','task':3}", "error invalid-workflow 3"),
        ("{'id':'b','task':'t','deps':'a'}", "error invalid-workflow 'a'"),
        ("{'id':'b','task':'t','deps':['c']}", "error broken-reference 'c'"),
        ("{'id':'b','task':'t','deps':['b']}", "error cycle 'b'"),
        ("{'id':'b','task':'t','tools':[]}", "error invalid-workflow []"),
        ("{'id':'b','task':'t','cwd':'src'}", "error invalid-workflow 'src'"),
        (
            "{'id':'b','task':'t','fork':true,'subagent_type':'plan'}",
            "error invalid-workflow 'fork':true",
        ),
        (
            "{'id':'b','task':'t','read_only':'yes'}",
            "error invalid-workflow 'yes'",
        ),
        (
            "{'id':'b','task':'t','depends_on':['a'],'note':1}",
            "warning unknown-key 'depends_on'",
        ),
        ("7", "error invalid-workflow 7"),
    ] {
        let problems = workflow(&format!("[{{'id':'a','task':'t'}},{node}]")).errors_and_warnings();
        assert_eq!(
            problems
                .iter()
                .map(|finding| finding.replace(" ci/ship.workflow.json:1", ""))
                .collect::<Vec<_>>(),
            [problem.replace('\'', "\"")]
        );
    }
    assert_eq!(
        workflow("[{'id':'a','task':'t'},{'id':'a','task':'t'}]")
            .errors_and_warnings()
            .len(),
        2
    );
    assert_eq!(workflow("[{'id':'a','task':'t'},]").errors_and_warnings().len(), 1);
}

#[test]
fn limits_count_characters_and_nodes() {
    let problem_count = |node_count: usize, id_length: usize, task_length: usize| {
        let other_nodes: String = (1..node_count)
            .map(|n| format!(",{{'id':'n{n}','task':'t'}}"))
            .collect();
        workflow(&format!(
            "{{'title':'T','nodes':[{{'id':'{}','task':'{}'}}{other_nodes}]}}",
            "č".repeat(id_length),
            "č".repeat(task_length)
        ))
        .errors_and_warnings()
        .len()
    };
    assert_eq!(
        [
            problem_count(128, 64, 16_000),
            problem_count(129, 1, 1),
            problem_count(1, 65, 1),
            problem_count(1, 1, 16_001)
        ],
        [0, 1, 1, 1]
    );
}

#[test]
fn another_programs_workflow_has_no_findings() {
    for text in ["{'nodes':[{'id':1,'type':'webhook'}]}", "{'jobs': [", "[]"] {
        assert_eq!(workflow(text).errors_and_warnings(), NONE);
    }
    assert_eq!(
        Sample::default()
            .files("AGENTS.md")
            .file("workflow.json", "[{\"task\": 1}]")
            .errors_and_warnings(),
        NONE
    );
}
