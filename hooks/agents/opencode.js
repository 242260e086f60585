// Written by `git viberevert install --opencode`.
// It hands OpenCode's events to viberevert-gate, which decides and records.
import { spawnSync } from "node:child_process"

export const VibeRevert = async ({ client, directory }) => {
  const parents = new Map() // of each session, undefined for a conversation
  const calls = new Map() // those that have begun and not ended
  const briefings = new Map()
  const news = new Map() // what a session's model is to know during its turn
  const working = new Set() // sessions in the middle of a turn
  const cutShort = new Set() // those of them that were interrupted
  const conversations = new Set()

  const headless = process.argv.includes("run")

  const tell = (message) => {
    if (!message) return
    if (headless) console.error(message)
    else client?.tui?.showToast({ body: { message, variant: "warning", duration: 15000 } })?.catch?.(() => {})
  }

  // A resumed subagent was created before this process began.
  const meet = async (id) => {
    for (; id; id = parents.get(id)) {
      if (parents.has(id)) continue
      const found = await client?.session?.get({ path: { id } })?.catch?.(() => {})
      parents.set(id, found?.data?.parentID)
    }
  }

  const conversationOf = (id) => (parents.get(id) ? conversationOf(parents.get(id)) : id)

  // OpenCode does not wait for a handler of events, so only a blocking call keeps them in order.
  const gate = (event, session, fields) => {
    const conversation = conversationOf(session)
    conversations.add(conversation)
    const subagent = conversation === session ? undefined : session
    const payload = { agent: "opencode", session_id: conversation, agent_id: subagent, cwd: directory, ...fields }
    const run = spawnSync("viberevert-gate", [event], {
      input: JSON.stringify(payload),
      encoding: "utf8",
      env: process.env,
      timeout: 60000,
    })
    if (run.status !== 0) {
      const cause = run.error?.code ?? run.signal ?? `status ${run.status}`
      const missing = `viberevert: viberevert-gate did not run (${cause}). Install it, or remove this project's plugin.`
      return { refusal: run.stderr?.trim() || missing }
    }
    const answer = run.stdout ? JSON.parse(run.stdout) : {}
    tell(answer.user)
    return answer
  }

  const endCall = (event, session, id) => {
    const call = calls.get(`${session} ${id}`)
    if (!calls.delete(`${session} ${id}`)) return []
    const answer = gate(event, session, call.fields)
    if (cutShort.has(session)) endTurn(session)
    return [call.warning, answer.model].filter(Boolean)
  }

  // An interrupt is announced while its command is still being stopped. The turn ends with that command.
  const endTurn = (session) => {
    if (cutShort.has(session) && [...calls.values()].some((call) => call.session === session)) return
    const event = cutShort.delete(session) ? "interrupt" : "stop"
    if (working.delete(session)) gate(event, session)
  }

  const forgetCalls = (session) => {
    for (const [key, call] of calls) if (call.session === session) calls.delete(key)
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await meet(sessionID)
      if (cutShort.delete(sessionID)) forgetCalls(sessionID)
      working.add(sessionID)
      const typed = parts.filter((part) => !part.synthetic)
      const prompt = typed.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
      const answer = gate("turn-start", sessionID, { prompt, synthetic: typed.length === 0, message_id: message?.id })
      news.set(sessionID, answer.model)
      tell(answer.refusal ?? answer.model)
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      await meet(sessionID)
      const conversation = conversationOf(sessionID)
      if (!briefings.has(conversation)) briefings.set(conversation, gate("session-start", conversation).model)
      if (briefings.get(conversation)) system.push(briefings.get(conversation))
      if (news.get(sessionID)) system.push(news.get(sessionID))
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      await meet(sessionID)
      working.add(sessionID)
      const fields = { tool_name: tool, tool_input: args, tool_use_id: callID }
      const answer = gate("pre-tool", sessionID, fields)
      if (answer.refusal) {
        if (!headless) tell(answer.refusal) // the interface folds a tool's error away
        throw new Error(answer.refusal)
      }
      calls.set(`${sessionID} ${callID}`, { session: sessionID, fields, warning: answer.model })
    },

    "tool.execute.after": async ({ sessionID, callID }, result) => {
      for (const text of endCall("post-tool", sessionID, callID)) {
        if (Array.isArray(result?.content)) result.content.push({ type: "text", text }) // from an MCP server
        else if (result) result.output = `${result.output ?? ""}\n\n${text}`
      }
    },

    event: async ({ event: { type, properties } }) => {
      const { sessionID, info, part, tool } = properties ?? {}
      if (type === "session.created") parents.set(info.id, info.parentID)
      if (type === "session.idle") endTurn(sessionID)
      // After an overflow it compacts the conversation, and goes on.
      const fatal = type === "session.error" && properties.error?.name !== "ContextOverflowError"
      if (fatal && working.has(sessionID)) {
        cutShort.add(sessionID)
        endTurn(sessionID)
      }
      if (type === "permission.asked") {
        const call = calls.get(`${sessionID} ${tool?.callID}`)
        if (call) gate("approval", sessionID, call.fields)
      }
      if (type === "message.part.updated" && part.type === "tool" && part.state.status === "error") {
        const refused = /^The user (rejected permission|has specified a rule)/.test(part.state.error)
        endCall(refused ? "tool-refused" : "tool-failed", part.sessionID, part.callID)
      }
    },

    dispose: async () => {
      for (const conversation of conversations) gate("session-end", conversation)
    },
  }
}
