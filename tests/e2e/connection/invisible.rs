//! A task sees what it would see if each task had a login and a sudo of its own.

use super::{require, seeded_machine};
use crate::support::Sshd;

#[test]
fn a_task_sees_what_earlier_tasks_did_to_its_surroundings() {
    let sshd = seeded_machine(
        "account shaped /bin/bash; echo 'shaped ALL=(ALL) NOPASSWD: ALL' >>/etc/sudoers",
        "shaped root",
    );
    let folder = sshd.folder(&["web ansible_user=shaped"]);
    folder.play(include_str!("surroundings.yml"), ["--queue"]).succeeds();
}

#[test]
fn a_login_that_cannot_be_made_again_carries_on() {
    let sshd = seeded_machine("", "tester");
    let play = "
- hosts: all
  gather_facts: false
  tasks:
    - shell: sudo rm /run/machine/user_key.pub; touch ~/.bashrc
    - ping:
    - ping:";
    sshd.folder(&["web ansible_ssh_args="]).play(play, []).succeeds();
}

#[test]
fn a_become_users_home_stays_empty_and_free_whatever_its_shell() {
    require("/usr/bin/fish", "fish");
    require("/usr/bin/tcsh", "tcsh");
    let sshd = Sshd::machine(
        "account angler /usr/bin/fish; account csh /usr/bin/tcsh; account service
         mount -t tmpfs -o uid=$uid,mode=700 volume /home/service",
    );
    let play = "
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - {command: id -un, become_user: '{{ item }}', become_flags: -i, loop: [angler, csh]}
    - {command: pwd, become_user: service, register: place}
    - find: {paths: [/home/service, /root], file_type: any, hidden: true}
      register: left
    - assert: {that: [place.stdout == '/home/service', left.matched == 0]}
    - {ping: , become_user: service, become_flags: -i}
    - raw: umount /home/service
    - {ping: , become_user: angler}
    - {command: userdel angler, async: 60, poll: 1}
    - {ping: , become_user: csh}
    - raw: userdel csh";
    sshd.folder(&["web ansible_remote_tmp=~/.ansible/tmp"]).play(play, []).succeeds();
}
