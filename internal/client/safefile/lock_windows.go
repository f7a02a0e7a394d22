package safefile

// lockFolder uses a stand-in, since Windows locks only files.
func lockFolder(dir string) (unlock func(), _ error) { return lockStandIn(dir) }
