# The cost of starting and ending a run.
- hosts: lab
  gather_facts: false
  tasks:
    - command: "true"
