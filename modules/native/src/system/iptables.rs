//! `iptables`: one rule, chain or policy of the running firewall.

use std::path::PathBuf;

use machine::paths;
use serde::Serialize;
use wire::arguments::{self, Declined, Rule, Unused};
use wire::choices;
use wire::module::{Object, Outcome, Property, Result, Stop};

use crate::context::Context;
use crate::module::Run;
use crate::process::{Command, Output, require};
use crate::support::presence::Presence;
use crate::support::probe;

/// The exit codes for a rule that is there, one that is not, and one whose target is not. The
/// others, as for a lock or a permission that is lacking, say nothing about the rule.
const ANSWERS: [i32; 3] = [0, 1, 2];

choices! {
    pub enum Table {
        Filter = "filter", Nat = "nat", Mangle = "mangle", Raw = "raw", Security = "security",
    }
}

choices! {
    pub enum Action { Append = "append", Insert = "insert" }
}

choices! {
    pub enum Version { Four = "ipv4", Six = "ipv6", Both = "both" }
}

choices! {
    pub enum Policy { Accept = "ACCEPT", Drop = "DROP", Queue = "QUEUE", Return = "RETURN" }
}

choices! {
    pub enum Syn { Ignore = "ignore", Match = "match", Negate = "negate" }
}

wire::arguments! {
    /// The options that a result repeats.
    #[derive(Serialize)]
    pub struct Place {
        ip_version: Version = "ipv4",
        table: Table = "filter",
        chain: Option<String>,
        state: Presence = "present",
        flush: bool = false,
        chain_management: bool = false,
        wait: Option<String>,
    }
}

wire::arguments! {
    pub struct Iptables {
        place: Place,
        action: Action = "append",
        rule_num: Option<String>,
        policy: Option<Policy>,
        numeric: Unused,
        protocol: Option<String>,
        source: Option<String>,
        destination: Option<String>,
        r#match: Vec<String> = [],
        tcp_flags: Option<Object>,
        jump: Option<String>,
        log_prefix: Option<String>,
        log_level: Option<String>,
        to_destination: Option<String>,
        destination_ports: Vec<String> = [],
        to_source: Option<String>,
        goto: Option<String>,
        in_interface: Option<String>,
        out_interface: Option<String>,
        source_port: Option<String>,
        destination_port: Option<String>,
        to_ports: Option<String>,
        syn: Syn = "ignore",
        ctstate: Vec<String> = [],
        src_range: Option<String>,
        dst_range: Option<String>,
        limit: Option<String>,
        limit_burst: Option<String>,
        uid_owner: Option<String>,
        gid_owner: Option<String>,
        reject_with: Option<String>,
        icmp_type: Option<String>,
        comment: Option<String>,
        fragment: Declined,
        gateway: Declined,
        match_set: Declined,
        match_set_flags: Declined,
        set_counters: Declined,
        set_dscp_mark: Declined,
        set_dscp_mark_class: Declined,
    }
    rules: [Rule::Exclusive(&["flush", "policy"]), Rule::RequiredIf("flush", "False", &["chain"])]
}

wire::arguments! {
    struct TcpFlags {
        flags: Vec<String>,
        flags_set: Vec<String>,
    }
}

