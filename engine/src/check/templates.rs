//! The templates of a play: their syntax, and the filters, tests, lookups and variables they name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Source, Span, closest};
use dsl::model::{Keyword, Task};
use dsl::spelling::short_name;
use dsl::template::{self, FunctionKind, Names, NoPlugins, Plugins, Renderer, Syntax};
use dsl::value::{Text, Value};
use dsl::variables::Subject;
use engine_core::Property;
use execute::actions;
use plugins::bridge::Bridge;
use plugins::lookups::{Builtin, find_file};

use super::findings::{Rule, Severity, narrowed};
use super::{Findings, Survey};
use crate::run::Run;

/// A shorter name is within two edits of too many others.
const SHORTEST_MISTYPED: usize = 5;

/// One template, and the part of a file that holds it.
struct Use {
    reading: Reading,
    text: Text,
    span: Span,
    /// What a fault in it amounts to. A variable that nobody reads is harmless.
    severity: Severity,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Template,
    Conditional,
    Variable,
}

impl Use {
    fn names(&self) -> template::Result<Names> {
        match self.reading {
            Reading::Conditional => Names::in_conditional(&self.text),
            Reading::Template | Reading::Variable => Names::in_template(&self.text),
        }
    }
}

fn collect(value: &Value, reading: Reading, span: &Span, uses: &mut Vec<Use>) {
    let text = match value {
        Value::List(items) => return items.iter().for_each(|it| collect(it, reading, span, uses)),
        Value::Map(map) => return map.values().for_each(|it| collect(it, reading, span, uses)),
        Value::Str(text) if reading == Reading::Conditional && !text.trim().is_empty() => text,
        Value::Str(text) if text.is_template() => text,
        _ => return,
    };
    let severity = if reading == Reading::Variable { Severity::Warning } else { Severity::Error };
    uses.push(Use { reading, text: text.clone(), span: span.clone(), severity });
}

fn uses_of(task: &Task) -> Vec<Use> {
    let mut uses = Vec::new();
    let conditions = actions::find(&task.action_name).map_or(&[][..], |action| action.conditions);
    for (name, value) in &task.arguments.named {
        let is_conditional = name.as_str().is_some_and(|name| conditions.contains(&name));
        let reading = if is_conditional { Reading::Conditional } else { Reading::Template };
        collect(value, reading, &task.span, &mut uses);
    }
    for keyword in Keyword::all() {
        let reading = match keyword {
            Keyword::When | Keyword::Until | Keyword::ChangedWhen | Keyword::FailedWhen => {
                Reading::Conditional
            }
            _ => Reading::Template,
        };
        for written in task.keywords().all(keyword) {
            collect(&written.value, reading, &written.span, &mut uses);
        }
    }
    let items = task.looping.iter().map(|looping| &looping.items);
    for written in task.arguments.templated.iter().chain(items) {
        collect(&written.value, Reading::Template, &written.span, &mut uses);
    }
    collect(&task.scope.variables.clone().into(), Reading::Variable, &task.span, &mut uses);
    uses
}

pub(super) fn is_native(kind: FunctionKind, name: &str) -> bool {
    kind.is_built_in(name) || provides(&Builtin::new(Arc::new(NoPlugins)), kind, name)
}

fn provides(plugins: &dyn Plugins, kind: FunctionKind, name: &str) -> bool {
    match kind {
        FunctionKind::Filter => plugins.filter(short_name(name)).is_some(),
        FunctionKind::Test => plugins.test(short_name(name)).is_some(),
    }
}

/// Whether a task itself reads this variable.
pub fn reads(task: &Task, name: &str) -> bool {
    let mut mentions = uses_of(task).into_iter().filter(|it| it.text.contains(name));
    mentions.any(|it| it.names().is_ok_and(|names| names.variables.contains(name)))
}

/// The variables that tasks give a value.
#[derive(Default)]
struct Assigned {
    registered: BTreeSet<String>,
    others: HashSet<String>,
    /// A large project asks about the same names many times over.
    meant: HashMap<String, Option<String>>,
}

impl Assigned {
    fn by(surveys: &[Survey]) -> Self {
        let mut assigned = Self::default();
        for task in surveys.iter().flat_map(Survey::tasks) {
            assigned.registered.extend(task.register.names().iter().map(ToString::to_string));
            let sets_variables = actions::has(&task.action_name, Property::SetsVariables);
            let facts = task.arguments.named.keys().filter(|_| sets_variables);
            let control = task.looping.iter().map(|looping| &looping.control);
            let items = control.flat_map(|it| it.loop_var.iter().chain(&it.index_var));
            assigned.others.extend(facts.chain(items.map(|it| &it.value)).map(Value::to_string));
        }
        assigned
    }

    /// The registered name that this one is nearly, unless a task sets this one too.
    fn meant_by(&mut self, name: &str) -> Option<&str> {
        let Self { registered, others, meant } = self;
        if name.len() < SHORTEST_MISTYPED || registered.contains(name) || others.contains(name) {
            return None;
        }
        meant.entry(name.into()).or_insert_with(|| closest(name, &*registered).cloned()).as_deref()
    }
}

type Found = Rc<template::Result<Names>>;

/// A role that many plays use has the same templates in each, so all that is slow is remembered.
pub struct Checker<'a> {
    run: &'a Run,
    assigned: Assigned,
    in_texts: HashMap<(Text, Reading), Found>,
    in_files: HashMap<(PathBuf, Syntax), Found>,
    /// Whether Python has a filter, a test or a lookup.
    plugins: HashMap<String, bool>,
}

/// A task whose templates are being checked.
struct Case<'a> {
    task: &'a Task,
    renderer: Option<Renderer>,
    findings: &'a mut Findings,
}

