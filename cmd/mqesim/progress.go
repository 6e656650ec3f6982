package main

import (
	"fmt"
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/mqesim/mqesim/internal/units"
)

// progress shows how far long work has come, on standard error: as a bar on a terminal, and
// elsewhere as a line now and then.
type progress struct {
	label          string
	bars           *mpb.Progress
	bar            *mpb.Bar
	began, shownAt time.Time
}

// A line comes after a tenth of the time so far, within these bounds, so that a long log stays short.
const soonestLine, latestLine = 10 * time.Second, 10 * time.Minute

func newProgress(label string) *progress {
	p := &progress{label: label, began: time.Now(), shownAt: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		p.bars = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
		left := func(s decor.Statistics) string { return timeLeft(s.Current, s.Total, time.Since(p.began)) }
		p.bar = p.bars.AddBar(0, mpb.BarRemoveOnComplete(),
			mpb.PrependDecorators(decor.Name(label+" "), decor.CountersNoUnit("%d/%d")), mpb.AppendDecorators(decor.Any(left)))
	}
	return p
}

// show is for one goroutine at a time.
func (p *progress) show(done, all int) {
	if p.bar != nil {
		p.bar.SetTotal(int64(all), false)
		p.bar.SetCurrent(int64(done))
	} else if line := p.line(done, all, time.Now()); line != "" {
		remark("%s", line)
	}
}

// line is empty unless one is due.
func (p *progress) line(done, all int, now time.Time) string {
	elapsed := now.Sub(p.began)
	if done == all || now.Sub(p.shownAt) < min(max(elapsed/10, soonestLine), latestLine) {
		return ""
	}
	p.shownAt = now
	return fmt.Sprintf("%s: %s of %s, %s", p.label, units.FormatCount(int64(done)), units.FormatCount(int64(all)), timeLeft(int64(done), int64(all), elapsed))
}

func timeLeft(done, all int64, elapsed time.Duration) string {
	if done == 0 {
		return ""
	}
	left := min(float64(elapsed)*float64(all-done)/float64(done), float64(units.MaxDuration))
	return "about " + units.FormatDuration(max(time.Duration(left).Round(time.Second), time.Second)) + " left"
}

func (p *progress) end() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.bars.Wait()
	}
}