impl Run for Iptables {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::ActsOutside];

    fn run(self, context: &Context) -> Result<Outcome> {
        let logs = self.log_prefix.is_some() || self.log_level.is_some();
        let jump = self.jump.as_deref().or(logs.then_some("LOG"));
        if logs && jump != Some("LOG") {
            return Err(Stop::failed("Logging options can only be used with the LOG jump target."));
        }
        let rule = self.rule(jump)?;
        // With a `!`, the first item would turn the whole list round.
        let is_negated =
            self.destination_ports.iter().chain(&self.ctstate).any(|it| it.starts_with('!'));
        if is_negated || rule.iter().any(String::is_empty) {
            return Err(Stop::declined("an empty value, or a list with a '!', is not implemented"));
        }
        // iptables asks a name server for what is no address.
        if !self.source.iter().chain(&self.destination).flat_map(|it| it.split(',')).all(is_address)
        {
            context.require_turn()?;
        }
        let programs: &[_] = match self.place.ip_version {
            Version::Four => &["iptables"],
            Version::Six => &["ip6tables"],
            Version::Both => &["iptables", "ip6tables"],
        };
        // Both firewalls are looked at first, since the second may yet decline.
        let mut changes = Vec::new();
        for program in programs {
            let firewall =
                Firewall { context, program: require(context, program)?, place: &self.place };
            changes.extend(self.change(&firewall, &rule)?.map(|change| (firewall, change)));
        }
        if !changes.is_empty() && !context.check_mode() {
            for (firewall, (verb, words)) in &changes {
                firewall.run(verb, words, Output::success)?;
            }
        }
        let keys = probe::entries(arguments::json!(self.place));
        let outcome = Outcome { changed: !changes.is_empty(), keys };
        Ok(outcome.with("rule", self.rule(self.jump.as_deref())?.join(" ")))
    }
}

impl Iptables {
    /// The verb and the words that would bring a firewall into line.
    fn change(
        &self,
        firewall: &Firewall,
        rule: &[String],
    ) -> Result<Option<(&'static str, Vec<String>)>> {
        let Place { state, flush, chain_management, .. } = self.place;
        if flush {
            return Ok(Some(("-F", Vec::new())));
        }
        if let Some(policy) = self.policy.map(|it| it.to_string()) {
            return Ok((firewall.policy()? != policy).then(|| ("-P", vec![policy])));
        }
        let has_chain = || Ok::<_, Stop>(firewall.ask("-S", &[])?.success());
        let is_there =
            if rule.is_empty() { has_chain()? } else { firewall.ask("-C", rule)?.success() };
        if is_there == (state == Presence::Present) {
            return Ok(None);
        }
        let verb = match (state, self.action) {
            _ if rule.is_empty() && !chain_management => {
                return Err(Stop::declined("the task has no rule, and no chain_management"));
            }
            (Presence::Present, _) if rule.is_empty() => "-N",
            (Presence::Absent, _) if rule.is_empty() => "-X",
            (Presence::Absent, _) => "-D",
            // Releases differ in whether they make the chain.
            _ if chain_management && !has_chain()? => {
                return Err(Stop::declined(
                    "making a chain together with a rule is not implemented",
                ));
            }
            (_, Action::Append) => "-A",
            (_, Action::Insert) => "-I",
        };
        let number = self.rule_num.iter().filter(|number| verb == "-I" && !number.is_empty());
        Ok(Some((verb, number.chain(rule).cloned().collect())))
    }

