runs 'git reset --hard && git clean -fd'
