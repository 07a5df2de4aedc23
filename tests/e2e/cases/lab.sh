# lab.sh CASE
# Runs a case beside two SSH hosts, which are accounts with sudo on this throwaway machine.
# A playbook is played on the first. A script gets both, in $LAB_INVENTORY.
set -eu
lab=/run/lab
mkdir $lab /run/sshd
mkdir -p ~/.ssh
for key in host_key user_key; do
  ssh-keygen -q -t ed25519 -N '' -f $lab/$key
done

echo '[lab]' >$lab/hosts.ini
for number in 1 2; do
  name=host00$number address=127.1.0.$number
  useradd --create-home --key HOME_MODE=755 --skel /var/empty --password '*' --shell /bin/sh $name 2>/dev/null
  echo "$name ALL=(ALL) NOPASSWD: ALL" >>/etc/sudoers.d/lab
  echo "$name ansible_host=$address ansible_user=$name" >>$lab/hosts.ini
  echo "[$address]:2200 $(cat $lab/host_key.pub)" >>~/.ssh/known_hosts
done
cat >>$lab/hosts.ini <<INI
[lab:vars]
ansible_port=2200
ansible_ssh_private_key_file=$lab/user_key
ansible_python_interpreter=/usr/bin/python3
INI

/usr/sbin/sshd -f /dev/null -h $lab/host_key -p 2200 -o AuthorizedKeysFile=$lab/user_key.pub \
  -o PidFile=$lab/pid -o 'Subsystem=sftp internal-sftp'
until [ -s $lab/pid ]; do sleep 0.02; done

export LAB_INVENTORY=$lab/hosts.ini
case $1 in
  *.sh) bash "$1" ;;
  *) sed -i /^host002/d $LAB_INVENTORY && "$ENGINE" run -i $LAB_INVENTORY "$1" ;;
esac
