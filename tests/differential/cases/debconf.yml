setup: |
  rm -f /var/cache/debconf/*
cases:
  sets:
    task: {debconf: {name: one, question: one/a, vtype: string, value: b c}, diff: true}
    observe: debconf-show one
  changes_a_boolean:
    given: echo 'two two/a boolean false' | debconf-set-selections
    task: {debconf: {name: two, question: two/a, vtype: boolean, value: true, unseen: true}}
    observe: debconf-show two
  several_choices:
    task: {debconf: {name: three, question: three/a, vtype: multiselect, value: [c, b]}}
    observe: debconf-show three
  asks:
    given: echo 'four four/a string b' | debconf-set-selections
    task: {debconf: {name: four}}
  several_choices_in_one_string:
    given: echo 'five five/a multiselect c, b' | debconf-set-selections
    task: {debconf: {name: five, question: five/a, vtype: multiselect, value: "b, c"}}
    observe: debconf-show five
