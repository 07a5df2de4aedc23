//! A variable at one place in a playbook: its value, its definitions, and the variables that it reads.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use dsl::diagnostic::{Result, Span};
use dsl::inventory::HostId;
use dsl::model::{Keyword, PlayVariables, Scope, Task};
use dsl::secrets::{self, PLACEHOLDER};
use dsl::template::{Names, Reads, Recorder, Renderer, Whose};
use dsl::value::{Map, Text, Value};
use dsl::variables::{Connection, Definition, Subject, World};
use plugins::lookups::is_in_vault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Hidden,
    Shown,
}

/// Knows what must not be shown.
pub struct Veil {
    secrets: Secrets,
    /// The tasks that have `no_log`.
    concealed: Vec<Span>,
}

impl Veil {
    pub fn new(secrets: Secrets) -> Self {
        Self { secrets, concealed: Vec::new() }
    }

    pub fn draw_over(&mut self, task: &Task) {
        let no_log = task.keywords().all(Keyword::NoLog).next_back();
        if no_log.is_some_and(|it| it.value.to_flag() != Some(false)) {
            self.concealed.push(task.span.clone());
        }
    }

    /// A value as it was written at `span`, but for its secrets.
    pub fn over(&self, name: &str, value: &Value, span: Option<&Span>) -> Value {
        let holds = |task: &Span| {
            span.is_some_and(|it| {
                task.range.contains(&it.range.start) && task.source.path == it.source.path
            })
        };
        match self.secrets {
            Secrets::Shown => value.clone(),
            Secrets::Hidden if self.concealed.iter().any(holds) => PLACEHOLDER.into(),
            Secrets::Hidden => secrets::mask_variable(name, value),
        }
    }
}

pub enum Worth {
    Value(Value),
    Undefined,
    /// Why its template gives nothing before a run.
    Unknown(String),
}

pub struct Appraisal {
    pub worth: Worth,
    /// The winner first, with no secrets.
    pub definitions: Vec<Definition>,
    pub reads: Vec<Read>,
    /// Each variable that went into it, as it was written.
    inputs: Vec<(Text, Option<Value>)>,
}

/// A variable that a template reads.
pub struct Read {
    pub name: String,
    /// How many variables lie between it and the one that is explained.
    pub depth: usize,
    pub worth: Worth,
    pub winner: Option<Definition>,
}

impl Appraisal {
    /// Whether it is the same where these are the variables and its definitions.
    pub fn holds_for(&self, renderer: &Renderer, definitions: &[Definition]) -> bool {
        let place = |it: &Definition| (it.level(), it.span.clone());
        let is_same = |(name, then): &(Text, Option<Value>)| match (renderer.written(name), then) {
            (Some(Value::View(_)), Some(Value::View(_))) => true,
            (now, then) => now == *then,
        };
        self.definitions.iter().map(place).eq(definitions.iter().map(place))
            && self.inputs.iter().all(is_same)
    }
}

/// A host, at one place in a playbook.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub world: &'a World,
    pub host: HostId,
    pub play: &'a Arc<PlayVariables>,
    pub scope: &'a Scope,
    pub veil: &'a Veil,
}

