package edit

import (
	"context"
	"database/sql"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
)

// cards holds the dashboard resources that carry their JavaScript in a data: URL. Any other is a file, and files are never offered.
// A document has the code as lines, so that it is compared and masked line by line.
type cards struct{ core }

var inlineScript = regexp.MustCompile(`^data:(?:text|application)/javascript(?:;[\w=-]+)*;base64,`)

func cardOf(resource *Node) *Node {
	address := resource.Get("url").String()
	head := inlineScript.FindString(address)
	source, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(address[len(head):], "="))
	if head == "" || err != nil || !utf8.Valid(source) {
		return nil
	}
	return WithSource(field("head", head), string(source))
}

// WithSource is a Card document with other code.
func WithSource(card *Node, source string) *Node {
	return card.With("lines", haconfig.NewTexts(strings.Split(source, "\n")...))
}

// Source is the code of a Card document.
func Source(card *Node) string { return strings.Join(card.Get("lines").Strings(), "\n") }

func (c cards) list(ctx context.Context) (*Node, error) {
	return c.query(ctx, hass.Command{"type": "lovelace/resources"})
}

func (c cards) read(ctx context.Context, key string) (*Node, error) {
	list, err := c.list(ctx)
	return cardOf(row(list, "id", key)), err
}

func (c cards) write(ctx context.Context, step *Step) error {
	if step.Before == nil || step.After == nil {
		return fault.New(fault.Forbidden, "Only the owner can add or remove a dashboard resource.")
	}
	address := step.After.Get("head").String() + base64.StdEncoding.EncodeToString([]byte(Source(step.After)))
	_, err := c.send(ctx, "lovelace/resources/update", field("resource_id", step.Key), field("url", address))
	return err
}

// CardList is the resources that the owner lets clients edit.
type CardList struct {
	db   *sql.DB
	core core

	mu     sync.Mutex
	listed []string
}

// Resource is a dashboard resource that could be edited.
type Resource struct {
	ID     string
	Config *Node
	// Name is that of the first element that it defines, or else its id.
	Name   string
	Listed bool
}

func (l *CardList) load(ctx context.Context) error {
	var ids sql.NullString
	if err := l.db.QueryRowContext(ctx, `SELECT group_concat(id, char(10)) FROM card_resources`).Scan(&ids); err != nil {
		return fmt.Errorf("read the listed cards: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listed = strings.Fields(ids.String)
	return nil
}

// IDs lists those that the owner has listed.
func (l *CardList) IDs() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listed
}

// Set lists a resource, or takes it off the list.
func (l *CardList) Set(ctx context.Context, id string, listed bool) error {
	statement := `DELETE FROM card_resources WHERE id = ?`
	if listed {
		statement = `INSERT OR IGNORE INTO card_resources VALUES (?)`
	}
	if _, err := l.db.ExecContext(ctx, statement, id); err != nil {
		return fmt.Errorf("store the listed cards: %w", err)
	}
	return l.load(ctx)
}

var firstElement = regexp.MustCompile("customElements\\.define\\(\\s*['\"`]([\\w.-]{1,64})")

// Resources lists all that could be edited, listed or not.
func (l *CardList) Resources(ctx context.Context) (resources []Resource, err error) {
	list, err := cards{l.core}.list(ctx)
	for _, item := range list.List() {
		// Resources from YAML have no id.
		id, card := item.Get("id").String(), cardOf(item)
		if id == "" || card == nil {
			continue
		}
		resource := Resource{ID: id, Config: card, Name: id, Listed: slices.Contains(l.IDs(), id)}
		if found := firstElement.FindStringSubmatch(Source(card)); found != nil {
			resource.Name = found[1]
		}
		resources = append(resources, resource)
	}
	return resources, err
}
