# The ECDSA key is made from a fixed number, so that its fingerprint can be compared.
setup: |
  mkdir /keys; cd /keys
  printf '\060\061\002\001\001\004\040%032d\240\012\006\010\052\206\110\316\075\003\001\007' 1 | openssl ec -inform DER -out ecdsa 2>/dev/null
  echo "$(ssh-keygen -yf ecdsa) a  note" >ecdsa.pub
  ssh-keygen -q -N '' -C b -t rsa -b 1024 -f rsa; ssh-keygen -q -N '' -C '' -t ed25519 -f ed25519
cases:
  is_there:
    <<: &usual {given: cp -p /keys/* ., observe: "stat -c '%n %a %U' *; diff -r /keys ."}
    task: {community.crypto.openssh_keypair: {path: /case/ecdsa, type: ecdsa}, diff: true}
  rsa:
    <<: *usual
    task: {community.crypto.openssh_keypair: {path: /case/rsa, size: 1024, comment: b, force: false, regenerate: partial_idempotence}}
    varies: [fingerprint, public_key]
  ed25519_has_one_size:
    <<: *usual
    task: {openssh_keypair: {path: /case/ed25519, type: ed25519, size: 4096}}
    varies: [fingerprint, public_key]
  other_mode:
    <<: *usual
    task: {openssh_keypair: {path: /case/ecdsa, type: ecdsa, mode: "0400", group: daemon}}
  other_size:
    <<: *usual
    task: {openssh_keypair: {path: /case/rsa}}
    declined: a key that has to change
  other_type:
    <<: *usual
    task: {openssh_keypair: {path: /case/ed25519, type: ecdsa}}
    declined: a key that has to change
  other_comment:
    <<: *usual
    task: {openssh_keypair: {path: /case/ecdsa, type: ecdsa, comment: b}}
    declined: a key that has to change
  other_public_key:
    <<: *usual
    given: cp -p /keys/* .; rm ed25519*; ssh-keygen -q -N '' -t ed25519 -f ed25519; cp /keys/ed25519.pub .
    task: {openssh_keypair: {path: /case/ed25519, type: ed25519}}
    declined: a key that has to change
  always:
    <<: *usual
    task: {openssh_keypair: {path: /case/ecdsa, type: ecdsa, regenerate: always}}
    declined: a key that has to change
  missing:
    task: {openssh_keypair: {path: /case/none}}
    declined: a key that has to change
