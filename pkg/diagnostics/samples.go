package diagnostics

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/control"
	"hearthgate/pkg/diagnostics/host"
)

// Sample is the host's load at one moment.
type Sample struct {
	At        time.Time `json:"at"`
	DiskPct   *float64  `json:"disk_pct,omitempty"`
	MemoryPct *float64  `json:"memory_pct,omitempty"`
	Load      *float64  `json:"load,omitempty"`
}

// Health is the host as last read.
type Health struct {
	control.Host
	// Source is "ok", "partial", "stale" or "missing".
	Source string
	// Since is when the ledger began. Unwritable is set while it takes nothing.
	Since, Started time.Time
	Unwritable     bool
}

const (
	staleAfter = 3 * host.Every
	// Pressure begins at this much in use, and ends a little below, so that it does not flap.
	pressurePct, reliefPct = 92, 89
)

// knownProblems is the Supervisor's keys that bear on an outage.
var knownProblems = strings.Fields(`docker setup privileged untrusted oserror_bad_message duplicate_os_installation supervisor free_space corrupt_docker
	corrupt_filesystem disk_lifetime dns_loop dns_server_failed dns_server_ipv6_error fatal_error ipv4_connection_problem mount_failed multiple_data_disks
	no_current_backup ntp_sync_failed reboot_required update_failed update_rollback boot_fail`)

// clean keeps of a reading only what cannot carry anything else.
func clean(h control.Host) control.Host {
	for value, most := range map[**float64]float64{&h.DiskPct: 100, &h.MemoryPct: 100, &h.SwapPct: 100, &h.Load: 10_000} {
		if *value != nil && (**value < 0 || **value > most) {
			*value = nil
		}
	}
	problems := slices.Clone(h.Problems)
	for i, problem := range problems {
		if !slices.Contains(knownProblems, problem) {
			problems[i] = "other"
		}
	}
	h.Problems = slices.Compact(slices.Sorted(slices.Values(problems)))
	return h
}

// Sample takes the host's new readings into the ledger.
func (e *Engine) Sample(ctx context.Context) {
	asking, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	readings, err := e.ReadHost(asking)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		e.Log.Debug("The host could not be read.", "cause", err)
	}
	e.change(ctx, func(s *state) {
		// The clock may have been set back.
		if s.Host.At.After(time.Now().Add(host.Every)) {
			s.Host.At = time.Now().Add(-host.Every)
		}
		for _, reading := range readings {
			if reading.At.After(s.Host.At) && time.Until(reading.At) < host.Every {
				e.take(ctx, s, clean(reading))
			}
		}
		if time.Since(s.Host.At) > staleAfter {
			for _, kind := range []Kind{MemoryPressure, InternetDown} { // nothing shows that they last
				e.setCondition(ctx, s, kind, false, s.Host.At, "")
			}
			// With no source, our own disk is still worth a warning.
			e.notePressure(ctx, s, DiskPressure, host.DiskPct(e.DataDir), time.Now(), "own_disk")
		}
	})
}

func (e *Engine) take(ctx context.Context, s *state, now control.Host) {
	before := s.Host
	s.Host = now
	e.logFailure(e.samples.Put(ctx, now.At, Sample{now.At, now.DiskPct, now.MemoryPct, now.Load}))
	switch {
	case before.Boot != 0 && now.Boot != 0 && before.Boot != now.Boot:
		e.put(ctx, Event{Kind: HostReboot, Start: before.At, End: latest(before.At, now.BootedAt), Cause: Unknown, Evidence: []string{e.HostSource, "boot_id"}})
	case before.OOMKills != nil && now.OOMKills != nil && *now.OOMKills > *before.OOMKills:
		e.put(ctx, Event{Kind: OOMKill, Start: before.At, End: now.At, Evidence: []string{e.HostSource, "oom_counter"}})
	}
	e.notePressure(ctx, s, DiskPressure, now.DiskPct, now.At, e.HostSource)
	e.notePressure(ctx, s, MemoryPressure, now.MemoryPct, now.At, e.HostSource)
	if now.Internet != nil {
		e.setCondition(ctx, s, InternetDown, !*now.Internet, now.At, e.HostSource)
	}
}

func (e *Engine) notePressure(ctx context.Context, s *state, kind Kind, usedPct *float64, at time.Time, evidence string) {
	if _, isOpen := s.Open[kind]; usedPct != nil {
		e.setCondition(ctx, s, kind, *usedPct >= pressurePct || isOpen && *usedPct > reliefPct, at, evidence)
	}
}

// FreshHealth asks the source first, unless it has just answered.
func (e *Engine) FreshHealth(ctx context.Context) Health {
	if time.Since(e.Health().At) > host.Every+5*time.Second {
		e.Sample(ctx)
	}
	return e.Health()
}

// Ongoing lists the conditions that hold.
func (e *Engine) Ongoing() []Kind {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Sorted(maps.Keys(e.state.Open))
}

// Health never waits for a source.
func (e *Engine) Health() Health {
	e.mu.Lock()
	defer e.mu.Unlock()
	h := Health{Host: e.state.Host, Source: "ok", Since: latest(e.state.Since, time.Now().Add(-Kept)), Started: e.started, Unwritable: e.failed}
	if h.At.IsZero() {
		h.Source = "missing"
	} else if time.Since(h.At) > staleAfter {
		h.Source = "stale"
	} else if h.Partial {
		h.Source = "partial"
	}
	return h
}

// Peaks divides a window's samples into at most some groups, and gives each group's highest values, the newest first.
func (e *Engine) Peaks(ctx context.Context, from, to time.Time, most int) (peaks []Sample, err error) {
	all, err := e.samples.Between(ctx, from, to)
	higher := func(a, b *float64) *float64 {
		return map[bool]*float64{true: b, false: a}[a == nil || b != nil && *b > *a]
	}
	for group := range slices.Chunk(all, max(1, (len(all)+most-1)/most)) {
		var peak Sample
		for _, s := range group {
			peak = Sample{s.At, higher(peak.DiskPct, s.DiskPct), higher(peak.MemoryPct, s.MemoryPct), higher(peak.Load, s.Load)}
		}
		peaks = append(peaks, peak)
	}
	return peaks, err
}
