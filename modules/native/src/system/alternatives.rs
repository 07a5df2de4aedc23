//! `alternatives`: one choice in a group of Debian's `update-alternatives`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use machine::paths;
use serde::{Deserialize, Serialize};
use wire::arguments::{Declined, Json, Rule, json};
use wire::module::{Object, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::process::Command;
use crate::support::probe;
use crate::support::tools::{operand, tool};

const USUAL_PRIORITY: i64 = 50;

choices! {
    pub enum State { Present = "present", Selected = "selected", Absent = "absent", Auto = "auto" }
}

arguments! {
    pub struct Alternatives {
        name: String,
        path: Option<PathBuf>,
        family: Declined,
        link: Option<PathBuf>,
        priority: Option<i64>,
        state: State = "selected",
        subcommands | slaves: Option<Vec<Object>>,
    }
    rules: [Rule::OneOf(&["path", "family"])]
}

/// A link that changes along with the group's own.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Follower {
    name: String,
    link: String,
    path: String,
}

/// What `--query` tells of a group, and of the one choice that the task names.
#[derive(Default)]
struct Group {
    link: Option<String>,
    selected: Option<String>,
    is_manual: bool,
    choice: Option<Choice>,
}

struct Choice {
    priority: i64,
    followers: BTreeSet<Follower>,
}

/// One call of the tool.
struct Step {
    words: Vec<String>,
    message: String,
    /// Its part of the diff.
    after: Json,
}

impl Run for Alternatives {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        let path = paths::text(self.path.as_deref().ok_or_else(|| Stop::failed("path is empty"))?);
        let group = Group::query(context, operand("name", &self.name)?, &path)?;
        let steps = self.steps(&group, &path)?;
        if !steps.is_empty() && !context.check_mode() {
            for step in &steps {
                update_alternatives(context)?.args(&step.words).run_checked()?;
            }
        }
        let messages: Vec<_> = steps.iter().map(|step| step.message.as_str()).collect();
        let outcome = Outcome::new(!steps.is_empty()).with("msg", messages.join(" "));
        let after: Object = steps.into_iter().flat_map(|step| probe::entries(step.after)).collect();
        let before = match (&group.link, &group.choice) {
            (Some(link), Some(choice)) => choice.described(&path, link),
            (Some(_), None) => json!({"state": "absent"}),
            (None, _) => json!({}),
        };
        let diff = match context.wants_diff() {
            true => json!({"before": before, "after": after}),
            false => json!({"before": {}, "after": {}}),
        };
        Ok(outcome.with("diff", diff))
    }
}

impl Alternatives {
    fn steps(&self, group: &Group, path: &str) -> Result<Vec<Step>> {
        let name = self.name.as_str();
        let step = |words: &[&str], message, state| Step {
            words: words.iter().copied().map(String::from).collect(),
            message,
            after: json!({ "state": state }),
        };
        let last = match self.state {
            State::Absent if group.choice.is_some() => {
                let message = format!("Remove alternative '{path}' from '{name}'.");
                return Ok(vec![step(&["--remove", name, path], message, State::Absent)]);
            }
            State::Absent => return Ok(Vec::new()),
            State::Selected if group.selected.as_deref() != Some(path) => {
                let message = format!("Set alternative '{path}' for '{name}'.");
                Some(step(&["--set", name, path], message, State::Selected))
            }
            State::Auto if group.is_manual => {
                let message = format!("Set alternative to auto for '{name}'.");
                Some(step(&["--auto", name], message, State::Present))
            }
            _ => None,
        };
        Ok(self.installation(group, path)?.into_iter().chain(last).collect())
    }

    fn installation(&self, group: &Group, path: &str) -> Result<Option<Step>> {
        let given: Vec<Follower> =
            serde_json::from_value(json!(self.subcommands.as_deref().unwrap_or(&[])))
                .map_err(|error| Stop::declined(format!("subcommands: {error}")))?;
        let expanded = |it: Follower| Follower {
            link: paths::expand(&it.link),
            path: paths::expand(&it.path),
            ..it
        };
        let followers = given.into_iter().map(expanded).collect();
        let priority = self.priority.or(group.choice.as_ref().map(|it| it.priority));
        let wanted = Choice { priority: priority.unwrap_or(USUAL_PRIORITY), followers };
        if group.choice.as_ref().is_some_and(|choice| {
            choice.priority == wanted.priority
                && (self.subcommands.is_none() || wanted.followers == choice.followers)
        }) {
            return Ok(None);
        }
        if !self.path.as_ref().is_some_and(probe::exists) {
            return Err(Stop::failed(format!("Specified path {path} does not exist")));
        }
        let link = self.link.as_deref().map(paths::text).filter(|link| !link.is_empty());
        let Some(link) = link.or(group.link.clone()) else {
            return Err(Stop::failed(
                "Needed to install the alternative, but unable to do so as we are missing the link",
            ));
        };
        let priority = wanted.priority.to_string();
        let followers = wanted.followers.iter().map(|it| ["--slave", &it.link, &it.name, &it.path]);
        let words = ["--install", &link, &self.name, path, &priority].into_iter();
        let mut after = wanted.described(path, &link);
        after["family"] = Json::Null;
        Ok(Some(Step {
            words: words.chain(followers.flatten()).map(String::from).collect(),
            message: format!("Install alternative '{path}' for '{}'.", self.name),
            after,
        }))
    }
}

impl Group {
    fn query(context: &Context, name: &str, path: &str) -> Result<Self> {
        let output = update_alternatives(context)?.args(["--query", name]).run()?;
        if output.stderr.contains("no alternatives for") {
            return Ok(Self::default());
        } else if !output.success() {
            return Err(Stop::declined("only Debian's update-alternatives is implemented"));
        }
        let mut stanzas = output.stdout.split("\n\n");
        let head = stanzas.next().unwrap_or_default();
        let own = stanzas.find(|stanza| field(stanza, "Alternative") == Some(path));
        let follower = |(name, path): (&str, &str)| {
            let (_, link) = followers(head).find(|it| it.0 == name)?;
            Some(Follower { name: name.into(), link: link.into(), path: path.into() })
        };
        Ok(Self {
            link: field(head, "Link").map(String::from),
            selected: field(head, "Value").map(String::from),
            is_manual: field(head, "Status") == Some("manual"),
            choice: own.map(|own| Choice {
                priority: field(own, "Priority").and_then(|it| it.parse().ok()).unwrap_or_default(),
                followers: followers(own).filter_map(follower).collect(),
            }),
        })
    }
}

impl Choice {
    fn described(&self, path: &str, link: &str) -> Json {
        let mut described =
            json!({"state": "present", "path": path, "priority": self.priority, "link": link});
        if !self.followers.is_empty() {
            described["subcommands"] = json!(self.followers);
        }
        described
    }
}

fn field<'a>(stanza: &'a str, name: &str) -> Option<&'a str> {
    probe::pairs(stanza, ':').find(|(key, _)| *key == name).map(|(_, value)| value)
}

fn followers(stanza: &str) -> impl Iterator<Item = (&str, &str)> {
    stanza.lines().filter_map(|line| line.strip_prefix(' ')?.split_once(' '))
}

fn update_alternatives<'a>(context: &'a Context) -> Result<Command<'a>> {
    Ok(tool(context, "update-alternatives")?.env("LC_ALL", "C"))
}
