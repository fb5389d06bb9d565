package control

import "time"

// Host is one reading of the machine. What could not be read is left out.
type Host struct {
	At time.Time `json:"at"`
	// Boot differs from one boot to the next.
	Boot     uint64    `json:"boot,omitempty"`
	BootedAt time.Time `json:"booted_at,omitzero"`

	DiskPct   *float64 `json:"disk_pct,omitempty"`
	MemoryPct *float64 `json:"memory_pct,omitempty"`
	SwapPct   *float64 `json:"swap_pct,omitempty"`
	Load      *float64 `json:"load,omitempty"`
	// OOMKills counts the processes that the kernel has killed for memory since it booted.
	OOMKills *int `json:"oom_kills,omitempty"`

	// These are the Supervisor's. Problems has its keys for what is unhealthy, and for its issues.
	Internet *bool    `json:"internet,omitempty"`
	Problems []string `json:"problems,omitempty"`
	// Partial is set if the Supervisor did not answer.
	Partial bool `json:"partial,omitempty"`
}
