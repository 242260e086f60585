package agents

// All describes every agent.
func All() []*Agent { return []*Agent{cursor(), claude(), codex(), gemini(), copilot(), opencode()} }

// recognise tells from a payload which agent sent it. The hook cannot say, since three agents run the hooks
// in Claude Code's settings. The surest signs are tested first, and a payload without any is Claude Code's.
func recognise(fields object) *Agent {
	switch {
	case isOpenCode(fields):
		return opencode()
	case isCursor(fields):
		return cursor()
	case isGemini(fields):
		return gemini()
	case isCopilot(fields):
		return copilot()
	case isCodex(fields):
		return codex()
	}
	return claude()
}
