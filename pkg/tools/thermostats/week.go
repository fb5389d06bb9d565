package thermostats

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

const wholeDay = 24 * 60 * 60

// block is a stretch of one day, in seconds. Its data has period, which is a preset's name, temperature and unit, and may have a range.
type block struct {
	from, to int
	data     *haconfig.Node
}

var clockTime = regexp.MustCompile(`^(\d{1,2}):([0-5]\d)(?::([0-5]\d))?$`)

func parseClock(text string) (seconds int, err error) {
	parts := clockTime.FindStringSubmatch(strings.TrimSpace(text))
	for i := 1; i < len(parts); i++ {
		part, _ := strconv.Atoi(parts[i]) // the seconds may be blank
		seconds = seconds*60 + part
	}
	if parts == nil || seconds > wholeDay {
		return 0, fault.Invalid("A time of day is from 00:00 to 24:00, unlike %s.", fault.Quote(text))
	}
	return seconds, nil
}

func spellClock(seconds int) string {
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

func blocksOf(week *haconfig.Node, day string) (blocks []block) {
	for _, item := range week.Get(day).List() {
		from, _ := parseClock(item.Get("from").String()) // Core has checked both
		to, err := parseClock(item.Get("to").String())
		if err != nil { // 23:59:59.999999, as its service spells the day's end
			to = wholeDay
		}
		blocks = append(blocks, block{from, to, item.Get("data")})
	}
	return blocks
}

// ourKeys is the part of a block's data that these tools write. An owner's automation may read more.
var ourKeys = []string{"period", "temperature", "target_temp_low", "target_temp_high", "unit"}

func ownersKeys(week *haconfig.Node) (keys []string) {
	for _, day := range tool.Days {
		for _, b := range blocksOf(week, day) {
			keys = append(keys, b.data.Without(ourKeys...).Keys...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (b block) keepingOwnersKeys(day []block) block {
	for _, old := range day {
		if old.from <= b.from && b.from < old.to {
			b.data = old.data.Without(ourKeys...).Over(b.data)
		}
	}
	return b
}

// laidOver puts a block into a day, and cuts back those that it covers.
func (b block) laidOver(day []block) []block {
	next := []block{b}
	for _, old := range day {
		if old.from < b.from {
			next = append(next, block{old.from, min(old.to, b.from), old.data})
		}
		if old.to > b.to {
			next = append(next, block{max(old.from, b.to), old.to, old.data})
		}
	}
	slices.SortFunc(next, func(a, b block) int { return cmp.Compare(a.from, b.from) })
	return next
}

func dayOf(blocks []block) *haconfig.Node {
	day := haconfig.NewList()
	for _, b := range blocks {
		day.Items = append(day.Items, haconfig.MapOf("from", haconfig.NewText(spellClock(b.from))).With("to", haconfig.NewText(spellClock(b.to))).With("data", b.data))
	}
	return day
}

var daySets = map[string][]string{"weekdays": tool.Days[:5], "weekend": tool.Days[5:], "weekends": tool.Days[5:], "all": tool.Days, "daily": tool.Days}

func parseDays(words []string) (days []int, err error) {
	for _, word := range words {
		word = strings.ToLower(strings.TrimSpace(word))
		before := len(days)
		for i, day := range tool.Days {
			if len(word) >= 3 && strings.HasPrefix(day, word) || slices.Contains(daySets[word], day) {
				days = append(days, i)
			}
		}
		if len(days) == before {
			return nil, fault.Invalid("days takes monday to sunday, weekdays, weekend and all, and not %s.", fault.Quote(word))
		}
	}
	slices.Sort(days)
	return slices.Compact(days), nil
}

func numberNode(number float64) *haconfig.Node {
	return &haconfig.Node{Kind: haconfig.Number, Value: strconv.FormatFloat(number, 'f', -1, 64)}
}

// temperatureIn reads a temperature of a block or a preset, in a unit. One with no unit of its own is taken to be in that.
func temperatureIn(data *haconfig.Node, key, unit string) *float64 {
	value, err := strconv.ParseFloat(data.Get(key).String(), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	if stored := data.Get("unit").String(); stored != unit {
		if converted, can := action.ConvertTemperature(value, stored, unit); can {
			step := map[string]float64{action.Celsius: 0.5, action.Fahrenheit: 1}[unit]
			return new(math.Round(converted/step) * step)
		}
	}
	return &value
}
