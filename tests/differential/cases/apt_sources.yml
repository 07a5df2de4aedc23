setup: |
  rm -rf /etc/apt /var/lib/apt/lists/*; ln -s /case /etc/apt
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
  adds_a_line:
    given: &folders mkdir sources.list.d apt.conf.d trusted.gpg.d keyrings; echo '# main' >sources.list
    task: {apt_repository: {repo: "deb  [arch=amd64] http://user@127.0.0.1:9/a-b/c stable main # why", update_cache: false}, diff: true}
  adds_to_a_named_file:
    given: mkdir sources.list.d; printf '#note\n\ndeb file:/a  b c#old\n' >sources.list.d/own.list
    task: {apt_repository: {repo: deb-src file:/a b c, filename: own, mode: "0600", update_cache: false}}
  enables_a_line:
    given: mkdir sources.list.d; echo '#deb file:/a b c' >sources.list
    task: {apt_repository: {repo: deb file:/a b c, update_cache: false}}
  removes_a_line_and_its_file:
    given: mkdir sources.list.d; echo 'deb file:/a b c' >sources.list.d/a.list; printf 'deb file:/a b c\ndeb file:/d e f\n' >sources.list
    task: {apt_repository: {repo: deb file:/a b c, state: absent, update_cache: false}}
  invalid_line:
    given: *folders
    task: {apt_repository: {repo: rpm file:/a b c}}
  failed_update_is_undone:
    given: *folders
    task: {apt_repository: {repo: deb file:/a b c, update_cache_retries: 1, update_cache_retry_max_delay: 0}}
    varies: [msg]
  deb822:
    given: *folders
    task:
      deb822_repository:
        name: My Repo_1.x
        types: [deb, deb-src]
        uris: http://127.0.0.1:9/a
        suites: stable
        components: [main, contrib]
        architectures: amd64
        enabled: true
        by_hash: false
        date_max_future: 5
        inrelease_path: a
        pdiffs: true
        signed_by: "{{ lookup('file', '/key.asc') }}"
  deb822_with_a_key_to_fetch:
    given: *folders
    task: {deb822_repository: {name: a, uris: "file:/a", suites: ./, signed_by: "file:///key.asc", mode: "0600"}}
  deb822_with_blank_values_and_line_ends:
    given: *folders
    task: {deb822_repository: {name: a, uris: "file:/a", suites: "stable\n", components: [], signed_by: "", mode: null}}
  deb822_removed:
    given: mkdir sources.list.d keyrings; touch sources.list.d/a.sources keyrings/a.asc
    task: {deb822_repository: {name: a, state: absent}}
  deb822_with_a_fingerprint:
    given: *folders
    task: {deb822_repository: {name: a, uris: "file:/a", suites: ./, signed_by: ABCD}}
