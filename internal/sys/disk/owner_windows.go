package disk

// Owner returns -1, as os.Getuid does here.
func Owner(string) int { return -1 }
