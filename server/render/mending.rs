//! What `sync`, `split` and following renames do, and what their proofs show.

use super::page::{Block, Cell, Page};
use super::summary::tool_ids;
use super::{absence, diff, drift, reasons};
use crate::analysis::absence::Absence;
use crate::analysis::diff::Change;
use crate::analysis::drift::Repeat;
use crate::analysis::mend::Unplaced;
use crate::analysis::mend::proof::Lack;
use crate::analysis::mend::split::{Refusal, Split};
use crate::analysis::mend::sync::{Conflict, Obstacle, Outcome, Sync};
use crate::loaders;
use crate::model::words::{code, count, grouped, series};
use crate::model::{Evidence, FileChange, Tool};

const MOST_ROWS: usize = 8;

fn list(mut rows: Vec<Vec<Cell>>) -> Page {
    let more = rows.split_off(MOST_ROWS.min(rows.len())).len();
    let list = (!rows.is_empty()).then_some(Block::List { numbered: false, rows });
    list.into_iter()
        .chain((more > 0).then(|| Block::faint(format!("And {more} more."))))
        .collect()
}

/// `is_done` says whether they were written.
pub fn changes(changes: &[FileChange], is_done: bool) -> Page {
    let row = |change: &FileChange| {
        let verbs = match (&change.before, change.removes) {
            (_, true) => ["would remove", "removed"],
            (None, _) => ["would create", "created"],
            (Some(_), _) => ["would update", "updated"],
        };
        vec![
            Cell::Faint(verbs[usize::from(is_done)].into()),
            Cell::file(&change.file, 1),
        ]
    };
    vec![Block::List {
        numbered: false,
        rows: changes.iter().map(row).collect(),
    }]
}

pub fn conflict(file: &str, conflict: Conflict, is_forced: bool) -> String {
    let cause = match conflict {
        Conflict::NotOurs => "was not written by `sync`",
        Conflict::Edited => "was edited since it was generated",
        Conflict::SourceInDoubt => "holds the copy of a source that is faulty or not checked out",
        Conflict::Unreadable => return format!("{} is in the way, and is no text file. Move it.", code(file)),
    };
    let remedy = match is_forced {
        true => "`--force` replaces it only once git holds its present text: commit it first",
        false if conflict == Conflict::SourceInDoubt => {
            "Mend or fetch that source, or give up its copy with `sync --force`"
        }
        false => "Move what you want to keep into the source, then run `sync --force`",
    };
    format!("{} {cause}. {remedy}.", code(file))
}

pub fn sync(sync: &Sync, source: &Tool) -> Page {
    let mut page = repeats(&sync.repeats);
    for outcome in &sync.targets {
        page.extend(proof(outcome, source));
    }
    let kept = |file: &crate::model::RealPath| {
        vec![Cell::Text(format!(
            "{} stays as it is, because its source is faulty or not checked out.",
            code(file)
        ))]
    };
    page.extend(list(sync.kept.iter().map(kept).collect()));
    if sync.idle_rules > 0 {
        page.push(Block::faint(format!(
            "Not copied: {} that {} does not load by itself. `whichrules list` says why.",
            count(sync.idle_rules, "rule"),
            source.name
        )));
    }
    page
}

