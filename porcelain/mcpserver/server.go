// Package mcpserver offers checks, reports and checkpoints over the Model Context Protocol. Start at Serve;
// tools.go lists the tools.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"viberevert/plumbing/workspace"
	"viberevert/rules/userstate"
)

const (
	serverName = "@viberevert/mcp"
	auditFile  = "mcp-audit.log"
	// readTimeout bounds the tools that only read what is stored.
	readTimeout = 30 * time.Second
)

type server struct {
	root    string
	tools   []tool
	audit   auditLog
	lines   *lineConnection
	timeout time.Duration
}

// Serve answers a client until its input ends. Each call opens the repository at dir anew,
// so it also starts where there is none yet.
func Serve(dir, version string, in io.Reader, out io.Writer) error {
	var opened openedSession
	s := &server{
		root: dir, tools: tools(version, &opened), timeout: readTimeout,
		audit: auditLog(userstate.Path(auditFile)), lines: newLineConnection(in, out),
	}
	if w, err := workspace.Open(dir); err == nil { // otherwise each tool says what is wrong
		s.root, s.audit = w.Repo.Root, auditLog(w.SharedPath(auditFile))
		w.Close()
	}
	identity := &mcp.Implementation{Name: serverName, Version: version}
	sdk := mcp.NewServer(identity, &mcp.ServerOptions{Capabilities: capabilities()})
	for _, t := range s.tools {
		sdk.AddTool(t.describe(), s.handler(t))
	}
	sdk.AddReceivingMiddleware(answerDiscovery, s.keepToolOrder, s.denyUnknownTools)
	// Agents stop their servers by a signal as often as by closing stdin.
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- sdk.Run(context.Background(), s.lines) }()
	select {
	case err := <-done:
		return errors.Join(err, opened.end(s.root))
	case <-signalled.Done():
		return opened.end(s.root)
	}
}

// capabilities declares that the list of tools never changes. A client would otherwise subscribe to it, and
// that open request would hold up all later ones.
func capabilities() *mcp.ServerCapabilities {
	return &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: false}}
}

// answerDiscovery answers server/discover in place of the SDK. A client whose probe has timed out goes on
// with a handshake, which the SDK would refuse as a duplicate after its own answer.
func answerDiscovery(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != "server/discover" {
			return next(ctx, method, request)
		}
		return &mcp.DiscoverResult{
			SupportedVersions: mcp.SupportedProtocolVersions(), Capabilities: capabilities(),
			Cacheable: mcp.Cacheable{CacheScope: "public"},
		}, nil
	}
}

func (s *server) position(name string) int {
	return slices.IndexFunc(s.tools, func(t tool) bool { return t.name == name })
}

// keepToolOrder undoes the SDK's sorting by name.
func (s *server) keepToolOrder(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, isList := result.(*mcp.ListToolsResult); isList && err == nil {
			slices.SortFunc(list.Tools, func(a, b *mcp.Tool) int { return s.position(a.Name) - s.position(b.Name) })
		}
		return result, err
	}
}

// denyUnknownTools logs and refuses a call of a tool that is not offered. The protocol asks for a JSON-RPC
// error, which stateless clients get. Older clients rely on the failed result that VibeRevert gave.
func (s *server) denyUnknownTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		call, isCall := request.(*mcp.CallToolRequest)
		if !isCall || s.position(call.Params.Name) >= 0 {
			return next(ctx, method, request)
		}
		auditErr := s.audit.logDenial(call.Params.Name)
		_, stateless := call.Params.Meta[mcp.MetaKeyProtocolVersion]
		if stateless && auditErr == nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Tool not found"}
		}
		denial := &mcp.TextContent{Text: "MCP error -32602: Tool not found"}
		return s.audited(auditErr, &mcp.CallToolResult{IsError: true, Content: []mcp.Content{denial}}), nil
	}
}

// handler checks the arguments itself: the SDK's check stops at the first fault, and repeats the value.
func (s *server) handler(t tool) mcp.ToolHandler {
	return func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		began := time.Now()
		answer := s.answer(t, request.Params.Arguments)
		return s.audited(s.audit.logCall(t.name, answer, time.Since(began)), answer.result()), nil
	}
}

// audited returns the result if its call is in the audit log. Otherwise it returns a failure, and has the
// server stop after that reply.
func (s *server) audited(auditErr error, result *mcp.CallToolResult) *mcp.CallToolResult {
	if auditErr == nil {
		return result
	}
	err := fmt.Errorf("the server stops, because it cannot write its audit log: %w", auditErr)
	s.audit.logLostLine()
	s.lines.stopAfterReply(err)
	return failure("MCP_AUDIT_WRITE_FAILED", err).result()
}

// answer checks the arguments and runs a tool. Only a tool that reads has a time-out: one that writes is
// never abandoned halfway.
func (s *server) answer(t tool, arguments json.RawMessage) envelope {
	given, issues := t.parse(arguments)
	if len(issues) > 0 {
		return invalidInput(issues)
	}
	answered := make(chan envelope, 1)
	go func() { answered <- s.run(t, given) }()
	var late <-chan time.Time
	if t.onlyReads {
		late = time.After(s.timeout)
	}
	select {
	case answer := <-answered:
		return answer
	case <-late:
		return failure("MCP_TOOL_TIMEOUT", fmt.Errorf("%s gave no answer within %v", t.name, s.timeout))
	}
}

func (s *server) run(t tool, given input) envelope {
	w, err := workspace.Open(s.root)
	if err != nil {
		return t.failure(err)
	}
	defer w.Close()
	data, err := t.run(w, given)
	if err != nil {
		return t.failure(err)
	}
	return envelope{OK: true, Data: data}
}
