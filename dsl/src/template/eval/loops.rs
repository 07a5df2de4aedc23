//! `for`, and its `loop` object.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::scopes::{Anchor, Parent};
use super::{Evaluator, Flow};
use crate::template::compile::tree::ForLoop;
use crate::template::live::Live;
use crate::template::memory::Deep;
use crate::template::objects::Method;
use crate::template::{Accepts, Call, Function, Result, python, session};
use crate::value::{Object, Text, Value};

static LOOP: LazyLock<Text> = LazyLock::new(|| "loop".into());

const CYCLE: Function = Function::new("cycle", cycle).accepting(Accepts::Lazy);
const CHANGED: Function = Function::new("changed", changed).accepting(Accepts::Partial);

/// One turn of a loop.
#[derive(Clone, Debug)]
pub struct Loop {
    run: Arc<Run>,
    index: usize,
}

/// What the turns of a loop share.
#[derive(Debug)]
struct Run {
    definition: Arc<ForLoop>,
    /// The scope around the loop, if its body can send us back there.
    scope: Option<Anchor>,
    depth: usize,
    progress: Deep<Mutex<Progress>>,
}

/// As in Jinja, the items are taken as late as can be, since the body may change the list or what
/// the loop's condition says of them.
#[derive(Debug, Default)]
struct Progress {
    source: Value,
    examined: usize,
    taken: Vec<Value>,
    last_change: Option<Vec<Value>>,
}

impl Run {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn taken(&self, index: usize) -> Option<Value> {
        self.progress().taken.get(index).cloned()
    }

    fn next_candidate(&self) -> Option<Value> {
        let (source, position) = {
            let mut progress = self.progress();
            progress.examined += 1;
            (progress.source.clone(), progress.examined - 1)
        };
        match source.as_object::<Live>() {
            Some(list) => list.item(&position.into()),
            None => source.as_list()?.get(position).cloned(),
        }
    }
}

impl Object for Loop {
    fn type_name(&self) -> &'static str {
        "LoopContext"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let (index, length) = (self.index, self.run.progress().taken.len());
        let neighbour = |index: Option<usize>, which| {
            (index.and_then(|index| self.run.taken(index)))
                .unwrap_or_else(|| Value::undefined(format!("there is no {which} item")))
        };
        let method = |function| Method { owner: Deep(Value::object(self.clone())), function };
        Some(match name {
            "cycle" => Value::object(method(&CYCLE)),
            "changed" => Value::object(method(&CHANGED)),
            "index" => (index + 1).into(),
            "index0" => index.into(),
            "revindex" => length.saturating_sub(index).into(),
            "revindex0" => length.saturating_sub(index + 1).into(),
            "first" => (index == 0).into(),
            "last" => (index + 1 == length).into(),
            "length" => length.into(),
            "depth" => (self.run.depth + 1).into(),
            "depth0" => self.run.depth.into(),
            "previtem" => neighbour(index.checked_sub(1), "previous"),
            "nextitem" => neighbour(Some(index + 1), "next"),
            _ => return None,
        })
    }
}

fn current<'a>(call: &Call<'a>) -> Result<&'a Loop> {
    Ok(call.input.as_object().ok_or("not a loop")?)
}

fn cycle(call: &Call) -> Result<Value> {
    let turn = current(call)?.index.checked_rem(call.positional.len());
    Ok(turn.map(|turn| call.positional[turn].clone()).ok_or("no items for cycling given")?)
}

fn changed(call: &Call) -> Result<Value> {
    let last = current(call)?.run.progress().last_change.replace(call.positional.to_vec());
    Ok((last.as_deref() != Some(call.positional)).into())
}

impl Evaluator<'_> {
    pub(super) fn run_loop(&mut self, it: &Arc<ForLoop>, items: Value, depth: usize) -> Result<()> {
        let is_live_list = items.as_object::<Live>().is_some() && items.type_name() == "list";
        let source = if is_live_list { items } else { Value::List(python::iterate(&items)?) };
        let may_return = it.reads_loop && (it.is_recursive || it.condition.is_some());
        let run = Arc::new(Run {
            definition: it.clone(),
            scope: may_return.then(|| self.scopes.anchor_here()),
            depth,
            progress: Deep(Mutex::new(Progress { source, ..Progress::default() })),
        });
        let (outside, mut index) = (self.scopes.here(), 0);
        while let Some(item) = self.take_until(&run, index, outside)? {
            let flow = self.in_scope(outside, |this| {
                this.assign(&it.target, item)?;
                if it.reads_loop {
                    this.scopes.set(&LOOP, Value::object(Loop { run: run.clone(), index }));
                }
                this.statements(&it.body)
            })?;
            index += 1;
            if flow == Flow::Break {
                break;
            }
        }
        if index == 0 {
            self.in_scope(outside, |this| this.statements(&it.otherwise))?;
        }
        Ok(())
    }

    /// The item of the turn at `index`, if there is such a turn.
    fn take_until(&mut self, run: &Run, index: usize, outside: Parent) -> Result<Option<Value>> {
        let ForLoop { target, condition, .. } = &*run.definition;
        while run.progress().taken.len() <= index {
            session::spend(2)?;
            let Some(item) = run.next_candidate() else { return Ok(None) };
            let is_taken = condition.as_ref().map_or(Ok(true), |condition| {
                self.in_scope(outside, |this| {
                    this.assign(target, item.clone())?;
                    this.holds(condition)
                })
            })?;
            run.progress().taken.extend(is_taken.then_some(item));
        }
        Ok(run.taken(index))
    }

    /// Takes the items that an attribute of `loop` is about.
    pub(super) fn look_ahead(&mut self, owner: &Value, attribute: &Value) -> Result<()> {
        let Some(Loop { run, index }) = owner.as_object() else { return Ok(()) };
        let index = match attribute.as_str() {
            Some("last" | "nextitem") => index + 1,
            Some("length" | "revindex" | "revindex0") => usize::MAX,
            _ => return Ok(()),
        };
        let outside = run.scope.map_or(Ok(Parent::Globals), |scope| self.scopes.resume(scope))?;
        self.renderer.nested(|| self.take_until(run, index, outside)).map(drop)
    }

    pub(super) fn recurse(&mut self, Loop { run, .. }: &Loop, items: &Value) -> Result<Value> {
        let scope = (run.scope.filter(|_| run.definition.is_recursive))
            .ok_or("The loop must have the 'recursive' marker to be called recursively.")?;
        let scope = self.scopes.resume(scope)?;
        self.capture(|this| {
            this.in_scope(scope, |this| {
                this.run_loop(&run.definition, items.clone(), run.depth + 1)
            })
        })
    }
}
