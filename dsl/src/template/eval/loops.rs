//! `for`, and its `loop` object.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::scopes::Anchor;
use super::{Evaluator, Flow};
use crate::template::compile::tree::{ForLoop, LoopUse};
use crate::template::live::Live;
use crate::template::{Accepts, Call, Function, Result, python, session};
use crate::value::{Object, Text, Value};

static LOOP: LazyLock<Text> = LazyLock::new(|| "loop".into());

pub const LOOP_METHODS: &[Function] = &[
    Function::new("cycle", cycle).accepting(Accepts::Lazy),
    Function::new("changed", changed).accepting(Accepts::Partial),
];

/// One turn of a loop.
#[derive(Debug)]
pub struct Loop {
    run: Arc<Run>,
    index: usize,
    previous: Option<Value>,
}

/// What the turns of a loop share.
#[derive(Debug)]
struct Run {
    items: Arc<Vec<Value>>,
    depth: usize,
    last_change: Mutex<Option<Vec<Value>>>,
    recursion: Option<(Arc<ForLoop>, Anchor)>,
}

impl Object for Loop {
    fn type_name(&self) -> &'static str {
        "LoopContext"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let (index, length) = (self.index, self.run.items.len());
        let or_undefined = |item: Option<&Value>, which| {
            item.cloned().unwrap_or_else(|| Value::undefined(format!("there is no {which} item")))
        };
        Some(match name {
            "index" => (index + 1).into(),
            "index0" => index.into(),
            "revindex" => length.saturating_sub(index).into(),
            "revindex0" => length.saturating_sub(index + 1).into(),
            "first" => (index == 0).into(),
            "last" => (index + 1 == length).into(),
            "length" => length.into(),
            "depth" => (self.run.depth + 1).into(),
            "depth0" => self.run.depth.into(),
            "previtem" => or_undefined(self.previous.as_ref(), "previous"),
            "nextitem" => or_undefined(self.run.items.get(index + 1), "next"),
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
    let mut last = current(call)?.run.last_change.lock().unwrap_or_else(PoisonError::into_inner);
    Ok((last.replace(call.positional.to_vec()).as_deref() != Some(call.positional)).into())
}

impl Evaluator<'_> {
    pub(super) fn run_loop(
        &mut self,
        it: &Arc<ForLoop>,
        source: &Value,
        depth: usize,
    ) -> Result<()> {
        let mut items = python::iterate(source)?;
        // The body may change the list, or what the condition says of the items to come.
        let mut list = source.as_object::<Live>().filter(|live| live.type_name() == "list");
        let mut is_filtered = it.condition.is_none();
        if !is_filtered && it.loop_use == LoopUse::Future {
            (items, list, is_filtered) = (Arc::new(self.admitted(it, &items)?), None, true);
        }
        let recursion = it.is_recursive.then(|| (it.clone(), self.scopes.anchor_here()));
        let run = Arc::new(Run { items, depth, last_change: Mutex::default(), recursion });
        let item_at = |position: usize| match list {
            Some(list) => list.item(&position.into()),
            None => run.items.get(position).cloned(),
        };
        let (mut index, mut previous) = (0, None);
        for item in (0..).map_while(item_at) {
            session::spend(1)?;
            let flow = self.in_scope(self.scopes.here(), |this| {
                this.assign(&it.target, item.clone())?;
                if !is_filtered && !this.admits(it)? {
                    return Ok(Flow::Continue);
                }
                if it.loop_use != LoopUse::Nothing {
                    let turn = Loop { run: run.clone(), index, previous: previous.replace(item) };
                    this.scopes.set(&LOOP, Value::object(turn));
                }
                index += 1;
                this.statements(&it.body)
            })?;
            if flow == Flow::Break {
                break;
            }
        }
        if index == 0 {
            self.in_scope(self.scopes.here(), |this| this.statements(&it.otherwise))?;
        }
        Ok(())
    }

    fn admits(&mut self, it: &ForLoop) -> Result<bool> {
        it.condition.as_ref().map_or(Ok(true), |condition| self.holds(condition))
    }

    fn admitted(&mut self, it: &ForLoop, items: &[Value]) -> Result<Vec<Value>> {
        self.in_scope(self.scopes.here(), |this| {
            let mut admitted = Vec::new();
            for item in items {
                this.assign(&it.target, item.clone())?;
                admitted.extend(this.admits(it)?.then(|| item.clone()));
            }
            Ok(admitted)
        })
    }

    pub(super) fn recurse(&mut self, current: &Loop, items: &Value) -> Result<Value> {
        let (it, scope) = (current.run.recursion.as_ref())
            .ok_or("The loop must have the 'recursive' marker to be called recursively.")?;
        let (scope, depth) = (self.scopes.resume(*scope)?, current.run.depth + 1);
        self.capture(|this| this.in_scope(scope, |this| this.run_loop(it, items, depth)))
    }
}
