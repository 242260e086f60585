package porcelain

import (
	"github.com/spf13/pflag"

	"viberevert/porcelain/cli"
	"viberevert/porcelain/mcpserver"
)

func mcpServeCommand() cli.Command {
	return cli.Command{
		Name:    "mcp serve",
		Group:   cli.SetUp,
		Summary: "Offer checks and checkpoints to an agent, as an MCP server",
		Description: `It speaks the Model Context Protocol on stdin and stdout, for this repository alone,
until stdin ends. No tool rolls back or ends a session. Each call is noted, without
its arguments, in mcp-audit.log. ` + "`install`" + ` tells an agent how to start the server.`,
		Bind: func(*pflag.FlagSet) cli.Action {
			return func(env *cli.Env, _ []string) error {
				return mcpserver.Serve(env.Dir, Version, env.Stdin, env.Stdout)
			}
		},
	}
}
