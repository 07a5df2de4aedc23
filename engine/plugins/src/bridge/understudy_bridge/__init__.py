"""Runs Ansible's controller plugins for Understudy. It is embedded in the binary.

Only `release` tells one ansible-core from another.
"""
