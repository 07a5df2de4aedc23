- hosts: all
  gather_facts: false
  roles: [own]
  tasks:
    - name: No state passes from one task to the next
      probe: {text: é}
      loop: [1, 2]
      register: twice
    - assert:
        that:
          - twice.results | map(attribute='runs') | list == [1, 1]
          - twice.results[0].text == 'é'
          - twice.results[0].greeting == 'hello'
          - twice.results[0].template | length == 11
          - twice is not changed

    - name: Keywords reach the module
      probe: {secret: hunter2, act: warn}
      check_mode: true
      environment: {COLOUR: blue}
      register: told
    - assert:
        that:
          - told.check
          - told.colour == 'blue'
          - (told.secret == 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER') == (ansible_version.minor < 22)

    - name: A module that does not support check mode is skipped
      demo.kit.double: {number: 1}
      check_mode: true
      register: unchecked
    - name: As a job
      probe: {text: later}
      async: 60
      poll: 1
      register: job
    - name: Through a redirect, with defaults for its group
      former:
      collections: [demo.kit]
      module_defaults:
        group/demo.kit.all: {number: 21}
      register: doubled
    - assert:
        that:
          - unchecked is skipped
          - job is finished and job.text == 'later'
          - doubled.answer == 42

    - name: Each way to go wrong fails one task
      probe: {act: "{{ item }}"}
      loop: [raise, die, respawn]
      register: wrong
      ignore_errors: true
    - assert:
        that:
          - wrong.results[0] is failed and 'boom' in wrong.results[0] | to_json
          - wrong.results[1] is failed and wrong.results[1].rc != 0
          - wrong.results[2].greeting == 'hello'
