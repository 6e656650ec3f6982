package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/mqesim/mqesim/internal/units"
)

// progress shows how far long work has come, on standard error: as a bar on a terminal, and
// elsewhere as a line now and then.
type progress struct {
	label string
	// columns is the terminal's width, or 0 if there is none.
	columns        int
	began, shownAt time.Time
}

// A line comes after a tenth of the time so far, within these bounds, so that a long log stays short.
const soonestLine, latestLine = 10 * time.Second, 10 * time.Minute

// A bar is drawn no more often than this, and no wider.
const (
	soonestBar = 150 * time.Millisecond
	widestBar  = 40
)

func newProgress(label string) *progress {
	p := &progress{label: label, began: time.Now(), shownAt: time.Now()}
	if os.Getenv("TERM") != "dumb" {
		p.columns, _, _ = term.GetSize(int(os.Stderr.Fd())) // It gives 0 for what is no terminal.
	}
	return p
}

// show is for one goroutine at a time.
func (p *progress) show(done, all int) {
	if p.columns > 0 {
		fmt.Fprint(os.Stderr, p.bar(done, all, time.Now()))
	} else if line := p.line(done, all, time.Now()); line != "" {
		remark("%s", line)
	}
}

// bar is empty unless one is due.
func (p *progress) bar(done, all int, now time.Time) string {
	if all == 0 || now.Sub(p.shownAt) < soonestBar {
		return ""
	}
	p.shownAt = now
	const roomForWords = 50
	width := min(max(p.columns-roomForWords, 0), widestBar)
	filled := strings.Repeat("=", int(int64(width)*int64(done)/int64(all)))
	return p.overwriting(fmt.Sprintf("%s %d/%d [%-*s] %s", p.label, done, all, width, filled, timeLeft(int64(done), int64(all), now.Sub(p.began))))
}

// overwriting makes text take the place of the terminal's last line, and stops short of wrapping.
func (p *progress) overwriting(text string) string {
	return fmt.Sprintf("\r%-*.*s\r", p.columns-1, p.columns-1, text)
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

// end takes the bar away.
func (p *progress) end() {
	if p.columns > 0 {
		fmt.Fprint(os.Stderr, p.overwriting(""))
	}
}
