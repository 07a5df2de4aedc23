# This sysctl only notes what it is told, since the kernel is shared with the machine.
setup: |
  rm -f /usr/sbin/sysctl /sbin/sysctl; cat >/usr/sbin/sysctl <<'END'
  #!/bin/sh
  case "$*" in *-n*) cat /proc/sys/kernel/ostype ;; *) echo "$*" >>/case/calls ;; esac
  END
  chmod +x /usr/sbin/sysctl; mkdir /points
cases:
  sysctl_adds:
    task: {ansible.posix.sysctl: {name: kernel.ostype, value: true, sysctl_file: /case/conf, sysctl_set: true}}
  sysctl_changes:
    given: &conf printf '# note\n\n a.b = 1\nkernel.ostype = old\na.b=2\n' >conf
    task: {sysctl: {name: kernel.ostype, value: Linux, sysctl_file: /case/conf, ignoreerrors: true}}
  sysctl_differs_only_in_the_kernel:
    given: echo kernel.ostype=new >conf
    task: {sysctl: {name: kernel.ostype, value: new, sysctl_file: /case/conf}}
  sysctl_removes:
    given: *conf
    task: {sysctl: {name: kernel.ostype, state: absent, sysctl_file: /case/conf, reload: false}}
  sysctl_without_a_value:
    task: {sysctl: {name: a.b}}
  mount_adds_an_entry:
    given: &fstab printf '# note\nnone  /case/old  tmpfs  defaults\n' >fstab
    task: {ansible.posix.mount: {path: /case/a b, src: none, fstype: tmpfs, state: present, boot: false, fstab: /case/fstab}}
  mount_changes_an_entry:
    given: *fstab
    task: {mount: {path: /case/old, src: none, fstype: tmpfs, opts: ro, passno: 2, state: present, fstab: /case/fstab, backup: true}}
  mount_needs_a_source:
    given: *fstab
    task: {mount: {path: /case/old, src: null, fstype: tmpfs, state: present, fstab: /case/fstab}}
    varies: [msg, exception]
  mount_with_a_comment_against_its_number:
    given: echo 'none /case/old tmpfs defaults 0 0#note' >fstab
    task: {mount: {path: /case/old, src: none, fstype: tmpfs, state: present, fstab: /case/fstab}}
  mount_adds_swap:
    given: echo '/one none swap sw 0 0' >fstab
    task: {mount: {path: none, src: /two, fstype: swap, opts: sw, state: present, fstab: /case/fstab}}
  mounts:
    task: {mount: {path: /points/a/b, src: none, fstype: tmpfs, opts: size=1m, state: mounted, fstab: /case/fstab}}
    observe: cat fstab; findmnt -rno TARGET,FSTYPE,SIZE | grep ^/points; find /points -mindepth 1 | sort
  binds_another_folder:
    given: mkdir -p /binds/point /binds/old/o /binds/new/n; mount --bind /binds/old /binds/point; echo '/binds/old /binds/point none bind 0 0' >fstab
    task: {mount: {path: /binds/point, src: /binds/new, fstype: none, opts: bind, state: mounted, fstab: /case/fstab}}
    observe: cat fstab; ls /binds/point
    # Ansible does not know this mount again, and makes another on top of it.
    ours: {second: {result: {changed: false}}}
  failed_mount_is_undone:
    given: *fstab
    task: {mount: {path: /case/new, src: none, fstype: unknown, state: mounted, fstab: /case/fstab}}
    varies: [msg]
  mount_removed:
    given: mkdir /points/c; mount -t tmpfs -o size=1m none /points/c; echo 'none /points/c tmpfs defaults 0 0' >fstab
    task: {mount: {path: /points/c, state: absent, fstab: /case/fstab}}
    observe: cat fstab; ls /points | grep c
  unmounts:
    given: mkdir /points/d; mount -t tmpfs none /points/d; touch /points/d/inside
    task: {mount: {path: /points/d, state: unmounted, fstab: /case/fstab}}
    observe: ls /points/d
  mounts_for_now:
    task: {mount: {path: /points/e, src: none, fstype: tmpfs, opts: size=2m, state: ephemeral}}
    observe: findmnt -rno SIZE /points/e
  hostname_behind_a_blank_line:
    given: printf '\nold\n' >/etc/hostname; hostname old
    task: {hostname: {name: old, use: alpine}}
    observe: cat /etc/hostname
    varies: [ansible_fqdn, ansible_domain]
  hostname:
    given: echo old >/etc/hostname; hostname old
    task: {hostname: {name: new.example.org, use: alpine}, diff: true}
    observe: cat /etc/hostname
    varies: [ansible_fqdn, ansible_domain]
