//go:build unix

package host

import "syscall"

// DiskPct is how full the file system of a path is, as df counts it.
func DiskPct(path string) *float64 {
	var s syscall.Statfs_t
	if syscall.Statfs(path, &s) != nil {
		return nil
	}
	return UsedPct(new(float64(s.Bavail)), new(float64(s.Blocks-s.Bfree)+float64(s.Bavail)))
}
