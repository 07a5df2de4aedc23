- hosts: all
  gather_facts: false
  tasks:
    - {raw: echo a | tr a b; exit 2, register: piped, ignore_errors: true}
    - {raw: echo $0 executable=/bin/bash, register: chosen}
    - {raw: exit 1, check_mode: true, register: checked}
    - assert:
        that:
          - piped is failed and piped is changed and piped.rc == 2
          - piped.stdout_lines == ['b']
          - chosen.stdout_lines == ['/bin/bash']
          - checked is skipped

    - script: "'show args.sh' a 'b c' | tr a A"
      args: {chdir: /usr}
      environment: {GREETING: hi}
      register: shown
    - {script: "'show args.sh'", environment: {CODE: 4}, register: broken, ignore_errors: true}
    - {script: {cmd: bare.sh, executable: /bin/bash -e}, register: interpreted}
    - {script: missing.sh creates=/etc/passwd, register: needless}
    - {script: missing.sh, register: missing, ignore_errors: true}
    - {script: bare.sh chdir=usr, register: relative, ignore_errors: true}
    - {script: bare.sh, check_mode: true, register: unknown}
    - {script: bare.sh removes=/etc/passwd, check_mode: true, register: needed}
    - assert:
        that:
          - shown.stdout_lines == ['2:A b c:hi'] and shown.stderr_lines == ['/usr']
          - broken is failed and broken.rc == 4
          - interpreted.stdout_lines == ['bash']
          - needless is skipped and needless.msg == '/etc/passwd exists, matching creates option'
          - missing.msg is search("Could not find or access 'missing.sh'")
          - relative.msg is search('must be an absolute path')
          - unknown is skipped and needed is changed and 'rc' not in needed
