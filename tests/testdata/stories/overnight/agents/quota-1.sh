echo FAIL > quota.go
