package haconfig

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"hearthgate/pkg/hass"
)

// Core is the part of Core's API that holds configs.
type Core interface {
	hass.Querier
	IsAdmin(ctx context.Context) bool
	REST(ctx context.Context, method, path string, body, out any) error
}

// ErrUnreadable means that Core is there, and does not give this config.
var ErrUnreadable = errors.New("the config cannot be read")

// Library reads configs from Core.
type Library struct {
	core Core

	mu     sync.Mutex
	loaded map[string]*Loaded
}

// NewLibrary makes a library.
func NewLibrary(core Core) *Library { return &Library{core: core, loaded: map[string]*Loaded{}} }

// Running reads an automation or a script as Core has loaded it, from whichever file, with any blueprint filled in.
func (l *Library) Running(ctx context.Context, entityID string) (*Node, error) {
	domain, _, _ := strings.Cut(entityID, ".")
	var answer struct{ Config *Node }
	err := l.core.Query(ctx, hass.Command{"type": domain + "/config", "entity_id": entityID}, &answer)
	return readable(answer.Config, err)
}

func readable(config *Node, err error) (*Node, error) {
	if hass.IsRefusal(err) || err == nil && !config.Is(Map) {
		return nil, errors.Join(ErrUnreadable, err)
	}
	return config, err
}

// Scene reads a scene from scenes.yaml, by its config id.
func (l *Library) Scene(ctx context.Context, id string) (*Node, error) {
	// Core counts a request that it refuses here as a failed login, towards an IP ban.
	if id == "" || !l.core.IsAdmin(ctx) {
		return nil, ErrUnreadable
	}
	var config *Node
	err := l.core.REST(ctx, http.MethodGet, "/config/scene/config/"+url.PathEscape(id), nil, &config)
	return readable(config, err)
}

// Dashboard reads a dashboard. A blank path is the default one.
func (l *Library) Dashboard(ctx context.Context, urlPath string) (*Node, error) {
	command := hass.Command{"type": "lovelace/config", "url_path": nil}
	if urlPath != "" {
		command["url_path"] = urlPath
	}
	var config *Node
	err := l.core.Query(ctx, command, &config)
	return readable(config, err)
}

// Expand fills in the blueprint of an automation or a script, if it uses one.
func (l *Library) Expand(ctx context.Context, domain string, config *Node) (*Node, error) {
	use := config.Get("use_blueprint")
	if use == nil {
		return config, nil
	}
	command := hass.Command{"type": "blueprint/substitute", "domain": domain, "path": use.Get("path").String(), "input": use.Get("input").Without()}
	var answer struct {
		Config *Node `json:"substituted_config"`
	}
	if err := l.core.Query(ctx, command, &answer); err != nil {
		return nil, err
	}
	own := config.Without("use_blueprint") // these keys win
	merged := answer.Config.Without(own.Keys...)
	merged.Keys, merged.Items = append(merged.Keys, own.Keys...), append(merged.Items, own.Items...)
	return merged, nil
}

// SplitDevices maps the id of each device that Core has split to the ids of its parts.
func (l *Library) SplitDevices(ctx context.Context) (map[string][]string, error) {
	var answer map[string]struct {
		Parts []string `json:"split_ids"`
	}
	err := l.core.Query(ctx, hass.Command{"type": "config/device_registry/list_composite_splits"}, &answer)
	if err != nil && !hass.IsRefusal(err) { // older Cores split nothing
		return nil, err
	}
	splits := map[string][]string{}
	for id, split := range answer {
		splits[id] = split.Parts
	}
	return splits, nil
}

// Edition names an automation or a script as it is loaded now. A reload that changes
// one replaces its entity, so the time of its last change of state dates its config.
type Edition struct {
	EntityID string
	Since    time.Time
}

// Loaded is a config with what can set it off.
type Loaded struct {
	Edition
	// Config is nil if it is unreadable.
	Config          *Node
	Triggers, Waits []Trigger

	forbidden bool // for want of rights, which may yet be given
}

func isUnauthorized(err error) bool {
	refusal, refused := errors.AsType[*hass.Refusal](err)
	return refused && refusal.Code == "unauthorized"
}

// All reads the editions that it has not read before, and forgets those that are no longer asked for.
func (l *Library) All(ctx context.Context, editions []Edition) ([]*Loaded, error) {
	all := make([]*Loaded, len(editions))
	var missing []int
	l.mu.Lock()
	for i, edition := range editions {
		if known := l.loaded[edition.EntityID]; known != nil && known.Since.Equal(edition.Since) && (known.Config != nil || known.forbidden) {
			all[i] = known
		} else {
			missing = append(missing, i)
		}
	}
	unchanged := len(l.loaded) == len(editions)
	l.mu.Unlock()
	// Core logs each refusal, so one config is tried for all that were refused.
	isForbidden := func(loaded *Loaded) bool { return loaded != nil && loaded.forbidden }
	if first := slices.IndexFunc(all, isForbidden); first >= 0 {
		if _, err := l.Running(ctx, editions[first].EntityID); !isUnauthorized(err) {
			for i := range all {
				if isForbidden(all[i]) {
					missing = append(missing, i)
				}
			}
		}
	}
	if unchanged && len(missing) == 0 {
		return all, nil
	}

	var reads errgroup.Group
	reads.SetLimit(32)
	for _, i := range missing {
		reads.Go(func() error {
			config, err := l.Running(ctx, editions[i].EntityID)
			if err != nil && !errors.Is(err, ErrUnreadable) {
				return err
			}
			all[i] = &Loaded{editions[i], config, Triggers(config), Waits(config), isUnauthorized(err)}
			return nil
		})
	}
	err := reads.Wait()

	// What was read is kept even after a failure, so that a large home gets there in the end.
	kept := make(map[string]*Loaded, len(all))
	for _, loaded := range all {
		if loaded != nil {
			kept[loaded.EntityID] = loaded
		}
	}
	l.mu.Lock()
	l.loaded = kept
	l.mu.Unlock()
	return all, err
}
