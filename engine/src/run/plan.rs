//! Works a play's header out into its [`Plan`].

use dsl::diagnostic::{Diagnostic, Result};
use dsl::inventory::HostId;
use dsl::model::{Cursor, Keyword, Origin, Play, Task, Written};
use dsl::spelling::short_name;
use dsl::template::Renderer;
use dsl::value::Value;
use dsl::variables::{Subject, World};
use strategy::{Gathering, Pace, Plan, Roster, Rules, Start};

use super::reader::render_name;

/// Takes `start_at` if this play holds that task.
pub(super) fn plan(
    play: &Play,
    world: &World,
    rules: &Rules,
    start_at: &mut Option<String>,
) -> Result<Plan> {
    let header = &play.header;
    let renderer = world.renderer(Subject::Nobody, &play.variables, &play.scope)?;
    let patterns = patterns(play, &renderer)?;
    let selected = world.inventory.select_within(&patterns, rules.limit.as_ref());
    let listed = selected.map_err(|mistake| mistake.at(&header.hosts.span))?;
    listed.iter().try_for_each(|host| world.inventory.load_variables(*host))?;
    if strategy(play, rules, &renderer)?.starts_with("mitogen") {
        listed.iter().try_for_each(|host| refuse_mitogen_via(*host, play, world))?;
    }
    let mut hosts = listed.clone();
    if let Some(order) = &header.order {
        arrange(&mut hosts, order, world, &renderer)?;
    }
    let read_flag = |written: &Written| written.flag("gather_facts", &renderer);
    let gathers_facts = header.gather_facts.as_ref().map(read_flag).transpose()?.flatten();
    let percentage =
        header.max_fail_percentage.as_ref().map(|written| percentage(written, &renderer));
    let name = header.name.as_ref().map(|name| render_name(name, &renderer));
    // A value that only a host can render is left to the tasks.
    let check_mode = play.scope.keywords.flag(Keyword::CheckMode, &renderer).ok().flatten();
    Ok(Plan {
        check_mode: check_mode.unwrap_or(rules.check_mode),
        name: name.unwrap_or_else(|| patterns.join(",")),
        roster: Roster::new(listed, &world.inventory),
        pace: pace(play, rules, &renderer)?,
        gathers_facts: gathers_facts.unwrap_or(rules.gathering != Gathering::Explicit),
        max_fail_percentage: percentage.transpose()?.flatten(),
        start: start(play, start_at),
        serial: header
            .serial
            .as_ref()
            .map_or(Ok(Vec::new()), |written| serial(written, hosts.len(), &renderer))?,
        patterns,
        hosts,
    })
}

pub(crate) fn patterns(play: &Play, renderer: &Renderer) -> Result<Vec<String>> {
    let written = &play.header.hosts;
    let patterns = flatten(&written.render("hosts", renderer)?.unwrap_or_default());
    // A pattern with no term would stand for all hosts.
    let is_blank = |it: &String| it.chars().all(|it| it.is_whitespace() || ",:".contains(it));
    if patterns.iter().any(is_blank) {
        let mistake = Diagnostic::new("Keyword 'hosts' is required, and cannot have empty values.");
        return Err(mistake.at(&written.span));
    }
    Ok(patterns)
}

fn flatten(patterns: &Value) -> Vec<String> {
    match patterns.as_list() {
        Some(parts) => parts.iter().flat_map(flatten).collect(),
        None if patterns.is_null() => Vec::new(),
        None => vec![patterns.to_string()],
    }
}

fn arrange(
    hosts: &mut [HostId],
    order: &Written,
    world: &World,
    renderer: &Renderer,
) -> Result<()> {
    let name = |host: &HostId| world.inventory.name(*host);
    match order.text("order", renderer)?.as_deref() {
        None | Some("inventory") => {}
        Some("reverse_inventory") => hosts.reverse(),
        Some("sorted") => hosts.sort_by_key(name),
        Some("reverse_sorted") => hosts.sort_by_key(|host| std::cmp::Reverse(name(host))),
        Some("shuffle") => hosts.sort_by_cached_key(|_| getrandom::u64().unwrap_or_default()),
        Some(other) => {
            return Err(Diagnostic::new(format!(
                "Invalid 'order' specified for inventory hosts: {other}"
            ))
            .at(&order.span));
        }
    }
    Ok(())
}

