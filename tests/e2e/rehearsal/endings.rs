//! A stage goes with whatever is killed, and its host then goes no further.

use std::collections::HashMap;
use std::iter::successors;

use rustix::process::Signal;

use super::start;
use crate::support::{Process, Sshd, processes, wait_until};

const TASKS: &str = "
- {shell: 'setsid sleep 4001 >/dev/null 2>&1 & touch /etc/early'}
- {command: sleep 4002, ignore_errors: true, ignore_unreachable: true}
- {meta: reset_connection}
- {raw: touch /etc/late, ignore_errors: true, ignore_unreachable: true}
- {command: touch /etc/late, ignore_errors: true}
";

/// The agents and what they have started. A stage's are in a namespace below the machine's.
fn ours(sshd: &Sshd) -> Vec<Process> {
    let all: HashMap<_, _> = processes().map(|it| (it.pid, it)).collect();
    let is_within = |process: &&Process| {
        successors(Some(*process), |it| all.get(&it.parent)).any(|it| sshd.contains(it.pid))
    };
    let has_our_name = |it: &&Process| ["sleep", "exe", "understudy-link"].contains(&&*it.name);
    all.values().filter(has_our_name).filter(is_within).cloned().collect()
}

#[test]
fn the_stage_goes_with_the_controller_the_login_the_holder_or_its_first_process() {
    let sshd = Sshd::machine("");
    let folder = sshd.folder(&["web"]);
    let mounts = sshd.shell("cat /proc/mounts");
    for victim in ["controller", "login", "holder", "first process"] {
        let rehearsal = start(&folder, TASKS, &[]);
        let find =
            |text: &str| ours(&sshd).into_iter().find(|it| it.read("cmdline").contains(text));
        wait_until("the task runs", || find("4002").is_some());
        let (first, daemon) = (find("set-stage").unwrap(), find("4001").unwrap());
        let login = || ours(&sshd).into_iter().find(|it| sshd.contains(it.pid) && it.uid != 0);
        match victim {
            "controller" => rehearsal.signal(Signal::KILL),
            "login" => login().unwrap().signal(Signal::KILL).unwrap(),
            "holder" => {
                processes().find(|it| it.pid == first.parent).unwrap().signal(Signal::KILL).unwrap()
            }
            _ => first.signal(Signal::KILL).unwrap(),
        }
        let outcome = rehearsal.finish();
        if victim != "controller" {
            outcome.exits_with(4).says("The stage was lost").says("changed=1 ");
        }
        wait_until("all is gone", || ours(&sshd).is_empty() && daemon.read("cmdline").is_empty());
        assert_eq!(
            sshd.shell("ls /etc | grep -x 'early\\|late'; cat /proc/mounts"),
            mounts,
            "{victim}"
        );
    }
}

#[test]
fn past_its_cap_the_host_fails_whatever_is_ignored() {
    let sshd = Sshd::machine("");
    let folder = sshd.folder(&["web"]).env("UNDERSTUDY_STAGE_MB", "60");
    for filling in ["head -c 99M /dev/zero >/etc/big || true", "fallocate -l 99M /etc/big"] {
        let tasks = format!("- {{shell: '{filling}', ignore_errors: true}}");
        let outcome = start(&folder, &tasks, &[]).finish().exits_with(2);
        outcome.says("its cap of 60 MB").says("UNDERSTUDY_STAGE_MB");
    }
    let folder = folder.env("UNDERSTUDY_STAGE_MB", "0");
    start(&folder, "- ping:", &[]).finish().exits_with(1).says("at least 1");
}
