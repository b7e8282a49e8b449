#!/bin/sh
# A stand-in for a coding agent. Like a real one, it gets its spec on stdin and
# works in the current folder: it writes the spec's quoted lines to a file.
set -eu
mkdir -p greetings
sed -n 's/^> //p' > "greetings/$AW_TASK.txt"
echo "greetings so far:" $(ls greetings)
