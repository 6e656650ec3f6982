package host_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/journal"
)

func snapshot(path string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(path)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(path, entry.Name()))))
	}
	return files
}

var _ = Describe("A data folder", func() {
	var n *network
	BeforeEach(func() { n = newNetwork(pair("tcp", plainQ)) })
	segments := func(name string) []string { return must(filepath.Glob(n.path(name, "*.journal1"))) }
	examine := func() *host.Examination {
		return must(host.Examine(n.path("B"), engine.Config{Name: "B", Table: n.topology.QMgrs[1].Table()}))
	}

	It("serves one queue manager, once", func() {
		b := n.serve("B")
		Expect(n.try("B")).Error().To(MatchError(folder.ErrInUse))
		b.stop()
		Expect(n.try("A", func(c *host.Config) { c.Data = n.path("B") })).Error().To(MatchError(ContainSubstring("it belongs to queue manager B")))
	})

	It("is refused untouched if its format is newer", func() {
		Expect(os.Mkdir(n.path("B"), 0o700)).To(Succeed())
		Expect(os.WriteFile(n.path("B", "later.journal2"), []byte("news"), 0o600)).To(Succeed())
		Expect(n.try("B")).Error().To(MatchError(journal.ErrNewerFormat))
		Expect(snapshot(n.path("B"))).To(Equal(map[string]string{"later.journal2": "news"}))
	})

	// Never write testdata/format1 anew: it stands for the folders that users have.
	It("opens if it is of format 1", func() {
		Expect(os.CopyFS(n.path("A"), os.DirFS("testdata/format1"))).To(Succeed())
		n.serve("B")
		n.serve("A", func(c *host.Config) { c.Adopt = true })
		a := n.dial("A", "admin")
		Expect(n.bodies(a, "Made")()).To(Equal([]string{"urgent", "second"}))
		Expect(a.Audit(n.ctx)).To(HaveExactElements(HaveField("What", "create queue Made")))
		Expect(must(a.Definitions(n.ctx)).Queues).To(ContainElement(And(HaveField("Name", defs.Name("Made")), HaveField("MaxDepth", int64(7)))))
		Eventually(n.bodies(n.dial("B", "till"), "Q")).Should(Equal([]string{"waiting"}))
	})

	Context("with an archive", func() {
		archived := func(c *host.Config) { c.Archive, c.Tuning.SegmentSize = n.path("archive"), 512 }
		kept := numbers(100)[70:]
		BeforeEach(func() {
			b := n.serve("B", archived)
			c := n.dial("B", "till")
			for i, body := range numbers(100) {
				if i == 3 {
					Expect(os.CopyFS(n.path("backup"), os.DirFS(n.path("B")))).To(Succeed())
				}
				if n.put(c, "Q", body); i < 70 {
					Expect(must(c.Get(n.ctx, "Q", client.Selection{})).Confirm(n.ctx)).To(Succeed())
				}
			}
			c.Close()
			b.stop()
		})

		It("keeps every segment from the first", func() {
			Expect(segments("archive")).To(ContainElement(HaveSuffix("-0000000000000000.journal1")))
			Expect(segments("B")).NotTo(ContainElement(HaveSuffix("-0000000000000000.journal1")))
		})

		It("is rebuilt after damage, which examining finds and leaves alone", func() {
			all := segments("B")
			victim := all[len(all)-2]
			Expect(os.WriteFile(victim, make([]byte, 100), 0o600)).To(Succeed())
			before := snapshot(n.path("B"))
			Expect(examine().Damage).To(ConsistOf(HaveField("File", filepath.Base(victim))))
			Expect(snapshot(n.path("B"))).To(Equal(before))

			b := n.serve("B", archived)
			Expect(b.log).To(gbytes.Say("rebuilt a segment from the archive"))
			Expect(n.bodies(n.dial("B", "till"), "Q")()).To(Equal(kept))
			b.stop()
			Expect(examine().Damage).To(BeEmpty())
		})

		It("brings an old backup up to date, and keeps its own segments whole", func() {
			first := segments("archive")[0]
			whole := must(os.ReadFile(first))
			b := n.serve("B", archived, func(c *host.Config) { c.Data, c.Adopt = n.path("backup"), true })
			Expect(n.bodies(n.dial("B", "till"), "Q")()).To(Equal(kept))
			b.stop()
			Expect(segments("backup")).NotTo(ContainElement(HaveSuffix(filepath.Base(first))))
			Expect(os.ReadFile(first)).To(Equal(whole))
		})

		It("is rebuilt after it has been lost whole", func() {
			Expect(os.RemoveAll(n.path("B"))).To(Succeed())
			n.serve("B", archived)
			Expect(n.bodies(n.dial("B", "till"), "Q")()).To(Equal(kept))
		})
	})
})
