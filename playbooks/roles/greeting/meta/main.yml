galaxy_info:
  namespace: understudy
  role_name: greeting
  author: The Understudy project
  description: Writes a greeting, and its checksum
  license: MIT OR Apache-2.0
  min_ansible_version: "2.18"
