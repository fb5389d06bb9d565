package tool

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

func FuzzCoercion(f *testing.F) {
	var published jsonschema.Schema
	require.NoError(f, json.Unmarshal(sampleTool.Schema, &published))
	schema, err := published.Resolve(nil)
	require.NoError(f, err)
	for _, seed := range []string{
		`{"text":"x","count":"7","flag":"TRUE","choice":" Up"}`, `{"text":7,"ids":"a, b","level":"1e3"}`, `"{\"text\":\"x\",\"ids\":\"[\\\"a\\\"]\"}"`, `{"text":"x","count":1e999}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		clean, err := cleaned(arguments)
		if err != nil {
			require.True(t, fault.Is(err, fault.InvalidArgument), err)
			require.Less(t, len(err.Error()), 1000)
			return
		}
		_, err = sampleTool.run(t.Context(), nil, []byte(clean))
		require.NoError(t, err)
		var value any
		if json.Unmarshal([]byte(clean), &value) == nil { // a free object may hold a number that no float does
			require.NoError(t, schema.Validate(value))
		}
	})
}
