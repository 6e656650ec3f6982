package reports

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/mqesim/mqesim/scenarios/result"
)

// junitReport is JUnit XML, with only what Jenkins's schema allows. Its times are all 0, so that it is the same bytes each time.
type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Time     int `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

// junitCase needs a name that is unique in its class, since GitLab drops repeats.
type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Time    int        `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped string     `xml:"skipped,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// add adds a suite, unless it would be empty.
func (r *junitReport) add(name string, cases []junitCase) {
	if len(cases) == 0 {
		return
	}
	suite := junitSuite{Name: name, junitCounts: junitCounts{Tests: len(cases)}, Cases: cases}
	for i := range cases {
		if cases[i].Class = name; cases[i].Failure != nil {
			suite.Failures++
		} else if cases[i].Skipped != "" {
			suite.Skipped++
		}
	}
	r.Tests, r.Failures, r.Suites = r.Tests+suite.Tests, r.Failures+suite.Failures, append(r.Suites, suite)
}

func (r *junitReport) write(to io.Writer) error {
	text, err := xml.MarshalIndent(r, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(to, "%s%s\n", xml.Header, text)
	}
	return err
}

// WriteJUnit has a suite for each scenario, with a test for each seed.
func (r Runs) WriteJUnit(to io.Writer) error {
	report := junitReport{Name: "mqesim run"}
	for _, s := range r.Standings() {
		report.add(s.Scenario.File, r.junitCases(s))
		report.add(s.Scenario.File+" scripts", caveatCases(s.Scenario.Account()))
	}
	return report.write(to)
}

func (r Runs) junitCases(s Standing) (cases []junitCase) {
	scenario, runs := s.Scenario, s.Runs
	var sets []string
	add := func(name string, failures []result.Failure, replayed []result.Run) {
		c := junitCase{Name: name}
		if len(failures) > 0 {
			if sets == nil { // finding them may mean reading the scenario again
				sets = append([]string{}, r.SetsOf(scenario)...)
			}
			text := TextOf(func(page *Page) {
				writeFailures(page, failures, replayed[0].Flows, replays(scenario.File, replayed, sets)...)
			})
			c.Failure = &junitNote{failures[0].Detail, string(failures[0].Check), text}
		}
		cases = append(cases, c)
	}
	for i := range runs {
		add(fmt.Sprint("seed ", runs[i].Seed), runs[i].Failures, runs[i:i+1])
	}
	if len(s.OverSeeds) > 0 {
		add("all seeds", s.OverSeeds, runs)
	}
	return cases
}
