package mqesim_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim"
	"github.com/mqesim/mqesim/reports/matchers"
)

type program = func(*mqesim.App) error

// shopWith is the shop with more tables, and an application.
func shopWith(tables, qmgr string, main program, sets ...string) *mqesim.Scenario {
	shop := must(mqesim.Parse(contents(shopFile)+tables, sets...))
	succeed(shop.Attach("app", qmgr, main))
	return shop
}

func often(kind, qmgr string) string {
	return fmt.Sprintf("[[fault]]\nkind = %q\nqmgr = %q\nevery = '30ms'\nfor = '1ms..20ms'\nuntil = '12s'\n", kind, qmgr)
}

const crash = "[[fault]]\nkind = 'crash'\nqmgr = 'Office'\nat = '5.5s'\nfor = '10s'\n"

// each is a consumer that begins by undoing.
func each(serve func(app *mqesim.App, key string)) program {
	return func(app *mqesim.App) error {
		succeed(app.Undo())
		for {
			serve(app, must(app.Get("Sales")).Key)
		}
	}
}

// forwarder passes each sale on to the books.
func forwarder(app *mqesim.App) error {
	succeed(app.Confirm(app.Recall("passed")))
	return each(func(app *mqesim.App, key string) {
		succeed(app.Put("Books", mqesim.Message{Key: key}))
		app.Act(key)
		app.Remember("passed", key)
		succeed(app.Confirm(key))
	})(app)
}

func forgetful(app *mqesim.App) error {
	succeed(app.Put("Books", mqesim.Message{Key: "opening"}))
	succeed(app.Confirm("opening"))
	app.Sleep(10 * time.Second)
	return nil
}

func asJSON(result *mqesim.Result) string {
	var text strings.Builder
	succeed(result.WriteJSON(&text))
	return text.String()
}

