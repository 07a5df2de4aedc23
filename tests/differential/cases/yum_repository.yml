cases:
  adds:
    task: {yum_repository: {reposdir: /case, name: a, description: A $releasever 100%, baseurl: "http://a/$basearch"}, diff: true}
  every_option:
    observe: cat -A b.repo; stat -c '%a %U' b.repo
    task: {yum_repository: {reposdir: /case, name: a, file: b, description: A, baseurl: [http://a, http://b], gpgkey: [file:///a, file:///b], exclude: [a*, b], includepkgs: "c,d", bandwidth: 1, cost: 2, countme: true, deltarpm_percentage: 3, enabled: false, enablegroups: true, failovermethod: priority, gpgcheck: true, include: i, ip_resolve: 4, metadata_expire: 6h, module_hotfixes: true, priority: 7, proxy: _none_, proxy_username: pu, repo_gpgcheck: false, retries: 8, s3_enabled: false, skip_if_unavailable: true, sslcacert: ca, sslclientcert: cc, sslverify: false, throttle: 9, timeout: 10, username: u, mode: "0640", owner: daemon}}
  aliases:
    observe: cat -A a.repo
    task: {yum_repository: {reposdir: /case, name: a, description: A, metalink: m, excludepkgs: a b, ca_cert: ca, client_cert: cc, client_key: ck, validate_certs: true}}
  secrets:
    observe: cat -A a.repo; stat -c %a a.repo
    task: {yum_repository: {reposdir: /case, name: a, description: A, mirrorlist: m, password: hunter22, proxy_password: hunter33, sslclientkey: /key}}
  empty_values:
    task: {yum_repository: {reposdir: /case, name: a, description: "", baseurl: u, gpgkey: [], exclude: "", proxy: ""}}
  keeps_the_others:
    given: &two printf '# note\n[z]\nName=Z\nbaseurl=a\n  b\n\n  c\n; x\nenabled:1\040# y\nempty=\n[a]\nname=old\ncost=1\n[b]\nz=1\na=%%(z)s\n' >a.repo; chmod 600 a.repo
    observe: &shown cat -A a.repo; stat -c %a a.repo
    task: {yum_repository: {reposdir: /case, name: a, description: A, baseurl: u}}
  spelled_otherwise:
    given: printf '# note\n[a]\nname=A\r\nbaseurl=u\n[b]\nname=b\n' >a.repo
    observe: *shown
    task: {yum_repository: {reposdir: /case, name: a, description: A, baseurl: u}}
  spelled_otherwise_and_alone:
    given: printf '# note\n[a]\nname=A\nbaseurl=u\n' >a.repo
    observe: *shown
    task: {yum_repository: {reposdir: /case, name: a, description: A, baseurl: u, mode: "0600"}}
  removes:
    given: *two
    observe: *shown
    task: {yum_repository: {reposdir: /case, name: b, file: a, state: absent}}
  removes_the_file:
    given: printf '[a]\nname=A\n' >a.repo
    task: {yum_repository: {reposdir: /case, name: a, state: absent, mode: "0600"}}
  through_a_link:
    given: printf '[a]\nname=A\n' >b; ln -s b a.repo
    task: {yum_repository: {reposdir: /case, name: a, description: A, baseurl: u}}
  needs_a_url:
    task: {yum_repository: {reposdir: /case, name: a, description: A}}
  needs_a_description:
    task: {yum_repository: {reposdir: /case, name: a, baseurl: u}}
  needs_the_folder:
    task: {yum_repository: {reposdir: /case/none, name: a, description: A, baseurl: u}}
  shared_defaults:
    given: printf '[DEFAULT]\nenabled=1\n' >a.repo
    task: {yum_repository: {reposdir: /case, name: a, description: A, baseurl: u}}
    declined: DEFAULT
