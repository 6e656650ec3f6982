package topologies

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// queueForm is a queue's type as users write it: one of MQe's four, a model, or one that only a gateway has.
type queueForm uint8

const (
	bridgeForm = queueForm(defs.HomeServer) + 1 + iota
	listenerForm
	modelForm
)

var queueFormWords = slices.Concat(defs.QueueTypeWords[:bridgeForm], []string{"bridge", "listener", "model"})

func formOf(q *defs.Queue) queueForm {
	if q.Listener != nil {
		return listenerForm
	}
	return queueForm(q.Type)
}

func isForm(q *defs.Queue, word string) bool {
	return strings.EqualFold(word, queueFormWords[formOf(q)]) || strings.EqualFold(word, queueFormWords[bridgeForm]) && q.Type == defs.Remote
}

// readType reads a queue's type. A bridge queue is a synchronous remote queue, and a listener is a
// home-server queue whose pull stays open.
func readType(t *tomlfile.Table, q *defs.Queue, role defs.Role) (bridge bool) {
	form := formOf(q)
	tomlfile.Read(t, "type", &form, tomlfile.Word[queueForm](queueFormWords))
	switch q.Type = defs.QueueType(form); form {
	case bridgeForm:
		q.Type = defs.Remote
	case listenerForm:
		q.Type, q.Listener = defs.HomeServer, new(*cmp.Or(q.Listener, &defs.DefaultListener))
	case modelForm:
		q.Type, q.Lifetime = defs.Local, defs.Temporary
	}
	t.When("type", form == modelForm, `type = "model"`, func() {
		tomlfile.Read(t, "dynamic", &q.Lifetime, tomlfile.Word[defs.Lifetime](defs.LifetimeWords))
	})
	if (form == bridgeForm || form == listenerForm) && role != defs.Gateway {
		t.Reject("type", errors.New(`is only for a queue manager with role = "gateway"`))
	}
	t.When("type", form == listenerForm, `type = "listener"`, func() {
		retry := *cmp.Or(q.Listener, &defs.DefaultListener)
		tomlfile.Read(t, "max_failures", &retry.Count, tomlfile.Count)
		if tomlfile.Read(t, "retry", &retry.Interval, tomlfile.Interval); q.Listener != nil {
			*q.Listener = retry
		}
	})
	return form == bridgeForm
}
