// Package completion works out what may come next on a command line. The
// scripts in this folder only carry the question from a shell, and the answer back.
package completion

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

// Kind says who supplies the candidates: we do, or the shell does.
type Kind string

// The kinds of answer.
const (
	Words    Kind = "words"
	Files    Kind = "files"
	Programs Kind = "programs"
)

// Candidate is a word to offer, without any quoting.
type Candidate struct{ Word, Description string }

// Answer is what a shell should offer.
type Answer struct {
	Kind       Kind
	Candidates []Candidate
}

// Write prints the kind on one line, then a line for each candidate: its word,
// a tab and its description.
func (a Answer) Write(w io.Writer) {
	fmt.Fprintln(w, a.Kind)
	for _, candidate := range a.Candidates {
		fmt.Fprintf(w, "%s\t%s\n", candidate.Word, render.Line(candidate.Description))
	}
}

// Completer completes the command lines of a program.
type Completer struct {
	Program cli.Program
	// Names lists what the current repository has of an operand.
	Names func(cli.Operand) []string
}

// Complete answers for a word of which typed is the start, after the arguments in before.
func (c Completer) Complete(before []string, typed string) Answer {
	answer := c.offer(before, typed)
	answer.Candidates = slices.DeleteFunc(answer.Candidates, func(candidate Candidate) bool {
		// Control characters would split the line, or reach the terminal through the shell's menu.
		return !strings.HasPrefix(candidate.Word, typed) || render.Line(candidate.Word) != candidate.Word
	})
	return answer
}

func (c Completer) offer(before []string, typed string) Answer {
	commands := c.commandWords(before)
	command, args, found := c.Program.Find(before)
	if !found {
		return Answer{Words, commands}
	}
	answer := c.argument(command, args, typed)
	answer.Candidates = append(commands, answer.Candidates...)
	return answer
}

// commandWords lists the words that continue a command's name after before.
func (c Completer) commandWords(before []string) []Candidate {
	var candidates []Candidate
	for _, command := range c.Program {
		name := strings.Fields(command.Name)
		continues := len(name) > len(before) && slices.Equal(name[:len(before)], before)
		if command.Group == "" || !continues {
			continue
		}
		next := Candidate{name[len(before)], command.Summary}
		if len(name) > len(before)+1 {
			next.Description = strings.TrimPrefix(command.Name, next.Word+" ")
		}
		if i := slices.IndexFunc(candidates, func(seen Candidate) bool { return seen.Word == next.Word }); i >= 0 {
			candidates[i].Description += ", " + next.Description
		} else {
			candidates = append(candidates, next)
		}
	}
	return candidates
}

func (c Completer) argument(command cli.Command, args []string, typed string) Answer {
	flags, _ := command.Flags()
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](flags.Parse(args)); ok {
		return c.flagValue(missing.GetFlag(), "")
	}
	afterDashes := flags.ArgsLenAtDash() >= 0
	switch {
	case command.Operand == cli.ProgramOperand && flags.NArg() > 0:
		return Answer{Kind: Files}
	case strings.HasPrefix(typed, "-") && !afterDashes:
		return c.flag(flags, typed)
	case command.MaxArgs != cli.Unlimited && flags.NArg() >= command.MaxArgs:
		return Answer{Kind: Words}
	case command.Operand == cli.ProgramOperand:
		return Answer{Kind: Programs}
	case command.Operand == cli.CommandOperand:
		return Answer{Words, c.commandWords(flags.Args())}
	case command.Operand == cli.NoOperand, afterDashes && command.MaxArgs == cli.Unlimited:
		return Answer{Kind: Files}
	}
	return words("", c.Names(command.Operand))
}

func (c Completer) flag(flags *pflag.FlagSet, typed string) Answer {
	if name, _, hasValue := strings.Cut(typed, "="); hasValue {
		if flag := flags.Lookup(strings.TrimPrefix(name, "--")); flag != nil {
			return c.flagValue(flag, name+"=")
		}
	}
	answer := Answer{Kind: Words}
	flags.VisitAll(func(flag *pflag.Flag) {
		if _, usage := pflag.UnquoteUsage(flag); !flag.Hidden {
			answer.Candidates = append(answer.Candidates, Candidate{"--" + flag.Name, usage})
		}
	})
	return answer
}

// flagValue completes a flag's value. What to offer follows from the placeholder in the flag's usage.
func (c Completer) flagValue(flag *pflag.Flag, prefix string) Answer {
	placeholder, _ := pflag.UnquoteUsage(flag)
	switch placeholder = strings.ToLower(placeholder); placeholder {
	case "file", "path", "dir", "folder":
		return Answer{Kind: Files}
	case "base":
		return words(prefix, c.Names(cli.TargetOperand))
	}
	return words(prefix, c.Names(cli.Operand(placeholder)))
}

func words(prefix string, names []string) Answer {
	answer := Answer{Kind: Words}
	for _, name := range names {
		answer.Candidates = append(answer.Candidates, Candidate{Word: prefix + name})
	}
	return answer
}