fn proof(outcome: &Outcome, source: &Tool) -> Page {
    let Outcome {
        tool,
        agreement,
        unplaced,
        caveats,
        missed_skills,
    } = outcome;
    let (ours, theirs, files) = (tool.id, source.id, count(agreement.files, "file"));
    let mut page = vec![Block::Heading(match agreement.differing_files {
        0 if missed_skills.is_empty() => format!("{ours} = {theirs} on all {files}"),
        0 => format!(
            "{ours} = {theirs} on all {files}, but for {}",
            count(missed_skills.len(), "skill")
        ),
        some => format!(
            "{ours} still differs from {theirs} on {} of {files}",
            grouped(some as u64)
        ),
    })];
    let row = |verb: &str, lack: &Lack, why: String| {
        vec![
            Cell::Text(verb.into()),
            Cell::file(&lack.document, 1),
            Cell::Text(count(lack.files.count, "file")),
            Cell::Text(why),
        ]
    };
    let missed = |lack: &Lack| {
        let why = match (unplaced.get(&lack.real), &lack.why) {
            (Some(why), _) => why_unplaced(why, tool),
            (None, Absence::Unread) if !can_scope(tool) => "it reads a folder's rules only when it starts there".into(),
            (None, Absence::Unread) => "no copy of it reaches them".into(),
            (None, why @ Absence::Cut(_)) => format!("{}; `whichrules split` can divide it", absence::clause(why)),
            (None, why) => absence::clause(why),
        };
        row("misses", lack, why)
    };
    let extra = |lack: &Lack| {
        let why = match lack.is_generated {
            true => format!("{} cannot scope it as narrowly", tool.name),
            false if lack.why == Absence::Unread => format!("{} does not read it", source.name),
            false => format!("for {}, {}", source.name, absence::clause(&lack.why)),
        };
        row("also gets", lack, why)
    };
    page.extend(list(agreement.missed.iter().map(missed).collect()));
    page.extend(list(agreement.extra.iter().map(extra).collect()));
    let skill = |file: &crate::model::NamedPath| {
        vec![
            Cell::Text("misses".into()),
            Cell::file(file, 1),
            Cell::Text("a skill that is nested, private, meant to be hidden or refused there".into()),
        ]
    };
    page.extend(list(missed_skills.iter().map(skill).collect()));
    for unproven in [source, tool]
        .into_iter()
        .filter(|tool| tool.evidence > Evidence::Source)
    {
        page.push(Block::faint(format!(
            "Not proven against the real {}: it is modelled on {}.",
            unproven.name, unproven.models
        )));
    }
    let caveat = |(document, path, is_extra): &(crate::model::RealPath, String, bool)| {
        let verb = if *is_extra { "also get" } else { "miss" };
        vec![Cell::Faint(format!(
            "A new file such as {} would {verb} {}.",
            code(path),
            code(document)
        ))]
    };
    page.extend(list(caveats.iter().map(caveat).collect()));
    if !agreement.missed.is_empty() && !can_scope(tool) || unplaced.values().any(|why| *why == Unplaced::CannotScope) {
        page.push(Block::text(hook_advice(tool)));
    }
    page
}

fn can_scope(tool: &Tool) -> bool {
    loaders::by_id(tool.id).is_some_and(|loader| loader.narrowest_extent() > crate::model::Extent::Everywhere)
}

fn hook_advice(tool: &Tool) -> String {
    match loaders::by_id(tool.id).and_then(|loader| loader.hook()) {
        Some(_) => format!("Scoped rules are not poured into its root file. The hook can deliver them: `whichrules hook {}`.", tool.id),
        None => "Scoped rules are not poured into its root file. It has no hook of ours, but `whichrules mcp` can serve them.".into(),
    }
}

fn why_unplaced(why: &Unplaced, tool: &Tool) -> String {
    match why {
        Unplaced::CannotScope => format!("{} cannot scope text to these files", tool.name),
        Unplaced::PlaceIsTaken(file) => format!(
            "its only place is {}, which is a source or a link: move the text there",
            code(file)
        ),
        Unplaced::PlaceIsHidden(file) => format!(
            "it reads {} in place of the file that would hold it: move the text there, or delete that",
            code(file)
        ),
        Unplaced::NotUtf8 => "it is not valid UTF-8, so a copy would be garbled: save it as UTF-8".into(),
        Unplaced::PartlyThere(copy) => format!(
            "{} has the text for other files: widen that, since a copy would load twice",
            code(copy)
        ),
        Unplaced::Private => "it is personal, or git ignores it, so it is no source".into(),
        Unplaced::NotForIt => "it is meant for another provider or audience".into(),
    }
}

fn repeats(repeats: &[Repeat]) -> Page {
    let heading = (!repeats.is_empty()).then(|| Block::Heading("Loaded twice".into()));
    heading
        .into_iter()
        .chain(list(repeats.iter().map(drift::repeat_row).collect()))
        .collect()
}

