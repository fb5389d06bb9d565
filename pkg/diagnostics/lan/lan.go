// Package lan finds what listens on the one network that the owner has named. It only connects, and sends nothing.
package lan

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/store"
)

// Ports is every service that can be asked for.
var Ports = map[string]uint16{
	"router_ssh": 22, "dns": 53, "http": 80, "https": 443, "rtsp": 554, "ipp": 631, "mqtt": 1883, "cast_http": 8008, "cast_tls": 8009, "jetdirect": 9100,
}

const (
	hosts       = 254
	connectWait = 250 * time.Millisecond
	atOnce      = 64
)

// Dial opens a connection.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// Prober knocks at one /24.
type Prober struct {
	stored store.Value[netip.Prefix]
	subnet atomic.Pointer[netip.Prefix]
	hash   func([]byte) []byte
	dial   Dial
	budget *rate.Limiter
	slots  chan struct{}
}

// New takes a keyed hash, of which the nodes' ids are made.
func New(ctx context.Context, db *sql.DB, hash func([]byte) []byte, dial Dial) (*Prober, error) {
	sweep := hosts * len(Ports)
	p := &Prober{
		stored: store.Value[netip.Prefix]{DB: db, Key: "lan_subnet"}, hash: hash, dial: dial, slots: make(chan struct{}, atOnce),
		budget: rate.NewLimiter(rate.Limit(sweep)/300, sweep+100), // a whole sweep every five minutes, and some probes
	}
	subnet, err := p.stored.Load(ctx)
	p.subnet.Store(&subnet)
	return p, err
}

// Subnet is not valid while the tools are off.
func (p *Prober) Subnet() netip.Prefix { return *p.subnet.Load() }

// ErrSubnet refuses what is not a private IPv4 /24.
var ErrSubnet = errors.New("it must be a private IPv4 network such as 192.168.1.0/24")

// SetSubnet takes a /24, or an address in it. A blank turns the tools off.
func (p *Prober) SetSubnet(ctx context.Context, text string) error {
	var subnet netip.Prefix
	if text = strings.TrimSpace(text); text != "" {
		address, err := netip.ParseAddr(strings.TrimSuffix(text, "/24"))
		if err != nil || !address.Is4() || !address.IsPrivate() && !address.IsLoopback() {
			return ErrSubnet
		}
		subnet = netip.PrefixFrom(address, 24).Masked()
	}
	err := p.stored.Save(ctx, subnet)
	if err == nil {
		p.subnet.Store(&subnet)
	}
	return err
}

// Node is one host.
type Node struct {
	ID string
	// Open has the milliseconds that each listening service took. Answers is also set by a refusal.
	Open    map[string]float64
	Answers bool
	address netip.Addr
}

var errOff = fault.New(fault.Unavailable, "The LAN tools are off.").WithHint("The owner can name the network on Hearthgate's Diagnostics page.")

// nodes is in the order of the addresses, which must not get out.
func (p *Prober) nodes() ([]Node, error) {
	subnet := p.Subnet()
	if !subnet.IsValid() {
		return nil, errOff
	}
	nodes, address := make([]Node, hosts), subnet.Addr()
	for i := range nodes {
		address = address.Next()
		nodes[i] = Node{ID: "node-" + hex.EncodeToString(p.hash([]byte("lan " + address.String()))[:5]), address: address, Open: map[string]float64{}}
	}
	return nodes, nil
}

// Gateway tries the network's first address, where routers usually are.
func (p *Prober) Gateway(ctx context.Context) (Node, error) {
	nodes, err := p.nodes()
	if err != nil {
		return Node{}, err
	}
	err = p.knock(ctx, nodes[:1], []string{"dns", "http", "https", "router_ssh"})
	return nodes[0], err
}

// Probe tries one node.
func (p *Prober) Probe(ctx context.Context, id string, services []string) (Node, error) {
	nodes, err := p.nodes()
	i := slices.IndexFunc(nodes, func(n Node) bool { return n.ID == strings.ToLower(strings.TrimSpace(id)) })
	if i < 0 {
		return Node{}, cmp.Or[error](err, fault.New(fault.NotFound, "There is no such node.").WithHint("list_lan_nodes gives the ids."))
	}
	err = p.knock(ctx, nodes[i:i+1], services)
	return nodes[i], err
}

// Sweep gives the nodes on which some service listens, in the order of their ids.
func (p *Prober) Sweep(ctx context.Context, services []string) ([]Node, error) {
	nodes, err := p.nodes()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Compare(a.ID, b.ID) })
	err = p.knock(ctx, nodes, services)
	return slices.DeleteFunc(nodes, func(n Node) bool { return len(n.Open) == 0 }), err
}

// knock tries all services if none is given.
func (p *Prober) knock(ctx context.Context, nodes []Node, services []string) error {
	if services = slices.Compact(slices.Sorted(slices.Values(services))); len(services) == 0 {
		services = slices.Sorted(maps.Keys(Ports))
	}
	if slices.ContainsFunc(services, func(service string) bool { return Ports[service] == 0 }) {
		return fault.Invalid("services must be some of %s.", strings.Join(slices.Sorted(maps.Keys(Ports)), ", "))
	}
	if turn := p.budget.ReserveN(time.Now(), len(nodes)*len(services)); turn.Delay() > 0 {
		defer turn.Cancel()
		return fault.New(fault.RateLimited, "That many connections can be made again in %s.", turn.Delay().Round(time.Second)+time.Second).WithHint("Fewer services take fewer.")
	}
	var mu sync.Mutex
	var knocking sync.WaitGroup
	for _, service := range services {
		for i := range nodes {
			p.slots <- struct{}{}
			knocking.Go(func() {
				defer func() { <-p.slots }()
				took, err := p.connect(ctx, netip.AddrPortFrom(nodes[i].address, Ports[service]))
				mu.Lock()
				defer mu.Unlock()
				if nodes[i].Answers = nodes[i].Answers || err == nil || errors.Is(err, syscall.ECONNREFUSED); err == nil {
					nodes[i].Open[service] = float64(took.Microseconds()/100) / 10
				}
			})
		}
	}
	knocking.Wait()
	return ctx.Err()
}

func (p *Prober) connect(ctx context.Context, to netip.AddrPort) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, connectWait)
	defer cancel()
	began := time.Now()
	conn, err := p.dial(ctx, "tcp4", to.String())
	if err == nil {
		defer conn.Close()
	}
	return time.Since(began), err
}
