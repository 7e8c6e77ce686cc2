#!/bin/sh
# Stands in for `adb -s SERIAL shell [-T] COMMAND...` and `adb -s SERIAL push LOCAL REMOTE`, as `adb help` gives them.
# Each folder in $PHONES is a phone, whose bin/ holds its shell and all its programs.
[ "$1" = -s ] || { echo "adb: more than one device/emulator" >&2; exit 1; }
phone=$PHONES/$2
[ -d "$phone" ] || { echo "adb: device '$2' not found" >&2; exit 1; }
[ ! -e "$phone/frozen" ] || exec sleep 600
command=$3
shift 3
echo "$command" >> "$phone/log"
case $command in
  shell)
    [ "$1" != -T ] || shift
    # adb joins its arguments with spaces, and quotes nothing.
    cd "$phone" && exec env -i PATH="$phone/bin" "$phone/bin/sh" -c "$*"
    ;;
  push)
    [ $# = 2 ] || { echo "adb: push requires an argument" >&2; exit 1; }
    if [ -e "$phone/bad-cable" ]; then sed s/ms=10/ms=11/ "$1" > "$2"; else cp "$1" "$2"; fi
    ;;
  *)
    echo "adb: unknown command $command" >&2
    exit 1
    ;;
esac
