// The client imports this package, and uses nothing of it.
