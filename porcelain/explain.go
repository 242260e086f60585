package porcelain

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"viberevert/plumbing/stakes"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

func explainCommand() cli.Command {
	return cli.Command{
		Name:    "explain",
		Group:   cli.Check,
		Usage:   "[RULE | --command LINE] [--json]",
		Summary: "Explain a rule, or the gate's verdict on a command",
		Description: "With a rule's id, prints why the rule exists, what to do instead, and how to override it. " +
			"Without one, lists all rules.\n\n" +
			"With --command, prints what the gate would decide for the newest open session, " +
			"what would be lost and whose it is. It runs nothing. The exit status is 0 whatever the verdict.",
		Examples: []string{
			"git viberevert explain core/destructive-rm", "git viberevert explain --command 'git clean -fd'",
		},
		Operand: cli.RuleOperand,
		MaxArgs: 1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			line := flags.String("command", "", "decide this shell command `LINE`")
			asJSON := flags.Bool("json", false, "print JSON")
			return func(env *cli.Env, args []string) error {
				if flags.Changed("command") && len(args) > 0 {
					return cli.Usagef("give a rule or --command, and put the whole command in quotes")
				}
				dir, err := filepath.Abs(env.Dir)
				if err != nil {
					return err
				}
				rules := policy.Policy{Place: policy.Locate(dir), Stakes: stakes.Assessor{Dir: policy.Resolve(dir)}}
				if rules.Config, err = config.Load(rules.Place.Root); err != nil {
					return err
				}
				if flags.Changed("command") {
					return explainLine(env.Stdout, rules, *line, dir, *asJSON)
				}
				return explainRules(env.Stdout, rules, args, *asJSON)
			}
		},
	}
}

func explainLine(w io.Writer, rules policy.Policy, line, dir string, asJSON bool) error {
	decision, err := rules.Line(line, dir)
	switch {
	case err != nil:
		return err
	case asJSON:
		return render.JSON(w, decision)
	}
	fmt.Fprintln(w, "Verdict:", decision.Verdict)
	if len(decision.Hits) > 0 {
		fmt.Fprintln(w, decision.Reason())
	}
	switch {
	case decision.Discards.Level == stake.Own:
		fmt.Fprintln(w, "It discards "+policy.Describe(decision.Discards)+". A rollback of its step takes that back.")
	case decision.Weighed && len(decision.Hits) == 0:
		fmt.Fprintln(w, "It could discard work, but none is at stake now.")
	}
	if decision.ReadOnly {
		fmt.Fprintln(w, "The command only reads, so it needs no checkpoint.")
	} else if decision.Verdict != pack.Block {
		fmt.Fprintln(w, "The command may write, so the gate takes a checkpoint first.")
	}
	return nil
}

// explanation is a rule as explain shows it.
type explanation struct {
	ID       string       `json:"id"`
	Event    pack.Event   `json:"event"`
	Verdict  pack.Verdict `json:"verdict,omitempty"`
	Level    pack.Level   `json:"level,omitempty"`
	Message  string       `json:"message"`
	Why      string       `json:"why,omitempty"`
	Fix      string       `json:"fix,omitempty"`
	Override string       `json:"override"`
}

func explainRules(w io.Writer, rules policy.Policy, args []string, asJSON bool) error {
	all, err := rules.Selection().All()
	if err != nil {
		return err
	}
	guard, confirm := policy.ListRules()
	all = append(all, guard, confirm)
	var explanations []explanation
	for _, rule := range all {
		explanations = append(explanations, explanationOf(rule, rules.Config))
	}
	if len(args) == 0 {
		return listExplanations(w, explanations, asJSON)
	}
	i := slices.IndexFunc(explanations, func(e explanation) bool { return strings.EqualFold(e.ID, args[0]) })
	switch {
	case i < 0:
		return fmt.Errorf("there is no rule %q; %s`%s explain` lists the rules",
			args[0], pack.Suggest(args[0], all), cli.Invocation)
	case asJSON:
		return render.JSON(w, explanations[i])
	}
	e := explanations[i]
	fmt.Fprintf(w, "%s (%s, %s)\n%s\n", render.Line(e.ID), e.Event, e.outcome(), e.Message)
	for _, section := range [][2]string{{"Why", e.Why}, {"Fix", e.Fix}, {"Override", e.Override}} {
		if section[1] != "" {
			fmt.Fprintf(w, "\n%s: %s\n", section[0], render.Lines(section[1]))
		}
	}
	return nil
}

func explanationOf(rule pack.Rule, settings *config.Config) explanation {
	e := explanation{
		ID: rule.ID, Event: rule.Event, Verdict: rule.Verdict, Level: rule.Level,
		Message: policy.OneLine(rule.Headline()), Why: policy.OneLine(rule.Why), Fix: policy.OneLine(rule.Fix),
	}
	choices := "warn, ask or block"
	if rule.Event == pack.Check {
		choices = "low, medium, high or critical"
	}
	e.Override = fmt.Sprintf("in %s, write\n  overrides:\n    %s: off   # or %s",
		config.ViberevertFile, rule.ID, choices)
	name, _, _ := strings.Cut(rule.ID, "/")
	isUnselectedPack := slices.Contains(pack.Names(), name) && !slices.Contains(settings.Packs, name)
	isCustom := slices.ContainsFunc(settings.Custom, func(custom pack.Rule) bool { return custom.ID == rule.ID })
	switch {
	case rule.ID == policy.GuardID || rule.ID == policy.ConfirmID:
		e.Override = "remove the entry from " + rule.ID + " in " + config.ViberevertFile + "."
	case !isCustom && isUnselectedPack:
		e.Verdict = pack.Off
		e.Override = "its pack is not selected; add " + name + " to `packs` in " + config.ViberevertFile + "."
	}
	return e
}

func (e explanation) outcome() string { return cmp.Or(string(e.Verdict), string(e.Level)) }

func listExplanations(w io.Writer, explanations []explanation, asJSON bool) error {
	if asJSON {
		return render.JSON(w, explanations)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, e := range explanations {
		fmt.Fprintf(table, "%s\t%s\t%s\n", render.Line(e.ID), e.outcome(), e.Message)
	}
	return table.Flush()
}
