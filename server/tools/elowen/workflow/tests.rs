//! Tests of the findings about Elowen workflow files.

use crate::testing::{NONE, Sample};

fn workflow(text: &str) -> Sample {
    Sample::of("elowen").file("ci/ship.workflow.json", text.replace('\'', "\""))
}

#[test]
fn each_fault_is_marked_at_its_own_span() {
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
        let problems = workflow(&format!("[{{'id':'a','task':'t'}},{node}]")).problems();
        assert_eq!(
            problems
                .iter()
                .map(|found| found.replace(" ci/ship.workflow.json:1", ""))
                .collect::<Vec<_>>(),
            [problem.replace('\'', "\"")]
        );
    }
    assert_eq!(
        workflow("[{'id':'a','task':'t'},{'id':'a','task':'t'}]")
            .problems()
            .len(),
        2
    );
    assert_eq!(workflow("[{'id':'a','task':'t'},]").problems().len(), 1);
}

#[test]
fn limits_count_characters_and_nodes() {
    let problems = |nodes: usize, id: usize, task: usize| {
        let rest: String = (1..nodes).map(|n| format!(",{{'id':'n{n}','task':'t'}}")).collect();
        workflow(&format!(
            "{{'title':'T','nodes':[{{'id':'{}','task':'{}'}}{rest}]}}",
            "č".repeat(id),
            "č".repeat(task)
        ))
        .problems()
        .len()
    };
    assert_eq!(
        [
            problems(128, 64, 16_000),
            problems(129, 1, 1),
            problems(1, 65, 1),
            problems(1, 1, 16_001)
        ],
        [0, 1, 1, 1]
    );
}

#[test]
fn another_tools_workflow_gets_silence() {
    for text in ["{'nodes':[{'id':1,'type':'webhook'}]}", "{'jobs': [", "[]"] {
        assert_eq!(workflow(text).problems(), NONE);
    }
    assert_eq!(
        Sample::default()
            .files("AGENTS.md")
            .file("workflow.json", "[{\"task\": 1}]")
            .problems(),
        NONE
    );
}
