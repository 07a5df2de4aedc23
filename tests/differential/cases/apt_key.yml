setup: |
  rm -rf /etc/apt/trusted.gpg*; mkdir /etc/apt/trusted.gpg.d
  cat >/key.asc <<END
  -----BEGIN PGP PUBLIC KEY BLOCK-----

  mDMEay4tzRYJKwYBBAHaRw8BAQdA+yjIvpyo4vzTtMIkMr4Hebn+WNnTVBBEmtuJ
  eC1m70y0D1Rlc3QgcmVwb3NpdG9yeYiQBBMWCAA4FiEEl+OYR32o+d+IPd93efIF
  M9aLRdMFAmsuLc0CGwMFCwkIBwIGFQoJCAsCBBYCAwECHgECF4AACgkQefIFM9aL
  RdOZ7QEAwj+yx8l+nfJsQX0tGMK3o27uI/TEImfPWfmAzaTMSSwBAOZK+y3l0DMf
  Q9qHO7yov0IPMvuB079F8saxSBM/bnkE
  =Go0K
  -----END PGP PUBLIC KEY BLOCK-----
  END
cases:
  adds:
    task: {apt_key: {file: /key.asc}}
    observe: &keys gpg --show-keys --with-colons /etc/apt/trusted.gpg 2>/dev/null | grep ^fpr
  removes:
    given: gpg --dearmor </key.asc >/etc/apt/trusted.gpg
    task: {apt_key: {id: "0xD68B45D3", state: absent}}
    observe: *keys
  adds_to_a_keyring:
    task: {apt_key: {data: "{{ lookup('file', '/key.asc') }}", id: 97E398477DA8F9DF883DDF7779F20533D68B45D3, keyring: /case/own.gpg}}
    observe: gpg --show-keys --with-colons own.gpg 2>/dev/null | grep ^fpr
  bad_id:
    task: {apt_key: {id: xyz}}
