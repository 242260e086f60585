package mcpserver

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestCancelledCallsGetNoAnswer(t *testing.T) {
	in, client := io.Pipe()
	defer client.Close()
	var out strings.Builder
	c := newLineConnection(in, &out)
	const call = `{"jsonrpc":"2.0","id":%s,"method":"tools/call"}` + "\n"
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}` + "\n"
	next := func() jsonrpc.ID {
		message, err := c.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return message.(*jsonrpc.Request).ID
	}
	answer := func(id jsonrpc.ID) {
		if err := c.Write(t.Context(), &jsonrpc.Response{ID: id, Result: []byte("{}")}); err != nil {
			t.Fatal(err)
		}
	}

	fmt.Fprintf(client, call, "1")
	running := next()
	fmt.Fprintf(client, call, `"waiting"`)
	fmt.Fprintf(client, cancel, `"waiting"`)
	fmt.Fprintf(client, cancel, "1")
	fmt.Fprintf(client, cancel, "3") // not open yet, so this means nothing
	fmt.Fprintf(client, call, "3")   // a pipe takes this only when the lines before are dealt with
	answer(running)
	answer(next())

	if want := `{"jsonrpc":"2.0","id":3,"result":{}}` + "\n"; out.String() != want {
		t.Errorf("the client got %q, want %q", out.String(), want)
	}
}
