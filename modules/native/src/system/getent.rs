//! `getent`: entries of a name service database, as facts.

use std::collections::BTreeSet;

use wire::arguments;
use wire::arguments::{Json, json};
use wire::module::{Object, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::support::tools::{Options, tool};

arguments! {
    pub struct Getent {
        database: String,
        key: Option<String>,
        service: Option<String>,
        split: Option<String>,
        fail_key: bool = true,
    }
}

impl Run for Getent {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ReturnsFacts];

    fn run(self, context: &Context) -> Result<Outcome> {
        if self.split.as_deref() == Some("") {
            return Err(Stop::failed("Invalid split value. The value must be a non-empty string"));
        }
        let mut options = Options::default();
        options.value("-s", self.service.as_ref()).value("--", Some(&self.database));
        let output = tool(context, "getent")?.args(options.0).args(&self.key).run()?;
        let found = |entries: Json| {
            let facts = json!({ format!("getent_{}", self.database): entries });
            Outcome::new(false).with("ansible_facts", facts)
        };
        let missing = "One or more supplied key could not be found in the database.";
        match output.rc {
            0 => Ok(found(self.entries(&output.stdout).into())),
            1 => Err(Stop::failed("Missing arguments, or database unknown.")),
            2 if self.fail_key => Err(Stop::failed(missing)),
            2 => {
                Ok(found(json!({ self.key.clone().unwrap_or_default(): null }))
                    .with("msg", missing))
            }
            3 => Err(Stop::failed("Enumeration not supported on this database.")),
            _ => Err(Stop::failed("Unexpected failure!")),
        }
    }
}

impl Getent {
    /// A key that comes more than once has a list of its entries.
    fn entries(&self, printed: &str) -> Object {
        let has_colons = matches!(&*self.database, "passwd" | "shadow" | "group" | "gshadow");
        let separator = self.split.as_deref().or(has_colons.then_some(":"));
        let (mut entries, mut repeated) = (Object::new(), BTreeSet::new());
        for line in printed.lines() {
            let fields: Vec<_> = match separator {
                Some(separator) => line.split(separator).collect(),
                None => line.split_whitespace().collect(),
            };
            let Some((key, values)) = fields.split_first() else { continue };
            match entries.get_mut(*key) {
                None => drop(entries.insert((*key).into(), json!(values))),
                Some(first) if repeated.insert(*key) => *first = json!([first, values]),
                Some(all) => all.as_array_mut().into_iter().for_each(|all| all.push(json!(values))),
            }
        }
        entries
    }
}
