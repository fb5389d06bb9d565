package redact_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"hearthgate/pkg/guard/redact"
)

// FuzzRedaction holds that a secret is masked whatever surrounds it, and that JSON stays valid.
func FuzzRedaction(f *testing.F) {
	const planted = "plantedplantedplantedplant"
	shapes := []string{"hg_" + planted, " http://me:" + planted + "@nas/ ", " /a?token=" + planted + " ", " Bearer " + planted + " ", " /api/webhook/" + planted + " "}
	f.Add("", "", uint8(0))
	f.Add(`password: "\`, `\u0022`, uint8(1))
	f.Add("token=", "&key=é\n", uint8(2))
	f.Add("webhook id ", "eyJ", uint8(4))
	f.Fuzz(func(t *testing.T, before, after string, shape uint8) {
		encoded, err := json.Marshal(map[string]string{before: before + shapes[int(shape)%len(shapes)] + after})
		require.NoError(t, err)
		masked := redact.Text(string(encoded))
		require.True(t, json.Valid([]byte(masked)), masked)
		require.NotContains(t, masked, planted)
	})
}
