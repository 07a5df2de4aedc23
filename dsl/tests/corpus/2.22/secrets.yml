# Password hashes and vault texts.
vars:
  secret: !vault |
    $ANSIBLE_VAULT;1.1;AES256
    35313861323162343934393036393439393962383166396331386337303961663334323938333463
    6130636165633339386535346531323436613063313339330a383862313862343366626661656438
    37386535646235383232366365336630326361643934613135376137393838346162393338643837
    3263393638323538380a616530313961663761333336376637333966373139623133666532356133
    3732
  holder: {key: "{{ secret }}"}
  sealed: "{{ 'hello é' | vault('pw', salt='salt') }}"
expressions: |
  'secret' | password_hash('sha512', 'salt', rounds=5000)
  'secret' | password_hash('sha512', 'salt', rounds=1000)
  'secret' | password_hash('sha512', 'salt')
  'secret' | password_hash('sha256', salt='0123456789abcdef')
  'é' | password_hash('sha256', 'a./', rounds=5000)
  '' | password_hash('sha512_crypt', 'salt', rounds=1000)
  'secret' | password_hash('md5', 'salt')
  ('x' * 100) | password_hash('md5_crypt', '12345678')
  'secret' | password_hash('sha512', 65534 | random(seed='web1') | string, rounds=1000)
  'secret' | password_hash('sha512', 1234, rounds=1000)
  'secret' | password_hash('sha512', 'a-b', rounds=1000)
  'secret' | password_hash('sha512', '0123456789abcdefg', rounds=1000)
  'secret' | password_hash('sha512', 'salt', rounds=10)
  'secret' | password_hash('md5', '123456789')
  'secret' | password_hash(rounds=1000) | length
  'secret' | password_hash('sha256', salt_size=4, rounds=1000) | length
  'secret' | password_hash('nope')
  'secret' | password_hash('des_crypt', 'ab')
  1 | password_hash('md5', 'salt')
  none | password_hash('md5', 'salt')
  secret | password_hash('md5', 'salt')
  sealed
  'a' | vault('pw', salt='salt', vault_id='prod')
  'a' | vault('pw', 'salt', 'default')
  'a' | vault('pw') | unvault('pw')
  1 | vault('pw')
  'a' | vault(1)
  'a' | vault('pw', salt='')
  sealed | unvault('pw')
  sealed | unvault('pw', vault_id='other')
  sealed | unvault('wrong')
  'plain' | unvault('pw')
  1 | unvault('pw')
  secret | unvault('corpus')
  secret is vault_encrypted
  holder.key is vault_encrypted
  sealed is vault_encrypted
  'plain' is vault_encrypted
  (secret ~ '') is vault_encrypted
  secret | type_debug
  secret | b64encode
  secret | ternary(1, 2)
  secret | mandatory
  true | ternary(secret, 2)
  holder | to_json
  holder | to_nice_json
  holder | to_json(vault_to_text=false)
  holder | to_yaml
  holder | to_nice_yaml
  secret | to_yaml
  holder | combine({'a': 1}) | to_nice_yaml
  holder | to_yaml(vault_behavior='decrypt')
  holder | to_yaml(vault_behavior='keep_encrypted')
  holder | to_yaml(vault_behavior='redact')
  holder | to_yaml(vault_behavior='fail')
  holder | to_yaml(vault_behavior='other')
  {'a': 'b' | vault('pw', wrap_object=true)} | to_yaml
# ansible-core 2.21 calls the ciphertext a wrong result, and has `vault_behavior`.
differences:
  "{'a': 'b' | vault('pw', wrap_object=true)} | to_yaml": "'{a: b}"
  # A mistake is no reason to weaken a hash, or to make one of the word "None".
  "'secret' | password_hash('sha512', 'salt', rounds=10)": "Other: "
  "1 | password_hash('md5', 'salt')": "Other: "
  "none | password_hash('md5', 'salt')": "Other: "
  # Releases before 2.21 ran this.
  "'secret' | password_hash('sha512', 1234, rounds=1000)": "'$6$rounds=1000$"
