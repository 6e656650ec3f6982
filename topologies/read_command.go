package topologies

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// objectKeys are the keys of an [[admin]] table that say what it acts on.
var objectKeys = []admin.Kind{admin.Queue, admin.Connection, admin.Alias, admin.Listener, admin.Properties, admin.Bridge, admin.Channel}

// ReadCommand reads an [[admin]] table's action, object and purge, for some queue managers.
// Patterns that are matched afterwards find the queues and aliases that it gives them.
func (m *Matcher) ReadCommand(t *tomlfile.Table, targets []ID) (c admin.Command) {
	var words []string
	for _, action := range admin.Actions {
		words = append(words, string(action))
	}
	var place uint8
	known := tomlfile.Need(t, "action", &place, tomlfile.Word[uint8](words))
	if c.Action, c.Kind, c.Keys = admin.Actions[place], admin.Properties, (admin.Keys{}); !known {
		for _, kind := range objectKeys {
			t.Skip(string(kind))
		}
		t.Skip("purge")
		return c
	}
	kinds := admin.KindsOf[c.Action]
	if c.Action != admin.Inquire && c.Action != admin.Trigger {
		t.NeedOne(wordsOf(kinds)...)
	}
	r := commandReader{Matcher: m, Command: &c, models: m.modelsOf(targets)}
	given := false
	for _, kind := range objectKeys {
		switch key := string(kind); {
		case !t.Has(key):
			t.Skip(key)
		case given:
			t.Skip(key)
			t.Reject(key, fmt.Errorf("is one object too many: this table acts on its %s, so write another [[admin]]", c.Kind))
		case !slices.Contains(kinds, kind):
			t.Skip(key)
			t.Reject(key, fmt.Errorf("is not for action = %q, which takes %s", c.Action, source.List(wordsOf(kinds), "or")))
		default:
			c.Kind, given = kind, true
			r.readObject(t)
		}
	}
	t.When("action", c.Kind == admin.Queue && (c.Action == admin.Delete || c.Action == admin.Clear), "deleting or clearing a queue", func() {
		tomlfile.Read(t, "purge", &c.Purge, tomlfile.Bool)
	})
	return c
}

func wordsOf(kinds []admin.Kind) (words []string) {
	for _, kind := range kinds {
		words = append(words, string(kind))
	}
	return words
}

func (m *Matcher) modelsOf(ids []ID) (models []*Model) {
	for _, id := range ids {
		models = append(models, m.QMgrs[id].Model)
	}
	return slices.Compact(models)
}

type commandReader struct {
	*Matcher
	*admin.Command
	models []*Model
}

// owner stands for the targets, where a key's meaning depends on them.
func (r commandReader) owner() *defs.QMgr {
	if len(r.models) == 0 {
		return &defs.QMgr{Role: defs.Gateway} // which refuses nothing, as a mistake has been reported
	}
	return &r.models[0].Defs
}

func (r commandReader) readObject(outer *tomlfile.Table) {
	key := string(r.Kind)
	if named := r.Action != admin.Create && r.Action != admin.Update && r.Kind != admin.Listener && r.Kind != admin.Properties; named &&
		(!outer.HasTable(key) || r.Kind == admin.Bridge || r.Kind == admin.Channel) {
		var only struct{ Name defs.Name }
		tomlfile.Read(outer, key, &only.Name, tomlfile.Name)
		r.Keys = admin.KeysOf(only)
		return
	}
	t := outer.Table(key, "the "+key)
	if t == nil {
		return
	}
	switch r.Kind {
	case admin.Queue:
		r.readQueue(t)
	case admin.Connection:
		r.readConnection(t)
	case admin.Alias:
		r.readAlias(t)
	case admin.Listener:
		if listeners := readListener(t, r.owner().Role); len(listeners) > 0 {
			r.Keys = given(t, listeners[0], listeners[0])
		}
	default:
		r.readProperties(t)
	}
}

// given is the fields of a definition whose keys a table has, or that reading it has changed.
func given[T any](t *tomlfile.Table, before, after T) admin.Keys {
	keys, old := admin.KeysOf(after), admin.KeysOf(before)
	maps.DeleteFunc(keys, func(field admin.Field, _ admin.Value) bool {
		return !t.Has(field.Key()) && bytes.Equal(keys[field], old[field])
	})
	return keys
}

