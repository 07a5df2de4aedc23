//! The login in a URL is in no argument list.

use std::process::Command;

use super::Web;
use crate::bridge::python;
use crate::support::Folder;

const LOGIN: &str = "ann:sesame%2F%23'$x";

#[track_caller]
fn shell(folder: &Folder, script: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder.root()).env("HOME", folder.root());
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn neither_git_nor_its_children_are_given_a_login() {
    let folder = Folder::new();
    let trace = folder.path("trace").display().to_string();
    let web = Web::start(folder.env("GIT_TRACE", trace));
    shell(
        &web.folder,
        "git config --global user.name n; git config --global user.email n@example.org
         publish() { git add -A; git commit -qm one; git clone -q --bare . ../private/$1; git -C ../private/$1 update-server-info; }
         git init -q sub; (cd sub; echo deep >file; publish sub)
         git init -q top; (cd top; git -c protocol.file.allow=always submodule -q add ../sub; publish top)
         git config --global credential.helper '!echo username=bob; echo password=stale; :'",
    );
    let tasks = format!(
        r#"
- git: {{repo: "http://{{{{ item.0 }}}}@localhost:{{{{ ports.plain }}}}/private/top{{{{ item.1 }}}}", dest: work}}
  loop: [["{LOGIN}", ""], ["{LOGIN}", /], ["%61nn:sesame%2F%23'$x", ""]]
  register: runs
- assert: {{that: "runs.results | map(attribute='changed') == [true, false, true]"}}
- file: {{path: .gitconfig, state: absent}}
- git: {{repo: "http://sesame-token@localhost:{{{{ ports.plain }}}}/private/top", dest: by-token}}
"#
    );
    web.play(&tasks).succeeds();
    assert_eq!(web.folder.read("work/sub/file"), "deep\n");
    assert_eq!(web.folder.read("by-token/sub/file"), "deep\n");
    let trace = web.folder.read("trace");
    assert!(trace.contains("remote-http") && !trace.contains("sesame"), "{trace}");
    shell(&web.folder, "cd work; GIT_TERMINAL_PROMPT=0 git pull --recurse-submodules");
}

#[test]
fn pip_is_given_no_login_as_an_argument() {
    let pip = format!("#!/bin/sh\necho \"$@\" >>$HOME/arguments; exec {} -m pip \"$@\"", python());
    let web = Web::start(Folder::new().script("pip", &pip));
    shell(
        &web.folder,
        r#"for name in a b c d; do
            info=$name-1.dist-info; mkdir -p $info private/$name/$name; touch $info/RECORD
            printf 'Metadata-Version: 2.1\nName: %s\nVersion: 1\n' $name >$info/METADATA
            printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >$info/WHEEL
            python3 -m zipfile -c private/$name/$name/$name-1-py3-none-any.whl $info
          done
          git init -q source; cd source; cp ../private/d/d/*.whl .
          printf '[build-system]\nrequires = []\nbuild-backend = "ready"\nbackend-path = ["."]' >pyproject.toml
          echo 'import shutil; build_wheel = lambda to, *_, name="d-1-py3-none-any.whl", **__: shutil.copy(name, to) and name' >ready.py
          git add -A; git -c user.name=n -c user.email=n@example.org commit -qm one
          git clone -q --bare . ../private/git; git -C ../private/git update-server-info"#,
    );
    let tasks = r#"
- pip:
    name: [a, b, "{{ url }}/c/c/c-1-py3-none-any.whl", "git+{{ url }}/git"]
    extra_args: -i {{ url }}/a --extra-index={{ url }}/b --target {{ playbook_dir }}/site
    executable: "{{ playbook_dir }}/pip"
  vars: {url: "http://ann:sesame%2F%23%27%24x@localhost:{{ ports.plain }}/private"}
  environment: {PIP_CONFIG_FILE: /dev/null, PIP_DISABLE_PIP_VERSION_CHECK: "1", GIT_TRACE: "{{ playbook_dir }}/arguments"}
"#;
    web.play(tasks).succeeds().says("Successfully installed a-1 b-1 c-1 d-1").never_says("sesame");
    let arguments = web.folder.read("arguments");
    assert!(arguments.contains("remote-http") && !arguments.contains("sesame"), "{arguments}");
}
