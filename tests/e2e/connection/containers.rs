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
other ansible_connection=winrm expected="connection plugin 'winrm' was not found"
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