// readQueue reads what is given of a queue that exists on top of its definition, which says what keys it takes.
func (r commandReader) readQueue(t *tomlfile.Table) {
	before := defs.Queue{Storage: r.owner().Storage}
	if r.Action != admin.Create {
		t.Waive("qmgr", "mode", "destinations")
		found := r.findQueue(t)
		if before = *cmp.Or(found, &defs.Queue{Name: "unknown"}); found == nil && !t.Has("type") && slices.ContainsFunc(wayKeys, t.Has) {
			t.Reject("type", r.errUntyped())
		}
	}
	after := readQueue(t, r.owner(), before)
	if r.Keys = given(t, before, after); r.Action == admin.Create || r.Action == admin.Update {
		r.foresee(after)
	}
}

// wayKeys are those that no local queue has.
var wayKeys = []string{"qmgr", "mode", "destinations", "forward_to", "poll", "poll_on_send", "schedule"}

func (r commandReader) errUntyped() error {
	if len(r.models) == 0 {
		return tomlfile.ErrReported
	}
	return errors.New("is none that the topology or an earlier [[admin]] table defines; correct its name and qmgr, or give its type")
}

// findQueue finds the first of the targets' queues that a table may mean, among those foreseen too.
func (r commandReader) findQueue(t *tomlfile.Table) *defs.Queue {
	name, qmgr, form := defs.Name(t.Peek("name")), defs.Name(t.Peek("qmgr")), t.Peek("type")
	for _, model := range r.models {
		for _, queues := range [][]defs.Queue{r.foreseen[model], model.Defs.Queues} {
			for i := range slices.Backward(queues) {
				if q := &queues[i]; q.Name == name && (qmgr == "" || q.QMgr == qmgr) && (form == "" || isForm(q, form)) {
					return q
				}
			}
		}
	}
	return nil
}

func (r commandReader) foresee(q defs.Queue) {
	if r.foreseen == nil {
		r.foreseen = map[*Model][]defs.Queue{}
	}
	for _, model := range r.models {
		if r.foreseen[model] = append(r.foreseen[model], q); r.catalogues[model] != nil && !r.catalogues[model].doubtful {
			delete(r.catalogues, model)
		}
	}
}

// readConnection has a connection take the form that its keys imply. Aliases alone imply none.
func (r commandReader) readConnection(t *tomlfile.Table) {
	c := readConnection(t, r.owner().Role)
	r.Keys = given(t, c, c)
	others := maps.Clone(r.Keys)
	delete(others, "Aliases")
	if len(others) > 1 || t.Has("alias_only") || r.Action == admin.Update && !t.Has("aliases") {
		r.Keys["Form"] = admin.Encode(c.Form)
	}
	if t.Has("via") {
		r.Keys["Fallbacks"] = admin.Encode(c.Fallbacks)
	}
}

func (r commandReader) readAlias(t *tomlfile.Table) {
	defer t.Close()
	var alias admin.AliasOf
	var queue string
	tomlfile.Need(t, "name", &alias.Name, tomlfile.Name)
	tomlfile.Read(t, "connection", &alias.Connection, tomlfile.Name)
	t.When("connection", !t.Has("connection"), "an alias that is not a connection's", func() {
		tomlfile.Read(t, "queue", &queue, tomlfile.Then(tomlfile.Text, func(text string) (string, error) { return text, tomlfile.CheckAddress(text, "", "") }))
	})
	address := defs.ParseAddress(queue)
	alias.Queue, alias.QMgr = address.Queue, address.QMgr
	r.Keys = admin.KeysOf(alias)
}

func (r commandReader) readProperties(t *tomlfile.Table) {
	defer t.Close()
	var own admin.Own
	t.When("", r.Action == admin.Update, `action = "update"`, func() {
		t.NeedOne("aliases", "listeners", "undeliverable")
		tomlfile.Read(t, "aliases", &own.Aliases, names)
		tomlfile.Read(t, "undeliverable", &own.Undeliverable, tomlfile.Word[defs.Policy](defs.PolicyWords))
		own.Listeners = readListeners(t, r.owner().Role)
	})
	for _, fixed := range []string{"name", "role", "storage", "external"} {
		if t.Skip(fixed); t.Has(fixed) {
			t.Reject(fixed, errors.New("cannot be changed while a queue manager runs"))
		}
	}
	r.Keys = given(t, own, own)
}
