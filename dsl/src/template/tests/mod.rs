//! What the corpus cannot record, because ansible-core has no answer or another one.

mod conditions;
mod limits;
mod reads;
mod rendering;
mod rewrite;
mod trust;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{FileOptions, Plugins, Renderer, Result, Templates};
use crate::loader::{Loader, MemoryFiles};
use crate::settings::Settings;
use crate::value::{Map, Text, Value};

/// Any lookup gives its terms back, and counts that it ran.
#[derive(Default)]
struct Counter(AtomicUsize);

impl Plugins for Counter {
    fn lookup(&self, _: &str, terms: &[Value], _: &Map, _: &Renderer) -> Result<Vec<Value>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(terms.to_vec())
    }
}

struct Bench {
    renderer: Renderer,
    files: Arc<MemoryFiles>,
    counter: Arc<Counter>,
}

impl Bench {
    fn new(variables: &str) -> Self {
        Self::with_settings(variables, &[])
    }

    fn with_settings(variables: &str, environment: &[(&str, &str)]) -> Self {
        let settings = Arc::new(Settings::from_variables(environment.iter().copied()).unwrap());
        let (files, counter) = (Arc::new(MemoryFiles::default()), Arc::new(Counter::default()));
        let loader = Arc::new(Loader::new(files.clone(), settings, Arc::default()));
        let variables = loader.yaml_text("variables", variables).unwrap().to_value();
        let templates = Templates::new(loader, counter.clone());
        let variables = Arc::new(variables.as_map().cloned().unwrap_or_default());
        Self { renderer: Renderer::new(templates, variables), files, counter }
    }

    fn with(self, extra: Map) -> Self {
        Self { renderer: self.renderer.with(extra), ..self }
    }

    fn render(&self, template: &str) -> Result<Value> {
        self.renderer.render(&written(template))
    }

    /// The `repr` of the result, or the error.
    fn show(&self, template: &str) -> String {
        self.render(template).map_or_else(|error| error.message, |value| value.repr().to_string())
    }

    fn render_file(&self, content: &str) -> Result<Value> {
        self.files.write("/t/main.j2", content);
        let options = FileOptions { search_path: vec!["/t".into()], ..FileOptions::default() };
        self.renderer.render_file(Path::new("/t/main.j2"), &options)
    }

    fn lookups(&self) -> usize {
        self.counter.0.load(Ordering::Relaxed)
    }
}

fn written(text: &str) -> Value {
    Text::trusted(text).into()
}
