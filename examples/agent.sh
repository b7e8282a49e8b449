#!/bin/sh
# A stand-in for a coding agent. Like a real one, it gets its spec on stdin and
# works in the current folder: it writes the spec's quoted lines to a file.
set -eu
mkdir -p greetings
sed -n 's/^> //p' > "greetings/$AW_TASK.txt"

# In a later round it has feedback too. It knows how to fix one thing.
if [ -n "$AW_FEEDBACK" ] && grep -q 'needs a capital' "$AW_FEEDBACK"; then
	fixed=$(awk '{ print toupper(substr($0, 1, 1)) substr($0, 2) }' "greetings/$AW_TASK.txt")
	echo "$fixed" > "greetings/$AW_TASK.txt"
fi
echo "greetings so far:" $(ls greetings)
