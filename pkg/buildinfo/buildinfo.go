// Package buildinfo says which build this is.
package buildinfo

import "runtime/debug"

// Version is the release. A release build may set it with -ldflags -X.
var Version = "0.1.0"

// commit may be set with -ldflags -X, for builds made outside a checkout.
var commit string

// Commit is the commit that this was built from, or "unknown": go run records none.
func Commit() string {
	if commit != "" {
		return commit
	}
	revision, suffix := "unknown", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				revision = setting.Value
			case setting.Key == "vcs.modified" && setting.Value == "true":
				suffix = "-dirty"
			}
		}
	}
	return revision + suffix
}
