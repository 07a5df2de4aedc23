//! The templates of a play: their syntax, and the filters, tests, lookups and variables they name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Source, Span, closest};
use dsl::model::{Keyword, Task};
use dsl::spelling::short_name;
use dsl::template::{self, FunctionKind, Names, NoPlugins, Plugins, Renderer, Syntax};
use dsl::value::{Text, Value};
use dsl::variables::Subject;
use engine_core::Property;
use execute::actions;
use plugins::lookups::{Builtin, find_file};

use super::findings::{Severity, narrowed};
use super::{Findings, Survey};
use crate::run::Run;

/// A shorter name is within two edits of too many others.
const SHORTEST_MISTYPED: usize = 5;

/// One template, and the part of a file that holds it.
struct Use {
    names: template::Result<Names>,
    text: Text,
    span: Span,
    /// What a fault in it amounts to. A variable that nobody reads is harmless.
    severity: Severity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Template,
    Conditional,
    Variable,
}

fn collect(value: &Value, reading: Reading, span: &Span, uses: &mut Vec<Use>) {
    let (text, names) = match value {
        Value::List(items) => return items.iter().for_each(|it| collect(it, reading, span, uses)),
        Value::Map(map) => return map.values().for_each(|it| collect(it, reading, span, uses)),
        Value::Str(text) if reading == Reading::Conditional && !text.trim().is_empty() => {
            (text, Names::in_conditional(text))
        }
        Value::Str(text) if text.is_template() => (text, Names::in_template(text)),
        _ => return,
    };
    let severity = if reading == Reading::Variable { Severity::Warning } else { Severity::Error };
    uses.push(Use { names, text: text.clone(), span: span.clone(), severity });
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

/// The variables that a task reads itself.
pub fn variables_of(task: &Task) -> BTreeSet<String> {
    let names = uses_of(task).into_iter().filter_map(|it| it.names.ok());
    names.flat_map(|names| names.variables).collect()
}

/// The variables that tasks give a value.
#[derive(Default)]
pub struct Assigned {
    registered: BTreeSet<String>,
    others: HashSet<String>,
    /// A large project asks about the same names many times over.
    meant: HashMap<String, Option<String>>,
}

impl Assigned {
    pub fn by(surveys: &[Survey]) -> Self {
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

struct Checker<'a> {
    run: &'a Run,
    assigned: &'a mut Assigned,
    findings: &'a mut Findings,
}

pub fn check(run: &Run, survey: &Survey, assigned: &mut Assigned, findings: &mut Findings) {
    let mut checker = Checker { run, assigned, findings };
    for task in survey.tasks() {
        let renderer = run.world.renderer(Subject::Nobody, &survey.play.variables, &task.scope);
        let renderer = renderer.map_err(|mistake| checker.findings.error(mistake)).ok();
        let file = renderer.as_ref().and_then(|renderer| checker.template_file(task, renderer));
        for template in uses_of(task).iter().chain(&file) {
            checker.check(template, task, renderer.as_ref());
        }
        if let Some(lookup) = task.looping.as_ref().and_then(|looping| looping.lookup.as_ref()) {
            let span = narrowed(&task.span, &format!("with_{lookup}"));
            checker.lookup(lookup, &span, Severity::Error, task);
        }
    }
}

impl Checker<'_> {
    /// The file of a `template` task, if its name is written out.
    fn template_file(&mut self, task: &Task, renderer: &Renderer) -> Option<Use> {
        let arguments = &task.arguments.named;
        let name = arguments
            .get("src")
            .filter(|_| actions::has(&task.action_name, Property::RendersFile))?;
        let name = name.as_text().filter(|name| !name.is_template())?;
        let Ok(path) = find_file(renderer, "templates", name) else {
            let problem = Diagnostic::new(format!("The template '{name}' does not exist yet."));
            self.findings.warning(problem.at(&narrowed(&task.span, name)));
            return None;
        };
        let source: Arc<Source> = renderer.loader().text(&path).ok()?;
        let names = Names::in_file(&path, &source.text, &Syntax::from_options(arguments).ok()?);
        let span = match names {
            Ok(_) => Span { range: 0..source.text.len(), source },
            Err(_) => task.span.clone(),
        };
        Some(Use { names, text: name.clone(), span, severity: Severity::Error })
    }

    fn check(&mut self, template: &Use, task: &Task, renderer: Option<&Renderer>) {
        let Use { names, text, span, severity } = template;
        let names = match names {
            Ok(names) => names,
            Err(error) => {
                let span = narrowed(span, text.lines().next().unwrap_or_default());
                return self.findings.add(*severity, Diagnostic::new(&error.message).at(&span));
            }
        };
        for (kind, used) in
            [(FunctionKind::Filter, &names.filters), (FunctionKind::Test, &names.tests)]
        {
            used.iter().for_each(|name| self.function(kind, name, template, task));
        }
        for name in &names.lookups {
            self.lookup(name, &narrowed(span, name), *severity, task);
        }
        for name in &names.variables {
            if renderer.is_some_and(|renderer| renderer.written(name).is_none()) {
                self.variable(name, span);
            }
        }
    }

    fn function(&mut self, kind: FunctionKind, name: &str, template: &Use, task: &Task) {
        if is_native(kind, name) {
            return;
        }
        if provides(&*self.run.project().catalog.bridge, kind, name) {
            return self.findings.needs_bridge(format!("{kind} {name}"), &task.span);
        }
        let problem = Diagnostic::new(format!("No {kind} is named '{name}'."));
        let problem = problem.at(&narrowed(&template.span, name)).suggesting(name, kind.built_in());
        self.findings.add(template.severity, problem);
    }

    fn lookup(&mut self, name: &str, span: &Span, severity: Severity, task: &Task) {
        if Builtin::has_lookup(name) {
            return;
        }
        if self.run.project().catalog.bridge.may_have_lookup(name) {
            return self.findings.needs_bridge(format!("lookup {name}"), &task.span);
        }
        self.findings
            .add(severity, Diagnostic::new(format!("No lookup is named '{name}'.")).at(span));
    }

    /// A name that nothing in sight defines may still be a fact, unless it is nearly a result's.
    fn variable(&mut self, name: &str, span: &Span) {
        let Some(meant) = self.assigned.meant_by(name) else { return };
        let inventory = &self.run.world.inventory;
        let has_it = |host| inventory.variable_names(host).iter().any(|it| it.as_str() == name);
        if !inventory.all_hosts().into_iter().any(has_it) {
            let problem = Diagnostic::new(format!("Nothing sets '{name}'."))
                .at(&narrowed(span, name))
                .with_help(format!("did you mean the registered '{meant}'?"));
            self.findings.warning(problem);
        }
    }
}
