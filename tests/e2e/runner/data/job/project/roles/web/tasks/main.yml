- name: Ask for a restart
  command: "true"
  notify: Restart
