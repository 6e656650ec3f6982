package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports/served"
)

// maxCredentials bounds one command's, each of which is a synced file.
const maxCredentials = 10_000

func newCredentialsCommand() *cobra.Command {
	var folder credentials.Folder
	var order credentials.Order
	var sets []string
	command := &cobra.Command{
		Use:   "credentials [TOPOLOGY]",
		Short: "Make the credentials of a real network",
		Long: `Makes an authority, a private registry for each queue manager, client and administrator,
and the public registry that all of them need. Run again, it adds those that are missing,
and replaces only those that --renew or --reissue names.
With ` + credentials.PassphraseVariable + ` set, private registries are locked under it.`,
		Example: `  mqesim credentials shop.toml
  mqesim credentials --client till --admin alice
  mqesim credentials --revoke till
  mqesim credentials --reissue till`,
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths)+len(order.Clients)+len(order.Administrators)+len(order.Revoke)+len(order.Renew)+len(order.Reissue) == 0 {
				return usageError(command, needs("a topology, --client, --admin, --renew, --reissue or --revoke")(command, nil))
			}
			for _, path := range paths {
				topology, err := new(files.Inputs).LoadTopology(path, sets)
				if err != nil {
					return err
				}
				if len(topology.QMgrs) > maxCredentials {
					return fmt.Errorf("%s has more than the limit of %s for credentials", path, units.Counted(maxCredentials, "queue manager"))
				}
				order.Members = topology.Members()
			}
			made, err := folder.Issue(order)
			if err != nil {
				return err
			}
			return showText(served.Issued{Folder: folder.Path, Made: made, Revoked: order.Revoke, Renewed: order.Renew, Reissued: order.Reissue}.Write)
		},
	}
	names := func(flag string, list *[]defs.Name, usage string) {
		command.Flags().Func(flag, usage+"; may be repeated", func(name string) error {
			*list = append(*list, defs.Name(name))
			return nil
		})
	}
	names("client", &order.Clients, "make those of an application called `NAME`")
	names("admin", &order.Administrators, "make those of an administrator called `NAME` (by default, admin)")
	names("renew", &order.Renew, "give `NAME` new certificates for the secret that it has")
	names("reissue", &order.Reissue, "give `NAME` a new secret, in place of one that is lost, stolen or revoked")
	names("revoke", &order.Revoke, "revoke those of `NAME`")
	addCredentialsFlag(command, &folder)
	addSetFlag(command, &sets)
	return command
}

func addCredentialsFlag(command *cobra.Command, folder *credentials.Folder) {
	folder.Passphrase = os.Getenv(credentials.PassphraseVariable)
	command.Flags().StringVar(&folder.Path, "credentials", "credentials", "the credentials are in `DIR`")
}
