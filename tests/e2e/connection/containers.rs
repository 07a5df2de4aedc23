//! `docker` and `podman`. A script stands in for each: it notes its arguments and runs the command.

use super::check;
use crate::support::Folder;

const PROGRAM: &str = r#"#!/bin/sh
words=
while [ "$1" != /bin/sh ]; do words="$words $1"; shift; done
case $words in *absent) echo 'No such container: absent' >&2; exit 1;; esac
WORDS="${0##*/}$words." exec "$@"
"#;

#[test]
fn commands_go_through_exec() {
    let hosts = r#"
box ansible_connection=docker expected="docker exec -i box."
named ansible_connection=community.docker.docker ansible_host=db ansible_user=app ansible_docker_extra_args="--context far" ansible_docker_working_dir=/srv expected="docker --context far exec -i --workdir=/srv -u app db."
pod ansible_connection=containers.podman.podman expected="podman exec -i pod."
absent ansible_connection=docker expected="No such container: absent"
option ansible_connection=podman ansible_host=--privileged expected="not a valid container name"
other ansible_connection=winrm expected="connection plugin 'winrm' cannot start the agent"
[all:vars]
command=echo $WORDS
"#;
    let folder = Folder::new()
        .file("hosts", hosts)
        .script("bin/docker", PROGRAM)
        .script("bin/podman", PROGRAM);
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    check(&folder.env("PATH", path));
}

#[test]
fn variables_reach_the_container_and_no_argument_list() {
    let play = r#"
- hosts: all
  gather_facts: false
  vars:
    ansible_docker_extra_env: {TOKEN: "it's\n$secret \\", DOCKER_HOST: inner}
    show: printf '%s|' "$TOKEN" "$DOCKER_HOST" "$WORDS"
    expected: "it's\n$secret \\|inner|docker exec -i box.|"
  tasks:
    - {shell: "{{ show }}", register: seen, failed_when: seen.stdout != expected}
    - {raw: "{{ show }}", register: seen, failed_when: seen.stdout != expected}"#;
    with_docker(PROGRAM).play(play, []).succeeds();
}

#[test]
fn raw_ends_when_the_container_stops_answering() {
    let folder = with_docker("#!/bin/sh\nexec sleep 600").env("UNDERSTUDY_SILENCE_LIMIT", "0.5");
    let play = "- {hosts: all, gather_facts: false, tasks: [raw: id]}";
    folder.play(play, []).exits_with(4).says("stopped answering");
}

fn with_docker(program: &str) -> Folder {
    let folder = Folder::new().file("hosts", "box ansible_connection=docker");
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    folder.script("bin/docker", program).env("PATH", path)
}
