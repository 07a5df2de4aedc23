#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

from ..module_utils.sums import twice

module = AnsibleModule({"number": {"type": "int", "required": True}})
module.exit_json(answer=twice(module.params["number"]))
