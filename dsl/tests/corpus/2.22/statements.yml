# Loops, scopes, macros, includes, inheritance and mutation.
vars:
  n: 5
  l: [1, 2, 3]
  d: {a: 1, b: [1], c: {x: "{{ n }}"}}
  same: "{{ l }}"
  rows: [{k: 1}, {k: 2}]
  tree: [{name: a, kids: [{name: b, kids: []}]}, {name: c, kids: []}]
  reads_x: "{{ x | default('unseen') }}"
  reads_l: "{{ l | length }}"
includes:
  site.j2: |
    {% set root = '/srv' %}
    {% macro print_root(own='-') %}
    {%   block root_block   %}
    root {{ root }} {{ own | default('unseen') }};
    {%   endblock root_block %}
    {% endmacro %}
    {% block whole %}{{ print_root() }}{% endblock %}
  block_macros.j2: "{% macro part() %}{% block whole %}imported{% endblock %}{% endmacro %}"
  part.j2: "[{{ n }} {{ x | default('-') }}]\n"
  sets.j2: "{% set y = 1 %}"
  loop.j2: "{{ loop.index }}"
  native.j2: "{{ l }}"
  escapes.j2: "{{ 'a\\tb' }}"
  headed.j2: "#jinja2:trim_blocks:False\n{% if true %}\na{% endif %}"
  itself.j2: "{% include 'itself.j2' %}"
  lib.j2: "{% set v = 7 %}{% set _hidden = 1 %}{% macro hi(who) %}hi {{ who }} {{ v }}{% endmacro %}\n{% macro peek() %}{{ n | default('-') }}{{ x | default('-') }}{% endmacro %}{% macro push(to) %}{% set _ = to.append(9) %}{% endmacro %}body"
  base.j2: "<{% block a %}A{% endblock %}|{% block b %}B{{ x | default('') }}{% block c %}C{% endblock %}{% endblock %}>\n"
  middle.j2: "{% extends 'base.j2' %}{% block a %}m{{ super() }}{% endblock %}"
  needy.j2: "{% block a required %}{% endblock %}"
