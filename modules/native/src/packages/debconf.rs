//! `debconf`: answers a package's question ahead of time.

use pycompat::{codec, repr};
use wire::arguments::{Json, Rule, json};
use wire::module::{Object, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::support::tools::{chosen, operand, tool};

choices! {
    pub enum Kind {
        Boolean = "boolean",
        Error = "error",
        Multiselect = "multiselect",
        Note = "note",
        Password = "password",
        Seen = "seen",
        Select = "select",
        String = "string",
        Text = "text",
        Title = "title",
    }
}

arguments! {
    pub struct Debconf {
        name | pkg: String,
        question | selection | setting: Option<String>,
        vtype: Option<Kind>,
        value | answer: Option<Json>,
        unseen: bool = false,
    }
    rules: [
        Rule::Together(&["question", "vtype", "value"]),
        Rule::SecretIf("vtype", "password", "value"),
    ]
}

impl Run for Debconf {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let answers = self.answers(context)?;
        let unchanged = Outcome::new(false).with("msg", "").with("current", &answers);
        let Some(question) = &self.question else { return Ok(unchanged) };
        let (Some(kind), Some(value)) = (self.vtype, &self.value) else {
            return Err(Stop::failed(
                "when supplying a question you must supply a valid vtype and value",
            ));
        };
        let wanted = spell(kind, value)?;
        let previous = answers.get(question).and_then(Json::as_str);
        let is_set = match (previous, kind) {
            (None, _) => false,
            (Some(_), Kind::Password) => self.password(context, question)? == wanted,
            (Some(previous), Kind::Boolean) => previous.to_lowercase() == wanted,
            (Some(previous), Kind::Multiselect) if value.is_array() => {
                sorted(previous) == sorted(&wanted)
            }
            (Some(previous), _) => previous == wanted,
        };
        if is_set {
            return Ok(unchanged);
        }
        let (mut shown, mut message) = (value.clone(), String::new());
        if !context.check_mode() {
            message = self.set(context, &format!("{} {question} {kind} {wanted}\n", self.name))?;
        }
        if kind == Kind::Boolean || kind == Kind::Multiselect && !context.check_mode() {
            shown = wanted.into();
        }
        let current = json!({ question: shown });
        let previous = json!({ question: previous.unwrap_or_default() });
        let diff = match context.wants_diff() {
            true => json!({ "before": previous, "after": current }),
            false => json!({}),
        };
        let outcome = Outcome::new(true).with("msg", message).with("diff", diff);
        Ok(outcome.with("current", current).with("previous", previous))
    }
}

impl Debconf {
    fn answers(&self, context: &Context) -> Result<Object> {
        let output = tool(context, "debconf-show")?.arg(operand("name", &self.name)?).run()?;
        if !output.success() {
            return Err(Stop::failed(output.stderr));
        }
        let pairs = output.stdout.lines().filter_map(|line| line.split_once(':'));
        Ok(pairs
            .map(|(name, it)| (name.trim_matches(['*', ' ']).into(), it.trim().into()))
            .collect())
    }

    /// debconf-show leaves passwords out.
    fn password(&self, context: &Context, question: &str) -> Result<String> {
        let asking = tool(context, "debconf-communicate")?.arg(&self.name);
        let printed = asking.stdin(format!("GET {question}\n")).run()?.stdout;
        Ok(printed.strip_prefix("0 ").unwrap_or_default().trim_end_matches('\n').into())
    }

    fn set(&self, context: &Context, selection: &str) -> Result<String> {
        let setting = tool(context, "debconf-set-selections")?.args(chosen([(self.unseen, "-u")]));
        let output = setting.stdin(codec::to_bytes(selection)).run()?;
        if output.success() { Ok(output.stdout) } else { Err(Stop::failed(output.stderr)) }
    }
}

fn spell(kind: Kind, value: &Json) -> Result<String> {
    match (kind, value) {
        (Kind::Boolean, _) => Ok(repr::json_str(value).to_lowercase()),
        (Kind::Multiselect, Json::Array(items)) => {
            let items: Option<Vec<_>> = items.iter().map(Json::as_str).collect();
            let refusal = "Invalid value provided for 'multiselect': each choice must be a string";
            Ok(items.ok_or_else(|| Stop::failed(refusal))?.join(", "))
        }
        _ => Ok(repr::json_str(value)),
    }
}

fn sorted(choices: &str) -> Vec<&str> {
    let mut choices: Vec<_> = choices.split(',').map(str::trim).collect();
    choices.sort_unstable();
    choices
}
