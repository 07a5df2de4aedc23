//! What a callback plugin can reach through a play. Nothing of it is worked out until it is read.

use std::fmt;
use std::sync::Arc;

use dsl::model::{Play, PlayVariables, Scope};
use dsl::template::Error;
use dsl::value::{Text, Value, View};
use dsl::variables::{Subject, World};

use super::inventory::listing;

/// A map of `inventory`, the play's own `vars`, all `variables` that it sees, and those of its `hosts`.
pub fn scene(world: &World, play: &Play) -> Value {
    let scene = Arc::new(Scene {
        world: world.clone(),
        play: play.variables.clone(),
        scope: play.scope.clone(),
    });
    lazy(["inventory", "vars", "variables", "hosts"].map(Text::from).into(), move |key| {
        Some(match key {
            "inventory" => listing(&scene.world.inventory)
                .map_or_else(|it| Error::from(it).into(), Value::from),
            "vars" => scene.play.own.clone().into(),
            "variables" => scene.variables(Subject::Nobody),
            "hosts" => {
                let scene = scene.clone();
                lazy(Vec::new(), move |host| {
                    Some(scene.variables(Subject::Host(scene.world.inventory.find(host)?)))
                })
            }
            _ => return None,
        })
    })
}

struct Scene {
    world: World,
    play: Arc<PlayVariables>,
    scope: Scope,
}

impl Scene {
    /// As they were written, since a plugin renders them itself.
    fn variables(&self, subject: Subject) -> Value {
        match self.world.renderer(subject, &self.play, &self.scope) {
            Ok(renderer) => lazy(renderer.variable_names(), move |name| renderer.written(name)),
            Err(mistake) => Error::from(mistake).into(),
        }
    }
}

fn lazy(keys: Vec<Text>, entry: impl Fn(&str) -> Option<Value> + Send + Sync + 'static) -> Value {
    Value::View(Arc::new(Lazy { keys, entry }))
}

struct Lazy<F> {
    keys: Vec<Text>,
    entry: F,
}

impl<F: Fn(&str) -> Option<Value> + Send + Sync> View for Lazy<F> {
    fn get(&self, key: &str) -> Option<Value> {
        (self.entry)(key)
    }

    fn keys(&self) -> Vec<Text> {
        self.keys.clone()
    }
}

impl<F> fmt::Debug for Lazy<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.keys).finish()
    }
}
