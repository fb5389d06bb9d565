package cleaning

import (
	"context"
	"slices"
	"strconv"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

type room struct {
	// ID is the vacuum's own number for it, where it has one.
	ID   *int   `json:"id,omitempty"`
	Name string `json:"name"`

	area *home.Area
}

// adapter is how one kind of vacuum names its rooms, and is sent to them.
type adapter struct {
	rooms []room
	// anyNumber is set if the vacuum takes numbers that it does not list.
	anyNumber bool
	// repeats is set if it can go over the rooms more than once.
	repeats bool
	send    func(rooms []room, times int) (domain, service string, data action.Data)
}

const cleansAreas = 1 << 14

// adapterFor prefers the areas that the owner has mapped in Home Assistant, unless only the vendor's own service can do what is asked.
func adapterFor(v *home.View, e *home.Entity, vendorsOwn bool) adapter {
	mapped, vendor := mappedAreas(v, e), vendorAdapter(v, e)
	if vendor.send != nil && (vendorsOwn || len(mapped.rooms) == 0) {
		return vendor
	}
	return mapped
}

func mappedAreas(v *home.View, e *home.Entity) (a adapter) {
	for _, area := range v.Areas() {
		if options := e.Entry.Options.Vacuum; options != nil && len(options.Segments[area.ID]) > 0 && e.State().Supports(cleansAreas) {
			a.rooms = append(a.rooms, room{Name: area.Name, area: area})
		}
	}
	a.send = func(rooms []room, _ int) (string, string, action.Data) {
		return vacuum, "clean_area", action.Data{"cleaning_area_id": each(rooms, func(r room) string { return r.area.ID })}
	}
	return a
}

func vendorAdapter(v *home.View, e *home.Entity) (a adapter) {
	number := func(r room) int { return *r.ID }
	switch platform := e.Entry.Platform; {
	case platform == "dreame_vacuum" && v.HasService("dreame_vacuum.vacuum_clean_segment"):
		a.rooms, a.repeats = dreameRooms(e.State()), true
		a.send = func(rooms []room, times int) (string, string, action.Data) {
			return platform, "vacuum_clean_segment", action.Data{"segments": each(rooms, number), "repeats": times}
		}
	case platform == "xiaomi_miio" && v.HasService("xiaomi_miio.vacuum_clean_segment"):
		a.anyNumber, a.repeats = true, true
		a.send = func(rooms []room, times int) (string, string, action.Data) {
			return platform, "vacuum_clean_segment", action.Data{"segments": slices.Repeat(each(rooms, number), times)}
		}
	case platform == "sharkiq" && v.HasService("sharkiq.clean_room"):
		for _, name := range e.State().Texts("rooms") {
			a.rooms = append(a.rooms, room{Name: name})
		}
		a.send = func(rooms []room, _ int) (string, string, action.Data) {
			return platform, "clean_room", action.Data{"rooms": each(rooms, func(r room) string { return r.Name })}
		}
	}
	return a
}

// dreameRooms reads the rooms of the map in use. Another floor's rooms have the same numbers.
func dreameRooms(state *home.State) (rooms []room) {
	listed, _ := haconfig.Parse([]byte(state.JSON("rooms"))) // it has none without a map
	if current := listed.Get(state.Text("selected_map")); current != nil {
		listed = current
	} else if listed.Is(haconfig.Map) && len(listed.Items) == 1 {
		listed = listed.Items[0]
	}
	for _, item := range listed.List() {
		if id, err := strconv.Atoi(item.Get("id").String()); err == nil {
			rooms = append(rooms, room{ID: &id, Name: fault.Shorten(item.Get("name").String(), 120)})
		}
	}
	return rooms
}

func each[T any](rooms []room, of func(room) T) (all []T) {
	for _, r := range rooms {
		all = append(all, of(r))
	}
	return all
}

func (a adapter) whyNone(e *home.Entity) string {
	switch {
	case a.anyNumber:
		return "It does not tell its rooms, and takes their numbers as room_ids."
	case e.State().Supports(cleansAreas):
		return "None of its rooms is mapped to an area yet. The owner can do that in the vacuum's settings in Home Assistant."
	}
	return "It cannot be sent to rooms. control_vacuum starts a whole run."
}

type roomList struct {
	EntityID string `json:"entity_id"`
	Rooms    []room `json:"rooms"`
	Note     string `json:"note,omitempty"`
}

func listRooms(_ context.Context, call *tool.Call, in tool.OptionalTarget) (out roomList, err error) {
	e, err := in.Choose(call.Home, vacuum, "")
	if err == nil {
		err = tool.Available(e)
	}
	if err != nil {
		return out, err
	}
	a := adapterFor(call.Home, e, false)
	if out = (roomList{EntityID: e.ID, Rooms: append([]room{}, a.rooms...)}); len(a.rooms) == 0 {
		out.Note = a.whyNone(e)
	}
	return out, nil
}

type cleanInput struct {
	Names []string `json:"room_names,omitempty" max:"12"`
	IDs   []int    `json:"room_ids,omitempty" max:"12" each:"0,1000"`
	tool.OptionalTarget
	Repeats int `json:"repeats,omitempty" min:"1" max:"3" default:"1"`
}

func (a adapter) choose(v *home.View, in cleanInput) (chosen []room, err error) {
	add := func(ref string, matches func(room) bool) {
		switch found := slices.DeleteFunc(slices.Clone(a.rooms), func(r room) bool { return !matches(r) }); {
		case len(found) > 1:
			err = fault.Invalid("%d rooms are called %s.", len(found), fault.Quote(ref)).WithHint("Pass room_ids.")
		case len(found) == 0:
			err = home.NoSuch("room of this vacuum", ref, each(a.rooms, func(r room) string { return r.Name }))
		case !slices.Contains(chosen, found[0]):
			chosen = append(chosen, found[0])
		}
	}
	for _, name := range in.Names {
		area, _ := v.ResolveArea(name) // for its aliases
		add(name, func(r room) bool {
			return search.Key(r.Name) == search.Key(name) || area != nil && search.Key(r.Name) == search.Key(area.Name)
		})
	}
	for _, id := range in.IDs {
		if a.anyNumber {
			chosen = append(chosen, room{ID: &id})
		} else {
			add(strconv.Itoa(id), func(r room) bool { return r.ID != nil && *r.ID == id })
		}
	}
	return chosen, err
}

func cleanRooms(ctx context.Context, call *tool.Call, in cleanInput) (tool.Outcome, error) {
	if len(in.Names)+len(in.IDs) == 0 {
		return tool.Outcome{}, fault.Invalid("Give room_names or room_ids. Blank does not mean everything.").WithHint("control_vacuum starts a whole run.")
	}
	e, err := in.Choose(call.Home, vacuum, "")
	if err == nil {
		err = tool.Available(e)
	}
	if err != nil {
		return tool.Outcome{}, err
	}
	a := adapterFor(call.Home, e, len(in.IDs) > 0 || in.Repeats > 1)
	switch {
	case len(a.rooms) == 0 && (!a.anyNumber || len(in.Names) > 0):
		return tool.Outcome{}, fault.Invalid("%s has no rooms by name. %s", e.ID, a.whyNone(e))
	case in.Repeats > 1 && !a.repeats:
		return tool.Outcome{}, fault.Invalid("%s cannot be told to repeat.", e.ID)
	}
	rooms, err := a.choose(call.Home, in)
	if err != nil {
		return tool.Outcome{}, err
	}
	domain, service, data := a.send(rooms, in.Repeats)
	return call.Act(ctx, action.Action{Domain: domain, Service: service, Entities: []*home.Entity{e}, Data: data})
}
