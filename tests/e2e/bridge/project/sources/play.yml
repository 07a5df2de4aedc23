- hosts: all
  gather_facts: false
  tasks:
    - assert:
        that:
          - groups.all == ['first', 'node1', 'node2']
          - groups.counted == ['node1', 'node2']
          - number == groups.all.index(inventory_hostname)
          - shouted == inventory_hostname | upper
