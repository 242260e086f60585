package mcpserver

import (
	"sync"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// openedSession is the session that start_session has opened. It ends with the server, and so with the agent.
type openedSession struct {
	mutex   sync.Mutex
	session *session.Session // holds the lock that shows that this process is alive
}

// start opens a session, unless the caller's hooks are recording one already.
func (o *openedSession) start(w *workspace.Workspace, given input) (object, error) {
	describe := func(s *session.Session) object {
		return object{"session_id": s.ID, "checkpoint_id": s.CheckpointID, "started_at": s.StartedAt}
	}
	if recording, err := session.Announced(w, session.StartTool); err != nil {
		return nil, err
	} else if recording != nil {
		return describe(recording), nil
	}
	source, err := config.Read(w.Repo.Root)
	if err != nil {
		return nil, err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	s, skipped, err := session.Start(w, session.Options{Kind: session.MCP, Task: given.Task, Config: source})
	if err != nil {
		return nil, err
	}
	o.session = s
	return withUnprotected(describe(s), skipped), nil
}

// end closes the session, if there is one and nobody has dropped it.
func (o *openedSession) end(root string) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.session == nil {
		return nil
	}
	w, err := workspace.Open(root)
	if err != nil {
		return nil // the session has gone with its repository
	}
	defer w.Close()
	s, err := session.Load(w, o.session.ID)
	if err != nil {
		return nil
	}
	return s.End()
}
