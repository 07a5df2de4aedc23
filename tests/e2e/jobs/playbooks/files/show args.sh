#!/bin/sh
echo "$#:$*:$GREETING"; pwd >&2
exit "${CODE:-0}"
