# Makes a throwaway host inside new mount and pid namespaces, then becomes its sshd.
# Every change is in memory, and is gone with the last process. $1 is the folder of the keys.
set -eu

mount -t tmpfs -o mode=755 run /run
cp -R "$1" /run/machine
chmod 755 /run/machine
mkdir /run/sshd
# A copy, since Linux stacks only two overlays, and a stage needs one.
cp -a /etc /run/etc
mount --bind /run/etc /etc
for folder in /home /root /var/cache /var/log /var/lib/sudo; do
  [ ! -d $folder ] || mount -t tmpfs -o mode=755 private $folder
done
for folder in /tmp /var/tmp /dev/shm; do
  mount -t tmpfs -o mode=1777 private $folder
done
cd /
echo "127.0.0.1 $(uname -n)" >>/etc/hosts

# account NAME [SHELL]: a user with a private home, whose password is NAME-secret.
uid=31000
account() {
  uid=$((uid + 1))
  echo "$1:x:$uid:$uid::/home/$1:${2:-/bin/sh}" >>/etc/passwd
  echo "$1:x:$uid:" >>/etc/group
  echo "$1:*:20000::::::" >>/etc/shadow
  echo "$1:$1-secret" | chpasswd -c SHA256
  install -d -m 700 -o $uid -g $uid "/home/$1"
}

account tester
echo 'Defaults env_reset, use_pty, secure_path="/usr/sbin:/usr/bin:/sbin:/bin"
root ALL=(ALL) ALL
tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers

. /run/machine/setup.sh
# Not exec: this shell is process 1, which has to reap orphans.
/usr/sbin/sshd -D -e -f /run/machine/sshd_config
