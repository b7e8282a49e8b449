until [ -e "$TEST_WORK/export-began" ]; do sleep 0.05; done
echo done > schema.sql
