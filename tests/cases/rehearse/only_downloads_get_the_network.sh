#!/usr/bin/env bash
# Packages, files and repositories arrive, and what they bring runs without the network.
set -eux
cd "$(mktemp -d)"
mkdir -p served/apt package/{DEBIAN,etc/init.d,usr/share/prop} wheel/prop-1.0.dist-info
echo 'payload' >served/file
printf 'Package: prop\nVersion: 1.0\nArchitecture: all\nMaintainer: a\nDescription: a\n' >package/DEBIAN/control
cat >package/DEBIAN/postinst <<'SCRIPT'
#!/bin/sh
python3 -c "import urllib.request as r; r.urlopen('http://127.0.0.1:18080/from-script')" || true
invoke-rc.d prop start
SCRIPT
printf '#!/bin/sh\n[ "$1" = start ] && touch /srv/daemon\n' >package/etc/init.d/prop
mkdir package/etc/rc2.d && ln -s ../init.d/prop package/etc/rc2.d/S01prop
rm -f /sbin/runlevel && echo 'echo N 2' >/sbin/runlevel && chmod +x /sbin/runlevel
touch package/usr/share/prop/{a,b}
chmod +x package/DEBIAN/postinst package/etc/init.d/prop
dpkg-deb -Znone --build package served/apt/prop.deb
(cd served/apt && { dpkg-deb --field prop.deb; echo "Filename: ./prop.deb"; echo "Size: $(stat -c %s prop.deb)"
  echo "SHA256: $(sha256sum <prop.deb | cut -c-64)"; } >Packages)
rm -rf /etc/apt/sources.list* /etc/apt/apt.conf.d/* /var/lib/apt/lists/* /usr/sbin/policy-rc.d
echo 'deb [trusted=yes] http://127.0.0.1:18080/apt ./' >/etc/apt/sources.list
git init -q source && git -C source -c user.name=a -c user.email=a@b commit -q --allow-empty -m first
git clone -q --bare source served/source.git && git -C served/source.git update-server-info
printf 'Metadata-Version: 2.1\nName: prop\nVersion: 1.0\n' >wheel/prop-1.0.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >wheel/prop-1.0.dist-info/WHEEL
touch wheel/prop-1.0.dist-info/RECORD
mkdir served/prop && (cd wheel && python3 -m zipfile -c ../served/prop/prop-1.0-py3-none-any.whl ./*)
python3 -m http.server --bind 127.0.0.1 --directory served 18080 2>requests & server=$!
trap 'kill $server' EXIT
until ss -Hltn 'sport 18080' | grep -q .; do sleep 0.02; done
cat >play.yml <<PLAY
- hosts: host001
  become: true
  gather_facts: false
  tasks:
    - get_url: {url: "http://127.0.0.1:18080/file", dest: /srv/file}
    - uri: {url: "http://127.0.0.1:18080/file"}
    - git: {repo: "http://127.0.0.1:18080/source.git", dest: /srv/clone}
    - pip:
        name: prop
        executable: $(dirname "$PYTHON")/pip
        extra_args: --target /srv/python --index-url http://127.0.0.1:18080
    - apt: {name: prop, update_cache: true}
PLAY
"$ENGINE" rehearse -i "$LAB_INVENTORY" play.yml >output || { cat output; exit 1; }
cat output
test -z "$(ls /srv | grep -x 'file\|clone\|python\|daemon')" -a ! -e /usr/share/prop
test -z "$(grep from-script requests)$(grep 'srv/daemon\|usr/share/prop\|policy-rc.d' output)"
for line in '  install prop (1.0)' '  install prop (pip) (1.0)' '  start   prop' '+payload' \
  '  5 rehearsed, 0 predicted, 0 not tried; 0 of them uncertain.'; do
  grep -qx -- "$line" output
done
grep -q 'create  /srv/clone' output
