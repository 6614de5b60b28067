# Runs its arguments as a child, and sends the child each signal that is named on standard input.
# That input is a pipe from the JVM, so it ends when the JVM does, even by kill -9.
trap '' HUP INT QUIT TERM
exec 3<&0
"$@" </dev/null 3<&- &
child=$!
{
  while read -r signal; do kill -s "$signal" "$child"; done
  # Repeated, because a child that is just starting still ignores it.
  while kill -s QUIT "$child"; do sleep 1; done
} <&3 >/dev/null 2>&1 &
relay=$!
wait "$child"
status=$?
kill -s KILL "$relay" 2>/dev/null
wait "$relay" 2>/dev/null
exit "$status"
