package host

import (
	"bytes"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/folder"
)

// A dialler begins with an introduction, which says what life of its queue manager this is. It
// counts only once the channel has proved a name. None of the engine's packets begins like it.
const (
	introduction     = "\xffMQE"
	introductionSize = len(introduction) + 3*8
)

func appendIntroduction(b []byte, i folder.Instance) []byte {
	return codec.AppendFixed(codec.AppendFixed(codec.AppendFixed(append(b, introduction...), i.Folder), i.Life), i.Started)
}

func cutIntroduction(data []byte) (i folder.Instance, rest []byte, found bool) {
	if len(data) < introductionSize || !bytes.HasPrefix(data, []byte(introduction)) {
		return i, data, false
	}
	r := codec.NewReader(data[len(introduction):])
	i = folder.Instance{Folder: r.Fixed(), Life: r.Fixed(), Started: int64(r.Fixed())}
	return i, r.Rest(), true
}

// twins is the engine's rule. It keeps two queue managers with one name from both being served,
// since each would take the receiver's marks for its own.
type twins struct {
	*server
	// speaking is the socket whose bytes the engine is reading.
	speaking *socket
	// served are the sockets of each name's channels.
	served map[defs.Name][]*socket
	// lives are those of each name that were last served, the latest last.
	lives   map[defs.Name][]folder.Instance
	refused int64
}

const livesRemembered = 8

// cameBack reports whether a life was served both before and after another, so that the two ran at once.
func (t *twins) cameBack(name defs.Name, newcomer folder.Instance) bool {
	lives := t.lives[name]
	if !slices.Contains(lives, newcomer) {
		t.lives[name] = append(lives[max(0, len(lives)+1-livesRemembered):], newcomer)
		return false
	}
	return lives[len(lives)-1] != newcomer
}

func (t *twins) AllowsChannel(from defs.Name) bool {
	newcomer := t.speaking.instance
	if newcomer == (folder.Instance{}) || t.Answering(from) != from {
		return false // A client's certificate makes it no queue manager.
	}
	live := slices.DeleteFunc(t.served[from], func(k *socket) bool { return k.closed })
	if t.served == nil {
		t.served, t.lives = map[defs.Name][]*socket{}, map[defs.Name][]folder.Instance{}
	}
	t.served[from] = live
	for _, k := range live {
		if k.instance != newcomer && !newcomer.Succeeds(k.instance) {
			t.refused++
			t.Log.Error("refused a channel: another queue manager with this name is connected; is one a copy of the other?", "qmgr", from)
			return false
		}
	}
	if t.cameBack(from, newcomer) {
		t.refused++
		t.Log.Error("refused a channel: another queue manager with this name was served while this one ran; stop one, and restart the other", "qmgr", from)
		return false
	}
	for _, k := range live {
		if k.instance != newcomer {
			k.channel().End()
		}
	}
	t.served[from] = append(live, t.speaking)
	return true
}

func (*twins) NextTrigger() time.Duration { return 0 }
