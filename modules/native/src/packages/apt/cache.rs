//! What the repositories offer, as apt-cache tells it.

use std::collections::BTreeMap;

use wire::module::Result;

use super::tool;
use crate::context::Context;

/// The versions of one package. A virtual package has none.
#[derive(Debug, Default, PartialEq)]
pub struct Policy {
    pub candidate: Option<String>,
    /// The highest comes first.
    pub versions: Vec<Version>,
    /// The first list that holds the installed version.
    pub installed_from: Option<String>,
}

impl Policy {
    /// A row is a version, or if it is indented a list that holds the last version.
    fn add(&mut self, row: &str) {
        let mut words = row.split_whitespace();
        if !row.starts_with(' ') {
            let number = words.next().unwrap_or_default().into();
            let priority = words.next().and_then(|it| it.parse().ok()).unwrap_or_default();
            self.versions.push(Version { number, priority, offered_at: None });
        } else if let Some(version) = self.versions.last_mut() {
            version.offered_at =
                version.offered_at.max(words.next().and_then(|it| it.parse().ok()));
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Version {
    pub number: String,
    priority: i32,
    /// The highest priority of a list that holds it.
    offered_at: Option<i32>,
}

impl Version {
    /// Its priority, if the host's preferences single it out from the lists that hold it.
    pub fn pin(&self) -> Option<i32> {
        (Some(self.priority) != self.offered_at).then_some(self.priority)
    }
}

fn ask<'a>(context: &Context, words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    Ok(tool(context, "apt-cache")?.args(words).run_checked()?.stdout)
}

/// Names that apt does not know are left out. `options` come before the names.
pub fn policies<'a>(
    context: &Context,
    options: &[&'a str],
    names: impl IntoIterator<Item = &'a str>,
) -> Result<BTreeMap<String, Policy>> {
    // Without this setting, an unknown name with a dot or a plus in it is taken for a regex.
    let verb = ["-o", "APT::Cmd::Pattern-Only=true", "policy", "--"];
    Ok(parse_policies(&ask(context, options.iter().copied().chain(verb).chain(names))?))
}

fn parse_policies(printed: &str) -> BTreeMap<String, Policy> {
    let mut policies: Vec<(String, Policy)> = Vec::new();
    let mut previous = "";
    for line in printed.lines() {
        if let Some(name) = line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            policies.push((name.into(), Policy::default()));
        } else if let Some((_, policy)) = policies.last_mut() {
            let row = line.strip_prefix(" *** ").or(line.strip_prefix("     "));
            if let Some(version) = line.strip_prefix("  Candidate: ") {
                policy.candidate = (version != "(none)").then(|| version.into());
            } else if let Some(row) = row {
                policy.add(row);
            }
            if previous.starts_with(" *** ") {
                policy.installed_from = without_priority(line).map(String::from);
            }
        }
        previous = line;
    }
    policies.into_iter().collect()
}

fn without_priority(line: &str) -> Option<&str> {
    Some(line.trim().split_once(' ')?.1)
}

/// The `Origin` of each list, under the name that [`Policy::installed_from`] gives the list.
pub fn origins(context: &Context) -> Result<BTreeMap<String, String>> {
    let printed = ask(context, ["policy"])?;
    let origin = |(list, release): (&str, &str)| {
        let fields = release.trim().strip_prefix("release ")?;
        let origin = fields.split(',').find_map(|field| field.strip_prefix("o="))?;
        Some((without_priority(list)?.into(), origin.into()))
    };
    Ok(printed.lines().zip(printed.lines().skip(1)).filter_map(origin).collect())
}

/// The packages that provide a virtual one.
pub fn providers(context: &Context, name: &str) -> Result<Vec<String>> {
    let printed = ask(context, ["showpkg", "--", name])?;
    let lines = printed.lines().skip_while(|line| !line.starts_with("Reverse Provides:")).skip(1);
    let mut names: Vec<String> =
        lines.filter_map(|it| Some(it.split(' ').next()?.into())).collect();
    names.sort();
    names.dedup();
    Ok(names)
}

pub fn all_names(context: &Context) -> Result<String> {
    ask(context, ["pkgnames"])
}

#[cfg(test)]
mod tests {
    use super::{Policy, parse_policies};

    #[test]
    fn a_policy_has_its_versions_and_a_virtual_package_has_none() {
        let policies = parse_policies(concat!(
            "libc6:i386:\n  Installed: 1\n  Candidate: 1:2\n  Version table:\n",
            "     1:2 500 (phased 10%)\n        500 file:/a b/main i386 Packages\n",
            " *** 1 -1\n        500 file:/c d/main i386 Packages\n        100 /var/lib/dpkg/status\n",
            "awk:\n  Installed: (none)\n  Candidate: (none)\n  Version table:\n",
        ));
        let libc = &policies["libc6:i386"];
        assert_eq!(libc.candidate.as_deref(), Some("1:2"));
        let versions: Vec<_> = libc.versions.iter().map(|it| (&*it.number, it.pin())).collect();
        assert_eq!(versions, [("1:2", None), ("1", Some(-1))]);
        assert_eq!(libc.installed_from.as_deref(), Some("file:/c d/main i386 Packages"));
        assert_eq!(policies["awk"], Policy::default());
    }
}
