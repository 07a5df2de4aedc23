- hosts: all
  gather_facts: false
  tasks:
    - name: Every host asks for one new password at once
      set_fact:
        shared: "{{ lookup('password', 'kept/shared one length=12 chars=digits') }}"
    - assert:
        that:
          - shared is match('[0-9]{12}$')
          - shared == hostvars.web1.shared

- hosts: localhost
  gather_facts: false
  tasks:
    - name: A seed decides the password
      assert:
        that:
          - lookup('password', '/dev/null seed=a') == 'I:iwmXaKHMhf10D4hPba'
          - lookup('password', '/dev/null seed=a length=8 chars=digits,,,x') == '37088997'
          - lookup('password', '/dev/null chars=ascii_lowercase,hexdigits seed=1') == '44cBh1ysaca7o67oB6Cj'
          - lookup('password', '/dev/null', seed='a', chars=['digits', 'ab'], length=6) == '48199a'
          - lookup('password', '/dev/null') != lookup('password', '/dev/null')

    - set_fact:
        hashed: "{{ lookup('password', 'kept/shared one encrypt=md5_crypt') }}"
    - name: The salt joins the password in a private file
      vars:
        plain: "{{ hostvars.web1.shared }}"
        salt: "{{ lookup('file', 'kept/shared one').split(' salt=')[1] }}"
      assert:
        that:
          - hashed == plain | password_hash('md5', salt)
          - hashed == lookup('password', 'kept/shared one', encrypt='md5_crypt')
          - plain == lookup('password', 'kept/shared one')
          - lookup('file', 'kept/shared one') == plain ~ ' salt=' ~ salt
          - query('lines', 'stat -c %a kept kept/*') == ['700', '600']
