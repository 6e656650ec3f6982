package hunt_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/hunt"
)

// mutant is the engine with one piece of one file replaced.
type mutant struct{ name, file, sound, broken string }

var mutants = []mutant{
	{"acknowledges before the sync", "engine/effects.go",
		"e.needs = q.required()", "if e.kind != ackEffect { e.needs = q.required() }"},
	{"sends before the number is synced", "engine/effects.go",
		"e.needs = q.required()", "if e.kind != transmitEffect { e.needs = q.required() }"},
	{"answers an application before the sync", "engine/effects.go",
		"e.needs = q.required()", "if e.kind != answerEffect { e.needs = q.required() }"},
	{"forgets the mark at a restart", "engine/recover.go",
		"in.mark = wire.ReadMark(&reader)", "wire.ReadMark(&reader)"},
	{"skips a packet's checksum", "engine/datagram/packet.go",
		" || codec.Checksum(0, packet[:end]) != byteOrder.Uint32(packet[end:])", ""},
	{"skips a record's checksum", "engine/journal/record.go",
		"codec.Checksum(seed, content) != binary.LittleEndian.Uint32(data[checksumAt:])", "seed == 0 || len(content) < 2"},
	{"deletes before the acknowledgement", "engine/transmit.go",
		"q.update(e)", "q.delete(e)"},
	{"accepts the mark of a stale session", "engine/session.go",
		"sent.token == opened.Mark.Token && ", ""},
	{"never journals the deletion of an acknowledged message", "engine/store.go",
		"s.writeDelete(id)", "_ = id"},
	{"trusts an unsynced tail", "engine/journal/recover.go",
		"r.syncFrom(first)", "r.synced, r.recovering = r.written, false"},
	{"trusts a tail whose sync failed", "engine/journal/recover.go",
		"from < s.end {", "from < 0 {"},
	{"omits the directory's sync", "engine/journal/journal.go",
		"j.fs.Sync(j.filesFrom(first), folder)", "j.fs.Sync(j.filesFrom(first), folder && false)"},
	{"drops marks when a segment is reclaimed", "engine/kept.go",
		"s.saveMark(in)", ""},
	{"removes a segment before its copies are synced", "engine/journal/space.go",
		"j.floorSaid, j.wanted, j.tight = j.End(), j.End(), false", "j.wanted, j.tight = j.End(), false; _ = j.removeReclaimed()"},
	{"does not journal the outcome of a confirmed put", "engine/confirm.go",
		"q.add(kept)", ""},
}

// detourMutants show only where messages change their way.
var detourMutants = []mutant{
	{"sends what is in doubt by the new way", "engine/doubt.go",
		"e.session.doubt.entries.push(e)", "d := e.session.doubt; l.putBack(e); d.endIfSettled()"},
	{"gives a mark before it is synced", "engine/doubt.go", "q.answer(a, Done, defs.OK)", "a.Answer(nil)"},
	{"applies an admin message again after a restart", "engine/administer.go", "q.discard(e)\n\treplyTo", "q.forget(&e.kept); q.discard(e)\n\treplyTo"},
	{"forgets a change at a restart", "engine/administer.go", "q.setNote(n, admin.Encode(change))", "delete(q.notes, n.noteKey)"},
}

const root = "../.."

func (m mutant) source() string {
	text, err := os.ReadFile(filepath.Join(root, m.file))
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Count(string(text), m.sound)).To(Equal(1), "the mutant no longer fits %s", m.file)
	return strings.Replace(string(text), m.sound, m.broken, 1)
}

// build compiles the command with the mutant's file laid over the real one.
func (m mutant) build(folder string) string {
	original, err := filepath.Abs(filepath.Join(root, m.file))
	Expect(err).NotTo(HaveOccurred())
	changed, overlay, command := filepath.Join(folder, "changed.go"), filepath.Join(folder, "overlay.json"), filepath.Join(folder, "mutant")
	replacement, err := json.Marshal(map[string]map[string]string{"Replace": {original: changed}})
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(changed, []byte(m.source()), 0o600)).To(Succeed())
	Expect(os.WriteFile(overlay, replacement, 0o600)).To(Succeed())
	// Debugging data would only slow each build.
	output, err := exec.Command("go", "build", "-pgo=off", "-gcflags=github.com/mqesim/...=-dwarf=false", "-ldflags=-s -w", "-overlay", overlay, "-o", command, root+"/cmd/mqesim").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	return command
}

func exitOf(command string, arguments ...string) (status int, output []byte) {
	process := exec.Command(command, arguments...)
	process.Stderr = GinkgoWriter
	output, _ = process.Output()
	return process.ProcessState.ExitCode(), output
}

var _ = Describe("a hunt catches an engine that", func() {
	for place, m := range slices.Concat(mutants, detourMutants, patternMutants) {
		ground := "testdata/proving-ground.toml"
		if place >= len(mutants)+len(detourMutants) {
			ground = "testdata/patterns.toml"
		} else if place >= len(mutants) {
			ground = "testdata/detours.toml"
		}
		It(m.name, func() {
			if m.source(); os.Getenv("MQESIM_MUTANTS") == "" {
				Skip("set MQESIM_MUTANTS=1 to compile the mutants")
			}
			folder := GinkgoT().TempDir()
			command, flaw := m.build(folder), filepath.Join(folder, "flaw.toml")
			status, output := exitOf(command, "hunt", ground, "--out", flaw, "--seeds", "20000", "--json", "-")
			Expect(status).To(Equal(1))
			var found hunt.Result
			Expect(json.Unmarshal(output, &found)).To(Succeed())
			AddReportEntry("caught", fmt.Sprintf("%s | %d | %s | %d", m.name, found.Finding.Seed, found.Finding.Check, found.Finding.Faults))

			status, _ = exitOf(command, "run", flaw)
			Expect(status).To(Equal(1), "the scenario that was written must fail on the mutant")
			text, err := os.ReadFile(flaw)
			Expect(err).NotTo(HaveOccurred())
			Expect(hunt.Replay(text, flaw)).Error().To(MatchError(ContainSubstring("passes")), "and pass on the real engine")
		})
	}
})