/// Without its jump host, the host's address may well be that of another machine.
fn refuse_mitogen_via(host: HostId, play: &Play, world: &World) -> Result<()> {
    let variables = world.renderer(Subject::Host(host), &play.variables, &play.scope)?;
    if !variables.variable("mitogen_via")?.is_some_and(|via| via.is_truthy()) {
        return Ok(());
    }
    let name = world.inventory.name(host);
    Err(Diagnostic::new(format!("The host {name} sets 'mitogen_via', which is not supported."))
        .at(&play.header.hosts.span)
        .with_help(
            "name the jump host with ProxyJump, in ansible_ssh_common_args or ~/.ssh/config",
        ))
}

pub(super) fn strategy(play: &Play, rules: &Rules, renderer: &Renderer) -> Result<String> {
    let written = play.header.strategy.as_ref().map(|it| it.text("strategy", renderer));
    let written = written.transpose()?.flatten();
    let name = short_name(written.as_deref().unwrap_or(&rules.strategy));
    Ok(name.trim_start_matches("serverscom.mitogen.").into())
}

pub(crate) fn pace(play: &Play, rules: &Rules, renderer: &Renderer) -> Result<Pace> {
    let (name, written) = (strategy(play, rules, renderer)?, play.header.strategy.as_ref());
    match name.trim_start_matches("mitogen_") {
        "linear" | "debug" | "mitogen" => Ok(Pace::Linear),
        "free" => Ok(Pace::Free),
        "host_pinned" => Ok(Pace::HostPinned),
        _ => {
            let mistake = Diagnostic::new(format!("Invalid play strategy specified: {name}"))
                .with_help("the strategies are linear, free, host_pinned and debug");
            Err(written.into_iter().fold(mistake, |mistake, written| mistake.at(&written.span)))
        }
    }
}

fn percentage(written: &Written, renderer: &Renderer) -> Result<Option<f64>> {
    let text = written.text("max_fail_percentage", renderer)?;
    let refuse = |_| Diagnostic::new("'max_fail_percentage' must be a number").at(&written.span);
    text.map(|text| text.trim_end_matches('%').trim().parse().map_err(refuse)).transpose()
}

fn serial(written: &Written, hosts: usize, renderer: &Renderer) -> Result<Vec<usize>> {
    let sizes = written.render("serial", renderer)?.filter(|_| !written.value.is_null());
    // A blank variable must not turn a rolling run into one on all hosts at once.
    let sizes = sizes.map(|it| it.as_list().map_or_else(|| vec![it.clone()], <[Value]>::to_vec));
    let size = |size: &Value| {
        let text = size.to_string();
        let number: f64 = text.trim_end_matches('%').trim().parse().map_err(|_| {
            Diagnostic::new(format!("'serial' takes numbers and percentages, not {}", size.repr()))
                .at(&written.span)
        })?;
        Ok(match text.ends_with('%') {
            true => ((number / 100.0 * hosts as f64) as usize).max(1),
            false if number < 1.0 => usize::MAX,
            false => number as usize,
        })
    };
    sizes.iter().flatten().map(size).collect()
}

fn start(play: &Play, start_at: &mut Option<String>) -> Start {
    let Some(wanted) = start_at.as_deref() else { return Start::Beginning };
    let matches = |name: &str| name == wanted || pycompat::fnmatch::matches(name, wanted);
    let is_wanted = |task: &Task| {
        let name = task.name.as_ref().unwrap_or(&task.action_name);
        task.origin == Origin::Tasks && (matches(name) || matches(&task.title(name)))
    };
    let mut cursor = Cursor::new(play.root);
    let mut tasks = std::iter::from_fn(|| cursor.advance(&play.graph, |_, _| true));
    let found = tasks.find(|id| play.graph.task(*id).is_some_and(|task| is_wanted(task)));
    found.map_or(Start::Never, |id| {
        *start_at = None;
        Start::At(id)
    })
}