impl<'a> Checker<'a> {
    pub fn new(run: &'a Run, surveys: &[Survey]) -> Self {
        let (in_texts, in_files, plugins) = Default::default();
        Self { run, assigned: Assigned::by(surveys), in_texts, in_files, plugins }
    }

    pub fn play(&mut self, survey: &Survey, findings: &mut Findings) {
        for task in survey.tasks() {
            let renderer =
                survey.world.renderer(Subject::Nobody, &survey.play.variables, &task.scope);
            let renderer = renderer.map_err(|mistake| findings.error(Rule::Reading, mistake)).ok();
            let case = &mut Case { task, renderer, findings };
            for template in uses_of(task) {
                let known = self.in_texts.entry((template.text.clone(), template.reading));
                let names = known.or_insert_with(|| template.names().into()).clone();
                self.check(&template, &names, case);
            }
            if let Some((template, names)) = self.template_file(case) {
                self.check(&template, &names, case);
            }
            if let Some(lookup) = task.looping.as_ref().and_then(|looping| looping.lookup.as_ref())
            {
                self.lookup(
                    lookup,
                    &narrowed(&task.span, &format!("with_{lookup}")),
                    Severity::Error,
                    case,
                );
            }
        }
    }

    /// The file of a `template` task, if its name is written out.
    fn template_file(&mut self, case: &mut Case) -> Option<(Use, Found)> {
        let (task, renderer) = (case.task, case.renderer.as_ref()?);
        let arguments = &task.arguments.named;
        let name = arguments
            .get("src")
            .filter(|_| actions::has(&task.action_name, Property::RendersFile))?;
        let name = name.as_text().filter(|name| !name.is_template())?;
        let Ok(path) = find_file(renderer, "templates", name) else {
            let problem = Diagnostic::new(format!("The template '{name}' does not exist yet."));
            case.findings.warning(Rule::Template, problem.at(&narrowed(&task.span, name)));
            return None;
        };
        let source: Arc<Source> = renderer.loader().text(&path).ok()?;
        let known = self.in_files.entry((path, Syntax::from_options(arguments).ok()?));
        let names = known
            .or_insert_with_key(|(path, syntax)| Names::in_file(path, &source.text, syntax).into());
        let span = match **names {
            Ok(_) => Span { range: 0..source.text.len(), source },
            Err(_) => task.span.clone(),
        };
        let template =
            Use { reading: Reading::Template, text: name.clone(), span, severity: Severity::Error };
        Some((template, names.clone()))
    }

    fn check(&mut self, template: &Use, names: &template::Result<Names>, case: &mut Case) {
        let Use { text, span, severity, .. } = template;
        let names = match names {
            Ok(names) => names,
            Err(error) => {
                let span = narrowed(span, text.lines().next().unwrap_or_default());
                return case.findings.add(
                    Rule::Template,
                    *severity,
                    Diagnostic::new(&error.message).at(&span),
                );
            }
        };
        for (kind, used) in
            [(FunctionKind::Filter, &names.filters), (FunctionKind::Test, &names.tests)]
        {
            used.iter().for_each(|name| self.function(kind, name, template, case));
        }
        for name in names.lookups.iter().filter(|name| !Builtin::has_lookup(name)) {
            self.lookup(name, &narrowed(span, name), *severity, case);
        }
        for name in &names.variables {
            if case.renderer.as_ref().is_some_and(|renderer| renderer.written(name).is_none()) {
                self.variable(name, span, case);
            }
        }
    }

    fn function(&mut self, kind: FunctionKind, name: &str, template: &Use, case: &mut Case) {
        if is_native(kind, name)
            || self.is_bridged(format!("{kind} {name}"), case, |it| provides(it, kind, name))
        {
            return;
        }
        let problem = Diagnostic::new(format!("No {kind} is named '{name}'."));
        let problem = problem.at(&narrowed(&template.span, name)).suggesting(name, kind.built_in());
        case.findings.add(Rule::Plugin, template.severity, problem);
    }

    fn lookup(&mut self, name: &str, span: &Span, severity: Severity, case: &mut Case) {
        if Builtin::has_lookup(name)
            || self.is_bridged(format!("lookup {name}"), case, |it| it.may_have_lookup(name))
        {
            return;
        }
        let problem = Diagnostic::new(format!("No lookup is named '{name}'."));
        case.findings.add(Rule::Plugin, severity, problem.at(span));
    }

    fn is_bridged(
        &mut self,
        plugin: String,
        case: &mut Case,
        ask: impl FnOnce(&Bridge) -> bool,
    ) -> bool {
        let bridge = &self.run.project().catalog.bridge;
        let exists = *self.plugins.entry(plugin.clone()).or_insert_with(|| ask(bridge));
        match bridge.collections.ansible_for(&format!("The {plugin}")) {
            _ if !exists => {}
            Ok(_) => case.findings.migration.needs_bridge(plugin, &case.task.span),
            Err(lack) => {
                case.findings.cannot_run(plugin, Diagnostic::new(lack).at(&case.task.span))
            }
        }
        exists
    }

    /// A name that nothing in sight defines may still be a fact, unless it is nearly a result's.
    fn variable(&mut self, name: &str, span: &Span, case: &mut Case) {
        let Some(meant) = self.assigned.meant_by(name) else { return };
        let inventory = &self.run.world.inventory;
        let has_it = |host| inventory.variable_names(host).iter().any(|it| it.as_str() == name);
        if !inventory.all_hosts().into_iter().any(has_it) {
            let problem = Diagnostic::new(format!("Nothing sets '{name}'."))
                .at(&narrowed(span, name))
                .with_help(format!("did you mean the registered '{meant}'?"));
            case.findings.warning(Rule::Variable, problem);
        }
    }
}
