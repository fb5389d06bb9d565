//go:build !unix

package host

// DiskPct is not known on this system.
func DiskPct(string) *float64 { return nil }
