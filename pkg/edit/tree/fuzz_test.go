package tree_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// FuzzTree holds that whatever is read is written back unchanged, and that a patch leaves its input alone.
func FuzzTree(f *testing.F) {
	f.Add(`{"b":1.50,"a":[{"x":null},"é\u0000",true]}`, "a/0/x", "a/1", uint8(0))
	f.Add("alias: Hall\nactions:\n  - &a {delay: 0x10}\n  - <<: *a\n    on: 1:30\n", "actions/0", "actions/1", uint8(4))
	f.Add(`{"views":[{"title":"a/b","cards":[]}]}`, "views/0/cards/-", "", uint8(2))
	f.Fuzz(func(t *testing.T, text, path, from string, kind uint8) {
		root, err := haconfig.Parse([]byte(text))
		if err != nil {
			if root, err = haconfig.ParseYAML(text); err != nil {
				return
			}
		}
		written := string(root.JSON())
		require.True(t, json.Valid([]byte(written)), written)
		again := parse(t, written)
		require.Equal(t, written, string(again.JSON()))
		require.Empty(t, tree.Diff(again, parse(t, written)))

		op := tree.Op{Op: []string{"set", "replace", "add", "remove", "move"}[kind%5], Path: path}
		if op.Op == "move" {
			op.From = from
		} else if op.Op != "remove" {
			op.Value = haconfig.NewText("planted")
		}
		patched, err := tree.Apply(again, op, func(n *tree.Node) *tree.Node { return n })
		require.Equal(t, written, string(again.JSON()))
		if err != nil {
			require.False(t, fault.Is(err, fault.Internal), err)
		} else if require.True(t, json.Valid(patched.JSON())); op.Value != nil {
			require.Contains(t, string(patched.JSON()), `"planted"`)
		}
	})
}
