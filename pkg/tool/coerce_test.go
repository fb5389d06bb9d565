package tool

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hearthgate/pkg/fault"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

type sample struct {
	Text   string   `json:"text" max:"20"`
	Choice string   `json:"choice,omitempty" enum:"up,down"`
	Count  int      `json:"count,omitempty" min:"0" max:"100" default:"25"`
	Level  *float64 `json:"level,omitempty"`
	Flag   bool     `json:"flag,omitempty"`
	IDs    []string `json:"ids,omitempty" max:"3"`
	RGB    []int    `json:"rgb,omitempty" each:"0,255"`
	Data   Object   `json:"data,omitempty"`
	Inner  *struct {
		N int `json:"n"`
	} `json:"inner,omitempty"`
}

var sampleTool = New(Spec{Name: "sample", Risk: Read}, func(_ context.Context, _ *Call, in sample) (sample, error) { return in, nil })

func cleaned(arguments string) (string, error) {
	fields, err := sampleTool.coerceArguments(json.RawMessage(arguments))
	if err != nil {
		return "", err
	}
	encoded, err := encode(fields)
	return string(encoded), err
}

func TestArgumentsAsClientsSendThem(t *testing.T) {
	for given, want := range map[string]string{
		`"count":"50"`:                 `"count":50`,
		`"count":" 5e1 "`:              `"count":50`,
		`"count":50.0`:                 `"count":50`,
		`"count":0`:                    `"count":0`,
		`"level":"-0.5"`:               `"level":-0.5`,
		`"flag":"True"`:                `"flag":true`,
		`"choice":" UP"`:               `"choice":"up"`,
		`"ids":"[\"light.a\"]"`:        `"ids":["light.a"]`,
		`"ids":"light.a"`:              `"ids":["light.a"]`,
		`"rgb":"255, 0,1"`:             `"rgb":[255,0,1]`,
		`"rgb":["1","2"]`:              `"rgb":[1,2]`,
		`"data":"{\"brightness\":9}"`:  `"data":{"brightness":9}`,
		`"inner":"{\"n\":\"3\"}"`:      `"inner":{"n":3}`,
		`"level":null,"choice":""`:     `"count":25`,
		`"count":"","flag":" "`:        `"count":25`,
		`"ids":[],"data":"null"`:       `"count":25`,
		`"rgb":"[ ]","inner":{}`:       `"count":25`,
		`"text":"{\"a\":1}","ids":[7]`: `"text":"{\"a\":1}","ids":["7"]`,
		`"text":1.50`:                  `"text":"1.50"`,
		`"text":"null"`:                `"text":"null"`,
		`"text":" 50 "`:                `"text":" 50 "`,
	} {
		got, err := cleaned(`{"text":"x",` + given + `}`)
		require.NoError(t, err, given)
		assert.JSONEq(t, `{"text":"x","count":25,`+want+`}`, got, given)
	}
	got, err := cleaned(`"{\"text\":\"x\"}"`)
	require.NoError(t, err)
	assert.JSONEq(t, `{"text":"x","count":25}`, got)
}

func TestAFreeObjectKeepsItsKeyOrderAndNumberText(t *testing.T) {
	got, err := cleaned(`{"text":"x","data":"{\"z\":1.10,\"a\":12345678901234567890}"}`)
	require.NoError(t, err)
	assert.Contains(t, got, `{"z":1.10,"a":12345678901234567890}`)
}

func TestBadArgumentsSayWhatIsWrong(t *testing.T) {
	for given, phrase := range map[string]string{
		`null`:                                    "text is required",
		`[1]`:                                     "must be a JSON object",
		`{"text":" "}`:                            "text is required",
		`{"text":{"a":1}}`:                        "text must be text",
		`{"text":"x","Count":1}`:                  "Valid: text, choice, count, level, flag, ids, rgb, data, inner",
		`{"text":"x","confirmed":true}`:           "no argument",
		`{"text":"x","count":101}`:                "count must be from 0 to 100",
		`{"text":"x","count":1.5}`:                "whole number",
		`{"text":"x","level":"NaN"}`:              "level must be a number",
		`{"text":"x","level":1e999}`:              "level must be a number",
		`{"text":"x","level":true}`:               "level must be a number",
		`{"text":"x","flag":"yes"}`:               "true or false",
		`{"text":"x","choice":"left"}`:            "one of up, down",
		`{"text":"x","ids":"[\"a\""}`:             "a JSON list",
		`{"text":"x","ids":["a",null]}`:           "ids[1] cannot be blank",
		`{"text":"x","ids":[1,2,3,4]}`:            "at most 3 items",
		`{"text":"x","rgb":[0,256]}`:              "rgb[1] must be from 0 to 255",
		`{"text":"x","data":"{'a':1}"}`:           "data must be a JSON object",
		`{"text":"x","inner":{"n":1,"m":2}}`:      `inner has no argument "m"`,
		`{"text":"x","inner":{"n":"lots"}}`:       "inner.n must be a number",
		`{"` + strings.Repeat("k", 9999) + `":1}`: "kkk…",
	} {
		_, err := cleaned(given)
		require.True(t, fault.Is(err, fault.InvalidArgument), "%s: %v", given, err)
		assert.Contains(t, err.Error(), phrase)
		assert.Less(t, len(err.Error()), 250)
	}
}

// Whatever arrives is either refused as invalid, or comes out satisfying the published schema.
func TestCoercionEndsInTheSchemaOrInARefusal(t *testing.T) {
	var published jsonschema.Schema
	require.NoError(t, json.Unmarshal(sampleTool.Schema, &published))
	schema, err := published.Resolve(nil)
	require.NoError(t, err)
	values := rapid.SampledFrom([]string{`null`, `""`, `7`, `-0`, `1e3`, `0.5`, `true`, `"up"`, `[]`, `[1,2]`, `["a"]`, `[[1]]`, `{}`, `{"n":1}`, `"\u0000"`})

	_ = flag.Set("rapid.checks", "2000")
	rapid.Check(t, func(t *rapid.T) {
		given := map[string]json.RawMessage{"text": json.RawMessage(`"x"`)}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(sampleTool.params.PropertyOrder), 1, 2).Draw(t, "names") {
			given[name] = json.RawMessage(values.Draw(t, "value"))
			for range rapid.IntRange(0, 2).Draw(t, "wraps") {
				given[name], _ = json.Marshal(string(given[name]))
			}
		}
		arguments, _ := json.Marshal(given)
		clean, err := cleaned(string(arguments))
		if err != nil {
			require.True(t, fault.Is(err, fault.InvalidArgument), err)
			return
		}
		var value any
		require.NoError(t, json.Unmarshal([]byte(clean), &value))
		require.NoError(t, schema.Validate(value))
		_, err = sampleTool.run(t.Context(), nil, []byte(clean))
		require.NoError(t, err)
	})
}
