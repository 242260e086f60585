package shellpty

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"viberevert/porcelain/guard"
	"viberevert/porcelain/render"
	"viberevert/rules/policy"
	"viberevert/rules/secrets"
)

const (
	maxRequest = 64 << 10 // bytes
	maxLogged  = 4096     // code points
)

const howToConfirm = "Nothing can be confirmed at this prompt; leave it, and use `git viberevert run`."

// promptGate decides the hook's requests, and records what it accepts.
type promptGate struct {
	*guard.Shell
	lists    policy.Policy // without the rule packs, which are slow to load and only warn
	terminal io.Writer
	lines    map[string]*line // every line so far, since a background job can ask late
	// refusedPrompt is the last prompt at which a line was refused. The rest of that paste is refused too.
	refusedPrompt string
}

// line is one input at the prompt, which makes at most one step.
type line struct {
	text, prompt     string
	stepped, refused bool
}

func newPromptGate(shell *guard.Shell, terminal io.Writer) *promptGate {
	settings := *shell.Policy.Config
	lists := shell.Policy
	settings.Packs, settings.Overrides, settings.Custom = nil, nil, nil
	lists.Config = &settings
	return &promptGate{Shell: shell, lists: lists, terminal: terminal, lines: map[string]*line{}}
}

// allows answers a request, and tells the user of a refusal. Once a part of a line is refused, so is the rest.
func (g *promptGate) allows(r request) bool {
	l := g.lines[r.line]
	if l == nil {
		l = &line{}
		g.lines[r.line] = l
	}
	if l.refused {
		return false
	}
	if err := g.accept(r, l); err != nil {
		l.refused, g.refusedPrompt = true, l.prompt
		fmt.Fprintf(g.terminal, "viberevert: %s\n", render.Line(err.Error()))
	}
	return !l.refused
}

// accept checks and records a request. The error is the reason to refuse it.
func (g *promptGate) accept(r request, l *line) error {
	if r.wholeLine {
		l.text, l.prompt = r.text[:min(len(r.text), maxRequest)], r.prompt
	}
	if r.prompt != "" && r.prompt == g.refusedPrompt {
		return errors.New("skipped a line that was pasted after the blocked one")
	}
	if len(r.text) > maxRequest {
		return errors.New("blocked: the command is longer than 64 KiB; put it in a script file")
	}
	if r.text == "" {
		return nil // its commands will come one by one
	}
	code := r.text
	if !r.wholeLine {
		code = completeHead(code)
	}
	decision, err := g.decide(code, r)
	if err != nil {
		return fmt.Errorf("blocked: %w", err)
	}
	folder, err := g.folder(r.dir)
	onlyMoves := decision.ReadOnly && onlyChangesFolder(code)
	if r.called || onlyMoves {
		err = nil // functions may work in any folder, and `cd` must be able to return
	}
	if err := cmp.Or(guard.Refusal(decision, howToConfirm), checkTampering(code, r.forked), err); err != nil {
		return err
	}
	if err := g.record(r, l, folder, decision.ReadOnly); err != nil {
		return fmt.Errorf("blocked, since the command cannot be recorded: %w; leave with Ctrl-D", err)
	}
	if r.wholeLine && !decision.ReadOnly {
		decision, _ = g.Policy.Line(code, r.dir) // if the rules cannot be loaded, only the warning is lost
		guard.Warn(g.terminal, decision)
	}
	return nil
}

// decide looks at a line as it was typed, and again through the user's aliases.
func (g *promptGate) decide(code string, r request) (policy.Decision, error) {
	decision, err := g.lists.Line(code, r.dir)
	if err != nil || decision.ReadOnly || r.aliases == "" {
		return decision, err
	}
	expanded, err := g.lists.Line(r.aliases+code, r.dir)
	expanded.Add(decision.Hits...)
	return expanded, err
}

// folder returns dir as commands.log has it, and an error if no command may run there.
func (g *promptGate) folder(dir string) (string, error) {
	folder, inside := policy.Inside(g.Policy.Place.Root, policy.Resolve(dir))
	switch {
	case !inside:
		return folder, fmt.Errorf("blocked: this folder is outside the repository; go back with `cd %s`",
			render.ShellWord(g.Policy.Place.Root))
	case strings.Contains(folder, `\`):
		return folder, errors.New("blocked: this folder has a backslash in its path; leave it with `cd`")
	}
	return folder, nil
}

// record takes a checkpoint before a line's first command that may write, and logs each line once.
func (g *promptGate) record(r request, l *line, folder string, readOnly bool) error {
	beginsLine := l.text == "" && !r.called
	step := !readOnly && !l.stepped
	log := r.wholeLine || beginsLine
	if !step && !log {
		return nil
	}
	if err := g.CheckSession(); err != nil {
		return err
	}
	if step {
		if err := g.Step(withoutControls(cmp.Or(l.text, r.text))); err != nil {
			return err
		}
		l.stepped = true
	}
	if !log {
		return nil
	}
	// Masking comes first, so that no secret is cut beyond recognition.
	text := []rune(secrets.Mask(withoutControls(r.text)))
	return g.Session.LogCommand(folder, []string{string(text[:min(len(text), maxLogged)])})
}

var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\))`)
})

// withoutControls keeps line breaks and tabs, which are part of a command's meaning.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, escapeSequence().ReplaceAllString(text, ""))
}