templates: |
  {% if n > 9 %}a{% elif n > 4 %}b{% else %}c{% endif %}
  {% if n: %}a{% else: %}b{% endif %}
  {% if 0, %}a{% endif %}
  {% for x in l: %}{{ x }},{% endfor %}
  {% for x in 1, 2 %}{{ x }},{% endfor %}
  {% for x in 1, 2, 3 if x > 1 %}{{ x }},{% endfor %}
  {% for x in d %}{{ x }}{% endfor %}
  {% for x in 'ab' %}{{ x }},{% endfor %}
  {% for x in none %}a{% endfor %}
  {% for x in 5 %}a{% endfor %}
  {% for x in [] %}a{% else %}empty{% endfor %}
  {% for x in l if x > 5 %}a{% else %}empty{% endfor %}
  {% for x in l if x > 1 %}{{ loop.index }}/{{ loop.length }}{{ loop.last }} {% endfor %}
  {% for x in l %}{{ loop.index0 }}{{ loop.revindex }}{{ loop.revindex0 }}{{ loop.first }}{{ loop.depth }}{{ loop.depth0 }} {% endfor %}
  {% for x in l %}{{ loop.previtem | default('-') }}{{ loop.nextitem | default('-') }} {% endfor %}
  {% for x in l %}{{ loop.cycle('a', 'b') }}{% endfor %}
  {% for x in [1, 1, 2] %}{{ loop.changed(x) }}{% endfor %}
  {% for x in l %}{% set outer = loop %}{% for y in [1] %}{{ outer.index }}{{ loop['index'] }}{% endfor %}{% endfor %}
  {% for a, b in [[1, 2], 'xy'] %}{{ a }}{{ b }}{% endfor %}
  {% for a, (b, c) in [[1, [2, 3]]] %}{{ a }}{{ b }}{{ c }}{% endfor %}
  {% for a, b in [[1]] %}{% endfor %}
  {% for a, b in [[1, 2, 3]] %}{% endfor %}
  {% for k, v in d.items() %}{{ k }}={{ v }};{% endfor %}
  {% for t in tree recursive %}{{ loop.depth }}{{ t.name }}({{ loop(t.kids) }}){% endfor %}
  {% for x in l %}{% endfor %}{{ x | default('gone') }}
  {% set c = 0 %}{% for x in l %}{% set c = c + x %}{{ c }}{% endfor %}/{{ c }}
  {% for x in l %}{{ y | default('-') }}{% set y = x %}{% endfor %}
  {% if true %}{% set y = 1 %}{% endif %}{{ y }}
  {{ n }}{% set n = n + 1 %}{{ n }}
  {% set x = 1 %}{{ reads_x }}
  {% set a, b = 1, 2 %}{{ b }}{{ a }}
  {% set a = 1, %}{{ a }}
  {% set x %}a{{ n }}{% endset %}{{ x | upper }}
  {% set x %}{{ l }}{% endset %}{{ x }}
  {% set x %}{% endset %}{{ [x] }}
  {% set x | upper | trim %} a {% endset %}{{ x }}
  {% set x %}{% set y = 1 %}{% endset %}{{ y | default('-') }}
  {% set range = 3 %}{{ range }}
  {% set d.a = 2 %}
  {% with a = 1, b = n %}{{ a }}{{ b }}{% endwith %}{{ a | default('-') }}
  {% with n = 1, b = n %}{{ b }}{% endwith %}
  {% filter upper %}a{{ n }}{% endfilter %}
  {% filter replace('a', 'b') | upper %}aa{% endfilter %}
  {% filter length %}{{ l }}{% endfilter %}
  {% autoescape false %}{{ '<' }}a{% endautoescape %}
  {% autoescape true %}{{ '<' }}<{{ '<' | safe }}{{ '<' | e }}{% endautoescape %}
  {% print n %}
  {% set ns = namespace(c=0) %}{% for x in l %}{% set ns.c = ns.c + x %}{% endfor %}{{ ns.c }}
  {% set ns = namespace({'a': 1}, b=2) %}{{ ns.a }}{{ ns['b'] }}{{ ns.c is defined }}
  {% set ns = namespace() %}{% set ns.a, ns.b = 1, 2 %}{% set ns.c %}x{% endset %}{{ ns.b }}{{ ns.c }}
  {% set ns = namespace(l=[]) %}{% set _ = ns.l.append(1) %}{{ ns.l }}
  {% set c = cycler('a', 'b') %}{{ c.next() }}{{ c.current }}{{ c.next() }}{{ c.next() }}{{ c.reset() }}{{ c.current }}
  {% set j = joiner('|') %}{% for x in l %}{{ j() }}{{ x }}{% endfor %}
  {% set j = joiner() %}{{ j() }}a{{ j() }}b
  {% macro m(a, b=a ~ '!') %}{{ a }}{{ b }}{% endmacro %}{{ m(1) }} {{ m(1, 2) }} {{ m(b=3, a=4) }}
  {% macro m() %}{{ l }}{% endmacro %}{{ m() + [4] }}
  {% macro m() %}{% endmacro %}{{ [m()] }}
  {% macro m() %}{% endmacro %}a{{ m() }}b
  {% macro m() %}{{ none }}{% endmacro %}{{ [m()] }}
  {% macro m() %}{{ (1, 2) }}{% endmacro %}{{ m() | string }}
  {% macro m(a) %}{% endmacro %}{{ m(1, 2) }}
  {% macro m(a) %}{% endmacro %}{{ m(b=2) }}
  {% macro m(a) %}{{ a }}{% endmacro %}{{ m() }}
  {% macro m(a) %}{{ a }} {{ varargs }} {{ kwargs }}{% endmacro %}{{ m(1, 2, 3, k=4) }}
  {% macro m(a, b) %}{{ a }}{{ b }}{% endmacro %}{{ m(*[1], **{'b': 2}) }}
  {% macro m() %}{{ x }}{% endmacro %}{% set x = 1 %}{{ m() }}{% set x = 2 %}{{ m() }}
  {% macro m() %}{{ x | default('-') }}{% endmacro %}{% for x in l %}{{ m() }}{% endfor %}
  {% for x in l %}{% macro m() %}{{ x }}{% endmacro %}{{ m() }}{% endfor %}
  {% macro f(k) %}{{ 1 if k < 2 else k * f(k - 1) }}{% endmacro %}{{ f(10) }}
  {% macro a() %}{{ b() }}{% endmacro %}{% macro b() %}b{% endmacro %}{{ a() }}
  {% macro m() %}{{ m() }}{% endmacro %}{{ m() }}
  {% macro m(a) %}{% endmacro %}{{ m.name }} {{ m.arguments }} {{ m is callable }}
  {% macro m() %}<{{ caller() }}>{% endmacro %}{% call m() %}{{ n }}{% endcall %}
  {% macro m() %}{% for x in l %}{{ caller(x) }}{% endfor %}{% endmacro %}{% call(v) m() %}[{{ v }}]{% endcall %}
  {% macro m() %}{{ caller is defined }}{% endmacro %}{{ m() }}
  {% macro m() %}a{% endmacro %}{% call m() %}b{% endcall %}
  {% block a %}x{% endblock %}{{ self.a() }}
  {% for x in l %}{% block a %}{{ x | default('-') }}{% endblock %}{% endfor %}
  {% for x in l %}{% block a scoped %}{{ x }}{% endblock %}{% endfor %}
  {% set r = [] %}{% for x in l %}{{ r.append(x * 2) }}{% endfor %}{{ r }}
  {% set r = [] %}{% for x in l %}{% if r.append(x) %}{% endif %}{% endfor %}{{ r | sum }}
  {% set _ = l.append(4) %}{{ l }}
  {% set _ = l.append(4) %}{{ reads_l }}
  {% set _ = same.append(4) %}{{ same }} {{ l }}
  {% set r = l %}{% set _ = r.append(4) %}{{ l }}
  {% set r = l | list %}{% set _ = r.append(4) %}{{ l }}
  {% set r = l[:] %}{% set _ = r.append(4) %}{{ l }}
  {% set r = l + [] %}{% set _ = r.append(4) %}{{ l }}
  {% set r = l.copy() %}{% set _ = r.append(4) %}{{ l }} {{ r }}
  {% set r = l | default([]) %}{% set _ = r.append(4) %}{{ l }}
  {% set r = dict(d) %}{% set _ = r.update(a=2) %}{% set _ = r.b.append(2) %}{{ d }}
  {% set _ = d.b.append(2) %}{% set _ = d.c.update(y=1) %}{{ d }}
  {% set _ = d.update({'a': 2}, z=3) %}{{ d.a }}{{ d.z }}{{ d.c.x }}{{ d | length }}{{ 'z' in d }}
  {% for r in rows %}{% set _ = r.update({'v': r.k * 2}) %}{% endfor %}{{ rows }}
  {% for r in rows | selectattr('k', 'eq', 2) %}{% set _ = r.pop('k') %}{% endfor %}{{ rows }}
  {% set _ = rows[0].update(v=1) %}{% for r in rows | reverse %}{% set _ = r.update(w=2) %}{% endfor %}{{ rows }}
  {% set g = {} %}{% for x in l %}{% set _ = g.setdefault(x % 2, []).append(x) %}{% endfor %}{{ g }}
  {% set r = [] %}{% for x in l %}{% set e = {} %}{% set _ = r.append(e) %}{% set _ = e.update(x=x) %}{% endfor %}{{ r }}
  {% set e = [] %}{% set r = [e, e] %}{% set _ = e.append(1) %}{{ r }} {{ r == [[1], [1]] }} {{ 'y' if e }}
  {% set r = [1] %}{% for x in r %}{% if x < 4 %}{{ r.append(x + 1) }}{% endif %}{% endfor %}{{ r }}
  {% set r = [3, 1, 2] %}{{ r.sort() }}{{ r.insert(1, 9) }}{{ r.reverse() }}{{ r.extend((7, 8)) }}{{ r.remove(2) }}{{ r.pop() }}{{ r.pop(0) }} {{ r }}
  {% set r = [1, 2] %}{{ r.sort(reverse=true) }}{{ r.insert(-9, 0) }}{{ r.insert(9, 5) }}{{ r }}
  {% set r = [1] %}{{ r.clear() }}{{ r }}
  {% set r = {'a': 1, 'b': 2, 'c': 3} %}{{ r.pop('a') }}{{ r.pop('z', 0) }}{{ r.popitem() }}{{ r.update([('k', 1)]) }}{{ r }}
  {% set r = {} %}{{ r.__setitem__('a', 1) }}{{ r }}
  {{ [].pop() }}
  {{ {}.pop('a') }}
  {{ [1].remove(2) }}
  {{ (1,).append(2) }}
  {% set r = [] %}{{ r.append(r) }}{{ r }}
  {% set r = [] %}{{ r }}{{ r.append(1) }}{{ r }}
  {% macro add(to) %}{{ to.append(1) }}{% endmacro %}{% set r = [] %}{{ add(r) }}{{ add(r) }}{{ r }}
