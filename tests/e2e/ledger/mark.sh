# mark.sh LEDGER SECONDS MANNER HOST TASK ITEM WORD
# What every generated task runs. It notes its start and its end, and prints its arguments.
ledger=$1 seconds=$2 manner=$3
shift 3
echo "begin $*" >>"$ledger"
sleep "$seconds"
case $manner in
  fails) false ;;
  breaks) [ "$1" != a ] || [ -e "$ledger.repaired" ] ;;
  flaky) [ "$(grep -c "^begin $1 $2 " "$ledger")" -ge 3 ] ;;
esac && outcome=end || outcome=fail
echo "$outcome $*" >>"$ledger"
echo "$*"
[ $outcome = end ]
