package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/tools"
)

func listFlag(name, usage string) *cli.StringSliceFlag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, Sources: variable(name)}
}

// limitsFrom has no home to look names up in. The server does that at the token's first use.
func limitsFrom(command *cli.Command) (limits grant.Limits, err error) {
	for name, into := range map[string]*[]string{"families": &limits.Families, "areas": &limits.Areas, "labels": &limits.Labels, "only": &limits.Entities} {
		for _, item := range command.StringSlice(name) {
			if item = strings.TrimSpace(item); item != "" {
				*into = append(*into, item)
			}
		}
		// An empty shell variable must not make a token for the whole home.
		if command.IsSet(name) && len(*into) == 0 {
			return limits, fmt.Errorf("--%s is empty: name something, or leave it out", name)
		}
	}
	limits.AsTyped = limits.Confined()

	registry, err := tools.NewRegistry(tools.Engines{})
	if err != nil {
		return limits, err
	}
	var known []string
	for _, family := range registry.Limitable() {
		known = append(known, family.Name)
	}
	for i, family := range limits.Families {
		if limits.Families[i] = strings.ToLower(family); !slices.Contains(known, limits.Families[i]) {
			return limits, fmt.Errorf("unknown family %q: choose from %s", family, strings.Join(known, ", "))
		}
	}
	limits.RateLimit, err = rateLimit(command)
	return limits, err
}

func describeLimits(limits grant.Limits) string {
	if limits.Unknown {
		return "needs a newer Hearthgate"
	}
	var parts []string
	add := func(applies bool, format string, value any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(len(limits.Families) > 0, "families=%s", strings.Join(limits.Families, ","))
	add(len(limits.Areas) > 0, "areas=%s", strings.Join(limits.Areas, ","))
	add(len(limits.Labels) > 0, "labels=%s", strings.Join(limits.Labels, ","))
	add(len(limits.Entities) > 0, "entities=%d", len(limits.Entities))
	add(len(limits.Waived) > 0, "waived=%d", len(limits.Waived))
	add(limits.NoEditing, "%s", "no-editing")
	if limits.RateLimit != nil {
		add(true, "rate-limit=%d", *limits.RateLimit)
	}
	return cmp.Or(strings.Join(parts, " "), "none")
}
