# Each lookup fails, with a message that holds `says`.
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ query(item.lookup, *item.terms) }}"
      ignore_errors: true
      register: refusals
      loop:
        - {lookup: no_such_lookup, terms: [], says: no_such_lookup}
        - {lookup: file, terms: [missing], says: "Unable to access the file 'missing'"}
        - {lookup: file, terms: [sub], says: directory}
        - {lookup: file, terms: [[b.txt]], says: must be a string}
        - {lookup: template, terms: [greeting.j2], says: "'who' is undefined"}
        - {lookup: first_found, terms: [missing], says: No file was found}
        - {lookup: first_found, terms: [1], says: Invalid term}
        - {lookup: dict, terms: [[]], says: expects a dictionary}
        - {lookup: nested, terms: [], says: at least one element}
        - {lookup: subelements, terms: [[{a: 1}], b], says: "could not find 'b' key"}
        - {lookup: subelements, terms: [[{a: 1}], a], says: should point to a list}
        - {lookup: sequence, terms: [start=3 end=1], says: make stride negative}
        - {lookup: sequence, terms: [end=x], says: "'x' is no integer"}
        - {lookup: sequence, terms: [end=1 step=1], says: "['step']"}
        - {lookup: sequence, terms: [end=1 format=x], says: bad formatting string}
        - {lookup: csvfile, terms: ["short file=table.csv delimiter=,"], says: "line 6 of 'table.csv' has no column 1"}
        - {lookup: ini, terms: [rate section=other file=settings.ini], says: "'%' must be followed"}
        - {lookup: ini, terms: [a type=properties file=app.properties], says: "'app.properties', line 3"}
        - {lookup: ini, terms: [a section=none file=settings.ini], says: "No section 'none'"}
        - {lookup: pipe, terms: ["echo why >&2; exit 3"], says: "returned 3: why"}
        - {lookup: password, terms: [/dev/null size=1], says: "lookup: size"}
        - {lookup: password, terms: [/dev/null encrypt=rot13], says: rot13}
        - {lookup: config, terms: [MISSING], says: "'MISSING'"}
        - {lookup: varnames, terms: ["("], says: Unable to use}
      loop_control: {label: "{{ item.says }}"}

    - assert:
        that: item is failed and item.item.says in item.msg
        fail_msg: "{{ item.msg }}"
        quiet: true
      loop: "{{ refusals.results }}"
      loop_control: {label: "{{ item.item.says }}"}
