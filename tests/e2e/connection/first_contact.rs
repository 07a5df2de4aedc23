//! What it takes to bring the agent to a host that has none.

use std::fs;

use super::{AGENT_SHA256, check, folder_of};
use crate::support::Sshd;

/// The share of the agent's size that a first task under become sends to the host.
fn share_sent(setup: &str) -> f64 {
    let sshd = Sshd::machine(setup);
    let variables = "ansible_become=true ansible_ssh_executable=./ssh";
    let folder = folder_of(&sshd, &["ssh"], &[("web", variables, "I am root.")]).script(
        "ssh",
        "#!/bin/bash\ncase $* in *u_choose*) exec ssh \"$@\" < <(exec tee -a sent 2>&-);; esac\nexec ssh \"$@\"",
    );
    check(&folder);
    let agent = fs::read(env!("UNDERSTUDY_AGENT_PATH")).unwrap();
    for cache in ["/home/tester/.cache", "/var/cache"] {
        let copy = sshd.inside(&format!("{cache}/understudy/agent-{AGENT_SHA256}"));
        assert!(fs::read(copy).unwrap() == agent, "{cache}");
    }
    fs::metadata(folder.path("sent")).unwrap().len() as f64 / agent.len() as f64
}

/// Shell text after which the login, and not sudo, finds this script under a program's name.
pub fn replacing(program: &str, script: &str) -> String {
    format!(
        "mkdir /run/bin; printf '#!/bin/sh\\n{script}\\n' >/run/bin/{program}; chmod 755 /run/bin/*
         echo 'SetEnv PATH=/run/bin:/usr/bin:/bin' >>/run/machine/sshd_config"
    )
}

#[test]
fn less_than_half_is_sent_for_the_login_and_the_become_user_together() {
    let share = share_sent("");
    assert!((0.1..0.5).contains(&share), "{share}");
}

#[test]
fn a_host_without_a_working_gzip_gets_the_agent_as_it_is() {
    let share = share_sent(&replacing("gzip", "exit 127"));
    assert!((1.0..1.1).contains(&share), "{share}");
}
