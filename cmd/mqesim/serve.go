package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/scenarios/live"
)

type serveFlags struct {
	console.Serving
	sets             []string
	level            slog.Level
	logJSON, harness bool
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve TOPOLOGY --qmgr NAME --data DIR",
		Short: "Run one of a topology's queue managers on real sockets and files",
		Long: `Runs a queue manager until SIGTERM or an interrupt. It logs to standard error, and prints
its address to standard output once it is ready. It listens on loopback unless its
listeners, or --listen, give another address.

Exit status: 0 after an orderly stop, 1 if it failed while running, 2 if it could not start.`,
		Example: `  mqesim credentials shop.toml
  mqesim serve shop.toml --qmgr Office --data office --metrics :9181`,
		Args: withUsage(cobra.MatchAll(needs("a topology"), cobra.MaximumNArgs(1))),
		RunE: func(_ *cobra.Command, paths []string) error { return f.serve(paths[0]) },
	}
	flags := command.Flags()
	addQMgrFlag(command, &f.QMgr)
	flags.StringVar(&f.Data, "data", "", "keep the journal in `DIR`, which is made if need be")
	_ = command.MarkFlagRequired("data") // It has just been added.
	addCredentialsFlag(command, &f.Credentials)
	flags.StringVar(&f.Listen, "listen", "", "listen on `ADDRESS`, whatever the topology says")
	flags.StringArrayVar(&f.Peers, "peer", nil, "dial a queue manager elsewhere, as `NAME=ADDRESS`; may be repeated")
	flags.StringVar(&f.Metrics, "metrics", "", "serve /healthz and /metrics, in plain HTTP, on `ADDRESS`")
	flags.StringVar(&f.Archive, "archive", "", "keep a copy of all the journal in `DIR`, and rebuild it from there")
	flags.BoolVar(&f.Adopt, "adopt", false, "take a data folder that was copied or restored")
	flags.TextVar(&f.level, "log-level", slog.LevelInfo, "log from `LEVEL` up: debug, info, warn or error")
	flags.BoolVar(&f.logJSON, "log-json", false, "log in JSON")
	addSetFlag(command, &f.sets)
	flags.BoolVar(&f.harness, live.ChildFlag, false, "be a process of run --real")
	_ = flags.MarkHidden(live.ChildFlag) // It has just been added.
	return command
}

func (f *serveFlags) serve(path string) error {
	ctx, stop := untilInterrupted()
	defer stop()
	topology, err := new(files.Inputs).LoadTopology(path, f.sets)
	if err != nil {
		return err
	}
	config, err := f.Config(topology)
	if err != nil {
		return err
	}
	options := &slog.HandlerOptions{Level: f.level}
	if config.Log = slog.New(slog.NewTextHandler(os.Stderr, options)); f.logJSON {
		config.Log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	served := false
	config.Ready = func(address string) {
		served = true
		fmt.Println(address)
	}
	if f.harness {
		config.OpenAdmin = true
		err = live.BeChild(&config)
	}
	if err == nil {
		err = host.Serve(ctx, config)
	}
	if err != nil && served {
		config.Log.Error("stopped", "error", err)
		return errors.Join(errFailed, err)
	} else if err == nil {
		config.Log.Info("stopped")
	}
	return err
}
