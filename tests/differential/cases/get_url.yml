setup: |
  mkdir /source; cd /source; echo one >file; echo two >other; touch -d 2020-01-01 file other
  sha256sum other ./file >SUMS; sha1sum <file | cut -c-40 >bare; sha256sum --tag other file >TAGGED
  $HARNESS/server.py
cases:
  downloads:
    task: {get_url: {url: &url "http://localhost:8000/file", dest: /case/a, mode: "0600", owner: daemon}}
  replaces_an_older_file:
    given: echo old >a; touch -d 2001-01-01 a
    task: {get_url: {url: *url, dest: /case/a, backup: true}}
  leaves_a_newer_file:
    given: echo old >a
    task: {get_url: {url: *url, dest: /case/a, mode: "0600"}}
  forced:
    given: echo old >a
    task: {get_url: {url: *url, dest: /case/a, force: true}}
  into_a_folder:
    task: {get_url: {url: *url, dest: /case}}
  named_by_the_server:
    task: {get_url: {url: "http://localhost:8000/reply?body=x&Content-Disposition=attachment;filename=%22../b%22", dest: /case/}}
  named_by_a_redirect:
    task: {get_url: {url: "http://localhost:8000/reply?status=302&Location=/other", dest: /case}}
  checksum:
    given: echo old >a
    task: {get_url: {url: *url, dest: /case/a, checksum: "sha1:C7059bb19433cc3cabaa6236c83d56668a843dd2", mode: "0600"}}
  checksum_from_a_list:
    task: {get_url: {url: *url, dest: /case/a, checksum: "sha256:http://localhost:8000/SUMS"}}
  checksum_from_a_tagged_list:
    task: {get_url: {url: *url, dest: /case/a, checksum: "sha256:http://localhost:8000/TAGGED"}}
  checksum_from_a_bare_file:
    task: {get_url: {url: *url, dest: /case/a, checksum: "sha1:file:///source/bare"}}
  checksum_not_listed:
    task: {get_url: {url: "http://localhost:8000/bare", dest: /case/a, checksum: "sha256:http://localhost:8000/SUMS"}}
  wrong_checksum:
    given: echo old >a
    task: {get_url: {url: *url, dest: /case/a, checksum: "md5:00"}}
  malformed_checksum:
    task: {get_url: {url: *url, dest: /case/a, checksum: abc}}
  not_found:
    task: {get_url: {url: "http://localhost:8000/none", dest: /case/a}}
  refused:
    task: {get_url: {url: "http://127.0.0.1:8001/", dest: /case/a}}
  cut_short:
    task: {get_url: {url: "http://localhost:8000/reply?body=x&Content_Length=9", dest: /case/a}}
    varies: [msg]
  missing_folder:
    task: {get_url: {url: *url, dest: /case/b/a}}
  missing_temporary_folder:
    task: {get_url: {url: *url, dest: /case/a, tmp_dest: /case/none}}
  local_file:
    task: {get_url: {url: "file:///source/file", dest: /case/a}}
  password:
    task: {get_url: {url: "http://localhost:8000/Basic", dest: /case/a, username: ann, password: sesame}}
  compressed:
    task: {get_url: {url: "http://localhost:8000/gzip", dest: /case/a}}
  unknown_certificate:
    task: {get_url: {url: "https://localhost:8443/file", dest: /case/a}}
    varies: [msg, response]
  unchecked_certificate:
    task: {get_url: {url: "https://localhost:8443/file", dest: /case/a, validate_certs: false}}
  certificate_in_the_store:
    task: {get_url: {url: "https://localhost:8443/file", dest: /case/a}, environment: {SSL_CERT_FILE: /source/certificate.pem}}
  into_a_missing_folder:
    task: {get_url: {url: "http://localhost:8000/file", dest: /case/d/}}
  local_file_with_one_slash:
    task: {get_url: {url: "file:/source/file", dest: /case, checksum: "sha1:file:/source/bare"}}
  local_file_with_an_odd_name:
    given: echo odd >'/source/a b?c'
    task: {get_url: {url: "file://localhost/source/a b%3Fc", dest: /case/a}}
  checksum_from_a_list_with_tabs:
    given: (cd /source; sha256sum other file | sed 's/  /\t/; s/$/\r/' >TABS)
    task: {get_url: {url: *url, dest: /case/a, checksum: "sha256:http://localhost:8000/TABS"}}
  empty_compressed_body:
    task: {get_url: {url: "http://localhost:8000/reply?Content-Encoding=gzip", dest: /case/a}}
  named_beyond_ascii:
    task: {get_url: {url: "http://localhost:8000/reply?body=x&Content-Disposition=attachment;filename=%C3%A9", dest: /case/}}
