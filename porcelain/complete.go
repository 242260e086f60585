package porcelain

import (
	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/completion"
	"viberevert/rules/pack"
)

func completeCommand() cli.Command {
	return cli.Command{
		Name:    "__complete",
		Usage:   "-- [ARGUMENT...] TYPED",
		Summary: "Tell a shell how the last word may go on",
		MaxArgs: cli.Unlimited,
		Bind:    func(*pflag.FlagSet) cli.Action { return runComplete },
	}
}

func runComplete(env *cli.Env, args []string) error {
	if len(args) == 0 {
		return cli.Usagef("give the word to complete, even if it is empty")
	}
	last := len(args) - 1
	completer := completion.Completer{
		Program: Program(),
		Names:   func(operand cli.Operand) []string { return operandNames(env, operand, args[last]) },
	}
	completer.Complete(args[:last], args[last]).Write(env.Stdout)
	return nil
}

// operandNames reports no errors: in the middle of a command line, nobody could read them.
func operandNames(env *cli.Env, operand cli.Operand, typed string) []string {
	switch operand {
	case cli.TargetOperand, cli.SessionOperand:
		return targetNames(env, typed, operand == cli.SessionOperand)
	case cli.RuleOperand:
		return ruleIDs()
	case cli.RemoteOperand:
		return remoteNames(env)
	}
	return nil
}

func ruleIDs() []string {
	rules, _ := pack.Selection{}.All()
	var ids []string
	for _, rule := range rules {
		ids = append(ids, rule.ID)
	}
	return ids
}

func remoteNames(env *cli.Env) []string {
	repo, err := git.Discover(env.Dir)
	if err != nil {
		return nil
	}
	names, _ := repo.Remotes()
	return names
}
