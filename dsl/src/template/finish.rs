//! Turns what a template works with into plain values.

use std::borrow::Cow;
use std::sync::Arc;

use super::legacy::Class;
use super::live::Live;
use super::{Error, Result, limits, memory, session};
use crate::value::{Map, Missing, Text, Value, View};

/// How plain a value must be. Each stage includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Every template in it is rendered.
    Rendered,
    /// Vault values are decrypted.
    Decrypted,
    /// Nothing is missing, and views have become maps.
    Data,
    /// Tuples are lists, and omitted items are gone.
    Printed,
    /// It can leave the template, so it holds no object.
    Result,
    /// An object whose text says nothing of its content is an error.
    Storable,
}

/// What stands in for each error, in output that must be shown in any case.
#[derive(Debug)]
pub enum Marks {
    /// Text, with so many errors so far.
    Numbered(usize),
    /// An undefined value stays as it is. Any other error is raised.
    Undefined,
    /// Every error stays a missing value, until something reads it.
    Kept,
}

impl Marks {
    pub fn mark(&mut self, error: Error) -> Result<Value> {
        match self {
            Self::Numbered(count) => {
                *count += 1;
                Ok(format!("<< error {count} - {error} >>").into())
            }
            Self::Undefined => error.deferred(),
            Self::Kept => Ok(error.into()),
        }
    }
}

pub fn finish(value: &Value, stage: Stage) -> Result<Value> {
    finish_marking(value, stage, None)
}

/// As [`finish`], but a value that is finished already is not even cloned.
pub fn finish_by_reference(value: &Value, stage: Stage) -> Result<Cow<'_, Value>> {
    Ok(Finisher::new(stage, None).changed(value, 0)?.map_or(Cow::Borrowed(value), Cow::Owned))
}

pub fn finish_marking(value: &Value, stage: Stage, marks: Option<&mut Marks>) -> Result<Value> {
    Ok(Finisher::new(stage, marks).changed(value, 0)?.unwrap_or_else(|| value.clone()))
}

struct Finisher<'a> {
    stage: Stage,
    marks: Option<&'a mut Marks>,
    /// What has been met so far.
    text_bytes: usize,
    items: usize,
}

impl<'a> Finisher<'a> {
    fn new(stage: Stage, marks: Option<&'a mut Marks>) -> Self {
        Self { stage, marks, text_bytes: 0, items: 0 }
    }

    fn count_text(&mut self, text: &str) -> Result<()> {
        self.text_bytes += text.len();
        if self.stage >= Stage::Data && self.text_bytes > limits::MAX_WHOLE_TEXT {
            let most = limits::MAX_WHOLE_TEXT >> 20;
            return Err(format!("the value holds more than {most} MiB of text").into());
        }
        session::spend(text.len() / 256)
    }

    fn count_items(&mut self, count: usize) -> Result<()> {
        self.items += count;
        if self.stage >= Stage::Printed && self.items > limits::MAX_WHOLE_ITEMS {
            let most = limits::MAX_WHOLE_ITEMS;
            return Err(format!("the value holds more than {most} items").into());
        }
        session::spend(count)
    }

