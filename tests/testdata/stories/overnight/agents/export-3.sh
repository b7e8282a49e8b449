echo 'FAIL: quotes are not doubled' > export.go
