//! Host patterns, as in `hosts:` and `--limit`.

use std::collections::HashSet;

use itertools::Itertools;
use pycompat::fnmatch;
use pycompat::regex::Regex;

use super::address::{self, is_number};
use super::rules::Mismatch;
use super::{GroupId, HostId, Inventory};
use crate::diagnostic::{Diagnostic, Result};
use crate::loader::Loader;

/// `--limit`. It is matched anew for each play, since tasks add hosts and groups.
#[derive(Clone, Debug)]
pub struct Limit {
    /// As it was typed.
    pub text: String,
    /// A host must match each of these.
    patterns: Vec<Vec<String>>,
}

impl Limit {
    /// `@file` stands for the lines of that file.
    pub fn parse(text: &str, loader: &Loader) -> Result<Self> {
        let mut terms = Vec::new();
        for term in split(text) {
            let Some(name) = term.strip_prefix('@') else {
                terms.push(term.to_owned());
                continue;
            };
            let path = loader.settings().environment().absolute(&pycompat::codec::to_path(name));
            if !loader.is_file(&path) {
                return Err(Diagnostic::new(if loader.is_dir(&path) {
                    format!("Limit starting with \"@\" must be a file, not a directory: {name}")
                } else {
                    format!("Unable to find limit file {name}")
                }));
            }
            terms.extend(loader.document(&path)?.text.lines().map(|line| line.trim().to_owned()));
        }
        Ok(Self { text: text.into(), patterns: vec![terms] })
    }

    /// The hosts that both allow.
    pub fn and(self, other: Self) -> Self {
        Self { patterns: [self.patterns, other.patterns].concat(), ..self }
    }
}

impl Inventory {
    /// The hosts that a pattern such as `web:&live:!web[0]` stands for, in inventory order.
    pub fn select(&self, pattern: &str) -> Result<Vec<HostId>> {
        self.select_within(&[pattern], None)
    }

    /// The same for a list of patterns, less the hosts outside `limit`. An empty list has none.
    pub fn select_within(
        &self,
        patterns: &[impl AsRef<str>],
        limit: Option<&Limit>,
    ) -> Result<Vec<HostId>> {
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        let terms = patterns.iter().flat_map(|pattern| split(pattern.as_ref())).collect_vec();
        let mut hosts = self.evaluate(&terms)?;
        for terms in limit.iter().flat_map(|it| &it.patterns).filter(|terms| !terms.is_empty()) {
            let terms = terms.iter().map(String::as_str).filter(|term| !term.is_empty());
            let allowed: HashSet<HostId> =
                self.evaluate(&terms.collect_vec())?.into_iter().collect();
            hosts.retain(|host| allowed.contains(host));
        }
        Ok(hosts)
    }

    /// Whatever their order, the plain terms add hosts, and then `&` and `!` take hosts away.
    fn evaluate(&self, terms: &[&str]) -> Result<Vec<HostId>> {
        let (filters, plain): (Vec<&str>, Vec<&str>) =
            terms.iter().partition(|term| term.starts_with(['&', '!']));
        let mut hosts = if plain.is_empty() { self.members(GroupId::ALL) } else { Vec::new() };
        for term in plain {
            match self.find_listed(term) {
                Some(host) => hosts.push(host),
                None => hosts.extend(self.matches(term)?),
            }
        }
        for filter in filters {
            // Whatever was to stand there may have been the one host to be spared.
            if filter.len() == 1 {
                return Err(Diagnostic::new(format!(
                    "A host pattern has nothing after '{filter}'"
                )));
            }
            let matched: HashSet<HostId> = self.matches(&filter[1..])?.into_iter().collect();
            hosts.retain(|host| matched.contains(host) == filter.starts_with('&'));
        }
        Ok(hosts.into_iter().unique().collect())
    }

    fn matches(&self, term: &str) -> Result<Vec<HostId>> {
        let Some((name, subscript)) = Subscript::split(term) else { return self.named(term) };
        let hosts = self.named(name)?;
        let picked = if hosts.is_empty() { Some(&hosts[..]) } else { subscript.pick(&hosts) };
        picked.map(<[HostId]>::to_vec).ok_or_else(|| {
            Diagnostic::new(format!("No hosts matched the subscripted pattern '{term}'"))
        })
    }

