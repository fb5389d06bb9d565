package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"hearthgate/e2e/plain"
	"hearthgate/e2e/realhome"
)

const (
	starts = 3
	warmUp = 3
	// Each call is repeated for longer than our journal waits to write, and at least this often.
	repeatFor, fewestCalls = 4 * time.Second, 20
)

func (b bench) measure(ctx context.Context, s server) (figures, error) {
	f := figures{}
	if err := b.core.Post(ctx, "/api/services/light/turn_on", realhome.Object{"entity_id": lamp}, nil); err != nil {
		return nil, err
	}
	waitUntilIdle(b.core.Pid())
	var process *exec.Cmd
	if s.command != nil {
		var took []time.Duration
		for i := range starts {
			process = s.command()
			began := time.Now()
			if err := process.Start(); err != nil {
				return nil, err
			}
			err := firstAnswer(ctx, s)
			if took = append(took, time.Since(began)); err != nil || i < starts-1 {
				stop(process)
			}
			if err != nil {
				return nil, err
			}
		}
		defer stop(process)
		f[start] = median(took)
	}

	client := plain.New(s.url, s.token)
	defer client.Close()
	if err := client.Initialize(ctx); err != nil {
		return nil, err
	}
	answers := map[row]string{}
	asking := func(q question, size row) func() (time.Duration, error) {
		return func() (_ time.Duration, err error) {
			answers[size], err = ask(ctx, client, q)
			return client.Took, err
		}
	}
	var tools gjson.Result
	list := func() (_ time.Duration, err error) {
		tools, err = listTools(ctx, client)
		if err == nil && !tools.Get(`#(name=="`+s.state.tool+`")`).Exists() {
			err = errors.New("the listing lacks " + s.state.tool)
		}
		return client.Took, err
	}
	var errs [5]error
	f[readState], errs[0] = repeat(asking(s.state, stateTokens))
	f[search], errs[1] = repeat(asking(s.search, ""))
	f[overview], errs[2] = repeat(asking(s.overview, overviewTokens))
	f[listing], errs[3] = repeat(list)
	f[switchLight], errs[4] = b.switchLight(ctx, client, s.light)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	if process != nil {
		f[memory] = mebibytes(process.Process.Pid, "Rss")
	}
	answers[listingTokens] = tools.Raw
	return f, f.addTokens(ctx, s, answers)
}

func stop(process *exec.Cmd) {
	_ = process.Process.Signal(syscall.SIGTERM)
	_ = process.Wait()
}

func firstAnswer(ctx context.Context, s server) (err error) {
	client := plain.New(s.url, s.token)
	defer client.Close()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if err = client.Initialize(ctx); err != nil {
			continue
		}
		if _, err = ask(ctx, client, s.state); err == nil {
			break
		}
	}
	return err
}

func ask(ctx context.Context, client *plain.Client, q question) (string, error) {
	answer, err := client.Call(ctx, q.tool, q.arguments)
	if err == nil && !regexp.MustCompile(q.right).MatchString(answer) {
		err = fmt.Errorf("%s gave a wrong answer: %.400s", q.tool, answer)
	}
	return answer, err
}

func listTools(ctx context.Context, client *plain.Client) (gjson.Result, error) {
	result, err := client.Request(ctx, "tools/list", `{}`)
	return result.Get("tools.#.{name,description,inputSchema}|@ugly"), err
}

// repeat gives the median in milliseconds.
func repeat(call func() (time.Duration, error)) (float64, error) {
	var all []time.Duration
	for began := time.Now(); len(all) < warmUp+fewestCalls || time.Since(began) < repeatFor; {
		took, err := call()
		if err != nil {
			return 0, err
		}
		all = append(all, took)
	}
	return median(all[warmUp:]), nil
}

func median(all []time.Duration) float64 {
	return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
}

// switchLight times each call until it has answered, and a socket of our own to Core has shown the change.
func (b bench) switchLight(ctx context.Context, client *plain.Client, light question) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	socket, err := b.core.Subscribe(ctx, realhome.Object{"type": "subscribe_entities", "entity_ids": []string{lamp}})
	if err != nil {
		return 0, err
	}
	defer socket.CloseNow() //nolint:errcheck // the figures are in hand

	if _, _, err := socket.Read(ctx); err != nil { // the state so far
		return 0, err
	}
	to := "on"
	return repeat(func() (time.Duration, error) {
		to = map[string]string{"on": "off", "off": "on"}[to]
		fill, began := strings.NewReplacer("TO", to).Replace, time.Now()
		answer, err := client.Call(ctx, fill(light.tool), fill(light.arguments))
		if err != nil {
			return 0, err
		}
		_, event, err := socket.Read(ctx)
		took := time.Since(began)
		if !regexp.MustCompile(fill(light.right)).MatchString(answer) || gjson.GetBytes(event, "event.c.*.+.s").Str != to {
			return 0, errors.Join(err, fmt.Errorf("the light is not %s: %.400s %s", to, answer, event))
		}
		return took, nil
	})
}

func (f figures) addTokens(ctx context.Context, s server, texts map[row]string) error {
	client := plain.New(s.url, cmp.Or(s.fullToken, s.token))
	defer client.Close()
	if err := client.Initialize(ctx); err != nil {
		return err
	}
	full, err := listTools(ctx, client)
	if err != nil {
		return err
	}
	texts[toolTokens] = full.Raw
	for size, text := range texts {
		counter := exec.CommandContext(ctx, "node", *tokenizer)
		counter.Stdin = strings.NewReader(text)
		count, err := counter.Output()
		if err == nil {
			f[size], err = strconv.ParseFloat(strings.TrimSpace(string(count)), 64)
		}
		if err != nil {
			return fmt.Errorf("count tokens: %w", err)
		}
	}
	f[toolTokens] /= full.Get("#").Num
	return nil
}
