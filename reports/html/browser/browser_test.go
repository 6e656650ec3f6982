package browser_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestBrowser(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The pages in Chromium")
}

const top = "../../.."

var (
	program string
	browser context.Context
)

var _ = BeforeSuite(func() {
	program = filepath.Join(GinkgoT().TempDir(), "mqesim")
	build := exec.Command("go", "build", "-o", program, "./cmd/mqesim")
	build.Dir, build.Stderr = top, GinkgoWriter
	Expect(build.Run()).To(Succeed())

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium will not start as root with it.
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	DeferCleanup(func() { release() })
	browser, _ = chromedp.NewContext(allocator)
	Expect(chromedp.Do(browser)).To(Succeed())
})

// tab is a page that is open, and what it has complained of and asked for.
type tab struct {
	context.Context
	mutex               sync.Mutex
	complaints, fetched []string
}

func open(path string) *tab {
	GinkgoHelper()
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, giveUp := context.WithTimeout(ctx, 2*time.Minute)
	DeferCleanup(func() {
		closeTab()
		giveUp()
	})
	t, address := &tab{Context: ctx}, "file://"+filepath.ToSlash(path)
	Expect(chromedp.Listen(t, func(event any) {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := event.Request.URL; url != address && !strings.HasPrefix(url, "data:") {
				t.fetched = append(t.fetched, url)
			}
		case *log.EventEntryAdded:
			t.complaints = append(t.complaints, event.Entry.Text)
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
			t.complaints = append(t.complaints, "a script ran")
		}
	})).To(Succeed())
	Expect(chromedp.Do(t, chromedp.Navigate(address))).To(Succeed())
	return t
}

func (t *tab) troubles() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Concat(t.complaints, t.fetched)
}

func evaluate[T any](t *tab, function string, arguments ...string) T {
	GinkgoHelper()
	list, err := json.Marshal(append([]string{}, arguments...))
	Expect(err).NotTo(HaveOccurred())
	value, err := chromedp.Run(t, chromedp.Evaluate[T]("("+function+")(..."+string(list)+")"))
	Expect(err).NotTo(HaveOccurred())
	return value
}

// texts are those of the elements that match and can be seen.
func (t *tab) texts(selector string) []string {
	GinkgoHelper()
	return evaluate[[]string](t, `s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility()).map(e => e.textContent.trim())`, selector)
}

// table gives each row's cells by their titles.
func (t *tab) table(id string) []map[string]string {
	GinkgoHelper()
	return evaluate[[]map[string]string](t, `id => {
		const [head, ...rows] = [...document.getElementById(id).rows].map(row => [...row.cells].map(cell => cell.textContent))
		return rows.map(row => Object.fromEntries(row.map((text, i) => [head[i], text])))
	}`, id)
}

// overlaps are the pairs of words in one drawing that cover each other.
const overlaps = `() => [...document.querySelectorAll("#network, .plot > svg")].flatMap(drawing => {
	const words = [...drawing.querySelectorAll("text")].map(e => [e.textContent, e.getBoundingClientRect()])
	const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]) > 2
	return words.flatMap(([text, a], i) => words.slice(0, i).filter(([, b]) => shared(a, b, "left", "right") && shared(a, b, "top", "bottom")).map(([other]) => text + " / " + other))
})`

// beSound checks what every page must hold to.
func (t *tab) beSound() {
	GinkgoHelper()
	for _, width := range []int64{1100, 360} {
		Expect(chromedp.Do(t, chromedp.EmulateViewport(width, 800))).To(Succeed())
		Expect(evaluate[int64](t, `() => document.documentElement.scrollWidth`)).To(BeNumerically("<=", width))
		Expect(evaluate[[]string](t, overlaps)).To(BeEmpty(), "at a width of %d", width)
	}
	Expect(evaluate[int](t, `() => document.querySelectorAll("script, img, iframe, a").length`)).To(BeZero())
	Expect(t.troubles()).To(BeEmpty())
}

// report runs the command, reads its JSON into result, and opens its page.
func report(result any, arguments ...string) *tab {
	GinkgoHelper()
	page := filepath.Join(GinkgoT().TempDir(), "page.html")
	command := exec.Command(program, append(arguments, "--json", "-", "--html", page)...)
	command.Dir, command.Stderr = top, GinkgoWriter
	out, _ := command.Output() // Some are meant to fail.
	Expect(json.Unmarshal(out, result)).To(Succeed())
	Expect(os.Stat(page)).To(HaveField("Size()", BeNumerically("<", 2_000_000)))
	return open(page)
}

var _ = It("would notice a request, and an error", func() {
	server := httptest.NewServer(http.NotFoundHandler())
	DeferCleanup(server.Close)
	page := filepath.Join(GinkgoT().TempDir(), "bad.html")
	Expect(os.WriteFile(page, []byte(`<svg><path d="nonsense"/></svg><img src="`+server.URL+`/x.png">`), 0o600)).To(Succeed())
	Expect(open(page).troubles()).To(ContainElements(server.URL+"/x.png", ContainSubstring("nonsense")))
})
