# A merge that was killed while it had a scratch worktree to verify in, outside the main checkout.
git switch -qc w
echo feature > feature.txt
git add feature.txt
git commit -qm 'Add feature.txt'
git switch -q main
kill_at 'checked out' merge w --verify true
test -n "$(find .. -name feature.txt)"
