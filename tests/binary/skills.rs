//! Skills and sub-agents in the commands and the server.

use crate::client::Client;
use crate::folder::Folder;

const SKILL: &str = ".claude/skills/sql/SKILL.md";

fn with_skill() -> Folder {
    let folder = Folder::repository();
    folder
        .write("CLAUDE.md", "Team.\n")
        .write("db/a.sql", "select 1;\n")
        .write(
            SKILL,
            "---\ndescription: Writes queries.\npaths: db/*.sql\n---\nSteps.\n",
        )
        .write(
            ".claude/skills/ship/SKILL.md",
            "---\ndescription: Ships.\n---\nSteps.\n",
        )
        .write(
            ".claude/agents/a.md",
            "---\nname: helper\ndescription: Helps.\n---\nWork.\n",
        );
    folder.commit();
    folder
}

#[test]
fn diff_says_which_skill_is_lost_and_why() {
    let folder = with_skill();
    folder.git("mv db store");
    folder.write(".claude/agents/a.md", "---\ndescription: Helps.\n---\nWork.\n");
    let ran = folder.run("diff --fail-on lost");
    assert_eq!(ran.status, 1);
    assert!(
        ran.stdout.contains("`db` moved to `store`") && ran.stdout.contains("it has no `name`"),
        "{}",
        ran.stdout
    );
    assert!(!ran.stdout.contains("ship"));
    folder.run("check --fix");
    assert!(folder.read(SKILL).contains("paths: store/*.sql"));
}

#[test]
fn an_unknown_sub_agent_gets_the_names_that_there_are() {
    let folder = with_skill();
    let ran = folder.run("resolve db/a.sql --agent helpr");
    assert!(
        ran.status == 2 && ran.stderr.contains("`general-purpose` or `helper`"),
        "{}",
        ran.stderr
    );
    assert!(
        folder
            .run("explain db/a.sql --agent Plan")
            .stdout
            .contains("the sub-agent `Plan` does not get it")
    );
}

#[test]
fn the_hover_names_only_scoped_skills_and_a_skills_keys_complete() {
    let folder = with_skill();
    let mut client = Client::start(&folder);
    let hover = client.hover("db/a.sql", (0, 0)).unwrap();
    assert!(hover.contains("[`sql`]") && !hover.contains("ship"), "{hover}");
    client.open(SKILL, "---\ndescription: Fix #1\ndisa\n---\n");
    assert!(
        client
            .at("textDocument/completion", SKILL, (2, 4))
            .to_string()
            .contains("disable-model-invocation")
    );
    client.open(SKILL, "---\ndescription: Fix #1\n---\n");
    assert!(client.hover(SKILL, (1, 3)).unwrap().contains("when to use it"));
    assert!(client.actions(SKILL, (1, 18)).to_string().contains("Put it in quotes"));
}
