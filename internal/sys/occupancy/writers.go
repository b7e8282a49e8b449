package occupancy

// FilesBeingWritten lists the files in dir that the processes have open for writing.
func FilesBeingWritten(dir string, processes []Process) []string {
	watched := watchedDirs{dir: dir}
	var files []string
	for _, process := range processes {
		if process.Writing != "" {
			files = append(files, filesOpenForWriting(process.PID, watched.contain)...)
		}
	}
	return files
}
