echo 'FAIL: commas are not quoted' > export.go
