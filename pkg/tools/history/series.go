package history

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// point is a value from one moment until the next point.
type point struct {
	at    time.Time
	value string
	// number is NaN for a value that is none.
	number     float64
	attributes *haconfig.Node
}

func numberIn(value string) float64 {
	if number, err := strconv.ParseFloat(value, 64); err == nil && !math.IsInf(number, 0) {
		return number
	}
	return math.NaN()
}

func (p point) isNumber() bool { return !math.IsNaN(p.number) }

func isGap(value string) bool {
	return value == home.Unavailable || value == home.Unknown || value == ""
}

// series is an entity's points within a window. The last lasts until end.
type series struct {
	points []point
	end    time.Time
}

func (s series) isNumeric() bool {
	return slices.ContainsFunc(s.points, point.isNumber) && !slices.ContainsFunc(s.points, func(p point) bool { return !p.isNumber() && !isGap(p.value) })
}

func (s series) lasts(i int) time.Duration {
	if i+1 < len(s.points) {
		return s.points[i+1].at.Sub(s.points[i].at)
	}
	return s.end.Sub(s.points[i].at)
}

// extremes gives the positions of the first lowest and the first highest number in a range, or -1.
func (s series) extremes(from, to int) (lowest, highest int) {
	lowest, highest = -1, -1
	for i := from; i < to; i++ {
		if p := s.points[i]; p.isNumber() {
			if lowest < 0 || p.number < s.points[lowest].number {
				lowest = i
			}
			if highest < 0 || p.number > s.points[highest].number {
				highest = i
			}
		}
	}
	return lowest, highest
}

// mean weighs each number by how long it held.
func (s series) mean() float64 {
	var sum, seconds float64
	for i, p := range s.points {
		if p.isNumber() {
			sum, seconds = sum+p.number*s.lasts(i).Seconds(), seconds+s.lasts(i).Seconds()
		}
	}
	return sum / seconds
}

// growth is how far a meter has moved. As in Core, a fall of over a tenth is the reset of one that only rises.
func (s series) growth(onlyRises bool) (total float64) {
	last := math.NaN()
	for _, p := range s.points {
		switch {
		case !p.isNumber():
			continue
		case math.IsNaN(last):
		case onlyRises && p.number < 0.9*last:
			total += p.number
		default:
			total += p.number - last
		}
		last = p.number
	}
	return total
}

type stay struct {
	value  string
	length time.Duration
}

// stays adds up the time in each of the states that are wanted, the longest first.
func (s series) stays(wanted func(point) bool) (all []stay) {
	lengths := map[string]time.Duration{}
	for i, p := range s.points {
		if wanted(p) {
			lengths[p.value] += s.lasts(i)
		}
	}
	for value, length := range lengths {
		all = append(all, stay{value, length})
	}
	slices.SortFunc(all, func(a, b stay) int { return cmp.Or(cmp.Compare(b.length, a.length), cmp.Compare(a.value, b.value)) })
	return all
}

// reduced keeps at most limit points: the first, the last, and of each equal slice of the window the two that say most. For numbers
// those are its extremes. For other states they are the one that is rarest overall and the one that lasts longest.
func (s series) reduced(limit int) []point {
	if len(s.points) <= limit {
		return s.points
	}
	count := map[string]int{}
	for _, p := range s.points {
		count[p.value]++
	}
	last, parts, numeric := len(s.points)-1, max(1, (limit-2)/2), s.isNumeric()
	start := s.points[0].at
	width := s.end.Sub(start)/time.Duration(parts) + 1
	kept := []int{0, last}
	for from, to := 0, 0; from <= last; from = to {
		rarest, longest := from, from
		for ; to <= last && s.points[to].at.Sub(start)/width == s.points[from].at.Sub(start)/width; to++ {
			if count[s.points[to].value] < count[s.points[rarest].value] {
				rarest = to
			}
		}
		for i := from; i < to; i++ {
			if s.points[i].value != s.points[rarest].value && (longest == rarest || s.points[longest].value == s.points[rarest].value || s.lasts(i) > s.lasts(longest)) {
				longest = i
			}
		}
		if lowest, highest := s.extremes(from, to); numeric && lowest >= 0 {
			rarest, longest = lowest, highest
		}
		kept = append(kept, rarest, longest)
	}
	slices.Sort(kept)
	var points []point
	for _, i := range slices.Compact(kept) {
		points = append(points, s.points[i])
	}
	return points
}

// rounded drops the digits that only arithmetic made.
func rounded(number float64, decimals int) *float64 {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	if number != 0 && math.Abs(number) < 1 {
		decimals -= int(math.Floor(math.Log10(math.Abs(number)))) // small values keep as many digits
	}
	if decimals > 9 {
		return new(0.0)
	}
	scale := math.Pow10(decimals)
	return new(math.Round(number*scale)/scale + 0)
}
