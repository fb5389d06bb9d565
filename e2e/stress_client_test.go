//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hearthgate/e2e/plain"
)

// stressClient reads at random, and sets a dial of its own to 1, 2, 3 and so on.
type stressClient struct {
	*stress
	name, dial string
	mcp        *plain.Client
	random     *rand.Rand
	// writes has each value's, from 1 on.
	writes []stressWrite
	// reached is the highest value that the dial, and each meter, is known to have had.
	reached map[string]int64
}

type stressWrite struct {
	// outcome is a status, an error's code, or nothing if the answer was lost.
	outcome  string
	from, to time.Time
}

func (c *stressClient) run(ctx context.Context) {
	defer c.mcp.Close()
	// The journal's quota must hold every write.
	writeEvery := max(time.Second, *stressTime*stressClients/15_000)
	for due := time.Now(); ctx.Err() == nil; time.Sleep(time.Duration(c.random.IntN(100)) * time.Millisecond) {
		act := c.read
		if time.Now().After(due) {
			act, due = c.write, time.Now().Add(writeEvery)
		}
		c.calm.RLock()
		err := act(context.WithoutCancel(ctx))
		c.calm.RUnlock()
		if err != nil {
			c.t.Errorf("%s at %s: %v", c.name, time.Now().Format(time.StampMilli), err)
			return
		}
	}
}

// call gives no answer only if the server was killed meanwhile.
func (c *stressClient) call(ctx context.Context, tool, arguments string) (gjson.Result, error) {
	before := c.killings.Load()
	text, err := c.mcp.Call(ctx, tool, arguments)
	if _, isAnswer := errors.AsType[*plain.Refusal](err); err != nil && !isAnswer && (before%2 == 1 || before != c.killings.Load()) {
		c.count("lost to a kill")
		return gjson.Result{}, nil
	}
	answer := gjson.Parse(text)
	switch code := answer.Get("error.code").Str; {
	case err != nil:
		return answer, fmt.Errorf("%s: %w", tool, err)
	case code == "unavailable" || code == "outcome_unknown":
		c.count(code)
	case code != "":
		return answer, fmt.Errorf("%s %s: %s", tool, arguments, text)
	case answer.Get("stale").Exists():
		c.count("stale")
	default:
		c.count("current")
	}
	return answer, nil
}

func (c *stressClient) write(ctx context.Context) error {
	value, from := int64(len(c.writes)+1), time.Now()
	answer, err := c.call(ctx, "set_number_value", fmt.Sprintf(`{"entity_id":%q,"value":%d}`, c.dial, value))
	outcome := answer.Get("status").Str + answer.Get("error.code").Str
	if c.writes = append(c.writes, stressWrite{outcome, from, time.Now()}); outcome == "completed" {
		c.reached[c.dial] = value
	}
	return err
}

func (c *stressClient) read(ctx context.Context) error {
	id := fmt.Sprint("sensor.meter_", c.random.IntN(stressEntities/5))
	if c.random.IntN(3) == 0 {
		id = c.dial
	}
	asked, isQuiet := time.Now(), time.Now().UnixMilli() > c.quietFrom.Load()
	tool, arguments, isRight := "get_state", `{"entity_id":"`+id+`"}`, func(answer gjson.Result) bool {
		before, state := c.reached[id], answer.Get("state")
		c.reached[id] = state.Int()
		if id == c.dial {
			return state.Int() >= before && state.Int() <= int64(len(c.writes))
		}
		isFrozen := isQuiet && !answer.Get("stale").Exists() && asked.Sub(time.UnixMilli(state.Int())) > 5*time.Second
		return !isFrozen && state.Int() >= before && answer.Get("attributes.echo").Str == id+" "+state.Str
	}
	switch c.random.IntN(10) {
	case 0:
		tool, arguments = "search_entities", `{"query":"aquarium lamp"}`
		isRight = func(answer gjson.Result) bool { return answer.Get("entities.0.entity_id").Str == "light.lamp_7" }
	case 1:
		tool, arguments = "get_home_overview", `{}`
		isRight = func(answer gjson.Result) bool { return answer.Get("domains.light").Int() == stressEntities/5 }
	}
	before := c.reached[id]
	answer, err := c.call(ctx, tool, arguments)
	// A server that starts while Core does has only a part of the home, and says so.
	isPartial := answer.Get("stale").Exists() && (tool != "get_state" || strings.HasPrefix(answer.Get("state").Str, "un"))
	if err == nil && answer.Exists() && !answer.Get("error").Exists() && !isPartial && !isRight(answer) {
		return fmt.Errorf("%s %s is wrong, after %d: %s", tool, arguments, before, answer.Raw)
	}
	return err
}
