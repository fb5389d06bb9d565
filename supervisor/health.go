package supervisor

import (
	"context"
	"net/http"
)

// Health is what the Supervisor knows of the host's condition.
type Health struct {
	// The disk is in GB, and the boot in microseconds since 1970.
	DiskFree  *float64 `json:"disk_free"`
	DiskTotal *float64 `json:"disk_total"`
	Booted    int64    `json:"boot_timestamp"`
	Internet  *bool    `json:"host_internet"`
	Unhealthy []string `json:"unhealthy"`
	Issues    []struct {
		Type string `json:"type"`
	} `json:"issues"`
}

// Health puts three answers together.
func (c *Client) Health(ctx context.Context) (health Health, err error) {
	for _, path := range []string{"/host/info", "/network/info", "/resolution/info"} {
		if err = c.call(ctx, http.MethodGet, path, nil, &health); err != nil {
			break
		}
	}
	return health, err
}
