package channel

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"aead.dev/minisign"
)

// Source is where builds come from, and who must have signed them.
type Source struct {
	Feed string `json:"feed"`
	Key  string `json:"key"`
}

// defaultSource is written by "scripts/release init".
//
//go:embed default_source.json
var defaultSource []byte

// OrDefault fills in what is blank from the source that this build was released with.
func (s Source) OrDefault() Source {
	var fallback Source
	_ = json.Unmarshal(defaultSource, &fallback) // a test holds that it parses
	return Source{cmp.Or(strings.TrimSpace(s.Feed), fallback.Feed), cmp.Or(strings.TrimSpace(s.Key), fallback.Key)}
}

// publicKey takes the key alone, or a whole minisign.pub pasted on one line or two.
func (s Source) publicKey() (key minisign.PublicKey, err error) {
	words := strings.Fields(strings.TrimPrefix(s.Key, "\ufeff"))
	if len(words) == 0 || key.UnmarshalText([]byte(words[len(words)-1])) != nil {
		return key, fmt.Errorf("%w: update_key is not a minisign public key", errUntrusted)
	}
	return key, nil
}

const manifestTimeout = 30 * time.Second

// named fetches the manifest of a channel, or of a release such as "v1.2.3".
func (s Source) named(ctx context.Context, client *http.Client, name string) (Manifest, error) {
	if s.Feed == "" {
		return Manifest{}, errors.New("no update feed is set")
	}
	m, err := s.at(ctx, client, strings.TrimRight(s.Feed, "/")+"/"+ManifestPath(name, runtime.GOARCH))
	if err == nil && name != m.Channel && name != "v"+m.Version {
		return m, fmt.Errorf("%w: asked for %s, the feed gave %s of the %s channel", errUntrusted, name, m.Version, m.Channel)
	}
	return m, err
}

// at fetches and verifies the manifest at an address. Its URL comes back absolute.
func (s Source) at(ctx context.Context, client *http.Client, address string) (Manifest, error) {
	key, err := s.publicKey()
	if err != nil {
		return Manifest{}, err
	}
	base, err := url.Parse(address)
	if err != nil {
		return Manifest{}, errors.New("the address is not a URL")
	}
	signed := *base
	signed.Path += SignatureSuffix

	ctx, cancel := context.WithTimeout(ctx, manifestTimeout)
	defer cancel()
	var files [2][]byte
	for i, file := range []*url.URL{base, &signed} {
		err := get(ctx, client, file.String(), func(body io.Reader) (err error) {
			files[i], err = io.ReadAll(io.LimitReader(body, 256<<10))
			return err
		})
		if err != nil {
			return Manifest{}, err
		}
	}
	m, err := openManifest(key, files[0], files[1])
	if err != nil {
		return m, err
	}
	binary, err := base.Parse(m.URL)
	if err != nil {
		return m, fmt.Errorf("%w: the manifest has no valid url", errUntrusted)
	}
	m.URL = binary.String()
	return m, nil
}

// get keeps the address out of its errors, since it may hold a credential and any user can read a notification.
func get(ctx context.Context, client *http.Client, address string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("the address is not a URL")
	}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("the feed cannot be reached: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the feed answered %s", response.Status)
	}
	return read(response.Body)
}
