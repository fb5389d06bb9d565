package energy

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/store"
)

// SchemaVersion is that of the sensors' attributes and of events. Within one, fields are only added.
const SchemaVersion = 1

// The providers of the sensors.
const (
	FromDashboard = "dashboard"
	FromSolarEdge = "solaredge"
)

// The sources of an event.
const (
	live          = "live"
	reconstructed = "reconstructed"
)

// Settings is the owner's.
type Settings struct {
	// Provider is blank while no sensors are published. Exports are watched for either way.
	Provider   string     `json:"provider"`
	Thresholds Thresholds `json:"thresholds"`
}

// UsualSettings hold until the owner chooses.
var UsualSettings = Settings{Thresholds: Thresholds{ExportW: 500, FeedSeconds: 300, FeedPct: 99.5, FeedW: 250, RoomSeconds: 600, RoomPct: 95, RoomW: 2500, EndSeconds: 60}}

// Parts is what a Bridge works with.
type Parts struct {
	Core      *hass.Client
	Mirror    *home.Mirror
	SolarEdge *solaredge.Client
	DB        *sql.DB
	Log       *slog.Logger
}

// progress is all that must outlast a restart. It is stored before anything is announced.
type progress struct {
	Detector detector     `json:"detector"`
	Filter   glitchFilter `json:"filter"`
	// Outbox has the events that are yet to be announced.
	Outbox []Event `json:"outbox"`
	Cloud  cloud   `json:"cloud"`
}

// Bridge samples the flow, publishes it, and keeps the export events.
type Bridge struct {
	Parts
	events store.Records[Event]

	settings atomic.Pointer[Settings]
	latest   atomic.Pointer[Sample]
	open     atomic.Pointer[Event]
	wake     chan struct{}

	progress    progress
	savedAt     time.Time
	sources     Sources
	sourcesRead time.Time

	publishing sync.Mutex
	shownAt    time.Time
	withdrawn  bool
}

const (
	sampleEvery = 10 * time.Second
	// sourcesLife is how soon a change of the dashboard is followed. Core announces none.
	sourcesLife = 5 * time.Minute
)

// NewBridge recovers where it was. It then needs Run.
func NewBridge(ctx context.Context, parts Parts) (b *Bridge, err error) {
	b = &Bridge{Parts: parts, wake: make(chan struct{}, 1), events: store.Records[Event]{DB: parts.DB, Kind: "export_event", Keep: 10 * 366 * 24 * time.Hour, Most: 20_000}}
	settings, err := b.storedSettings().Load(ctx)
	if err != nil {
		return nil, err
	}
	if settings == nil {
		settings = &UsualSettings
	}
	b.settings.Store(settings)
	b.progress, err = b.storedProgress().Load(ctx)
	b.show()
	return b, err
}

func (b *Bridge) storedSettings() store.Value[*Settings] {
	return store.Value[*Settings]{DB: b.DB, Key: "bridge_settings"}
}

func (b *Bridge) storedProgress() store.Value[progress] {
	return store.Value[progress]{DB: b.DB, Key: "bridge_progress"}
}

// Settings is those in force.
func (b *Bridge) Settings() Settings { return *b.settings.Load() }

// Latest is the newest sample, which may be old or empty.
func (b *Bridge) Latest() Sample { return *b.latest.Load() }

// Between gives the events that began within a window, the newest first. One that is under way is as it stands.
func (b *Bridge) Between(ctx context.Context, from, to time.Time) ([]Event, error) {
	events, err := b.events.Between(ctx, from, to)
	if open := b.open.Load(); open != nil && len(events) > 0 && events[0].ID == open.ID && events[0].End.IsZero() {
		events[0] = *open
	}
	return events, err
}

func (b *Bridge) sampleOf(provider string) Sample {
	if provider == FromSolarEdge {
		return b.progress.Cloud.Latest
	}
	return b.progress.Detector.Last
}

func (b *Bridge) show() {
	b.latest.Store(new(b.sampleOf(b.Settings().Provider)))
	var open *Event
	if e := b.progress.Detector.Open; e != nil && e.Class != "" {
		open = new(*e)
	}
	b.open.Store(open)
}

// Configure stores the settings. With no provider, the sensors are taken out of Home Assistant.
func (b *Bridge) Configure(ctx context.Context, settings Settings) error {
	if err := b.storedSettings().Save(ctx, &settings); err != nil {
		return err
	}
	if was := b.settings.Swap(&settings); was.Provider != settings.Provider {
		b.removeSensors(ctx)
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
	return nil
}

// Run works until ctx ends.
func (b *Bridge) Run(ctx context.Context) {
	for said := ""; ctx.Err() == nil; {
		rest := time.Second
		if b.Mirror.Stale() == nil {
			err := b.round(ctx)
			if rest = time.Until(time.Now().Truncate(sampleEvery).Add(sampleEvery)); err != nil && ctx.Err() == nil && err.Error() != said {
				said = err.Error()
				b.Log.Warn("The solar bridge is held up.", "cause", err)
			}
		}
		select {
		case <-time.After(rest):
		case <-b.wake:
			b.sourcesRead = time.Time{}
		case <-ctx.Done():
		}
	}
}

func (b *Bridge) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	v, err := b.Mirror.View(ctx)
	if err != nil {
		return err
	}
	if b.Settings().Provider == FromSolarEdge {
		err = b.pollCloud(ctx)
	} else {
		err = b.sampleDashboard(ctx, v)
	}
	b.show()
	return errors.Join(err, b.announce(ctx), b.publish(ctx, v))
}

// take passes one sample on. With quietly, an event is stored and not announced.
func (b *Bridge) take(ctx context.Context, s Sample, source string, quietly bool) error {
	p := &b.progress
	if !s.At.After(p.Detector.Last.At) {
		return nil
	}
	before := *p
	if p.Detector.Open != nil {
		before.Detector.Open = new(*p.Detector.Open)
	}
	news := p.Detector.take(p.Filter.pass(s), b.Settings().Thresholds, source)
	if news == nil {
		return nil
	}
	if !quietly && time.Since(s.At) < 24*time.Hour {
		p.Outbox = append(p.Outbox, *news)
	}
	// An event's start is its key, so one that is found again only replaces itself.
	err := b.events.Put(ctx, news.Start, *news)
	if err == nil {
		err = b.save(ctx)
	}
	if err != nil {
		*p = before
	}
	return err
}

func (b *Bridge) save(ctx context.Context) error {
	b.savedAt = time.Now()
	return b.storedProgress().Save(ctx, b.progress)
}

func (b *Bridge) announce(ctx context.Context) error {
	for len(b.progress.Outbox) > 0 {
		e := b.progress.Outbox[0]
		name := map[bool]string{true: "hearthgate_export_event_qualified", false: "hearthgate_export_event_completed"}[e.End.IsZero()]
		err := b.Core.Write(ctx, hass.Command{"type": "fire_event", "event_type": name, "event_data": e}, nil)
		if err != nil && !hass.IsRefusal(err) {
			return err
		}
		if b.progress.Outbox = b.progress.Outbox[1:]; err == nil {
			err = b.save(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
