# Trash that is known to hold no work, and whose deletion was killed.
. "$RELEASE_DATA/recipes/trash.sh"
kill_at reaping __activework-reap
