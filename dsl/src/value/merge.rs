//! Laying one map over another, for `combine` and `hash_behaviour`.

use std::borrow::Borrow;
use std::sync::Arc;

use indexmap::map::MutableKeys;

use super::{Assignment, Map, Value};

/// What happens when both sides hold a map under one key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapMerge {
    #[default]
    Replace,
    Recursive,
}

/// What happens when both sides hold a list under one key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListMerge {
    #[default]
    Replace,
    Keep,
    Append,
    Prepend,
    /// Appends, after dropping the old items that the new list has too.
    AppendRemovingPresent,
    PrependRemovingPresent,
}

pub fn merge(base: &mut Map, over: &Map, maps: MapMerge, lists: ListMerge) {
    for (key, new) in over {
        match (base.get_mut(key), new) {
            (Some(Value::Map(old)), Value::Map(new)) if maps == MapMerge::Recursive => {
                merge(Arc::make_mut(old), new, maps, lists);
            }
            (Some(Value::List(old)), Value::List(new)) => *old = merge_lists(old, new, lists),
            _ => {
                base.insert(key.clone(), new.clone());
            }
        }
    }
}

/// Lays variables over others, as `hash_behaviour` says. Each name keeps its [`assignments`].
pub fn update(base: &mut Map, over: &Map, maps: MapMerge) {
    for (key, new) in over {
        let Some((_, old_key, old)) = base.get_full_mut2(key) else {
            base.insert(key.clone(), new.clone());
            continue;
        };
        if let (Value::Str(old_name), Value::Str(name)) = (old_key, key)
            && !name.has_pedigree_of(old_name)
        {
            let (mut all, mut beaten) = (name.assignments(new), old_name.assignments(old));
            beaten.retain(|loser| all.iter().all(|it| it.span != loser.span));
            all.append(&mut beaten);
            *old_name = old_name.clone().contested_by(all);
        }
        *old = overlay(std::mem::take(old), new, maps);
    }
}

/// Each value that a map of variables has been given for a name, the winner first.
pub(crate) fn assignments(variables: &Map, name: &str) -> Vec<Assignment> {
    match variables.get_key_value(name) {
        Some((Value::Str(name), value)) => name.assignments(value),
        _ => Vec::new(),
    }
}

/// The layers in one map. The last one wins.
pub(crate) fn merged<M: Borrow<Map>>(layers: impl IntoIterator<Item = M>, maps: MapMerge) -> Map {
    let mut all = Map::default();
    layers.into_iter().for_each(|layer| update(&mut all, layer.borrow(), maps));
    all
}

/// One definition of a variable over another, as `hash_behaviour` says.
pub(crate) fn overlay(under: Value, over: &Value, maps: MapMerge) -> Value {
    match (under, over) {
        (Value::Map(mut under), Value::Map(over)) if maps == MapMerge::Recursive => {
            merge(Arc::make_mut(&mut under), over, maps, ListMerge::Replace);
            Value::Map(under)
        }
        _ => over.clone(),
    }
}

/// What a variable is, given its definitions from the strongest down.
pub(crate) fn winner(
    mut definitions: impl DoubleEndedIterator<Item = Value>,
    maps: MapMerge,
) -> Option<Value> {
    match maps {
        MapMerge::Replace => definitions.next(),
        MapMerge::Recursive => definitions.rev().reduce(|under, over| overlay(under, &over, maps)),
    }
}

fn merge_lists(old: &Arc<Vec<Value>>, new: &Arc<Vec<Value>>, how: ListMerge) -> Arc<Vec<Value>> {
    let absent = old.iter().filter(|item| !new.contains(item));
    Arc::new(match how {
        ListMerge::Replace => return new.clone(),
        ListMerge::Keep => return old.clone(),
        ListMerge::Append => old.iter().chain(new.iter()).cloned().collect(),
        ListMerge::Prepend => new.iter().chain(old.iter()).cloned().collect(),
        ListMerge::AppendRemovingPresent => absent.chain(new.iter()).cloned().collect(),
        ListMerge::PrependRemovingPresent => new.iter().chain(absent).cloned().collect(),
    })
}
