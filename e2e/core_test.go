//go:build e2e

package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/mcpclient/mcptest"
)

// These helpers go straight to Core, around Hearthgate.

type object = realhome.Object

var eventually = mcptest.Until

// lasting is for helpers that also run in cleanups, after the test's context has ended.
func lasting(t *testing.T) context.Context {
	t.Helper()
	return context.WithoutCancel(t.Context())
}

func coreGet(t *testing.T, path string) gjson.Result {
	t.Helper()
	var answer json.RawMessage
	require.NoError(t, core.Get(lasting(t), path, &answer))
	return gjson.ParseBytes(answer)
}

func coreCommand(t *testing.T, command object) gjson.Result {
	t.Helper()
	var result json.RawMessage
	require.NoError(t, core.Command(lasting(t), command, &result))
	letHearthgateCatchUp(t)
	return gjson.ParseBytes(result)
}

func coreCall(t *testing.T, service, entity string, data ...object) {
	t.Helper()
	body := object{}
	if entity != "" {
		body["entity_id"] = entity
	}
	for _, more := range data {
		maps.Copy(body, more)
	}
	require.NoError(t, core.Post(lasting(t), "/api/services/"+strings.Replace(service, ".", "/", 1), body, nil))
	letHearthgateCatchUp(t)
}

// letHearthgateCatchUp returns once the shared server has heard all that Core has
// done so far. Events arrive in order, so one marked state stands for the rest.
func letHearthgateCatchUp(t *testing.T) {
	t.Helper()
	mark := rand.Text()
	require.NoError(t, core.Post(lasting(t), "/api/states/sensor.mark", object{"state": mark}, nil))
	client, err := mcpclient.Connect(lasting(t), gate.url, gate.token)
	require.NoError(t, err)
	defer client.Close()
	eventually(t, "the shared server has caught up", func() bool {
		text, _, _ := client.Call(lasting(t), "get_state", []byte(`{"entity_id":"sensor.mark"}`))
		return strings.Contains(text, mark) && !gjson.Get(text, "stale").Exists()
	})
}

func stateOf(t *testing.T, entity string) string {
	t.Helper()
	return coreGet(t, "/api/states/"+entity).Get("state").Str
}

func attributeOf(t *testing.T, entity, key string) gjson.Result {
	t.Helper()
	return coreGet(t, "/api/states/"+entity).Get("attributes." + key)
}

// misbehave sets how one of the test integration's entities takes commands until
// the test ends, and returns a function that counts the commands since.
func misbehave(t *testing.T, entity string, how object) (commands func() int64) {
	t.Helper()
	set := func(how object) int64 {
		data := object{"entity_id": entity}
		maps.Copy(data, how)
		call := object{"type": "call_service", "domain": "testhome", "service": "misbehave", "service_data": data, "return_response": true}
		return coreCommand(t, call).Get("response.commands").Int()
	}
	t.Cleanup(func() { set(nil) })
	before := set(how)
	return func() int64 { return set(how) - before }
}
