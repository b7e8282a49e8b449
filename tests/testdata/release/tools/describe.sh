# Prints all that a restore must bring back to the worktree $1: each file's mode
# and bytes, the index, HEAD and the branch.
set -e
export LC_ALL=C
cd "$1"

echo "== modes and links"
find . ! -name . ! -name .git ! -type l -exec ls -ld {} + | awk '{ print $NF, substr($1, 1, 10) }' | sort
find . -type l -exec ls -ld {} + | awk '{ print $(NF-2), "->", $NF }' | sort
echo "== checksums"
find . -type f ! -name .git -exec cksum {} + | sort -k 3
echo "== index"
git ls-files --stage -v
echo "== staged bytes"
git ls-files --stage | cut -d ' ' -f 2 | git cat-file --batch | cksum
echo "== HEAD, branch and changes"
git --no-optional-locks status --porcelain=v2 --branch --ignored
git log --format='%H %s'
