- name: Included {{ item }}
  ping:
