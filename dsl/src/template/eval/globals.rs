//! The functions and values that every template knows.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use itertools::Itertools;

use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::lookups::{lookup, query};
use crate::template::live::Live;
use crate::template::long_range::LongRange;
use crate::template::memory::Deep;
use crate::template::objects::{Cycler, Method, Namespace};
use crate::template::{Accepts, Call, Error, Function, Outside, Recorder, Renderer, Result};
use crate::template::{limits, python, session};
use crate::value::{DateTime, Missing, Value};

const FUNCTIONS: &[Function] = &[
    Function::new("lookup", lookup).accepting(Accepts::Anything),
    Function::new("query", query).accepting(Accepts::Anything),
    Function::new("q", query).accepting(Accepts::Anything),
    Function::new("range", range),
    Function::new("dict", |call| Ok(python::dict_arguments(call)?.into())).accepting(Accepts::Lazy),
    Function::new("namespace", namespace).accepting(Accepts::Anything),
    Function::new("now", now),
    Function::new("undef", undef),
    Function::new("cycler", cycler).accepting(Accepts::Partial),
    Function::new("joiner", joiner),
    Function::new("lipsum", lipsum),
];

pub fn is_global(name: &str) -> bool {
    matches!(name, "omit" | "vars" | "self")
        || FUNCTIONS.iter().any(|function| function.name == name)
}

pub fn get(name: &str, renderer: &Renderer) -> Option<Value> {
    match name {
        "omit" => Some(Value::Missing(Arc::new(Missing::Omitted))),
        "vars" => Some(renderer.clone().into_view_of_class("dict")),
        _ => (FUNCTIONS.iter().find(|function| function.name == name))
            .map(|function| Value::object(Method { owner: Deep::default(), function })),
    }
}

fn range(call: &Call) -> Result<Value> {
    let [first, second, step] = call.arguments(["start", "stop", "step"])?;
    let (start, stop) = match second.value {
        Some(_) => (first.integer()?, second.integer()?),
        None => (0.into(), first.integer()?),
    };
    let step = step.integer_or(1)?;
    if step.is_zero() {
        return Err("range() arg 3 must not be zero".into());
    }
    let count = (&stop - &start).div_ceil(&step).max(0.into()).to_usize();
    let most = limits::MAX_ITEMS / start.bits().max(stop.bits()).div_ceil(128).max(1) as usize;
    let Some(count) = count.filter(|&count| count <= most) else {
        return Ok(Value::object(LongRange { start, stop, step }));
    };
    let (start, step) = (Value::from(start), Value::from(step));
    let numbers = std::iter::successors(Some(start), |number| number.plus(&step));
    Ok(numbers.take(count).collect())
}

fn namespace(call: &Call) -> Result<Value> {
    let entries = python::dict_arguments(call)?.into_iter();
    let entries = entries.map(|(name, value)| (name, Live::identify(value))).collect();
    Ok(Value::object(Namespace(Deep(Mutex::new(entries)))))
}

fn now(call: &Call) -> Result<Value> {
    let [utc, format] = call.arguments(["utc", "fmt"])?;
    session::note_volatile();
    Recorder::note_outside(Outside::Clock);
    let zone =
        if utc.flag_or(false) { jiff::tz::TimeZone::UTC } else { jiff::tz::TimeZone::system() };
    let civil = zone.to_datetime(jiff::Timestamp::now());
    let civil = civil.with().nanosecond(0).build().unwrap_or(civil);
    Ok(match format.str_or("")? {
        "" => DateTime { civil, offset: None }.into(),
        format => pycompat::time::strftime_datetime(format, civil, None).into(),
    })
}

fn undef(call: &Call) -> Result<Value> {
    let [hint] = call.arguments(["hint"])?;
    Err(Error::undefined(hint.str_or("Mandatory variable has not been overridden")?))
}

fn cycler(call: &Call) -> Result<Value> {
    if call.positional.is_empty() {
        return Err("at least one item has to be provided".into());
    }
    Ok(Value::object(Cycler { items: Deep(call.positional.to_vec()), turns: AtomicUsize::new(0) }))
}

fn joiner(call: &Call) -> Result<Value> {
    const NEXT: Function = Function::new("joiner", |call| {
        let state = call.input.as_object::<Cycler>().ok_or("not a joiner")?;
        Ok(state.at(state.turns.swap(1, Ordering::Relaxed)).into())
    });
    let [separator] = call.arguments(["sep"])?;
    let state =
        Cycler { items: Deep(vec!["".into(), separator.or(", ")]), turns: AtomicUsize::new(0) };
    Ok(Value::object(Method { owner: Deep(Value::object(state)), function: &NEXT }))
}

fn lipsum(call: &Call) -> Result<Value> {
    const WORDS: &str = "lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod \
                         tempor incididunt ut labore et dolore magna aliqua";
    let [count, html, least, _] = call.arguments(["n", "html", "min", "max"])?;
    let (count, length) = (python::size(count.int_or(5)?), python::size(least.int_or(20)?));
    limits::check_items(count.saturating_mul(length.max(1)))?;
    let words = WORDS.split(' ').cycle().take(length).join(" ");
    let paragraph = python::capitalize(&words) + ".";
    Ok(match html.flag_or(true) {
        true => vec![format!("<p>{paragraph}</p>"); count].join("\n").into(),
        false => vec![paragraph; count].join("\n\n").into(),
    })
}
