// Package reports shows results: as text for people, and as JSON, CSV, JUnit and SARIF for programs.
//
// Each command's result has a type here, with a Write for its text and a method for each other
// format: Runs, Story, Hunt and Study for the simulator, and Reach, Findings and Changes for route,
// check and diff. All text goes through a Page, which keeps users' text from acting on a terminal.
//
// Package html draws the pages, and package served has what the commands for real queue managers show.
package reports
