package fault_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
)

func TestAnUncodedErrorIsNotShown(t *testing.T) {
	shown := fault.From(errors.New("open /data/secret"))
	assert.Equal(t, fault.Internal, shown.Code)
	assert.NotContains(t, shown.Message+shown.Hint, "secret")
	assert.Contains(t, shown.Error(), "secret", "the log still has it")
}

func TestACodeSurvivesWrapping(t *testing.T) {
	assert.True(t, fault.Is(fmt.Errorf("context: %w", fault.Invalid("no")), fault.InvalidArgument))
	assert.False(t, fault.Is(nil, fault.Internal))
}

func TestInputIsQuotedBriefly(t *testing.T) {
	assert.Equal(t, `"`+strings.Repeat("ü", 60)+`…"`, fault.Quote(strings.Repeat("ü", 5000)))
	assert.Equal(t, `"a\nb"`, fault.Quote("a\nb"))
	assert.True(t, strings.HasSuffix(fault.List(make([]string, 42)), " and 12 more"))
}