/// One sentence for each.
pub fn losses(losses: &[Change]) -> Vec<String> {
    let sentence = |loss: &Change| {
        let (tools, files) = (
            series(loss.tools.iter().map(|tool| tool.name), "and"),
            count(loss.files.count, "file"),
        );
        format!(
            "{} no longer reaches {files} for {tools}: {}.",
            code(&loss.document),
            diff::cause(loss).unwrap_or_default()
        )
    };
    let more = losses
        .len()
        .checked_sub(MOST_ROWS)
        .filter(|more| *more > 0)
        .map(|more| format!("So it is for {more} more documents."));
    losses.iter().take(MOST_ROWS).map(sentence).chain(more).collect()
}

/// Who cannot follow, and what else would change.
pub fn split_harms(split: &Split) -> Vec<String> {
    let left = split.left_behind.iter().map(|left| {
        let why = left.why.as_ref().map_or_else(
            || "its rules do not reach them".into(),
            |why| why_unplaced(why, left.tool),
        );
        let hook = loaders::by_id(left.tool.id).and_then(|loader| loader.hook());
        let hook = hook
            .map(|_| format!(" Set up `whichrules hook {}` to deliver it.", left.tool.id))
            .unwrap_or_default();
        let unused = if left.is_active { "" } else { ", if it is used," };
        format!(
            "{}{unused} loses the section for {}: {why}.{hook}",
            left.tool.name,
            count(left.files, "file")
        )
    });
    let ignored = split.ignored.iter().map(|file| {
        format!(
            "Git ignores {}, so your teammates would lose the section: take it out of `.gitignore`.",
            code(file)
        )
    });
    let wider = split.newly_reached.examples.first().map(|example| {
        format!(
            "The section would also reach {} that it does not govern today, such as {}: narrow the globs, which count from the root.",
            count(split.newly_reached.count, "file"),
            code(example)
        )
    });
    left.chain(ignored).chain(wider).chain(losses(&split.losses)).collect()
}

pub fn split_result(split: &Split) -> Vec<String> {
    let saving = |launch: &crate::analysis::diff::Launch| {
        Some((
            grouped(launch.before.checked_sub(launch.after).filter(|saved| *saved > 0)?),
            launch.tool,
        ))
    };
    let saved = super::summary::by_value(split.launch.iter().filter_map(saving));
    let saved: Vec<String> = saved
        .iter()
        .map(|(bytes, tools)| format!("{} {bytes} bytes", tool_ids(tools)))
        .collect();
    let followers = (!split.followers.is_empty()).then(|| {
        format!(
            "The section reaches the {} of its scope for {}.",
            count(split.files, "file"),
            tool_ids(&split.followers)
        )
    });
    let twice = |repeat: &Repeat| {
        format!(
            "It loads twice for {}, from {} and {}.",
            tool_ids(&repeat.tools),
            code(&repeat.documents[0]),
            code(&repeat.documents[1])
        )
    };
    let saved = (!saved.is_empty()).then(|| format!("Saved at the start: {}.", saved.join("; ")));
    followers
        .into_iter()
        .chain(split.repeats.iter().map(twice))
        .chain(saved)
        .collect()
}

pub fn refusal(refusal: &Refusal, document: &str) -> String {
    let document = code(document);
    match refusal {
        Refusal::NoReader => {
            format!("no agent loads {document}, so there is nothing to split: `whichrules list` says why")
        }
        Refusal::NoFiles => format!(
            "the scope holds no file that gets {document}, so the section would be lost: give globs from the root, such as `src/**`"
        ),
        Refusal::NoPlace => format!(
            "no tool that reads {document} can scope text to these files: give a whole folder, such as `src/**`"
        ),
        Refusal::Private => format!("git ignores {document}, so its text is not moved into shared files"),
        Refusal::Generated => format!("{document} is generated: split its source, then run `whichrules sync`"),
    }
}

pub fn obstacle(obstacle: &Obstacle, source: &Tool) -> String {
    match obstacle {
        Obstacle::Unresolved(first) => format!(
            "{} resolves nothing, because of {} ({}): run `whichrules check`",
            source.name,
            code(&first.document.path),
            reasons::left_out(first)
        ),
        Obstacle::LinkAsText(link) => format!(
            "{} lacks some of its rules here, because {} is a link that git checked out as text: {}",
            source.name,
            code(link),
            loaders::RESTORE_LINKS
        ),
    }
}
