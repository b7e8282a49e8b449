echo done > quota.go
