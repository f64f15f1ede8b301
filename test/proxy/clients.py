"""Drives the proxy with the official Python clients, and prints what each of them got as JSON."""

import json
import sys

import anthropic
import openai

origin = sys.argv[1]
gpt = openai.OpenAI(base_url=f"{origin}/v1", api_key="any")
claude = anthropic.Anthropic(base_url=origin, api_key="any")
SCHEMA = {"type": "object", "properties": {"order": {"type": "number"}}, "required": ["order"], "additionalProperties": False}


def chat(stream, question, with_tools):
    messages = [{"role": "user", "content": question}]
    tools = [{"type": "function", "function": {"name": "refund", "parameters": SCHEMA, "strict": True}}]
    while True:
        body = {"model": "gpt-4o", "messages": messages, **({"tools": tools} if with_tools else {})}
        if stream:
            with gpt.chat.completions.stream(**body) as events:
                message = events.get_final_completion().choices[0].message
        else:
            message = gpt.chat.completions.create(**body).choices[0].message
        if not message.tool_calls:
            return message.content
        call = message.tool_calls[0]
        paid = f"Paid {json.loads(call.function.arguments)['order']}."
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": paid}]


def responses(stream, question, with_tools):
    items = [{"role": "user", "content": question}]
    tools = [{"type": "function", "name": "refund", "parameters": SCHEMA, "strict": True}]
    while True:
        body = {"model": "gpt-4o", "input": items, **({"tools": tools} if with_tools else {})}
        if stream:
            with gpt.responses.stream(**body) as events:
                response = events.get_final_response()
        else:
            response = gpt.responses.create(**body)
        call = response.output[-1]
        if call.type != "function_call":
            return response.output_text
        paid = f"Paid {json.loads(call.arguments)['order']}."
        items += [*response.output, {"type": "function_call_output", "call_id": call.call_id, "output": paid}]


def messages(stream, question, with_tools):
    turns = [{"role": "user", "content": question}]
    tools = [{"name": "refund", "input_schema": SCHEMA}]
    while True:
        body = {"model": "claude", "max_tokens": 99, "messages": turns, **({"tools": tools} if with_tools else {})}
        if stream:
            with claude.messages.stream(**body) as events:
                message = events.get_final_message()
        else:
            message = claude.messages.create(**body)
        block = message.content[-1]
        if message.stop_reason != "tool_use":
            return block.text
        result = {"type": "tool_result", "tool_use_id": block.id, "content": f"Paid {block.input['order']}."}
        turns += [{"role": "assistant", "content": message.content}, {"role": "user", "content": [result]}]


def refusal(ask, stream):
    try:
        return ask(stream, "Give me a code.", False)
    except (openai.APIError, anthropic.APIError) as error:
        return "refused" if "answer_not_accepted" in str(error.body) else repr(error)


got = {
    f"{ask.__name__}, stream {stream}": [ask(stream, "How long?", False), ask(stream, "Refund 7.", True), refusal(ask, stream)]
    for ask in (chat, responses, messages)
    for stream in (False, True)
}
got["models"] = [gpt.models.retrieve("default").id, claude.models.retrieve("default").id]
print(json.dumps(got))
