package mqesim_test

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"

	"github.com/mqesim/mqesim"
)

const shopFile = "testdata/outside/shop.toml"

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func Example() {
	shop := must(mqesim.Load(shopFile, "flow.sales.count=100"))
	fmt.Println(must(shop.Check(mqesim.CheckOptions{})).Err())
	for route := range must(shop.Route("Till1", "Sales@Office")).All() {
		fmt.Println(route.Outcome, route.Path)
	}
	result := must(shop.Run())
	fmt.Println(result.Err(), result.Runs[0].Flows[0].Delivered)
	// Output:
	// <nil>
	// delivered [Till1 Hub Office]
	// <nil> 200
}

func ExampleBuild() {
	pair := must(mqesim.Build(mqesim.Keys{
		"qmgr": []mqesim.Keys{
			{"name": "A", "connections": []mqesim.Keys{{"name": "B"}}},
			{"name": "B", "queues": []mqesim.Keys{{"name": "In"}}},
		},
		"link": []mqesim.Keys{{"between": []string{"A", "B"}, "latency": 20 * time.Millisecond}},
		"flow": []mqesim.Keys{{"from": "A", "to": "In@B", "count": 5}},
	}))
	result := must(mqesim.Run(mqesim.Options{Seeds: 3}, pair))
	fmt.Println(result.Passed, len(result.Runs))
	// Output: true 3
}

func ExampleSimulation() {
	run := must(must(mqesim.Load(shopFile)).Start(1))
	defer run.Close()
	succeed(run.Inject(mqesim.Keys{"kind": "partition", "between": []string{"Hub", "Office"}, "for": time.Minute}))
	succeed(run.Advance(30 * time.Second))
	fmt.Println(run.Now(), must(run.Depth("Sales@Till1")), must(run.Depth("Sales@Office")))
	fmt.Println(must(run.Finish()).Passed, must(run.Depth("Sales@Office")))
	// Output:
	// 30s 20 0
	// true 40
}

// billing remembers each sale as it acts on it. So after a restart it can confirm that one, and undo the rest.
func billing(app *mqesim.App) error {
	if err := app.Confirm(app.Recall("charged")); err != nil {
		return err
	}
	err := app.Undo()
	for err == nil {
		var sale mqesim.Message
		if sale, err = app.Get("Sales"); err == nil {
			app.Act(sale.Key)
			app.Remember("charged", sale.Key)
			app.Sleep(time.Second)
			err = app.Confirm(sale.Key)
		}
	}
	return err
}

func ExampleScenario_Attach() {
	shop := must(mqesim.Load(shopFile))
	succeed(shop.Attach("billing", "Office", billing))
	run := must(shop.Start(1))
	succeed(run.Inject(mqesim.Keys{"kind": "crash", "qmgr": "Office", "at": "5.5s", "for": "10s"}))
	result := must(run.Finish())
	fmt.Println(result.Passed, result.Runs[0].Flows[0].Delivered)
	// Output: true 40
}

// refunds goes on from the last refund that it knows to have been confirmed.
func refunds(app *mqesim.App) error {
	for done, _ := strconv.Atoi(app.Recall("done")); done < 10; done++ {
		refund := mqesim.Message{Key: fmt.Sprint(app.QMgr(), "-", done), Body: []byte("£5")}
		if err := app.Put("Sales@Office", refund); err != nil {
			return err
		}
		if err := app.Confirm(refund.Key); err != nil {
			return err
		}
		app.Remember("done", strconv.Itoa(done+1))
		app.Sleep(time.Second)
	}
	return nil
}

func ExampleApp_Put() {
	shop := must(mqesim.Load(shopFile))
	succeed(shop.Attach("refunds", "Till*", refunds))
	flow := must(shop.Run()).Runs[0].Flows[1]
	fmt.Println(flow.Name, flow.Delivered)
	// Output: refunds 20
}

// nightShift works off the office's queue from the hub, and goes home after a minute with nothing to do.
func nightShift(app *mqesim.App) error {
	waiting, err := app.Browse("Sales@Office")
	fmt.Println(len(waiting), "sales are waiting")
	for err == nil {
		var sale mqesim.Message
		if sale, err = app.Wait("Sales@Office", time.Minute); err == nil {
			app.Act(sale.Key)
			err = app.Confirm(sale.Key)
		}
	}
	if errors.Is(err, mqesim.ErrNoMessage) {
		return nil
	}
	return err
}

