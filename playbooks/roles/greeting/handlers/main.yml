- name: Record the checksum
  ansible.builtin.shell:
    cmd: sha256sum greeting.txt > greeting.sha256
    chdir: "{{ greeting_folder }}"
