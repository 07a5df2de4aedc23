//! `understudy rehearse`: what it says, and how its stage ends. `tests/cases/rehearse` tries the fence.

mod endings;

use serde_json::{Value, json};

use crate::support::{Folder, Running, Sshd};

const SETUP: &str = "mkdir -p /etc/shop/old /etc/shop/moved
echo 'port = 80' >/etc/shop/shop.conf
echo gone >/etc/shop/old/file
echo kept >/etc/shop/moved/file
touch /etc/shop/same";

fn start(folder: &Folder, tasks: &str, flags: &[&str]) -> Running {
    folder.write("tasks.yml", tasks);
    let play =
        "- {hosts: all, become: true, gather_facts: false, tasks: [import_tasks: tasks.yml]}";
    folder.write("play.yml", play);
    folder.start(["rehearse", "-i", "hosts", "play.yml"].iter().chain(flags))
}

#[test]
fn every_change_is_shown_on_the_screen_in_the_events_and_on_the_page() {
    let sshd = Sshd::machine(SETUP);
    let folder = sshd.folder(&["web"]).env("UNDERSTUDY_STAGE_MB", "200");
    let tasks = "
- {name: Add a user, user: {name: shop, uid: 4000, shell: /bin/sh, create_home: false, group: tester}}
- name: Rearrange
  shell: |
    cd /etc/shop; umask 022
    sed -i s/80/8080/ shop.conf; chown shop shop.conf; chmod 640 shop.conf
    rm -r old; ln -s /etc old; mv moved renamed; touch same; printf 'a\\0' >binary
    echo noise >/var/log/shop.log
- {name: Look for a process, command: pgrep sshd, failed_when: false}
- {name: Go on, ping: }
";
    let flags = ["--exit-code", "--events", "events", "--report", "page.html"];
    let mut outcome = start(&folder, tasks, &flags).finish().exits_with(3);
    let is_of_accounts = |entry: &&str| {
        ["/etc/passwd", "/etc/sub", "not listed"].iter().any(|it| entry.contains(it))
    };
    let entries = outcome.stdout.replace("\n  ", "\n\0  ").replace("\nUsers", "\n\0Users");
    outcome.stdout = entries.split('\0').filter(|entry| !is_of_accounts(entry)).collect();
    insta::assert_snapshot!(outcome);
    assert_eq!(sshd.shell("cat /etc/shop/shop.conf /etc/shop/old/file"), "port = 80\ngone");

    let events = folder.read("events");
    let events: Vec<Value> =
        events.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts =
        events.iter().filter(|it| it["event"] == "host_finished").map(|it| &it["rehearsal"]);
    assert_eq!(
        verdicts.map(|it| it["uncertain"].clone()).collect::<Value>(),
        json!([false, false, true, true])
    );
    let forecast = events.last().unwrap();
    let files = forecast["files"].as_array().unwrap();
    let file = files.iter().find(|it| it["path"] == "/etc/shop/shop.conf").unwrap();
    assert_eq!(file["diff"], "@@ -1 +1 @@\n-port = 80\n+port = 8080\n");
    assert_eq!(
        (&forecast["users"][0]["name"], &forecast["not_listed"]["logs"]),
        (&json!("shop"), &json!(1))
    );
    assert!(folder.read("page.html").contains("<ins>+port = 8080</ins>"));
}

#[test]
fn what_a_task_hides_stays_hidden_and_nothing_is_kept() {
    let sshd = Sshd::machine("mkdir /etc/a /etc/b; echo hush-a >/etc/a/in; echo hush-b >/etc/b/in");
    let folder = sshd.folder(&["web"]).file("password", "x").file("vault.yml", "token: hush-vault");
    let folder = folder
        .env("ANSIBLE_CACHE_PLUGIN", "jsonfile")
        .env("ANSIBLE_CACHE_PLUGIN_CONNECTION", "facts");
    folder.run(["vault", "encrypt", "--vault-password-file", "password", "vault.yml"]).succeeds();
    let tasks = "
- shell: echo plain-before >/etc/before
- {shell: 'echo hush-{{ 1 }} >/etc/one; echo hush-{{ 2 }} >/etc/two', no_log: true}
- shell: echo more >>/etc/one; mv /etc/two /etc/moved; echo plain-after >/etc/after
- {copy: {content: hush-3, dest: /etc/three}, diff: false}
- {raw: echo hush-4 >/etc/four, no_log: true}
- {sysctl: {name: kernel.domainname, value: hush-5, sysctl_file: /etc/five}, no_log: true}
- shell: echo token={{ token }} >/etc/six
  changed_when: false
- user: {name: tester, password: $6$hush-7}
- shell: cp /etc/shadow /etc/shadow.old; cp /etc/shadow /etc/accounts
- {shell: rm -r /etc/a /etc/b; mkdir /etc/b, no_log: true}
- {copy: {content: \"# heading\\nhush-8\\nend\\n\", dest: /run/eight}, no_log: true}
- shell: grep hush /run/eight >/etc/extract; umask 077; printf 'hush%s9' - >/etc/private
- shell: mv /run/eight /etc/eight; sed -i s/end/later/ /etc/eight
- file: {path: /etc/understudy-1.0, state: directory}
- copy: {content: \"# heading\\nplain-beside\\n\", dest: /etc/understudy-1.0/file}
- setup: {gather_subset: '!all,!min'}
";
    let flags =
        ["-e@vault.yml", "--vault-password-file=password", "--events=events", "--report=page.html"];
    let outcome = start(&folder, tasks, &flags).finish().succeeds();
    for text in [outcome.to_string(), folder.read("events"), folder.read("page.html")] {
        assert!(!text.contains("hush-"), "{text}");
        assert!(
            ["+plain-before", "+plain-after", "+plain-beside", "+token=", "/etc/moved"]
                .iter()
                .all(|it| text.contains(it)),
            "{text}"
        );
    }
    assert!(!folder.path("facts/web").exists() && !folder.path("facts/s1_web").exists());
    folder.run(["runs"]).never_says("play.yml");
    let private = "- shell: umask 077; echo asked-for >/etc/private";
    start(&folder, private, &["--diff"]).finish().succeeds().says("+asked-for");
}

#[test]
fn the_exit_code_tells_of_drift() {
    let sshd = Sshd::machine(SETUP);
    let folder = sshd.folder(&["web"]);
    let converged = "- lineinfile: {path: /etc/shop/shop.conf, line: port = 80}";
    start(&folder, converged, &["--exit-code"]).finish().succeeds().says("Nothing changed");
    let check = ["run", "-i", "hosts", "play.yml", "--exit-code", "--check"];
    folder.run(check).succeeds();
    let quiet = "- {shell: echo >/etc/shop/new, changed_when: false}";
    start(&folder, quiet, &["--exit-code"]).finish().exits_with(3);
    folder.write("tasks.yml", converged.replace("80", "81"));
    folder.run(check).exits_with(3);
    folder.run(&check[..5]).exits_with(1).says("add --check");
    start(&folder, "- shell: echo >/etc/shop/new; false", &["--exit-code"]).finish().exits_with(2);
}
