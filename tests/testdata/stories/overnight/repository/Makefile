test:
	@! grep -H FAIL $(wildcard *.go) /dev/null
