package control

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
)

// plan gathers many entities into few actions. One entity that is offline, or
// cannot do what is asked, is reported and does not stop the rest.
type plan struct {
	view *home.View
	verb string
	data action.Data

	actions []action.Action
	skipped []skipped
	code    fault.Code // of the first entity skipped
}

func (p *plan) add(e *home.Entity) {
	service := cmp.Or(coverServices[p.verb], powerService(e.Domain, p.verb))
	data := p.data
	if _, err := action.Check(p.view, action.On(e, service, data)); err != nil {
		// A white lamp among coloured ones should still take the brightness.
		data = maps.Clone(data)
		maps.DeleteFunc(data, func(key string, value any) bool {
			_, err := action.Check(p.view, action.On(e, service, action.Data{key: value}))
			return err != nil
		})
		why := fault.From(err)
		p.code = cmp.Or(p.code, why.Code)
		if len(data) == 0 {
			p.skipped = append(p.skipped, skipped{e.ID, why.Message})
			return
		}
		p.skipped = append(p.skipped, skipped{e.ID, why.Message + " The rest was sent."})
	}

	i := slices.IndexFunc(p.actions, func(a action.Action) bool { return a.Domain == e.Domain && reflect.DeepEqual(a.Data, data) })
	if i < 0 {
		p.actions = append(p.actions, action.On(e, service, data))
		return
	}
	p.actions[i].Entities = append(p.actions[i].Entities, e)
}

func (p *plan) nothingLeft() error {
	reasons := make([]string, len(p.skipped))
	for i, s := range p.skipped {
		reasons[i] = s.Reason
	}
	return fault.New(cmp.Or(p.code, fault.NotFound), "None of the entities can take this: %s", fault.List(reasons))
}