    /// The order is Ansible's, since iptables takes matches in another order for another rule.
    fn rule(&self, jump: Option<&str>) -> Result<Vec<String>> {
        let list = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
        let mut rule = Words { words: Vec::new(), matches: &self.r#match };
        rule.add(&[("-p", &self.protocol), ("-s", &self.source), ("-d", &self.destination)]);
        self.r#match.iter().for_each(|name| rule.add(&[("-m", &Some(name.clone()))]));
        if let Some(given) = self.tcp_flags.clone().filter(|given| !given.is_empty()) {
            let TcpFlags { flags, flags_set } =
                arguments::parse("tcp_flags", given, &str::to_owned)?;
            rule.words.extend(["--tcp-flags".into(), flags.join(","), flags_set.join(",")]);
        }
        rule.add(&[
            ("-j", &jump.map(String::from)),
            ("--log-prefix", &self.log_prefix),
            ("--log-level", &self.log_level),
            ("--to-destination", &self.to_destination),
        ]);
        rule.add_match("multiport", &[("--dports", &list(&self.destination_ports))]);
        rule.add(&[
            ("--to-source", &self.to_source),
            ("-g", &self.goto),
            ("-i", &self.in_interface),
            ("-o", &self.out_interface),
            ("--source-port", &self.source_port),
            ("--destination-port", &self.destination_port),
            ("--to-ports", &self.to_ports),
        ]);
        rule.words.extend((self.syn == Syn::Negate).then(|| "!".into()));
        rule.words.extend((self.syn != Syn::Ignore).then(|| "--syn".into()));
        match rule.has_match("state") && !rule.has_match("conntrack") {
            true => rule.add(&[("--state", &list(&self.ctstate))]),
            false => rule.add_match("conntrack", &[("--ctstate", &list(&self.ctstate))]),
        }
        rule.add_match(
            "iprange",
            &[("--src-range", &self.src_range), ("--dst-range", &self.dst_range)],
        );
        rule.add_match("limit", &[("--limit", &self.limit), ("--limit-burst", &self.limit_burst)]);
        rule.add_match(
            "owner",
            &[("--uid-owner", &self.uid_owner), ("--gid-owner", &self.gid_owner)],
        );
        let icmp = match self.place.ip_version {
            Version::Both if self.icmp_type.is_some() => {
                return Err(Stop::declined("icmp_type for both versions is not implemented"));
            }
            Version::Six => "--icmpv6-type",
            _ => "--icmp-type",
        };
        let rejects = (jump.is_none() && self.reject_with.is_some()).then(|| "REJECT".into());
        rule.add(&[
            ("-j", &rejects),
            ("--reject-with", &self.reject_with),
            (icmp, &self.icmp_type),
        ]);
        rule.add_match("comment", &[("--comment", &self.comment)]);
        Ok(rule.words)
    }
}

fn is_address(network: &str) -> bool {
    let address = network.trim_start_matches('!').split('/').next().unwrap_or_default();
    address.trim().parse::<std::net::IpAddr>().is_ok()
}

/// A rule as it is built.
struct Words<'a> {
    words: Vec<String>,
    /// Those that the task loads itself.
    matches: &'a [String],
}

impl Words<'_> {
    /// Adds the flags that have values. A `!` moves from the start of a value to before its flag.
    fn add(&mut self, options: &[(&str, &Option<String>)]) {
        for (flag, value) in options {
            let Some(value) = value else { continue };
            let negated = value.strip_prefix('!');
            self.words.extend(negated.map(|_| "!".into()));
            self.words.extend([flag, negated.unwrap_or(value)].map(String::from));
        }
    }

    fn add_match(&mut self, name: &str, options: &[(&str, &Option<String>)]) {
        if !self.has_match(name) && options.iter().any(|(_, value)| value.is_some()) {
            self.words.extend(["-m", name].map(String::from));
        }
        self.add(options);
    }

    fn has_match(&self, name: &str) -> bool {
        self.matches.iter().any(|it| it == name)
    }
}

/// The task's chain, in the firewall of one version of IP.
struct Firewall<'a> {
    context: &'a Context<'a>,
    program: PathBuf,
    place: &'a Place,
}

impl Firewall<'_> {
    fn policy(&self) -> Result<String> {
        let rules = self.ask("-S", &[])?.stdout;
        let policy = rules.lines().find_map(|line| line.strip_prefix("-P ")?.split(' ').nth(1));
        let chain = self.place.chain.as_deref().unwrap_or_default();
        policy.map(String::from).ok_or_else(|| Stop::declined(format!("{chain} has no policy")))
    }

    fn ask(&self, verb: &str, words: &[String]) -> Result<Output> {
        self.run(verb, words, |output| ANSWERS.contains(&output.rc))
    }

    fn run(&self, verb: &str, words: &[String], is_good: fn(&Output) -> bool) -> Result<Output> {
        let Place { table, chain, wait, .. } = self.place;
        let mut line = vec![paths::text(&self.program), "-t".into(), table.to_string()];
        line.extend(
            wait.iter().filter(|it| !it.is_empty()).flat_map(|it| ["-w".into(), it.clone()]),
        );
        line.extend([verb.into()].into_iter().chain(chain.clone()).chain(words.iter().cloned()));
        let output = Command::new(self.context, &self.program).args(&line[1..]).run()?;
        if is_good(&output) {
            return Ok(output);
        }
        Err(output.failure(output.stderr.trim_end()).with("cmd", line))
    }
}
