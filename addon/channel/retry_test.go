package channel

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAFailureThatMayPassIsRetriedSoon(t *testing.T) {
	for cause, soon := range map[error]bool{errors.New("no route"): true, fmt.Errorf("%w: wrong hash", errUntrusted): false} {
		r := &round{}
		assert.Contains(t, r.failure(cause, checkFailed).Text, cause.Error())
		assert.Equal(t, soon, r.retrySoon, cause)
	}
}
