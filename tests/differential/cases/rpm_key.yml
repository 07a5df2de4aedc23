setup: |
  cat >/one.asc <<END
  -----BEGIN PGP PUBLIC KEY BLOCK-----

  mI0Eazb8QAEEANSTwAYkX8orKaNfuZwm4Rft4TkSxbqmNqgKTTx6TrZNES/H9jwr
  pm12rp6RsKk01Cm0fH8kzRdik2+HIsfv2gyp0u+cqr+wsygVM8qNf2C9qIFq6sIT
  a0nZ3S8hLPzA7oPpTc/ln8Bkj8jueNva1J1nHYg8qNObCdLW6UJLUBtdABEBAAG0
  E1Rlc3QgcmVwb3NpdG9yeSBPbmWIzgQTAQoAOBYhBD1Ik0hwIqsmCbOfDpwcYz89
  zHwqBQJrNvxAAhsDBQsJCAcCBhUKCQgLAgQWAgMBAh4BAheAAAoJEJwcYz89zHwq
  hSsEAIjyrw0QloGBITZRwPTORgEw/j5slpCGypE3KkCAl+QGQLSv24ofQSksyoiJ
  AVMZuGp99pWjnroA1ZBL9se8oZQ7I0f6L16Coznp3sTxGMunDS1wiXoCcSaAdMWW
  JDxldDiSL/o4ecIiP95AEALYev7TMNZR6SC3KFPxtne3LvJO
  =jVpR
  -----END PGP PUBLIC KEY BLOCK-----
  END
  cat >/two.asc <<END
  -----BEGIN PGP PUBLIC KEY BLOCK-----

  mI0Eazb8QQEEANJVGFFtHhan1jLqhJ/3uMiV9UBDCHvyfHQIKDcW6R5tC9vhb6ms
  38nkFzZ/hVLx+qUUE4Iea3XsM5MNcbv11XjyNBkmwhzH/bIQsJQLIGVmC8/V2BDo
  Cf+IOjfON+OzBK/FGkQTGtFG4aFV0sZ8H9SLv2/oNqm/ITnaFdMFlM9DABEBAAG0
  E1Rlc3QgcmVwb3NpdG9yeSBUd2+IzgQTAQoAOBYhBGP0wz7SLgStMoOqqQSb66HW
  hf8jBQJrNvxBAhsDBQsJCAcCBhUKCQgLAgQWAgMBAh4BAheAAAoJEASb66HWhf8j
  N+oD/0bH2reSsNmSdITGsOw7x6nASA1q2242vJu8VosXOtpL7Gn6OTAdC6GVrQAj
  yaeZLInsNW7RHV511OXrFFv9PJJsxoN8VJf/UdM1u81FyEAEyW3gLGGJjnLf+DUv
  7UMVahDNJlLiulKWRcPPE4mEV6laz+14AgTmGBClkzAtJJTu
  =FPJE
  -----END PGP PUBLIC KEY BLOCK-----
  END
  mkdir -p /etc/rpm; echo '%_dbpath /case/db' >/etc/rpm/macros; cat /one.asc /two.asc >/both.asc
cases:
  imports:
    <<: &none {given: rpm --initdb, observe: rpm -qa | sort}
    task: {rpm_key: {key: /one.asc}}
  from_a_url:
    <<: *none
    task: {rpm_key: {key: "file:///one.asc", fingerprint: ["3d48 9348 7022 ab26 09b3 9f0e 9c1c 633f 3dcc 7c2a"]}}
  wrong_fingerprint:
    <<: *none
    task: {rpm_key: {key: /one.asc, fingerprint: 63F4C33ED22E04AD3283AAA9049BEBA1D685FF23}}
    varies: [msg]
  one_of_two_is_there:
    <<: &one {given: rpm --import /one.asc, observe: rpm -qa | sort}
    task: {rpm_key: {key: /both.asc}}
    declined: several keys
  there_with_a_wrong_fingerprint:
    <<: *one
    task: {rpm_key: {key: /one.asc, fingerprint: 63F4C33ED22E04AD3283AAA9049BEBA1D685FF23}}
  there_by_id:
    <<: *one
    task: {rpm_key: {key: "9C1C633F3DCC7C2A"}}
  missing_by_id:
    <<: *one
    task: {rpm_key: {key: "049BEBA1D685FF23"}}
  removes_by_file:
    <<: &both {given: rpm --import /both.asc, observe: rpm -qa | sort}
    task: {rpm_key: {key: /one.asc, state: absent}}
  removes_by_short_id:
    <<: *both
    task: {rpm_key: {key: "0x3dcc7c2a", state: absent}}
  removes_by_id:
    <<: *both
    task: {rpm_key: {key: "9C1C633F3DCC7C2A", state: absent}}
  removes_by_fingerprint:
    <<: *both
    task: {rpm_key: {key: "63F4C33ED22E04AD3283AAA9049BEBA1D685FF23", state: absent}}
  no_key:
    <<: *none
    task: {rpm_key: {key: /none}}
  two_in_a_file:
    <<: *none
    task: {rpm_key: {key: /both.asc}}
