//! Findings as text, as JSON and as SARIF.

use std::collections::HashMap;

use itertools::Itertools;
use report::counted;
use serde_json::{Value as Json, json};

use super::Findings;
use super::findings::{Finding, Severity, Spot, shortened};
use super::migration::Path;

/// Of a longer list of places or hosts, the rest is only counted.
const SHOWN: usize = 3;
const REPEATS_SHOWN: usize = 10;
const UNSEEN_SHOWN: usize = 20;
const JSON_VERSION: u64 = 1;

impl Findings {
    pub fn lines(&self) -> Vec<String> {
        let tell = |it: &Finding| {
            format!("[{}]: {}\n", it.severity.name().to_uppercase(), it.problem.masked().render())
        };
        let mut lines = self.unseen_lines();
        lines.extend(Path::ALL.into_iter().flat_map(|path| self.path_lines(path)));
        let counting = || self.all.iter().filter(|it| !it.is_accepted);
        let (totals, mut told) = (counting().counts_by(|it| &it.problem.message), HashMap::new());
        for finding in counting() {
            let told = told.entry(&finding.problem.message).and_modify(|it| *it += 1).or_insert(1);
            let more = totals[&finding.problem.message].saturating_sub(REPEATS_SHOWN);
            lines.extend((*told <= REPEATS_SHOWN).then(|| tell(finding)));
            if *told == REPEATS_SHOWN && more > 0 {
                lines.push(format!(
                    "The same at {}, which --format json lists.\n",
                    counted(more, "other place")
                ));
            }
        }
        lines.extend(self.summary());
        lines
    }

    fn place(&self, Spot { file, line, column }: &Spot) -> String {
        format!("{}:{line}:{column}", shortened(file, &self.root))
    }

    fn unseen_lines(&self) -> Vec<String> {
        let includes = self.coverage.unfollowed.iter().map(|it| self.place(it));
        let files = self.coverage.unreached.keys().map(|it| shortened(it, &self.root));
        [
            section("Includes that only a run can follow:", some_of(includes, UNSEEN_SHOWN)),
            section("Task files of these roles that nothing led to:", some_of(files, UNSEEN_SHOWN)),
        ]
        .concat()
    }

    fn path_lines(&self, wanted: Path) -> Vec<String> {
        let heading = match wanted {
            Path::Fast => return Vec::new(),
            Path::Bridge => "These need the bridge to Python:",
            Path::Hosted => "These take the hosted path, through Ansible's own plugins:",
            Path::Blocked => "These cannot run:",
        };
        let mut lines = Vec::new();
        for (detour, tasks) in self.migration.tasks.iter().filter(|((path, _), _)| *path == wanted)
        {
            let hosts = self.migration.hosts.iter().filter(|(_, it)| *it == detour).collect_vec();
            let hosts = some_of(hosts.into_iter().map(|(name, _)| name.to_string()), SHOWN);
            let on = if hosts.is_empty() { "" } else { ", on " };
            lines.push(format!("{}{on}{}", detour.1, hosts.join(", ")));
            let places = some_of(tasks.iter().map(|it| self.place(it)), SHOWN);
            lines.extend(places.into_iter().map(|place| format!("  {place}")));
        }
        section(heading, lines)
    }

    fn summary(&self) -> Vec<String> {
        let Self { migration, coverage, .. } = self;
        let shares = |count: &dyn Fn(Path) -> usize| {
            let [fast, bridge, hosted, blocked] = Path::ALL.map(count);
            format!(
                "{fast} on the fast path, {bridge} with the bridge, {hosted} hosted, {blocked} that cannot run"
            )
        };
        let ansible = (migration.ansible.as_ref())
            .map_or("none found".into(), |(version, python)| {
                format!("{version} in {}", python.display())
            });
        let mut lines = vec![
            format!("Ansible:  {ansible}. Runs behave as under {}.", migration.release),
            format!("Hosts:    {}.", shares(&|path| migration.hosts_on(path))),
            format!(
                "Tasks:    {}.",
                shares(&|path| migration.tasks_on(path, coverage.tasks.len()))
            ),
            format!(
                "Not seen: {} that only a run can follow, and {} in {} that nothing led to.",
                counted(coverage.unfollowed.len(), "include"),
                counted(coverage.unreached.values().sum(), "task"),
                counted(coverage.unreached.len(), "file"),
            ),
        ];
        lines.extend(self.mended.map(|mended| {
            let accepted = self.all.iter().filter(|it| it.is_accepted).count();
            format!(
                "Baseline: {} accepted, {mended} no longer found.",
                counted(accepted, "finding")
            )
        }));
        lines.push(format!(
            "{}, {} in {} and {}.",
            counted(self.number_of(Severity::Error), "error"),
            counted(self.number_of(Severity::Warning), "warning"),
            counted(coverage.tasks.len(), "task"),
            counted(coverage.imports, "import"),
        ));
        lines
    }

