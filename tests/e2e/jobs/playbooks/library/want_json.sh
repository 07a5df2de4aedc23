#!/no/such/sh
# WANT_JSON
echo a banner
echo "{\"given\": $(sed 's/"_ansible_/"told_/g' "$1"), \"warnings\": [\"its own\"]}"
echo a farewell
echo a remark >&2
