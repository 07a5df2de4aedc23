//! What ansible-core 2.18 ran and 2.19 refuses. It runs here with no flag.

use crate::support::Folder;

#[test]
fn text_that_spells_a_collection_serves_where_only_a_collection_can() {
    let play = r#"
        - hosts: all
          gather_facts: no
          vars:
            names: "[{% for n in [1, 2] %}'web{{ n }}',{% endfor %}]"
            ports: "{ {% for n in [80] %}'http': {{ n }},{% endfor %} }"
            words: "{'msg': '{{ names | length > 2 }}'}"
          tasks:
            - {debug: , loop: "{{ names }}", register: listed}
            - {debug: , with_dict: "{{ ports }}", register: mapped}
            - {debug: "{{ words }}", register: said}
            - {command: !unsafe "echo '[\"{{ 6 * 7 }}\"]'", register: printed}
            - {debug: {msg: "{{ item }}"}, loop: "{{ printed.stdout }}", register: from_host}
            - {debug: , loop: "[{{ names }} and more", register: broken, ignore_errors: true}
            - assert:
                that:
                  - listed.results | map(attribute='item') == ['web1', 'web2']
                  - "mapped.results[0].item == {'key': 'http', 'value': 80}"
                  - said.msg == 'True'
                  - "'6 * 7' in from_host.results[0].msg"
                  - broken is failed
                  - names is string"#;
    Folder::new().play(play, []).succeeds();
}

#[test]
fn an_undefined_value_is_of_no_type() {
    let play = r#"
        - hosts: all
          gather_facts: no
          vars:
            users: [{name: a, shell: }, {name: b}]
          tasks:
            - assert:
                that:
                  - nope is not mapping
                  - users | rejectattr('shell', 'none') | map(attribute='name') == ['b']
                  - users[0].keys() - users[1].keys() == ['shell']"#;
    Folder::new().play(play, []).succeeds();
}

#[test]
fn the_map_form_of_an_action_takes_its_arguments_as_a_line() {
    let play = "
        - hosts: all
          gather_facts: no
          tasks:
            - {local_action: {module: command, args: pwd chdir=/usr}, register: place}
            - assert: {that: place.stdout == '/usr'}";
    Folder::new().play(play, []).succeeds();
}