    pub fn json(&self) -> Json {
        let Self { migration, coverage, .. } = self;
        let spot = |it: &Spot| json!({ "file": shortened(&it.file, &self.root), "line": it.line, "column": it.column });
        let findings = self.all.iter().map(|it| {
            let problem = it.problem.masked();
            json!({
                "rule": it.rule.name(),
                "severity": it.severity.name(),
                "message": problem.message,
                "help": problem.help,
                "place": problem.span.map(|span| spot(&Spot::of(&span))),
                "fingerprint": it.fingerprint(),
                "accepted": it.is_accepted,
            })
        });
        let hosts = migration.hosts.iter().map(|(name, (path, reason))| {
            json!({ "name": name.as_str(), "path": path.name(), "reason": Some(reason).filter(|it| !it.is_empty()) })
        });
        let detours = migration.tasks.iter().map(|((path, reason), tasks)| {
            json!({ "path": path.name(), "reason": reason, "tasks": tasks.iter().map(spot).collect_vec() })
        });
        let files = (coverage.unreached.iter())
            .map(|(file, tasks)| json!({ "file": shortened(file, &self.root), "tasks": tasks }));
        let tasks =
            Path::ALL.map(|path| (path.name(), migration.tasks_on(path, coverage.tasks.len())));
        json!({
            "version": JSON_VERSION,
            "errors": self.number_of(Severity::Error),
            "warnings": self.number_of(Severity::Warning),
            "findings": findings.collect_vec(),
            "ansible": migration.ansible.as_ref().map(|(version, python)| {
                json!({ "version": version, "python": python.to_string_lossy() })
            }),
            "behaves_as": migration.release,
            "hosts": hosts.collect_vec(),
            "tasks": Json::from_iter(tasks),
            "imports": coverage.imports,
            "detours": detours.collect_vec(),
            "not_seen": {
                "includes": coverage.unfollowed.iter().map(spot).collect_vec(),
                "files": files.collect_vec(),
            },
        })
    }

    /// SARIF 2.1.0, which code scanning services read.
    pub fn sarif(&self) -> Json {
        let rules = self.all.iter().map(|it| it.rule).sorted().dedup();
        let rules = rules
            .map(|it| json!({ "id": it.name(), "shortDescription": { "text": it.description() } }));
        let driver = json!({
            "name": "understudy",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.collect_vec(),
        });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": driver },
                "columnKind": "unicodeCodePoints",
                "results": self.all.iter().map(|it| self.sarif_result(it)).collect_vec(),
            }],
        })
    }

    fn sarif_result(&self, finding: &Finding) -> Json {
        let problem = finding.problem.masked();
        // Code scanning refuses a result that has no place, so such a one gets the playbook's.
        let start = Spot { file: self.playbook.clone(), line: 1, column: 1 };
        let Spot { file, line, column } = problem.span.as_ref().map_or(start, Spot::of);
        let text = [problem.message].into_iter().chain(problem.help).join("\n");
        let suppressions =
            Vec::from_iter(finding.is_accepted.then(|| json!({ "kind": "external" })));
        json!({
            "ruleId": finding.rule.name(),
            "level": finding.severity.name(),
            "message": { "text": text },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri(&shortened(&file, &self.root)) },
                "region": { "startLine": line, "startColumn": column },
            } }],
            "partialFingerprints": { "understudy/v1": finding.fingerprint() },
            "suppressions": suppressions,
        })
    }
}

fn section(heading: &str, lines: Vec<String>) -> Vec<String> {
    if lines.is_empty() {
        return lines;
    }
    let lines = lines.into_iter().map(|line| format!("  {line}"));
    [heading.into()].into_iter().chain(lines).chain([String::new()]).collect()
}

fn some_of(all: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let more = all.len().saturating_sub(most);
    all.take(most).chain((more > 0).then(|| format!("and {more} more"))).collect()
}

fn uri(path: &str) -> String {
    let escape = |byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(byte) {
        true => char::from(*byte).into(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", pycompat::codec::to_bytes(path).iter().map(escape).join(""))
}
