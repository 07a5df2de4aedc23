setup: usermod -d /case daemon
cases:
  authorizes:
    task: {ansible.posix.authorized_key: {user: daemon, key: &one ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP one}, diff: true}
  changes_options_and_comment:
    given: &both |
      mkdir .ssh; cat >.ssh/authorized_keys <<END
      # note
      no-pty ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP one
      ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAJYCuUjg/6/tEEIrE2Vm0q0BmiGBqjuEBVvR/gwPO74
      END
    task: {authorized_key: {user: daemon, key: *one, key_options: 'from="a,b",command="x y",no-pty', comment: new}}
  exclusive:
    given: *both
    task: {authorized_key: {user: daemon, key: &two ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAJYCuUjg/6/tEEIrE2Vm0q0BmiGBqjuEBVvR/gwPO74, exclusive: true}}
  revokes:
    given: *both
    task: {authorized_key: {user: daemon, key: *one, state: absent}}
  own_path:
    task: {authorized_key: {user: daemon, key: *one, path: /case/keys, manage_dir: false}}
  invalid_key:
    task: {authorized_key: {user: daemon, key: nonsense}}
  unknown_user:
    task: {authorized_key: {user: none, key: *one}}
  adds_a_host:
    task: {known_hosts: {name: Web, path: /case/hosts, key: &web web ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP}, diff: true}
  replaces_a_host_key:
    given: &hosts printf 'web,other ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAJYCuUjg/6/tEEIrE2Vm0q0BmiGBqjuEBVvR/gwPO74\nlast ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAJYCuUjg/6/tEEIrE2Vm0q0BmiGBqjuEBVvR/gwPO74\n' >hosts
    task: {known_hosts: {name: web, path: /case/hosts, key: *web}, diff: true}
  adds_the_keys_that_a_scan_has_found:
    task: &scan
      known_hosts:
        name: web
        path: /case/hosts
        key: |
          web ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP
          web ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBFsgEnWfpptRQ7o/cRdNSBcGapmo66rzfCq3kgrXJsp43VIwjaI2Syo0FdgmZoFqFxcL2tf3XzlMP1bj0FeRw+w=
  adds_the_second_key_of_a_scan:
    given: echo 'web ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP' >hosts
    task: *scan
    observe: cut -d' ' -f2 hosts | xargs
    varies: [diff, size]
    ours:
      check: {result: {changed: true}}
      first: {result: {changed: true}, state: [ssh-ed25519 ecdsa-sha2-nistp256]}
      second: {state: [ssh-ed25519 ecdsa-sha2-nistp256]}
  finds_a_hashed_host:
    given: echo 'web ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlMSXzOKOjKUqPPM+0rEyE02N+idnnuBLkV4KnOf2cP' >hosts; ssh-keygen -Hf hosts 2>&1
    task: {known_hosts: {name: web, path: /case/hosts, key: *web}}
    observe: cut -d' ' -f2- hosts
    varies: [diff]
  hashes_a_host:
    task: {known_hosts: {name: web, path: /case/hosts, key: *web, hash_host: true}}
    observe: cut -c1-3 hosts; ssh-keygen -F web -f hosts | cut -d' ' -f2-
    varies: [diff]
  forgets_a_host:
    given: *hosts
    task: {known_hosts: {name: web, path: /case/hosts, state: absent}}
    varies: [diff]
  key_of_another_host:
    task: {known_hosts: {name: other, path: /case/hosts, key: *web}}
