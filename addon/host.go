package addon

import (
	"context"
	"os"
	"time"

	"hearthgate/pkg/diagnostics/host"
)

// hostWait is short, as the server's other requests wait meanwhile.
const hostWait = 3 * time.Second

// readHost adds to the Supervisor's figures the memory, which its role "default" does not give.
func (m *manager) readHost(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, hostWait)
	defer cancel()
	health, err := m.supervisor.Health(ctx)
	reading := host.Read(os.DirFS("/proc"))
	reading.DiskPct, reading.Internet, reading.Problems = host.UsedPct(health.DiskFree, health.DiskTotal), health.Internet, health.Unhealthy
	for _, issue := range health.Issues {
		reading.Problems = append(reading.Problems, issue.Type)
	}
	if reading.Boot == 0 && health.Booted > 0 {
		reading.Boot, reading.BootedAt = uint64(health.Booted), time.UnixMicro(health.Booted)
	}
	reading.Partial = err != nil // as when memory runs out, which the rest then shows
	m.host.Store(&reading)
	return err
}
