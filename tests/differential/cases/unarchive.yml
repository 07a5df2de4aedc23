setup: |
  mkdir -p /source/top/sub; cd /source; echo a >top/a; echo b >top/sub/bé; ln -s a top/link; chmod 750 top/a
  find top -exec touch -h -d 2020-01-01 {} +
  tar --sort=name -cf a.tar top; gzip -nk a.tar; echo text >text
  /usr/bin/python3 -m zipfile -c a.zip top
  $HARNESS/server.py
cases:
  tar:
    task: {unarchive: {src: /source/a.tar, dest: /case, list_files: true}}
  compressed_tar_with_attributes:
    task: {unarchive: {src: /source/a.tar.gz, dest: /case, remote_src: true, owner: daemon, group: bin, mode: "u+rwX,go="}}
  over_a_changed_file:
    given: tar -xf /source/a.tar; echo other >top/a
    task: {unarchive: {src: /source/a.tar.gz, dest: /case, copy: false}, diff: true}
  keeps_newer_files:
    given: tar -xf /source/a.tar; echo other >top/a
    task: {unarchive: {src: /source/a.tar.gz, dest: /case, remote_src: true, keep_newer: true}}
    varies: [err]
  stripped:
    task: {unarchive: {src: /source/a.tar.gz, dest: /case, remote_src: true, extra_opts: [--strip-components=1], list_files: true, owner: daemon}}
  excluded:
    task: {unarchive: {src: /source/a.tar, dest: /case, remote_src: true, exclude: ["top/s*"], list_files: true}}
  included:
    task: {unarchive: {src: /source/a.tar, dest: /case, remote_src: true, include: [top/sub/bé], list_files: true, owner: daemon}}
  creates:
    task: {unarchive: {src: /source/a.tar, dest: /case, creates: /case/top}}
  downloaded:
    task: {unarchive: {src: "http://localhost:8000/a.tar.gz", dest: /case, remote_src: true}}
  not_downloaded:
    task: {unarchive: {src: "http://localhost:8000/none.tar", dest: /case, remote_src: true}}
  zip:
    task: {unarchive: {src: /source/a.zip, dest: /case, remote_src: true, list_files: true}}
  zip_with_attributes:
    task: {unarchive: {src: /source/a.zip, dest: /case, remote_src: true, owner: daemon, mode: "0700", exclude: [top/link]}}
  zip_over_a_changed_file:
    given: unzip -q /source/a.zip; echo z >top/a; touch -d 2020-01-01 top/a; chmod 600 top/link
    task: {unarchive: {src: /source/a.zip, dest: /case, remote_src: true}, diff: true}
  not_an_archive:
    task: {unarchive: {src: /source/text, dest: /case, remote_src: true}}
    varies: [msg]
  missing_source:
    task: {unarchive: {src: /source/none, dest: /case, remote_src: true}}
  missing_destination:
    task: {unarchive: {src: /source/a.tar, dest: /case/none}}
