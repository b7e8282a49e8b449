touch "$TEST_WORK/export-began"
echo 'FAIL: no header row' > export.go
