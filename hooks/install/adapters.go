package install

import (
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/agents"
)

// The keys that callers have to tell apart.
const (
	DirectHookKey = "direct-hook"
	HuskyKey      = "husky"
	WorkflowKey   = "github-action"
)

// Adapter describes one integration.
type Adapter struct {
	Key     string // in the registry
	Flag    string
	Name    string
	Summary string // what it adds

	targets  []string                        // every file that it may edit
	describe func(*request) ([]piece, error) // returns the pieces that it wants
	// private says that its record is for one clone or one user, and so is not committed.
	private    bool
	subfolders *Adapter // an optional companion, which repeats the hooks for subfolders of this clone
}

// request is what an adapter may consult, and where it leaves notes and settings.
type request struct {
	*plan
	Options
	recorded bool              // the registry has a record of this adapter
	known    []op              // what the record lists
	meta     map[string]string // kept in the record
}

// Adapters lists the integrations in the order that --all takes them.
func Adapters() []Adapter {
	var list []Adapter
	for _, agent := range agents.All() {
		list = append(list, agentAdapter(agent))
	}
	// VibeRevert's scripts expect Cursor, then the commit hooks, then Claude Code.
	return append(slices.Insert(list, 1, directAdapter(), huskyAdapter(), lefthookAdapter()), workflowAdapter())
}

func directAdapter() Adapter {
	return Adapter{
		Key: DirectHookKey, Flag: "direct", Name: "Direct hook", Summary: "commit check and push guard",
		targets: []string{hookTargets + preCommit, hookTargets + prePush},
		describe: func(r *request) ([]piece, error) {
			manager, err := r.hookManager()
			if err != nil {
				return nil, err
			}
			if manager != nil {
				return nil, skip(manager.name + " manages the hooks here; use --" + manager.key)
			}
			if r.OnlyDetected && r.hooksAreShared() {
				return nil, skip("core.hooksPath is shared with other repositories; --direct installs there anyway")
			}
			r.noteSharedHooks()
			return []piece{hookPiece(preCommit), hookPiece(prePush)}, nil
		},
	}
}

func huskyAdapter() Adapter {
	const commitScript, pushScript = ".husky/" + preCommit, ".husky/" + prePush
	return Adapter{
		Key: HuskyKey, Flag: "husky", Name: "Husky", Summary: "commit check and push guard",
		targets: []string{commitScript, pushScript},
		describe: func(r *request) ([]piece, error) {
			if err := r.require(husky()); err != nil {
				return nil, err
			}
			if hookPath := r.ownPreCommit(); hookPath != "" && !r.Migrate {
				return nil, refuse(DirectHookPresent, "%s already runs the check; "+
					"--husky --migrate-from-hook-install moves it to Husky", r.displayPath(hookPath))
			}
			if !strings.Contains(r.repo.HooksDir, "husky") || !exists(filepath.Join(r.repo.HooksDir, preCommit)) {
				r.notes = append(r.notes, "Husky is not active in this clone yet: run `npx husky`.")
			}
			block := huskyScript + checkScript + "exit 0\n"
			check := blockPiece(commitScript, "viberevert-husky-pre-commit", block, belowSetUp)
			check.mode = scriptMode
			check.moves = true
			return []piece{check, pushGuardPiece(pushScript, "viberevert-husky-pre-push")}, nil
		},
	}
}

// RetireDirectHook removes the direct hook, recorded or not, once a hook manager has taken over.
func (e Engine) RetireDirectHook(options Options) Result {
	adapter := directAdapter()
	result := e.Uninstall(adapter, options)
	if result.Status != Noop || (&plan{repo: e.Repo}).ownPreCommit() == "" {
		return result
	}
	outcome, err := e.transact(options, func(p *plan) error {
		p.force = true
		_, err := p.converge(nil, []op{hookPiece(preCommit).op, hookPiece(prePush).op})
		return err
	})
	if err != nil {
		return failed(adapter, err)
	}
	return removal(adapter, outcome, options)
}
