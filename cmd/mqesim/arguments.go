package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
)

// usageError is for a mistake on the command line.
func usageError(command *cobra.Command, err error) error {
	return errors.Join(err, errors.New(`See "`+command.CommandPath()+` --help".`))
}

// withUsage makes a check of the arguments point to the command's help.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if err := check(command, arguments); err != nil {
			return usageError(command, err)
		}
		return nil
	}
}

// needs checks that there is at least one argument.
func needs(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) == 0 {
			return errors.New(command.Name() + " needs " + what)
		}
		return nil
	}
}

// takes checks that there are just these arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) != len(names) {
			return fmt.Errorf("%s takes %s, and was given %d", command.Name(), strings.Join(names, " and "), len(arguments))
		}
		return nil
	}
}

// anAddress checks that the first argument is one.
func anAddress(what string) cobra.PositionalArgs {
	return cobra.MatchAll(needs(what), func(_ *cobra.Command, arguments []string) error { return console.CheckAddress(arguments[0]) })
}
