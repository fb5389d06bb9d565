// Package host reads a few numbers of the machine, and holds the export by which the collector hands them to the server.
package host

import (
	"hash/fnv"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/control"
)

// Read takes what it can from a proc file system.
func Read(proc fs.FS) control.Host {
	words := func(name string) []string {
		content, _ := fs.ReadFile(proc, name) // what is missing stays unknown
		return strings.Fields(string(content))
	}
	h, memory := control.Host{At: time.Now()}, words("meminfo")
	h.MemoryPct, h.SwapPct = UsedPct(after(memory, "MemAvailable:"), after(memory, "MemTotal:")), UsedPct(after(memory, "SwapFree:"), after(memory, "SwapTotal:"))
	h.Load = first(words("loadavg"))
	if kills := after(words("vmstat"), "oom_kill"); kills != nil {
		h.OOMKills = new(int(*kills))
	}
	if up := first(words("uptime")); up != nil {
		h.BootedAt = h.At.Add(-time.Duration(*up) * time.Second).Truncate(time.Second)
	}
	// The time of the boot would not do: it moves whenever the clock is set.
	if id := words("sys/kernel/random/boot_id"); len(id) > 0 {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(id[0]))
		h.Boot = uint64(hash.Sum32())
	}
	return h
}

func first(words []string) *float64 {
	if len(words) > 0 {
		if value, err := strconv.ParseFloat(words[0], 64); err == nil && value >= 0 && !math.IsInf(value, 0) {
			return &value
		}
	}
	return nil
}

func after(words []string, key string) *float64 {
	for i, word := range words {
		if word == key {
			return first(words[i+1:])
		}
	}
	return nil
}

// UsedPct is nil unless both are known.
func UsedPct(free, total *float64) *float64 {
	if free == nil || total == nil || *total <= 0 {
		return nil
	}
	return new(math.Round((1 - *free / *total)*1000) / 10)
}
