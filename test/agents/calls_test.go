package agents

// modelCallsMCP tries until the answer has the wanted text, since an agent may begin before its servers are up.
func (p *project) modelCallsMCP(tool string, args object, want string) {
	p.Helper()
	p.await(tool+" to answer with "+want, func() bool {
		return p.model.main.call(p.agent.mcp(tool, args)).count(want) > 0
	})
}

// modelEdits replaces a line through the agent's edit tool.
func (p *project) modelEdits(name, old, new string) {
	p.Helper()
	path := p.root + "/" + name
	if p.agent.read != nil {
		p.model.main.call(p.agent.read(path))
	}
	p.model.main.call(p.agent.replace(path, old, new))
	p.run(p.root, 0, "grep", "-qx", new, name)
}
