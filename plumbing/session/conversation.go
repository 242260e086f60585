package session

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/scan"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// conversationPath is the file with the id of a conversation's session. It is shared
// by all working trees, and outlasts the session's end.
func conversationPath(w *workspace.Workspace, key string) string {
	return w.SharedPath("conversations", key)
}

// sessionOfConversation returns nil if the conversation is new, or its session has been removed.
func sessionOfConversation(w *workspace.Workspace, key string) *Session {
	id, _ := os.ReadFile(conversationPath(w, key)) // without the file, Load finds nothing
	s, _ := Load(w, string(id))
	return s
}

func (s *Session) forgetConversations() {
	for _, key := range s.Conversations {
		if id, _ := os.ReadFile(conversationPath(s.workspace, key)); string(id) == s.ID {
			_ = os.Remove(conversationPath(s.workspace, key)) // one that stays leads to no session
		}
	}
}

// findSession picks the session of an event. In order of preference, that is the conversation's open session in any
// tree, this tree's active session, or the conversation's ended session. It returns nil if the event needs a new one.
func findSession(w *workspace.Workspace, event Event, open map[string]*Session) *Session {
	if s := open[event.Agent]; s != nil {
		return s
	}
	known := sessionOfConversation(w, event.Agent)
	switch {
	case known != nil && !known.Ended():
		return known
	case open[activeKey] != nil && event.Host == "":
		return open[activeKey]
	case known != nil && known.Kind == Agent && event.beginsWork():
		return known
	}
	return nil
}

// beginForAgent opens a session whose first mark is the event.
func beginForAgent(w *workspace.Workspace, event Event) (*Session, []scan.Skipped, error) {
	// The gate lets only a repair through while the config is broken, and that is recorded too.
	source, _, err := config.LoadWithSource(w.Repo.Root)
	if err != nil {
		source = config.Source{}
	}
	first := event.Mark
	s := &Session{Kind: Agent, AgentCommand: event.AgentName, Host: event.Host, workspace: w}
	s.assignNumbers(Mark{}, &first)
	s.mergeEvent(event)
	skipped, err := s.begin(event.Agent, source, first)
	if err != nil {
		return nil, nil, err
	}
	return s, skipped, s.saveConversation(event)
}

// mergeEvent takes in what an event says about the session as a whole, and reports whether any of it is new.
func (s *Session) mergeEvent(event Event) (isNew bool) {
	add := func(list *[]string, items ...string) {
		for _, item := range items {
			if !slices.Contains(*list, item) {
				*list = append(*list, item)
				isNew = true
			}
		}
	}
	add(&s.Placeholders, event.Placeholders...)
	if !event.Anonymous {
		add(&s.Conversations, event.Agent)
	}
	isNew = isNew || !s.Hooked
	s.Hooked = true
	add(&s.Named, event.Named...)
	isNew = s.noteTree(s.workspace) || isNew
	announces := event.Kind == TurnMark || event.Prompt != ""
	if announces && !s.Prompted {
		s.Prompted = true
		isNew = true
		if s.Kind == Agent && s.Task == "" {
			s.Task, _, _ = strings.Cut(strings.TrimSpace(event.Prompt), "\n")
		}
	}
	if s.Ended() { // the conversation is resumed
		s.EndedAt, s.Interrupted = time.Time{}, false
		isNew = true
	}
	return isNew
}

// saveConversation records that the event's conversation belongs to this session.
func (s *Session) saveConversation(event Event) error {
	if event.Anonymous {
		return nil
	}
	return workspace.WriteFile(conversationPath(s.workspace, event.Agent), []byte(s.ID))
}

// openIn makes the session open in a working tree, if it is not yet.
func (s *Session) openIn(w *workspace.Workspace, key string) error {
	ids, err := openIDs(w)
	if err != nil || slices.Contains(slices.Collect(maps.Values(ids)), s.ID) {
		return err
	}
	source, err := s.frozenSource()
	if err != nil {
		return err
	}
	return workspace.WriteJSON(openPath(w, key), openFile{SessionID: s.ID, Source: source})
}

// openForEvent makes the session open in this working tree for the event's conversation.
func (s *Session) openForEvent(event Event) error {
	isKnown := slices.Contains(s.Conversations, event.Agent)
	if err := s.openIn(s.workspace, event.Agent); err != nil {
		return err
	}
	if !s.mergeEvent(event) {
		return nil
	}
	err := workspace.WriteJSON(s.Path(sessionFile), s)
	if !isKnown {
		err = errors.Join(err, s.saveConversation(event))
	}
	return err
}

// Announced finds the open session whose hooks have just reported a call of a tool, or returns nil.
// It lets a tool of our MCP server find the conversation that called it.
func Announced(w *workspace.Workspace, tool string) (*Session, error) {
	open, err := ListOpen(w)
	for _, s := range open {
		recent, _ := s.recentMarks() // a damaged one has announced nothing
		for _, mark := range slices.Backward(recent) {
			if mark.EndsTurn() || mark.Kind == TurnMark {
				break
			}
			if strings.HasSuffix(mark.Tool, tool) {
				return s, err
			}
		}
	}
	return nil, err
}
