package scenarios_test

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = It("the outcomes of confirmed puts do not pile up, however often the power fails", func() {
	passes(`qmgr = [{ name = "A", queues = [{ name = "Q" }] }]
flow = [{ from = "A", to = "Q", count = 500, every = "10s", confirm = true }]
consumer = [{ queue = "Q", start = "1s", service_time = "5s" }]
fault = [{ kind = "power-loss", qmgr = "A", at = "0.5s", every = "10s", arrivals = "fixed", for = "1s" }]`, demanding(`qmgr = "A", peak_disk = "< 8KiB"`))
})
