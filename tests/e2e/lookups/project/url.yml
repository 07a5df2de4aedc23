- hosts: localhost
  gather_facts: false
  tasks:
    - assert:
        that:
          - query('url', server ~ '/lines') == ['one', 'two']
          - lookup('url', server ~ '/lines', split_lines=false) | length == 9
          - query('url', server ~ '/moved') == ['one', 'two']
          - query('url', server ~ '/moved', follow_redirects='none', errors='ignore') == []
          - query('url', server ~ '/missing', errors='ignore') == []
          - lookup('url', server ~ '/headers', headers=dict(Token='t')) is search('token. t,', ignorecase=true)
          - lookup('url', server ~ '/headers') is search('user-agent. probe', ignorecase=true)
          - "'Basic dTpw' in lookup('url', server ~ '/headers', username='u', password='p', force_basic_auth=true)"
      vars:
        ansible_lookup_url_agent: probe