    /// The finished value, unless that is the value itself.
    #[inline]
    fn changed(&mut self, value: &Value, depth: usize) -> Result<Option<Value>> {
        match value {
            Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) => Ok(None),
            Value::Str(text) => self.count_text(text).map(|()| None),
            _ if depth % 32 == 31 => limits::with_stack(|| self.compound(value, depth + 1)),
            _ => self.compound(value, depth + 1),
        }
    }

    fn finished(&mut self, value: Value, depth: usize) -> Result<Option<Value>> {
        Ok(Some(self.changed(&value, depth)?.unwrap_or(value)))
    }

    fn compound(&mut self, value: &Value, depth: usize) -> Result<Option<Value>> {
        limits::check_nesting(depth)?;
        match value {
            Value::List(items) => Ok(self.items(items, depth)?.map(Value::List)),
            Value::Tuple(items) if self.stage >= Stage::Printed => {
                Ok(Some(Value::List(self.items(items, depth)?.unwrap_or_else(|| items.clone()))))
            }
            Value::Tuple(items) => Ok(self.items(items, depth)?.map(Value::Tuple)),
            Value::Map(map) => self.entries(map, depth),
            Value::View(view) if self.stage >= Stage::Data => {
                self.finished(memory::account(entries_of(&**view).into())?, depth)
            }
            Value::Encrypted(secret) if self.stage >= Stage::Decrypted => match secret.decrypt() {
                Ok(text) => Ok(Some(text.into())),
                Err(cause) => self.finished(Error::new(cause).into(), depth),
            },
            Value::Missing(missing)
                if self.stage >= Stage::Data && **missing != Missing::Omitted =>
            {
                value.present().map(|_| None).or_else(|error| self.failed(error))
            }
            Value::Object(object) => match (value.as_object::<Live>(), object.as_plain()) {
                (Some(live), _) => self.finished(live.contents(), depth - 1),
                (None, Some(plain)) => self.finished(plain, depth),
                (None, None) if self.stage < Stage::Result => Ok(None),
                (None, None) => self.stored(value),
            },
            _ => Ok(None),
        }
    }

    fn stored(&mut self, object: &Value) -> Result<Option<Value>> {
        if object.as_object::<Class>().is_some() {
            return Ok(None);
        }
        let refused = match object.type_name() {
            // Most often this is `d.items` or `d.keys`, meant as an entry.
            _ if object.is_callable() => Some("method"),
            // Their text says what they are, not what they hold.
            name @ ("Cycler" | "Namespace" | "range") => Some(name),
            _ => None,
        };
        match refused.filter(|_| self.stage == Stage::Storable) {
            Some(name) => self.failed(Error::new(format!(
                "Type '{name}' is unsupported for variable storage: {object}"
            ))),
            None => Ok(Some(object.to_string().into())),
        }
    }

    fn failed(&mut self, error: Error) -> Result<Option<Value>> {
        match &mut self.marks {
            Some(marks) => marks.mark(error).map(Some),
            None => Err(error),
        }
    }

    fn drops(&self, item: &Value) -> bool {
        self.stage >= Stage::Printed && item.is_omitted()
    }

    fn items(&mut self, items: &[Value], depth: usize) -> Result<Option<Arc<Vec<Value>>>> {
        self.count_items(items.len())?;
        let mut copy: Option<Vec<Value>> = None;
        for (index, item) in items.iter().enumerate() {
            let changed = self.changed(item, depth)?;
            if copy.is_some() || changed.is_some() || self.drops(item) {
                let copy = copy.get_or_insert_with(|| items[..index].to_vec());
                copy.extend(changed.or_else(|| Some(item.clone())).filter(|it| !self.drops(it)));
            }
        }
        copy.iter().try_for_each(|copy| memory::account_container(copy.len()))?;
        Ok(copy.map(Arc::new))
    }

    fn entries(&mut self, map: &Map, depth: usize) -> Result<Option<Value>> {
        self.count_items(map.len())?;
        map.keys().filter_map(Value::as_str).try_for_each(|key| self.count_text(key))?;
        let mut copy: Option<Map> = None;
        for (index, item) in map.values().enumerate() {
            if let Some(changed) = self.changed(item, depth)? {
                copy.get_or_insert_with(|| map.clone())[index] = changed;
            } else if self.drops(item) {
                copy.get_or_insert_with(|| map.clone());
            }
        }
        copy.iter().try_for_each(|copy| memory::account_container(copy.len()))?;
        Ok(copy.map(|mut copy| {
            copy.retain(|_, item| !self.drops(item));
            copy.into()
        }))
    }
}

/// The entries of a view, each as lazy as the view can leave it.
pub fn entries_of(view: &dyn View) -> Map {
    let entry = |key: Text| Some((Value::from(&key), view.peek(&key)?));
    view.keys().into_iter().filter_map(entry).collect()
}
