use super::{TARGETS, run};

#[test]
fn every_target_holds_on_an_ordinary_rule() {
    let rule = "---\npaths:\n  - src/**\nglobs: src/**\n---\n# Rules\n\n## Sources\n\nSee [a](/src/a.ts).\n";
    for (target, _) in TARGETS {
        for choice in 'a'..='z' {
            run(target, &format!("{choice}{rule}"));
            run(target, &format!("{choice}{choice}{choice}{rule}"));
        }
    }
}
