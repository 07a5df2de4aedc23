- name: Converge
  hosts: all
  roles: [understudy.greeting]
