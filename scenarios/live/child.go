package live

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/events"
)

// ChildFlag is the flag that has serve call BeChild.
const ChildFlag = "child-of-run"

// folderPrefix begins the name of a run's folder.
const folderPrefix = "mqesim-real-"

// briefing is what a process reads from its standard input, which then stays open for as long as the run lives.
type briefing struct {
	// Events is a file in the run's folder.
	Events string
	Tuning engine.Tuning
}

// BeChild has a queue manager report to the run that started it. If that is killed, the queue
// manager clears up for it, and exits.
func BeChild(config *host.Config) error {
	var b briefing
	if err := json.NewDecoder(os.Stdin).Decode(&b); err != nil || !strings.HasPrefix(filepath.Base(filepath.Dir(b.Events)), folderPrefix) {
		return errors.New("--" + ChildFlag + " is only for run --real")
	}
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE) // They come when the run is killed, and would prevent the clearing up.
	file, err := os.OpenFile(b.Events, os.O_WRONLY|os.O_APPEND, 0)
	config.Tuning, config.Events = b.Tuning, &events.Recorder{To: file, Failed: func(err error) {
		config.Log.Error("an event could not be recorded", "error", err)
		os.Exit(1)
	}}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Any end is the run's.
		for tries := 0; os.RemoveAll(filepath.Dir(b.Events)) != nil && tries < 10; tries++ {
		}
		os.Exit(1)
	}()
	return err
}
