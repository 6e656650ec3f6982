package host_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

func TestHost(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Host")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// pair has A send to B's queue Q. B's queues and further keys are given.
func pair(adapter, keysOfB string) string {
	return fmt.Sprintf(`qmgr = [
  { name = "A", connections = [{ name = "B", adapter = %q, reconnect = "10ms..50ms" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
  { name = "B", %s },
]`, adapter, keysOfB)
}

const plainQ = `queues = [{ name = "Q" }]`

// network is queue managers in this process, on loopback. A name keeps its port through restarts.
type network struct {
	ctx         context.Context
	topology    *topologies.Topology
	folder      string
	credentials credentials.Folder
	addresses   sync.Map
}

func newNetwork(topology string) *network {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	DeferCleanup(cancel)
	n := &network{ctx: ctx, folder: GinkgoT().TempDir()}
	n.define(topology)
	n.credentials.Path = n.path("credentials")
	must(n.credentials.Issue(credentials.Order{Members: n.topology.Members(), Clients: []defs.Name{"till", "guest"}}))
	return n
}

func (n *network) define(topology string) {
	n.topology = must(spec.LoadTopologyFS(fstest.MapFS{"n.toml": {Data: []byte(topology)}}, "n.toml", nil))
}

func (n *network) path(names ...string) string {
	return filepath.Join(n.folder, filepath.Join(names...))
}

func (n *network) address(name defs.Name) string {
	address, _ := n.addresses.LoadOrStore(name, "127.0.0.1:0")
	return address.(string)
}

type server struct {
	address string
	log     *gbytes.Buffer
	stop    func()
}

func everywhere(address string) map[defs.Adapter]string {
	return map[defs.Adapter]string{defs.TCP: address, defs.UDP: address, defs.HTTP: address}
}

func (n *network) try(name defs.Name, changes ...func(*host.Config)) (*server, error) {
	id, _ := n.topology.Find(name)
	s, ready, ended := &server{log: gbytes.NewBuffer()}, make(chan string, 1), make(chan error, 1)
	config := host.Config{
		Name: name, Table: n.topology.QMgrs[id].Table(), Credentials: must(n.credentials.Load(name)), Data: n.path(string(name)),
		Listen: everywhere(n.address(name)), Log: slog.New(slog.NewTextHandler(io.MultiWriter(s.log, GinkgoWriter), nil)),
		Ready: func(address string) { ready <- address },
		Find: func(other defs.Name, _ defs.Adapter) (defs.Name, string) {
			return other, n.address(other)
		},
	}
	for _, change := range changes {
		change(&config)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() { ended <- host.Serve(ctx, config) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		Expect(<-ended).To(Succeed())
	})
	select {
	case err := <-ended:
		return nil, err
	case s.address = <-ready:
		n.addresses.CompareAndSwap(name, "127.0.0.1:0", s.address)
		DeferCleanup(s.stop)
		return s, nil
	}
}

func (n *network) serve(name defs.Name, changes ...func(*host.Config)) *server {
	GinkgoHelper()
	return must(n.try(name, changes...))
}

func (n *network) dialAt(address string, qmgr, as defs.Name) (*client.Client, error) {
	c, err := client.Dial(n.ctx, client.Config{QMgr: qmgr, Address: address, Credentials: n.credentials.Path, Name: as})
	if err == nil {
		DeferCleanup(c.Close)
	}
	return c, err
}

func (n *network) dial(qmgr, as defs.Name) *client.Client {
	GinkgoHelper()
	return must(n.dialAt(n.address(qmgr), qmgr, as))
}

func text(body string) *message.Message { return &message.Message{Body: []byte(body)} }

func numbers(count int) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprint("message ", i))
	}
	return all
}

func (n *network) put(c *client.Client, address string, bodies ...string) {
	GinkgoHelper()
	var pending []client.Pending
	for _, body := range bodies {
		pending = append(pending, c.BeginPut(n.ctx, address, text(body)))
	}
	for _, p := range pending {
		Expect(p.Wait(n.ctx)).To(Succeed())
	}
}

// bodies is for Eventually.
func (n *network) bodies(c *client.Client, queue string) func() []string {
	return func() (all []string) {
		for content, err := range c.Browse(n.ctx, queue, client.Selection{}) {
			Expect(err).NotTo(HaveOccurred())
			all = append(all, string(content.Message.Body))
		}
		return all
	}
}

func beForbidden() OmegaMatcher { return HaveField("Reason", defs.NotAuthorized) }

// relay stands between a client and its queue manager.
type relay struct {
	net.Listener
	// deaf drops what the queue manager says.
	deaf  atomic.Bool
	conns chan net.Conn
}

func newRelay(to string) *relay {
	r := &relay{Listener: must(net.Listen("tcp", "127.0.0.1:0")), conns: make(chan net.Conn, 1000)}
	DeferCleanup(r.vanish)
	go func() {
		for near, err := r.Accept(); err == nil; near, err = r.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				r.conns <- near
				r.conns <- far
				go func() { _, _ = io.Copy(far, near) }()
				go func() { _, _ = io.Copy(hearer{near, &r.deaf}, far) }()
			}
		}
	}()
	return r
}

type hearer struct {
	to   io.Writer
	deaf *atomic.Bool
}

func (h hearer) Write(data []byte) (int, error) {
	if h.deaf.Load() {
		return len(data), nil
	}
	return h.to.Write(data)
}

func (r *relay) cut() {
	for len(r.conns) > 0 {
		_ = (<-r.conns).Close()
	}
	r.deaf.Store(false)
}

func (r *relay) vanish() {
	_ = r.Close()
	r.cut()
}
