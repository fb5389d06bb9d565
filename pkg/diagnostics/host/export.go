package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"hearthgate/pkg/control"
)

const (
	// Dir is the collector's, unless systemd names another. ExportName is its one file.
	Dir        = "/var/lib/hearthgate-collect"
	ExportName = "export.json"
	// Every is how often the machine is read.
	Every = time.Minute

	// keptReadings bridges three hours without the server, and keeps each write small.
	keptReadings = 180
	maxExport    = 256 << 10
)

type export struct {
	Schema   int            `json:"schema_version"`
	Readings []control.Host `json:"readings"`
}

// ReadExport gives the readings, the oldest first.
func ReadExport(path string) ([]control.Host, error) {
	// Opening a pipe would wait for good.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, errors.New("there is no export"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var e export
	if err := json.NewDecoder(io.LimitReader(file, maxExport)).Decode(&e); err != nil || e.Schema != 1 {
		return nil, errors.New("the export is not in a known form")
	}
	return e.Readings[max(0, len(e.Readings)-keptReadings):], nil
}

// Collect adds a reading to the export in dir each minute, until ctx ends.
func Collect(ctx context.Context, dir string) error {
	path := filepath.Join(dir, ExportName)
	readings, _ := ReadExport(path) // it then starts afresh
	for written := false; ; written = true {
		reading := Read(os.DirFS("/proc"))
		reading.DiskPct = DiskPct(dir)
		readings = append(readings[max(0, len(readings)+1-keptReadings):], reading)
		// A disk that fills later must not cost the readings that tell of it.
		if err := write(path, export{1, readings}); err != nil && !written {
			return fmt.Errorf("write the export: %w", err)
		}
		select {
		case <-time.After(Every):
		case <-ctx.Done():
			return nil
		}
	}
}

func write(path string, e export) error {
	content, err := json.Marshal(e)
	if err == nil {
		err = os.WriteFile(path+".new", content, 0o644) //nolint:gosec // the server is another user, and it holds only numbers
	}
	if err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
