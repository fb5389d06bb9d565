package history

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAReducedSeriesKeepsItsEndsAndExtremesWithinTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1)) //nolint:gosec // seeded
	for range 300 {
		s := series{end: time.Unix(0, 0)}
		for range 1 + random.IntN(400) {
			value := strconv.Itoa(random.IntN(2000) - 1000)
			if len(s.points) > 0 && random.IntN(10) == 0 {
				value = "unavailable"
			}
			s.points = append(s.points, point{at: s.end, value: value, number: numberIn(value)})
			s.end = s.end.Add(time.Second << random.IntN(14)) // bursts, and long silences
		}
		limit := 4 + random.IntN(60)
		kept := series{points: s.reduced(limit)}
		require.LessOrEqual(t, len(kept.points), limit)
		require.True(t, slices.IsSortedFunc(kept.points, func(a, b point) int { return a.at.Compare(b.at) }))

		landmarks := func(s series) []time.Time {
			lowest, highest := s.extremes(0, len(s.points))
			return []time.Time{s.points[0].at, s.points[len(s.points)-1].at, s.points[lowest].at, s.points[highest].at}
		}
		require.Equal(t, landmarks(s), landmarks(kept))
	}
}
