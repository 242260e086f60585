package mcpserver

import (
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// openCalls knows which unanswered requests the client has cancelled. Such a
// request gets no answer, and does not start if it still waits.
type openCalls struct {
	cancelled sync.Map // from the id of each open request to a bool
}

func (o *openCalls) open(id jsonrpc.ID) {
	if id.IsValid() {
		o.cancelled.Store(id, false)
	}
}

// cancel marks the request that a cancellation names. A cancellation that is malformed or too late is ignored.
func (o *openCalls) cancel(parameters json.RawMessage) {
	var cancellation mcp.CancelledParams
	_ = json.Unmarshal(parameters, &cancellation)
	id, _ := jsonrpc.MakeID(cancellation.RequestID)
	o.cancelled.CompareAndSwap(id, false, true)
}

func (o *openCalls) isCancelled(id jsonrpc.ID) bool {
	cancelled, _ := o.cancelled.Load(id)
	return cancelled == true
}

func (o *openCalls) close(id jsonrpc.ID) (wasCancelled bool) {
	cancelled, _ := o.cancelled.LoadAndDelete(id)
	return cancelled == true
}
