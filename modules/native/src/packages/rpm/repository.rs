//! `yum_repository`: one section of a `.repo` file.

use std::fs;
use std::path::PathBuf;

use machine::paths;
use pycompat::codec;
use serde::{Serialize, Serializer};
use wire::arguments::{Declined, Json, Rule, Secret, json};
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::support::attributes::Attributes;
use crate::support::presence::Presence;
use crate::support::{configuration, diff, probe};

/// Python's parser lends this section's settings to all others.
const SHARED: &str = "DEFAULT";

choices! {
    pub enum Failover { RoundRobin = "roundrobin", Priority = "priority" }
}

choices! {
    pub enum Resolve { Four = "4", Six = "6", V4 = "IPv4", V6 = "IPv6", Whatever = "whatever" }
}

arguments! {
    /// The options that become lines of the section.
    #[derive(Serialize)]
    pub struct Settings {
        bandwidth: Option<String>,
        baseurl: Option<Vec<String>>,
        cost: Option<String>,
        countme: Option<bool>,
        deltarpm_percentage: Option<String>,
        #[serde(rename = "name")]
        description: Option<String>,
        enabled: Option<bool>,
        enablegroups: Option<bool>,
        exclude | excludepkgs: Option<Vec<String>>,
        failovermethod: Option<Failover>,
        gpgcheck: Option<bool>,
        gpgkey: Option<Vec<String>>,
        include: Option<String>,
        includepkgs: Option<Vec<String>>,
        ip_resolve: Option<Resolve>,
        metadata_expire: Option<String>,
        metalink: Option<String>,
        mirrorlist: Option<String>,
        module_hotfixes: Option<bool>,
        #[serde(serialize_with = "exposed")]
        password: Option<Secret>,
        priority: Option<String>,
        proxy: Option<String>,
        #[serde(serialize_with = "exposed")]
        proxy_password: Option<Secret>,
        proxy_username: Option<String>,
        repo_gpgcheck: Option<bool>,
        retries: Option<String>,
        s3_enabled: Option<bool>,
        skip_if_unavailable: Option<bool>,
        sslcacert | ca_cert: Option<String>,
        sslclientcert | client_cert: Option<String>,
        sslclientkey | client_key: Option<String>,
        sslverify | validate_certs: Option<bool>,
        throttle: Option<String>,
        timeout: Option<String>,
        username: Option<String>,
    }
}

arguments! {
    pub struct YumRepository {
        name: String,
        file: Option<String>,
        reposdir: PathBuf = "/etc/yum.repos.d",
        state: Presence = "present",
        settings: Settings,
        attributes: Attributes,
        // Only older releases have these.
        r#async: Declined,
        deltarpm_metadata_percentage: Declined,
        gpgcakey: Declined,
        http_caching: Declined,
        keepalive: Declined,
        keepcache: Declined,
        metadata_expire_filter: Declined,
        mirrorlist_expire: Declined,
        protect: Declined,
        ssl_check_cert_permissions: Declined,
        ui_repoid_vars: Declined,
    }
    rules: [
        Rule::AnyRequiredIf("state", "present", &["baseurl", "mirrorlist", "metalink"]),
        Rule::RequiredIf("state", "present", &["description"]),
    ]
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Section {
    name: String,
    settings: Vec<(String, String)>,
}

impl Run for YumRepository {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::Converges];

    fn run(self, context: &Context) -> Result<Outcome> {
        if !self.reposdir.is_dir() {
            let folder = self.reposdir.display();
            return Err(Stop::failed(format!("Repo directory '{folder}' does not exist.")));
        }
        if self.name == SHARED || self.name.is_empty() || self.name.contains(['\n', '\r']) {
            return Err(Stop::failed(format!("'{}' cannot name a repository", self.name)));
        }
        let stem = self.file.as_ref().unwrap_or(&self.name);
        let path = self.reposdir.join(codec::to_path(&format!("{stem}.repo")));
        let mut sections = parse(&configuration::read(&path)?)?;
        let before = summary(&sections);
        sections.retain(|section| section.name != self.name);
        if self.state == Presence::Present {
            sections.push(Section { name: self.name.clone(), settings: self.settings.lines() });
        }
        let (after, real) = (summary(&sections), paths::real(&path));
        let mut changed = before != after;
        if changed && !context.check_mode() {
            if sections.is_empty() {
                fs::remove_file(&path).or_fail(|| format!("Cannot remove {}", path.display()))?;
            } else {
                let text = spelled(&sections, "\n\t");
                configuration::write_with(context, &real, &text, self.attributes)?;
            }
        } else if !changed && path.exists() {
            changed = self.attributes.apply(context, &real)?.any();
        }
        let outcome = Outcome::new(changed).with("repo", self.name).with("state", self.state);
        Ok(outcome.with("diff", diff::texts(&paths::text(&path), &before, &after)))
    }
}

