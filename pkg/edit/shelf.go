package edit

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
)

// shelf is where Core keeps one kind of document.
type shelf interface {
	// read gives nil for a document that is not there.
	read(ctx context.Context, key string) (*Node, error)
	// write makes the document step.After, and sets step.Key where Core chooses it.
	write(ctx context.Context, step *Step) error
}

// Read reads a document as it is now. It is nil if Core has none by that key.
func (e *Editor) Read(ctx context.Context, ref Ref) (*Node, error) {
	shelf := e.shelves[ref.Kind]
	switch {
	case shelf == nil:
		return nil, fault.New(fault.Unavailable, "Only a newer Hearthgate can edit a %s.", ref.Kind)
	case ref.Key == "":
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	return shelf.read(ctx, ref.Key)
}

type core struct{ *hass.Client }

var errNotAdmin = fault.New(fault.Unavailable, "Only an administrator can read and edit this, and Hearthgate's user is none.").
	WithHint("The owner can give Hearthgate an administrator's token.")

// rest asks for nothing that Core would refuse for want of rights, as it counts that towards an IP ban.
func (c core) rest(ctx context.Context, method, path string, body any) (answer *Node, err error) {
	user, err := c.query(ctx, hass.Command{"type": "auth/current_user"})
	if err != nil {
		return nil, err
	}
	if user.Get("is_admin").String() != "true" {
		return nil, errNotAdmin
	}
	err = c.REST(ctx, method, path, body, &answer)
	return answer, err
}

func (c core) query(ctx context.Context, command hass.Command) (answer *Node, err error) {
	err = c.Query(ctx, command, &answer)
	return answer, err
}

// send writes a command whose arguments are the fields of some maps.
func (c core) send(ctx context.Context, name string, fields ...*Node) (answer *Node, err error) {
	command := hass.Command{}
	for _, more := range fields {
		for key, value := range more.Fields() {
			command[key] = value
		}
	}
	command["type"] = name
	delete(command, "id")
	err = c.Write(ctx, command, &answer)
	return answer, err
}

func field(key, text string) *Node { return haconfig.MapOf(key, haconfig.NewText(text)) }

// refusedWith reports whether Core said no, with one of some codes.
func refusedWith(err error, codes ...string) bool {
	refusal, refused := errors.AsType[*hass.Refusal](err)
	return refused && slices.Contains(codes, refusal.Code)
}

// row finds the item of a list that has an id under a key.
func row(list *Node, key, id string) *Node {
	for _, item := range list.List() {
		if item.Get(key).String() == id {
			return item
		}
	}
	return nil
}

// file is automations.yaml, scripts.yaml or scenes.yaml.
type file struct {
	core
	kind Kind
}

var errUnreadableFile = errors.New("the file cannot be read")

func (f file) path(key string) string {
	return "/config/" + string(f.kind) + "/config/" + url.PathEscape(key)
}

func (f file) read(ctx context.Context, key string) (*Node, error) {
	config, err := f.rest(ctx, http.MethodGet, f.path(key), nil)
	switch {
	case refusedWith(err, "not_found"):
		return nil, nil
	case refusedWith(err, "unknown_error"):
		return nil, fault.New(fault.Unavailable, "Home Assistant cannot open %ss.yaml for editing. Most likely it holds a !secret, or a syntax error.", f.kind).
			WithHint("The owner can move whatever uses !secret to another file.").WithCause(errUnreadableFile)
	}
	return config, err
}

func (f file) write(ctx context.Context, step *Step) (err error) {
	if step.After == nil {
		_, err = f.rest(ctx, http.MethodDelete, f.path(step.Key), nil)
	} else {
		_, err = f.rest(ctx, http.MethodPost, f.path(step.Key), step.After)
	}
	return err
}
