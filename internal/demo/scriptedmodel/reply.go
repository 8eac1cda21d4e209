package scriptedmodel

import "crypto/rand"

func (t turn) usesTool() bool { return t.call.Tool != "" }

// messageEvents has one block, which starts empty and is filled by one delta.
func messageEvents(t turn) []object {
	start, delta, stopReason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": t.text}, "end_turn"
	if t.usesTool() {
		start = object{"type": "tool_use", "id": t.id, "name": t.call.Tool, "input": object{}}
		delta, stopReason = object{"type": "input_json_delta", "partial_json": string(t.call.Input)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": t.model, "content": []object{},
			"usage": object{"input_tokens": InputTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": OutputTokens}},
		{"type": "message_stop"},
	}
}

func responseEvents(t turn) []object {
	id, itemID := "resp_"+rand.Text(), "item_"+t.id
	item := object{"type": "message", "id": itemID, "role": "assistant", "content": []object{{"type": "output_text", "text": t.text}}}
	delta := object{"type": "response.output_text.delta", "item_id": itemID, "output_index": 0, "delta": t.text}
	switch {
	case t.call.Tool == codexScript:
		item = object{"type": "custom_tool_call", "id": itemID, "call_id": t.id, "name": t.call.Tool, "input": string(t.call.Input)}
		delta["type"], delta["delta"] = "response.custom_tool_call_input.delta", string(t.call.Input)
	case t.usesTool():
		item = object{"type": "function_call", "id": itemID, "call_id": t.id, "name": t.call.Tool, "arguments": string(t.call.Input), "status": "completed"}
		delta["type"], delta["delta"] = "response.function_call_arguments.delta", string(t.call.Input)
	}
	return []object{
		{"type": "response.created", "response": object{"id": id, "created_at": 0, "model": t.model, "usage": nil}},
		{"type": "response.output_item.added", "output_index": 0, "item": item},
		delta,
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": object{
			"input_tokens": InputTokens + CachedTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
			"output_tokens": OutputTokens, "total_tokens": InputTokens + CachedTokens + OutputTokens,
		}}},
	}
}

func chatEvents(t turn) []object {
	delta, finishReason := object{"role": "assistant", "content": t.text}, "stop"
	if t.usesTool() {
		function := object{"name": t.call.Tool, "arguments": string(t.call.Input)}
		delta["tool_calls"], finishReason = []object{{"index": 0, "id": t.id, "type": "function", "function": function}}, "tool_calls"
	}
	return []object{
		{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finishReason}}, "usage": nil},
		{"choices": []object{}, "usage": object{
			"prompt_tokens": InputTokens + CachedTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
			"completion_tokens": OutputTokens,
		}},
	}
}

func geminiEvents(t turn) []object {
	part := object{"text": t.text}
	if t.usesTool() {
		part = object{"functionCall": object{"name": t.call.Tool, "args": t.call.Input}}
	}
	return []object{{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CachedTokens, "cachedContentTokenCount": CachedTokens, "candidatesTokenCount": OutputTokens,
		},
	}}
}
