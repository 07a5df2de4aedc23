//! Runs a task once for each item of its loop, and sums the passes up.

use std::collections::HashSet;
use std::sync::Arc;

use dsl::diagnostic::Diagnostic;
use dsl::map;
use dsl::model::{Keyword, Loop, LoopControl, Register, Task, Written};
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
use super::progress::{Progress, Stage};
use super::verdict::{FAILED, Flag, Verdict};

pub(super) async fn run(outer: Pass<'_>, looping: &Loop) -> Outcome {
    let site = &outer.dispatch.site;
    let listed = match outer.renderer_before_connection() {
        Ok(renderer) => items(&renderer, &outer.dispatch.task, looping),
        Err(fault) => return outer.conclude(Err(fault)).into_outcome(site, Part::Whole),
    };
    let verdict = match listed {
        Ok(items) if items.is_empty() => {
            let progress = outer.progress.clone().at(Stage::Looped);
            let verdict = outer.conclude(Ok(Verdict::new(progress.summary())));
            let variables =
                |_: &Verdict| Ok(progress.over(outer.renderer.clone(), &outer.dispatch.task));
            return outer.project_from(variables, verdict).into_outcome(site, Part::Whole);
        }
        Ok(items) => match each_item(&outer, &looping.control, items).await {
            Ok(summary) => return summary.into_outcome(site, Part::Summary),
            // A mistake in `loop_control` is reported before the task has begun.
            Err(Fault::Broken { message, span, trace }) => {
                Ok(Verdict { span, trace, ..Verdict::of_fault(Fault::failed(message)) })
            }
            Err(fault) => Err(fault),
        },
        Err(error) => {
            let failure = Verdict::of_fault(Fault::failed(error.message));
            // `when: list is defined` guards a loop over that list.
            let skipped =
                (error.kind == ErrorKind::Undefined).then(|| outer.skipped().ok()?).flatten();
            Ok(skipped.unwrap_or(Verdict { trace: error.trace, ..failure }))
        }
    };
    outer.project(outer.conclude(verdict)).into_outcome(site, Part::Whole)
}

fn items(renderer: &Renderer, task: &Task, looping: &Loop) -> template::Result<Arc<Vec<Value>>> {
    let written = &looping.items.value;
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
    lookups::loop_items(renderer, lookup, written, task.short_action()).map(Arc::new)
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
    let (mut world, mut summary) = (outer.world.for_loop(), Summary::new(outer));
    let mut last = 0;
    let sends_ahead = items.len() > 1 && pipeline::suits(outer, control);
    let (mut pipeline, mut added_hosts) = (Pipeline::default(), HashSet::new());
    for index in 0..items.len() {
        if pipeline.is_empty() {
            deadline::check_interruption()?;
        }
        if let Some(pause) = pause.flatten().and_then(seconds).filter(|_| index > 0) {
            let _stir = outer.services.means.stir()?;
            tokio::time::sleep(pause).await;
        }
        last = index;
        let pass = || {
            outer.for_item(world.clone(), names.variables(&items, index), summary.progress.clone())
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
        summary = summary.and(verdict);
        if stops {
            break;
        }
    }
    let Summary { mut verdict, progress, .. } = summary;
    verdict.result = progress.summary();
    let variables = |_: &Verdict| {
        Ok(outer
            .for_item(world, names.variables(&items, last), progress.at(Stage::Looped))?
            .renderer)
    };
    Ok(outer.project_from(variables, verdict))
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
    let label = label.transpose().map(Option::flatten).unwrap_or_else(|fault| {
        note_broken_label(pass, verdict, fault);
        // Not the item, which the label may be there to hide.
        Some("(no label)".into())
    });
    let stops = breaks(pass, control, verdict);
    if verdict.is(Flag::Failed) {
        *verdict = pass.conclude(Ok(std::mem::take(verdict)));
    }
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

fn note_broken_label(pass: &Pass<'_>, verdict: &mut Verdict, fault: Fault) {
    let Verdict { mut result, span, .. } = Verdict::of_fault(fault);
    if !pass.renderer.release().broken_labels_warn || deadline::missed().is_some() {
        result.shift_remove("changed");
        verdict.result.extend(result);
        verdict.span = span;
    } else if !pass.is_concealed() {
        let cause = result.get("msg").map(Value::to_string).unwrap_or_default();
        let warning = cause.trim_start_matches(FAILED);
        pass.services.events.warn(warning);
        verdict.notes.warnings.push(warning.into());
        verdict.list_warnings();
    }
}

/// A condition that cannot be evaluated fails the item, and ends the loop.
fn breaks(pass: &Pass<'_>, control: &LoopControl, verdict: &mut Verdict) -> bool {
    if control.break_when.is_empty() {
        return false;
    }
    let renderer = seeing(pass, verdict).unwrap_or(pass.renderer.clone());
    let mut conditions = control.break_when.iter();
    let answer = conditions.try_fold(true, |all, condition| Ok(all && condition.holds(&renderer)?));
    let stops = answer.as_ref().map_or(true, |holds| *holds);
    verdict.note_answer("break_when", answer, *renderer.release());
    stops
}

/// Later items see what this one has set and registered.
fn carry_forward(outer: &Pass<'_>, verdict: &Verdict, world: &mut World) {
    let (host, maps) = (outer.dispatch.host, world.constants.map_merge);
    let sees_delegated = outer.renderer.release().items_see_delegated_facts;
    for effect in &verdict.notes.effects {
        match effect {
            Effect::OnDelegate(_, effect)
                if sees_delegated && matches!(**effect, Effect::Variables(..)) =>
            {
                effect.set_variables(world, host)
            }
            _ => effect.set_variables(world, host),
        }
    }
    if let Register::Result(name) = &outer.dispatch.task.register {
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
                check_name(name).map_err(|mistake| {
                    Diagnostic::new(format!("Invalid '{keyword}': {}", mistake.message))
                        .at(&written.span)
                })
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

/// All of a loop's verdict but its result, which `progress` makes.
struct Summary {
    verdict: Verdict,
    progress: Progress,
    excuse: Excuse,
}

/// When the failure of a loop is ignored.
#[derive(Clone, Copy, PartialEq)]
enum Excuse {
    AnyItemIgnores,
    EachFailedItemIgnores,
}

impl Summary {
    fn new(outer: &Pass<'_>) -> Self {
        let (excuse, so_far) = match outer.renderer.release().uniform_results {
            true => (Excuse::AnyItemIgnores, Consequence::Fatal),
            false => (Excuse::EachFailedItemIgnores, Consequence::Ignored),
        };
        let verdict = Verdict {
            is_excused: true,
            on_failure: so_far,
            on_unreachable: so_far,
            ..Verdict::default()
        };
        Self { verdict, progress: outer.progress.clone().at(Stage::Looping), excuse }
    }

    fn and(mut self, item: Verdict) -> Self {
        let (all, has_failed) = (&mut self.verdict, matches!(item.status(), Status::Failed(_)));
        for (so_far, own, is_met) in [
            (&mut all.on_failure, item.on_failure, has_failed),
            (&mut all.on_unreachable, item.on_unreachable, item.is(Flag::Unreachable)),
        ] {
            match (self.excuse, own) {
                (Excuse::AnyItemIgnores, Consequence::Ignored) => *so_far = own,
                (Excuse::EachFailedItemIgnores, Consequence::Fatal) if is_met => *so_far = own,
                _ => {}
            }
        }
        all.is_excused &= !has_failed;
        all.notes.concealed |= item.notes.concealed;
        all.notes.effects.extend(item.notes.effects);
        Self { progress: self.progress.and(item.result), ..self }
    }
}
