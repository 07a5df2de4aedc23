//! Runs a task once for each item of its loop, and sums the passes up.

use std::collections::HashSet;
use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::map;
use dsl::model::{Keyword, Loop, LoopControl, Written};
use dsl::template::{self, ErrorKind, Renderer, deadline};
use dsl::value::{Map, Text, Value};
use dsl::variables::{Provenance, World, check_name};
use engine_core::events::{Consequence, Event, Part, Status};
use engine_core::task::seconds;
use engine_core::{Effect, Fault, Outcome, Result};
use plugins::lookups;

use super::attempt::seeing;
use super::pipeline::{self, Pipeline};
use super::prepare::Pass;
use super::verdict::{Flag, Verdict};

pub(super) async fn run(outer: Pass<'_>, looping: &Loop) -> Outcome {
    let site = &outer.dispatch.site;
    let verdict = match items(&outer, looping) {
        Ok(items) if items.is_empty() => Ok(Verdict::new(map! {
            "changed" => false, "skipped" => true, "skipped_reason" => "No items in the list", "results" => Vec::new(),
        })),
        Ok(items) => match each_item(&outer, &looping.control, items).await {
            Ok(summary) => return summary.into_outcome(site, Part::Summary),
            Err(fault) => Err(fault),
        },
        Err(error) => {
            let fault = Fault::failed(error.message);
            // `when: list is defined` guards a loop over that list.
            let skipped =
                (error.kind == ErrorKind::Undefined).then(|| outer.skipped().ok()?).flatten();
            skipped.ok_or(fault)
        }
    };
    outer.conclude(verdict).into_outcome(site, Part::Whole)
}

fn items(pass: &Pass<'_>, looping: &Loop) -> template::Result<Arc<Vec<Value>>> {
    let (renderer, written) = (&pass.renderer, &looping.items.value);
    let Some(lookup) = &looping.lookup else {
        return match template::spelled_collection(renderer.render(written)?) {
            Value::List(items) => Ok(items),
            other => Err(format!(
                "The `loop` value must resolve to a 'list', not '{}'.",
                other.type_name()
            )
            .into()),
        };
    };
    lookups::loop_items(renderer, lookup, written, pass.dispatch.task.short_action()).map(Arc::new)
}

async fn each_item(
    outer: &Pass<'_>,
    control: &LoopControl,
    items: Arc<Vec<Value>>,
) -> Result<Verdict> {
    let names = Names::new(control, &outer.renderer)?;
    if outer.renderer.written(&names.item).is_some() {
        let warning = Diagnostic::new(format!("The variable '{}' is already in use.", names.item))
            .with_help("set 'loop_var' under 'loop_control' to another name");
        outer.services.events.emit(Event::Warning(warning.at(&outer.dispatch.task.span)));
    }
    let pause =
        control.pause.as_ref().map(|pause| pause.number("pause", &outer.renderer)).transpose()?;
    let (mut world, mut summary) = (outer.world.for_loop(), Summary::new());
    let sends_ahead = items.len() > 1 && pipeline::suits(outer, control);
    let (mut pipeline, mut added_hosts) = (Pipeline::default(), HashSet::new());
    for index in 0..items.len() {
        if pipeline.is_empty() {
            deadline::check_interruption()?;
        }
        if let Some(pause) = pause.flatten().and_then(seconds).filter(|_| index > 0) {
            tokio::time::sleep(pause).await;
        }
        let pass = || {
            Pass::new(outer.services, outer.dispatch, world.clone(), names.variables(&items, index))
        };
        if sends_ahead && pipeline.is_empty() {
            let later = (index + 1..items.len()).map(|index| names.variables(&items, index));
            pipeline = Pipeline::open(pass()?, later).await;
        }
        let pass = pass()?;
        let mut verdict = match pipeline.next().await {
            Some(verdict) => pass.conclude(verdict),
            None => pass.run().await,
        };
        discount_repeated_host(&pass, &mut verdict, &mut added_hosts);
        let stops = finish_item(&pass, control, &items[index], &mut verdict);
        drop(pass);
        carry_forward(outer, &verdict, &mut world);
        summary.add(verdict);
        if stops {
            break;
        }
    }
    Ok(summary.into_verdict())
}

/// The inventory changes only when the task ends, so `add_host` cannot see what earlier items added.
fn discount_repeated_host(pass: &Pass<'_>, verdict: &mut Verdict, added: &mut HashSet<String>) {
    let adds_host = verdict.notes.effects.iter().any(|it| matches!(it, Effect::AddHost(_)));
    if let Some(host) = verdict.result.get("add_host").filter(|_| adds_host)
        && !added.insert(host.to_string())
        && !pass.dispatch.task.keywords().has(Keyword::ChangedWhen)
    {
        verdict.set(Flag::Changed, false);
    }
}

/// Labels and reports one pass. Returns whether `break_when` ends the loop.
fn finish_item(
    pass: &Pass<'_>,
    control: &LoopControl,
    item: &Value,
    verdict: &mut Verdict,
) -> bool {
    verdict.result.extend(pass.loop_variables.clone());
    let label = control.label.as_ref().map(|label| {
        label.render("loop_control.label", &seeing(pass, verdict)?).map_err(Fault::from)
    });
    let (label, stops) = match (label.transpose(), breaks(pass, control, verdict)) {
        (Ok(label), Ok(stops)) => (label.flatten(), stops),
        (Err(fault), _) | (_, Err(fault)) => {
            let Verdict { result, on_failure, span, .. } = pass.conclude(Err(fault));
            verdict
                .result
                .extend(result.into_iter().filter(|(key, _)| key.as_str() != Some("changed")));
            (verdict.on_failure, verdict.span) = (on_failure, span);
            // Not the item, which the label may be there to hide.
            let label = control.label.as_ref().map(|_| "(no label)".into());
            (label, !control.break_when.is_empty())
        }
    };
    let report =
        verdict.report(&pass.dispatch.site, Part::Item(label.unwrap_or_else(|| item.clone())));
    for effect in &mut verdict.notes.effects {
        if let (Effect::Include { label, .. }, Part::Item(shown)) = (effect, &report.part) {
            *label = Some(shown.clone());
        }
    }
    pass.services.events.emit(Event::ItemFinished(report));
    stops
}

