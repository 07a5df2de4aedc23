//! What a rehearsal says of a host in the end, for the screen, the page and the events.

use std::collections::HashMap;
use std::path::Path;

use dsl::secrets;
use engine_core::rehearsal::{Forecast, Outlook, Standing, Trial};
use itertools::Itertools;
use pycompat::codec;
use serde_json::{Value as Json, json};
use wire::stage::{Changes, Content, Entry, Fate, FileChange, Origin};

use super::diff;
use super::palette::Colour;
use super::terminal::Terminal;
use super::units::counted;

/// A new or removed folder with more in it than this is one line, unless all is asked for.
const LARGEST_LISTED_FOLDER: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Usual,
    /// With every file in `/etc`, and all that large folders hold.
    All,
}

pub(super) enum Part {
    Heading(&'static str),
    Line(Colour, String),
    Diff(String),
}

pub(super) fn show(terminal: &mut Terminal, forecast: &Forecast, context_lines: usize) {
    let extent = if terminal.verbosity > 0 { Extent::All } else { Extent::Usual };
    terminal.banner(&format!("FORECAST [{}]", forecast.host));
    for part in parts(forecast, extent, context_lines) {
        match part {
            Part::Heading(title) => terminal.line(Colour::Plain, &format!("{title}:")),
            Part::Line(colour, text) => terminal.line(colour, &format!("  {text}")),
            Part::Diff(text) => diff::show(terminal, &text),
        }
    }
}

pub(super) fn parts(forecast: &Forecast, extent: Extent, context_lines: usize) -> Vec<Part> {
    let line = |colour, text: &str| Part::Line(colour, text.into());
    let (mut sections, about_stage) = match &forecast.outlook {
        Outlook::Staged { cap_mb, changes } => {
            let nothing = if changes.is_empty() {
                "Nothing changed on the stage"
            } else {
                "The stage is gone"
            };
            let about = line(Colour::Plain, &format!("{nothing}. Its cap was {cap_mb} MB."));
            (sections(changes, extent, context_lines), Some(about))
        }
        Outlook::Checked(why) => (
            Vec::new(),
            Some(line(Colour::Warn, &format!("It has no stage, and ran in check mode: {why}."))),
        ),
        Outlook::Lost(why) => (Vec::new(), Some(line(Colour::Error, why))),
        Outlook::Unvisited => (Vec::new(), None),
    };
    let gap = |(task, trial): &(String, Trial)| {
        Part::Line(Colour::Warn, format!("{task} ({})", verdict(trial)))
    };
    sections.push(("Uncertain after", forecast.gaps.iter().map(gap).collect()));
    let counts = Standing::ALL.map(|it| format!("{} {}", forecast.tasks[it as usize], it.word()));
    let counts = format!("{}; {} of them uncertain.", counts.join(", "), forecast.uncertain);
    let colour = if forecast.uncertain > 0 { Colour::Warn } else { Colour::Ok };
    sections.push(("Tasks", [line(colour, &counts)].into_iter().chain(about_stage).collect()));
    let filled = sections.into_iter().filter(|(_, parts)| !parts.is_empty());
    filled.flat_map(|(title, parts)| [Part::Heading(title)].into_iter().chain(parts)).collect()
}

/// Such as `predicted: it would start nginx`.
pub(super) fn verdict(trial: &Trial) -> String {
    [trial.standing.word(), &trial.reason].iter().filter(|it| !it.is_empty()).join(": ")
}

fn sections(
    changes: &Changes,
    extent: Extent,
    context_lines: usize,
) -> Vec<(&'static str, Vec<Part>)> {
    let entries = |entries: &[Entry], new| {
        entries.iter().map(|it| entry(it.fate, new, &it.name, &it.detail)).collect()
    };
    let would = |what: String| Part::Line(Colour::Changed, what);
    let services =
        changes.services.iter().map(|(name, verb)| would(format!("{:8}{name}", verb.word())));
    vec![
        ("Files", files(changes, extent, context_lines)),
        ("Packages", entries(&changes.packages, "install")),
        ("Users", entries(&changes.users, "create")),
        ("Groups", entries(&changes.groups, "create")),
        ("Services", services.collect()),
        ("Beyond the stage", changes.others.iter().cloned().map(would).collect()),
    ]
}

fn entry(fate: Fate, new: &str, name: &str, detail: &str) -> Part {
    let verb = match fate {
        Fate::Created => new,
        Fate::Changed => "change",
        Fate::Removed => "remove",
    };
    let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
    Part::Line(Colour::Changed, format!("{verb:8}{name}{detail}"))
}

fn files(changes: &Changes, extent: Extent, context_lines: usize) -> Vec<Part> {
    let is_listed = |file: &&FileChange| extent == Extent::All || file.origin == Origin::Task;
    let listed: Vec<_> = changes.files.iter().filter(is_listed).collect();
    let (mut parts, mut rest) = (Vec::new(), &listed[..]);
    while let Some((file, later)) = rest.split_first() {
        let is_within =
            |it: &&&FileChange| it.fate == file.fate && Path::new(&it.path).starts_with(&file.path);
        let within = later.iter().take_while(is_within).count();
        let is_folded =
            extent == Extent::Usual && file.fate != Fate::Changed && within > LARGEST_LISTED_FOLDER;
        let remark = match &file.content {
            _ if is_folded => &format!("with {} in it", counted(within, "file")),
            _ if file.origin != Origin::Task => &format!("of {}", name_of(file.origin)),
            content => why_not_shown(content).unwrap_or_default(),
        };
        let detail = [&file.detail, remark].iter().filter(|it| !it.is_empty()).join(", ");
        parts.push(entry(file.fate, "create", &file.path, &detail));
        parts.extend(diff_of(file, context_lines).map(Part::Diff));
        rest = &later[if is_folded { within } else { 0 }..];
    }
    let mut folded: HashMap<_, _> =
        changes.folded.iter().map(|(origin, count)| (name_of(*origin), *count)).collect();
    for file in changes.files.iter().filter(|file| !is_listed(file)) {
        *folded.entry(name_of(file.origin)).or_default() += 1;
    }
    let counts = folded
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .sorted_by_key(|(name, count)| (u64::MAX - count, *name));
    let counts = counts.map(|(origin, count)| format!("{count} of {origin}")).join(", ");
    parts.extend(
        (!counts.is_empty()).then(|| Part::Line(Colour::Plain, format!("not listed: {counts}"))),
    );
    parts
}

fn name_of(origin: Origin) -> &'static str {
    match origin {
        Origin::Task => "tasks",
        Origin::Package => "packages",
        Origin::Cache => "caches",
        Origin::Log => "logs",
    }
}