files: |
  {% include 'site.j2' %}
  {% extends 'site.j2' %}{% block root_block %}[{{ super() }}]{% endblock %}
  {% extends 'site.j2' %}{% block whole %}a{{ print_root('x') }}b{% endblock %}
  {% import 'block_macros.j2' as m %}{% block whole %}own {{ m.part() }}{% endblock %}
  {% macro m(a) %}{% block b scoped %}{{ a }}{% endblock %}{% endmacro %}{{ m(1) }} {{ m(2) }}
  {% macro m() %}<{{ caller() }}>{% endmacro %}{% call m() %}{%- block b -%} x {%- endblock -%}{% endcall %}{% block c %}y{% endblock %}
  a{% include 'part.j2' %}b
  {% for x in l %}{% include 'part.j2' %}{% endfor %}
  {% set x = 1 %}{% include 'part.j2' without context %}
  {% set x = 1 %}{% include 'part.j2' with context %}
  {% include 'sets.j2' %}{{ y | default('-') }}
  {% for x in l %}{{ loop.index }}{% include 'loop.j2' %}{% endfor %}
  {% include 'native.j2' %}
  {% include 'escapes.j2' %}
  {% include 'headed.j2' %}
  {% include 'itself.j2' %}
  {% include 'absent.j2' %}
  a{% include 'absent.j2' ignore missing %}
  {% include ['absent.j2', 'part' ~ '.j2'] %}
  {% include './part.j2' %}
  {% include nope %}
  {% import 'lib.j2' as lib %}{{ lib.hi('a') }} {{ lib.v }} {{ lib.nope is defined }}
  {% set x = 1 %}{% import 'lib.j2' as lib %}{{ lib.peek() }}
  {% set x = 1 %}{% import 'lib.j2' as lib with context %}{{ lib.peek() }}
  {% from 'lib.j2' import hi, v as w %}{{ hi(w) }}
  {% set x = 1 %}{% from 'lib.j2' import peek with context %}{{ peek() }}
  {% from 'lib.j2' import push %}{% set r = [] %}{{ push(r) }}{{ r }}
  {% from 'lib.j2' import absent %}{{ absent is defined }}
  {% import 'lib.j2' as lib %}a{{ lib }}
  {% extends 'base.j2' %}
  before{% extends 'base.j2' %}after{% block a %}1{% endblock %}
  {% extends 'base.j2' %}{% set x = 1 %}{% block c %}{{ super() }}{{ x }}{% endblock c %}
  {% extends 'middle.j2' %}{% block a %}t{{ super() }}{% endblock %}
  {% extends 'base.j2' %}{% macro m() %}M{% endmacro %}{% block b %}{{ m() }}{{ self.a() }}{% endblock %}
  {% if n %}{% extends 'base.j2' %}{% endif %}{% block a %}1{% endblock %}
  {% extends 'needy.j2' %}
  {% extends 'needy.j2' %}{% block a %}1{% endblock %}
  {% block a %}{{ super() }}{% endblock %}
differences:
  # 2.18 ran this, and 2.19 refuses it.
  "{% set r = {} %}{{ r.__setitem__('a', 1) }}{{ r }}": "{'a': 1}"
