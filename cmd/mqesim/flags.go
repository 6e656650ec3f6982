package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
)

const maxJobs = 4096

// addSetFlag adds --set and --define, whose values are for tomlfile.ParseOverrides.
func addSetFlag(command *cobra.Command, sets *[]string) {
	command.Flags().Func("set", "change a key, as `TABLE.NAME.KEY=VALUE`; may be repeated", collect(sets, ""))
	addDefineFlag(command, sets)
}

func addDefineFlag(command *cobra.Command, sets *[]string) {
	command.Flags().Func("define", "fill a variable in MQSC templates, as `NAME=VALUE`; may be repeated", collect(sets, tomlfile.DefinePrefix))
}

func collect(list *[]string, prefix string) func(string) error {
	return func(text string) error {
		*list = append(*list, prefix+text)
		return nil
	}
}

// addSeedFlag adds --seed, which leaves nil in seed if it is not given.
func addSeedFlag[T ~uint64](command *cobra.Command, seed **T, usage string) {
	command.Flags().Func("seed", usage, func(text string) error {
		*seed = new(T)
		return bounded[T]{*seed, 0, T(random.MaxSeed)}.Set(text)
	})
}

// addJobsFlag adds --jobs, which leaves 0 in jobs if it is not given.
func addJobsFlag(command *cobra.Command, jobs *int) {
	command.Flags().Var(bounded[int]{jobs, 1, maxJobs}, "jobs", "make `N` runs side by side (default one for each core)")
}

// bounded is a flag's decimal number, from least to most.
type bounded[T ~int | ~uint64] struct {
	value       *T
	least, most T
}

func (b bounded[T]) Set(text string) error {
	value, err := strconv.ParseUint(text, 10, 64)
	if err != nil || value < uint64(b.least) || value > uint64(b.most) {
		return fmt.Errorf("it must be a whole number from %d to %d", b.least, b.most)
	}
	*b.value = T(value)
	return nil
}

func (b bounded[T]) String() string { return fmt.Sprint(*b.value) }

func (bounded[T]) Type() string { return "int" }

func addQMgrFlag(command *cobra.Command, name *defs.Name) {
	command.Flags().StringVar((*string)(name), "qmgr", "", "the queue manager's `NAME`")
	_ = command.MarkFlagRequired("qmgr") // It has just been added.
}

func addTimeFlag(command *cobra.Command, flag string, into *time.Duration, usage string) {
	command.Flags().Func(flag, usage, func(text string) (err error) {
		*into, err = units.ParseInterval(text)
		return err
	})
}

func addBytesFlag(command *cobra.Command, flag string, into *[]byte, usage string) {
	command.Flags().Func(flag, usage, func(text string) error {
		if *into = []byte(text); text == "" {
			return errors.New("it cannot be empty")
		}
		return nil
	})
}
