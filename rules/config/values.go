package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/pathglob"
)

// maxDays is about the longest span that a time.Duration holds.
const maxDays = 100_000

// checkAndNormalize checks the value that was just decoded at path, and brings it into
// its normal spelling. An error completes a sentence that starts with the path.
func checkAndNormalize(value reflect.Value, path string) error {
	levels := []string{string(pack.Low), string(pack.Medium), string(pack.High), string(pack.Critical)}
	verdicts := []string{string(pack.Off), string(pack.Warn), string(pack.Ask), string(pack.Block)}
	switch path {
	case "version":
		return require(value.Int() == 1, "must be 1")
	case "llm.enabled":
		return require(!value.Bool(), "must be false: no check uses a language model")
	case "risk.block_on", "risk.warn_on", "custom[].level":
		return choose(value, levels)
	case "custom[].verdict":
		return chooseVerdict(value, verdicts)
	case "custom[].event":
		return choose(value, []string{
			string(pack.PreBash), string(pack.PreEdit), string(pack.PostEdit), string(pack.Check),
		})
	case "overrides[]":
		return chooseVerdict(value, slices.Concat(verdicts, levels))
	case "retention.max_age_days":
		return inRange(value, maxDays)
	case "retention.max_size_mb", "retention.keep_sessions":
		return inRange(value, math.MaxInt32)
	case "packs[]":
		if pack.ValidateName(value.String()) == nil {
			return nil
		}
		return choose(value, pack.Names())
	case "custom[]":
		return validateRule(value.Interface().(pack.Rule))
	case "frameworks[]":
		value.SetString(strings.ToLower(value.String()))
		return trimNonEmpty(value)
	case "commands.guard[]", "commands.require_confirm[]", "verify.commands[].command":
		return trimNonEmpty(value)
	case "rollback.exclude[]", "rollback.protect[]":
		if _, err := pathglob.Compile(value.String()); err != nil {
			return errors.New(`is not a valid glob; close each [ and {, or put a \ before it`)
		}
		return require(strings.TrimSpace(value.String()) != "", emptyProblem)
	case "verify.commands[]":
		return require(value.Interface().(VerifyCommand).Command != "", `needs a "command"`)
	}
	return nil
}

// validateRule checks a custom rule. It cuts the pattern off a regular expression's error, since a rule may
// spell out the secret that it looks for.
func validateRule(rule pack.Rule) error {
	err := rule.Validate()
	if err == nil {
		return nil
	}
	problem, _, _ := strings.Cut(err.Error(), " in `")
	problem, _, _ = strings.Cut(problem, ": `")
	return errors.New("is not valid: " + problem)
}

const emptyProblem = "is empty; remove it, or put it in quotes if it starts with # or !"

func require(holds bool, problem string) error {
	if holds {
		return nil
	}
	return errors.New(problem)
}

func inRange(value reflect.Value, most int64) error {
	return require(0 <= value.Int() && value.Int() <= most, fmt.Sprintf("must be between 0 and %d", most))
}

func trimNonEmpty(value reflect.Value) error {
	value.SetString(strings.TrimSpace(strings.ReplaceAll(value.String(), noBreakSpace, " ")))
	return require(value.String() != "", emptyProblem)
}

// choose accepts one of a few words in any letter case, and stores it in lower case.
func choose(value reflect.Value, choices []string) error {
	word := strings.ToLower(strings.TrimSpace(value.String()))
	if !slices.Contains(choices, word) {
		return errors.New("has an unknown value; " + advise(word, choices))
	}
	value.SetString(word)
	return nil
}

// chooseVerdict also accepts "pass", which in revet has the effect of "off".
func chooseVerdict(value reflect.Value, choices []string) error {
	if strings.EqualFold(value.String(), "pass") {
		value.SetString(string(pack.Off))
	}
	return choose(value, choices)
}
