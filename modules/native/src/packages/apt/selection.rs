//! From the names that a task gives to the packages that apt-get must install.

use std::collections::BTreeSet;
use std::fmt;

use pycompat::fnmatch;
use wire::module::{Result, Stop};

use super::cache::{self, Policy};
use super::get::AptGet;
use crate::context::Context;
use crate::packages::dpkg::{Database, version};

#[derive(Clone, Debug)]
enum Constraint {
    None,
    Matching(String),
    AtLeast(String),
}

/// `name`, `name=1.*` or `name>=1.2`.
#[derive(Clone, Debug)]
pub struct Request {
    pub name: String,
    constraint: Constraint,
}

impl Request {
    fn parse(text: &str) -> Result<Self> {
        if text.starts_with('-') || text.matches('=').count() > 1 {
            return Err(Stop::failed(format!("invalid package spec: {text}")));
        }
        let (name, constraint) = match (text.split_once(">="), text.split_once('=')) {
            (Some((name, least)), _) => (name, Constraint::AtLeast(least.into())),
            (_, Some((name, pattern))) => (name, Constraint::Matching(pattern.into())),
            _ => (text, Constraint::None),
        };
        Ok(Self { name: name.into(), constraint })
    }

    pub fn accepts(&self, version: &str) -> bool {
        match &self.constraint {
            Constraint::None => true,
            Constraint::Matching(pattern) => fnmatch::matches(version, pattern),
            Constraint::AtLeast(least) => version::compare(version, least).is_ge(),
        }
    }

    /// A pattern stands for the best version that matches, even if another is installed.
    fn is_pattern(&self) -> bool {
        matches!(&self.constraint, Constraint::Matching(pattern) if fnmatch::has_wildcards(pattern))
    }

    /// To name a version is to pin it high, unless the host has a pin for that very version.
    fn best<'a>(&self, policy: &'a Policy) -> Option<&'a String> {
        const HIGH: i32 = 1001;
        match &self.constraint {
            Constraint::Matching(_) => {
                let matching = policy.versions.iter().rev().filter(|it| self.accepts(&it.number));
                let ranked = matching.map(|it| (it.pin().unwrap_or(HIGH), &it.number));
                let (priority, number) = ranked.max_by_key(|(priority, _)| *priority)?;
                (priority >= 0).then_some(number)
            }
            _ => policy.candidate.as_ref().filter(|version| self.accepts(version)),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.constraint {
            Constraint::None => write!(formatter, "{}", self.name),
            Constraint::Matching(pattern) => write!(formatter, "{}={pattern}", self.name),
            Constraint::AtLeast(least) => write!(formatter, "{}>={least}", self.name),
        }
    }
}

/// Parses the names, and puts the packages that match in place of each pattern.
pub fn expand(context: &Context, names: &[&str]) -> Result<Vec<Request>> {
    let requests = names.iter().map(|name| Request::parse(name)).collect::<Result<Vec<_>>>()?;
    if !requests.iter().any(|request| fnmatch::has_wildcards(&request.name)) {
        return Ok(requests);
    }
    let known = cache::all_names(context)?;
    let mut expanded = Vec::new();
    for request in requests {
        if !fnmatch::has_wildcards(&request.name) {
            expanded.push(request);
            continue;
        }
        let colon = request.name.find(':').unwrap_or(request.name.len());
        let (pattern, architecture) = request.name.split_at(colon);
        let found: BTreeSet<_> = known.lines().filter(|it| fnmatch::matches(it, pattern)).collect();
        if found.is_empty() {
            return Err(Stop::failed(format!(
                "No package(s) matching '{}' available",
                request.name
            )));
        }
        let named = |name| Request { name: format!("{name}{architecture}"), ..request.clone() };
        expanded.extend(found.into_iter().map(named));
    }
    Ok(expanded)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Any,
    Latest,
}

pub enum Plan {
    /// Arguments for `apt-get install`.
    Install(Vec<String>),
    NoCandidate(Request),
}

pub fn to_install(
    apt: &AptGet,
    database: &Database,
    requests: &[Request],
    freshness: Freshness,
    only_upgrade: bool,
) -> Result<Plan> {
    let installed = |name: &str| database.installed(name).map(|package| package.version());
    let is_met = |it: &Request| installed(&it.name).is_some_and(|version| it.accepts(version));
    let is_open = |it: &&Request| freshness == Freshness::Latest || it.is_pattern() || !is_met(it);
    let open: Vec<_> = requests.iter().filter(is_open).collect();
    if open.is_empty() {
        return Ok(Plan::Install(Vec::new()));
    }
    let names = open.iter().map(|request| request.name.as_str());
    let policies = cache::policies(apt.context, &apt.flags.release(), names)?;
    let mut wanted = Vec::new();
    for request in open {
        let name = &request.name;
        let short = name.split_once(':').map(|(name, it)| database.short_name(name, it));
        let unknown = || Stop::failed(format!("No package matching '{name}' is available"));
        let policy = policies.get(short.as_ref().unwrap_or(name)).ok_or_else(unknown)?;
        let is_skipped = only_upgrade && installed(name).is_none();
        if policy.versions.is_empty() {
            let has_version = !matches!(request.constraint, Constraint::None);
            let any_will_do = has_version || freshness == Freshness::Any;
            match cache::providers(apt.context, name)?.as_slice() {
                [] => return Err(unknown()),
                _ if is_skipped => {}
                [only] if any_will_do && installed(only).is_some_and(|it| request.accepts(it)) => {}
                _ if has_version => return Ok(Plan::NoCandidate(request.clone())),
                _ => wanted.push(name.clone()),
            }
            continue;
        }
        match request.best(policy) {
            _ if is_skipped => {}
            Some(best) if installed(name) != Some(best) => wanted.push(format!("{name}={best}")),
            None if !is_met(request) => return Ok(Plan::NoCandidate(request.clone())),
            _ => {}
        }
    }
    Ok(Plan::Install(wanted))
}
