package spec

import (
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// sample leads the reader down each branch that asks for keys of its own. It need not be sound.
const sample = `
qmgr = [
  { name = "A", certificate_server = {}, listeners = [], queues = [{ name = "Q", schedule = {} }] },
  { name = "B", hosts = [] },
]
fault = [{ application = "" }]
admin = [
  { action = "create", queue = { schedule = {} } },
  { action = "update", queue = {} },
  { action = "create", connection = {} },
  { action = "create", alias = {} },
  { action = "create", listener = {} },
  { action = "update", properties = { listeners = [] } },
  { action = "inquire", queue = "" },
  { action = "inquire", connection = "" },
  { action = "inquire", alias = "" },
  { action = "inquire", listener = {} },
  { action = "inquire", bridge = "" },
  { action = "inquire", channel = "" },
]
`

// Schema is the JSON Schema of scenarios and topologies. It is taken from the reader itself.
func Schema() *tomlfile.Schema {
	l := newLoader(SystemFiles{}, nil)
	root, err := tomlfile.Parse([]byte(sample), "", &l.report)
	if err != nil {
		panic(l.report.Err())
	}
	shape := root.Survey()
	l.read(root, false)
	return shape.Schema("An mqesim scenario or topology")
}
