//! What came of an order: a table for people, JSON for scripts, and an exit code.

use connect::LinkError;
use dsl::secrets;
use dsl::value::Text;
use dsl::value::Value;
use engine_core::Exit;
use itertools::Itertools;
use jiff::Timestamp;
use report::strict;
use serde_json::{Value as Json, json};
use wire::jobs::{Job, State, Status};

use super::Order;

pub(super) struct Row {
    pub host: Text,
    pub job: Job,
}

pub struct Survey {
    order: Order,
    pub(super) rows: Vec<Row>,
    pub(super) troubles: Vec<(Text, LinkError)>,
    /// The ids and names that no host knows.
    unmatched: Vec<String>,
}

impl Survey {
    pub(super) fn new(order: Order, unmatched: Vec<String>) -> Self {
        Self { order, rows: Vec::new(), troubles: Vec::new(), unmatched }
    }

    pub fn table(&self) -> String {
        match self.order {
            Order::Logs(_) => return String::new(),
            Order::List if self.rows.is_empty() => return "No jobs.\n".into(),
            Order::Prune { .. } if self.rows.is_empty() => return "Nothing to prune.\n".into(),
            _ if self.rows.is_empty() => return "No running jobs.\n".into(),
            _ => {}
        }
        let heading = ["HOST", "JOB", "NAME", "STATE", "RC", "STARTED", "TIME", "TASK"];
        let lines: Vec<_> = [heading.map(String::from)]
            .into_iter()
            .chain(self.rows.iter().map(Row::cells))
            .collect();
        let widths: [usize; 8] = std::array::from_fn(|column| {
            lines.iter().map(|cells| cells[column].chars().count()).max().unwrap_or_default()
        });
        let line = |cells: &[String; 8]| {
            let mut padded = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
            format!("{}\n", padded.join("  ").trim_end())
        };
        lines.iter().map(line).collect()
    }

    pub fn json(&self) -> String {
        let line = |row: &Row| pycompat::json::dumps(&strict(&row.json(self.order)));
        format!("[{}]\n", self.rows.iter().map(line).join(",\n "))
    }

    /// For standard error.
    pub fn complaints(&self) -> Vec<String> {
        let troubles = self.troubles.iter().map(|(host, trouble)| format!("{host}: {trouble}"));
        let unmatched =
            self.unmatched.iter().map(|word| format!("No host or job is called '{word}'."));
        let remarks = self.rows.iter().filter_map(|row| {
            Some(format!("{}: {}: {}", row.host, row.job.id, self.remark(&row.job)?))
        });
        troubles.chain(unmatched).chain(remarks).map(|line| printable(&line, 2000)).collect()
    }

    pub fn exit(&self) -> Exit {
        let is_unreachable = |(_, trouble): &(_, _)| matches!(trouble, LinkError::Unreachable(..));
        let disappoints = |Row { job, .. }: &Row| {
            matches!(self.order, Order::Wait { .. })
                && (job.status.failed || job.status.is_running())
        };
        if self.troubles.iter().any(is_unreachable) {
            Exit::HostsUnreachable
        } else if self.troubles.is_empty()
            && self.unmatched.is_empty()
            && !self.rows.iter().any(disappoints)
        {
            Exit::Success
        } else {
            Exit::HostsFailed
        }
    }

    fn remark<'a>(&self, job: &'a Job) -> Option<&'a str> {
        match self.order {
            Order::Logs(_) if job.status.no_log => Some("its output is hidden by no_log"),
            Order::Logs(_) if job.output.truncated => Some("its output was cut at the limit"),
            Order::Wait { .. } if job.status.is_running() => Some("it still runs"),
            Order::Wait { .. } => reason(&job.status),
            _ => None,
        }
    }
}

impl Row {
    fn cells(&self) -> [String; 8] {
        let status = &self.job.status;
        let has_failed = status.state == State::Finished && status.failed;
        let cells = [
            Some(self.host.to_string()),
            Some(self.job.id.to_string()),
            name(status).map(String::from),
            Some(if has_failed { "finished (failed)".into() } else { status.state.to_string() }),
            rc(status).map(|rc| rc.to_string()),
            moment(status.started),
            seconds(status)
                .map(|all| format!("{}:{:02}:{:02}", all / 3600, all / 60 % 60, all % 60)),
            Some(status.task.clone()),
        ];
        cells.map(|cell| {
            cell.filter(|it| !it.is_empty()).map_or("-".into(), |it| printable(&it, 200))
        })
    }

    fn json(&self, order: Order) -> Json {
        let Job { id, path, status, result, output } = &self.job;
        let mut row = json!({
            "host": self.host.as_str(),
            "id": id,
            "name": name(status),
            "task": status.task,
            "state": status.state,
            "failed": status.failed,
            "reason": reason(status),
            "rc": rc(status),
            "started": moment(status.started),
            "ended": moment(status.ended),
            "limit": status.limit,
            "results_file": path,
        });
        match order {
            Order::Wait { .. } if status.state == State::Finished && !status.no_log => {
                let mut result = Value::map_from_json(result.clone());
                execute::note_secrets(&mut result);
                row["result"] = secrets::mask_value(&result.into()).to_json();
            }
            Order::Logs(_) | Order::Wait { .. } | Order::Kill if !status.no_log => {
                (row["stdout"], row["stderr"]) = (json!(output.stdout), json!(output.stderr));
            }
            _ => {}
        }
        row
    }
}

fn name(status: &Status) -> Option<&str> {
    status.name.as_deref().map(|name| if status.has_secret_name { "(hidden)" } else { name })
}

/// A module that declines may quote its arguments.
fn reason(status: &Status) -> Option<&str> {
    status.reason.as_deref().filter(|_| !(status.no_log && status.declined))
}

fn rc(status: &Status) -> Option<i64> {
    status.rc.filter(|_| !status.no_log)
}

fn seconds(status: &Status) -> Option<u64> {
    let now = || u64::try_from(Timestamp::now().as_second()).ok();
    Some(status.ended.or_else(now)?.saturating_sub(status.started?))
}

fn moment(seconds: Option<u64>) -> Option<String> {
    Some(Timestamp::from_second(seconds?.try_into().ok()?).ok()?.to_string())
}

/// A host's words get no control of the terminal.
fn printable(text: &str, most: usize) -> String {
    let text = pycompat::codec::shown(text);
    text.chars().map(|it| if it.is_control() { ' ' } else { it }).take(most).collect()
}