impl Site<'_> {
    pub fn renderer(&self) -> Result<Renderer> {
        self.world.task_renderer(Subject::Host(self.host), Connection::Own, self.play, self.scope)
    }

    pub fn definitions(&self, name: &str) -> Result<Vec<Definition>> {
        let mut all =
            self.world.definitions(Subject::Host(self.host), self.play, self.scope, name)?;
        all.iter_mut().for_each(|it| it.value = self.veil.over(name, &it.value, it.span.as_ref()));
        Ok(all)
    }

    pub fn appraise(&self, name: &str) -> Result<Appraisal> {
        let renderer = self.renderer()?;
        let (worth, read) = self.worth(&renderer, name)?;
        let inputs = own(&read).map(|it| (it.clone(), renderer.written(it))).collect();
        let mut left: BTreeSet<&str> =
            own(&read).map(Text::as_str).filter(|it| *it != name).collect();
        let mut reads = Vec::new();
        self.follow(&renderer, name, 0, &mut left, &mut reads)?;
        // These are named at run time, as by the `vars` lookup. Functions are looked for too.
        for name in left.into_iter().filter(|it| renderer.written(it).is_some()) {
            reads.extend(self.read(&renderer, name, 0)?);
        }
        for (host, name) in of_others(&read) {
            let read = self.of_host(host, |site| site.read(&site.renderer()?, name, 0))?.flatten();
            reads.extend(read.map(|it| Read { name: format!("hostvars['{host}'].{name}"), ..it }));
        }
        Ok(Appraisal { worth, definitions: self.definitions(name)?, reads, inputs })
    }

    /// Adds what a variable names of those that are `left`, each followed by what it reads itself.
    fn follow(
        &self,
        renderer: &Renderer,
        name: &str,
        depth: usize,
        left: &mut BTreeSet<&str>,
        reads: &mut Vec<Read>,
    ) -> Result<()> {
        let written = renderer.written(name).unwrap_or_default();
        let named = templates(&written).into_iter().flat_map(|(_, names)| names.variables);
        for name in named.filter(|it| left.remove(it.as_str())).collect::<Vec<_>>() {
            reads.extend(self.read(renderer, &name, depth)?);
            self.follow(renderer, &name, depth + 1, left, reads)?;
        }
        Ok(())
    }

    /// Nothing for `hostvars` and its kin, of which a template reads only parts.
    fn read(&self, renderer: &Renderer, name: &str, depth: usize) -> Result<Option<Read>> {
        if let Some(Value::View(_)) = renderer.written(name) {
            return Ok(None);
        }
        let (worth, winner) =
            (self.worth(renderer, name)?.0, self.definitions(name)?.into_iter().next());
        Ok(Some(Read { name: name.into(), depth, worth, winner }))
    }

    /// As `hostvars` has them: outside any play.
    fn of_host<T>(&self, host: &str, work: impl FnOnce(&Site) -> Result<T>) -> Result<Option<T>> {
        let play = Arc::new(PlayVariables::new(&self.play.folder, Map::default(), Vec::new()));
        let host = self.world.inventory.find(host);
        host.map(|host| work(&Site { host, play: &play, scope: &Scope::default(), ..*self }))
            .transpose()
    }

    /// A value that is made of secrets is rendered again with placeholders for them. What differs
    /// then is hidden, so that no encoding or hash of a secret shows.
    fn worth(&self, renderer: &Renderer, name: &str) -> Result<(Worth, Reads)> {
        let recorder = Recorder::ahead_of_turn();
        let (real, read) = (recorder.during(|| renderer.variable(name)), recorder.reads());
        let mut decoys = Map::default();
        for name in own(&read) {
            decoys.extend(self.decoy(renderer, name)?.map(|it| (name.into(), it)));
        }
        let is_vault = |file: &PathBuf| file.is_file() && is_in_vault(file).unwrap_or(false);
        let mut reads_foreign_secret =
            self.veil.secrets == Secrets::Hidden && read.files.iter().any(is_vault);
        for (host, name) in of_others(&read) {
            let decoy = self.of_host(host, |site| site.decoy(&site.renderer()?, name))?;
            reads_foreign_secret |= decoy.flatten().is_some();
        }
        let has_secrets = reads_foreign_secret || !decoys.is_empty();
        let feigned =
            (has_secrets && !reads_foreign_secret).then(|| renderer.with(decoys).variable(name));
        let worth = match (real, feigned) {
            (Ok(None), _) => Worth::Undefined,
            (Ok(Some(real)), Some(Ok(Some(feigned)))) => Worth::Value(common(&real, &feigned)),
            (Ok(_), _) if has_secrets => Worth::Value(PLACEHOLDER.into()),
            (Ok(Some(real)), _) => Worth::Value(self.veil.over(name, &real, None)),
            (Err(_), _) if !read.outside.is_empty() => Worth::Unknown(
                "it needs a command, a server, a Python plugin or a new password".into(),
            ),
            (Err(error), _) if !has_secrets || error.trace.undefined().is_some() => {
                Worth::Unknown(secrets::mask(&error.message).into())
            }
            (Err(_), _) => Worth::Unknown("it reads a secret, and fails".into()),
        };
        Ok((worth, read))
    }

    /// A variable as it was written with placeholders for its secrets, if it has any.
    fn decoy(&self, renderer: &Renderer, name: &str) -> Result<Option<Value>> {
        let written = renderer.written(name).filter(|it| !matches!(it, Value::View(_)));
        let Some(written) = written.filter(|_| self.veil.secrets == Secrets::Hidden) else {
            return Ok(None);
        };
        let fetches =
            |(text, names): &(&Text, Names)| !names.lookups.is_empty() && secrets::is_telling(text);
        if templates(&written).iter().any(fetches) {
            return Ok(Some(PLACEHOLDER.into()));
        }
        let winner = self.definitions(name)?.into_iter().next();
        let veiled = self.veil.over(name, &written, winner.and_then(|it| it.span).as_ref());
        Ok(Some(veiled).filter(|it| *it != written))
    }
}

fn own(read: &Reads) -> impl Iterator<Item = &Text> {
    read.variables.iter().filter(|(whose, _)| *whose == Whose::Own).map(|(_, name)| name)
}

/// Each entry of `hostvars` is also asked whether its host exists, which says nothing here.
fn of_others(read: &Reads) -> impl Iterator<Item = (&Text, &Text)> {
    read.variables.iter().filter_map(|(whose, name)| match whose {
        Whose::Host(host) if **name != *"inventory_hostname" => Some((host, name)),
        _ => None,
    })
}

fn templates(value: &Value) -> Vec<(&Text, Names)> {
    match value {
        Value::Str(text) if text.is_template() => {
            vec![(text, Names::in_template(text).unwrap_or_default())]
        }
        Value::List(items) => items.iter().flat_map(templates).collect(),
        Value::Map(map) => map.values().flat_map(templates).collect(),
        _ => Vec::new(),
    }
}

/// The parts of a value that are the same whatever its secrets are.
fn common(real: &Value, feigned: &Value) -> Value {
    match (real, feigned) {
        (Value::List(real), Value::List(feigned)) if real.len() == feigned.len() => {
            real.iter().zip(feigned.iter()).map(|(real, feigned)| common(real, feigned)).collect()
        }
        (Value::Map(real), Value::Map(feigned)) if real.keys().eq(feigned.keys()) => {
            let entries = real.iter().zip(feigned.values());
            entries
                .map(|((key, real), feigned)| (key.clone(), common(real, feigned)))
                .collect::<Map>()
                .into()
        }
        (Value::Str(real), Value::Str(text))
            if text.contains(PLACEHOLDER)
                && text.split(PLACEHOLDER).all(|it| real.contains(it)) =>
        {
            secrets::mask_value(feigned)
        }
        _ if real == feigned => secrets::mask_value(real),
        _ => PLACEHOLDER.into(),
    }
}
