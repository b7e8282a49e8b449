seq 24 > login.go
seq 12 > login_test.go
