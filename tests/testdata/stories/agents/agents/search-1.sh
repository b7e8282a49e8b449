seq 30 > search.go
