package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"viberevert/rules/bom"
)

// maxMessageSize is far above what any tool takes.
const maxMessageSize = 4 << 20

// maxWaiting is how many lines are read ahead of a call in progress.
const maxWaiting = 16

// lineConnection carries one message a line. Unlike the SDK's own connection, it survives a malformed line.
//
// It passes a message on only when the previous call has been answered. So calls take effect in the order
// sent, and the end of the input cuts none short. Only a ping and a cancellation are handled while a tool
// runs.
type lineConnection struct {
	in      *bufio.Reader
	waiting chan received

	writing sync.Mutex
	out     io.Writer

	mutex   sync.Mutex
	changed *sync.Cond
	busy    bool  // a call has been passed on, and is not answered yet
	stopped error // why Read is to fail from now on

	calls openCalls
}

// received is a message, or the answer to a line that is none, or why the input ended.
type received struct {
	message jsonrpc.Message
	refusal object
	err     error
}

func newLineConnection(in io.Reader, out io.Writer) *lineConnection {
	c := &lineConnection{
		in: bufio.NewReaderSize(in, maxMessageSize), out: out, waiting: make(chan received, maxWaiting),
	}
	c.changed = sync.NewCond(&c.mutex)
	go c.readAhead()
	return c
}

func (c *lineConnection) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *lineConnection) SessionID() string                               { return "" }

func (c *lineConnection) Close() error {
	c.update(func() { c.busy, c.stopped = false, io.EOF })
	return nil
}

func (c *lineConnection) stopAfterReply(reason error) { c.update(func() { c.stopped = reason }) }

func (c *lineConnection) update(change func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	change()
	c.changed.Signal()
}

func (c *lineConnection) awaitReply() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.busy {
		c.changed.Wait()
	}
	return c.stopped
}

func (c *lineConnection) Read(context.Context) (jsonrpc.Message, error) {
	for {
		if err := c.awaitReply(); err != nil {
			return nil, err
		}
		next := <-c.waiting
		if next.refusal != nil {
			if err := c.writeObject(next.refusal); err != nil {
				return nil, err
			}
			continue
		}
		request := next.request()
		if request.IsCall() && c.calls.isCancelled(request.ID) {
			c.calls.close(request.ID)
			continue
		}
		c.update(func() { c.busy = request.IsCall() })
		return next.message, next.err
	}
}

// request returns the request or notification. For anything else it returns an empty one, never nil.
func (r received) request() *jsonrpc.Request {
	request, _ := r.message.(*jsonrpc.Request)
	return cmp.Or(request, &jsonrpc.Request{})
}

// readAhead queues the input for Read. It handles pings and cancellations itself, since Read may be waiting
// for a tool.
func (c *lineConnection) readAhead() {
	var err error
	for afterTool := false; err == nil; {
		var line []byte
		var tooLong bool
		if line, tooLong, err = c.readLine(); len(line) == 0 && !tooLong {
			continue
		}
		next := decode(line, tooLong)
		request := next.request()
		isPing := request.IsCall() && request.Method == "ping"
		switch {
		case isPing && afterTool:
			err = cmp.Or(c.writeObject(object{"jsonrpc": "2.0", "id": request.ID.Raw(), "result": object{}}), err)
		case !request.IsCall() && request.Method == "notifications/cancelled":
			c.calls.cancel(request.Params)
		default:
			afterTool = afterTool || request.Method == "tools/call"
			c.calls.open(request.ID)
			c.waiting <- next
		}
	}
	c.waiting <- received{err: err}
}

func decode(line []byte, tooLong bool) received {
	switch {
	case tooLong:
		return refuse(nil, jsonrpc.CodeInvalidRequest, "the message is beyond the limit of 4 MiB")
	case !json.Valid(line):
		return refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return refuse(line, jsonrpc.CodeInvalidRequest, "the line is not a single JSON-RPC 2.0 message")
	}
	return received{message: message}
}

func (c *lineConnection) readLine() (line []byte, tooLong bool, err error) {
	for line, err = c.in.ReadSlice('\n'); err == bufio.ErrBufferFull; line, err = c.in.ReadSlice('\n') {
		tooLong = true
	}
	return bytes.Clone(bytes.TrimSpace(bom.Trim(line))), tooLong, err
}

// refuse answers a line that is no message, under its id if it has one.
func refuse(line []byte, code int, reason string) received {
	var sent struct{ ID any }
	_ = json.Unmarshal(line, &sent) // a line that does not parse has no id
	refusal := object{"jsonrpc": "2.0", "error": object{"code": code, "message": reason}}
	if id, _ := jsonrpc.MakeID(sent.ID); id.IsValid() {
		refusal["id"] = id.Raw()
	}
	return received{refusal: refusal}
}

func (c *lineConnection) writeObject(message object) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.writeLine(data)
}

func (c *lineConnection) Write(_ context.Context, message jsonrpc.Message) error {
	if reply, isReply := message.(*jsonrpc.Response); isReply {
		defer c.update(func() { c.busy = false })
		if cancelled := c.calls.close(reply.ID); cancelled {
			return nil
		}
		// The SDK has no code for a request with neither a handshake nor a version.
		if _, hasCode := errors.AsType[*jsonrpc.Error](reply.Error); reply.Error != nil && !hasCode {
			reply.Error = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: reply.Error.Error()}
		}
	}
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(data)
}

func (c *lineConnection) writeLine(data []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.out.Write(append(data, '\n')); err != nil {
		return fmt.Errorf("write to the client: %w", err)
	}
	return nil
}
