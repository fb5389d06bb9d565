package diagnose

import (
	"context"
	"runtime"
	"runtime/metrics"

	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/diagnostics/host"
	"hearthgate/pkg/tool"
)

type healthOutput struct {
	Disk     *float64 `json:"disk_pct"`
	Memory   *float64 `json:"memory_pct"`
	Swap     *float64 `json:"swap_pct,omitempty"`
	Load     *float64 `json:"load"`
	OOMKills *int     `json:"oom_kills_since_boot,omitempty"`
	Internet *bool    `json:"internet,omitempty"`
	Problems []string `json:"supervisor_problems,omitempty"`
	Booted   string   `json:"booted_at,omitempty"`
	Read     string   `json:"read_at,omitempty"`

	Core       string   `json:"core_version,omitempty"`
	Latency    *float64 `json:"core_latency_ms"`
	Started    string   `json:"hearthgate_started_at"`
	OwnDisk    *float64 `json:"hearthgate_disk_pct"`
	Heap       float64  `json:"hearthgate_heap_mib"`
	Goroutines int      `json:"hearthgate_goroutines"`

	Sources map[string]string `json:"sources"`
	Note    string            `json:"note,omitempty"`
}

func (f family) health(ctx context.Context, call *tool.Call, _ tool.None) (healthOutput, error) {
	h, ping := f.engine.FreshHealth(ctx), f.engine.Ping(ctx)
	return healthOutput{
		h.DiskPct, h.MemoryPct, h.SwapPct, h.Load, h.OOMKills, h.Internet, h.Problems, timeOf(call, h.BootedAt), timeOf(call, h.At),
		f.engine.CoreVersion(), ping.LatencyMS, timeOf(call, h.Started), host.DiskPct(f.engine.DataDir), liveHeapMiB(), runtime.NumGoroutine(),
		map[string]string{f.engine.HostSource: h.Source, "home_assistant": map[bool]string{true: "ok", false: "missing"}[ping.Status == "ok"]}, f.gaps(call, h),
	}, nil
}

// liveHeapMiB is as of the last collection.
func liveHeapMiB() float64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return float64(live[0].Value.Uint64()*10>>20) / 10
}

type routesOutput struct {
	Routes  []diagnostics.Route `json:"routes"`
	Checked string              `json:"checked_at"`
	Note    string              `json:"note"`
}

func (f family) routes(ctx context.Context, call *tool.Call, _ tool.None) (routesOutput, error) {
	routes, at := f.engine.Routes(ctx)
	return routesOutput{routes, timeOf(call, at), "These are tried from inside the home. A public route can fail here and work from outside, and the reverse."}, ctx.Err()
}

type troubleList struct {
	Columns []string  `json:"columns"`
	Rows    tool.Rows `json:"integrations"`
	tool.Page
}

func (f family) troubles(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out troubleList, err error) {
	troubles, err := f.engine.Troubles(ctx)
	if err != nil {
		return out, err
	}
	out.Columns = []string{"integration", "errors", "warnings", "exception_types", "first", "last"}
	out.Rows, out.Page, err = tool.Paginate(troubles, in.Cursor, 50, func(t diagnostics.Trouble) string { return t.Integration }, func(t diagnostics.Trouble) any {
		return []any{t.Integration, t.Errors, t.Warnings, append([]string{}, t.Exceptions...), timeOf(call, t.First), timeOf(call, t.Last)}
	})
	out.Note = tool.Sentences(out.Note, "Home Assistant keeps only its latest 50 kinds of problem, and none across a restart.")
	return out, err
}
