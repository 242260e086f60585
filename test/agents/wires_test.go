package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// lastWords is the text with which the model ends each turn.
const lastWords = "That is all."

// modelError is the message of a failed request.
const modelError = "The mock gives up"

// encoder writes a reply as the server-sent events of one API.
type encoder func(w io.Writer, id string, calls reply)

func encoderFor(path string) encoder {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return encodeMessages
	case strings.HasSuffix(path, "/responses"):
		return encodeResponses
	case strings.HasSuffix(path, "/chat/completions"):
		return encodeChatCompletions
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return encodeGenerateContent
	}
	return nil
}

func offeredTools(request gjson.Result) []gjson.Result {
	return request.Get(`[tools,input.#.tools].@flatten:{"deep":true}`).Array()
}

func toJSON(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func sendData(w io.Writer, data object) { fmt.Fprintf(w, "data: %s\n\n", toJSON(data)) }

func sendEvent(w io.Writer, kind string, data object) {
	data["type"] = kind
	fmt.Fprintf(w, "event: %s\n", kind)
	sendData(w, data)
}

// encodeError writes a form that all four APIs share.
func encodeError(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	cause := object{"type": "invalid_request_error", "message": modelError}
	fmt.Fprint(w, toJSON(object{"type": "error", "error": cause}))
}

// encodeMessages speaks Anthropic's Messages API.
func encodeMessages(w io.Writer, id string, calls reply) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	sendEvent(w, "message_start", object{"message": object{
		"id": id, "type": "message", "role": "assistant", "model": "mock", "content": []any{}, "usage": usage,
	}})
	sendBlock := func(index int, block, delta object) {
		sendEvent(w, "content_block_start", object{"index": index, "content_block": block})
		sendEvent(w, "content_block_delta", object{"index": index, "delta": delta})
		sendEvent(w, "content_block_stop", object{"index": index})
	}
	reason := "tool_use"
	if len(calls) == 0 {
		reason = "end_turn"
		sendBlock(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWords})
	}
	for i, c := range calls {
		sendBlock(i, object{"type": "tool_use", "id": c.id, "name": c.tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": toJSON(c.args)})
	}
	sendEvent(w, "message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	sendEvent(w, "message_stop", object{})
}

// encodeResponses speaks OpenAI's Responses API.
func encodeResponses(w io.Writer, id string, calls reply) {
	sendEvent(w, "response.created", object{"response": object{"id": id}})
	sendItem := func(item object) { sendEvent(w, "response.output_item.done", object{"item": item}) }
	if len(calls) == 0 {
		content := []object{{"type": "output_text", "text": lastWords}}
		sendItem(object{"type": "message", "id": id, "role": "assistant", "content": content})
	}
	for _, c := range calls {
		if c.code != "" {
			sendItem(object{"type": "custom_tool_call", "call_id": c.id, "name": c.tool, "input": c.code})
			continue
		}
		sendItem(object{
			"type": "function_call", "call_id": c.id, "namespace": c.namespace, "name": c.tool,
			"arguments": toJSON(c.args),
		})
	}
	sendEvent(w, "response.completed", object{"response": object{"id": id}})
}

// encodeChatCompletions speaks OpenAI's Chat Completions API.
func encodeChatCompletions(w io.Writer, id string, calls reply) {
	delta, reason := object{"role": "assistant", "content": lastWords}, "stop"
	if len(calls) > 0 {
		var encoded []object
		for i, c := range calls {
			function := object{"name": c.tool, "arguments": toJSON(c.args)}
			encoded = append(encoded, object{"index": i, "id": c.id, "type": "function", "function": function})
		}
		delta, reason = object{"role": "assistant", "tool_calls": encoded}, "tool_calls"
	}
	sendData(w, object{"id": id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// encodeGenerateContent speaks Google's Gemini API.
func encodeGenerateContent(w io.Writer, id string, calls reply) {
	var parts []object
	if len(calls) == 0 {
		parts = append(parts, object{"text": lastWords})
	}
	for _, c := range calls {
		parts = append(parts, object{"functionCall": object{"id": c.id, "name": c.tool, "args": c.args}})
	}
	content := object{"role": "model", "parts": parts}
	sendData(w, object{"responseId": id, "candidates": []object{{"content": content, "finishReason": "STOP"}}})
}
