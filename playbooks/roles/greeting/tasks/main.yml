- name: Make the folder
  ansible.builtin.file:
    path: "{{ greeting_folder }}"
    state: directory
    mode: "0755"

- name: Write the greeting
  ansible.builtin.template:
    src: greeting.txt.j2
    dest: "{{ greeting_folder }}/greeting.txt"
    mode: "0644"
  notify: Record the checksum