impl Settings {
    fn lines(&self) -> Vec<(String, String)> {
        let line = |(key, value): (String, Json)| {
            let text = match value {
                Json::Bool(is_on) => u8::from(is_on).to_string(),
                Json::Array(items) => {
                    let is_urls = matches!(&*key, "baseurl" | "gpgkey");
                    let items: Vec<_> = items.iter().filter_map(Json::as_str).collect();
                    items.join(if is_urls { "\n" } else { " " })
                }
                other => other.as_str()?.trim().into(),
            };
            Some((key, text))
        };
        let mut lines: Vec<_> = probe::entries(json!(self)).into_iter().filter_map(line).collect();
        lines.sort();
        lines
    }
}

fn exposed<S: Serializer>(secret: &Option<Secret>, to: S) -> std::result::Result<S::Ok, S::Error> {
    secret.as_ref().map(Secret::expose).serialize(to)
}

/// Reads the file as Python's `configparser` does, and declines what that would refuse.
fn parse(text: &str) -> Result<Vec<Section>> {
    let mut sections: Vec<Section> = Vec::new();
    let (mut depth_of_key, mut gap) = (0, String::new());
    for (index, line) in text.lines().enumerate() {
        let (content, depth) = (line.trim(), line.len() - line.trim_start().len());
        if content.starts_with(['#', ';']) {
            continue;
        }
        gap.push('\n');
        if content.is_empty() {
            continue;
        }
        let gap = std::mem::take(&mut gap);
        let last = sections.last_mut().and_then(|section| section.settings.last_mut());
        if let Some((_, value)) = last.filter(|_| depth > depth_of_key) {
            *value += &(gap + content);
            continue;
        }
        depth_of_key = depth;
        add(&mut sections, content).ok_or_else(|| {
            Stop::declined(format!(
                "line {} is not a new setting or section, or is [{SHARED}]",
                index + 1
            ))
        })?;
    }
    Ok(sections)
}

fn add(sections: &mut Vec<Section>, line: &str) -> Option<()> {
    if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
        let is_new = name != SHARED && sections.iter().all(|section| section.name != name);
        return is_new.then(|| sections.push(Section { name: name.into(), settings: Vec::new() }));
    }
    let ((key, value), settings) =
        (line.split_once(['=', ':'])?, &mut sections.last_mut()?.settings);
    let key = key.trim().to_lowercase();
    let is_new = !key.is_empty() && settings.iter().all(|(other, _)| *other != key);
    is_new.then(|| settings.push((key, value.trim().into())))
}

/// What the file says, whatever its order and spacing.
fn summary(sections: &[Section]) -> String {
    let mut sorted = sections.to_vec();
    sorted.iter_mut().for_each(|section| section.settings.sort());
    sorted.sort();
    spelled(&sorted, "\n")
}

fn spelled(sections: &[Section], line_break: &str) -> String {
    let line =
        |(key, value): &(String, String)| format!("{key} = {}", value.replace('\n', line_break));
    let section = |Section { name, settings }: &Section| {
        format!("[{name}]\n{}", configuration::join_lines(settings.iter().map(line)))
    };
    configuration::join_lines(sections.iter().map(section))
}
