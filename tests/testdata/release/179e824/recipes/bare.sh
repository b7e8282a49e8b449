# A bare repository with trust, a claimed worktree, its checkpoint, and a rescue.
cd ..
git clone -q --bare repo bare
rm -rf repo
mv bare repo
cd repo
git remote remove origin
cat > .activework.yaml <<'END'
worktree_path: ../checkouts/{name}
hooks: {post_create: echo "$AW_NAME" >> "$HOME/ran"}
END
aw trust
for name in rescued w; do
  aw worktree $name
  echo "notes of $name" > ../checkouts/$name/notes.txt
done
aw worktree-remove rescued --force
aw checkpoint w
rm ../checkouts/w/notes.txt
