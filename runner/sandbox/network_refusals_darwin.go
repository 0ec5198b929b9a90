package sandbox

// refusalMonitor has nothing to observe on macOS, where a sandbox shares the machine's loopback interface.
type refusalMonitor struct{}

func startRefusalMonitor(socketFactory) *refusalMonitor { return nil }

func (*refusalMonitor) takeDeniedPorts() []uint16 { return nil }

func (*refusalMonitor) close() {}
