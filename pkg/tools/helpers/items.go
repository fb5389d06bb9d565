package helpers

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

type scriptList struct {
	Scripts tool.Rows `json:"scripts"`
	tool.Page
}

func listScripts(_ context.Context, call *tool.Call, in edit.ListInput) (out scriptList, err error) {
	out.Scripts, out.Page, err = edit.Items(call, edit.Script, in)
	return out, err
}

type sceneList struct {
	Scenes tool.Rows `json:"scenes"`
	tool.Page
}

func listScenes(_ context.Context, call *tool.Call, in edit.ListInput) (out sceneList, err error) {
	out.Scenes, out.Page, err = edit.Items(call, edit.Scene, in)
	return out, err
}

// which names the item of a save, which may be new.
type which struct {
	Identifier string `json:"identifier" max:"255" jsonschema:"Id or exact name. A new one creates it."`
}

type scriptInput struct {
	which
	Script tool.Config `json:"script,omitempty" jsonschema:"alias, sequence, fields. Or YAML text."`
	edit.Revision
}

func (f family) saveScript(ctx context.Context, call *tool.Call, in scriptInput) (edit.Result, error) {
	return f.saveItem(ctx, call, edit.Script, in.which, in.Script.Node, in.Revision)
}

type sceneInput struct {
	which
	Scene tool.Config `json:"scene,omitempty" jsonschema:"name, and entities as id: state. Or YAML text."`
	edit.Revision
}

func (f family) saveScene(ctx context.Context, call *tool.Call, in sceneInput) (edit.Result, error) {
	return f.saveItem(ctx, call, edit.Scene, in.which, in.Scene.Node, in.Revision)
}

// saveItem replaces an item only for a client that has read it, so that one which meant to create loses nothing.
func (f family) saveItem(ctx context.Context, call *tool.Call, kind edit.Kind, item which, whole *edit.Node, in edit.Revision) (edit.Result, error) {
	d, err := f.editor.Open(ctx, call, kind, item.Identifier)
	switch isBlind := whole != nil && in.Hash == ""; {
	case isBlind && (fault.Is(err, fault.NotFound) || err == nil && d.Config == nil && d.Entity.Abandoned()):
		id, isID := idIn(item.Identifier, string(kind))
		if key := kind.NameKey(); whole.Get(key) == nil && (!isID || kind == edit.Scene) {
			whole = whole.Over(haconfig.MapOf(key, haconfig.NewText(cmp.Or(id, item.Identifier))))
		}
		d, err = f.editor.NewItem(ctx, call, kind, id, whole)
	case isBlind && err == nil && d.Locked == nil && !in.Preview:
		err = fault.New(fault.Conflict, "%s exists already. Nothing was changed.", d.Name).
			WithHint("To replace it, pass the hash from get_%s as expected_hash. To change a part, send a patch.", kind)
	}
	if err != nil {
		return edit.Result{}, err
	}
	return f.editor.Save(ctx, call, d, whole, in)
}

var plainID = regexp.MustCompile(`^[a-z0-9_]+$`)

// idIn tells an id, with or without its domain, from a name.
func idIn(identifier, domain string) (id string, isID bool) {
	if id = strings.TrimPrefix(strings.TrimSpace(identifier), domain+"."); plainID.MatchString(id) {
		return id, true
	}
	return "", false
}