fn why_not_shown(content: &Content) -> Option<&'static str> {
    match content {
        Content::Same | Content::Text { .. } => None,
        Content::Binary => Some("binary"),
        Content::TooLong => Some("too long to show"),
        Content::Secret => Some("content hidden"),
        Content::Private => Some("private; --diff shows it"),
    }
}

fn diff_of(file: &FileChange, context_lines: usize) -> Option<String> {
    let Content::Text { before, after } = &file.content else { return None };
    let [before, after] = [before, after].map(|text| codec::from_bytes(text));
    Some(diff::hunks(&before, &after, context_lines, None)).filter(|hunks| !hunks.is_empty())
}

pub(super) fn to_json(forecast: &Forecast, context_lines: usize) -> Json {
    let none = Changes::default();
    let (stage, reason, cap_mb, changes) = match &forecast.outlook {
        Outlook::Staged { cap_mb, changes } => ("held", None, Some(cap_mb), changes),
        Outlook::Checked(why) => ("none", Some(why), None, &none),
        Outlook::Lost(why) => ("lost", Some(why), None, &none),
        Outlook::Unvisited => ("none", None, None, &none),
    };
    let fate = |fate: Fate| format!("{fate:?}").to_lowercase();
    let entries = |entries: &[Entry]| -> Json {
        entries
            .iter()
            .map(|it| json!({ "name": it.name, "change": fate(it.fate), "detail": it.detail }))
            .collect()
    };
    let file = |it: &FileChange| {
        json!({
            "path": it.path,
            "change": fate(it.fate),
            "detail": it.detail,
            "origin": name_of(it.origin),
            "diff": diff_of(it, context_lines),
            "no_diff": why_not_shown(&it.content),
        })
    };
    let [rehearsed, predicted, not_tried] = forecast.tasks;
    json!({
        "host": forecast.host.as_str(),
        "stage": stage,
        "reason": reason,
        "cap_mb": cap_mb,
        "files": changes.files.iter().map(file).collect::<Json>(),
        "not_listed": changes.folded.iter().map(|(origin, count)| (name_of(*origin), *count)).collect::<Json>(),
        "packages": entries(&changes.packages),
        "users": entries(&changes.users),
        "groups": entries(&changes.groups),
        "services": changes.services.iter().map(|(name, verb)| (&**name, verb.word())).collect::<Json>(),
        "others": changes.others,
        "tasks": { "rehearsed": rehearsed, "predicted": predicted, "not_tried": not_tried, "uncertain": forecast.uncertain },
    })
}

/// A text is masked whole, since a diff may cut a secret of several lines.
pub(super) fn mask(forecast: &mut Forecast) {
    let mut texts: Vec<&mut String> = Vec::new();
    texts.extend(forecast.gaps.iter_mut().flat_map(|(task, trial)| [task, &mut trial.reason]));
    match &mut forecast.outlook {
        Outlook::Unvisited => {}
        Outlook::Checked(why) | Outlook::Lost(why) => texts.push(why),
        Outlook::Staged { changes, .. } => {
            let Changes { files, folded: _, packages, users, groups, services, others } = changes;
            for FileChange { path, detail, content, .. } in files {
                texts.extend([path, detail]);
                if let Content::Text { before, after } = content {
                    for text in [before, after] {
                        **text = codec::to_bytes(&secrets::mask(&codec::from_bytes(text))).into();
                    }
                }
            }
            let entries = packages.iter_mut().chain(users).chain(groups);
            texts.extend(entries.flat_map(|Entry { name, detail, .. }| [name, detail]));
            texts.extend(services.iter_mut().map(|(name, _)| name).chain(others));
        }
    }
    texts.into_iter().for_each(|text| *text = secrets::mask(text).into_owned());
}
