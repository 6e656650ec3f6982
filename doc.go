// Package mqesim is a network simulator and test harness for message-queuing networks.
//
// Real queue managers, modelled on MQSeries Everyplace, run over simulated links and disks under
// faults, and a ledger judges whether each message arrived once, intact and in order.
//
// [Load], [Parse] or [Build] a [Scenario]. Then [Scenario.Check] it, ask it for a [Scenario.Route],
// or [Scenario.Run] it. [Scenario.Attach] adds your own code, and [Scenario.Start] gives a
// [Simulation] whose clock and faults you control. [Diff], [Hunt], [Study] and [Scenario.Explain] do
// as the commands of those names do.
//
// An error always means bad input, or that there is no result. A run that fails is a [Result]
// whose [Result.Err] is not nil.
//
// Gomega matchers are in github.com/mqesim/mqesim/reports/matchers, and the command is
// github.com/mqesim/mqesim/cmd/mqesim.
package mqesim
