echo done > export.go
