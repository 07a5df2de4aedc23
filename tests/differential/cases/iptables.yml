# The cases have a network, and so a firewall, of their own.
setup: |
  cat >/usr/bin/rules <<'END'
  printf '*nat\nCOMMIT\n*mangle\nCOMMIT\n*filter\n:FORWARD ACCEPT [0:0]\nCOMMIT\n' | tee /run/empty | iptables-restore; ip6tables-restore </run/empty
  for rule; do iptables $rule; done
  END
  echo '{ iptables-save; echo -6; ip6tables-save; } | grep -E "^-|DROP|^:OWN"' >/usr/bin/describe
  chmod +x /usr/bin/rules /usr/bin/describe
cases:
  appends:
    <<: &usual {given: rules '-A FORWARD -j RETURN', observe: describe}
    task: {iptables: {chain: FORWARD, protocol: tcp, source: 10.0.0.0/8, destination: 10.1.1.1, in_interface: a, out_interface: "!b", source_port: "1:9", destination_port: 22, ctstate: "NEW,RELATED", syn: match, comment: a b, limit: 5/s, limit_burst: 9, jump: ACCEPT, wait: 3, match: tcp}}
  all_at_once:
    <<: *usual
    task: {iptables: {chain: FORWARD, protocol: "!tcp", source: s, destination: d, match: [m, n], tcp_flags: {flags: [ALL, X], flags_set: [ACK, Y]}, jump: LOG, log_prefix: "!lp", log_level: info, to_destination: td, to_source: ts, destination_ports: [1, 2], goto: g, in_interface: i, out_interface: o, source_port: sp, destination_port: dp, to_ports: tp, syn: negate, ctstate: [a, b], src_range: sr, dst_range: dr, limit: l, limit_burst: lb, uid_owner: "!u", gid_owner: g, reject_with: rw, icmp_type: it, comment: "!c", numeric: true, rule_num: 2}}
    varies: [msg, stderr, stderr_lines]
  inserts:
    <<: *usual
    task: {iptables: {chain: FORWARD, action: insert, protocol: tcp, destination_ports: [80, "90:99"], reject_with: tcp-reset}}
  inserts_at:
    <<: *usual
    task: {iptables: {chain: FORWARD, action: insert, rule_num: 2, match: [conntrack, iprange, limit, comment], ctstate: NEW, src_range: 10.0.0.1-10.0.0.9, limit: 1/s, comment: a, log_prefix: "a: ", log_level: 4}}
  state_match:
    <<: *usual
    task: {iptables: {chain: FORWARD, match: state, ctstate: NEW, protocol: tcp, tcp_flags: {flags: ALL, flags_set: [SYN, ACK]}, jump: REJECT, reject_with: tcp-reset}}
  multiport_match:
    <<: *usual
    task: {iptables: {chain: OUTPUT, match: [multiport, owner], protocol: tcp, destination_ports: "1,2", uid_owner: "0", gid_owner: "!7", syn: negate}}
  deletes:
    <<: *usual
    task: {iptables: {chain: FORWARD, jump: RETURN, state: absent, action: insert, rule_num: 1}}
  redirects:
    <<: *usual
    task: {iptables: {table: nat, chain: PREROUTING, protocol: tcp, destination_port: 80, jump: REDIRECT, to_ports: 8080}}
  both_versions:
    <<: *usual
    given: rules '-A FORWARD -j DROP'
    task: {iptables: {chain: FORWARD, jump: DROP, ip_version: both}}
  icmp_6:
    <<: *usual
    task: {iptables: {chain: FORWARD, protocol: ipv6-icmp, icmp_type: echo-request, jump: DROP, ip_version: ipv6}}
  icmp_both:
    <<: *usual
    task: {iptables: {chain: FORWARD, protocol: icmp, icmp_type: echo-request, jump: DROP, ip_version: both}}
    declined: icmp_type
  policy:
    <<: *usual
    task: {iptables: {chain: FORWARD, policy: DROP, numeric: true, jump: ACCEPT}}
  a_negated_item:
    <<: *usual
    task: {iptables: {chain: FORWARD, protocol: tcp, destination_ports: ["!80", "81"], jump: ACCEPT}}
    declined: a list with
  policy_of_no_chain:
    <<: *usual
    task: {iptables: {chain: OWN, policy: DROP}}
    declined: OWN
  flushes:
    <<: *usual
    task: {iptables: {chain: FORWARD, flush: true, wait: 2}}
  flushes_a_table:
    <<: *usual
    task: {iptables: {flush: true, ip_version: both}}
  makes_a_chain:
    <<: *usual
    task: {iptables: {chain: OWN, chain_management: true}}
  makes_a_chain_and_waits:
    <<: *usual
    task: {iptables: {chain: OWN, chain_management: true, wait: 2}}
  makes_a_chain_with_a_rule:
    <<: *usual
    task: {iptables: {chain: OWN, chain_management: true, jump: DROP}}
    declined: a chain together with a rule
  unmanaged_chain:
    <<: *usual
    task: {iptables: {chain: OWN}}
    declined: no rule
  deletes_a_chain:
    <<: *usual
    given: rules '-N OWN'
    task: {iptables: {chain: OWN, chain_management: true, state: absent}}
  needs_a_chain:
    <<: *usual
    task: {iptables: {jump: DROP}}
  logs_only_with_log:
    <<: *usual
    task: {iptables: {chain: FORWARD, jump: DROP, log_prefix: a}}
  deletes_from_no_chain:
    <<: *usual
    task: {iptables: {chain: OWN, jump: DROP, state: absent}}
  by_group:
    <<: *usual
    task: {iptables: {chain: OUTPUT, gid_owner: "7", dst_range: 10.0.0.1-10.0.0.9, limit_burst: 3, jump: DROP}}
