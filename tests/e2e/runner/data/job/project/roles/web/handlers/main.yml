- name: Restart
  debug: {msg: restarted}
