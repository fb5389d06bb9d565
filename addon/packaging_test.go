package addon_test

import (
	"encoding/json"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"hearthgate/addon"
	"hearthgate/addon/channel"
	"hearthgate/pkg/buildinfo"
)

type object = map[string]any

var root = os.DirFS("..")

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(root, name)
	require.NoError(t, err)
	return string(text)
}

func readYAML[T any](t *testing.T, name string) (parsed T) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(read(t, name)), &parsed))
	return parsed
}

func TestOptionsAgreeInTheManifestTheCodeAndTheDocs(t *testing.T) {
	manifest := readYAML[struct{ Options, Schema object }](t, "config.yaml")
	encoded, err := json.Marshal(addon.DefaultOptions())
	require.NoError(t, err)
	var defaults object
	require.NoError(t, json.Unmarshal(encoded, &defaults))
	names := slices.Collect(maps.Keys(manifest.Schema))
	assert.ElementsMatch(t, names, slices.Collect(maps.Keys(defaults)))

	for _, name := range names {
		if value, required := manifest.Options[name]; required {
			assert.Equal(t, defaults[name], value, name)
		} else {
			assert.Regexp(t, `\?$`, manifest.Schema[name], "%s has no default, so it must be optional", name)
		}
		assert.Contains(t, read(t, "DOCS.md"), "`"+name+"`")
	}
	for _, language := range []string{"en", "de"} {
		translation := readYAML[struct {
			Configuration map[string]struct{ Name, Description string }
			Network       map[string]string
		}](t, "translations/"+language+".yaml")
		assert.ElementsMatch(t, names, slices.Collect(maps.Keys(translation.Configuration)), language)
		for name, text := range translation.Configuration {
			assert.True(t, text.Name != "" && text.Description != "", "%s in %s", name, language)
		}
		assert.NotEmpty(t, translation.Network["9584/tcp"])
	}
}

func TestTheManifestAsksForLittleAndMatchesTheBuild(t *testing.T) {
	manifest := readYAML[object](t, "config.yaml")
	for _, privilege := range strings.Fields("host_network host_pid host_ipc host_dbus privileged full_access docker_api auth_api map devices apparmor") {
		assert.NotContains(t, manifest, privilege)
	}
	assert.Subset(t, manifest, object{
		"hassio_role": "default", "init": false, "ingress": true, "version": buildinfo.Version, "homeassistant": channel.MinCore,
		"ports": object{"9584/tcp": 9584},
	})
	for _, image := range readYAML[map[string]map[string]string](t, "build.yaml")["build_from"] {
		assert.Contains(t, read(t, "Dockerfile"), "ARG BUILD_FROM="+image+"\n")
	}
	goVersion := regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(read(t, "go.mod"))[1]
	assert.Contains(t, read(t, "Dockerfile"), "golang:"+goVersion+"-")
	assert.NotEmpty(t, readYAML[object](t, "repository.yaml")["name"])
	assert.Len(t, regexp.MustCompile(`(?m)^profile `).FindAllString(read(t, "apparmor.txt"), -1), 1)
	assert.True(t, json.Valid([]byte(read(t, "addon/channel/default_source.json"))))

	for name, size := range map[string][2]int{"icon.png": {128, 128}, "logo.png": {250, 100}} {
		picture, err := png.DecodeConfig(strings.NewReader(read(t, name)))
		require.NoError(t, err)
		assert.Equal(t, size, [2]int{picture.Width, picture.Height})
	}
}

// The store searches the whole repository for these names.
func TestNoOtherFileWouldBeTakenForAManifest(t *testing.T) {
	taken := regexp.MustCompile(`^(config|build|repository)\.(.*\.)?(ya?ml|json)$`)
	var found []string
	require.NoError(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err == nil && taken.MatchString(entry.Name()) {
			found = append(found, path)
		}
		return err
	}))
	assert.Equal(t, []string{"build.yaml", "config.yaml", "repository.yaml"}, found)
}