const hubAndOffice = `
qmgr = [
  { name = "Hub", connections = [{ name = "Office" }], queues = [
    { name = "Sales", type = "remote", qmgr = "Office", mode = "sync" },
    { name = "Logs", type = "remote", qmgr = "Office", mode = "async" },
  ] },
  { name = "Office", connections = [{ name = "Hub" }], queues = [{ name = "Sales" }, { name = "Logs" }] },
]
flow = [{ from = "Office", to = "Sales", count = 3, every = 0 }, { from = "Hub", to = "Logs@Office", start = "1s", count = 4 }]
`

func ExampleApp_Wait() {
	network := must(mqesim.Parse(hubAndOffice))
	succeed(network.Attach("night-shift", "Hub", func(app *mqesim.App) error {
		app.Sleep(time.Second)
		return nightShift(app)
	}))
	run := must(network.Start(1))
	fmt.Println(must(run.Finish()).Passed, must(run.Depth("Sales@Office")))
	// Output:
	// 3 sales are waiting
	// true 0
}

func ExampleApp_Listen() {
	network := must(mqesim.Parse(hubAndOffice, "flow.flow2.count=2"))
	succeed(network.Attach("bell", "Office", func(app *mqesim.App) error {
		for {
			if _, err := app.Listen("Logs"); err != nil {
				return err
			}
			fmt.Println("a log came at", app.Now().Round(time.Second))
		}
	}))
	fmt.Println(must(network.Run()).Passed)
	// Output:
	// a log came at 1s
	// a log came at 2s
	// true
}

// offPeak sends nothing in the first ten minutes, unless it is urgent.
type offPeak struct{ mqesim.DefaultRule }

func (offPeak) Delay(s mqesim.Situation, _ mqesim.Message) time.Duration {
	if s.Priority >= 8 {
		return 0
	}
	return 10*time.Minute - s.Now
}

func ExampleScenario_SetQueueRule() {
	network := must(mqesim.Parse(hubAndOffice))
	succeed(network.SetQueueRule("Logs@Hub", offPeak{}))
	logs := must(network.Run()).Runs[0].Flows[1]
	fmt.Println(logs.Delivered, time.Duration(logs.Latency.Max).Round(time.Minute))
	// Output: 4 10m0s
}

// keepQueues lets no other queue manager delete anything.
type keepQueues struct{ mqesim.DefaultRule }

func (keepQueues) AllowCommand(s mqesim.Situation, from, command string) bool {
	return from == s.QMgr || !strings.HasPrefix(command, "delete")
}

func ExampleSimulation_Admin() {
	network := must(mqesim.Parse(hubAndOffice))
	succeed(network.SetQMgrRule("Office", keepQueues{}))
	run := must(network.Start(1))
	succeed(run.Admin(mqesim.Keys{"from": "Hub", "qmgr": "Office", "action": "create", "queue": mqesim.Keys{"name": "Refunds"}}))
	succeed(run.Admin(mqesim.Keys{"from": "Hub", "qmgr": "Office", "action": "delete", "queue": "Refunds", "expect": "failed"}))
	for _, deed := range must(run.Finish()).Runs[0].Admin {
		fmt.Printf("%s: %s\n", deed.Command, cmp.Or(deed.Problem, string(deed.Outcome)))
	}
	// Output:
	// create queue Refunds: done
	// delete queue Refunds: the queue manager's rule does not allow it
}

func ExampleDiff() {
	changes := must(mqesim.Diff(must(mqesim.Load(shopFile)), must(mqesim.Load(shopFile, "qmgr.Till.queue.Sales.mode=sync"))))
	for change := range changes.All() {
		fmt.Println(change.From, change.To, change.Kind)
	}
	// Output:
	// Till1 Sales@Office restaged
	// Till2 Sales@Office restaged
}

func ExampleHunt() {
	options := mqesim.HuntOptions{Options: mqesim.Options{Seeds: 50}}
	fmt.Println(must(mqesim.Hunt(options, shopFile)).Err())
	hunted := must(mqesim.Hunt(options, shopFile, "qmgr.Till.storage=memory"))
	fmt.Println(hunted.Found, must(must(mqesim.Parse(hunted.Flaw)).Run()).Passed)
	// Output:
	// <nil>
	// true false
}

func ExampleStudy() {
	options := mqesim.StudyOptions{Options: mqesim.Options{Seeds: 3}, Vary: []string{"flow.sales.count=5,10"}}
	for _, cell := range must(mqesim.Study(options, shopFile)).Cells {
		fmt.Println(cell.Set, cell.Passed, cell.Flows[0].Metrics["delivered"].Mean)
	}
	// Output:
	// map[flow.sales.count:5] 3 10
	// map[flow.sales.count:10] 3 20
}
