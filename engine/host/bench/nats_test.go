package bench

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func freeAddress(b *testing.B) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(b, err)
	check(b, listener.Close())
	return listener.Addr().String()
}

// serveNATS starts a server whose JetStream has a domain of its own, and the defaults but for a setting.
func serveNATS(b *testing.B, domain, setting, leaf string) jetstream.JetStream {
	folder, address := b.TempDir(), freeAddress(b)
	config := filepath.Join(folder, "nats.conf")
	text := fmt.Sprintf("server_name: %s\nlisten: %q\njetstream {\nstore_dir: %q\ndomain: %[1]s\n%[4]s\n}\nleafnodes { %s }\n", domain, address, folder, setting, leaf)
	check(b, os.WriteFile(config, []byte(text), 0o600))
	start(b, exec.Command(build(b, "nats-server"), "-c", config))
	conn, err := nats.Connect(address)
	for tries := 0; err != nil && tries < 200; tries++ {
		time.Sleep(50 * time.Millisecond)
		conn, err = nats.Connect(address)
	}
	check(b, err)
	b.Cleanup(conn.Close)
	// The pipeline is the limit, so the library's own must not stall it.
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(2*underWay))
	check(b, err)
	return js
}

func carryNATS(b *testing.B, setting string) {
	leaves := freeAddress(b)
	to := serveNATS(b, "B", setting, fmt.Sprintf("listen: %q", leaves))
	from := serveNATS(b, "A", setting, fmt.Sprintf(`remotes: [{ url: "nats-leaf://%s" }]`, leaves))
	_, err := from.CreateStream(b.Context(), jetstream.StreamConfig{Name: "A", Subjects: []string{"q"}, Storage: jetstream.FileStorage})
	check(b, err)
	time.Sleep(time.Second) // for the leaf to connect, or the source would wait long to try again
	sourcing, err := to.CreateStream(b.Context(), jetstream.StreamConfig{
		Name: "B", Sources: []*jetstream.StreamSource{{Name: "A", Domain: "A"}}, Storage: jetstream.FileStorage,
	})
	check(b, err)
	body := make([]byte, bodySize)
	carry(b, func() func() error {
		future, err := from.PublishAsync("q", body)
		check(b, err)
		return func() error {
			select {
			case <-future.Ok():
				return nil
			case err := <-future.Err():
				return err
			}
		}
	}, func() int {
		info, err := sourcing.Info(b.Context())
		check(b, err)
		return int(info.State.Msgs)
	})
}

func BenchmarkCarryNATS(b *testing.B)       { carryNATS(b, "") }
func BenchmarkCarryNATSSynced(b *testing.B) { carryNATS(b, "sync_interval: always") }
