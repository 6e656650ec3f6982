package main

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Progress away from a terminal", func() {
	It("is a plain line with the time left, ever less often", func() {
		began := time.Unix(0, 0)
		p := &progress{label: "studying", began: began, shownAt: began}
		Expect(p.line(10, 4000, began.Add(time.Second))).To(BeEmpty())
		Expect(p.line(1000, 4000, began.Add(30*time.Second))).To(Equal("studying: 1,000 of 4,000, about 1m30s left"))
		Expect(p.line(2000, 4000, began.Add(time.Hour))).To(Equal("studying: 2,000 of 4,000, about 1h left"))
		Expect(p.line(2001, 4000, began.Add(time.Hour+time.Minute))).To(BeEmpty())
	})
})

var _ = Describe("Progress on a terminal", func() {
	began := time.Unix(0, 0)

	It("is a bar that covers the last, a few times a second", func() {
		p := &progress{label: "hunting", columns: 58, began: began, shownAt: began}
		Expect(p.bar(25, 100, began.Add(time.Minute))).To(Equal("\rhunting 25/100 [==      ] about 3m left" + strings.Repeat(" ", 18) + "\r"))
		Expect(p.bar(26, 100, began.Add(time.Minute+time.Millisecond))).To(BeEmpty())
	})

	It("never wraps", func() {
		p := &progress{label: "hunting", columns: 11, began: began, shownAt: began}
		Expect(p.bar(25, 100, began.Add(time.Minute))).To(Equal("\rhunting 25\r"))
	})
})
