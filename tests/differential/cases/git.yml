setup: |
  export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
  git config --global user.name n; git config --global user.email n@example.org
  git config --global protocol.file.allow always; git config --global advice.detachedHead false
  commit() { echo $1 >file; git add -A; git commit -qm $1; }
  git init -qb main /source/repo; cd /source/repo
  commit one; git tag -a -m first v1; git branch old; commit two; git tag light
  git checkout -qb side; commit three; git update-ref refs/pull/1 HEAD; git checkout -q main
  git clone -q . ../mirror
  git init -qb main ../parent; cd ../parent; git submodule -q add /source/repo sub; commit top
cases:
  clones:
    task: {git: {repo: /source/repo, dest: /case/a/r}, diff: true}
  a_branch:
    task: {git: {repo: /source/repo, dest: /case/r, version: side, remote: up, umask: "0077"}}
    observe: &head cd r 2>/dev/null && git status -sb && git for-each-ref --format='%(refname)' && git log --format=%s && stat -c %a file && git remote -v
  a_tag:
    task: {git: {repo: /source/repo, dest: /case/r, version: v1}}
    observe: *head
  a_shallow_branch:
    task: {git: {repo: /source/repo, dest: /case/r, version: side, depth: 1}}
    observe: *head
  a_shallow_head:
    task: {git: {repo: /source/repo, dest: /case/r, depth: 1}}
    observe: *head
  a_single_branch:
    task: {git: {repo: /source/repo, dest: /case/r, version: old, single_branch: true}}
    observe: *head
  a_refspec:
    recorded_with: "2.19" # Later releases fail in check mode alone.
    task: {git: {repo: /source/repo, dest: /case/r, version: pr, refspec: "+refs/pull/1:refs/heads/pr"}}
    varies: [cmd, msg]
    observe: *head
  updates:
    given: &behind git clone -q file:///source/repo r; git -C r reset -q --hard v1
    task: {git: {repo: /source/repo, dest: /case/r}, diff: true}
    observe: *head
  keeps_local_commits:
    given: git clone -q file:///source/repo r; git -C r -c user.name=a -c user.email=a@b commit -q --allow-empty -m own
    task: {git: {repo: /source/repo, dest: /case/r, version: main}}
    observe: git -C r log -1 --format=%s
    varies: [before, after]
  switches_to_a_tag:
    given: *behind
    task: {git: {repo: /source/repo, dest: /case/r, version: light}}
    observe: *head
  switches_a_shallow_branch:
    given: git clone -q --depth 1 file:///source/repo r
    task: {git: {repo: /source/repo, dest: /case/r, version: side, depth: 1}}
    observe: *head
  leaves_a_detached_head:
    given: git clone -q file:///source/repo r; git -C r checkout -q v1
    task: {git: {repo: /source/repo, dest: /case/r}}
    observe: *head
  does_not_update:
    given: *behind
    task: {git: {repo: /source/repo, dest: /case/r, update: false}}
  does_not_clone:
    task: {git: {repo: /source/repo, clone: false, version: v1}}
  local_changes:
    given: &edited git clone -q file:///source/repo r; echo edit >r/file
    task: {git: {repo: /source/repo, dest: /case/r}}
  discards_local_changes:
    given: *edited
    task: {git: {repo: /source/repo, dest: /case/r, force: true}}
  another_url:
    given: git clone -q file:///source/repo r
    task: {git: {repo: /source/mirror, dest: /case/r}}
    observe: *head
  unknown_version:
    task: {git: {repo: /source/repo, dest: /case/r, version: none}}
    varies: [cmd, rc, stderr, stderr_lines]
  unknown_repository:
    task: {git: {repo: /source/none, dest: /case/r}}
    varies: [cmd]
  no_destination:
    task: {git: {repo: /source/repo}}
  bare:
    task: {git: {repo: /source/repo, dest: /case/r, bare: true}}
    observe: git -C r for-each-ref 2>/dev/null
  submodules:
    task: {git: {repo: /source/parent, dest: /case/r}}
  missing_submodules:
    given: git clone -q file:///source/parent r
    task: {git: {repo: /source/parent, dest: /case/r}}
  separate_git_folder:
    task: {git: {repo: /source/repo, dest: /case/r, separate_git_dir: /case/g}}
    observe: cat r/.git 2>/dev/null
  archive:
    task: {git: {repo: /source/repo, dest: /case/r, archive: /case/a.tar, archive_prefix: p/}}
    observe: tar -tf a.tar 2>/dev/null
  unsigned_commit:
    task: {git: {repo: /source/repo, dest: /case/r, version: main, verify_commit: true}}
  trailing_slash:
    given: git clone -q file:///source/repo r
    task: {git: {repo: "file:///source/repo/", dest: /case/r}}
    observe: *head
  archive_under_a_umask:
    given: echo old >a.tar
    task: {git: {repo: /source/repo, dest: /case/r, archive: /case/a.tar, umask: "027"}}
    observe: stat -c %a a.tar
