"""The last lines of `ansible --version`."""

import sys

import jinja2
import yaml

print(f"python version = {' '.join(sys.version.splitlines())} ({sys.executable})")
print(f"jinja version = {jinja2.__version__}")
print(f"pyyaml version = {yaml.__version__} ({'with' if yaml.__with_libyaml__ else 'without'} libyaml)")
print(f"libyaml = {yaml.__with_libyaml__}")
