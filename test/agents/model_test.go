package agents

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// patience only ends a test that has already failed.
const patience = 2 * time.Minute

// subagentTask is the prompt of every subagent, by which the model knows its requests.
const subagentTask = "Do the delegated part."

type object = map[string]any

// call is a tool call as one agent names it.
type call struct {
	id        string
	namespace string
	tool      string
	args      object
	code      string // in the place of args, for Codex's free-form tool
	delegates bool
}

// reply is an answer of the model. One without calls ends the turn.
type reply []call

// exchange is a request that waits for the test's reply.
type exchange struct {
	body  gjson.Result
	reply chan reply
}

// model is the server that stands in for an agent's model. The test is its script: it takes each request
// and answers it, so between the two the agent does nothing.
type model struct {
	url      string
	main     *thread
	subagent *thread
	serial   atomic.Int64
	failing  atomic.Bool
}

func newModel(t *testing.T) *model {
	m := &model{}
	m.main, m.subagent = newThread(t, m), newThread(t, m)
	over := t.Context()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		encode := encoderFor(r.URL.Path)
		if encode == nil {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body) // a request that is cut short has no tools
		request := exchange{body: gjson.ParseBytes(body), reply: make(chan reply, 1)}
		if thread := m.threadOf(request.body); thread != nil && !m.failing.Load() {
			thread.requests <- request
		} else {
			request.reply <- nil
		}
		select {
		case answer := <-request.reply:
			if m.failing.Load() {
				encodeError(w)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			encode(w, m.newID("msg"), answer)
		case <-r.Context().Done():
		case <-over.Done():
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) newID(kind string) string { return fmt.Sprintf("%s_%04d", kind, m.serial.Add(1)) }

// threadOf is nil for a request on the side, such as for the conversation's title.
func (m *model) threadOf(body gjson.Result) *thread {
	wantsForm := body.Get("text.format").Exists()
	if wantsForm || len(offeredTools(body)) == 0 {
		return nil
	}
	// The parent's requests hold the task too, but only within the call that delegated it.
	if strings.Contains(body.Raw, subagentTask) && !strings.Contains(body.Raw, "delegation_") {
		return m.subagent
	}
	return m.main
}

// thread is the model's side of the talk with an agent, or with its subagent.
type thread struct {
	*testing.T
	model    *model
	requests chan exchange
	waiting  exchange
	known    map[string]int // how often the last request held each text
}

func newThread(t *testing.T, m *model) *thread {
	return &thread{T: t, model: m, requests: make(chan exchange, 64)}
}

// listen waits for the next request, and returns the text that the one before did not have.
func (t *thread) listen() text {
	t.Helper()
	select {
	case t.waiting = <-t.requests:
	case <-time.After(patience):
		t.Fatal("the agent sent the model no request")
	}
	var news strings.Builder
	unmatched := maps.Clone(t.known)
	t.known = map[string]int{}
	eachText(t.waiting.body, func(text string) {
		t.known[text]++
		if unmatched[text] > 0 {
			unmatched[text]--
		} else {
			news.WriteString(text + "\n")
		}
	})
	if *verbose {
		t.Logf("the model reads:\n%s", news.String())
	}
	return text{t.T, "what the model reads", news.String()}
}

// answer replies to the request that waits. With no call, it ends the turn.
func (t *thread) answer(calls ...call) {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].id = t.model.newID("call")
		if calls[i].delegates {
			calls[i].id = t.model.newID("delegation")
		}
	}
	t.waiting.reply <- calls
}

// failUntil answers the request that waits with an error, and so each new try, until wait returns.
func (t *thread) failUntil(wait func()) {
	t.model.failing.Store(true)
	t.answer()
	wait()
	t.model.failing.Store(false)
}

// call has the agent run tools, and returns what it then tells the model.
func (t *thread) call(calls ...call) text {
	t.Helper()
	t.answer(calls...)
	return t.listen()
}

// eachText visits the strings of a request, whatever its format.
func eachText(value gjson.Result, visit func(string)) {
	if value.Type == gjson.String {
		visit(value.Str)
	}
	if value.Type != gjson.JSON {
		return
	}
	value.ForEach(func(key, child gjson.Result) bool {
		if key.Str != "tools" {
			eachText(child, visit)
		}
		return true
	})
}
