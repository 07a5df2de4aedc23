//! Lists and maps while a template works with them.
//!
//! As in Python, such a container has an identity and can be changed. As in Ansible, the items of
//! a variable are rendered one by one, when they are read.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::memory::Deep;
use super::{Renderer, Result};
use crate::value::{Map, Object, Value};

pub struct Live(Deep<Mutex<State>>);

#[derive(Clone, Default)]
struct State {
    container: Value,
    /// Present while the items are still as the user wrote them.
    pending: Option<Pending>,
    origin: Origin,
}

#[derive(Clone)]
struct Pending {
    renderer: Renderer,
    /// The items that have been read, by key or by position.
    read: Map,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    /// The template wrote it out, between brackets or braces.
    Literal,
    #[default]
    Other,
}

pub fn is_container(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Map(_))
}

impl Live {
    fn wrap(container: Value, pending: Option<Pending>, origin: Origin) -> Value {
        Value::object(Self(Deep(Mutex::new(State { container, pending, origin }))))
    }

    /// A container as the user wrote it.
    pub fn written(container: Value, renderer: &Renderer) -> Value {
        let pending = Pending { renderer: renderer.clone(), read: Map::default() };
        Self::wrap(container, Some(pending), Origin::Other)
    }

    /// Gives a container an identity, if it has none. Any other value stays as it is.
    pub fn identify(value: Value) -> Value {
        if is_container(&value) { Self::wrap(value, None, Origin::Other) } else { value }
    }

    pub fn literal(container: Value) -> Value {
        Self::wrap(container, None, Origin::Literal)
    }

    /// The value of a variable's template, as a container that no other reader shares.
    pub fn fork(value: Value) -> Value {
        match value.as_object::<Self>() {
            Some(live) => Value::object(Self(Deep(Mutex::new(live.state().clone())))),
            None => Self::identify(value),
        }
    }

    /// What a method or a macro is given. A literal is copied, also one inside the argument.
    pub fn passed(value: &Value) -> Value {
        let copied = |value: &Value| match value.as_object::<Self>() {
            Some(live) if live.state().origin == Origin::Literal => Self::identify(live.open()),
            _ => value.clone(),
        };
        let is_object = |item: &Value| matches!(item, Value::Object(_));
        match value {
            Value::List(items) if items.iter().any(is_object) => items.iter().map(copied).collect(),
            Value::Map(map) if map.values().any(is_object) => {
                map.iter().map(|(key, item)| (key.clone(), copied(item))).collect::<Map>().into()
            }
            _ => copied(value),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The container, good for its type, its length and its keys. Its items may not be rendered.
    pub fn shape(&self) -> Value {
        self.state().container.clone()
    }

    /// Whether nothing can have changed this container or any inside it.
    pub fn is_untouched(&self) -> bool {
        self.state().pending.as_ref().is_some_and(|pending| pending.read.is_empty())
    }

    /// The item under a key, or at a position that is not negative.
    pub fn item(&self, key: &Value) -> Option<Value> {
        let mut state = self.state();
        let item = item_of(&state.container, key)?.clone();
        let Some(pending) = &state.pending else {
            return Some(if is_container(&item) { state.identify_item(key, item) } else { item });
        };
        if !is_container(&item) && !item.as_text().is_some_and(|text| text.is_template()) {
            return Some(item);
        }
        if let Some(known) = pending.read.get(key) {
            return Some(known.clone());
        }
        // The item's template may read this container again.
        let renderer = pending.renderer.clone();
        drop(state);
        let item = renderer.read(&item);
        if let Some(pending) = &mut self.state().pending {
            pending.read.insert(key.clone(), item.clone());
        }
        Some(item)
    }

    /// Goes down through maps as they were written, and gives the keys that are left. The maps on
    /// the way get no identity, so this is only for a container that nothing else holds.
    pub fn descend<'k>(&self, mut keys: &'k [Value]) -> Option<(Value, &'k [Value])> {
        let state = self.state();
        let renderer = &state.pending.as_ref().filter(|pending| pending.read.is_empty())?.renderer;
        let mut written = &state.container;
        while let Some((key, rest)) = keys.split_first()
            && let Some(item) = written.as_map().and_then(|map| map.get(key))
        {
            (written, keys) = (item, rest);
        }
        Some((renderer.read(written), keys))
    }

    /// The container with every item rendered, though not the items of those.
    pub fn open(&self) -> Value {
        let container = self.shape();
        let is_pending = self.state().pending.is_some();
        let is_unread = |item: &Value| {
            is_container(item) || is_pending && item.as_text().is_some_and(|it| it.is_template())
        };
        let read = |key: &Value, item: &Value| match is_unread(item) {
            true => self.item(key).unwrap_or_default(),
            false => item.clone(),
        };
        let opened = match &container {
            Value::List(items) if items.iter().any(is_unread) => {
                items.iter().enumerate().map(|(index, item)| read(&index.into(), item)).collect()
            }
            Value::Map(map) if map.values().any(is_unread) => {
                map.iter().map(|(key, item)| (key.clone(), read(key, item))).collect::<Map>().into()
            }
            _ => container.clone(),
        };
        let mut state = self.state();
        (state.container, state.pending) = (opened.clone(), None);
        opened
    }

    /// As [`Self::open`], but the containers inside need not have an identity.
    pub fn contents(&self) -> Value {
        let container = self.shape();
        let is_pending = self.state().pending.is_some();
        if !is_pending || self.is_untouched() && !container.needs_rendering() {
            return container;
        }
        self.open()
    }

    pub fn change_list<T>(&self, change: impl FnOnce(&mut Vec<Value>) -> Result<T>) -> Result<T> {
        match &mut self.opened_state().container {
            Value::List(items) => change(Arc::make_mut(items)),
            _ => Err("not a list".into()),
        }
    }

    pub fn change_map<T>(&self, change: impl FnOnce(&mut Map) -> Result<T>) -> Result<T> {
        match &mut self.opened_state().container {
            Value::Map(map) => change(Arc::make_mut(map)),
            _ => Err("not a dictionary".into()),
        }
    }

    fn opened_state(&self) -> MutexGuard<'_, State> {
        if self.state().pending.is_some() {
            self.open();
        }
        self.state()
    }
}

impl State {
    fn identify_item(&mut self, key: &Value, item: Value) -> Value {
        let item = Live::identify(item);
        let slot = match &mut self.container {
            Value::Map(map) => Arc::make_mut(map).get_mut(key),
            Value::List(items) => position(key).and_then(|at| Arc::make_mut(items).get_mut(at)),
            _ => None,
        };
        slot.into_iter().for_each(|slot| *slot = item.clone());
        item
    }
}

fn position(key: &Value) -> Option<usize> {
    key.as_int()?.try_into().ok()
}

fn item_of<'a>(container: &'a Value, key: &Value) -> Option<&'a Value> {
    match container {
        Value::Map(map) => map.get(key),
        other => other.as_list()?.get(position(key)?),
    }
}

impl std::fmt::Debug for Live {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.type_name())
    }
}

impl Object for Live {
    fn type_name(&self) -> &'static str {
        self.state().container.type_name()
    }

    fn is_truthy(&self) -> bool {
        self.state().container.is_truthy()
    }
}
