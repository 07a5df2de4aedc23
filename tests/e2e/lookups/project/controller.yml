- hosts: localhost
  gather_facts: false
  vars:
    site_name: "{{ 'web' }}"
    site_port: 80
  tasks:
    - name: Variables, the environment and the inventory
      assert:
        that:
          - query('vars', 'site_name', 'site_port') == ['web', 80]
          - lookup('vars', 'missing', default='') == ''
          - lookup('vars', 'missing') | default('none') == 'none'
          - query('varnames', '^site_') | sort == ['site_name', 'site_port']
          - query('env', 'LOOKUP_PROBE', 'LOOKUP_UNSET') == ['set', '']
          - lookup('env', 'LOOKUP_UNSET', default=1) == 1
          - lookup('env', 'LOOKUP_PROBE', default=undef()) == 'set'
          - lookup('env', 'LOOKUP_UNSET', default=undef()) is undefined
          - query('inventory_hostnames', 'web:!db') == ['web1', 'web2']
          - query('inventory_hostnames', 'db', 'web[0]') == ['db1', 'web3', 'web1']

    - name: Commands
      assert:
        that:
          - lookup('pipe', 'echo " a"; echo; echo noise >&2') == ' a'
          - lookup('pipe', 'cat; pwd') is same_file(playbook_dir)
          - query('lines', 'echo a; echo; printf b', 'echo c') == ['a', '', 'b', 'c']

    - name: Settings
      vars: {ansible_ssh_port: "2222"}
      assert:
        that:
          - lookup('config', 'DEFAULT_FORKS', show_origin=true) | list == [7, playbook_dir ~ '/ansible.cfg']
          - lookup('config', 'DEFAULT_TIMEOUT', show_origin=true) | list == [10, 'default']
          - lookup('config', 'DEFAULT_ROLES_PATH') == [playbook_dir ~ '/roles', playbook_dir ~ '/more']
          - lookup('config', 'GALAXY_TOKEN_PATH') == '~/.ansible/galaxy_token' | expanduser
          - lookup('config', 'CONFIG_FILE') == playbook_dir ~ '/ansible.cfg'
          - query('config', 'MISSING', 'HOST_KEY_CHECKING', on_missing='skip') | map('type_debug') == ['bool']
          - lookup('config', 'port', plugin_type='connection', plugin_name='ssh', show_origin=true) | list == [2222, 'var:' ~ ' ansible_ssh_port']
