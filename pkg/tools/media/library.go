package media

import (
	"context"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// A player's feature bits.
const (
	browses  = 1 << 17
	searches = 1 << 22
)

type browseInput struct {
	tool.Target
	ID   string `json:"media_content_id,omitempty" max:"2000"`
	Type string `json:"media_content_type,omitempty" max:"120"`
	tool.Cursor
}

type listing struct {
	Supported *bool     `json:"supported,omitempty"`
	Title     string    `json:"title,omitempty"`
	Columns   []string  `json:"columns,omitempty"`
	Items     tool.Rows `json:"items"`
	tool.Page
}

// open gives the player, and the arguments that name the place in its library. Core wants both of those or neither.
func (in browseInput) open(call *tool.Call) (*home.Entity, tool.Arguments, error) {
	e, err := call.Home.Resolve(in.EntityID, player)
	if err == nil {
		err = tool.Available(e)
	}
	if err == nil {
		err = checkContent(in.ID, "")
	}
	if err != nil {
		return nil, nil, err
	}
	arguments := tool.Arguments{"entity_id": e.ID}
	if in.ID+in.Type != "" {
		arguments["media_content_id"], arguments["media_content_type"] = in.ID, in.Type
	}
	return e, arguments, nil
}

func (in browseInput) list(call *tool.Call, items []*haconfig.Node) (out listing, err error) {
	id := func(item *haconfig.Node) string { return item.Get("media_content_id").String() }
	all := len(items)
	items = slices.DeleteFunc(slices.Clone(items), func(item *haconfig.Node) bool {
		return checkContent(id(item), "") != nil || call.Lens.Message(id(item)) != id(item)
	})
	out.Columns = []string{"title", "media_content_type", "media_content_id", "can"}
	out.Items, out.Page, err = tool.Paginate(items, in.Cursor, 50, id, func(item *haconfig.Node) any {
		var can []string
		for _, verb := range [][2]string{{"can_play", "play"}, {"can_expand", "browse"}} {
			if item.Get(verb[0]).String() == "true" {
				can = append(can, verb[1])
			}
		}
		return []string{fault.Shorten(item.Get("title").String(), 200), item.Get("media_content_type").String(), id(item), strings.Join(can, ",")}
	})
	if len(items) < all {
		out.Note = "Cameras, and addresses that are private or hold a credential, are left out."
	}
	return out, err
}

func browse(ctx context.Context, call *tool.Call, in browseInput) (out listing, err error) {
	e, arguments, err := in.open(call)
	if err != nil {
		return out, err
	}
	if !e.State().Supports(browses) {
		return out, fault.Invalid("%s has no library to browse.", e.ID).WithHint("get_state gives its source_list, if it has one.")
	}
	folder, err := call.Ask(ctx, "media_player/browse_media", arguments)
	if err != nil {
		return out, err
	}
	out, err = in.list(call, folder.Get("children").List())
	out.Title = fault.Shorten(folder.Get("title").String(), 200)
	return out, err
}

type searchInput struct {
	browseInput
	Query string `json:"search_query" max:"200"`
}

func searchMedia(ctx context.Context, call *tool.Call, in searchInput) (out listing, err error) {
	e, arguments, err := in.open(call)
	if err != nil {
		return out, err
	}
	if !e.State().Supports(searches) {
		return listing{Supported: new(false), Items: tool.Rows("[]"), Page: tool.Page{Note: "This player cannot search. Try browse_media."}}, nil
	}
	arguments["search_query"] = in.Query
	found, err := call.Ask(ctx, "media_player/search_media", arguments)
	if err != nil {
		return out, err
	}
	return in.list(call, found.Get("result").List())
}
