setup: |
  mkdir /source; cd /source; echo one >file; touch -d 2020-01-01 file
  echo 'machine localhost login ann password sesame' >netrc; chmod 600 netrc
  $HARNESS/server.py
cases:
  get:
    task: {uri: {url: &echo "http://localhost:8000/echo", headers: {X-One: 1}, return_content: true}}
  json:
    task: {uri: {url: *echo, method: POST, body: {b: [1, é], a: null}, body_format: json}}
  json_as_text:
    task: {uri: {url: *echo, method: put, body: '{"a":1}', body_format: json, headers: {content-type: text/x}}}
  raw_body:
    task: {uri: {url: *echo, method: POST, body: a=1, force: true}}
  empty_post:
    task: {uri: {url: *echo, method: POST}}
  form:
    task: {uri: {url: *echo, method: POST, body: {a: b c&, d: [1, true], e: null}, body_format: form-urlencoded}}
  multipart:
    recorded_with: "2.19" # Later releases send it in chunks, which not every server reads.
    task:
      uri:
        url: *echo
        method: POST
        body_format: form-multipart
        body: {text: a, file: {filename: /source/file}, given: {content: b, filename: b.json}, typed: {content: c, mime_type: text/x}}
    varies: [content_length]
  body_from_the_controller:
    task: {uri: {url: *echo, method: PUT, src: /source/file}}
  body_from_the_host:
    task: {uri: {url: *echo, method: PUT, src: /source/file, remote_src: true}}
  unexpected_status:
    task: {uri: {url: "http://localhost:8000/reply?status=500&body=[1]&Content-Type=application/x%2Bjson"}}
  expected_status:
    task: {uri: {url: "http://localhost:8000/none", status_code: "200,404", return_content: true}}
  refused:
    task: {uri: {url: "http://127.0.0.1:8001/"}}
  too_slow:
    task: {uri: {url: "http://localhost:8000/slow", timeout: 1}}
  not_a_url:
    task: {uri: {url: nowhere}}
  bad_method:
    task: {uri: {url: *echo, method: "a b"}}
  cookies:
    task: {uri: {url: "http://localhost:8000/reply?Set-Cookie=b=2;Path=/%0Aa=1"}}
  cookies_across_a_redirect:
    task: {uri: {url: "http://localhost:8000/reply?status=302&Location=/echo&Set-Cookie=a=1"}}
  redirect_refused:
    task: {uri: {url: "http://localhost:8000/reply?status=302&Location=/echo", follow_redirects: none}}
  unsafe_redirect:
    task: {uri: {url: "http://localhost:8000/reply?status=307&Location=echo", method: POST, body: a}}
  redirected_post:
    task: {uri: {url: "http://localhost:8000/reply?status=302&Location=echo", method: POST, body: a, follow_redirects: all}}
  repeated_post:
    task:
      uri:
        url: http://localhost:8000/reply?status=307&Location=echo
        method: POST
        body: a
        follow_redirects: all
        headers: {A: kept, B: dropped}
        unredirected_headers: [b]
  endless_redirects:
    task: {uri: {url: "http://localhost:8000/loop"}}
  basic:
    task: {uri: {url: "http://localhost:8000/Basic", user: ann, password: sesame}}
  digest:
    task: {uri: {url: "http://localhost:8000/Digest", user: ann, password: sesame}}
  an_echoed_password:
    task: {uri: {url: "http://localhost:8000/reply?Content-Type=application/json&body=%7B%22a-sesame%22:%22sesame!%22%7D", user: ann, password: sesame}}
  wrong_password:
    task: {uri: {url: "http://localhost:8000/Basic", user: ann, password: barley}}
  forced_basic:
    task: {uri: {url: *echo, user: ann, password: sesame, force_basic_auth: true}}
  password_in_the_url:
    task: {uri: {url: "http://ann:sesame@localhost:8000/Basic"}}
  netrc:
    task: {uri: {url: "http://localhost:8000/Basic"}, environment: {NETRC: /source/netrc}}
  proxy:
    task: {uri: {url: "http://127.0.0.3:8001/echo"}, environment: {http_proxy: "http://u:p@127.0.0.2:8000"}}
  proxy_bypassed:
    task: {uri: {url: *echo}, environment: {http_proxy: "http://127.0.0.1:8001", no_proxy: "a, localhost"}}
  unix_socket:
    task: {uri: {url: "http://localhost/echo", unix_socket: /run/web.sock}}
  saved:
    task: {uri: {url: "http://localhost:8000/file", dest: /case/, mode: "0600"}}
  saved_by_name:
    task: {uri: {url: "http://localhost:8000/file", dest: /case/a, status_code: [200, 304]}}
  creates:
    task: {uri: {url: *echo, creates: /case}}
  removes:
    task: {uri: {url: *echo, removes: /case/none}}
  compressed:
    task: {uri: {url: "http://localhost:8000/gzip", return_content: true}}
  own_authority:
    task: {uri: {url: "https://localhost:8443/file", ca_path: /source/certificate.pem, method: HEAD}}
  wrong_name:
    task: {uri: {url: "https://127.0.0.1:8443/file", ca_path: /source/certificate.pem}}
    varies: [msg]
  client_certificate:
    task: {uri: {url: "https://localhost:8444/file", validate_certs: false, client_cert: /source/certificate.pem, client_key: /source/key.pem}}
  cookies_of_one_name:
    task: {uri: {url: "http://localhost:8000/reply?status=302&Location=/a/echo&Set-Cookie=a=1;Path=/%0Aa=2;Path=/a%0Ab=%22x%20y%22"}}
  cookies_of_other_paths:
    task: {uri: {url: "http://localhost:8000/a/reply?status=302&Location=/ab/echo&Set-Cookie=a=1%0Ab=2;Path=/a%0Ac=3;Path=/ab"}}
  expired_cookies:
    task: {uri: {url: "http://localhost:8000/reply?status=302&Location=/reply%3Fstatus=302%26Location=/echo%26Set-Cookie=a=;Max-Age=0&Set-Cookie=a=1%0Ab=2;Expires=Thu,%2001-Jan-1970%2000:00:01%20GMT%0Ac=3;Max-Age=99"}}
  cookies_of_other_hosts:
    task: {uri: {url: "http://127.0.0.1:8000/reply?status=302&Location=http://127.0.0.2:8000/echo&Set-Cookie=a=1%0Ab=2;Domain=example.org"}}
  cookies_that_need_tls:
    task: {uri: {url: "http://differential:8000/reply?status=302&Location=/echo&Set-Cookie=a=1;Secure;HttpOnly%0Ab=%2541;HttpOnly"}}
  odd_proxy_password:
    task: {uri: {url: "http://127.0.0.3:8001/echo"}, environment: {http_proxy: 'http://d\u:a/b#c?d%40e@f@127.0.0.2:8000/'}}
  proxy_without_a_scheme:
    task: {uri: {url: "http://127.0.0.3:8001/echo"}, environment: {http_proxy: "u:p@127.0.0.2:8000"}}
  malformed_proxy:
    task: {uri: {url: *echo}, environment: {http_proxy: "http://127.0.0.2:port"}}
    varies: [msg]
  target_as_written:
    task: {uri: {url: "http://LOCALHOST:8000/a/../%2e/{b}/echo?c='d'|\"e\"#f"}}
  empty_compressed_body:
    task: {uri: {url: "http://localhost:8000/reply?Content-Encoding=gzip", return_content: true}}
  cyrillic_charset:
    task: {uri: {url: "http://localhost:8000/reply?body=%C4%C1&Content-Type=text/plain;charset=KOI8-R", return_content: true}}
  japanese_charset:
    task: {uri: {url: "http://localhost:8000/reply?body=[%22%93%FA%22]&Content-Type=application/json;charset=%22Shift_JIS%22", return_content: true}}
  dos_charset:
    task: {uri: {url: "http://localhost:8000/reply?body=%82%E1&Content-Type=text/plain;charset=cp437", return_content: true}}
  turkish_charset:
    task: {uri: {url: "http://localhost:8000/reply?body=%80%F0&Content-Type=text/plain;charset=iso-8859-9", return_content: true}}
  latin_charset:
    task: {uri: {url: "http://localhost:8000/reply?body=%E9%80&Content-Type=text/plain;charset=iso-8859-1", return_content: true}}
  headers_beyond_ascii:
    task: {uri: {url: "http://localhost:8000/reply?X-One=%E9&X-Two=%C3%A9"}}
  sent_headers_beyond_ascii:
    task: {uri: {url: *echo, headers: {X-One: é}}}
  redirect_beyond_ascii:
    task: {uri: {url: "http://localhost:8000/reply?status=302&Location=/%C3%A9%20/echo"}}
