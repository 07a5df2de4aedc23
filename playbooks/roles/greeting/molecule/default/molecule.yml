# The default driver makes no machines. The role runs on this one, inside Molecule's own folder.
driver:
  name: default
  options:
    managed: false
    ansible_connection_options:
      ansible_connection: local
platforms:
  - name: instance
provisioner:
  name: ansible
  inventory:
    group_vars:
      all:
        greeting_folder: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/greeting"
        greeting_names: [web, db]
scenario:
  test_sequence: [syntax, cleanup, converge, idempotence, verify, cleanup]
