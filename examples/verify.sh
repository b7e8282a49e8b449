#!/bin/sh
# A stand-in for a project's tests: each greeting starts with a capital.
for file in greetings/*.txt; do
	if [ "$file" != greetings/index.txt ] && grep -q '^[[:lower:]]' "$file"; then
		echo "$file needs a capital"
		exit 1
	fi
done