var _ = Describe("An application", func() {
	for _, kind := range []string{"crash", "power-loss", "stop", "pause"} {
		DescribeTable("that is sound passes under each "+kind,
			func(qmgr string, main program, delivered int) {
				result := must(mqesim.Run(mqesim.Options{Seeds: 10}, shopWith(often(kind, qmgr), qmgr, main, "flow.sales.confirm=true")))
				Expect(result).To(matchers.DeliverExactlyOnce())
				for _, run := range result.Runs {
					Expect(run.Flows[len(run.Flows)-1].Delivered).To(BeEquivalentTo(delivered))
				}
			},
			Entry("as a consumer", "Office", billing, 40),
			Entry("as a producer", "Till*", refunds, 20),
			Entry("as a forwarder", "Office", forwarder, 40),
		)
	}

	DescribeTable("fails the run",
		func(main program, words string) {
			Expect(must(shopWith(crash, "Office", main).Run()).Err()).To(MatchError(MatchRegexp(words)))
		},
		Entry("if it acts before it confirms", each(func(app *mqesim.App, key string) {
			app.Act(key)
			app.Sleep(time.Second)
			succeed(app.Confirm(key))
		}), `(?s)duplicated  1 extra copy.*application "app" \(app_test.go:\d+\).*Office crashed at 5.5s.*same Go code with seed 1`),
		Entry("if it confirms before it acts", each(func(app *mqesim.App, key string) {
			succeed(app.Confirm(key))
			app.Sleep(time.Second)
			app.Act(key)
		}), "lost  1 of 40"),
		Entry("if it never says that it acts", each(func(app *mqesim.App, key string) { succeed(app.Confirm(key)) }), "lost  40 of 40"),
		Entry("if it never confirms", each((*mqesim.App).Act), "left a message locked"),
		Entry("if it puts a message again after a restart", forgetful, `duplicated  1 extra copy among 1 message of flow "app"`),
		Entry("if it never confirms a put", func(app *mqesim.App) error { return app.Put("Books", mqesim.Message{Key: "k"}) }, "in_doubt  1 of 1"),
		Entry("if it drops a put that a crash cut short", func(app *mqesim.App) error {
			if app.Recall("sent") != "" {
				return app.Undo()
			}
			succeed(app.Put("Books", mqesim.Message{Key: "k"}))
			app.Remember("sent", "yes")
			app.Sleep(10 * time.Second)
			return app.Confirm("k")
		}, "(?s)in_doubt  1 of 1.*must be put again"),
		Entry("if it ignores a refusal", func(app *mqesim.App) error {
			Expect(app.Put("Nowhere", mqesim.Message{Key: "k"})).To(MatchError(mqesim.ErrRefused))
			return nil
		}, "refused as unknown_queue"),
		Entry("if it returns an error", func(*mqesim.App) error { return errors.New("no ink") }, "on Office returned an error: no ink"),
		Entry("if it does nothing", func(*mqesim.App) error { return nil }, "neither put nor got"),
		Entry("if it polls for ever", func(app *mqesim.App) error {
			for {
				must(app.Browse("Sales"))
				app.Sleep(time.Minute)
			}
		}, "had not finished when the run stalled"),
	)

	DescribeTable("leaves the run with no result",
		func(main program, words string) {
			_, err := shopWith("", "Office", main).Run()
			Expect(err).To(MatchError(MatchRegexp(`app_test.go:\d+: application "app" on Office ` + words)))
		},
		Entry("if it panics", func(*mqesim.App) error { panic("oh") }, "panicked: oh"),
		Entry("if it ends its goroutine, as t.Fatal does", func(*mqesim.App) error { runtime.Goexit(); return nil }, "ended its goroutine"),
		Entry("if it browses no queue", func(app *mqesim.App) error { _, _ = app.Browse("Sails"); return nil }, `opened "Sails"`),
		Entry("if it puts to no address", func(app *mqesim.App) error { return app.Put("Sales@", mqesim.Message{Key: "k"}) }, `put to "Sales@"`),
		Entry("if it puts with no key", func(app *mqesim.App) error { return app.Put("Sales", mqesim.Message{}) }, "put a message with no Key"),
		Entry("if it spins", func(app *mqesim.App) error {
			for {
				must(app.Browse("Books@Office"))
			}
		}, "made 250,000 requests in a row"),
		Entry("if it acts on what it never got", func(app *mqesim.App) error { app.Act("k"); return nil }, `acted on "k"`),
	)

	It("gets the body that was put, and nothing that was undone", func() {
		var browsed []mqesim.Message
		var got mqesim.Message
		kept := mqesim.Message{Key: "kept", Body: []byte("£5")}
		result := must(shopWith("", "Office", func(app *mqesim.App) error {
			succeed(errors.Join(app.Put("Books", mqesim.Message{Key: "undone"}), app.Undo(), app.Put("Books", kept), app.Confirm("kept")))
			browsed, got = must(app.Browse("Books")), must(app.Get("Books"))
			app.Act(got.Key)
			return app.Confirm(got.Key)
		}).Run())
		Expect(result).To(matchers.DeliverExactlyOnce())
		Expect(append(browsed, got)).To(HaveExactElements(kept, kept))
		Expect(result.Runs[0].Flows[1].Sent).To(BeEquivalentTo(1))
	})

	It("cannot outlive a crash, by recovering or by a deferred call", func() {
		var found []string
		must(shopWith(crash, "Office", func(app *mqesim.App) error {
			found = append(found, fmt.Sprint(app.Now().Truncate(time.Second), app.Recall("deferred")))
			defer app.Remember("deferred", " ran")
			defer func() { _ = recover() }()
			return billing(app)
		}).Run())
		Expect(found).To(HaveExactElements("0s", "15s"))
	})

	It("cannot be used from outside its function", func() {
		var leaked *mqesim.App
		run := must(shopWith("", "Office", func(app *mqesim.App) error { leaked = app; return billing(app) }).Start(1))
		Expect(run.Advance(time.Second)).To(Succeed())
		Expect(leaked.Put("Books", mqesim.Message{Key: "k"})).NotTo(Succeed())
		Expect(run.Finish()).Error().To(MatchError(ContainSubstring("was used outside its function")))
	})

	It("gives the same bytes each time, and leaves no goroutine", func() {
		before := runtime.NumGoroutine()
		shop := shopWith(often("power-loss", "*"), "Office", forwarder)
		succeed(shop.Attach("refunds", "Till*", refunds))
		Expect(asJSON(must(shop.Run()))).To(Equal(asJSON(must(shop.Run()))))
		run := must(shop.Start(1))
		succeed(run.Advance(3 * time.Second))
		run.Close()
		Eventually(runtime.NumGoroutine).Should(BeNumerically("<=", before))
	})

	It("puts at an IBM MQ queue manager", func() {
		pair := must(mqesim.Load("topologies/examples/ibm-pair.toml"))
		succeed(pair.Attach("app", "LONDON", func(app *mqesim.App) error {
			return errors.Join(app.Put("ORDERS", mqesim.Message{Key: "k"}), app.Confirm("k"))
		}))
		Expect(pair.Run()).To(matchers.DeliverExactlyOnce())
	})
})

var _ = DescribeTable("an application reads the text of a sealed flow, on a network that is built in Go",
	func(seal string) {
		guarded := mqesim.Keys{"name": "Q", "cryptor": "aes", "authenticator": "certificate", "allow": []string{"A"}}
		s := must(mqesim.Build(mqesim.Keys{
			"qmgr": []mqesim.Keys{
				{"name": "A", "connections": []mqesim.Keys{{"name": "B"}}},
				{"name": "B", "queues": []mqesim.Keys{guarded}, "certificate_server": mqesim.Keys{"validity": time.Hour}},
			},
			"flow":  []mqesim.Keys{{"from": "A", "to": "Q@B", "count": 5, "start": time.Second, "size": 108, "body": "text", "seal": seal, "retry": time.Second}},
			"fault": []mqesim.Keys{{"kind": "revoke-certificate", "qmgr": "A", "at": 2 * time.Second, "for": time.Minute}},
		}))
		var bodies []string
		succeed(s.Attach("reader", "B", func(app *mqesim.App) error {
			for {
				m := must(app.Get("Q"))
				bodies = append(bodies, string(m.Body))
				app.Act(m.Key)
				succeed(app.Confirm(m.Key))
			}
		}))
		Expect(s.Run()).To(matchers.DeliverExactlyOnce())
		Expect(bodies).To(And(HaveLen(5), HaveEach(MatchRegexp(`^[a-z0-9. ]{100}$`))))
	},
	Entry(nil, "shared"), Entry(nil, "signed"),
)
