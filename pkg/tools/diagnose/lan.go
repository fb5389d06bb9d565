package diagnose

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hearthgate/pkg/tool"
)

// Chosen is the argument that chooses some of lan.Ports.
type Chosen struct {
	Services []string `json:"services,omitempty" max:"10" enum:"router_ssh,dns,http,https,rtsp,ipp,mqtt,cast_http,cast_tls,jetdirect" jsonschema:"Default: all."`
}

type nodeOutput struct {
	Answers bool               `json:"reachable"`
	Open    map[string]float64 `json:"open_services_ms"`
	Note    string             `json:"note,omitempty"`
}

const silence = "Nothing answered. It may be off, asleep or behind a firewall."

func (f family) gateway(ctx context.Context, _ *tool.Call, _ tool.None) (nodeOutput, error) {
	node, err := f.engine.LAN.Gateway(ctx)
	return nodeOutput{node.Answers, node.Open, map[bool]string{false: silence + " The router is taken to have the network's first address."}[node.Answers]}, err
}

func (f family) probe(ctx context.Context, _ *tool.Call, in struct {
	ID string `json:"node_id" max:"40"`
	Chosen
},
) (nodeOutput, error) {
	node, err := f.engine.LAN.Probe(ctx, in.ID, in.Services)
	return nodeOutput{node.Answers, node.Open, map[bool]string{false: silence}[node.Answers]}, err
}

type nodeList struct {
	Count int                 `json:"count"`
	Nodes map[string][]string `json:"nodes"`
	Note  string              `json:"note,omitempty"`
}

func (f family) nodes(ctx context.Context, _ *tool.Call, in struct {
	Chosen
	Most int `json:"max_results,omitempty" min:"1" max:"254" default:"50"`
},
) (nodeList, error) {
	nodes, err := f.engine.LAN.Sweep(ctx, in.Services)
	out := nodeList{Count: len(nodes), Nodes: map[string][]string{}}
	for _, node := range nodes[:min(len(nodes), in.Most)] {
		out.Nodes[node.ID] = slices.Sorted(maps.Keys(node.Open))
	}
	if len(nodes) > in.Most {
		out.Note = fmt.Sprintf("These are %d of %d. max_results gives more.", in.Most, len(nodes))
	}
	return out, err
}
