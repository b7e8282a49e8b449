# Prints a command line for each command, alias and flag that aw's help shows.
set -e

# section PATTERN prints the indented lines below the headings that match.
section() {
  awk -v heading="$1" '/^[^ ]/ { inside = /:$/ && $0 ~ heading } inside && /^  /'
}

# subcommands prints the first word of each line that describes a command, under whatever heading.
subcommands() {
  sed '1,/^Usage:/d' | awk '/^[^ ]/ { inside = $0 !~ /(Aliases|Examples|Flags):$/ } inside && /^  [a-z]/ { print $1 }'
}

# uses_of_flags turns lines of help into ways to give each flag.
uses_of_flags() {
  sed -E 's/^ +//; s/  .*//' | awk '
    {
      value = $NF ~ /^-/ ? "" : " text"
      if ($NF == "N" || $NF == "PID") value = " 2"
      if ($NF == "DURATION") value = " 2d"
      if ($NF == "keep|remove") value = " remove"
      if ($NF == "DIR") value = " ."
      if ($NF ~ /^N\[=/) { print $1; value = "=2" }
      for (i = 1; i <= NF; i++) if ($i ~ /^-/) { sub(/,$/, "", $i); print $i value }
    }'
}

# list COMMAND... prints the lines for a command, and then for those below it.
list() (
  help=$("$@" --help)
  shared=$(echo "$help" | section '^Global Flags' | uses_of_flags)
  echo "$@" $shared
  echo "$help" | section '^Flags' | grep -v -e --help | uses_of_flags | sed "s/^/$* /"
  for alias in $(echo "$help" | section '^Aliases' | cut -d , -f 2- | tr -d ,); do
    echo aw "$alias"
  done
  for subcommand in $(echo "$help" | subcommands); do
    list "$@" "$subcommand"
  done
)

list aw