fn breaks(pass: &Pass<'_>, control: &LoopControl, verdict: &Verdict) -> Result<bool> {
    if control.break_when.is_empty() {
        return Ok(false);
    }
    let renderer = seeing(pass, verdict)?;
    Ok(control
        .break_when
        .iter()
        .try_fold(true, |all, condition| Ok::<_, Diagnostic>(all && condition.holds(&renderer)?))?)
}

/// Later items see what this one has set and registered, even if it was set for a delegate.
fn carry_forward(outer: &Pass<'_>, verdict: &Verdict, world: &mut World) {
    let (host, maps) = (outer.dispatch.host, world.constants.map_merge);
    for effect in &verdict.notes.effects {
        match effect {
            Effect::OnDelegate(_, effect) if matches!(**effect, Effect::Variables(..)) => {
                effect.set_variables(world, host)
            }
            _ => effect.set_variables(world, host),
        }
    }
    if let Some(name) = &outer.dispatch.task.register {
        world.host_mut(host).set(
            Provenance::SetFact,
            &map! { name => verdict.result.clone() },
            maps,
        );
    }
}

/// The variables that `loop_control` asks for.
struct Names {
    item: Text,
    index: Option<Text>,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Plain,
    Extended,
    WithAllItems,
}

impl Names {
    fn new(control: &LoopControl, renderer: &Renderer) -> Result<Self> {
        let name = |written: &Option<Written>, keyword| -> Result<Option<Text>> {
            let Some(written) = written else { return Ok(None) };
            let name = written.text(keyword, renderer)?;
            name.iter().try_for_each(|name| {
                check_name(name).map_err(|mistake| mistake.at(&written.span))
            })?;
            Ok(name)
        };
        let flag = |written: &Option<Written>, keyword| {
            written.as_ref().map_or(Ok(None), |it| it.flag(keyword, renderer))
        };
        let extent = match (
            flag(&control.extended, "extended")?,
            flag(&control.extended_allitems, "extended_allitems")?,
        ) {
            (Some(true), Some(false)) => Extent::Extended,
            (Some(true), _) => Extent::WithAllItems,
            _ => Extent::Plain,
        };
        let item = name(&control.loop_var, "loop_var")?.unwrap_or_else(|| "item".into());
        Ok(Self { item, index: name(&control.index_var, "index_var")?, extent })
    }

    fn variables(&self, items: &Arc<Vec<Value>>, index: usize) -> Map {
        let mut variables =
            map! { &self.item => items[index].clone(), "ansible_loop_var" => &self.item };
        if let Some(name) = &self.index {
            variables.extend(map! { name => index, "ansible_index_var" => name });
        }
        if self.extent != Extent::Plain {
            let length = items.len();
            let mut details = map! {
                "index" => index + 1, "index0" => index, "first" => index == 0, "last" => index + 1 == length,
                "length" => length, "revindex" => length - index, "revindex0" => length - index - 1,
            };
            let all = (self.extent == Extent::WithAllItems).then(|| Value::List(items.clone()));
            let (next, previous) = (items.get(index + 1).cloned(), items[..index].last().cloned());
            let optional = [("allitems", all), ("nextitem", next), ("previtem", previous)];
            details
                .extend(optional.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
            variables.insert("ansible_loop".into(), details.into());
        }
        variables
    }
}

struct Summary {
    verdict: Verdict,
    results: Vec<Value>,
}

impl Summary {
    fn new() -> Self {
        let verdict = Verdict::new(map! { "changed" => false, "skipped" => true });
        let verdict = Verdict {
            is_excused: true,
            on_failure: Consequence::Ignored,
            on_unreachable: Consequence::Ignored,
            ..verdict
        };
        Self { verdict, results: Vec::new() }
    }

    /// A failure of the loop is ignored only if that of each failed item is.
    fn add(&mut self, item: Verdict) {
        let all = &mut self.verdict;
        let raised = [Flag::Changed, Flag::Failed, Flag::Unreachable].into_iter();
        raised.filter(|flag| item.is(*flag)).for_each(|flag| all.set(flag, true));
        if !item.is(Flag::Skipped) {
            all.set(Flag::Skipped, false);
        }
        if let Status::Failed(consequence) = item.status() {
            all.is_excused = false;
            if consequence == Consequence::Fatal {
                all.on_failure = consequence;
            }
        }
        if item.is(Flag::Unreachable) && item.on_unreachable == Consequence::Fatal {
            all.on_unreachable = Consequence::Fatal;
        }
        all.notes.concealed |= item.notes.concealed;
        all.notes.effects.extend(item.notes.effects);
        self.results.push(item.result.into());
    }

    fn into_verdict(self) -> Verdict {
        let Self { mut verdict, results } = self;
        let message = match () {
            () if verdict.is(Flag::Failed) => "One or more items failed",
            () if verdict.is(Flag::Skipped) => "All items skipped",
            () => "All items completed",
        };
        verdict.result.extend(map! { "results" => results, "msg" => message });
        verdict
    }
}