    fn named(&self, name: &str) -> Result<Vec<HostId>> {
        let (groups, mut hosts) = match name.strip_prefix('~') {
            Some(expression) => {
                let invalid =
                    |cause| Diagnostic::new(format!("Invalid host list pattern: {name}: {cause}"));
                let regex = Regex::new(expression).map_err(invalid)?;
                self.search(|text| Ok(regex.match_start(text).map_err(invalid)?.is_some()))?
            }
            None if fnmatch::has_wildcards(name) => {
                self.search(|text| Ok(fnmatch::matches(text, name)))?
            }
            None => {
                let group = self.find_group(name);
                let host = self.find(name).filter(|_| group.is_none() || name.contains('.'));
                (group.into_iter().collect(), host.into_iter().collect())
            }
        };
        if groups.is_empty() && hosts.is_empty() {
            self.report_mismatch(name)?;
        }
        hosts.splice(..0, groups.into_iter().flat_map(|group| self.members(group)));
        Ok(hosts)
    }

    fn search(&self, fits: impl Fn(&str) -> Result<bool>) -> Result<(Vec<GroupId>, Vec<HostId>)> {
        let (mut groups, mut hosts) = (Vec::new(), Vec::new());
        for group in self.all_groups() {
            groups.extend(fits(self.group_name(group))?.then_some(group));
        }
        for &host in &self.listed {
            hosts.extend(fits(self.name(host))?.then_some(host));
        }
        Ok((groups, hosts))
    }

    fn report_mismatch(&self, name: &str) -> Result<()> {
        let mismatch = || {
            let hosts = self.listed.iter().map(|host| self.name(*host));
            let known = self.groups.iter().map(|group| &group.name).chain(hosts);
            Diagnostic::new(format!("Could not match supplied host pattern, ignoring: {name}"))
                .suggesting(name, known.map(|name| name.as_str()))
        };
        match self.shared.rules.mismatch {
            Mismatch::Fail => return Err(mismatch()),
            Mismatch::Warn => self.warn(mismatch()),
            Mismatch::Ignore => {}
        }
        Ok(())
    }
}

/// `[2]`, `[-1]`, `[1:3]` or `[1:]` after a name. A range includes its end.
enum Subscript {
    One(usize),
    FromEnd(usize),
    Range(usize, usize),
}

impl Subscript {
    fn split(term: &str) -> Option<(&str, Self)> {
        let (name, inside) = term.strip_suffix(']')?.rsplit_once('[')?;
        let number = |text: &str| is_number(text).then(|| text.parse().unwrap_or(usize::MAX));
        let subscript = match inside.split_once([':', '-']) {
            None => Self::One(number(inside)?),
            Some(("", back)) if inside.starts_with('-') => Self::FromEnd(number(back)?),
            Some((first, "")) => Self::Range(number(first)?, usize::MAX),
            Some((first, last)) => Self::Range(number(first)?, number(last)?),
        };
        (!name.is_empty() && !name.starts_with('~')).then_some((name, subscript))
    }

    fn pick<'a>(&self, hosts: &'a [HostId]) -> Option<&'a [HostId]> {
        let one = |index: usize| hosts.get(index).map(std::slice::from_ref);
        match *self {
            Self::One(index) | Self::Range(index, 0) | Self::FromEnd(index @ 0) => one(index),
            Self::FromEnd(back) => one(hosts.len().checked_sub(back)?),
            Self::Range(first, last) => {
                Some(hosts.get(first..hosts.len().min(last.saturating_add(1))).unwrap_or_default())
            }
        }
    }
}

/// Commas part the terms. With no comma, so do colons and spaces outside brackets, unless the
/// whole is one address.
fn split(pattern: &str) -> Vec<&str> {
    let terms: Vec<&str> = if pattern.contains(',') {
        pattern.split(',').collect()
    } else if address::parse(pattern).is_some() {
        vec![pattern]
    } else {
        let mut in_brackets = false;
        let is_separator = move |letter: char| {
            in_brackets = letter == '[' || in_brackets && letter != ']';
            !in_brackets && (letter == ':' || letter.is_whitespace())
        };
        pattern.split(is_separator).collect()
    };
    terms.into_iter().map(str::trim).filter(|term| !term.is_empty()).collect()
}
