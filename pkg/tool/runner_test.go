package tool_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/tool"
)

type handler = func(context.Context, *tool.Call, tool.None) (any, error)

func declare(name string, risk tool.Risk, handle handler) *tool.Tool {
	return tool.New(tool.Spec{Name: name, Title: "Title", Doc: "Doc.", Risk: risk}, handle)
}

func returning(out any, err error) handler {
	return func(context.Context, *tool.Call, tool.None) (any, error) { return out, err }
}

func TestWhateverAToolDoesTheClientGetsASafeBoundedAnswer(t *testing.T) {
	var log bytes.Buffer
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) {
		o.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError}))
	}})
	reader := &grant.Grant{Scopes: []grant.Scope{grant.Read}}

	for _, c := range []struct {
		name   string
		handle handler
		want   fault.Code
	}{
		{"panics", func(context.Context, *tool.Call, tool.None) (any, error) { panic("sesame") }, fault.Internal},
		{"fails", returning(nil, errors.New("sesame")), fault.Internal},
		{"not_an_object", returning([]int{}, nil), fault.Internal},
		{"rambles", returning(map[string]string{"a": strings.Repeat("x", tool.MaxResult)}, nil), fault.TooLarge},
		{"leaks_a_url", returning(nil, fault.Invalid("see http://me:sesame@host/")), fault.InvalidArgument},
		{"writes_though_it_reads", func(ctx context.Context, call *tool.Call, _ tool.None) (any, error) {
			return call.Act(ctx, action.On(call.Home.Entity("light.hall"), "turn_on", nil))
		}, fault.Internal},
	} {
		result := rig.Server.Runner.Run(t.Context(), reader, declare(c.name, tool.Read, c.handle), nil)
		assert.True(t, result.IsError)
		assert.EqualValues(t, c.want, gjson.Get(result.Text, "error.code").Str, c.name)
		assert.NotContains(t, result.Text, "sesame")
	}
	assert.Contains(t, log.String(), "panic: sesame")
	assert.Empty(t, rig.Home.Calls())
}

func TestEachRiskNeedsItsScopes(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	for scopes, allowed := range map[string]string{
		"read": "read", "write": "write destructive", "diagnostics": "",
		"read diagnostics": "read diagnose", "read write": "read diagnose write destructive",
	} {
		parsed, err := grant.ParseScopes(scopes)
		require.NoError(t, err)
		var ran []string
		for _, risk := range []tool.Risk{tool.Read, tool.Diagnose, tool.Write, tool.Destructive} {
			if !rig.Server.Runner.Run(t.Context(), &grant.Grant{Scopes: parsed}, declare("x", risk, returning(tool.None{}, nil)), nil).IsError {
				ran = append(ran, string(risk))
			}
		}
		assert.Equal(t, allowed, strings.Join(ran, " "), scopes)
	}
}

func TestAMistakenDeclarationFailsAtStart(t *testing.T) {
	type loose struct {
		Value any `json:"value"`
	}
	type badTag struct {
		N int `json:"n" max:"ten"`
	}
	spec := tool.Spec{Name: "x", Title: "Title", Doc: "Doc.", Risk: tool.Read}
	for phrase, declared := range map[string]*tool.Tool{
		"no risk":            declare("x", "", nil),
		"declared twice":     declare("find_tools", tool.Read, nil),
		"must match":         declare("Get-State", tool.Read, nil),
		"no portable schema": tool.New[loose, any](spec, nil),
		"ten":                tool.New[badTag, any](spec, nil),
	} {
		_, err := tool.NewRegistry(tool.Family{Tools: []*tool.Tool{declared}})
		assert.ErrorContains(t, err, phrase)
	}
}

func TestPagesLoseNothingWhenItemsComeAndGo(t *testing.T) {
	page := func(items []string, cursor string) (got []string, next string) {
		rows, page, err := tool.Paginate(items, tool.Cursor{After: cursor}, 2, func(s string) string { return s }, func(s string) any { return s })
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(rows, &got))
		return got, page.Next
	}
	first, next := page([]string{"b", "c", "d", "e"}, "")
	assert.Equal(t, []string{"b", "c"}, first)
	for _, changed := range [][]string{{"a", "b", "c", "d", "e"}, {"c", "d", "e"}, {"d", "e"}} {
		second, end := page(changed, next)
		assert.Equal(t, []string{"d", "e"}, second)
		assert.Empty(t, end)
	}
}
